//! The rows as points whose coordinates are all their z-scores, for the probes that see every feature.
//!
//! Single precision is twice as fast, and all that distances and gradients need.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::skip::{ProbeResult, SkipReason};
use crate::linear::{cholesky, clear_wide_registers};
use crate::matrix::FeatureKind;

/// Z-scores are cut off here, so that a row with one wild value keeps its place among the others.
const Z_LIMIT: f64 = 5.0;

/// A 0/1 feature is scaled as if its levels were even, or a rare level would count as an outlier.
const INDICATOR_SCALE: f64 = 2.0;

/// Features are turned into coordinates this many at a time, which fills whole cache lines.
const TILE: usize = 16;

/// This share is added to the rows' squared lengths, so that rounding cannot stop their factorisation.
const JITTER: f64 = 1e-4;

/// What turns a feature into a z-score.
#[derive(Clone, Copy)]
pub struct ZScale {
    mean: f64,
    scale: f64,
}

impl ZScale {
    /// From the mean and deviation of `values` over `rows`.
    pub fn of(values: &[f64], kind: FeatureKind, rows: &[usize]) -> Self {
        // Summing about one of the values keeps a constant's variance at exactly 0.
        let (first, size) = (values[rows[0]], rows.len() as f64);
        let offsets = rows.iter().map(|&row| values[row] - first);
        let (sum, squares) = offsets.fold((0.0, 0.0), |(sum, squares), own| (sum + own, squares + own * own));
        let variance = squares / size - (sum / size).powi(2);
        let scale = if kind == FeatureKind::Indicator { INDICATOR_SCALE } else { variance.sqrt().recip() };
        Self { mean: first + sum / size, scale: if variance > 0.0 { scale } else { 0.0 } }
    }

    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.mean) * self.scale
    }
}

pub struct Points {
    /// A column for each row of the sample.
    pub coordinates: Mat<f32>,
    /// The rows whose values, without their labels, may shape whatever is made from the points.
    pub reference: Vec<usize>,
}

impl Points {
    /// From each feature's values and kind.
    pub fn of(features: &[(&[f64], FeatureKind)], reference: Vec<usize>) -> ProbeResult<Self> {
        let rows = features.first().map_or(0, |(values, _)| values.len());
        let mut coordinates = Mat::zeros(features.len(), rows);
        for (first, tile) in (0..).step_by(TILE).zip(features.chunks(TILE)) {
            let scaled: Vec<_> =
                tile.iter().map(|&(values, kind)| (values, ZScale::of(values, kind, &reference))).collect();
            for row in 0..rows {
                for (own, (values, scale)) in
                    coordinates.col_as_slice_mut(row)[first..].iter_mut().zip(&scaled)
                {
                    *own = scale.apply(values[row]).clamp(-Z_LIMIT, Z_LIMIT) as f32;
                }
            }
        }
        if features.len() > 2 * rows {
            coordinates = in_their_own_span(&coordinates)?;
        }
        Ok(Self { coordinates, reference })
    }

    pub fn dimensions(&self) -> usize {
        self.coordinates.nrows()
    }
}

/// n points span at most n dimensions. These coordinates in that span keep every inner product and distance.
fn in_their_own_span(points: &Mat<f32>) -> ProbeResult<Mat<f32>> {
    let (products, side) = (times(points.transpose(), points.as_ref()), points.ncols());
    let padded = |i: usize, j: usize| {
        let product = f64::from(products[(i, j)]);
        if i == j { product + JITTER * (1.0 + product) } else { product }
    };
    let factor = cholesky(Mat::from_fn(side, side, padded)).ok_or(SkipReason::ExtremeValues)?;
    Ok(Mat::from_fn(side, side, |axis, row| if axis <= row { factor[(row, axis)] as f32 } else { 0.0 }))
}

/// The points of some rows.
pub fn select_points(points: &Mat<f32>, rows: &[usize]) -> Mat<f32> {
    let mut selected = Mat::zeros(points.nrows(), rows.len());
    for (i, &row) in rows.iter().enumerate() {
        selected.col_as_slice_mut(i).copy_from_slice(points.col_as_slice(row));
    }
    selected
}

pub fn times(a: MatRef<'_, f32>, b: MatRef<'_, f32>) -> Mat<f32> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    multiply(result.as_mut(), Accum::Replace, a, b);
    result
}

/// Writes a·b to `result`, or adds it.
pub fn multiply(result: MatMut<'_, f32>, how: Accum, a: MatRef<'_, f32>, b: MatRef<'_, f32>) {
    matmul(result, how, a, b, 1.0, Par::Seq);
    clear_wide_registers();
}

pub fn widened(matrix: MatRef<'_, f32>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].into())
}

pub fn narrowed(matrix: MatRef<'_, f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_rows_of_many_features_keep_their_inner_products() {
        let mut rng = fastrand::Rng::with_seed(0);
        let points = Mat::from_fn(50, 6, |_, _| rng.f32() - 0.5);
        let compact = in_their_own_span(&points).unwrap();
        let [before, after] = [&points, &compact].map(|points| times(points.transpose(), points.as_ref()));
        assert!(compact.nrows() == 6 && (before - after).norm_max() < 1e-3);
    }
}
