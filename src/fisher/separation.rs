//! d′, the Fisher criterion out of fold, from the test folds' moments alone.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::moments::Moments;
use super::path::RidgePath;
use super::settings::LambdaIndex;
use crate::linear::vectorised;
use crate::metrics::{normal_cdf, normal_quantile, pairs};

/// The d′ of one pair is kept within these, beyond which its error rate rounds to 1 or to 0.
const D_PRIME_RANGE: (f64, f64) = (-10.0, 40.0);
/// Scores that spread less than this are tied, as in [`round_for_ties`](crate::metrics::round_for_ties).
const LEAST_SPREAD: f64 = 1e-9;
/// Keeps the log odds of classes without any spread finite.
const MOST_CALIBRATION: f64 = 1e6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Separation {
    pub lambda: LambdaIndex,
    /// The distance between the class means of the scores, over their pooled spread.
    pub d_prime: f64,
    /// What closeness must be multiplied by to be the log odds of these rows; near 1 for a fit that holds.
    pub calibration: f64,
}

/// A fold's closeness to each class under one path, in moments.
pub(super) struct Projected<'a> {
    path: &'a RidgePath,
    counts: Vec<f64>,
    /// True classes by the path's columns.
    means: Mat<f64>,
    /// For each λ, the pooled scatter.
    scatters: Vec<Mat<f64>>,
}

impl<'a> Projected<'a> {
    pub fn of(path: &'a RidgePath, fold: &Moments) -> Self {
        let means = path.closeness_at_every_lambda(fold.means.get(..path.weights.nrows(), ..).transpose());
        Self {
            path,
            counts: fold.counts.iter().map(|&rows| rows as f64).collect(),
            means,
            scatters: fold.scatter.quadratic(path.weights.as_ref(), path.classes() - 1),
        }
    }

    /// The scatter of a pair's score, with its mean in each class written to `means`.
    #[inline(always)]
    fn score(&self, lambda: LambdaIndex, (a, b): (usize, usize), means: &mut [f64]) -> f64 {
        let (scale, at) = (self.path.score_scale(lambda, a, b), self.path.position(lambda));
        let scatter = &self.scatters[at];
        let closeness = |class: usize| self.means.col_as_slice(at * scatter.ncols() + class - 1);
        means.iter_mut().zip(closeness(b)).for_each(|(mean, to_b)| *mean = scale * to_b);
        let mut squares = scatter[(b - 1, b - 1)];
        if a > 0 {
            means.iter_mut().zip(closeness(a)).for_each(|(mean, to_a)| *mean -= scale * to_a);
            squares += scatter[(a - 1, a - 1)] - 2.0 * scatter[(a - 1, b - 1)];
        }
        squares.max(0.0) * scale * scale
    }
}

/// The separation at each λ, when each path scores its fold. `None` if no pair of classes is scored.
pub(super) fn separation(folds: &[Projected<'_>], lambdas: Range<usize>) -> Option<Vec<Separation>> {
    let of_lambda = |lambda| {
        vectorised(
            #[inline(always)]
            || at_lambda(folds, lambda),
        )
    };
    lambdas.into_par_iter().map(LambdaIndex).map(of_lambda).collect()
}

/// Pairs are averaged as Gaussian error rates, so the worst ones count.
#[inline(always)]
fn at_lambda(folds: &[Projected<'_>], lambda: LambdaIndex) -> Option<Separation> {
    let classes = folds.first()?.counts.len();
    let (mut errors, mut scored_pairs, mut found, mut claimed) = (0.0, 0, 0.0, 0.0);
    // By true class: the rows so far, the score's mean, and its scatter between folds.
    let [mut rows, mut means, mut between, mut fold_means] = [(); 4].map(|()| vec![0.0f64; classes]);
    for (a, b) in pairs(classes) {
        [&mut rows, &mut means, &mut between].into_iter().for_each(|sums| sums.fill(0.0));
        let (mut squares, mut half_distance) = (0.0, 0.0);
        for fold in folds.iter().filter(|fold| fold.path.knows(a) && fold.path.knows(b)) {
            squares += fold.score(lambda, (a, b), &mut fold_means);
            half_distance = fold.path.squared_distance(lambda, a, b) / 2.0;
            let sums = rows.iter_mut().zip(&mut means).zip(&mut between);
            for (((rows, mean), between), (fold_mean, added)) in sums.zip(fold_means.iter().zip(&fold.counts))
            {
                let (share, shift) = (added / (*rows + added).max(1.0), fold_mean - *mean);
                *between += *rows * share * shift * shift;
                *mean += share * shift;
                *rows += added;
            }
        }
        squares += between.iter().sum::<f64>();
        if rows[a] > 0.0 && rows[b] > 0.0 {
            let variance = squares / rows.iter().map(|rows| (rows - 1.0).max(0.0)).sum::<f64>().max(1.0);
            let distance = means[b] - means[a];
            let d_prime = distance / variance.sqrt().max(LEAST_SPREAD);
            errors += normal_cdf(-d_prime.clamp(D_PRIME_RANGE.0, D_PRIME_RANGE.1) / 2.0);
            scored_pairs += 1;
            found += distance;
            claimed += variance * half_distance;
        }
    }
    let calibration = if claimed > 0.0 { (found / claimed).clamp(0.0, MOST_CALIBRATION) } else { 1.0 };
    let d_prime = || -2.0 * normal_quantile(errors / f64::from(scored_pairs)) + 0.0;
    (scored_pairs > 0).then(|| Separation { lambda, d_prime: d_prime(), calibration })
}
