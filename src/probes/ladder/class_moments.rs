//! Each class's own mean and covariance, for the probes that do not make all classes share one.

use faer::Mat;

use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason, SplitRows, SplitScores};
use crate::linear::{cholesky, dot, gram, solve};
use crate::probes::data::select_rows;
use crate::text::percent;

/// Classes × features² that a probe with a matrix for each class may spend.
const BUDGET: usize = 80_000;

/// Few tables have the rows to estimate a wider covariance for each class.
const MOST_FEATURES: usize = 100;

/// A class's covariance becomes (1 − pooled)·Σₖ + pooled·Σ + ridge·I, as in Friedman (1989).
#[derive(Debug, Clone, Copy)]
pub struct Shrinkage {
    pub pooled: f64,
    pub ridge: f64,
}

impl Shrinkage {
    pub const fn new(pooled: f64, ridge: f64) -> Self {
        Self { pooled, ridge }
    }
}

pub struct ClassMoments {
    pub means: Vec<Vec<f64>>,
    /// Over nₖ − 1.
    pub covariances: Vec<Mat<f64>>,
    /// Over n − K.
    pub pooled: Mat<f64>,
}

impl ClassMoments {
    /// From the split's training rows of `z`. An absent class gets zeros.
    pub fn of(z: &Mat<f64>, split: &SplitRows<'_>) -> Self {
        let (mut means, mut covariances) = (Vec::new(), Vec::new());
        let mut pooled = Mat::zeros(z.ncols(), z.ncols());
        for rows in split.by_class(split.train.iter().copied()) {
            let mut own = select_rows(z, &rows);
            let centre = |feature: usize| {
                let values = own.col_as_slice_mut(feature);
                let mean = values.iter().sum::<f64>() / rows.len().max(1) as f64;
                values.iter_mut().for_each(|value| *value -= mean);
                mean
            };
            means.push((0..z.ncols()).map(centre).collect());
            let scatter = gram(own.as_ref());
            pooled += &scatter;
            covariances.push(scatter / (rows.len().max(2) - 1) as f64);
        }
        let freedom = (split.train.len() - split.trained_classes().count()).max(1);
        Self { means, covariances, pooled: pooled / freedom as f64 }
    }

    pub fn shrunk(&self, own: &Mat<f64>, Shrinkage { pooled, ridge }: Shrinkage) -> Mat<f64> {
        let mut blend = own * (1.0 - pooled) + &self.pooled * pooled;
        (0..blend.ncols()).for_each(|feature| blend[(feature, feature)] += ridge);
        blend
    }
}

/// The Cholesky factor of a covariance.
pub fn factor(covariance: Mat<f64>) -> ProbeResult<Mat<f64>> {
    Ok(cholesky(covariance).ok_or(SkipReason::FlatClass)?)
}

/// The log odds of `to` against `from`, for two Gaussians with one covariance: w = Σ⁻¹(to − from), and the offset
/// that puts their midpoint at 0.
pub fn log_odds(covariance: Mat<f64>, from: &[f64], to: &[f64]) -> ProbeResult<(Vec<f64>, f64)> {
    let weights = solve(covariance, Mat::from_fn(to.len(), 1, |i, _| to[i] - from[i]))
        .ok_or(SkipReason::ExtremeValues)?;
    let weights = weights.col_as_slice(0).to_vec();
    let offset = -f64::midpoint(dot(&weights, from), dot(&weights, to));
    Ok((weights, offset))
}

/// How many features fit the budget when a probe factors this many matrices.
pub fn affordable(matrices: usize) -> usize {
    (BUDGET / matrices.max(1)).isqrt().clamp(super::LEAST_SCREENED, MOST_FEATURES)
}

/// Runs a probe that `score`s test rows from the class moments of `most` features, choosing among `shrinkages`.
pub fn held_out(
    data: &ProbeData<'_>,
    most: usize,
    shrinkages: &[Shrinkage],
    score: impl Fn(&ClassMoments, Shrinkage, &SplitRows<'_>, &Mat<f64>) -> ProbeResult<Mat<f64>> + Sync,
) -> ProbeResult<HeldOutScores> {
    let held_out = data.score_splits(|split| {
        let z = data.z_scores(split, &data.screened(split, most));
        let (Shrinkage { pooled, ridge }, scores) = split.tuned(shrinkages, |split, shrinkages| {
            let (moments, test) = (ClassMoments::of(&z, split), select_rows(&z, &split.test));
            let under = |&shrinkage| {
                data.task.check()?;
                score(&moments, shrinkage, split, &test)
            };
            shrinkages.iter().map(under).collect()
        })?;
        Ok(SplitScores { scores, detail: format!("{} pooled, λ {ridge}", percent(pooled)) })
    })?;
    Ok(data.note_screening(held_out, most))
}
