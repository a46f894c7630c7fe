//! A rising curve from the log odds that a model claims to those that its held-out rows bear out.
//!
//! It is a logistic regression on straight pieces. With few rows there is one piece, which is Platt's scaling.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::linear::solve;

/// Each straight piece needs this many rows of the rarer outcome.
const ROWS_PER_PIECE: usize = 50;
/// More pieces than this follow noise and not shape.
const MOST_PIECES: usize = 12;
/// Neighbouring claims are merged into this many groups, so that the fit costs the same for any number of rows.
const GROUPS: usize = 400;
/// The penalty on a bend, per squared change of slope in log odds per interquartile range of the claims.
const BEND_PENALTY: f64 = 0.5;
/// The curve rises at least this steeply, so that probabilities keep the order of the scores.
const LEAST_SLOPE: f64 = 1e-4;
/// Newton's method starts from a flat curve, and needs far fewer steps than this.
const MOST_STEPS: usize = 50;
/// It has converged when no knot moves further than this.
const CONVERGED: f64 = 1e-7;
/// No knot moves further than this in one step, which keeps the method from overshooting.
const LONGEST_STEP: f64 = 4.0;

/// A claim about one row, and whether it came true.
#[derive(Debug, Clone, Copy)]
pub(super) struct Claim {
    pub log_odds: f64,
    pub came_true: bool,
    /// How many rows of the data it stands for, on a scale where the mean is 1.
    pub weight: f64,
}

/// Straight between its knots, and straight on beyond them. Without knots it changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct LogOddsCurve(Vec<Knot>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Knot {
    claimed: f64,
    found: f64,
}

/// Neighbouring claims, by weight.
#[derive(Clone, Copy, Default)]
struct ClaimGroup {
    log_odds: f64,
    weight: f64,
    came_true: f64,
    /// How far the group ends along all claims, from 0 to 1, when each outcome counts for half.
    rank: f64,
}

