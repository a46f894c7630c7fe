//! A table that has been read: its columns, its chunks, and where each row came from.

use std::ops::Range;
use std::sync::Arc;

use super::batch::ChunkLines;
use super::chunk::{Cells, Chunk};
use super::profile::{DistinctNumbers, NumberSummary, Profile, TextSummary};
use super::store::Store;
use super::{ReadAs, Reading};
use crate::Result;
use crate::budget::TableSize;

#[derive(Debug, Clone)]
pub struct Table {
    /// The name to show, such as `sales.csv` or `a.csv and 2 more`.
    pub name: String,
    /// Names are unique and never empty.
    pub columns: Vec<Column>,
    pub reading: Reading,
    pub(super) chunk_rows: Vec<Range<usize>>,
    /// For each chunk, its place in `parts` and its lines there.
    pub(super) spans: Vec<(usize, ChunkLines)>,
    /// The names of the files that were stacked.
    pub(super) parts: Vec<String>,
    pub(super) store: Store,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    /// The header had no name for it (an index column of pandas or R); false in a file without a header.
    pub unnamed: bool,
    pub kind: Kind,
    pub profile: Profile,
    pub read_as: ReadAs,
    /// Its numbers may not tell its cells apart or spell them, as with `V58`, `01` or `1.10`.
    pub loses_spellings: bool,
    /// It is text, of which some, such as `NA`, was taken for a missing value.
    pub has_missing_word: bool,
    /// The unit that most cells carry, if it is not the one that a [`ReadSchema`](super::ReadSchema) expects.
    pub other_unit: Option<String>,
    /// Most of its filled cells spell numbers, whatever its kind.
    pub(super) mostly_numbers: bool,
    /// In a column of numbers, the first few words, which count as missing.
    pub(super) odd_cells: Vec<String>,
}

/// Numbers are stored as [`Cells::Numbers`], vectors as [`Cells::Vectors`], and all other kinds as [`Cells::Text`]. Booleans are text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Text,
    Date,
    Vector,
    Empty,
}

impl Column {
    /// A column that no file holds, as it is before its cells have been profiled.
    pub(super) fn made(name: &str, kind: Kind) -> Self {
        let read_as = if kind == Kind::Number {
            ReadAs::Number { unit: None }
        } else {
            ReadAs::Text { keeps_na: true }
        };
        let profile = Profile::default();
        Self {
            name: name.into(),
            unnamed: false,
            kind,
            profile,
            read_as,
            loses_spellings: false,
            has_missing_word: false,
            other_unit: None,
            mostly_numbers: kind == Kind::Number,
            odd_cells: Vec::new(),
        }
    }
    /// Takes the profile of cells that have changed. Text of which nothing is left is an empty column.
    pub(super) fn set_profile(&mut self, profile: Profile) {
        if profile.filled == 0 && matches!(self.kind, Kind::Text | Kind::Date) {
            self.kind = Kind::Empty;
        }
        self.profile = profile;
    }

    /// It holds numbers, even if they are being kept as codes.
    pub fn is_numeric(&self) -> bool {
        self.kind == Kind::Number || self.read_as == ReadAs::Codes
    }
}

impl Table {
    /// At least 1, except in a batch of rows to classify.
    pub fn rows(&self) -> usize {
        self.chunk_rows.last().map_or(0, |rows| rows.end)
    }

    pub(crate) fn memory(&self) -> TableSize {
        self.store.size()
    }

    /// The rows of each chunk. They depend on the data alone, not on threads or memory.
    pub fn chunk_rows(&self) -> &[Range<usize>] {
        &self.chunk_rows
    }

    /// Free when the chunk is in memory; a spilled one is read back.
    pub fn chunk(&self, index: usize) -> Result<Arc<Chunk>> {
        self.store.chunk(index, 0..self.columns.len())
    }

    /// A chunk of which only `columns` may be looked at; a spilled one reads no others.
    pub fn chunk_of(&self, index: usize, columns: &[usize]) -> Result<Arc<Chunk>> {
        self.store.chunk(index, columns.iter().copied())
    }

    /// The profile of a column over the rows for which `keep` is true.
    pub fn profile(&self, column: usize, keep: &[bool]) -> Result<Profile> {
        fn kept<T: Copy>(cells: &[T], keep: &[bool]) -> Vec<T> {
            cells.iter().zip(keep).filter_map(|(&cell, &keep)| keep.then_some(cell)).collect()
        }
        let (mut numbers, mut text) = (NumberSummary::default(), None::<TextSummary>);
        for (index, rows) in self.chunk_rows.iter().enumerate() {
            let keep = &keep[rows.clone()];
            match self.store.column_chunk(index, column)?.cells() {
                Cells::Numbers(values) => numbers.merge(&NumberSummary::of(&kept(values, keep))),
                Cells::Text { codes, levels } => text.get_or_insert_default().add(&kept(codes, keep), levels),
                Cells::Vectors { width, values } => {
                    for (vector, _) in values.chunks_exact(width).zip(keep).filter(|(_, keep)| **keep) {
                        numbers.merge(&NumberSummary::of_vector(vector));
                    }
                }
            }
        }
        Ok(text.map_or_else(|| numbers.profile(), |text| text.profile()))
    }

    /// The number of distinct cells: exact up to many thousands, and good to about 1% beyond. For a column of
    /// numbers the first call reads its rows, and later calls are free.
    pub fn distinct(&self, column: usize) -> Result<usize> {
        let Column { kind, profile, .. } = &self.columns[column];
        if *kind != Kind::Number {
            return Ok(profile.distinct);
        }
        if let Some(&distinct) = profile.distinct_numbers.get() {
            return Ok(distinct);
        }
        let mut distinct = DistinctNumbers::default();
        for index in 0..self.chunk_rows.len() {
            if let Cells::Numbers(values) = self.store.column_chunk(index, column)?.cells() {
                distinct.add(values);
            }
        }
        Ok(*profile.distinct_numbers.get_or_init(|| distinct.count().min(profile.filled)))
    }

    /// Every cell of a column as text; empty where it is missing.
    pub(super) fn texts(&self, column: usize) -> Result<Vec<String>> {
        let mut texts = Vec::with_capacity(self.rows());
        for (index, rows) in self.chunk_rows.iter().enumerate() {
            let values = self.store.column_chunk(index, column)?;
            texts.extend((0..rows.len()).map(|row| values.cells().text(row)));
        }
        Ok(texts)
    }

    /// The column that the file declares to hold the names of its rows.
    pub(super) fn index_column(&self) -> Option<usize> {
        let name = self.reading.index_columns.first()?;
        self.names().position(|own| own == name)
    }

    /// About the numbers in the table, to tell the larger of two.
    pub(super) fn size(&self) -> usize {
        self.rows() * self.columns.iter().map(|column| column.profile.width.max(1)).sum::<usize>()
    }

    /// Where a row stands in its file, from 1: its line, its sheet row, or its place in a binary file.
    pub fn line(&self, row: usize) -> usize {
        let chunk = self.chunk_at(row);
        self.spans[chunk].1.line(row - self.chunk_rows[chunk].start)
    }

    /// The file that a row came from, when there are several.
    pub fn part(&self, row: usize) -> Option<&str> {
        (self.parts.len() > 1).then(|| self.parts[self.spans[self.chunk_at(row)].0].as_str())
    }

    pub(super) fn chunk_at(&self, row: usize) -> usize {
        self.chunk_rows.partition_point(|rows| rows.start <= row) - 1
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// A column by name; a miss suggests the nearest.
    pub fn column(&self, name: &str) -> Result<usize> {
        crate::names::find(self.names(), name, "column")
    }
}
