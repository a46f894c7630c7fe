//! The eigendecomposition of a covariance, in the dual form when it has more features than rows.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::covariance::{Covariance, Residuals};
use crate::Result;
use crate::linear::{eigen, product};

/// An eigenvalue below this share of the largest (or of 1) is 0.
pub(super) const RANK_TOLERANCE: f64 = 1e-10;

#[derive(Debug, Clone)]
pub struct Spectrum {
    /// Descending. In the dual form, only those above 0.
    pub values: Vec<f64>,
    /// The side of the matrix.
    pub size: usize,
    vectors: Vectors,
}

#[derive(Debug, Clone)]
enum Vectors {
    Explicit(Mat<f64>),
    /// V = residuals · mix, which is never formed unless it is asked for.
    Dual {
        residuals: Residuals,
        mix: Mat<f64>,
    },
}

/// The smallest and the largest eigenvalue of Σ.
#[derive(Debug, Clone, Copy)]
pub struct Extremes {
    pub low: f64,
    pub high: f64,
}

impl Extremes {
    /// The condition number of Σ + λI; infinite when it is singular.
    pub fn condition(self, lambda: f64) -> f64 {
        if self.low + lambda > 0.0 { (self.high + lambda) / (self.low + lambda) } else { f64::INFINITY }
    }

    pub(super) fn is_invertible_at(self, lambda: f64) -> bool {
        self.low > 0.0 || lambda >= RANK_TOLERANCE * self.high.max(1.0)
    }
}

/// 1 / (value + λ), or 0 where the pseudo-inverse drops the direction.
pub(super) fn inverse(value: f64, lambda: f64) -> f64 {
    if value + lambda > 0.0 { (value + lambda).recip() } else { 0.0 }
}

impl Spectrum {
    pub(super) fn of(covariance: Covariance) -> Result<Self> {
        let size = covariance.side();
        let (mut values, vectors) = match &covariance {
            Covariance::Matrix(matrix) => eigen(matrix.as_ref())?,
            Covariance::Residuals(rows) => eigen(rows.gram().as_ref())?,
        };
        let floor = RANK_TOLERANCE * values.first().map_or(1.0, |largest| largest.max(1.0));
        values.iter_mut().filter(|value| **value < floor).for_each(|value| *value = 0.0);
        let Covariance::Residuals(residuals) = covariance else {
            return Ok(Self { values, size, vectors: Vectors::Explicit(vectors) });
        };
        values.retain(|&value| value > 0.0);
        let mix = Mat::from_fn(vectors.nrows(), values.len(), |i, j| vectors[(i, j)] / values[j].sqrt());
        Ok(Self { values, size, vectors: Vectors::Dual { residuals, mix } })
    }

    /// This spectrum of coordinates in `basis`, with its vectors as features.
    pub(super) fn within(self, basis: &Mat<f64>) -> Self {
        Self {
            vectors: Vectors::Explicit(product(basis.as_ref(), self.leading(self.values.len()).as_ref())),
            ..self
        }
    }

    pub fn rank(&self) -> usize {
        self.values.iter().filter(|&&value| value > 0.0).count()
    }

    /// There are directions beyond the vectors, all with eigenvalue 0.
    pub(super) fn is_partial(&self) -> bool {
        self.values.len() < self.size
    }

    pub fn extremes(&self) -> Extremes {
        let low = if self.is_partial() { None } else { self.values.last() };
        Extremes { low: low.copied().unwrap_or(0.0), high: self.values.first().copied().unwrap_or(0.0) }
    }

    pub fn condition(&self, lambda: f64) -> f64 {
        self.extremes().condition(lambda)
    }

    /// The first `count` eigenvectors, as columns.
    pub fn leading(&self, count: usize) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => vectors.subcols(0, count).to_owned(),
            Vectors::Dual { residuals, mix } => residuals.lift(mix.subcols(0, count)),
        }
    }

    /// Some features' loadings on every eigenvector.
    pub(super) fn loadings(&self, features: Range<usize>) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => vectors.get(features, ..).to_owned(),
            Vectors::Dual { residuals, mix } => {
                product(residuals.of_features(features).as_ref(), mix.as_ref())
            }
        }
    }

    /// (Σ + λI)⁺·right for each λ, side by side.
    pub(super) fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64]) -> Mat<f64> {
        self.apply(right, lambdas, inverse)
    }

    /// (Σ + λI)^−½·right, which decorrelates the features while changing each as little as it can.
    pub fn decorrelate(&self, right: MatRef<'_, f64>, lambda: f64) -> Mat<f64> {
        self.apply(right, &[lambda], |value, lambda| inverse(value, lambda).sqrt())
    }

    /// For each λ, `right` times the matrix with the same eigenvectors and the eigenvalues `factor(value, λ)`.
    fn apply(&self, right: MatRef<'_, f64>, lambdas: &[f64], factor: impl Fn(f64, f64) -> f64) -> Mat<f64> {
        let width = right.ncols();
        let coordinates = match &self.vectors {
            Vectors::Explicit(vectors) => product(vectors.transpose(), right),
            Vectors::Dual { residuals, mix } => product(mix.transpose(), residuals.project(right).as_ref()),
        };
        // Directions outside the span of the vectors have the eigenvalue 0. All of `right` is added with their
        // factor at the end, so the directions inside the span have that much taken off first.
        let outside = |lambda: f64| if self.is_partial() { factor(0.0, lambda) } else { 0.0 };
        let scaled = Mat::from_fn(self.values.len(), width * lambdas.len(), |i, j| {
            let lambda = lambdas[j / width];
            coordinates[(i, j % width)] * (factor(self.values[i], lambda) - outside(lambda))
        });
        match &self.vectors {
            Vectors::Explicit(vectors) => product(vectors.as_ref(), scaled.as_ref()),
            Vectors::Dual { residuals, mix } => {
                let mut solved = residuals.lift(product(mix.as_ref(), scaled.as_ref()).as_ref());
                for j in 0..solved.ncols() {
                    let weight = outside(lambdas[j / width]);
                    solved
                        .col_as_slice_mut(j)
                        .iter_mut()
                        .zip(right.col(j % width).iter())
                        .for_each(|(sum, b)| *sum += weight * b);
                }
                solved
            }
        }
    }
}
