//! From a band to a tridiagonal matrix, by Lang's method (1993). Reducing a column leaves a bulge below the band,
//! and a sweep of short reflections chases that bulge down and off the end.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::banded::WIDTH;
use super::reflection::reflect;
use super::tridiagonal::Tridiagonal;
use crate::linear::{inline_dot, vectorised};
use crate::matrix::consecutive;

/// A stored column holds one block above the diagonal, the band, and room for the bulge.
const HEIGHT: usize = 3 * WIDTH;
/// Sweeps that follow each other down the band, one block apart, so that they find it in cache.
const SWEEPS_AT_ONCE: usize = 8;
/// Columns that are turned together, so that each reflection is read once for all of them.
const COLUMNS_AT_ONCE: usize = 16;
/// Fewer columns are quicker one by one.
const LEAST_TOGETHER: usize = 8;

/// The u of a reflection I − u·uᵀ, or a column of one block.
type Piece = [f64; WIDTH];

/// For each column, the reflections that reduced it. They act on consecutive blocks of the rows below it.
#[derive(Debug)]
pub(super) struct Narrowing {
    reflections: Vec<Piece>,
    sweeps: Vec<Range<usize>>,
}

/// Padded with zeros past the last row and column, so that every block is whole.
struct Band(Vec<f64>);

impl Band {
    #[inline(always)]
    fn place(row: usize, column: usize) -> usize {
        column * HEIGHT + WIDTH + row - column
    }

    /// A column's entries from `row` down.
    #[inline(always)]
    fn piece(&mut self, row: usize, column: usize) -> &mut Piece {
        self.0[Self::place(row, column)..].first_chunk_mut().expect("the band is padded")
    }

    /// Turns a piece onto its first entry, and gives the reflection that does so.
    #[inline(always)]
    fn reduce(&mut self, row: usize, column: usize) -> Piece {
        let (piece, mut normal) = (self.piece(row, column), [0.0; WIDTH]);
        let length = reflect(piece, &mut normal).sqrt();
        piece[1..].fill(0.0);
        normal.iter_mut().for_each(|value| *value *= length);
        normal
    }

    /// The block that starts at this row and column, times `u`.
    #[inline(always)]
    fn times(&mut self, row: usize, column: usize, u: &Piece) -> Piece {
        let mut sum = [0.0; WIDTH];
        for (at, weight) in u.iter().enumerate() {
            add_multiple(&mut sum, self.piece(row, column + at), *weight);
        }
        sum
    }

    /// Reflects the diagonal block from both sides: A − u·wᵀ − w·uᵀ, with w = A·u − (uᵀA·u / 2)·u.
    #[inline(always)]
    fn turn_diagonal(&mut self, first: usize, u: &Piece) {
        // The blocks move down by one with each sweep, so only the last row has not been mirrored yet.
        let last = first + WIDTH - 1;
        (first..last).for_each(|at| self.0[Self::place(at, last)] = self.0[Self::place(last, at)]);
        let mut w = self.times(first, first, u);
        let overlap = inline_dot(&w, u) / 2.0;
        add_multiple(&mut w, u, -overlap);
        for at in 0..WIDTH {
            let piece = self.piece(first, first + at);
            (0..WIDTH).for_each(|i| piece[i] -= u[i] * w[at] + w[i] * u[at]);
        }
    }

    /// Reflects the block below a diagonal one from the right, and then clears its first column from the left.
    /// Gives that second reflection.
    #[inline(always)]
    fn turn_below(&mut self, first: usize, u: &Piece) -> Piece {
        let (row, turned) = (first + WIDTH, self.times(first + WIDTH, first, u));
        add_multiple(self.piece(row, first), &turned, -u[0]);
        let next = self.reduce(row, first);
        for (at, weight) in u.iter().enumerate().skip(1) {
            let mut piece = *self.piece(row, first + at);
            add_multiple(&mut piece, &turned, -weight);
            let overlap = inline_dot(&piece, &next);
            add_multiple(&mut piece, &next, -overlap);
            *self.piece(row, first + at) = piece;
        }
        next
    }
}

#[inline(always)]
fn add_multiple(sum: &mut Piece, added: &Piece, weight: f64) {
    (0..WIDTH).for_each(|i| sum[i] += weight * added[i]);
}

