//! Each class's own mean and covariance, for the probes that do not make all classes share one.

use faer::Mat;

use super::{Bench, Guess, Held, Trial};
use crate::Result;
use crate::error::refuse;
use crate::linear::{cholesky, dot, gram, solve};
use crate::probes::bench::pick;
use crate::text::percent;

/// Classes × features² that a probe with a matrix for each class may spend.
const BUDGET: usize = 80_000;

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

pub struct Gaussians {
    pub means: Vec<Vec<f64>>,
    /// Over nₖ − 1.
    pub covariances: Vec<Mat<f64>>,
    /// Over n − K.
    pub pooled: Mat<f64>,
}

impl Gaussians {
    /// From the trial's training rows of `z`. An absent class gets zeros.
    pub fn of(z: &Mat<f64>, trial: &Trial<'_>) -> Self {
        let (mut means, mut covariances) = (Vec::new(), Vec::new());
        let mut pooled = Mat::zeros(z.ncols(), z.ncols());
        for rows in trial.by_class(trial.train.iter().copied()) {
            let mut own = pick(z, &rows);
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
        let freedom = (trial.train.len() - trial.known().count()).max(1);
        Self { means, covariances, pooled: pooled / freedom as f64 }
    }

    pub fn shrunk(&self, own: &Mat<f64>, Shrinkage { pooled, ridge }: Shrinkage) -> Mat<f64> {
        let mut blend = own * (1.0 - pooled) + &self.pooled * pooled;
        (0..blend.ncols()).for_each(|feature| blend[(feature, feature)] += ridge);
        blend
    }
}

/// The Cholesky factor of a covariance.
pub fn factor(covariance: Mat<f64>) -> Result<Mat<f64>> {
    let Some(factor) = cholesky(covariance) else { refuse!(Numerical, "a class is flat in some direction") };
    Ok(factor)
}

/// The log odds of `to` against `from`, for two Gaussians with one covariance: w = Σ⁻¹(to − from), and the offset
/// that puts their midpoint at 0.
pub fn log_odds(covariance: Mat<f64>, from: &[f64], to: &[f64]) -> Result<(Vec<f64>, f64)> {
    let Some(weights) = solve(covariance, Mat::from_fn(to.len(), 1, |i, _| to[i] - from[i])) else {
        refuse!(Numerical, "some values are too extreme to fit")
    };
    let weights = weights.col_as_slice(0).to_vec();
    let offset = -f64::midpoint(dot(&weights, from), dot(&weights, to));
    Ok((weights, offset))
}

/// The features that each of this many matrices can afford.
pub fn affordable(matrices: usize) -> usize {
    (BUDGET / matrices.max(1)).isqrt().clamp(16, 100)
}

/// Runs a probe that `score`s test rows from the class moments of `most` features, choosing among `shrinkages`.
pub fn held_out(
    bench: &Bench<'_>,
    most: usize,
    shrinkages: &[Shrinkage],
    score: impl Fn(&Gaussians, Shrinkage, &Trial<'_>, &Mat<f64>) -> Result<Mat<f64>> + Sync,
) -> Result<Held> {
    let held = bench.each_trial(|trial| {
        let z = bench.z_scores(trial, &bench.screened(trial, most));
        let (Shrinkage { pooled, ridge }, scores) = trial.tuned(shrinkages, |trial, shrinkages| {
            let (gaussians, test) = (Gaussians::of(&z, trial), pick(&z, &trial.test));
            let under =
                |&shrinkage| bench.task.check().and_then(|()| score(&gaussians, shrinkage, trial, &test));
            shrinkages.iter().map(under).collect()
        })?;
        Ok(Guess { scores, detail: format!("{} pooled, λ {ridge}", percent(pooled)) })
    })?;
    Ok(bench.noting_screen(held, most))
}
