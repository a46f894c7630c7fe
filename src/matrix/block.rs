//! Numeric rows as the statistics see them: in cache-sized blocks, sorted by fold and class.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::assignment::{Assignment, NO_CLASS};
use super::cross_fit::{NO_VERSIONS, Versions};
use super::version_column::VersionColumn;
use crate::{Result, Task};

/// Copies a row of the data to a row of a matrix.
#[derive(Debug, Clone, Copy)]
pub struct Move {
    pub from: u32,
    pub to: u32,
}

impl Move {
    pub fn new(from: usize, to: usize) -> Self {
        Self { from: from as u32, to: to as u32 }
    }
}

/// Carries out moves, which ascend by `from`, into a column-major matrix. That has a column for each feature,
/// and may have one for each version of a learned score too.
pub type BlockReader<'a> = Box<dyn FnMut(&[Move], MatMut<'_, f64>) -> Result<()> + 'a>;

/// Rows of features, each with a class and a fold.
pub trait RowSource: Sync {
    fn assignment(&self) -> &Assignment;
    fn features(&self) -> usize;
    fn reader(&self) -> BlockReader<'_>;

    /// The learned scores among the features.
    fn versions(&self) -> &Versions {
        &NO_VERSIONS
    }

    /// The features and then the versions of the learned ones.
    fn stored_width(&self) -> usize {
        self.versions().stored_width(self.features())
    }

    /// The features of `rows`, in that order.
    fn gather(&self, rows: &[usize]) -> Result<Mat<f64>> {
        self.gather_columns(rows, self.features())
    }

    /// The stored columns that follow the features, at `rows`.
    fn versions_at(&self, rows: &[usize]) -> Result<Vec<VersionColumn>> {
        if self.versions().count() == 0 {
            return Ok(Vec::new());
        }
        let stored = self.gather_columns(rows, self.stored_width())?;
        Ok((self.features()..stored.ncols())
            .map(|at| VersionColumn::of(stored.col_as_slice(at).to_vec()))
            .collect())
    }

    /// `width` is the number of features, or the stored width.
    fn gather_columns(&self, rows: &[usize], width: usize) -> Result<Mat<f64>> {
        let mut matrix = Mat::zeros(rows.len(), width);
        let size = rows.len().div_ceil(rayon::current_num_threads()).max(64);
        matrix.par_row_chunks_mut(size).zip(rows.par_chunks(size)).try_for_each(|(part, rows)| {
            let mut moves: Vec<Move> =
                rows.iter().enumerate().map(|(to, &from)| Move::new(from, to)).collect();
            moves.sort_by_key(|step| step.from);
            self.reader()(&moves, part)
        })?;
        Ok(matrix)
    }
}

/// Rows that are already a matrix.
#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a> {
    pub x: &'a Mat<f64>,
    pub assignment: &'a Assignment,
}

impl RowSource for Matrix<'_> {
    fn assignment(&self) -> &Assignment {
        self.assignment
    }

    fn features(&self) -> usize {
        self.x.ncols()
    }

    fn reader(&self) -> BlockReader<'_> {
        matrix_reader(self.x.as_ref(), &[])
    }
}

/// Rows that are already a matrix, with the versions of their learned scores.
#[derive(Debug, Clone, Copy)]
pub struct VersionedMatrix<'a> {
    pub x: MatRef<'a, f64>,
    /// The stored columns that follow the features.
    pub versions_x: &'a [VersionColumn],
    pub assignment: &'a Assignment,
    pub versions: &'a Versions,
}

impl RowSource for VersionedMatrix<'_> {
    fn assignment(&self) -> &Assignment {
        self.assignment
    }

    fn features(&self) -> usize {
        self.x.ncols()
    }

    fn versions(&self) -> &Versions {
        self.versions
    }

    fn reader(&self) -> BlockReader<'_> {
        matrix_reader(self.x, self.versions_x)
    }
}

