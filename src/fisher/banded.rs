//! Σ = Q·B·Qᵀ with B block tridiagonal. The tridiagonal form reads the whole matrix once for each column,
//! which is slow once it outgrows the cache; this reads it once for each block of columns.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, StrictTriangularUpper, TriangularLower};
use faer::linalg::matmul::triangular::matmul as shaped_matmul;
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch};
use faer::{Accum, Mat, MatMut, MatRef, Par, Scale};
use rayon::prelude::*;

use super::narrowing::Narrowing;
use super::reflection::{Reflection, Rotation, SHARE, subtract_both_ways};
use super::spectrum::{Extremes, RANK_TOLERANCE};
use super::tridiagonal_form::TridiagonalForm;
use crate::linear::{add_product, cholesky, product, solve_upper, whiten};

/// From this many features, a covariance no longer fits in cache.
pub(super) const BANDED_FROM: usize = 2000;
/// The side of a block: wide enough for matrix products to run at full speed.
pub(super) const WIDTH: usize = 48;

impl Reflection {
    /// Leaves R of the panel's QR factorisation in its upper triangle, and zeros below.
    fn of(mut panel: MatMut<'_, f64>) -> Self {
        let (rows, columns) = panel.shape();
        let count = rows.min(columns);
        let mut inverse = Mat::zeros(count, count);
        let mut scratch =
            MemBuffer::new(qr_in_place_scratch::<f64>(rows, columns, count, Par::Seq, Default::default()));
        qr_in_place(
            panel.as_mut(),
            inverse.as_mut(),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        );
        let basis = Mat::from_fn(rows, count, |i, j| {
            if i > j { std::mem::take(&mut panel[(i, j)]) } else { f64::from(i == j) }
        });
        let mut factor = Mat::identity(count, count);
        solve_upper(inverse.as_ref(), factor.as_mut());
        Self { basis, factor }
    }

    /// Qᵀ·A·Q = A − W·Vᵀ − V·Wᵀ, with X = A·V·T and W = X − V·TᵀVᵀX / 2, on the lower triangle of A.
    fn turn(&self, matrix: MatMut<'_, f64>) {
        let (v, lower) = (&self.basis, matrix.as_ref());
        let mut x = Mat::zeros(v.nrows(), v.ncols());
        x.par_row_chunks_mut(SHARE).enumerate().for_each(|(index, mut x)| {
            let (first, end) = (index * SHARE, index * SHARE + x.nrows());
            let (square, own) = (lower.get(first..end, first..end), v.get(first..end, ..));
            for (half, shape) in [(square, TriangularLower), (square.transpose(), StrictTriangularUpper)] {
                shaped_matmul(&mut x, Rectangular, Accum::Add, half, shape, own, Rectangular, 1.0, Par::Seq);
            }
            add_product(x.as_mut(), lower.get(first..end, ..first), v.get(..first, ..), 1.0);
            add_product(x, lower.get(end.., first..end).transpose(), v.get(end.., ..), 1.0);
        });
        let x = product(x.as_ref(), self.factor.as_ref());
        let inner = product(self.factor.transpose(), product(v.transpose(), x.as_ref()).as_ref());
        let w = x - product(v.as_ref(), inner.as_ref()) * Scale(0.5);
        subtract_both_ways(matrix, v.as_ref(), w.as_ref());
    }
}

pub(super) struct Banded {
    rotation: Rotation,
    /// Each diagonal block's lower triangle, with the block to its left.
    blocks: Vec<(Mat<f64>, Mat<f64>)>,
}

impl Banded {
    pub fn of(mut matrix: Mat<f64>) -> Self {
        let (side, mut rotation) = (matrix.nrows(), Rotation::new(matrix.nrows(), WIDTH));
        for edge in (WIDTH..side).step_by(WIDTH) {
            let reflection = Reflection::of(matrix.get_mut(edge.., edge - WIDTH..edge));
            reflection.turn(matrix.get_mut(edge.., edge..));
            rotation.push(reflection);
        }
        let block = |first: usize| {
            let own = first..side.min(first + WIDTH);
            (
                matrix.get(own.clone(), own.clone()).to_owned(),
                matrix.get(own, first.saturating_sub(WIDTH)..first).to_owned(),
            )
        };
        Self { rotation, blocks: (0..side).step_by(WIDTH).map(block).collect() }
    }

    /// The same matrix, reduced further.
    pub fn into_tridiagonal(self) -> TridiagonalForm {
        let side = self.blocks.iter().map(|(block, _)| block.nrows()).sum();
        let (narrowing, reduced) = Narrowing::of(side, |row, column| {
            let (diagonal, left) = &self.blocks[row / WIDTH];
            let block = if row / WIDTH == column / WIDTH { diagonal } else { left };
            block[(row % WIDTH, column % WIDTH)]
        });
        let mut rotation = self.rotation;
        rotation.narrowing = Some(narrowing);
        TridiagonalForm { rotation, reduced }
    }

