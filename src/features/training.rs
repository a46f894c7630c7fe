//! The rows that encodings are fitted on: all that are in use, but for a test set.

use std::borrow::Cow;

use crate::Result;
use crate::matrix::Assignment;
use crate::metrics::Distribution;
use crate::table::{Cells, Profile, Table, numbers_at};

pub struct TrainingRows<'a> {
    pub table: &'a Table,
    pub assignment: &'a Assignment,
    /// By row of the table; `None` when every row trains.
    mask: Option<Vec<bool>>,
}

impl<'a> TrainingRows<'a> {
    pub fn new(table: &'a Table, assignment: &'a Assignment) -> Self {
        let mut training = Self { table, assignment, mask: None };
        if assignment.class_counts(assignment.training()).iter().sum::<usize>() < table.rows() {
            let mut mask = vec![false; table.rows()];
            training.rows().for_each(|row| mask[row] = true);
            training.mask = Some(mask);
        }
        training
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.rows_of_first(self.assignment.plan.folds)
    }

    pub fn rows_of_first(&self, folds: usize) -> impl Iterator<Item = usize> {
        self.assignment.used().filter(move |&(_, _, fold)| fold < folds).map(|(row, ..)| row)
    }

    pub fn contains(&self, row: usize) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask[row])
    }

    pub fn profile(&self, column: usize) -> Result<Cow<'a, Profile>> {
        match &self.mask {
            None => Ok(Cow::Borrowed(&self.table.columns[column].profile)),
            Some(mask) => self.table.profile(column, mask).map(Cow::Owned),
        }
    }

    /// A column's numbers at some of the rows.
    pub fn numbers(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<Distribution> {
        numbers_at(self.table, column, &rows.collect::<Vec<_>>()).map(Distribution::of)
    }

    pub fn count(&self) -> usize {
        self.assignment.class_counts(self.assignment.training()).iter().sum()
    }

    /// Calls `visit` with each training row of a column.
    pub fn for_each_cell(&self, column: usize, mut visit: impl FnMut(TrainingCell<'_>)) -> Result<()> {
        for (chunk, rows) in self.table.chunk_rows().iter().enumerate() {
            let stored = self.table.chunk_of(chunk, &[column])?;
            let cells = stored.cells(column);
            for row in rows.clone().filter(|&row| self.contains(row)) {
                visit(TrainingCell { row, chunk, cells, within: row - rows.start });
            }
        }
        Ok(())
    }
}

pub struct TrainingCell<'a> {
    pub row: usize,
    pub chunk: usize,
    pub cells: Cells<'a>,
    /// The row's place in `cells`.
    pub within: usize,
}
