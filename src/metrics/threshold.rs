//! Where to cut a score: by search, at the midpoint, or where two fitted Gaussians cross.

use super::confusion::Confusion;
use super::ranking::Ranking;
use crate::spec::{Metric, Priors, ThresholdRule};

/// Two cuts whose merits differ by less than this are tied.
const TIED_MERIT: f64 = 1e-13;
/// How far below the lowest score a cut lies that calls every row positive.
const BELOW_ALL: f64 = 1e-6;
/// A class whose scores are all tied gets this deviation, so that it has a density.
const LEAST_DEVIATION: f64 = 1e-6;
/// A recall that is more than this many standard errors under its floor is not there by chance.
const CHANCE_DEVIATIONS: f64 = 2.0;

/// How a threshold is chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Decision {
    pub rule: ThresholdRule,
    pub metric: Metric,
    pub priors: Priors,
}

impl Decision {
    /// The threshold from out-of-fold `scores`, or the model's own `midpoint` where there are none.
    pub fn threshold(self, scores: &Ranking, midpoint: f64) -> f64 {
        match self.rule {
            ThresholdRule::Fixed(value) => value,
            _ if scores.rows().contains(&0) => midpoint,
            ThresholdRule::Midpoint => midpoint,
            ThresholdRule::Search => scores.best_cut(self.metric),
            ThresholdRule::Bayes => scores.gaussian_crossing(self.priors).unwrap_or(midpoint),
        }
    }

    /// The recall that the threshold is searched to reach, if any.
    pub fn recall_floor(self) -> Option<f64> {
        match (self.rule, self.metric) {
            (ThresholdRule::Search, Metric::Recall(floor)) => Some(floor),
            _ => None,
        }
    }
}

impl Ranking {
    /// `cut`, lowered if it misses a recall `floor` on these training scores because rows are tied.
    ///
    /// Equal rows get slightly different scores in each fold, so a cut between out-of-fold scores can split them.
    /// One fit gives them one score, and so takes or leaves them all. Rows that are nearly tied show as a recall
    /// that falls short by more than chance would.
    pub fn cut_that_holds(&self, cut: f64, floor: f64) -> f64 {
        let positives = &self.classes[1];
        let shortfall = floor - positives.above(cut) as f64 / positives.rows().max(1) as f64;
        let by_chance = CHANCE_DEVIATIONS * (floor * (1.0 - floor) / positives.rows() as f64).sqrt();
        let next = positives.iter().take_while(|&(score, _)| score <= cut).last();
        let is_tied = next.is_some_and(|(_, rows)| rows > 1);
        if shortfall > by_chance || (shortfall > 0.0 && is_tied) {
            cut.min(self.best_cut(Metric::Recall(floor)))
        } else {
            cut
        }
    }

    /// The best cut between neighbouring scores; ties go nearest 0.
    pub fn best_cut(&self, metric: Metric) -> f64 {
        let mut confusion = Confusion(self.rows().map(|rows| vec![0, rows]).into());
        let (mut best, mut best_merit, mut previous) = (0.0f64, f64::NEG_INFINITY, None);
        let mut steps = self.steps().peekable();
        let mut follows_negative = true;
        while let Some((score, counts)) = steps.next() {
            let cut = match previous {
                Some(previous) => Some(f64::midpoint(previous, score)),
                // A recall may be out of reach unless every row is called positive.
                None if matches!(metric, Metric::Recall(_)) => Some(score - BELOW_ALL),
                None => {
                    best = score;
                    None
                }
            };
            // A cut gains by moving down past positives or up past negatives, so only one with a negative below
            // and a positive above can be best, or else the first or the last.
            let is_end = best_merit == f64::NEG_INFINITY || steps.peek().is_none();
            if let Some(cut) = cut.filter(|_| is_end || (follows_negative && counts[1] > 0)) {
                let merit = confusion.merit(metric);
                if merit > best_merit + TIED_MERIT
                    || (merit >= best_merit - TIED_MERIT && cut.abs() < best.abs())
                {
                    (best, best_merit) = (cut, merit);
                }
            }
            for (row, count) in confusion.0.iter_mut().zip(counts) {
                (row[0], row[1]) = (row[0] + count, row[1] - count);
            }
            (previous, follows_negative) = (Some(score), counts[0] > 0 || previous.is_none());
        }
        best
    }

    /// The root nearest 0 of π₊·N(t; m₊, s₊) = π₋·N(t; m₋, s₋).
    fn gaussian_crossing(&self, priors: Priors) -> Option<f64> {
        let [(m0, s0), (m1, s1)] =
            self.classes.each_ref().map(|class| (class.mean(), class.deviation().max(LEAST_DEVIATION)));
        let [negatives, positives] = self.rows();
        let odds = if priors == Priors::Data { positives as f64 / negatives as f64 } else { 1.0 };
        let a = (s0.powi(-2) - s1.powi(-2)) / 2.0;
        let b = m1 / (s1 * s1) - m0 / (s0 * s0);
        let c = ((m0 / s0).powi(2) - (m1 / s1).powi(2)) / 2.0 + (odds * s0 / s1).ln();
        // This form of the smaller root holds as `a` goes to 0, when the spreads are equal.
        let root = -2.0 * c / (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
        root.is_finite().then_some(root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn threshold(rule: ThresholdRule, metric: Metric, scores: &Ranking) -> f64 {
        Decision { rule, metric, priors: Priors::Equal }.threshold(scores, 0.0)
    }

    #[test]
    fn a_search_follows_its_metric_and_breaks_ties_towards_zero() {
        let scores = Ranking::of(vec![-4.0, -3.0, 1.0], vec![-1.0, 2.0, 3.0]);
        assert_eq!(threshold(ThresholdRule::Search, Metric::Balanced, &scores), 1.5);
        assert_eq!(threshold(ThresholdRule::Search, Metric::Recall(1.0), &scores), -2.0);
        assert_eq!(
            threshold(ThresholdRule::Search, Metric::Cost { miss: 9.0, false_alarm: 1.0 }, &scores),
            -2.0
        );
    }

    #[test]
    fn a_cut_above_tied_rows_is_lowered_and_one_that_misses_by_chance_is_not() {
        let tied = Ranking::of(vec![-2.0; 50], [vec![-1.0; 12], vec![1.0; 88]].concat());
        assert_eq!(tied.cut_that_holds(-0.99, 0.9), -1.5);
        assert_eq!(tied.cut_that_holds(-0.99, 0.8), -0.99);
        let spread = Ranking::of(vec![-2.0; 50], (0..100).map(f64::from).collect());
        assert_eq!(spread.cut_that_holds(11.5, 0.9), 11.5);
        assert!(spread.cut_that_holds(30.5, 0.9) < 10.0);
    }

    #[test]
    fn bayes_moves_towards_the_tight_class() {
        let scores = Ranking::of(vec![-1.1, -1.0, -0.9], vec![0.0, 1.0, 2.0]);
        let cut = threshold(ThresholdRule::Bayes, Metric::Balanced, &scores);
        let density = |mean: f64, sd: f64| (-((cut - mean) / sd).powi(2) / 2.0).exp() / sd;
        assert!(cut < -0.5 && (density(-1.0, 0.1) - density(1.0, 1.0)).abs() < 1e-9);
    }
}