fn matrix_reader<'a>(x: MatRef<'a, f64>, versions_x: &'a [VersionColumn]) -> BlockReader<'a> {
    Box::new(move |moves, mut out| {
        for stored in 0..out.ncols() {
            let (from, to) = (stored_column(x, versions_x, stored), column_mut(&mut out, stored));
            moves.iter().for_each(|step| to[step.to as usize] = from[step.from as usize]);
        }
        Ok(())
    })
}

pub(super) fn stored_column<'a>(
    x: MatRef<'a, f64>,
    versions_x: &'a [VersionColumn],
    stored: usize,
) -> &'a [f64] {
    match stored.checked_sub(x.ncols()) {
        None => column(x, stored),
        Some(version) => versions_x[version].values(),
    }
}

/// A column of a column-major matrix.
#[inline(always)]
pub fn column_mut<'a>(matrix: &'a mut MatMut<'_, f64>, column: usize) -> &'a mut [f64] {
    let column = matrix.as_mut().col_mut(column).try_as_col_major_mut();
    column.expect("blocks are column-major").as_slice_mut()
}

#[inline(always)]
pub fn column<T>(matrix: MatRef<'_, T>, column: usize) -> &[T] {
    matrix.col(column).try_as_col_major().expect("blocks are column-major").as_slice()
}

/// One fold's rows within a block, class by class.
pub struct FoldBlock<'a> {
    pub fold: usize,
    pub x: MatMut<'a, f64>,
    /// Where each row of `x` stands in the data.
    pub rows: &'a [u32],
    /// The rows of `x` that each class has.
    pub runs: Vec<Range<usize>>,
}

/// Ranges of these lengths, end to end from 0.
pub fn consecutive(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    lengths.scan(0, |next, length| Some(std::mem::replace(next, *next + length)..*next))
}

/// Cuts `rows` rows into at most `most` stripes of whole blocks, for threads to share.
pub fn stripes(rows: usize, block: usize, most: usize) -> Vec<Range<usize>> {
    let blocks = rows.div_ceil(block);
    let count = most.clamp(1, blocks.max(1));
    (0..count).map(|i| i * blocks / count * block..((i + 1) * blocks / count * block).min(rows)).collect()
}

/// Visits the rows of `folds` within `stripe`, one block at a time, at the stored width.
pub fn scan(
    data: &dyn RowSource,
    stripe: Range<usize>,
    block: usize,
    folds: Range<usize>,
    task: &Task,
    mut visit: impl FnMut(FoldBlock<'_>),
) -> Result<()> {
    let assignment = data.assignment();
    let cell = |row: usize| {
        let (class, fold) = (assignment.class[row], usize::from(assignment.fold[row]));
        (class != NO_CLASS && folds.contains(&fold))
            .then(|| (fold - folds.start) * assignment.classes + usize::from(class))
    };
    let mut read = data.reader();
    let (mut x, mut moves, mut rows) = (Mat::zeros(0, 0), Vec::new(), Vec::new());
    for first in stripe.clone().step_by(block) {
        task.check()?;
        let members = (first..stripe.end.min(first + block)).filter_map(|row| Some((row, cell(row)?)));
        let mut starts = vec![0; folds.len() * assignment.classes + 1];
        members.clone().for_each(|(_, cell)| starts[cell + 1] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);

        let mut next = starts.clone();
        rows.resize(starts[starts.len() - 1], 0);
        moves.clear();
        for (row, cell) in members {
            moves.push(Move::new(row, next[cell]));
            rows[next[cell]] = row as u32;
            next[cell] += 1;
        }
        if x.nrows() < rows.len() {
            x = Mat::zeros((rows.len() + rows.len() / 8).min(block), data.stored_width());
        }
        if !rows.is_empty() {
            read(&moves, x.as_mut())?;
        }

        for (fold, edges) in
            folds.clone().zip(starts.windows(assignment.classes + 1).step_by(assignment.classes))
        {
            let (start, end) = (edges[0], edges[assignment.classes]);
            if end > start {
                let runs = edges.windows(2).map(|run| run[0] - start..run[1] - start).collect();
                visit(FoldBlock {
                    fold,
                    x: x.as_mut().subrows_mut(start, end - start),
                    rows: &rows[start..end],
                    runs,
                });
            }
        }
    }
    Ok(())
}
