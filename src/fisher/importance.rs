//! What each feature does for the final fit, beyond its weight.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::covariance::{Covariance, row_squares};
use super::nested::FinalFit;
use super::spectrum::inverse;
use crate::Result;
use crate::linear::{LowerFactor, apply, cholesky, dot, eigen, gram, product, whiten};

/// A feature that leans on the null space of Σ by more than this is part of an exact dependency.
const NULL_LOADING: f64 = 1e-8;
/// Features whose loadings are made at a time.
const SLAB: usize = 250;
/// The eigenvectors of Σ among which the principal components are sought.
const LEADING_VECTORS: usize = 12;
/// A direction that is this much shorter, squared, than the longest is rounding error and spans nothing.
const NO_LENGTH: f64 = 1e-12;
/// This faint ridge stands in for the pseudo-inverse, and so lets a dependent column be dropped at no cost.
const FAINT_RIDGE: f64 = 1e-9;
/// An eigenvalue of a column's block of A that is under this share of the largest is rounding error.
const BLOCK_TOLERANCE: f64 = 1e-14;

impl FinalFit {
    /// The first two principal components as columns, with each one's share of the variance.
    ///
    /// The total covariance is Σ plus a term of rank K − 1, so they lie all but wholly in the span of Σ's
    /// leading vectors and the centroids, and are found there without another large factorisation.
    pub fn leading_components(&self) -> Result<(Vec<f64>, Mat<f64>)> {
        let (between, covariance) = (self.training.between(), &self.training.covariance);
        let leading = self.spectrum.leading(self.spectrum.values.len().min(LEADING_VECTORS));
        let span = faer::concat![[leading, between, covariance.times(between.as_ref())]];
        let (lengths, axes) = eigen(gram(span.as_ref()).as_ref())?;
        let rank = lengths.iter().filter(|&&length| length > NO_LENGTH * lengths[0]).count();
        let basis = product(
            span.as_ref(),
            Mat::from_fn(axes.nrows(), rank, |i, j| axes[(i, j)] / lengths[j].sqrt()).as_ref(),
        );
        let within = covariance.within(basis.as_ref());
        let (values, vectors) =
            eigen((within + gram(product(between.transpose(), basis.as_ref()).as_ref())).as_ref())?;
        let variance = covariance.diagonal().iter().sum::<f64>() + between.squared_norm_l2();
        let shares: Vec<f64> = values.iter().take(2).map(|value| value / variance).collect();
        let components = product(basis.as_ref(), vectors.subcols(0, shares.len()));
        Ok((shares, components))
    }

    /// Each feature's share of the separation: its squared correlation-adjusted t-scores, (Σ + λI)^−½·(m_k − m),
    /// weighted by class size (Zuber and Strimmer 2009). Twins split a share, where their weights would cancel.
    pub fn shares(&self, lambda: f64) -> Vec<f64> {
        let scores = self.spectrum.decorrelate(self.training.between().as_ref(), lambda);
        let total = scores.squared_norm_l2().max(f64::MIN_POSITIVE);
        row_squares(scores.as_ref()).iter().map(|squares| squares / total).collect()
    }

    /// Each feature's correlation, over the training rows, with the score along a `direction` on z-scores.
    pub fn structure(&self, direction: &[f64]) -> Vec<f64> {
        let (training, between) = (&self.training, self.training.between());
        let within =
            training.covariance.times(MatRef::from_column_major_slice(direction, direction.len(), 1));
        let between = apply(between.as_ref(), &apply(between.transpose(), direction));
        let covariances: Vec<f64> = within.col_as_slice(0).iter().zip(between).map(|(a, b)| a + b).collect();
        let spread = (dot(&covariances, direction) * training.rows() as f64 / training.freedom as f64).sqrt();
        covariances
            .iter()
            .map(|covariance| if spread > 0.0 { (covariance / spread).clamp(-1.0, 1.0) } else { 0.0 })
            .collect()
    }
}

/// A = (Σ + λI)⁺ in pieces, for the block-inverse identity. Features count among those of the fit.
pub struct Influence<'a> {
    final_fit: &'a FinalFit,
    lambda: f64,
    /// A·B, with B·Bᵀ the between-class covariance.
    solved: Mat<f64>,
    /// The sum of the eigenvalues: tr(BᵀAB).
    total: f64,
    diagonal: Vec<Diagonal>,
    /// The Cholesky factor of Σ + λI, where that is cheaper than the eigenvectors.
    factor: Option<LowerFactor>,
    /// Each feature's variance inflation within classes.
    pub inflation: Vec<f64>,
}

/// One feature's entry on the diagonal of three matrices.
struct Diagonal {
    /// Of the projection on the null space of Σ.
    null: f64,
    /// Of (Σ + λI)⁺.
    ridged: f64,
    /// Of Σ⁺.
    plain: f64,
}

