//! Fisher on the features and on those of their squares and products that differ most between the classes.

use faer::Mat;

use super::class_moments::ClassMoments;
use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason, SplitRows, SplitScores};
use crate::probes::discriminant;

/// Products are sought among this many features, which is 5,000 pairs.
const MOST_FEATURES: usize = 100;
/// A term is added for every `ROWS_PER_TERM` training rows, within these bounds, so that the terms do not overfit.
const MOST_TERMS: usize = 64;
const LEAST_TERMS: usize = 6;
const ROWS_PER_TERM: usize = 10;

/// Z-scores are cut off here, as a product would square an outlier.
const Z_LIMIT: f64 = 4.0;

/// This floor keeps two rare levels, which seldom meet, from looking like a strong pair.
const LEAST_VARIANCE: f64 = 0.2;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let held_out = data.score_splits(|split| {
        let inputs = data.screened(split, MOST_FEATURES);
        let mut z = data.z_scores(split, &inputs);
        for feature in 0..z.ncols() {
            z.col_as_slice_mut(feature).iter_mut().for_each(|value| *value = value.clamp(-Z_LIMIT, Z_LIMIT));
        }
        let terms = strongest_terms(data, split, &z, &inputs.features);
        let name = |j: usize| inputs.features.get(j).map_or("a Fisher axis", |&own| data.features.name(own));
        let detail = match terms.first() {
            Some(&(a, b)) if a == b => format!("strongest term: {} squared", name(a)),
            Some(&(a, b)) => format!("strongest term: {} × {}", name(a), name(b)),
            None => return Err(SkipReason::NoProducts.into()),
        };
        let column = |j: usize| {
            let (first, second) = match j.checked_sub(z.ncols()).map(|term| terms[term]) {
                Some((a, b)) => (z.col_as_slice(a), Some(z.col_as_slice(b))),
                None => (z.col_as_slice(j), None),
            };
            move |row: usize| first[row] * second.map_or(1.0, |second| second[row])
        };
        Ok(SplitScores {
            detail,
            ..discriminant::score_split(z.ncols() + terms.len(), column, split, data.task)?
        })
    })?;
    Ok(data.note_screening(held_out, MOST_FEATURES))
}

/// Pairs of columns of `z`, by how far the classes' own covariances stray from the pooled one there:
/// Σ nₖ(Σₖ − Σ)² over the variance that such a product has by chance. A line is all it takes where none strays.
fn strongest_terms(
    data: &ProbeData<'_>,
    split: &SplitRows<'_>,
    z: &Mat<f64>,
    features: &[usize],
) -> Vec<(usize, usize)> {
    let ClassMoments { covariances, pooled, .. } = ClassMoments::of(z, split);

    let variance = |j: usize| pooled[(j, j)].max(LEAST_VARIANCE);
    let strength = |a: usize, b: usize| {
        let stray =
            |k: usize| (split.counts[k] - 1) as f64 * (covariances[k][(a, b)] - pooled[(a, b)]).powi(2);
        split.trained_classes().map(stray).sum::<f64>() / (variance(a) * variance(b) + pooled[(a, b)].powi(2))
    };
    let adds_something = |&(a, b): &(usize, usize)| {
        let (Some(&a), Some(&b)) = (features.get(a), features.get(b)) else { return true };
        // The square of a 0/1 feature is itself, and it is 0 times another level or the mark of a missing number.
        !(data.features.is_indicator(b) && data.features.column_of(a) == data.features.column_of(b))
    };
    let pairs = (0..z.ncols()).flat_map(|a| (a..z.ncols()).map(move |b| (a, b))).filter(adds_something);
    let mut terms: Vec<_> = pairs.map(|(a, b)| (strength(a, b), (a, b))).collect();
    terms.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let most = (split.train.len() / ROWS_PER_TERM).clamp(LEAST_TERMS, MOST_TERMS);
    terms.into_iter().take(most).map(|(_, pair)| pair).collect()
}
