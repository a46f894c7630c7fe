//! A table with the user's missing codes applied, or with columns added. It shares all other cells with the
//! table that it came from, so making one reads no file.

use std::sync::Arc;

use super::chunk::{Cells, ColumnChunk, MISSING};
use super::{Kind, NaRule, Table, parse_number};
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
            let masked = |index| Ok(without_code(&view.chunk_of(index, &[column])?.columns[column], code));
            let cells = (0..self.chunk_rows.len()).map(masked).collect::<Result<_>>()?;
            Arc::make_mut(&mut view).set_cells(column, cells)?;
        }
        Ok(view)
    }

    /// Gives a column new cells, a run for each chunk.
    fn set_cells(&mut self, column: usize, cells: Vec<ColumnChunk>) -> Result<()> {
        self.store.replace(column, cells);
        let profile = self.profile(column, &vec![true; self.rows()])?;
        let own = &mut self.columns[column];
        own.kind = if profile.filled == 0 && own.kind != Kind::Number { Kind::Empty } else { own.kind };
        own.profile = profile;
        Ok(())
    }
}

fn without_code(values: &ColumnChunk, code: f64) -> ColumnChunk {
    match values.cells() {
        Cells::Numbers(numbers) => ColumnChunk::Numbers(
            numbers.iter().map(|&value| if value == code { f64::NAN } else { value }).collect(),
        ),
        Cells::Text { codes, levels } => {
            let is_code: Vec<bool> = levels.iter().map(|level| parse_number(level) == Some(code)).collect();
            let masked = |&own: &u32| if is_code.get(own as usize) == Some(&true) { MISSING } else { own };
            ColumnChunk::text(codes.iter().map(masked).collect(), levels.clone())
        }
    }
}