impl Diagonal {
    fn from_loadings(final_fit: &FinalFit, lambda: f64) -> Vec<Self> {
        let (spectrum, size) = (&final_fit.spectrum, final_fit.training.features.len());
        // Each feature's squared loadings are summed over the eigenvalues e above 0, under three weights.
        let weights = Mat::from_fn(spectrum.rank(), 3, |j, kind| {
            [1.0, inverse(spectrum.values[j], lambda), spectrum.values[j].recip()][kind]
        });
        let of_slab = |first: usize| {
            let loadings = spectrum.loadings(first..size.min(first + SLAB));
            let squares = Mat::from_fn(loadings.nrows(), loadings.ncols(), |i, j| loadings[(i, j)].powi(2));
            let sums = product(squares.subcols(0, weights.nrows()), weights.as_ref());
            let of_feature = |i: usize| {
                let null = if spectrum.is_partial() {
                    (1.0 - sums[(i, 0)]).max(0.0)
                } else {
                    squares.get(i, weights.nrows()..).sum()
                };
                Self { null, ridged: sums[(i, 1)] + null * inverse(0.0, lambda), plain: sums[(i, 2)] }
            };
            (0..sums.nrows()).map(of_feature).collect::<Vec<_>>()
        };
        (0..size).into_par_iter().step_by(SLAB).flat_map_iter(of_slab).collect()
    }

    /// With the Cholesky factor of Σ + λI. `None` where the eigenvectors are at hand anyway.
    fn from_factors(final_fit: &FinalFit, lambda: f64) -> Option<(Vec<Self>, LowerFactor)> {
        let matrix = match &final_fit.training.covariance {
            Covariance::Matrix(matrix) if final_fit.spectrum.is_implicit() => matrix,
            _ => return None,
        };
        let side = matrix.side();
        let at = |lambda: f64| {
            let mut ridged = matrix.clone();
            ridged.change_columns(|_, column| column[0] += lambda);
            let factor = LowerFactor::of(ridged)?;
            let of_slab = |first: usize| {
                let columns = factor.inverse_columns(first..side.min(first + SLAB));
                (0..columns.ncols()).map(move |at| columns.col(at).squared_norm_l2())
            };
            let diagonal: Vec<f64> =
                (0..side).into_par_iter().step_by(SLAB).with_max_len(1).flat_map_iter(of_slab).collect();
            Some((diagonal, factor))
        };
        let plain = if lambda > 0.0 { Some(at(0.0)?.0) } else { None };
        let (ridged, factor) = at(lambda)?;
        let plain = plain.as_ref().unwrap_or(&ridged);
        let entries = ridged.iter().zip(plain).map(|(&ridged, &plain)| Self { null: 0.0, ridged, plain });
        Some((entries.collect(), factor))
    }
}

impl<'a> Influence<'a> {
    pub fn of(final_fit: &'a FinalFit, lambda: f64) -> Self {
        let (spectrum, between) = (&final_fit.spectrum, final_fit.training.between());
        let size = final_fit.training.features.len();
        let solved = spectrum.solve(between.as_ref(), &[lambda]);
        let total = (0..solved.ncols()).map(|k| dot(solved.col_as_slice(k), between.col_as_slice(k))).sum();

        let (diagonal, factor) = match Diagonal::from_factors(final_fit, lambda) {
            Some((diagonal, factor)) => (diagonal, Some(factor)),
            None => (Diagonal::from_loadings(final_fit, lambda), None),
        };

        let mut inflation = Vec::new();
        if !final_fit.training.is_wide() && spectrum.size == size {
            for (own, variance) in diagonal.iter().zip(final_fit.training.covariance.diagonal()) {
                inflation.push(if own.null > NULL_LOADING { f64::INFINITY } else { own.plain * variance });
            }
        }
        Self { final_fit, lambda, solved, total, diagonal, factor, inflation }
    }

    /// The share of the eigenvalues' sum lost without features g: tr(C_gᵀ·(A_gg)⁻¹·C_g) / total, with C = A·B.
    pub fn drop_loss(&self, features: Range<usize>) -> f64 {
        let (own, diagonal) = (self.solved.get(features.clone(), ..), &self.diagonal[features.start]);
        let lost = if features.len() == self.diagonal.len() {
            self.total
        } else if features.len() > 1 {
            self.block_loss(features, own)
        } else if diagonal.ridged <= 0.0 || (self.lambda == 0.0 && diagonal.null > NULL_LOADING) {
            // Under the pseudo-inverse, the rest of an exact dependency takes over.
            0.0
        } else {
            own.squared_norm_l2() / diagonal.ridged
        };
        if self.total > 0.0 { (lost / self.total).clamp(0.0, 1.0) } else { 0.0 }
    }

    fn block_loss(&self, features: Range<usize>, own: MatRef<'_, f64>) -> f64 {
        if let Some(factor) = &self.factor {
            let Some(block) = cholesky(gram(factor.inverse_columns(features).as_ref())) else { return 0.0 };
            let mut whitened = own.to_owned();
            whiten(block.as_ref(), whitened.as_mut());
            return whitened.squared_norm_l2();
        }
        let (spectrum, lambda) = (&self.final_fit.spectrum, self.lambda.max(FAINT_RIDGE));
        let vectors = spectrum.loadings(features.clone());
        let weighted = Mat::from_fn(spectrum.values.len(), features.len(), |j, i| {
            vectors[(i, j)] * inverse(spectrum.values[j], lambda).sqrt()
        });
        let mut block = gram(weighted.as_ref());
        if spectrum.is_partial() {
            block += (Mat::<f64>::identity(features.len(), features.len()) - gram(vectors.transpose()))
                * faer::Scale(lambda.recip());
        }
        let Ok((values, axes)) = eigen(block.as_ref()) else { return 0.0 };
        let turned = product(axes.transpose(), own);
        let kept = values.iter().enumerate().filter(|&(_, &value)| value > BLOCK_TOLERANCE * values[0]);
        kept.map(|(i, value)| turned.row(i).squared_norm_l2() / value).sum()
    }
}
