//! Kernel Fisher: the discriminant on Nyström's features of a radial kernel.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::softmax::exp;
use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason};
use crate::linear::{eigen, vectorised};
use crate::probes::data::ZScale;
use crate::probes::discriminant;

/// The kernel is approximated through this many rows. The fit's cost grows with their square.
const LANDMARKS: usize = 256;
/// Rows that are mapped at a time, to stay in cache.
const BLOCK: usize = 256;

/// Z-scores are cut off here, so that an outlier in one feature keeps its neighbours in the others.
const Z_LIMIT: f64 = 5.0;

/// Directions of the landmarks' kernel that are this much weaker than the first are rounding.
const CUTOFF: f64 = 1e-6;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    discriminant::transformed(data, |reference| {
        let kernel = Kernel::of(data, reference)?;
        let basis = kernel.basis()?;
        let mut features = Mat::zeros(data.x.nrows(), basis.ncols());
        features.par_row_chunks_mut(BLOCK).enumerate().try_for_each(|(block, mut out)| {
            let rows = Vec::from_iter(block * BLOCK..block * BLOCK + out.nrows());
            let similar = kernel.similarities(&standardised(data, &kernel.scales, &rows));
            let mapped = times(similar.as_ref(), basis.as_ref());
            faer::zip!(&mut out, &mapped).for_each(|faer::unzip!(out, value)| *out = f64::from(*value));
            data.task.check()
        })?;
        Ok(features)
    })
}

/// k(a, b) = e^(−d) + e^(−4d), with d the squared distance over its mean. Two widths at once spare a search for one.
struct Kernel {
    scales: Vec<ZScale>,
    landmarks: Mat<f32>,
    squares: Vec<f32>,
    mean_distance: f32,
}

impl Kernel {
    fn of(data: &ProbeData<'_>, reference: &[usize]) -> ProbeResult<Self> {
        let scales: Vec<_> = (0..data.x.ncols()).map(|feature| data.z_scale(feature, reference)).collect();
        let rows = data.rng().choose_multiple(reference.iter().copied(), LANDMARKS);
        let landmarks = standardised(data, &scales, &rows);
        let squares = squares(&landmarks);
        let mean_distance = 2.0 * squares.iter().sum::<f32>() / rows.len() as f32;
        if !mean_distance.is_normal() {
            return Err(SkipReason::IdenticalRows.into());
        }
        Ok(Self { scales, landmarks, squares, mean_distance })
    }

    /// Rows by landmarks.
    fn similarities(&self, rows: &Mat<f32>) -> Mat<f32> {
        let (mut kernel, own) = (times(rows.as_ref(), self.landmarks.transpose()), squares(rows));
        let rate = -self.mean_distance.recip();
        vectorised(
            #[inline(always)]
            || {
                for (landmark, square) in self.squares.iter().enumerate() {
                    for (value, own) in kernel.col_as_slice_mut(landmark).iter_mut().zip(&own) {
                        let wide = exp(((own + square - 2.0 * *value) * rate).into());
                        *value = (wide + (wide * wide).powi(2)) as f32;
                    }
                }
            },
        );
        kernel
    }

    /// UΛ^(−1/2)H, which turns similarities into features whose inner products are the kernel. Hadamard's
    /// rotation H gives them all about one variance, so that λ on their z-scores is the kernel's own penalty.
    fn basis(&self) -> ProbeResult<Mat<f32>> {
        let (kernel, side) = (self.similarities(&self.landmarks), self.landmarks.nrows());
        let (values, vectors) = eigen(Mat::from_fn(side, side, |i, j| f64::from(kernel[(i, j)])).as_ref())?;
        let rank = values.iter().take_while(|&&value| value > CUTOFF * values[0]).count();
        let whitening = Mat::from_fn(side, rank, |i, j| (vectors[(i, j)] / values[j].sqrt()) as f32);
        let sign = |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        Ok(times(whitening.as_ref(), Mat::from_fn(rank, rank.next_power_of_two(), sign).as_ref()))
    }
}

fn standardised(data: &ProbeData<'_>, scales: &[ZScale], rows: &[usize]) -> Mat<f32> {
    Mat::from_fn(rows.len(), scales.len(), |i, j| {
        scales[j].apply(data.x[(rows[i], j)]).clamp(-Z_LIMIT, Z_LIMIT) as f32
    })
}

/// Each row's squared length.
fn squares(rows: &Mat<f32>) -> Vec<f32> {
    let mut sums = vec![0.0; rows.nrows()];
    for feature in 0..rows.ncols() {
        sums.iter_mut().zip(rows.col_as_slice(feature)).for_each(|(sum, value)| *sum += value * value);
    }
    sums
}

/// In single precision, which is twice as fast and all that a kernel needs.
fn times(a: MatRef<'_, f32>, b: MatRef<'_, f32>) -> Mat<f32> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    matmul(&mut result, Accum::Replace, a, b, 1.0, Par::Seq);
    result
}