pub(super) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl LogOddsCurve {
    /// From claims in ascending order. Without both outcomes there is nothing to learn, and no curve.
    pub fn fit(claims: impl Iterator<Item = Claim> + Clone) -> Self {
        let mut rows = [0; 2];
        claims.clone().for_each(|claim| rows[usize::from(claim.came_true)] += 1);
        if rows.contains(&0) {
            return Self::default();
        }
        let groups = groups(claims, rows);
        let at_rank = |rank: f64| {
            groups[groups.partition_point(|group| group.rank < rank).min(groups.len() - 1)].log_odds
        };
        let pieces = (rows[0].min(rows[1]) / ROWS_PER_PIECE).clamp(1, MOST_PIECES);
        let mut places: Vec<f64> = (0..=pieces).map(|knot| at_rank(knot as f64 / pieces as f64)).collect();
        places.dedup();
        let total = |of: fn(&ClaimGroup) -> f64| groups.iter().map(of).sum::<f64>();
        let share = total(|group| group.came_true) / total(|group| group.weight);
        let flat = |claimed| Knot { claimed, found: (share / (1.0 - share)).ln() };
        if let [only] = places[..] {
            return Self(vec![flat(only), flat(only + 1.0)]);
        }

        let mut curve = Self(places.into_iter().map(flat).collect());
        let (spread, mut information) = (at_rank(0.75) - at_rank(0.25), vec![1.0; curve.0.len()]);
        for _ in 0..MOST_STEPS {
            let (gradient, hessian) = curve.derivatives(&groups, spread);
            information = hessian.diagonal().column_vector().iter().copied().collect();
            let Some(step) = solve(hessian, gradient) else { break };
            let shortened = (LONGEST_STEP / step.norm_max()).min(1.0);
            curve
                .0
                .iter_mut()
                .zip(step.col_as_slice(0))
                .for_each(|(knot, step)| knot.found += shortened * step);
            if step.norm_max() < CONVERGED {
                break;
            }
        }
        curve.make_rising(&information);
        curve
    }

    pub fn apply(&self, claimed: f64) -> f64 {
        if self.0.is_empty() {
            return claimed;
        }
        let (piece, along) = self.locate(claimed);
        self.height(piece, along)
    }

    fn height(&self, piece: usize, along: f64) -> f64 {
        self.0[piece].found + along * (self.0[piece + 1].found - self.0[piece].found)
    }

    /// False after an edit by hand that [`LogOddsCurve::apply`] could not follow.
    pub fn is_valid(&self) -> bool {
        self.0.len() != 1 && self.0.is_sorted_by(|a, b| a.claimed < b.claimed)
    }

    /// The piece that a claim falls on, and how far along it, from 0 to 1 unless it lies beyond the ends.
    fn locate(&self, claimed: f64) -> (usize, f64) {
        let piece = self.0.partition_point(|knot| knot.claimed <= claimed).clamp(1, self.0.len() - 1) - 1;
        (piece, (claimed - self.0[piece].claimed) / (self.0[piece + 1].claimed - self.0[piece].claimed))
    }

    /// The gradient of the penalised log likelihood in the knots' heights, and its Hessian with the sign turned.
    fn derivatives(&self, groups: &[ClaimGroup], spread: f64) -> (Mat<f64>, Mat<f64>) {
        let (mut gradient, mut hessian) =
            (Mat::zeros(self.0.len(), 1), Mat::zeros(self.0.len(), self.0.len()));
        let mut add = |first: usize, parts: &[f64], slope: f64, curvature: f64| {
            for (i, part) in parts.iter().enumerate() {
                gradient[(first + i, 0)] += slope * part;
                for (j, other) in parts.iter().enumerate() {
                    hessian[(first + i, first + j)] += curvature * part * other;
                }
            }
        };
        for group in groups {
            let (piece, along) = self.locate(group.log_odds);
            let p = probability(self.height(piece, along));
            add(
                piece,
                &[1.0 - along, along],
                group.came_true - group.weight * p,
                group.weight * p * (1.0 - p),
            );
        }
        for (first, [a, b, c]) in self.0.array_windows().enumerate() {
            let (before, after) = (spread / (b.claimed - a.claimed), spread / (c.claimed - b.claimed));
            let bend = after * (c.found - b.found) - before * (b.found - a.found);
            add(first, &[before, -before - after, after], -BEND_PENALTY * bend, BEND_PENALTY);
        }
        (gradient, hessian)
    }

    /// Pools neighbouring knots that fall, as isotonic regression does, each by how well it is known.
    fn make_rising(&mut self, information: &[f64]) {
        for last in 1..self.0.len() {
            let (mut first, mut weight, mut height) = (last, information[last], self.0[last].found);
            while first > 0 && self.0[first - 1].found > height {
                first -= 1;
                weight += information[first];
                height += (self.0[first].found - height) * information[first] / weight;
            }
            self.0[first..=last].iter_mut().for_each(|knot| knot.found = height);
        }
        let centre = self.0[self.0.len() / 2].claimed;
        self.0.iter_mut().for_each(|knot| knot.found += LEAST_SLOPE * (knot.claimed - centre));
    }
}

/// As in Platt's method, each outcome gives about one row to the other, so that a clean split stays short of certain.
fn groups(claims: impl Iterator<Item = Claim>, rows: [usize; 2]) -> Vec<ClaimGroup> {
    let targets = [1.0 / (rows[0] + 2) as f64, 1.0 - 1.0 / (rows[1] + 2) as f64];
    let (mut groups, mut group) = (Vec::<ClaimGroup>::new(), ClaimGroup::default());
    for claim in claims {
        let outcome = usize::from(claim.came_true);
        if group.rank * GROUPS as f64 >= (groups.len() + 1) as f64 && group.weight > 0.0 {
            groups.push(group);
            group = ClaimGroup { rank: group.rank, ..ClaimGroup::default() };
        }
        group.weight += claim.weight;
        group.log_odds += (claim.log_odds - group.log_odds) * (claim.weight / group.weight);
        group.came_true += claim.weight * targets[outcome];
        group.rank += 0.5 / rows[outcome] as f64;
    }
    groups.push(group);
    groups
}
