//! The best simple rule on one column: each level or interval of values goes to the class that has the largest
//! share of its own rows there.

use super::bins::edge_between;
use super::column_parts::{ColumnPart, RowValue, learned_scores};
use super::gains::even_rows;
use crate::linear::argmax;
use crate::matrix::{Assignment, Features, FoldSet, Sample};
use crate::metrics::Confusion;

/// An interval holds about this many rows of the rarest class, so that its winner is seldom chance.
const ROWS_PER_INTERVAL: usize = 10;
/// Finer intervals than this many for each class add noise and next to no accuracy.
const MOST_INTERVALS_PER_CLASS: usize = 16;
/// A number with at most this many values, of `ROWS_PER_VALUE` rows on average, gets an interval for each.
const FEW_VALUES: usize = 32;
const ROWS_PER_VALUE: usize = 20;
/// A run of one class that would fill this many intervals is no accident, and gets its exact ends.
const PURE_RUN: f64 = 1.5;

/// The held-out confusion of the rule on one of `features.columns`.
pub fn column_rule(sample: &Sample, features: &Features, column: usize) -> Confusion {
    let (assignment, mut parts) = (&sample.assignment, Vec::new());
    let mut confusion = Confusion::new(assignment.classes);
    for split in assignment.outer() {
        if parts.is_empty() || learned_scores(sample, features, column).next().is_some() {
            parts = ColumnPart::all(sample, features, column, split);
        }
        let rule = ColumnRule::best(&parts, assignment, split.train);
        let winners: Vec<usize> = (0..rule.counts.len()).map(|bin| argmax(rule.shares(bin))).collect();
        for (row, class, _) in assignment.used().filter(|&(_, _, fold)| fold == split.test) {
            confusion.0[class][winners[rule.bins[row]]] += 1;
        }
    }
    confusion
}

pub(super) struct ColumnRule {
    /// Which of the column's parts it is made on.
    pub part: usize,
    /// By row.
    pub bins: Vec<usize>,
    /// Training rows by bin and class.
    counts: Vec<Vec<usize>>,
    /// Training rows by class.
    totals: Vec<usize>,
    /// How much of the classes it explains, less twice what it would by chance, as in Akaike's criterion.
    /// A count of right answers would be too noisy to choose by.
    pub merit: f64,
}

/// How finely a number is cut.
#[derive(Clone, Copy, PartialEq)]
enum Intervals {
    /// One for each class, which is all that a steady trend needs.
    Coarse,
    Fine,
}

impl ColumnRule {
    /// The rule on the best of a column's parts. Only the labels of the `train` folds are read.
    pub fn best(parts: &[ColumnPart], assignment: &Assignment, train: FoldSet) -> Self {
        let on_part = |position: usize| {
            let fine = Self::of(parts, position, Intervals::Fine, assignment, train);
            match fine.trend_merit(&parts[position], assignment, train) {
                Some(merit) if merit > fine.merit => {
                    Self { merit, ..Self::of(parts, position, Intervals::Coarse, assignment, train) }
                }
                _ => fine,
            }
        };
        let mut rules: Vec<Self> = (0..parts.len()).map(on_part).collect();
        rules.swap_remove(argmax(rules.iter().map(|rule| rule.merit)))
    }

    fn of(
        parts: &[ColumnPart],
        position: usize,
        intervals: Intervals,
        assignment: &Assignment,
        train: FoldSet,
    ) -> Self {
        let (part, totals) = (&parts[position], assignment.class_counts(train));
        let edges = Self::edges(part, intervals, assignment, train, &totals);
        // The intervals come first, and then the levels.
        let mut bins: Vec<usize> =
            part.levels.iter().map(|&level| edges.len() + usize::from(level)).collect();
        let mut passed = 0;
        for &RowValue { row, value } in &part.numbers {
            passed += edges[passed..].iter().take_while(|&&edge| edge < value).count();
            bins[row] = passed;
        }
        let mut counts = vec![vec![0; totals.len()]; bins.iter().max().map_or(0, |last| last + 1)];
        for (row, class, _) in assignment.used().filter(|&(_, _, fold)| train.contains(fold)) {
            counts[bins[row]][class] += 1;
        }
        Self { part: position, merit: merit_of_bins(&counts, &totals), bins, counts, totals }
    }

