//! How each column is read. A column's parser is inferred from its first rows, checked against the statistics of all
//! its rows, and revised if it was wrong. So a column's kind comes from the whole column.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cell::missing::{self, MissingCodes};
use super::cell::number::{self, DecimalMark, ParsedNumber};
use super::cell::{duration, parse_truth};
use super::date_style::DateStyle;
pub use super::stats::CellStats;

/// What a column's cells are read as. Saved models hold this.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "as", rename_all = "kebab-case")]
pub enum ReadAs {
    Number {
        /// Written after every number, and dropped.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        unit: Option<Box<str>>,
    },
    /// Lengths of time, in seconds.
    Duration,
    /// Numbers that name things, and so are kept as they are spelled.
    Codes,
    Text {
        /// `NA` is a level, and not a missing value.
        keeps_na: bool,
    },
    /// Dates and times, which are stored as they are spelled.
    Date(DateStyle),
    Vector {
        width: usize,
    },
}

impl Default for ReadAs {
    fn default() -> Self {
        Self::Number { unit: None }
    }
}

/// What decides a column's kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DecidedBy {
    #[default]
    Cells,
    /// The file declares the column to be categories, whatever they spell.
    File,
    /// The fit read the column this way, or the user wants its spellings kept.
    Caller,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnParser {
    pub read_as: ReadAs,
    pub decided_by: DecidedBy,
    /// Settles spellings such as `1,234`.
    pub mark: DecimalMark,
    pub missing_codes: Option<Arc<MissingCodes>>,
    /// The mark with which the fit read this column.
    pub fitted_mark: Option<DecimalMark>,
    /// The fit is a model of version 1.
    pub raw_units: bool,
    /// Only an empty cell is missing.
    pub is_verbatim: bool,
}

impl ColumnParser {
    pub fn new(read_as: ReadAs) -> Self {
        Self { read_as, ..Self::default() }
    }

    /// Starts a column as text. It becomes numbers if its cells turn out to be.
    pub fn text() -> Self {
        Self::new(ReadAs::Text { keeps_na: false })
    }

    /// For a column that its file declares to be categories, whatever they spell.
    pub fn declared_text() -> Self {
        Self { decided_by: DecidedBy::File, ..Self::text() }
    }

    pub fn vector(width: usize) -> Self {
        Self::new(ReadAs::Vector { width })
    }

    pub fn vector_width(&self) -> Option<usize> {
        if let ReadAs::Vector { width } = self.read_as { Some(width) } else { None }
    }

    /// Whether the column is a plain number to a model of version 1. Such a model knew `45%` as 45, and a duration in a
    /// workbook or an Arrow file in the unit that the file stores.
    pub fn keeps_raw_units(&self) -> bool {
        self.raw_units && matches!(self.read_as, ReadAs::Number { .. })
    }

    /// Whether the cells are stored as text.
    pub fn is_text(&self) -> bool {
        matches!(self.read_as, ReadAs::Text { .. } | ReadAs::Codes | ReadAs::Date(_))
    }

    /// The numbers that the user has declared to mean "missing".
    pub fn missing_numbers(&self) -> &[f64] {
        self.missing_codes.as_ref().map_or(&[], |codes| codes.numbers())
    }

    #[inline]
    pub fn is_missing_code(&self, cell: &str) -> bool {
        self.missing_codes.as_ref().is_some_and(|codes| codes.has_word(cell))
    }

    /// Whether a cleaned cell of a text column stands for a missing value.
    pub fn is_missing_level(&self, level: &str) -> bool {
        if self.is_verbatim {
            return level.is_empty();
        }
        let spelled_as_missing = match (level, &self.read_as) {
            ("" | "?", _) => true,
            ("NA", ReadAs::Text { keeps_na: true }) => false,
            (_, ReadAs::Codes) => missing::in_numbers(level),
            _ => self.decided_by != DecidedBy::File && missing::in_text(level),
        };
        let numbers = self.missing_numbers();
        let is_code = |number: ParsedNumber| numbers.contains(&number.value(self.mark));
        spelled_as_missing
            || self.is_missing_code(level)
            || (!numbers.is_empty() && number::read(level).is_some_and(is_code))
    }

    /// The number in a trimmed cell, or NaN. It is counted `copies` times in `stats`.
    #[inline]
    pub fn read_number(&self, cell: &str, copies: usize, line: usize, stats: &mut CellStats) -> f64 {
        if cell.is_empty() || self.is_missing_code(cell) {
            return f64::NAN;
        }
        let bare = match &self.read_as {
            ReadAs::Number { unit: Some(unit) } => cell.strip_suffix(&**unit).map_or(cell, str::trim_end),
            ReadAs::Number { .. } if self.raw_units => cell.trim_matches(['%', ' ']),
            _ => cell,
        };
        let Some(number) = number::read(bare).or_else(|| self.read_other_form(cell, copies, stats)) else {
            if let Some(limit) = number::limit(bare)
                && let Some(number) = number::read(limit)
            {
                stats.see_limit(cell, copies, line);
                stats.see_number(number, limit, copies, line);
                return number.value(self.mark);
            }
            if !missing::in_numbers(cell) {
                stats.see_odd(cell, copies, line);
            }
            return f64::NAN;
        };
        stats.see_number(number, bare, copies, line);
        number.value(self.mark)
    }

    /// A duration or, in a column that must be numbers, `true` or `false`.
    fn read_other_form(&self, cell: &str, copies: usize, stats: &mut CellStats) -> Option<ParsedNumber> {
        let value = match (&self.read_as, self.decided_by) {
            (ReadAs::Duration, _) => duration::read(cell).inspect(|_| stats.see_duration(copies)),
            (_, DecidedBy::Caller) => parse_truth(cell),
            _ => None,
        };
        value.map(ParsedNumber::Unmarked)
    }

    /// Gives the column the kind that its statistics show. Returns true if the cells must be read again.
    pub fn revise_kind(&mut self, stats: &CellStats) -> bool {
        let text = ReadAs::Text { keeps_na: stats.na_is_a_region() };
        let read_as = match (self.decided_by, stats.is_text()) {
            _ if self.vector_width().is_some() => return false,
            (DecidedBy::Cells, _) if stats.are_durations() => ReadAs::Duration,
            (DecidedBy::File, _) | (DecidedBy::Cells, Some(true)) => text,
            (DecidedBy::Cells, Some(false)) if self.is_text() => ReadAs::default(),
            _ => return false,
        };
        std::mem::replace(&mut self.read_as, read_as) != self.read_as
    }

    /// Whether the rows so far show a column that began as text to be numbers. Months such as `10.2010` show nothing.
    pub fn turns_out_numbers(&self, stats: &CellStats) -> bool {
        self.is_text()
            && self.decided_by == DecidedBy::Cells
            && stats.is_text() == Some(false)
            && stats.dates().cells == 0
    }

    /// Returns true if the cells must be read again.
    pub fn revise_mark(&mut self, stats: &CellStats, mark: DecimalMark) -> bool {
        let matters = !self.is_text() && stats.ambiguous().is_some();
        std::mem::replace(&mut self.mark, mark) != mark && matters
    }
}
