//! A probe's held-out figures, and its gain over Fisher on the same rows.

use std::f64::consts::SQRT_2;

use super::discriminant::chosen_lambda;
use super::held_out::HeldOutScores;
use super::result::{Gain, ProbeFigures};
use super::skip::ProbeResult;
use crate::Task;
use crate::fisher::{FitSettings, NestedFits, NestedScores};
use crate::matrix::{Assignment, Sample};
use crate::metrics::{Confusion, Distribution, HeldOut, Ranking, wilson_interval};
use crate::spec::Metric;

/// A positive class is rare when the other has this many times its rows.
const RARE: f64 = 5.0;

/// The normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.96;

/// The jackknife of average precision leaves out one of this many parts at a time.
const PARTS: usize = 16;

/// The share of wrongly ordered pairs of rows that a better model must put right.
const BETTER_ORDER: f64 = 0.05;

/// Fisher on the probes' rows.
pub struct Baseline<'a> {
    sample: &'a Sample,
    pub held_out: HeldOutScores,
    /// Balanced accuracy on its own training rows.
    pub training: f64,
    /// With a rare positive class, its average precision without each part of the rows.
    partial_precisions: Option<Vec<f64>>,
}

impl<'a> Baseline<'a> {
    pub fn of(sample: &'a Sample, settings: &FitSettings, task: &Task) -> ProbeResult<Self> {
        let fits = NestedFits::of(&sample.matrix(), settings, task)?.without_sweep();
        let scored = NestedScores::of(&sample.matrix(), &fits, task)?;
        let training = training_accuracy(&scored);
        let held_out = HeldOutScores::of_fisher(scored, chosen_lambda(&fits))?;
        let counts = sample.assignment.class_counts(sample.assignment.training());
        let rows = |class: usize| counts[class] as f64 * sample.class_weights[class];
        let rare = counts.len() == 2 && RARE * rows(1) < rows(0);
        Ok(Self {
            sample,
            training,
            partial_precisions: rare.then(|| partial_precisions(sample, &held_out)),
            held_out,
        })
    }

    pub fn measure(&self, held_out: &HeldOutScores) -> ProbeFigures {
        let assignment = &self.sample.assignment;
        let confusion = confusion(assignment, held_out);
        let scores = distributions(assignment, held_out);
        let precision = |scores: Vec<Distribution>| {
            average_precision(self.sample, &Ranking { classes: scores.try_into().ok()? })
        };
        let average_precision = precision(scores.clone());
        let precision_gain = self.partial_precisions.as_ref().and_then(|fisher| {
            Some(Gain {
                size: average_precision? - precision(distributions(assignment, &self.held_out))?,
                error: jackknife(fisher, &partial_precisions(self.sample, held_out))
                    * (confusion.actual(1) as f64 / units(assignment, 1, confusion.actual(1))).sqrt(),
            })
        });
        let gain = paired_gain(assignment, &self.held_out, held_out);
        ProbeFigures {
            auc: held_out.auc,
            balanced_accuracy: confusion.balanced_accuracy(),
            interval: interval(assignment, &confusion),
            average_precision,
            gain: gain.size,
            gain_error: gain.error,
            precision_gain,
            beats_chance: HeldOut::new(held_out.auc, None, confusion, assignment.independent.as_deref())
                .auc_interval[0]
                > 0.5,
            detail: held_out.detail.clone(),
            scores,
        }
    }
}

/// The final fit's balanced accuracy on its own rows; for two classes, at their best threshold.
pub fn training_accuracy(scored: &NestedScores) -> f64 {
    let ranking = &scored.training_ranking;
    match scored.threshold {
        Some(_) => ranking.confusion(ranking.best_cut(Metric::Balanced)).balanced_accuracy(),
        None => scored.training_confusion.balanced_accuracy(),
    }
}

pub fn confusion(assignment: &Assignment, held_out: &HeldOutScores) -> Confusion {
    Confusion::of(
        assignment.classes,
        held_out.rows(assignment).map(|(_, class, predicted)| (class, predicted)),
    )
}

fn distributions(assignment: &Assignment, held_out: &HeldOutScores) -> Vec<Distribution> {
    let mut scores = vec![Vec::new(); assignment.classes];
    held_out.rows(assignment).for_each(|(row, class, _)| scores[class].push(held_out.scores[row]));
    scores.into_iter().map(Distribution::of).collect()
}

/// How many independent pieces of evidence a class's held-out rows are: groups, if there are any.
fn units(assignment: &Assignment, class: usize, rows: usize) -> f64 {
    assignment.independent.as_ref().map_or(rows, |groups| groups[class].min(rows)).max(1) as f64
}

