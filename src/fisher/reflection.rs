//! Blocks of Householder reflections, by which a covariance is reduced to a tridiagonal or banded matrix.

use std::ops::Range;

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
    /// Each one's V, end to end. Apart, their many sizes would each hold on to a page of the allocator.
    bases: Vec<f64>,
    reflections: Vec<StoredReflection>,
    /// Those that follow, if the others leave a band.
    pub narrowing: Option<Narrowing>,
}

#[derive(Debug)]
struct StoredReflection {
    basis: Range<usize>,
    factor: Mat<f64>,
}

impl Rotation {
    /// With room for reflections of up to `width` columns, on a matrix of this side.
    pub fn new(side: usize, width: usize) -> Self {
        Self {
            bases: Vec::with_capacity(side * (side + width) / 2),
            reflections: Vec::new(),
            narrowing: None,
        }
    }

    pub fn push(&mut self, Reflection { basis, factor }: Reflection) {
        let start = self.bases.len();
        (0..basis.ncols()).for_each(|at| self.bases.extend(basis.col_as_slice(at)));
        self.reflections.push(StoredReflection { basis: start..self.bases.len(), factor });
    }

    fn apply(&self, basis: &Range<usize>, factor: MatRef<'_, f64>, columns: &mut Mat<f64>) {
        let rows = basis.len() / factor.nrows();
        let basis = MatRef::from_column_major_slice(&self.bases[basis.clone()], rows, factor.nrows());
        let last = columns.get_mut(columns.nrows() - rows.., ..);
        let inner = product(factor, product(basis.transpose(), last.as_ref()).as_ref());
        add_product(last, basis, inner.as_ref(), -1.0);
    }

    /// Qᵀ·columns.
    pub fn to_reduced(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        let mut columns = columns.to_owned();
        self.reflections.iter().for_each(|own| self.apply(&own.basis, own.factor.transpose(), &mut columns));
        self.narrowing.iter().for_each(|own| own.apply(&mut columns));
        columns
    }

    /// Q·columns.
    pub fn to_features(&self, mut columns: Mat<f64>) -> Mat<f64> {
        self.narrowing.iter().for_each(|own| own.undo(&mut columns));
        self.reflections
            .iter()
            .rev()
            .for_each(|own| self.apply(&own.basis, own.factor.as_ref(), &mut columns));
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
