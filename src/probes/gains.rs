//! The difference between two models on the same rows, and its standard error.
//!
//! Every error is widened by √2, because the folds share training rows.

use std::f64::consts::SQRT_2;

use super::held_out::{HeldOutScores, held_out_rows};
use super::result::Gain;
use crate::matrix::{Assignment, Class, Sample};
use crate::metrics::{Distribution, PairedDifference, Ranking, paired_difference, paired_mean};

/// The jackknife of average precision leaves out one of this many parts at a time.
const PARTS: usize = 16;

/// The share of wrongly ordered pairs of rows that a better model must put right.
const BETTER_ORDER: f64 = 0.05;

/// How far one row's placement typically moves when a model changes its mind about it.
const PLACEMENT_STEP: f64 = 0.5;

/// Whether the AUC rose enough to show that a gain is more than a luckier threshold.
pub fn orders_better(auc_before: f64, auc_after: f64) -> bool {
    auc_after - auc_before >= BETTER_ORDER * (1.0 - auc_before)
}

/// The rows of an even table that would teach as much as classes of these sizes: K times their harmonic mean.
pub fn even_rows(sizes: impl Iterator<Item = f64> + Clone) -> f64 {
    (sizes.clone().count() as f64).powi(2) / sizes.map(f64::recip).sum::<f64>()
}

/// From two models' predictions by row.
pub fn in_balanced_accuracy(assignment: &Assignment, before: &[Class], after: &[Class]) -> Gain {
    let PairedDifference { size, error } = paired_difference(assignment, before, after);
    Gain { size, error }
}

/// DeLong's error. Each row counts towards the AUC through its own class and through the other one of a pair.
pub fn in_auc(assignment: &Assignment, before: &HeldOutScores, after: &HeldOutScores) -> Gain {
    let change = |row: usize| after.placements[row] - before.placements[row];
    let error = 2.0 * paired_mean(assignment, &after.predicted, PLACEMENT_STEP, change).error;
    Gain { size: after.auc - before.auc, error }
}

/// The average precision of two classes at the class shares of the whole data, not of the sample.
pub struct AveragePrecision {
    pub value: f64,
    /// Without each part of the rows in turn.
    partial: Vec<f64>,
    positives: usize,
}

impl AveragePrecision {
    /// `None` without a held-out positive row.
    pub fn of(sample: &Sample, held_out: &HeldOutScores) -> Option<Self> {
        let mut sides = [Vec::new(), Vec::new()];
        for (row, class) in held_out_rows(&sample.assignment, &held_out.predicted) {
            sides[class].push((held_out.scores[row], sides[class].len() % PARTS));
        }
        sides.iter_mut().for_each(|side| side.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b)));
        let without = |left_out: Option<usize>| {
            let kept = |side: &Vec<(f64, usize)>| {
                let counted = side.iter().map(|&(score, part)| (score, usize::from(Some(part) != left_out)));
                Distribution::from_sorted(counted)
            };
            let negative_weight = sample.class_weights[0] / sample.class_weights[1];
            Ranking { classes: sides.each_ref().map(kept) }.average_precision(negative_weight)
        };
        let partial = (0..PARTS).map(|part| without(Some(part)).unwrap_or(0.0)).collect();
        Some(Self { value: without(None)?, partial, positives: sides[1].len() })
    }

    /// With the jackknife's error.
    pub fn gain_over(&self, before: &Self, assignment: &Assignment) -> Gain {
        let gains = self.partial.iter().zip(&before.partial).map(|(after, before)| after - before);
        let error =
            Distribution::of(gains.collect()).deviation() * (PARTS - 1) as f64 / (PARTS as f64).sqrt();
        let rows_per_unit = self.positives as f64 / assignment.units(1, self.positives);
        Gain { size: self.value - before.value, error: SQRT_2 * error * rows_per_unit.sqrt() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::FoldPlan;

    /// 100 rows of each class.
    fn assignment() -> Assignment {
        let plan = FoldPlan { folds: 1, forward_only: false, test_set: false };
        Assignment::new((0..200).map(|row| row / 100).collect(), vec![0; 200], 2, plan)
    }

    /// Right on the first `right` rows of each class.
    fn predicted(right: usize) -> Vec<Class> {
        (0..200).map(|row| Class::from((row >= 100) == (row % 100 < right))).collect()
    }

    #[test]
    fn a_paired_gain_counts_disagreements_and_is_less_sure_of_groups() {
        let mut assignment = assignment();
        let gain = in_balanced_accuracy(&assignment, &predicted(70), &predicted(80));
        // McNemar's error is √(0.1 × 0.9 / 200) = 0.0212, and √2 times that is 0.03.
        assert!((gain.size - 0.1).abs() < 1e-12 && (0.030..0.032).contains(&gain.error), "{gain:?}");
        assignment.independent = Some(vec![25, 25]);
        let by_groups = in_balanced_accuracy(&assignment, &predicted(70), &predicted(80));
        assert!((by_groups.error - 2.0 * gain.error).abs() < 1e-12);
    }

    #[test]
    fn the_error_of_a_gain_in_auc_is_delongs() {
        let model = |placements: Vec<f64>| {
            let auc = placements.iter().sum::<f64>() / 200.0;
            HeldOutScores {
                scores: Vec::new(),
                predicted: predicted(0),
                placements,
                auc,
                detail: String::new(),
            }
        };
        let after = model((0..200).map(|row| [0.3, 0.9][row % 2]).collect());
        let gain = in_auc(&assignment(), &model(vec![0.5; 200]), &after);
        // DeLong's error is √(0.09 / 100 + 0.09 / 100) = 0.0424, and √2 times that is 0.06.
        assert!((gain.size - 0.1).abs() < 1e-12 && (0.060..0.061).contains(&gain.error), "{gain:?}");
    }
}
