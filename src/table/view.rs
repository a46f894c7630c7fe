//! A table with the user's missing codes applied, or with columns added. It shares all other cells with the
//! table that it came from, so making one reads no file.

use std::ops::Range;
use std::sync::Arc;

use super::chunk::{Cells, ColumnChunk, MISSING};
use super::{Column, Kind, NaRule, Table, parse_number, vector};
use crate::error::refuse;
use crate::{Result, names};

impl NaRule {
    /// The number that stands for a missing value in one column. Such a rule is applied by
    /// [`Table::with_missing_codes`], and so changing it does not read the file again.
    pub(crate) fn missing_code(&self) -> Option<(&str, f64)> {
        Some((self.column.as_deref()?, self.value.trim().parse().ok()?))
    }
}

impl Table {
    /// The table in which each column's missing codes are missing, for whoever reads it.
    pub fn with_missing_codes(self: &Arc<Self>, rules: &[NaRule]) -> Result<Arc<Self>> {
        let mut view = Arc::clone(self);
        for (name, code) in rules.iter().filter_map(NaRule::missing_code) {
            // A test set need not have every column.
            let Some(column) = names::position(self.names(), name) else { continue };
            let masked = |index| Ok(without_code(&view.store.column_chunk(index, column)?, code));
            let cells = (0..self.chunk_rows.len()).map(masked).collect::<Result<_>>()?;
            let table = Arc::make_mut(&mut view);
            table.store.replace(column, cells);
            table.update_profile(column)?;
        }
        Ok(view)
    }

    /// This table and one more column, which has a cell for each row.
    pub fn with_column(&self, name: &str, cells: Cells<'_>) -> Result<Self> {
        if self.names().any(|taken| taken == name) {
            refuse!(Data, "{} already has a column '{name}'", self.name);
        }
        let kind = match cells {
            Cells::Numbers(_) => Kind::Number,
            Cells::Text { .. } => Kind::Text,
            Cells::Vectors { .. } => Kind::Vector,
        };
        let mut table = self.clone();
        table.columns.push(Column::made(name, kind));
        table.store.add_column(self.chunk_rows.iter().map(|rows| copy(cells, rows.clone())).collect());
        table.update_profile(self.columns.len())?;
        Ok(table)
    }

    /// Profiles a column whose cells have changed.
    fn update_profile(&mut self, column: usize) -> Result<()> {
        let profile = self.profile(column, &vec![true; self.rows()])?;
        self.columns[column].set_profile(profile);
        Ok(())
    }
}

fn copy(cells: Cells<'_>, rows: Range<usize>) -> ColumnChunk {
    match cells {
        Cells::Numbers(values) => ColumnChunk::Numbers(
            values[rows].iter().map(|&value| if value.is_finite() { value } else { f64::NAN }).collect(),
        ),
        Cells::Text { codes, levels } => ColumnChunk::text(codes[rows].to_vec(), levels.clone()),
        Cells::Vectors { width, values } => {
            vector::parsed(width, values[rows.start * width..rows.end * width].to_vec().into()).values
        }
    }
}

fn without_code(values: &ColumnChunk, code: f64) -> ColumnChunk {
    match values.cells() {
        Cells::Numbers(numbers) => ColumnChunk::Numbers(
            numbers.iter().map(|&value| if value == code { f64::NAN } else { value }).collect(),
        ),
        Cells::Vectors { width, values } => {
            let masked = |&element: &f32| if element == code as f32 { f32::NAN } else { element };
            ColumnChunk::Vectors { width, values: values.iter().map(masked).collect() }
        }
        Cells::Text { codes, levels } => {
            let is_code: Vec<bool> = levels.iter().map(|level| parse_number(level) == Some(code)).collect();
            let masked = |&own: &u32| if is_code.get(own as usize) == Some(&true) { MISSING } else { own };
            ColumnChunk::text(codes.iter().map(masked).collect(), levels.clone())
        }
    }
}
