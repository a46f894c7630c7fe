//! A symmetric matrix of which only the lower triangle is kept, in half the memory.

use faer::{ColMut, Mat, MatRef};
use rayon::prelude::*;

use super::{add_lower_product, add_product, mirror, product};

/// The columns of a panel. Narrower panels would waste less memory, but slow the matrix products.
pub(super) const PANEL: usize = 288;

#[derive(Debug, Clone)]
pub struct LowerTriangle {
    /// Each holds some columns, from the first one's diagonal entry down. What lies above the diagonal is 0.
    pub(super) panels: Vec<Mat<f64>>,
}

impl LowerTriangle {
    pub fn zeros(side: usize) -> Self {
        let panel = |first: usize| Mat::zeros(side - first, PANEL.min(side - first));
        Self { panels: (0..side).into_par_iter().step_by(PANEL).map(panel).collect() }
    }

    /// Of a square matrix.
    pub fn of(matrix: MatRef<'_, f64>) -> Self {
        let mut lower = Self::zeros(matrix.nrows());
        lower.change_columns(|j, column| ColMut::from_slice_mut(column).copy_from(matrix.get(j.., j)));
        lower
    }

    /// A square matrix with zeros above the diagonal, for a factorisation to work on.
    pub fn to_square(&self) -> Mat<f64> {
        let mut square = Mat::zeros(self.side(), self.side());
        for (first, panel) in (0..).step_by(PANEL).zip(&self.panels) {
            square.get_mut(first.., first..first + panel.ncols()).copy_from(panel);
        }
        square
    }

    pub fn to_symmetric(&self) -> Mat<f64> {
        let mut square = self.to_square();
        mirror(&mut square);
        square
    }

    /// The numbers that a matrix of this side stores, at most.
    pub fn cells(side: usize) -> usize {
        side * (side + PANEL.min(side)) / 2
    }

    pub fn side(&self) -> usize {
        self.panels.first().map_or(0, Mat::nrows)
    }

    /// From the diagonal down.
    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.panels[column / PANEL].col_as_slice(column % PANEL)[column % PANEL..]
    }

    /// On either side of the diagonal.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        self.column(row.min(column))[row.abs_diff(column)]
    }

    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.side()).map(|j| self.column(j)[0]).collect()
    }

    /// `change` is given each column's position, and its entries from the diagonal down.
    pub fn change_columns(&mut self, change: impl Fn(usize, &mut [f64]) + Sync) {
        self.panels.par_iter_mut().enumerate().for_each(|(index, panel)| {
            for at in 0..panel.ncols() {
                change(index * PANEL + at, &mut panel.col_as_slice_mut(at)[at..]);
            }
        });
    }

    pub fn add(&mut self, other: &Self) {
        self.panels.iter_mut().zip(&other.panels).for_each(|(sum, added)| *sum += added);
    }

    /// Adds aᵀa.
    pub fn add_gram(&mut self, a: MatRef<'_, f64>) {
        let add_to = |(index, panel)| add_to_panel(panel, a.get(.., index * PANEL..), 1.0);
        self.panels.par_iter_mut().with_max_len(1).enumerate().for_each(add_to);
    }

    /// The rows and columns at `places`, in that order.
    pub fn subset(&self, places: &[usize]) -> Self {
        let mut subset = Self::zeros(places.len());
        subset.change_columns(|j, out| {
            let (across, own) = (places[j], self.column(places[j]));
            for (out, &down) in out.iter_mut().zip(&places[j..]) {
                *out = if down >= across { own[down - across] } else { self.entry(down, across) };
            }
        });
        subset
    }

    /// The symmetric matrix times `right`.
    pub fn times(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        // The triangle and its transpose both hold the diagonal.
        let diagonal = self.diagonal();
        let mut sum = Mat::from_fn(right.nrows(), right.ncols(), |i, j| -diagonal[i] * right[(i, j)]);
        for (first, panel) in (0..).step_by(PANEL).zip(&self.panels) {
            add_product(sum.get_mut(first.., ..), panel.as_ref(), right.subrows(first, panel.ncols()), 1.0);
            add_product(
                sum.subrows_mut(first, panel.ncols()),
                panel.transpose(),
                right.get(first.., ..),
                1.0,
            );
        }
        sum
    }

    /// CᵀSC for each block C of `width` columns, over as many of the first rows and columns of S as C has rows.
    pub fn quadratic(&self, blocks: MatRef<'_, f64>, width: usize) -> Vec<Mat<f64>> {
        // S = H + Hᵀ, where H is the lower triangle with its diagonal halved.
        let side = blocks.nrows();
        let halves: Vec<f64> = (0..side).map(|j| self.column(j)[0] / 2.0).collect();
        let mut turned = Mat::from_fn(side, blocks.ncols(), |i, j| -halves[i] * blocks[(i, j)]);
        for (first, panel) in (0..side).step_by(PANEL).zip(&self.panels) {
            let own = panel.get(..side - first, ..PANEL.min(side - first));
            add_product(turned.get_mut(first.., ..), own, blocks.subrows(first, own.ncols()), 1.0);
        }
        let of_block = |first: usize| {
            let (own, turned) = (blocks.subcols(first, width), turned.subcols(first, width));
            let mut sum = product(own.transpose(), turned);
            add_product(sum.as_mut(), turned.transpose(), own, 1.0);
            sum
        };
        (0..blocks.ncols()).step_by(width).map(of_block).collect()
    }
}

/// Adds weight·aᵀa to a panel, whose first row and column are the first column of `a`.
pub(super) fn add_to_panel(panel: &mut Mat<f64>, a: MatRef<'_, f64>, weight: f64) {
    let (own, later) = a.split_at_col(panel.ncols());
    let (square, below) = panel.split_at_row_mut(own.ncols());
    add_lower_product(square, own.transpose(), own, weight);
    add_product(below, later.transpose(), own, weight);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::gram;

    #[test]
    fn it_agrees_with_the_whole_matrix_across_panels() {
        let (side, mut rng) = (PANEL + 9, fastrand::Rng::with_seed(0));
        let rows = Mat::from_fn(5, side, |_, _| rng.f64() - 0.5);
        let (whole, mut lower) = (gram(rows.as_ref()), LowerTriangle::zeros(side));
        lower.add_gram(rows.as_ref());

        let places = [side - 1, 3, PANEL];
        let subset = lower.subset(&places);
        for (i, j) in [(0, 0), (1, 0), (2, 0), (2, 1)] {
            assert!((subset.column(j)[i - j] - whole[(places[i], places[j])]).abs() < 1e-12);
        }
        assert!((LowerTriangle::of(whole.as_ref()).to_symmetric() - &whole).norm_max() == 0.0);
        assert!((lower.times(rows.transpose()) - &whole * rows.transpose()).norm_max() < 1e-9);
        let blocks = Mat::from_fn(side - 2, 4, |_, _| rng.f64());
        let (second, leading) = (blocks.subcols(2, 2), whole.get(..side - 2, ..side - 2));
        let expected = product(second.transpose(), product(leading, second).as_ref());
        assert!((&lower.quadratic(blocks.as_ref(), 2)[1] - expected).norm_max() < 1e-9);
    }
}
