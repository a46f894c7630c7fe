//! Fisher on the features and on those of their squares and products that differ most between the classes.

use faer::Mat;

use super::gaussians::Gaussians;
use super::{Bench, Classifier, Guess, Held, ProbeKind, Trial};
use crate::Result;
use crate::error::refuse;
use crate::probes::engine;

const MOST_FEATURES: usize = 100;
const MOST_TERMS: usize = 64;
const LEAST_TERMS: usize = 6;
const ROWS_PER_TERM: usize = 10;

/// Z-scores are cut off here, as a product would square an outlier.
const REACH: f64 = 4.0;

pub struct QuadraticTerms;

impl Classifier for QuadraticTerms {
    fn kind(&self) -> ProbeKind {
        ProbeKind::QuadraticTerms
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let held = bench.each_trial(|trial| {
            let features = bench.screened(trial, MOST_FEATURES);
            let mut z = bench.z_scores(trial, &features);
            for feature in 0..z.ncols() {
                z.col_as_slice_mut(feature).iter_mut().for_each(|value| *value = value.clamp(-REACH, REACH));
            }
            let terms = strongest_terms(bench, trial, &z, &features);
            let names: Vec<_> = bench.features.all.iter().map(|feature| &feature.name).collect();
            let detail = match terms.first() {
                Some(&(a, b)) if a == b => format!("strongest term: {} squared", names[features[a]]),
                Some(&(a, b)) => format!("strongest term: {} × {}", names[features[a]], names[features[b]]),
                None => refuse!(Numerical, "the features have no squares or products to add"),
            };
            let expanded =
                Mat::from_fn(z.nrows(), z.ncols() + terms.len(), |row, j| match j.checked_sub(z.ncols()) {
                    Some(term) => z[(row, terms[term].0)] * z[(row, terms[term].1)],
                    None => z[(row, j)],
                });
            Ok(Guess { detail, ..engine::guess(&expanded, trial, bench.task)? })
        })?;
        Ok(bench.noting_screen(held, MOST_FEATURES))
    }
}

/// Pairs of columns of `z`, by how far the classes' own covariances stray from the pooled one there:
/// Σ nₖ(Σₖ − Σ)² over the variance that such a product has by chance. A line is all it takes where none strays.
fn strongest_terms(
    bench: &Bench<'_>,
    trial: &Trial<'_>,
    z: &Mat<f64>,
    features: &[usize],
) -> Vec<(usize, usize)> {
    let Gaussians { covariances, pooled, .. } = Gaussians::of(z, trial);
    // The floor keeps two rare levels, which seldom meet, from looking like a strong pair.
    let variance = |j: usize| pooled[(j, j)].max(0.2);
    let strength = |a: usize, b: usize| {
        let stray =
            |k: usize| (trial.counts[k] - 1) as f64 * (covariances[k][(a, b)] - pooled[(a, b)]).powi(2);
        trial.known().map(stray).sum::<f64>() / (variance(a) * variance(b) + pooled[(a, b)].powi(2))
    };
    let adds_something = |&(a, b): &(usize, usize)| {
        let [a, b] = [features[a], features[b]];
        !(bench.features.is_indicator(b) && bench.features.column_of(a) == bench.features.column_of(b))
    };
    let pairs = (0..z.ncols()).flat_map(|a| (a..z.ncols()).map(move |b| (a, b))).filter(adds_something);
    let mut terms: Vec<_> = pairs.map(|(a, b)| (strength(a, b), (a, b))).collect();
    terms.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = (trial.train.len() / ROWS_PER_TERM).clamp(LEAST_TERMS, MOST_TERMS);
    terms.into_iter().take(most).map(|term| term.1).collect()
}