impl Narrowing {
    /// `entry(row, column)` is asked only for the lower half of the band.
    pub fn of(side: usize, entry: impl Fn(usize, usize) -> f64) -> (Self, Tridiagonal) {
        let mut band = Band(vec![0.0; (side + WIDTH) * HEIGHT]);
        for column in 0..side {
            for row in column..side.min(column + WIDTH + 1) {
                let value = entry(row, column);
                (band.0[Band::place(row, column)], band.0[Band::place(column, row)]) = (value, value);
            }
        }
        let sweeps: Vec<_> = consecutive((1..side).map(|first| (side - first).div_ceil(WIDTH))).collect();
        let mut reflections = vec![[0.0; WIDTH]; sweeps.last().map_or(0, |last| last.end)];
        vectorised(
            #[inline(always)]
            || {
                for (leader, together) in (0..).step_by(SWEEPS_AT_ONCE).zip(sweeps.chunks(SWEEPS_AT_ONCE)) {
                    let mut next = [[0.0; WIDTH]; SWEEPS_AT_ONCE];
                    for time in 0..together[0].len() + SWEEPS_AT_ONCE {
                        for (behind, (sweep, u)) in together.iter().zip(&mut next).enumerate() {
                            let Some(step) = time.checked_sub(behind).filter(|&step| step < sweep.len())
                            else {
                                continue;
                            };
                            let first = leader + behind + 1 + step * WIDTH;
                            if step == 0 {
                                *u = band.reduce(first, first - 1);
                            }
                            reflections[sweep.start + step] = *u;
                            band.turn_diagonal(first, u);
                            *u = band.turn_below(first, u);
                        }
                    }
                }
            },
        );
        let reduced = Tridiagonal {
            diagonal: (0..side).map(|i| band.0[Band::place(i, i)]).collect(),
            below: (0..side).map(|i| if i == 0 { 0.0 } else { band.0[Band::place(i, i - 1)] }).collect(),
        };
        (Self { reflections, sweeps }, reduced)
    }

    /// From the coordinates of the band to those of the tridiagonal matrix.
    pub fn apply(&self, columns: &mut Mat<f64>) {
        self.in_order(0..self.sweeps.len(), columns);
    }

    pub fn undo(&self, columns: &mut Mat<f64>) {
        self.in_order((0..self.sweeps.len()).rev(), columns);
    }

    fn in_order(&self, sweeps: impl Iterator<Item = usize> + Clone + Sync, columns: &mut Mat<f64>) {
        if columns.ncols() < LEAST_TOGETHER {
            return columns.par_col_chunks_mut(1).for_each(|column| self.turn::<1>(sweeps.clone(), column));
        }
        let chunks = columns.par_col_chunks_mut(COLUMNS_AT_ONCE);
        chunks.for_each(|columns| self.turn::<COLUMNS_AT_ONCE>(sweeps.clone(), columns));
    }

    fn turn<const COUNT: usize>(&self, sweeps: impl Iterator<Item = usize>, mut columns: MatMut<'_, f64>) {
        let mut rows = vec![[0.0; COUNT]; columns.nrows() + WIDTH];
        let (side, width) = columns.shape();
        MatMut::from_row_major_slice_mut(rows[..side].as_flattened_mut(), side, COUNT)
            .subcols_mut(0, width)
            .copy_from(&columns);
        vectorised(
            #[inline(always)]
            || {
                for sweep in sweeps {
                    let (blocks, _) = rows[sweep + 1..].as_chunks_mut();
                    for (block, u) in blocks.iter_mut().zip(&self.reflections[self.sweeps[sweep].clone()]) {
                        reflect_rows(block, u);
                    }
                }
            },
        );
        columns.copy_from(
            MatRef::from_row_major_slice(rows.as_flattened(), side + WIDTH, COUNT).get(..side, ..width),
        );
    }
}

/// Reflects several columns side by side.
#[inline(always)]
fn reflect_rows<const COUNT: usize>(rows: &mut [[f64; COUNT]; WIDTH], u: &Piece) {
    if COUNT == 1 {
        let overlap = inline_dot(rows.as_flattened(), u);
        return rows.as_flattened_mut().iter_mut().zip(u).for_each(|(own, u)| *own -= overlap * u);
    }
    let mut overlaps = [0.0; COUNT];
    for (row, weight) in rows.iter().zip(u) {
        (0..COUNT).for_each(|at| overlaps[at] += weight * row[at]);
    }
    for (row, weight) in rows.iter_mut().zip(u) {
        // Hiding the row keeps the compiler from vectorising down the columns, which is five times slower.
        let row = std::hint::black_box(row);
        (0..COUNT).for_each(|at| row[at] -= weight * overlaps[at]);
    }
}