    /// Cuts the number into intervals of equal weight, with each class weighing the same.
    fn edges(
        part: &ColumnPart,
        intervals: Intervals,
        assignment: &Assignment,
        train: FoldSet,
        totals: &[usize],
    ) -> Vec<f64> {
        let trains = |own: &RowValue| train.contains(assignment.fold[own.row].into());
        let training: Vec<RowValue> = part.numbers.iter().copied().filter(trains).collect();
        let ties: Vec<&[RowValue]> = training.chunk_by(|a, b| a.value == b.value).collect();
        let is_fine = intervals == Intervals::Fine;
        let few_values = is_fine && ties.len() <= FEW_VALUES.min(training.len() / ROWS_PER_VALUE);

        let rarest = totals.iter().copied().filter(|&rows| rows > 0).min().unwrap_or(0);
        let most = if is_fine { MOST_INTERVALS_PER_CLASS } else { 1 };
        let per_class = (rarest / ROWS_PER_INTERVAL).clamp(1, most) as f64;
        let class = |own: &RowValue| usize::from(assignment.class[own.row]);
        let weights: Vec<f64> = totals.iter().map(|&rows| per_class / rows as f64).collect();
        let weight = |tie: &[RowValue]| tie.iter().map(|own| weights[class(own)]).sum();
        let only_class =
            |tie: &[RowValue]| tie.iter().all(|own| class(own) == class(&tie[0])).then(|| class(&tie[0]));

        let (mut edges, mut below, mut previous) = (Vec::new(), 0.0, None);
        for run in ties.chunk_by(|a, b| only_class(a).is_some() && only_class(a) == only_class(b)) {
            let is_pure =
                only_class(run[0]).is_some() && run.iter().copied().map(weight).sum::<f64>() >= PURE_RUN;
            let run_starts_at = below;
            for &tie in run {
                let own: f64 = weight(tie);
                // A pure run is named by a negative number, which no interval has.
                let interval =
                    if is_pure { -1.0 - run_starts_at } else { f64::from((below + own / 2.0) as u32) };
                if let Some((lower_value, lower_interval)) = previous
                    && (few_values || interval != lower_interval)
                {
                    edges.push(edge_between(lower_value, tie[0].value));
                }
                (previous, below) = (Some((tie[0].value, interval)), below + own);
            }
        }
        edges
    }

    /// By class, the share of its training rows that lie in `bin`.
    pub fn shares(&self, bin: usize) -> impl Iterator<Item = f64> {
        shares(&self.counts[bin], &self.totals)
    }

    /// The merit of the part's levels with a straight line on its ranks, in place of its intervals.
    fn trend_merit(&self, part: &ColumnPart, assignment: &Assignment, train: FoldSet) -> Option<f64> {
        // By class, over its numbers: their count, and the sums of their ranks and squared ranks.
        let mut rows = vec![0; self.totals.len()];
        let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0; self.totals.len()]);
        for own in part.numbers.iter().filter(|own| train.contains(assignment.fold[own.row].into())) {
            let (class, rank) = (usize::from(assignment.class[own.row]), part.ranks[own.row]);
            rows[class] += 1;
            sums[class] += rank / self.totals[class] as f64;
            squares[class] += rank * rank / self.totals[class] as f64;
        }
        let (weight, sum) = (shares(&rows, &self.totals).sum::<f64>(), sums.iter().sum::<f64>());
        let scatter = squares.iter().sum::<f64>() - sum * sum / weight;
        let strays =
            sums.iter().zip(shares(&rows, &self.totals)).map(|(own, share)| own - share * sum / weight);
        let explained = strays.map(|stray| stray * stray).sum::<f64>() / scatter;

        let levels = &self.counts[self.bins[part.numbers.last()?.row] + 1..];
        let without_trend = merit_of_bins(&[levels, &[rows]].concat(), &self.totals);
        (scatter > f64::EPSILON).then(|| without_trend + explained - slope_penalty(&self.totals))
    }
}

fn shares(counts: &[usize], totals: &[usize]) -> impl Iterator<Item = f64> {
    counts.iter().zip(totals).map(|(&rows, &total)| rows as f64 / total.max(1) as f64)
}

/// χ² / n of bin against class with the classes counted alike, from 0 to K − 1, less twice the part that is chance.
/// That part is what is lost when each row is judged by its bin without it.
fn merit_of_bins(counts: &[Vec<usize>], totals: &[usize]) -> f64 {
    let classes = totals.iter().filter(|&&rows| rows > 0).count() as f64;
    let of_bin = |own: &Vec<usize>| {
        let (all, is_alone) = (shares(own, totals).sum::<f64>(), own.iter().sum::<usize>() == 1);
        let of_class = |(share, &total): (f64, &usize)| {
            let one_row = 1.0 / total as f64;
            let without_it = if is_alone { 1.0 / classes } else { (share - one_row) / (all - one_row) };
            share * (2.0 * without_it - share / all)
        };
        shares(own, totals).zip(totals).filter(|&(share, _)| share > 0.0).map(of_class).sum::<f64>()
    };
    counts.iter().map(of_bin).sum::<f64>() - 1.0
}

/// Twice what a slope explains by chance.
fn slope_penalty(totals: &[usize]) -> f64 {
    let sizes = totals.iter().filter(|&&rows| rows > 0).map(|&rows| rows as f64);
    2.0 * (sizes.clone().count() as f64 - 1.0) / even_rows(sizes)
}
