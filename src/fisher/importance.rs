//! What each feature does for the final fit, beyond its weight.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::solved::FinalFit;
use super::spectrum::inverse;
use crate::Result;
use crate::linear::{apply, dot, eigen, gram, product};

/// A feature that leans on the null space of Σ by more than this is part of an exact dependency.
const NULL_LOADING: f64 = 1e-8;
const SLAB: usize = 250;
const LEADING_VECTORS: usize = 12;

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
        let rank = lengths.iter().filter(|&&length| length > 1e-12 * lengths[0]).count();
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
    diagonal: Vec<f64>,
    /// How much of each feature lies where Σ is 0.
    null: Vec<f64>,
    /// Each feature's variance inflation within classes.
    pub inflation: Vec<f64>,
}

impl<'a> Influence<'a> {
    pub fn of(final_fit: &'a FinalFit, lambda: f64) -> Self {
        let (spectrum, between) = (&final_fit.spectrum, final_fit.training.between());
        let size = final_fit.training.features.len();
        let solved = spectrum.solve(between.as_ref(), &[lambda]);
        let total = (0..solved.ncols()).map(|k| dot(solved.col_as_slice(k), between.col_as_slice(k))).sum();

        // For each feature, its squared loadings summed under three weights of the eigenvalues above 0.
        let weights = Mat::from_fn(spectrum.rank(), 3, |j, kind| {
            [1.0, inverse(spectrum.values[j], lambda), spectrum.values[j].recip()][kind]
        });
        let of_slab = |first: usize| {
            let loadings = spectrum.loadings(first..size.min(first + SLAB));
            let squares = Mat::from_fn(loadings.nrows(), loadings.ncols(), |i, j| loadings[(i, j)].powi(2));
            let sums = product(squares.subcols(0, weights.nrows()), weights.as_ref());
            let null = |i: usize| {
                if spectrum.is_partial() {
                    (1.0 - sums[(i, 0)]).max(0.0)
                } else {
                    squares.get(i, weights.nrows()..).sum()
                }
            };
            (0..sums.nrows()).map(|i| [null(i), sums[(i, 1)], sums[(i, 2)]]).collect::<Vec<_>>()
        };
        let sums: Vec<[f64; 3]> = (0..size).into_par_iter().step_by(SLAB).flat_map_iter(of_slab).collect();
        let null: Vec<f64> = sums.iter().map(|sums| sums[0]).collect();
        let diagonal = sums.iter().map(|[null, inside, _]| inside + null * inverse(0.0, lambda)).collect();
        let mut inflation = Vec::new();
        if !final_fit.training.is_wide() && spectrum.size == size {
            let figures =
                sums.iter().map(|sums| sums[2]).zip(final_fit.training.covariance.diagonal()).zip(&null);
            inflation.extend(figures.map(
                |((inverse, own), &null)| if null > NULL_LOADING { f64::INFINITY } else { inverse * own },
            ));
        }
        Self { final_fit, lambda, solved, total, diagonal, null, inflation }
    }

    /// The share of the eigenvalues' sum lost without features g: tr(C_gᵀ·(A_gg)⁻¹·C_g) / total, with C = A·B.
    pub fn drop_loss(&self, features: Range<usize>) -> f64 {
        let own = self.solved.get(features.clone(), ..);
        let lost = if features.len() > 1 {
            self.block_loss(features, own)
        } else if self.diagonal[features.start] <= 0.0
            || (self.lambda == 0.0 && self.null[features.start] > NULL_LOADING)
        {
            // Under the pseudo-inverse, the rest of an exact dependency takes over.
            0.0
        } else {
            own.squared_norm_l2() / self.diagonal[features.start]
        };
        if self.total > 0.0 { (lost / self.total).clamp(0.0, 1.0) } else { 0.0 }
    }

    fn block_loss(&self, features: Range<usize>, own: MatRef<'_, f64>) -> f64 {
        // A faint ridge stands in for the pseudo-inverse, and so leaves dependencies at no cost.
        let (spectrum, lambda) = (&self.final_fit.spectrum, self.lambda.max(1e-9));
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
        let kept = values.iter().enumerate().filter(|value| *value.1 > 1e-14 * values[0]);
        kept.map(|(i, value)| turned.row(i).squared_norm_l2() / value).sum()
    }
}
