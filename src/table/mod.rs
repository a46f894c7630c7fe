//! Files and pipes to typed column chunks. Knows nothing of labels or statistics.
//!
//! `folder` and `input` find the bytes. A `format` opens each file and cuts it into jobs, with `grid` finding the
//! table among the lines of text and sheets. `load` runs the jobs under a `parser` for each column, `builder` and
//! `cell` read the cells, `store` keeps them, and `finish` gives the account of it all.

mod batch;
mod builder;
mod cell;
mod chunk;
mod finish;
mod folder;
mod format;
mod grid;
mod infer;
mod input;
mod limits;
mod load;
mod options;
mod parser;
mod profile;
mod read_schema;
mod schema;
mod skipped;
mod store;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub use chunk::{Cells, Chunk, Levels, MISSING};
pub use limits::default_memory;
pub use load::{read, read_further, read_with_codes};
pub use options::{NaRule, ReadOptions, Separator, Source};
pub use profile::Profile;
pub use read_schema::{ReadAs, ReadSchema};

use self::cell::date::{self, Instant};
use self::cell::number::{self, DecimalMark};
use self::profile::{NumberSummary, TextSummary};
use crate::Result;
use crate::error::refuse;
use crate::message::Message;

/// A cell's number as the reader would take it with a decimal point; `None` for anything else.
pub fn parse_number(cell: &str) -> Option<f64> {
    number::read(cell::trim(cell))
        .map(|spelled| spelled.value(DecimalMark::Point))
        .filter(|value| value.is_finite())
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub fn parse_truth(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|truth| truth as f64)
}

/// A date or time that can be read one way only, such as an ISO one, in the units of [`Table::instants`].
pub fn parse_instant(cell: &str) -> Option<f64> {
    date::read(cell::trim(cell))?.certain()
}

#[derive(Debug, Clone)]
pub struct Table {
    /// The name to show, such as `sales.csv` or `a.csv and 2 more`.
    pub name: String,
    /// Names are unique and never empty.
    pub columns: Vec<Column>,
    pub reading: Reading,
    chunk_rows: Vec<Range<usize>>,
    /// For each chunk, its place in `parts` and its lines there.
    spans: Vec<(usize, batch::ChunkLines)>,
    parts: Vec<String>,
    store: store::Store,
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
    /// The unit that most cells carry, if it is not the one that a [`ReadSchema`] expects.
    pub other_unit: Option<String>,
}

/// Numbers are stored as [`Cells::Numbers`], all other kinds as [`Cells::Text`]. Booleans are text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Text,
    Date,
    Empty,
}

/// How the table was read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// For people, in order: `("format", "delimited text")`, `("separator", "semicolon")`, and so on.
    pub facts: Vec<(&'static str, String)>,
    /// The options that would read the table this way, with every guess filled in.
    pub resolved: ReadOptions,
    /// The workbook's sheets that hold a table.
    pub sheets: Vec<String>,
    /// For each record that gave no row, being broken or all empty fields, how many rows come before it.
    pub broken: Vec<usize>,
    /// Lines and cells that were set aside or reinterpreted.
    pub notes: Vec<ReadingNote>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ReadingNote {
    /// Data was lost or a guess could be wrong, so a person should look.
    pub serious: bool,
    pub columns: Vec<String>,
    pub message: String,
    pub advice: Message,
}

impl Column {
    /// It holds numbers, even if they are being kept as codes.
    pub fn is_numeric(&self) -> bool {
        self.kind == Kind::Number || self.read_as == ReadAs::Codes
    }
}

impl Table {
    /// At least 1.
    pub fn rows(&self) -> usize {
        self.chunk_rows.last().map_or(0, |rows| rows.end)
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
            match self.chunk_of(index, &[column])?.cells(column) {
                Cells::Numbers(values) => numbers.merge(&NumberSummary::of(&kept(values, keep))),
                Cells::Text { codes, levels } => text.get_or_insert_default().add(&kept(codes, keep), levels),
            }
        }
        Ok(text.map_or_else(|| numbers.profile(), |text| text.profile()))
    }

    /// A date or number column as numbers in time order, NaN for missing. Dates are seconds since 1970, and ambiguous
    /// ones are refused.
    pub fn instants(&self, column: usize) -> Result<Vec<f64>> {
        let Column { name, kind, .. } = &self.columns[column];
        let (mut day_first, mut month_first, mut ambiguous) = (Vec::new(), Vec::new(), None);
        for index in 0..self.chunk_rows.len() {
            match self.chunk_of(index, &[column])?.cells(column) {
                Cells::Numbers(values) => day_first.extend_from_slice(values),
                Cells::Text { codes, levels } => {
                    let mut instants = Vec::new();
                    for level in levels.iter() {
                        let instant = match (kind, parse_number(level)) {
                            (Kind::Date, _) => date::read(level),
                            // Nanosecond counts are too long to be kept as numbers.
                            (_, count @ Some(_)) => Some(Instant { day_first: count, month_first: count }),
                            _ => refuse!(
                                Table,
                                "column '{name}' holds neither dates nor numbers: {}",
                                skipped::quote(level)
                            ),
                        };
                        if ambiguous.is_none() && instant.is_some_and(|instant| instant.certain().is_none()) {
                            ambiguous = Some(skipped::quote(level));
                        }
                        instants.push(instant);
                    }
                    for instant in codes.iter().map(|&code| instants.get(code as usize).copied().flatten()) {
                        day_first.push(instant.and_then(|instant| instant.day_first).unwrap_or(f64::NAN));
                        month_first.push(instant.and_then(|instant| instant.month_first).unwrap_or(f64::NAN));
                    }
                }
            }
        }
        let read = |instants: &[f64]| instants.iter().filter(|instant| !instant.is_nan()).count();
        match ambiguous {
            Some(date) if read(&day_first) == read(&month_first) => {
                refuse!(
                    Table,
                    "{date} in column '{name}' could be day first or month first; write the dates as 2024-01-31"
                )
            }
            _ => Ok(if read(&month_first) > read(&day_first) { month_first } else { day_first }),
        }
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

    fn chunk_at(&self, row: usize) -> usize {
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
