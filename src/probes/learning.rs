//! Fisher's held-out figures as its training rows double, to tell whether more rows would help.

use super::LARGEST_QUICK_FIT;
use super::baseline::{Baseline, training_accuracy};
use super::data::ProbeData;
use super::discriminant::keeping;
use super::gains::{in_balanced_accuracy, orders_better};
use super::result::{LearningCurve, LearningPoint};
use crate::fisher::{FitSettings, NestedFits, NestedScores};
use crate::linear::argmax;
use crate::matrix::{Assignment, Class, VersionedMatrix};
use crate::{Error, Result};

/// The shares of each training set that the smaller fits get.
const SHARES: [f64; 3] = [0.125, 0.25, 0.5];

/// The smaller fits take every other λ of the full grid.
const MOST_LAMBDAS: usize = 10;

/// If the last doubling gained less balanced accuracy than this, the next is not worth collecting.
const STILL_RISING: f64 = 0.01;

/// A point of the curve, with its prediction for each held-out row.
struct CurveFit {
    point: LearningPoint,
    predicted: Vec<Class>,
}

/// Every point is tested on the same rows; only the rows that it is fitted to are fewer.
pub fn curve(data: &ProbeData<'_>, baseline: &Baseline) -> Result<LearningCurve> {
    let (assignment, places) = (data.assignment, places(data));
    let on_share = |share: f64| fit(data, keeping(assignment, |row| places[row] < share));
    // On a table that is both tall and broad, even half of the rows would take as long as the headline.
    let largest = SHARES[SHARES.len() - 1] * training_rows(assignment) as f64;
    let thinning =
        if data.width() > LARGEST_QUICK_FIT { (LARGEST_QUICK_FIT as f64 / largest).min(1.0) } else { 1.0 };
    let mut fits = SHARES.into_iter().map(|share| on_share(share * thinning)).collect::<Result<Vec<_>>>()?;
    let has_scores = !data.sample.versions.scored().is_empty();
    fits.push(if has_scores && !data.sample.is_whole {
        // The baseline's scores were learned from the whole table, which would make the last step far too steep.
        on_share(1.0)?
    } else {
        let Baseline { held_out, training, .. } = baseline;
        let (rows, balanced_accuracy) =
            (training_rows(assignment), held_out.confusion(assignment).balanced_accuracy());
        let point = LearningPoint { rows, training: *training, balanced_accuracy, auc: held_out.auc };
        CurveFit { point, predicted: held_out.predicted.clone() }
    });

    // The best of the smaller fits is the one to beat, so that a dip before the last point is not taken for a climb.
    let best = argmax(fits[..SHARES.len()].iter().map(|fit| fit.point.balanced_accuracy));
    let (smaller, whole) = (&fits[best], &fits[SHARES.len()]);
    let last_step = in_balanced_accuracy(assignment, &smaller.predicted, &whole.predicted);
    let doublings = 1.0 - thinning.log2();
    let rising = last_step.size >= (STILL_RISING * doublings).max(last_step.error)
        && orders_better(smaller.point.auc, whole.point.auc);
    // A fit that does no better on its own rows than on others has nothing left to learn from more of them. That
    // says nothing of learned scores, which are held out for the training rows too.
    let may_learn = has_scores || whole.point.training - whole.point.balanced_accuracy >= STILL_RISING;

    let mut points: Vec<_> = fits.iter().rev().map(|fit| fit.point).collect();
    points.dedup_by_key(|point| point.rows);
    points.reverse();
    Ok(LearningCurve { points, more_rows_help: rising && may_learn })
}

/// Fits the rows that `fewer` keeps, learned scores and all, and scores every held-out row.
fn fit(data: &ProbeData<'_>, fewer: Assignment) -> Result<CurveFit> {
    let ProbeData { sample, assignment, task, fisher, .. } = *data;
    let step = fisher.lambdas.len().div_ceil(MOST_LAMBDAS);
    let lambdas: Vec<f64> = fisher.lambdas.iter().copied().step_by(step).collect();
    let settings = FitSettings { candidates: vec![true; lambdas.len()], lambdas, ..fisher.clone() };

    let has_scores = !sample.versions.scored().is_empty();
    let relearned = if has_scores { Some(sample.relearned(fewer.clone(), task)?) } else { None };
    let all_rows = VersionedMatrix { assignment, ..relearned.as_ref().unwrap_or(sample).versioned() };
    let fewer_rows = VersionedMatrix { assignment: &fewer, ..all_rows };
    let fits = NestedFits::of(&fewer_rows, &settings, task)?.without_sweep();
    let training = training_accuracy(&NestedScores::of(&fewer_rows, &fits, task)?);
    let scored = NestedScores::of(&all_rows, &fits, task)?;
    // Every class keeps a row in each fold, so these are the splits of the whole fit.
    let held_out = scored.held_out.ok_or_else(|| Error::Fault("a smaller fit held no row out".into()))?;
    let (rows, balanced_accuracy) = (training_rows(&fewer), held_out.balanced_accuracy);
    let point = LearningPoint { rows, training, balanced_accuracy, auc: held_out.auc };
    Ok(CurveFit { point, predicted: scored.predicted })
}

/// The mean size of a held-out split's training set.
fn training_rows(assignment: &Assignment) -> usize {
    let splits = assignment.outer();
    splits.iter().flat_map(|split| assignment.class_counts(split.train)).sum::<usize>() / splits.len().max(1)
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
