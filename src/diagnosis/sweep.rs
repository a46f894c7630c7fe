//! The table of λ, and the thresholds with their heat map.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::fitted::Fitted;
use super::result::{MetricGrid, SweepRow, Thresholds};
use crate::Result;
use crate::fisher::{LambdaIndex, NestedFits, SweepScore, nearest};
use crate::matrix::Class;
use crate::metrics::{Confusion, round_for_ties};
use crate::spec::Metric;

/// Thresholds on each side of 0.
const HEAT_STEPS: i32 = 20;
/// The heat map reaches this many times as far as the threshold in use.
const HEAT_MARGIN: f64 = 1.25;
/// It reaches at least this far, which is twice as far as the class means.
const LEAST_HEAT_REACH: f64 = 2.0;
/// The scores of training rows that are made at a time.
const BLOCK_SCORES: usize = 1 << 18;

/// What the moments alone tell.
pub(super) fn unscored(fits: &NestedFits) -> Vec<SweepRow> {
    let path = fits.final_path();
    let row = |(at, &lambda): (usize, &f64)| SweepRow {
        lambda,
        textbook_lambda: lambda * path.marginals.freedom() as f64,
        condition_number: path.condition(lambda),
        separation: fits.separation.as_ref().map(|separation| separation[at].d_prime),
        auc: None,
        threshold: None,
        metric: None,
        training_separation: fits.training_separation[at],
        training_metric: None,
        candidate: fits.settings.candidates[at],
    };
    fits.settings.lambdas.iter().enumerate().map(row).collect()
}

pub(super) fn scored(fitted: &Fitted, metric: Metric) -> Vec<SweepRow> {
    let mut rows = unscored(&fitted.fits);
    for (row, score) in rows.iter_mut().zip(&fitted.scores.sweep) {
        (row.auc, row.threshold, row.metric) =
            (score.auc, score.threshold, Some(score.confusion.metric(metric)));
    }
    rows
}

/// The metric of the final fit on its own rows in the sample, at each λ with that λ's threshold.
pub(super) fn training_metrics(fitted: &Fitted) -> Result<Vec<f64>> {
    let (path, settings, sample) = (fitted.path(), &fitted.fits.settings, fitted.sample()?);
    let (classes, priors) = (path.classes(), settings.decision.priors);
    let log_priors = path.log_priors(priors);
    let predict = |closeness: &Mat<f64>, lambda: LambdaIndex| -> Vec<Class> {
        let own = closeness.subcols(lambda.get() * (classes - 1), classes - 1);
        if classes > 2 {
            return nearest(own, &log_priors).into_iter().map(|class| class as Class).collect();
        }
        let searched = fitted.scores.sweep.get(lambda.get()).and_then(|score| score.threshold);
        let (threshold, scale) =
            (searched.unwrap_or(path.midpoint(lambda, priors)), path.score_scale(lambda, 0, 1));
        own.col(0).iter().map(|value| Class::from(round_for_ties(value * scale) > threshold)).collect()
    };
    let of_block = |x: MatRef<'_, f64>| {
        let closeness = path.closeness_at_every_lambda(x);
        settings.indices().map(|lambda| predict(&closeness, lambda)).collect::<Vec<_>>()
    };
    let block_rows = (BLOCK_SCORES / (classes * settings.lambdas.len())).max(1);
    let blocks: Vec<_> = sample.x.par_row_chunks(block_rows).map(of_block).collect();
    let at_lambda = |lambda: LambdaIndex| {
        let predicted = |row: usize| usize::from(blocks[row / block_rows][lambda][row % block_rows]);
        let trained = sample.assignment.used().filter(|&(_, _, fold)| fitted.fits.training.contains(fold));
        let mut confusion = Confusion::of(classes, trained.map(|(row, class, _)| (class, predicted(row))));
        for (counts, weight) in confusion.0.iter_mut().zip(&sample.class_weights) {
            counts.iter_mut().for_each(|count| *count = (*count as f64 * weight).round() as usize);
        }
        confusion.metric(settings.decision.metric)
    };
    Ok(settings.indices().collect::<Vec<_>>().into_par_iter().map(at_lambda).collect())
}

pub(super) fn thresholds(fitted: &Fitted, metric: Metric) -> Option<Thresholds> {
    let scored = &fitted.scores;
    let chosen = scored.sweep.get(fitted.fits.chosen.get());
    let reach = chosen.and_then(|score| score.threshold).unwrap_or(0.0).abs().max(scored.threshold?.abs());
    Some(Thresholds {
        ranking: chosen.map_or(&scored.training_ranking, |score| &score.ranking).clone(),
        training: scored.training_ranking.clone(),
        rules: scored.rules.clone(),
        heat_map: heat_map(&scored.sweep, metric, (HEAT_MARGIN * reach).ceil().max(LEAST_HEAT_REACH)),
    })
}

fn heat_map(sweep: &[SweepScore], metric: Metric, reach: f64) -> Option<MetricGrid> {
    let thresholds: Vec<f64> =
        (-HEAT_STEPS..=HEAT_STEPS).map(|step| reach * f64::from(step) / f64::from(HEAT_STEPS)).collect();
    let confusion = |(row, column): (usize, usize)| sweep[row].ranking.confusion(thresholds[column]);
    let values: Vec<Vec<f64>> = (0..sweep.len())
        .map(|row| (0..thresholds.len()).map(|column| confusion((row, column)).metric(metric)).collect())
        .collect();

    // Ties go to the least λ and the threshold nearest 0.
    let sign = if metric.lower_is_better() { 1.0 } else { -1.0 };
    let badness =
        |&(row, column): &(usize, usize)| (sign * values[row][column], row, thresholds[column].abs());
    let cells = (0..sweep.len()).flat_map(|row| (0..thresholds.len()).map(move |column| (row, column)));
    let best =
        cells.min_by(|a, b| badness(a).partial_cmp(&badness(b)).unwrap_or(std::cmp::Ordering::Equal))?;

    // The band is what one standard deviation more errors, in either class, would cost.
    let unlucky = |class: usize| {
        let mut confusion = confusion(best);
        let (right, wrong) = (confusion.0[class][class], confusion.0[class][1 - class]);
        let moved = (((right * wrong) as f64 / (right + wrong).max(1) as f64).sqrt().ceil().max(1.0)
            as usize)
            .min(right);
        (confusion.0[class][class], confusion.0[class][1 - class]) = (right - moved, wrong + moved);
        confusion.metric(metric)
    };
    let positive = if matches!(metric, Metric::Recall(_)) { 0 } else { 1 };
    let near_best = sign * (sign * unlucky(0)).max(sign * unlucky(positive));
    Some(MetricGrid { thresholds, values, best, near_best })
}
