//! The rows that encodings are fitted on: all that are in use, but for a test set.

use std::borrow::Cow;

use super::encoding::{EncoderInput, find_columns};
use crate::Result;
use crate::matrix::Assignment;
use crate::table::{Cells, Profile, Table, numbers_at};

pub struct TrainingRows<'a> {
    pub table: &'a Table,
    pub input: EncoderInput<'a>,
    /// Its rows follow the table's in the assignment.
    test: Option<EncoderInput<'a>>,
    pub classes: &'a [String],
    pub assignment: &'a Assignment,
    /// By row of the table; `None` when every row trains.
    mask: Option<Vec<bool>>,
}

impl<'a> TrainingRows<'a> {
    pub fn new(
        input: EncoderInput<'a>,
        test: Option<EncoderInput<'a>>,
        assignment: &'a Assignment,
        classes: &'a [String],
    ) -> Self {
        let table = input.table;
        let mut training = Self { table, input, test, classes, assignment, mask: None };
        if training.count() < table.rows() {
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

    /// A column's numbers at some of the rows, without the missing ones.
    pub fn numbers(&self, column: usize, rows: impl Iterator<Item = usize>) -> Result<Vec<f64>> {
        let mut values = numbers_at(self.table, column, &rows.collect::<Vec<_>>())?;
        values.retain(|value| !value.is_nan());
        Ok(values)
    }

    pub fn count(&self) -> usize {
        self.class_counts().iter().sum()
    }

    pub fn class_counts(&self) -> Vec<usize> {
        self.assignment.class_counts(self.assignment.training())
    }

    pub fn class(&self, row: usize) -> usize {
        self.assignment.class[row].into()
    }

    pub fn missing(&self, column: usize) -> Result<usize> {
        if self.table.columns[column].profile.missing == 0 {
            Ok(0)
        } else {
            Ok(self.profile(column)?.missing)
        }
    }

    /// The column in the table, and then in a test table.
    pub fn with_test_table(&self, column: usize) -> Result<Vec<(EncoderInput<'a>, usize)>> {
        let mut inputs = vec![(self.input, column)];
        if let Some(test) = self.test {
            inputs.push((test, find_columns(&[&self.table.columns[column].name], test.table)?[0]));
        }
        Ok(inputs)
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