    /// The Cholesky factor of sign·B + shift·I, laid out like the blocks; `None` unless that is positive definite.
    fn factor(&self, sign: f64, shift: f64) -> Option<Vec<(Mat<f64>, Mat<f64>)>> {
        let mut factors: Vec<(Mat<f64>, Mat<f64>)> = Vec::new();
        for (diagonal, left) in &self.blocks {
            let (mut diagonal, mut left) = (diagonal * Scale(sign), left * Scale(sign));
            (0..diagonal.nrows()).for_each(|i| diagonal[(i, i)] += shift);
            if let Some((previous, _)) = factors.last() {
                whiten(previous.as_ref(), left.as_mut().transpose_mut());
                add_product(diagonal.as_mut(), left.as_ref(), left.transpose(), -1.0);
            }
            factors.push((cholesky(diagonal)?, left));
        }
        Some(factors)
    }

    /// No eigenvalue lies beyond these.
    pub fn bounds(&self) -> Extremes {
        Extremes {
            low: 0.0,
            high: self.blocks.iter().map(|(block, _)| block.diagonal().column_vector().sum()).sum(),
        }
    }

    /// The smallest and largest eigenvalue, to six digits, by bisecting on where B − xI is definite.
    pub fn extremes(&self) -> Extremes {
        let bisect = |mut under: f64, mut over: f64, is_under: &dyn Fn(f64) -> bool| {
            if !is_under(under) {
                return 0.0;
            }
            while over > under * (1.0 + 1e-6) {
                let middle = (under * over).sqrt();
                if is_under(middle) { under = middle } else { over = middle }
            }
            under
        };
        let high = bisect(RANK_TOLERANCE, self.bounds().high, &|x| self.factor(-1.0, x).is_none());
        Extremes {
            low: bisect(RANK_TOLERANCE * high.max(1.0), high, &|x| self.factor(1.0, -x).is_some()),
            high,
        }
    }

    /// (Σ + λI)⁻¹·right for each λ, side by side.
    pub fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64]) -> Mat<f64> {
        let (turned, width) = (self.rotation.to_reduced(right), right.ncols());
        let mut solved = Mat::zeros(right.nrows(), width * lambdas.len());
        solved.par_col_chunks_mut(width).zip(lambdas).for_each(|(mut x, &lambda)| {
            let Some(factors) = self.factor(1.0, lambda) else { return };
            x.copy_from(&turned);
            for (first, (diagonal, left)) in (0..).step_by(WIDTH).zip(&factors) {
                let (before, rest) = x.as_mut().split_at_row_mut(first);
                let mut own = rest.subrows_mut(0, diagonal.nrows());
                add_product(
                    own.as_mut(),
                    left.as_ref(),
                    before.as_ref().get(first - left.ncols().., ..),
                    -1.0,
                );
                whiten(diagonal.as_ref(), own);
            }
            for (block, (diagonal, left)) in factors.iter().enumerate().rev() {
                let (before, rest) = x.as_mut().split_at_row_mut(block * WIDTH);
                let mut own = rest.subrows_mut(0, diagonal.nrows());
                solve_upper(diagonal.transpose(), own.as_mut());
                add_product(
                    before.get_mut(block * WIDTH - left.ncols().., ..),
                    left.transpose(),
                    own.as_ref(),
                    -1.0,
                );
            }
        });
        self.rotation.to_features(solved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::gram;

    #[test]
    fn it_agrees_with_the_tridiagonal_form_on_sound_and_singular_matrices() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (rows, side, constant) in [(300, 130, 0), (20, 145, 0), (300, 144, 7)] {
            let cell = |_, j: usize| {
                if constant > 0 && (j.is_multiple_of(constant) || j < 50) { 0.0 } else { rng.f64() - 0.4 }
            };
            let matrix = gram(Mat::from_fn(rows, side, cell).as_ref());
            let right = Mat::from_fn(side, 5, |_, _| rng.f64());
            let (banded, tridiagonal) = (Banded::of(matrix.clone()), TridiagonalForm::of(matrix));
            let lambdas = [1e-3, 2.0];
            let error = banded.solve(right.as_ref(), &lambdas) - tridiagonal.solve(right.as_ref(), &lambdas);
            assert!(error.norm_l2() < 1e-5, "{}", error.norm_l2());
            let (a, b) = (banded.extremes(), tridiagonal.reduced.extremes());
            assert!((a.low - b.low).abs() <= 2e-6 * b.low && (a.high - b.high).abs() <= 2e-6 * b.high);

            let narrowed = banded.into_tridiagonal();
            let error =
                narrowed.solve(right.as_ref(), &lambdas) - tridiagonal.solve(right.as_ref(), &lambdas);
            assert!(error.norm_l2() < 1e-5, "{}", error.norm_l2());
            let [a, b] = [narrowed, tridiagonal].map(|form| form.reduced.eigen().unwrap().0);
            assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-10));
        }
    }
}
