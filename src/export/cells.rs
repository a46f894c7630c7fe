//! A table's own columns in an export: those that the user keeps, and those of the fit.

use std::io;
use std::sync::Arc;

use super::writer::{OutputCells, OutputColumn, OutputKind};
use crate::dataset::{Match, resolve};
use crate::error::refuse;
use crate::table::{Cells, Chunk, Kind, Source, Table, numbers_at, texts_at};
use crate::{Result, names};

/// A column that is copied into the output.
pub struct CopiedColumn {
    table: Arc<Table>,
    column: usize,
}

impl CopiedColumn {
    pub fn new(table: &Arc<Table>, column: usize) -> Self {
        Self { table: table.clone(), column }
    }

    pub fn name(&self) -> &str {
        &self.table.columns[self.column].name
    }

    pub fn heading(&self) -> OutputColumn {
        let column = &self.table.columns[self.column];
        let fits_integer = column.profile.max.max(-column.profile.min) < i64::MAX as f64;
        let kind = match column.kind {
            Kind::Number if column.profile.whole && fits_integer => OutputKind::Integer,
            Kind::Number => OutputKind::Number,
            Kind::Vector => OutputKind::Vector,
            _ => OutputKind::Text,
        };
        kind.named(&column.name)
    }

    /// The cells at `rows`, which ascend.
    pub fn cells(&self, rows: &[usize]) -> io::Result<OutputCells<'static>> {
        let (table, column) = (&*self.table, self.column);
        let vector = |chunk: &Chunk, row: usize| match chunk.cells(column) {
            Cells::Vectors { width, values } => values[row * width..][..width].to_vec(),
            _ => Vec::new(),
        };
        let filled = |text: String| (!text.is_empty()).then(|| text.into());
        match self.heading().kind {
            OutputKind::Number | OutputKind::Integer => {
                numbers_at(table, column, rows).map(OutputCells::Numbers)
            }
            OutputKind::Vector => table.cells_at(column, rows, vector).map(OutputCells::Vectors),
            OutputKind::Text => texts_at(table, column, rows)
                .map(|texts| OutputCells::Text(texts.into_iter().map(filled).collect())),
        }
        .map_err(io::Error::other)
    }
}

/// The columns of `table` that `patterns` name. A key such as `007` must not come back as `7`, nor `NA` as nothing. So
/// where cells have lost their spellings, `read_verbatim` is asked to read `sources` again with those columns as text.
pub fn kept_columns(
    table: &Arc<Table>,
    patterns: &[String],
    sources: &[Source],
    read_verbatim: impl FnOnce(Vec<String>) -> Result<Arc<Table>>,
) -> Result<Vec<CopiedColumn>> {
    let matches = resolve(&table.names().collect::<Vec<_>>(), patterns, "column")?;
    let named = (0..matches.len()).filter(|&column| matches[column] != Match::No);
    let mut kept: Vec<_> = named.map(|column| CopiedColumn::new(table, column)).collect();
    let is_piped = sources
        .iter()
        .any(|source| matches!(source, Source::Path(path) if !path.is_file() && !path.is_dir()));
    let is_respelled = |kept: &CopiedColumn| {
        let column = &table.columns[kept.column];
        // A word for a missing value seldom is a key, so it is no reason to refuse a pipe.
        (column.kind == Kind::Number && column.loses_spellings)
            || (column.has_missing_word && column.profile.missing > 0 && !is_piped)
    };
    let respelled: Vec<String> =
        kept.iter().filter(|kept| is_respelled(kept)).map(|kept| kept.name().into()).collect();
    let Some(example) = respelled.first() else { return Ok(kept) };
    if is_piped {
        refuse!(
            File,
            "a named pipe cannot be read again to keep '{example}' as it is written; use standard input"
        );
    }
    let again = read_verbatim(respelled)?;
    if again.rows() != table.rows() {
        refuse!(File, "{} changed while it was being read", table.name);
    }
    for kept in kept.iter_mut().filter(|kept| is_respelled(kept)) {
        *kept = CopiedColumn::new(&again, names::find(again.names(), kept.name(), "column")?);
    }
    Ok(kept)
}
