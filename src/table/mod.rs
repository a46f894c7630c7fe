//! Files and pipes to typed column chunks. Knows nothing of labels or statistics.

mod options;

use std::ops::Range;
use std::sync::Arc;

pub use options::{NaRule, ReadOptions, Separator, Source};

use crate::{Result, Task};

/// The code of a gap in [`Cells::Text`].
pub const GAP: u32 = u32::MAX;

/// Reads one table from the sources, which must share their columns. Past `memory` bytes, chunks spill to disk.
pub fn read(_sources: &[Source], _options: &ReadOptions, _memory: u64, _task: &Task) -> Result<Table> {
    todo!()
}

/// The default memory budget: a share of what the machine or its cgroup allows.
pub fn default_memory() -> u64 {
    todo!()
}

/// A cell's number as the reader would take it with a decimal point; `None` for anything else.
pub fn parse_number(_cell: &str) -> Option<f64> {
    todo!()
}

/// An ISO date or time, in the units of [`Table::instants`].
pub fn parse_instant(_cell: &str) -> Option<f64> {
    todo!()
}

#[derive(Debug)]
pub struct Table {
    /// The name to show, such as `sales.csv` or `a.csv and 2 more`.
    pub name: String,
    /// Names are unique and never empty.
    pub columns: Vec<Column>,
    pub reading: Reading,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    /// The header had no name for it (an index column of pandas or R); false in a file without a header.
    pub unnamed: bool,
    pub kind: Kind,
    pub profile: Profile,
}

/// Numbers are stored as [`Cells::Numbers`], all other kinds as [`Cells::Text`]. Booleans are text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Text,
    Date,
    Empty,
}

/// A summary of a column, or of some of its rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    pub filled: usize,
    pub gaps: usize,
    /// Of numbers; 0 otherwise.
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// Every number is an integer.
    pub whole: bool,
    /// In a whole column, the rows that are exactly 1 above the row before.
    pub unit_steps: usize,
    /// Of text: up to 1,024 levels with their counts, most common first, ties by name.
    pub levels: Vec<(String, usize)>,
    /// Of text: exact up to many thousands, an estimate beyond.
    pub distinct: usize,
    /// Of text: the mean number of words in a cell.
    pub mean_words: f64,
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
    /// For each data line that was set aside as broken, how many rows of the table come before it.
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
    pub advice: String,
}

/// Some consecutive rows of every column.
#[derive(Debug)]
pub struct Chunk {}

#[derive(Debug, Clone, Copy)]
pub enum Cells<'a> {
    /// NaN is a gap; there are no infinities.
    Numbers(&'a [f64]),
    /// Codes index the chunk's own `levels`, which are trimmed; [`GAP`] is a gap.
    Text { codes: &'a [u32], levels: &'a Levels },
}

/// The distinct cells of one text column in one chunk.
#[derive(Debug)]
pub struct Levels {}

impl Levels {
    pub fn get(&self, _code: u32) -> &str {
        todo!()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        std::iter::empty()
    }
}

impl Chunk {
    pub fn cells(&self, _column: usize) -> Cells<'_> {
        todo!()
    }

    /// A cell as text, empty for a gap. `row` counts from the start of the chunk.
    pub fn text(&self, _column: usize, _row: usize) -> String {
        todo!()
    }
}

impl Table {
    pub fn rows(&self) -> usize {
        todo!()
    }

    /// The rows of each chunk. They depend on the data alone, not on threads or memory.
    pub fn chunk_rows(&self) -> &[Range<usize>] {
        todo!()
    }

    /// Free when the chunk is in memory; a spilled one is read back.
    pub fn chunk(&self, _index: usize) -> Result<Arc<Chunk>> {
        todo!()
    }

    /// A chunk of which only `columns` may be looked at; a spilled one reads no others.
    pub fn chunk_of(&self, _index: usize, _columns: &[usize]) -> Result<Arc<Chunk>> {
        todo!()
    }

    /// The profile of a column over the rows for which `keep` is true.
    pub fn profile(&self, _column: usize, _keep: &[bool]) -> Result<Profile> {
        todo!()
    }

    /// A date or number column as numbers in time order, NaN for gaps. Ambiguous dates are refused.
    pub fn instants(&self, _column: usize) -> Result<Vec<f64>> {
        todo!()
    }

    /// Where a row stands in its file, from 1: its line, its sheet row, or its place in a binary file.
    pub fn line(&self, _row: usize) -> usize {
        todo!()
    }

    /// The file that a row came from, when there are several.
    pub fn part(&self, _row: usize) -> Option<&str> {
        todo!()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// A column by name; a miss suggests the nearest.
    pub fn column(&self, name: &str) -> Result<usize> {
        crate::names::find(self.names(), name, "column")
    }
}
