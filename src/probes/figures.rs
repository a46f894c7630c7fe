//! A probe's held-out figures, and its gains over Fisher on the same rows.

use std::f64::consts::SQRT_2;

use super::gains::{self, AveragePrecision, even_rows};
use super::held_out::{HeldOutScores, held_out_rows};
use super::result::ProbeFigures;
use crate::matrix::{Assignment, Sample};
use crate::metrics::{Confusion, Distribution, HeldOut, wilson_interval};

/// A positive class is rare when the other has this many times its rows.
const RARE: f64 = 5.0;

/// The normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.96;

pub fn measure(sample: &Sample, fisher: &HeldOutScores, probe: &HeldOutScores) -> ProbeFigures {
    let assignment = &sample.assignment;
    let confusion = probe.confusion(assignment);
    let mut scores = vec![Vec::new(); assignment.classes];
    held_out_rows(assignment, &probe.predicted)
        .for_each(|(row, class)| scores[class].push(probe.scores[row]));

    let precision = if assignment.classes == 2 { AveragePrecision::of(sample, probe) } else { None };
    let precision_gain = match &precision {
        Some(own) if is_rare(sample) => {
            AveragePrecision::of(sample, fisher).map(|before| own.gain_over(&before, assignment))
        }
        _ => None,
    };
    let gain = gains::in_balanced_accuracy(assignment, &fisher.predicted, &probe.predicted);
    let (balanced_accuracy, interval) = (confusion.balanced_accuracy(), interval(assignment, &confusion));
    let [least_auc, _] =
        HeldOut::new(probe.auc, None, confusion, assignment.independent.as_deref()).auc_interval;
    ProbeFigures {
        auc: probe.auc,
        balanced_accuracy,
        interval,
        average_precision: precision.map(|precision| precision.value),
        gain: gain.size,
        gain_error: gain.error,
        auc_gain: gains::in_auc(assignment, fisher, probe),
        precision_gain,
        beats_chance: least_auc > 0.5,
        detail: probe.detail.clone(),
        scores: scores.into_iter().map(Distribution::of).collect(),
    }
}

/// Whether the positive one of two classes is rare in the whole data.
fn is_rare(sample: &Sample) -> bool {
    let counts = sample.assignment.class_counts(sample.assignment.training());
    let rows = |class: usize| counts[class] as f64 * sample.class_weights[class];
    RARE * rows(1) < rows(0)
}

/// Wilson's interval at the classes' harmonic mean size, widened by √2 because folds share rows.
fn interval(assignment: &Assignment, confusion: &Confusion) -> [f64; 2] {
    let sizes = confusion.present().map(|class| assignment.units(class, confusion.actual(class)));
    wilson_interval(confusion.balanced_accuracy(), even_rows(sizes), Z_95 * SQRT_2)
}
