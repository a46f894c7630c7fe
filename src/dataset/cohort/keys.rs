//! Which rows share a key: a group, a subject, or all of their values.

use rayon::prelude::*;

use super::hashes::{NO_VALUE, hash, of_cell};
use crate::Result;
use crate::table::{Cells, Table, level_key};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct KeyedRow {
    key: u64,
    is_tested: bool,
    row: u32,
}

/// A hash for each row. Sorting them takes less time and memory than a hash table of millions would.
#[derive(Default)]
pub(super) struct RowKeys(Vec<KeyedRow>);

impl RowKeys {
    /// The values of a column, with text cut down by `part`. Spellings that differ only in case are one key.
    pub fn of_column(
        table: &Table,
        column: usize,
        part: impl Fn(&str) -> Option<&str> + Sync,
    ) -> Result<Self> {
        let of_level = |level: &str| part(level).map_or(NO_VALUE, |own| hash(level_key(own)));
        let mut keys = Self::default();
        keys.add(table, |index| {
            Ok(match table.chunk_of(index, &[column])?.cells(column) {
                Cells::Text { codes, levels } => {
                    let levels: Vec<u64> = levels.iter().map(of_level).collect();
                    codes.iter().map(|&code| levels.get(code as usize).copied().unwrap_or(NO_VALUE)).collect()
                }
                cells => (0..cells.rows()).map(|row| of_cell(cells, row)).collect(),
            })
        })?;
        Ok(keys)
    }

    /// Adds the rows of a table, given the keys of each of its chunks.
    pub fn add(&mut self, table: &Table, of_chunk: impl Fn(usize) -> Result<Vec<u64>> + Sync) -> Result<()> {
        let first_row = self.0.len();
        self.0.reserve_exact(table.rows());
        self.0.resize(first_row + table.rows(), KeyedRow::default());
        let mut rest = &mut self.0[first_row..];
        let places: Vec<_> =
            table.chunk_rows().iter().filter_map(|rows| rest.split_off_mut(..rows.len())).collect();
        places.into_par_iter().enumerate().try_for_each(|(index, places)| {
            let rows = (first_row + table.chunk_rows()[index].start) as u32..;
            for ((place, key), row) in places.iter_mut().zip(of_chunk(index)?).zip(rows) {
                *place = KeyedRow { key, is_tested: false, row };
            }
            Ok(())
        })
    }

    /// By row, the first row with its key, which is a training row if any is. A row that does not take part is its own.
    pub fn first_rows(self, takes_part: impl Fn(usize, u64) -> bool, in_test: &[bool]) -> Vec<u32> {
        let (mut first, mut rows): (Vec<u32>, _) = ((0..self.0.len() as u32).collect(), self.0);
        rows.retain_mut(|own| {
            own.is_tested = in_test[own.row as usize];
            takes_part(own.row as usize, own.key)
        });
        rows.par_sort_unstable();
        for same in rows.chunk_by(|a, b| a.key == b.key) {
            same[1..].iter().for_each(|own| first[own.row as usize] = same[0].row);
        }
        first
    }
}
