//! The account of how a table was read.

use std::collections::BTreeSet;

use super::ReadOptions;
use super::grid::LineHabits;
use crate::message::Message;

/// The most files or columns that a note names.
pub const NAMES_LISTED: usize = 5;

/// How the table was read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// For people, in order: `("format", "delimited text")`, `("separator", "semicolon")`, and so on.
    pub facts: Vec<(&'static str, String)>,
    /// The options that would read the table this way, with every guess filled in.
    pub resolved: ReadOptions,
    /// The workbook's sheets that hold a table.
    pub sheets: Vec<String>,
    /// The columns that the file declares to be the names of its rows, as pandas does for its index.
    pub index_columns: Vec<String>,
    /// The header lines below the names, each with a cell for every column of the file.
    pub subheadings: Vec<Vec<String>>,
    /// For each record that gave no row, being broken or all empty fields, how many rows come before it.
    pub broken: Vec<usize>,
    /// The number columns that were read with a decimal comma.
    pub decimal_commas: BTreeSet<String>,
    /// What of the file makes no column, as a sentence.
    pub left_out: Option<String>,
    pub habits: LineHabits,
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

impl ReadingNote {
    /// A note about the table as a whole, on something that lost no data in silence.
    pub(super) fn remark(message: String, advice: impl Into<Message>) -> Self {
        Self { serious: false, columns: Vec::new(), message, advice: advice.into() }
    }
}
