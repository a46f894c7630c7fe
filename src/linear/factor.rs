//! The Cholesky factor of a large matrix, in the memory of its lower triangle.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::lower::{LowerTriangle, PANEL, add_to_panel};
use super::{add_product, cholesky_in_place, whiten};

/// L, with L·Lᵀ the matrix.
pub struct LowerFactor(LowerTriangle);

impl LowerFactor {
    /// `None` unless the matrix is positive definite.
    pub fn of(mut matrix: LowerTriangle) -> Option<Self> {
        let mut left = &mut matrix.panels[..];
        while let Some(panel) = left.split_off_first_mut() {
            let (mut square, mut below) = panel.split_at_row_mut(panel.ncols());
            cholesky_in_place(square.as_mut())?;
            let solve = |rows: faer::MatMut<'_, f64>| whiten(square.as_ref(), rows.transpose_mut());
            below.as_mut().par_row_chunks_mut(PANEL).for_each(solve);
            left.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, later)| {
                add_to_panel(later, below.as_ref().get(index * PANEL.., ..).transpose(), -1.0);
            });
        }
        Some(Self(matrix))
    }

    /// Some columns of L⁻¹, without the zeros above the first of them. Their Gram matrix is their block of (L·Lᵀ)⁻¹.
    pub fn inverse_columns(&self, columns: Range<usize>) -> Mat<f64> {
        let mut inverse = Mat::identity(self.0.side() - columns.start, columns.len());
        let mut left = inverse.as_mut();
        for (first, panel) in (0..).step_by(PANEL).zip(&self.0.panels).skip(columns.start / PANEL) {
            let skipped = columns.start.saturating_sub(first);
            let (square, below) = panel.get(skipped.., skipped..).split_at_row(panel.ncols() - skipped);
            let (mut own, mut later) = left.split_at_row_mut(square.nrows());
            whiten(square, own.as_mut());
            add_product(later.as_mut(), below, own.as_ref(), -1.0);
            left = later;
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::{gram, solve};

    #[test]
    fn it_gives_blocks_of_the_inverse_across_panels_and_refuses_an_indefinite_matrix() {
        let (side, mut rng) = (PANEL + 9, fastrand::Rng::with_seed(0));
        let mut matrix = gram(Mat::from_fn(5, side, |_, _| rng.f64() - 0.5).as_ref());
        (0..side).for_each(|i| matrix[(i, i)] += 1.0);
        let inverse = solve(matrix.clone(), Mat::identity(side, side)).unwrap();
        let factor = LowerFactor::of(LowerTriangle::of(matrix.as_ref())).unwrap();
        for columns in [0..3, PANEL - 2..PANEL + 2, PANEL + 4..side] {
            let block = gram(factor.inverse_columns(columns.clone()).as_ref());
            assert!((block - inverse.get(columns.clone(), columns)).norm_max() < 1e-10);
        }
        matrix[(side - 1, side - 1)] = -1.0;
        assert!(LowerFactor::of(LowerTriangle::of(matrix.as_ref())).is_none());
    }
}
