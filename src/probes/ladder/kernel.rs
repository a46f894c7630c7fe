//! Kernel Fisher: the discriminant on Nyström's features of a radial kernel.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::softmax::exp;
use super::{Bench, Classifier, Held, ProbeKind};
use crate::Result;
use crate::error::refuse;
use crate::linear::{eigen, vectorised};
use crate::probes::engine;

const LANDMARKS: usize = 256;
const BLOCK: usize = 256;

/// Z-scores are cut off here, so that an outlier in one feature keeps its neighbours in the others.
const REACH: f64 = 5.0;

/// Directions of the landmarks' kernel that are this much weaker than the first are rounding.
const CUTOFF: f64 = 1e-6;

pub struct KernelFisher;

impl Classifier for KernelFisher {
    fn kind(&self) -> ProbeKind {
        ProbeKind::KernelFisher
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        engine::transformed(bench, |reference| {
            let kernel = Kernel::of(bench, reference)?;
            let basis = kernel.basis()?;
            let mut features = Mat::zeros(bench.x.nrows(), basis.ncols());
            features.par_row_chunks_mut(BLOCK).enumerate().try_for_each(|(block, mut out)| {
                let rows = Vec::from_iter(block * BLOCK..block * BLOCK + out.nrows());
                let similar = kernel.similarities(&standardised(bench, &kernel.standards, &rows));
                let mapped = times(similar.as_ref(), basis.as_ref());
                faer::zip!(&mut out, &mapped).for_each(|faer::unzip!(out, value)| *out = f64::from(*value));
                bench.task.check()
            })?;
            Ok(features)
        })
    }
}

/// k(a, b) = e^(−d) + e^(−4d), with d the squared distance over its mean. Two widths at once spare a search for one.
struct Kernel {
    standards: Vec<(f64, f64)>,
    landmarks: Mat<f32>,
    squares: Vec<f32>,
    mean_distance: f32,
}

impl Kernel {
    fn of(bench: &Bench<'_>, reference: &[usize]) -> Result<Self> {
        let standards: Vec<_> =
            (0..bench.x.ncols()).map(|feature| bench.standard(feature, reference)).collect();
        let rows = bench.rng().choose_multiple(reference.iter().copied(), LANDMARKS);
        let landmarks = standardised(bench, &standards, &rows);
        let squares = squares(&landmarks);
        let mean_distance = 2.0 * squares.iter().sum::<f32>() / rows.len() as f32;
        if !mean_distance.is_normal() {
            refuse!(Numerical, "the rows are all alike");
        }
        Ok(Self { standards, landmarks, squares, mean_distance })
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
    fn basis(&self) -> Result<Mat<f32>> {
        let (kernel, side) = (self.similarities(&self.landmarks), self.landmarks.nrows());
        let (values, vectors) = eigen(Mat::from_fn(side, side, |i, j| f64::from(kernel[(i, j)])).as_ref())?;
        let rank = values.iter().take_while(|&&value| value > CUTOFF * values[0]).count();
        let whitening = Mat::from_fn(side, rank, |i, j| (vectors[(i, j)] / values[j].sqrt()) as f32);
        let sign = |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        Ok(times(whitening.as_ref(), Mat::from_fn(rank, rank.next_power_of_two(), sign).as_ref()))
    }
}

fn standardised(bench: &Bench<'_>, standards: &[(f64, f64)], rows: &[usize]) -> Mat<f32> {
    Mat::from_fn(rows.len(), standards.len(), |i, j| {
        ((bench.x[(rows[i], j)] - standards[j].0) * standards[j].1).clamp(-REACH, REACH) as f32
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
