//! The few dense operations that the statistics need. faer runs sequentially inside each task, so that
//! results do not depend on the number of threads.

mod factor;
mod lower;
mod symmetric;

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::{Accum, Mat, MatMut, MatRef, Par};

pub use self::factor::LowerFactor;
pub use self::lower::LowerTriangle;
pub use self::symmetric::{products_at_once, symmetric_times};
use crate::{Error, Result};

/// Partial sums that are kept apart, so that they can share a vector register.
pub const LANES: usize = 8;

/// Runs an `#[inline(always)]` closure with the widest vector instructions that this processor has.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// faer's matrix kernels leave the upper halves of the AVX registers in use, and until they are cleared,
/// scalar code such as `ln` runs many times slower.
pub fn clear_wide_registers() {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        simd.avx._mm256_zeroupper();
    }
}

/// Asks for `count` values from `start` on to be brought into cache. They may lie past the slice's end.
#[inline(always)]
pub fn prefetch(values: &[f64], start: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        for line in (start..start + count).step_by(8) {
            simd.sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                values.as_ptr().wrapping_add(line).cast(),
            );
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (values, start, count);
}

/// Adds weight·a·b to `sum`.
pub fn add_product(sum: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>, weight: f64) {
    matmul(sum, Accum::Add, a, b, weight, Par::Seq);
    clear_wide_registers();
}

/// Writes a·b to `result`.
pub fn write_product(result: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    matmul(result, Accum::Replace, a, b, 1.0, Par::Seq);
    clear_wide_registers();
}

/// Has faer look up the processor's caches now, on an idle thread, and not in the middle of the first fit.
pub fn warm_up() {
    rayon::spawn(|| drop(gram(Mat::zeros(64, 64).as_ref())));
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    faer::ColRef::from_slice(a).transpose() * faer::ColRef::from_slice(b)
}

/// The same for use within [`vectorised`], where it costs no call.
#[inline(always)]
pub fn inline_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, last_a), (b, last_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    let halves: [f64; LANES / 2] = std::array::from_fn(|lane| sums[lane] + sums[lane + LANES / 2]);
    let sum = (halves[0] + halves[2]) + (halves[1] + halves[3]);
    last_a.iter().zip(last_b).fold(sum, |sum, (a, b)| sum + a * b)
}

/// Rounds a value that an `i32` can hold. Unlike a cast, this vectorises.
#[inline(always)]
pub fn nearest_whole(value: f64) -> i32 {
    /// Adding this leaves the whole number in the last bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (value + ROUNDER).to_bits() as i32
}

/// The vector at unit length, or as it is if it has none.
pub fn unit(mut vector: Vec<f64>) -> Vec<f64> {
    let length = dot(&vector, &vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
    vector
}

pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    write_product(result.as_mut(), a, b);
    result
}

/// The matrix times a vector.
pub fn apply(matrix: MatRef<'_, f64>, vector: &[f64]) -> Vec<f64> {
    product(matrix, MatRef::from_column_major_slice(vector, vector.len(), 1)).col_as_slice(0).to_vec()
}

/// Adds weight·a·b to the lower triangle of `sum`.
pub fn add_lower_product(sum: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>, weight: f64) {
    triangular::matmul(sum, TriangularLower, Accum::Add, a, Rectangular, b, Rectangular, weight, Par::Seq);
    clear_wide_registers();
}

/// Adds aᵀa to the lower triangle of `sum`.
pub fn add_lower_gram(sum: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    add_lower_product(sum, a.transpose(), a, 1.0);
}

/// Copies the lower triangle to the upper one.
pub fn mirror(matrix: &mut Mat<f64>) {
    const TILE: usize = 32;
    let side = matrix.ncols();
    for first in (0..side).step_by(TILE) {
        let end = side.min(first + TILE);
        let (earlier, own) = matrix.split_at_col_mut(first);
        let (mut above, mut square) = own.get_mut(..end, ..end - first).split_at_row_mut(first);
        for column in (0..first).step_by(TILE) {
            let tile = earlier.as_ref().get(first..end, column..column + TILE);
            above.as_mut().subrows_mut(column, TILE).copy_from(tile.transpose());
        }
        for column in 0..square.ncols() {
            (0..column).for_each(|row| square[(row, column)] = square[(column, row)]);
        }
    }
}

/// aᵀa.
pub fn gram(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(a.ncols(), a.ncols());
    add_lower_gram(result.as_mut(), a);
    mirror(&mut result);
    result
}

/// The eigenvalues of a symmetric matrix, descending, and its eigenvectors as columns.
pub fn eigen(matrix: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let side = matrix.nrows();
    let (mut values, mut vectors) = (Diag::zeros(side), Mat::zeros(side, side));
    let needed =
        self_adjoint_evd_scratch::<f64>(side, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(needed);
    self_adjoint_evd(
        matrix,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| not_factored())?;
    clear_wide_registers();
    Ok((values.column_vector().iter().rev().copied().collect(), vectors.as_ref().reverse_cols().to_owned()))
}

pub fn not_factored() -> Error {
    Error::Numerical("a covariance matrix could not be factored; look for extreme values".into())
}

/// The Cholesky factor L of a positive definite matrix, in the lower triangle; `None` for any other matrix.
pub fn cholesky(mut matrix: Mat<f64>) -> Option<Mat<f64>> {
    cholesky_in_place(matrix.as_mut()).map(|()| matrix)
}

fn cholesky_in_place(matrix: MatMut<'_, f64>) -> Option<()> {
    use faer::linalg::cholesky::llt::factor;
    let mut scratch = MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(
        matrix.nrows(),
        Par::Seq,
        Default::default(),
    ));
    let stack = MemStack::new(&mut scratch);
    factor::cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default()).ok()?;
    clear_wide_registers();
    Some(())
}

/// Replaces `columns` with L⁻¹·columns.
pub fn whiten(factor: MatRef<'_, f64>, columns: MatMut<'_, f64>) {
    faer::linalg::triangular_solve::solve_lower_triangular_in_place(factor, columns, Par::Seq);
    clear_wide_registers();
}

/// Replaces `columns` with U⁻¹·columns.
pub fn solve_upper(factor: MatRef<'_, f64>, columns: MatMut<'_, f64>) {
    faer::linalg::triangular_solve::solve_upper_triangular_in_place(factor, columns, Par::Seq);
    clear_wide_registers();
}

/// matrix⁻¹·right, for a positive definite matrix.
pub fn solve(matrix: Mat<f64>, mut right: Mat<f64>) -> Option<Mat<f64>> {
    let factor = cholesky(matrix)?;
    whiten(factor.as_ref(), right.as_mut());
    solve_upper(factor.transpose(), right.as_mut());
    Some(right)
}

/// The position of the largest value; the first of equals.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let (mut best, mut largest) = (0, f64::NEG_INFINITY);
    for (at, value) in values.into_iter().enumerate() {
        if value > largest {
            (best, largest) = (at, value);
        }
    }
    best
}
