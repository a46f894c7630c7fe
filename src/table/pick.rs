//! A column's cells at some rows.

use super::{Cells, Chunk, Table, parse_instant, parse_number};
use crate::Result;

/// A text cell where a number is wanted: a number, an ISO date, or else NaN.
pub fn number_in(cell: &str) -> f64 {
    parse_number(cell).or_else(|| parse_instant(cell)).unwrap_or(f64::NAN)
}

/// The numbers at `rows`, which ascend; NaN where a cell is missing.
pub fn numbers_at(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<f64>> {
    table.cells_at(column, rows, |chunk, row| match chunk.cells(column) {
        Cells::Numbers(values) => values[row],
        _ => number_in(&chunk.text(column, row)),
    })
}

/// The cells at `rows`, which ascend; empty where a cell is missing.
pub fn texts_at(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<String>> {
    table.cells_at(column, rows, |chunk, row| chunk.text(column, row))
}

impl Table {
    /// What `read` makes of `rows`, which ascend. It gets each as a chunk and a row within it.
    pub(crate) fn cells_at<T>(
        &self,
        column: usize,
        mut rows: &[usize],
        read: impl Fn(&Chunk, usize) -> T,
    ) -> Result<Vec<T>> {
        let mut found = Vec::with_capacity(rows.len());
        for (index, span) in self.chunk_rows().iter().enumerate() {
            let (own, later) = rows.split_at(rows.partition_point(|&row| row < span.end));
            if !own.is_empty() {
                let chunk = self.chunk_of(index, &[column])?;
                found.extend(own.iter().map(|row| read(&chunk, row - span.start)));
            }
            rows = later;
        }
        Ok(found)
    }
}