/// Wilson's interval at the classes' harmonic mean size, widened by √2 because folds share rows.
fn interval(assignment: &Assignment, confusion: &Confusion) -> [f64; 2] {
    let sizes = confusion.present().map(|class| units(assignment, class, confusion.actual(class)));
    let rows = (sizes.clone().count() as f64).powi(2) / sizes.map(f64::recip).sum::<f64>();
    wilson_interval(confusion.balanced_accuracy(), rows, Z_95 * SQRT_2)
}

/// The gain in balanced accuracy from `before` to `after`. Only rows that one gets right and the other wrong count.
pub fn paired_gain(assignment: &Assignment, before: &HeldOutScores, after: &HeldOutScores) -> Gain {
    #[derive(Clone, Default)]
    struct Disagreements {
        rows: usize,
        won: f64,
        lost: f64,
    }
    let mut by_class = vec![Disagreements::default(); assignment.classes];
    for (row, class, predicted) in after.rows(assignment) {
        let (was_right, is_right) = (usize::from(before.predicted[row]) == class, predicted == class);
        by_class[class].rows += 1;
        by_class[class].won += f64::from(is_right && !was_right);
        by_class[class].lost += f64::from(was_right && !is_right);
    }
    let classes = by_class.iter().filter(|own| own.rows > 0).count() as f64;
    let (mut size, mut variance) = (0.0, 0.0);
    for (class, &Disagreements { rows, won, lost }) in
        by_class.iter().enumerate().filter(|(_, own)| own.rows > 0)
    {
        size += (won - lost) / rows as f64;
        // One win and one loss are added, shared among the classes, or a few rows that agree would look certain.
        let (added, padded) = (2.0 / classes, rows as f64 + 2.0 / classes);
        variance += ((won + lost + added) / padded - ((won - lost) / padded).powi(2))
            / units(assignment, class, rows);
    }
    Gain { size: size / classes, error: SQRT_2 * variance.sqrt() / classes }
}

/// Whether the AUC rose enough to show that a gain is more than a luckier threshold.
pub fn orders_better(auc_before: f64, auc_after: f64) -> bool {
    auc_after - auc_before >= BETTER_ORDER * (1.0 - auc_before)
}

/// At the class shares of the whole data, not of the sample.
fn average_precision(sample: &Sample, ranking: &Ranking) -> Option<f64> {
    ranking.average_precision(sample.class_weights[0] / sample.class_weights[1])
}

fn partial_precisions(sample: &Sample, held_out: &HeldOutScores) -> Vec<f64> {
    let mut sides = [Vec::new(), Vec::new()];
    for (row, class, _) in held_out.rows(&sample.assignment) {
        sides[class].push((held_out.scores[row], sides[class].len() % PARTS));
    }
    sides.iter_mut().for_each(|side| side.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b)));
    let without = |part: usize| {
        let kept = |side: &Vec<(f64, usize)>| {
            Distribution::from_sorted(side.iter().map(|&(score, own)| (score, usize::from(own != part))))
        };
        average_precision(sample, &Ranking { classes: sides.each_ref().map(kept) }).unwrap_or(0.0)
    };
    (0..PARTS).map(without).collect()
}

/// The standard error of a difference, from its value without each part; widened by √2.
fn jackknife(before: &[f64], after: &[f64]) -> f64 {
    let gains = Distribution::of(after.iter().zip(before).map(|(after, before)| after - before).collect());
    SQRT_2 * gains.deviation() * (PARTS - 1) as f64 / (PARTS as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::{Class, FoldPlan};

    /// 100 rows of each class, right on the first `right` of each.
    fn held_out(right: usize) -> HeldOutScores {
        let predicted = (0..200).map(|row| Class::from((row >= 100) == (row % 100 < right))).collect();
        HeldOutScores { scores: vec![0.0; 200], predicted, auc: 0.5, detail: String::new() }
    }

    #[test]
    fn a_paired_gain_counts_disagreements_and_is_less_sure_of_groups() {
        let plan = FoldPlan { folds: 1, forward_only: false, test_set: false };
        let mut assignment = Assignment::new((0..200).map(|row| row / 100).collect(), vec![0; 200], 2, plan);
        let gain = paired_gain(&assignment, &held_out(70), &held_out(80));
        // McNemar's error is √(0.1 × 0.9 / 200) = 0.0212, and √2 times that is 0.03.
        assert!((gain.size - 0.1).abs() < 1e-12 && (0.030..0.032).contains(&gain.error), "{gain:?}");
        assignment.independent = Some(vec![25, 25]);
        assert!(
            (paired_gain(&assignment, &held_out(70), &held_out(80)).error - 2.0 * gain.error).abs() < 1e-12
        );
    }
}
