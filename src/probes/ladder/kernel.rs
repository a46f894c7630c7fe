//! Kernel Fisher: the discriminant on Nyström's features of a radial kernel.

use faer::{Accum, Mat, MatRef};
use rayon::prelude::*;

use super::softmax::exp;
use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason};
use crate::linear::{eigen, vectorised};
use crate::matrix::Versions;
use crate::probes::discriminant::{self, ComputedRows};
use crate::probes::points::{Points, multiply, select_points, times, widened};

/// The kernel is approximated through this many rows. The fit's cost grows with their square.
const LANDMARKS: usize = 256;
/// Rows that are mapped at a time, to stay in cache.
const BLOCK: usize = 256;

/// Directions of the landmarks' kernel that are this much weaker than the first are rounding.
const CUTOFF: f64 = 1e-6;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    if let Some(points) = data.shared_points() {
        let mapped = kernel_features(data, points)?;
        let (assignment, features, column) = (data.assignment, mapped.ncols(), |j| reader(&mapped, j));
        let rows = ComputedRows { assignment, features, versions: &Versions::default(), column };
        return discriminant::held_out(&rows, &discriminant::decades(), data.task);
    }
    data.score_points(
        |points| kernel_features(data, points),
        |_, mapped, split| discriminant::score_split(mapped.ncols(), |j| reader(mapped, j), split, data.task),
    )
}

fn reader(mapped: &Mat<f32>, feature: usize) -> impl Fn(usize) -> f64 {
    let values = mapped.col_as_slice(feature);
    move |row| values[row].into()
}

/// Rows by features whose inner products are the kernel.
fn kernel_features(data: &ProbeData<'_>, points: &Points) -> ProbeResult<Mat<f32>> {
    let rows = data.rng().choose_multiple(points.reference.iter().copied(), LANDMARKS);
    let kernel = Kernel::of(select_points(&points.coordinates, &rows))?;
    let basis = kernel.basis()?;
    let mut features = Mat::zeros(points.coordinates.ncols(), basis.ncols());
    let blocks = features.par_row_chunks_mut(BLOCK).zip(points.coordinates.par_col_chunks(BLOCK));
    blocks.try_for_each(|(out, block)| {
        multiply(out, Accum::Replace, kernel.similarities(block).as_ref(), basis.as_ref());
        data.task.check()
    })?;
    Ok(features)
}

/// k(a, b) = e^(−d) + e^(−4d), with d the squared distance over its mean. Two widths at once spare a search for one.
struct Kernel {
    landmarks: Mat<f32>,
    squares: Vec<f32>,
    mean_distance: f32,
}

impl Kernel {
    fn of(landmarks: Mat<f32>) -> ProbeResult<Self> {
        let squares = squared_lengths(landmarks.as_ref());
        let mean_distance = 2.0 * squares.iter().sum::<f32>() / squares.len() as f32;
        if !mean_distance.is_normal() {
            return Err(SkipReason::IdenticalRows.into());
        }
        Ok(Self { landmarks, squares, mean_distance })
    }

    /// Points by landmarks.
    fn similarities(&self, points: MatRef<'_, f32>) -> Mat<f32> {
        let (mut kernel, own) = (times(points.transpose(), self.landmarks.as_ref()), squared_lengths(points));
        let rate = -self.mean_distance.recip();
        vectorised(
            #[inline(always)]
            || {
                for (landmark, square) in self.squares.iter().enumerate() {
                    for (value, own) in kernel.col_as_slice_mut(landmark).iter_mut().zip(&own) {
                        let wide = exp((own + square - 2.0 * *value) * rate);
                        // The floor keeps the fourth power clear of subnormal numbers.
                        let square = (wide * wide).max(f32::EPSILON);
                        *value = wide + square * square;
                    }
                }
            },
        );
        kernel
    }

    /// UΛ^(−1/2)H, which turns similarities into features whose inner products are the kernel. Hadamard's
    /// rotation H gives them all about one variance, so that λ on their z-scores is the kernel's own penalty.
    fn basis(&self) -> ProbeResult<Mat<f32>> {
        let (values, vectors) = eigen(widened(self.similarities(self.landmarks.as_ref()).as_ref()).as_ref())?;
        let rank = values.iter().take_while(|&&value| value > CUTOFF * values[0]).count();
        let whitening = Mat::from_fn(values.len(), rank, |i, j| (vectors[(i, j)] / values[j].sqrt()) as f32);
        let sign = |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        Ok(times(whitening.as_ref(), Mat::from_fn(rank, rank.next_power_of_two(), sign).as_ref()))
    }
}

fn squared_lengths(points: MatRef<'_, f32>) -> Vec<f32> {
    points.col_iter().map(|point| point.transpose() * point).collect()
}
