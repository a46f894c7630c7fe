//! Blocks of Householder reflections, by which a covariance is reduced to a tridiagonal or banded matrix.

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::narrowing::Narrowing;
use crate::linear::{add_lower_product, add_product, inline_dot, product};

/// A column whose squares sum to less than this is already reduced, and dividing by it would overflow.
const NEGLIGIBLE: f64 = 1e-200;
/// The rows or columns of a large matrix that one thread works on at a time.
pub(super) const SHARE: usize = 384;

/// I − V·T·Vᵀ, acting on the last rows.
#[derive(Debug)]
pub(super) struct Reflection {
    pub basis: Mat<f64>,
    pub factor: Mat<f64>,
}

/// Q, the product of some reflections in order.
#[derive(Debug)]
pub(super) struct Rotation {
    reflections: Vec<Reflection>,
    /// Those that follow, if the others leave a band.
    pub narrowing: Option<Narrowing>,
}

impl Reflection {
    fn apply(&self, factor: MatRef<'_, f64>, columns: &mut Mat<f64>) {
        let last = columns.get_mut(columns.nrows() - self.basis.nrows().., ..);
        let inner = product(factor, product(self.basis.transpose(), last.as_ref()).as_ref());
        add_product(last, self.basis.as_ref(), inner.as_ref(), -1.0);
    }
}

impl Rotation {
    pub fn of(reflections: Vec<Reflection>) -> Self {
        Self { reflections, narrowing: None }
    }

    /// Qᵀ·columns.
    pub fn to_reduced(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        let mut columns = columns.to_owned();
        self.reflections.iter().for_each(|own| own.apply(own.factor.transpose(), &mut columns));
        self.narrowing.iter().for_each(|own| own.apply(&mut columns));
        columns
    }

    /// Q·columns.
    pub fn to_features(&self, mut columns: Mat<f64>) -> Mat<f64> {
        self.narrowing.iter().for_each(|own| own.undo(&mut columns));
        self.reflections.iter().rev().for_each(|own| own.apply(own.factor.as_ref(), &mut columns));
        columns
    }
}

/// Finds the v and τ for which I − τ·v·vᵀ turns `column` onto its first entry, which is replaced by the result.
/// v is written to `normal`, and τ is returned.
#[inline(always)]
pub(super) fn reflect(column: &mut [f64], normal: &mut [f64]) -> f64 {
    let (head, tail) = (column[0], inline_dot(&column[1..], &column[1..]));
    if tail < NEGLIGIBLE {
        normal.fill(0.0);
        return 0.0;
    }
    let turned = -(head * head + tail).sqrt().copysign(head);
    let shrink = (head - turned).recip();
    normal.iter_mut().zip(&*column).for_each(|(normal, value)| *normal = value * shrink);
    (normal[0], column[0]) = (1.0, turned);
    (turned - head) / turned
}

/// Takes W·Vᵀ + V·Wᵀ from the lower triangle of `matrix`.
pub(super) fn subtract_both_ways(matrix: MatMut<'_, f64>, v: MatRef<'_, f64>, w: MatRef<'_, f64>) {
    let (left, right) = (faer::concat![[w, v]], faer::concat![[v, w]]);
    matrix.par_col_chunks_mut(SHARE).enumerate().for_each(|(index, columns)| {
        let (first, width) = (index * SHARE, columns.ncols());
        let (square, below) = columns.get_mut(first.., ..).split_at_row_mut(width);
        let (own, later) = left.get(first.., ..).split_at_row(width);
        let right = right.subrows(first, width).transpose();
        add_lower_product(square, own, right, -1.0);
        add_product(below, later, right, -1.0);
    });
}
