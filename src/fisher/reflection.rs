//! Blocks of Householder reflections, by which a covariance is reduced to a tridiagonal or banded matrix.

use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::triangular::matmul as shaped_matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::linear::{add_product, clear_wide_registers, product};

/// I − V·T·Vᵀ, acting on the last rows.
#[derive(Debug)]
pub(super) struct Reflection {
    pub basis: Mat<f64>,
    pub factor: Mat<f64>,
}

/// Q, the product of some reflections in order.
#[derive(Debug, Default)]
pub(super) struct Rotation(pub Vec<Reflection>);

impl Reflection {
    fn apply(&self, factor: MatRef<'_, f64>, columns: &mut Mat<f64>) {
        let last = columns.get_mut(columns.nrows() - self.basis.nrows().., ..);
        let inner = product(factor, product(self.basis.transpose(), last.as_ref()).as_ref());
        add_product(last, self.basis.as_ref(), inner.as_ref(), -1.0);
    }
}

impl Rotation {
    /// Qᵀ·columns.
    pub fn to_reduced(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        let mut columns = columns.to_owned();
        self.0.iter().for_each(|own| own.apply(own.factor.transpose(), &mut columns));
        columns
    }

    /// Q·columns.
    pub fn to_features(&self, mut columns: Mat<f64>) -> Mat<f64> {
        self.0.iter().rev().for_each(|own| own.apply(own.factor.as_ref(), &mut columns));
        columns
    }
}

/// Takes W·Vᵀ + V·Wᵀ from the lower triangle of `matrix`.
pub(super) fn subtract_both_ways(matrix: MatMut<'_, f64>, v: MatRef<'_, f64>, w: MatRef<'_, f64>) {
    let (left, right) = (faer::concat![[w, v]], faer::concat![[v, w]]);
    let right = right.transpose();
    shaped_matmul(matrix, TriangularLower, Accum::Add, left, Rectangular, right, Rectangular, -1.0, Par::Seq);
    clear_wide_registers();
}
