//! Fisher's held-out figures as its training rows double, to tell whether more rows would help.

use rayon::prelude::*;

use super::bench::Bench;
use super::engine::{keeping, solve};
use super::figures::{Baseline, confusion, orders_better, paired_gain};
use super::held::Held;
use super::result::{LearningCurve, LearningPoint};
use crate::Result;
use crate::fisher::{FitSettings, NestedScores};
use crate::matrix::{Assignment, Matrix};
use crate::spec::Metric;

const SHARES: [f64; 3] = [0.125, 0.25, 0.5];

/// The smaller fits take every other λ of the full grid.
const MOST_LAMBDAS: usize = 10;

/// What the last doubling must gain for the next to be worth its rows.
const STILL_RISING: f64 = 0.01;

/// Every point is tested on the same rows; only the rows that it is fitted to are fewer.
pub fn curve(bench: &Bench<'_>, baseline: &Baseline<'_>, settings: &FitSettings) -> Result<LearningCurve> {
    let Bench { x, assignment, task, .. } = *bench;
    let places = places(bench);
    let lambdas: Vec<f64> =
        settings.lambdas.iter().copied().step_by(settings.lambdas.len().div_ceil(MOST_LAMBDAS)).collect();
    let settings = &FitSettings { candidates: vec![true; lambdas.len()], lambdas, ..settings.clone() };
    let point = |fitted: &Assignment, training: f64, held: &Held| {
        let splits = assignment.outer();
        let rows: usize = splits.iter().flat_map(|split| fitted.class_counts(split.train)).sum();
        let balanced_accuracy = confusion(assignment, held).balanced_accuracy();
        LearningPoint { rows: rows / splits.len(), training, balanced_accuracy, auc: held.auc }
    };
    let fit = |&share: &f64| {
        let fewer = Matrix { x, assignment: &keeping(assignment, |row| places[row] < share) };
        let solved = solve(fewer, settings, task)?;
        let training = training_accuracy(&NestedScores::of(&fewer, &solved, task)?);
        let held =
            Held::of_fisher(NestedScores::of(&Matrix { x, assignment }, &solved, task)?, String::new())?;
        Ok((point(fewer.assignment, training, &held), held))
    };
    let smaller = SHARES.par_iter().map(fit).collect::<Result<Vec<_>>>()?;

    let whole = point(assignment, baseline.training, &baseline.held);
    let half = &smaller[SHARES.len() - 1].1;
    let last_doubling = paired_gain(assignment, half, &baseline.held);
    let mut points: Vec<_> = smaller.iter().map(|fit| fit.0).chain([whole]).collect();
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
fn places(bench: &Bench<'_>) -> Vec<f64> {
    let assignment = bench.assignment;
    let mut rows: Vec<_> = assignment.used().collect();
    bench.rng().shuffle(&mut rows);
    let (mut places, mut seen) =
        (vec![0.0; assignment.class.len()], vec![0.0; assignment.counts.len() * assignment.classes]);
    for (row, class, fold) in rows {
        let seen = &mut seen[fold * assignment.classes + class];
        places[row] = *seen / assignment.counts[fold][class] as f64;
        *seen += 1.0;
    }
    places
}

/// The final fit's balanced accuracy on its own rows; for two classes, at their best cut.
pub fn training_accuracy(scored: &NestedScores) -> f64 {
    let ranking = &scored.training_ranking;
    match scored.threshold {
        Some(_) => ranking.confusion(ranking.best_cut(Metric::Balanced)).balanced_accuracy(),
        None => scored.training_confusion.balanced_accuracy(),
    }
}
