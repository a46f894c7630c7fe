//! Fisher's held-out figures as its training rows double, to tell whether more rows would help.

use rayon::prelude::*;

use super::data::ProbeData;
use super::discriminant::keeping;
use super::figures::{Baseline, confusion, orders_better, paired_gain, training_accuracy};
use super::held_out::HeldOutScores;
use super::result::{LearningCurve, LearningPoint};
use crate::Result;
use crate::fisher::{FitSettings, NestedFits, NestedScores};
use crate::matrix::{Assignment, Matrix};

/// The shares of each training set that the smaller fits get.
const SHARES: [f64; 3] = [0.125, 0.25, 0.5];

/// The smaller fits take every other λ of the full grid.
const MOST_LAMBDAS: usize = 10;

/// If the last doubling gained less balanced accuracy than this, the next is not worth collecting.
const STILL_RISING: f64 = 0.01;

/// Every point is tested on the same rows; only the rows that it is fitted to are fewer.
pub fn curve(data: &ProbeData<'_>, baseline: &Baseline<'_>) -> Result<LearningCurve> {
    let ProbeData { x, assignment, task, fisher: settings, .. } = *data;
    let places = places(data);
    let lambdas: Vec<f64> =
        settings.lambdas.iter().copied().step_by(settings.lambdas.len().div_ceil(MOST_LAMBDAS)).collect();
    let settings = &FitSettings { candidates: vec![true; lambdas.len()], lambdas, ..settings.clone() };
    let point = |fitted: &Assignment, training: f64, held_out: &HeldOutScores| {
        let splits = assignment.outer();
        let rows: usize = splits.iter().flat_map(|split| fitted.class_counts(split.train)).sum();
        let balanced_accuracy = confusion(assignment, held_out).balanced_accuracy();
        LearningPoint { rows: rows / splits.len(), training, balanced_accuracy, auc: held_out.auc }
    };
    let fit = |&share: &f64| {
        let fewer = Matrix { x, assignment: &keeping(assignment, |row| places[row] < share) };
        let fits = NestedFits::of(&fewer, settings, task)?.without_sweep();
        let training = training_accuracy(&NestedScores::of(&fewer, &fits, task)?);
        let scored = NestedScores::of(&Matrix { x, assignment }, &fits, task)?;
        // The whole fit had an AUC on these rows, and every class keeps a row in each fold.
        let auc = scored.pair_aucs.mean().unwrap_or(f64::NAN);
        let held_out =
            HeldOutScores { scores: scored.by_row, predicted: scored.predicted, auc, detail: String::new() };
        Ok((point(fewer.assignment, training, &held_out), held_out))
    };
    let smaller = SHARES.par_iter().map(fit).collect::<Result<Vec<_>>>()?;

    let whole = point(assignment, baseline.training, &baseline.held_out);
    let (_, half) = &smaller[SHARES.len() - 1];
    let last_doubling = paired_gain(assignment, half, &baseline.held_out);
    let mut points: Vec<_> = smaller.iter().map(|&(point, _)| point).chain([whole]).collect();
    points.reverse();
    points.dedup_by_key(|point| point.rows);
    points.reverse();
    // A fit that does no better on its own rows than on others has nothing left to learn from more of them.
    let overfits = whole.training - whole.balanced_accuracy >= STILL_RISING;
    let rising =
        last_doubling.size >= STILL_RISING.max(last_doubling.error) && orders_better(half.auc, whole.auc);
    Ok(LearningCurve { points, more_rows_help: overfits && rising })
}

/// Each row's seeded place, from 0 to 1, among those of its fold and class. The first of each is always kept.
fn places(data: &ProbeData<'_>) -> Vec<f64> {
    let assignment = data.assignment;
    let mut rows: Vec<_> = assignment.used().collect();
    data.rng().shuffle(&mut rows);
    let (mut places, mut seen) =
        (vec![0.0; assignment.class.len()], vec![0.0; assignment.counts.len() * assignment.classes]);
    for (row, class, fold) in rows {
        let seen = &mut seen[fold * assignment.classes + class];
        places[row] = *seen / assignment.counts[fold][class] as f64;
        *seen += 1.0;
    }
    places
}
