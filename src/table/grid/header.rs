//! Tells headers from data by how a line compares with the lines well below it.

use foldhash::HashSet;

use super::record::{CellKind, Record};
use crate::table::cell::parse_number;

/// Only this many columns at each end are looked at. More would only slow a wide table down.
const END_COLUMNS: usize = 100;
/// A column of words has levels, and not names or free text, if at most this share of its cells are distinct.
const DISTINCT_SHARE: f64 = 2.0 / 3.0;
/// Up to this many copies of a whole line may be repeated headers. More are rows.
const MOST_REPEATED_HEADERS: usize = 4;
/// One word that no other row has may be a rare level. This many, among enough rows, are a heading.
const FEWEST_FOREIGN_WORDS: usize = 2;
const ROWS_THAT_SHOW_LEVELS: usize = 20;
/// A pattern marks a header only if fewer than one row in so many has it too.
const ROWS_PER_COINCIDENCE: usize = 10;
/// Rising whole numbers from here up look like years or wavelengths.
const SMALLEST_YEAR: f64 = 100.0;
/// This many numbers in equal steps, or in order beside another sign of a header, are no accident.
const SHORT_RUN: usize = 4;
/// This many numbers in order are no accident, even with no other sign.
const LONG_RUN: usize = 10;
/// A name counts this much in [`name_score`], where a unit counts 1.
pub const NAME_WEIGHT: usize = 4;
/// A longer cell with a slash is a name such as `height/weight`, and not a unit such as `mmol/l`.
const LONGEST_UNIT_NAME: usize = 7;
const UNITS: [&str; 32] = [
    "-", "mm", "cm", "m", "km", "in", "ft", "g", "kg", "mg", "lb", "s", "ms", "sec", "min", "h", "days",
    "years", "ml", "l", "hz", "pa", "kpa", "mmhg", "ppm", "usd", "eur", "unit", "units", "text", "float",
    "string",
];

/// The first lines that have the width of the table, and what their lower half shows of its columns.
pub struct SampleRows<'a> {
    records: &'a [&'a Record<'a>],
    pub width: usize,
    /// The columns of numbers or dates.
    values: Vec<usize>,
    /// The columns of words that repeat.
    levels: Vec<usize>,
    /// The median number of filled cells.
    filled: usize,
}

impl<'a> SampleRows<'a> {
    /// `records` all have `width` cells.
    pub fn new(records: &'a [&'a Record<'a>], width: usize) -> Self {
        let lower = &records[records.len() / 2..];
        let (mut values, mut levels) = (Vec::new(), Vec::new());
        let distinct =
            |column| records.iter().map(|record| record.cell(column)).collect::<HashSet<_>>().len();
        for column in (0..width).filter(|&column| column < END_COLUMNS || column + END_COLUMNS >= width) {
            let count =
                |shape| lower.iter().filter(|record| CellKind::of(record.cell(column)) == shape).count();
            match (count(CellKind::Value), count(CellKind::Word)) {
                (0, 0) => {}
                (value, word) if value > 2 * word => values.push(column),
                _ if distinct(column) as f64 <= DISTINCT_SHARE * records.len() as f64 => levels.push(column),
                _ => {}
            }
        }
        let mut filled: Vec<usize> = lower.iter().map(|record| record.filled().count()).collect();
        filled.sort_unstable();
        Self { records, width, values, levels, filled: filled.get(filled.len() / 2).copied().unwrap_or(0) }
    }

    /// The record has over half as many filled cells as a usual row.
    pub fn is_full(&self, record: &Record) -> bool {
        record.filled().count() * 2 > self.filled
    }

    pub fn is_data(&self, record: &Record) -> bool {
        if record.cells.len() != self.width || !self.is_full(record) {
            return false;
        }
        let (values, words) = (self.count(record, CellKind::Value), self.count(record, CellKind::Word));
        let familiar = || self.levels.iter().filter(|&&column| self.recurs(record, column)).count();
        // A column may be named after one of its own levels, as `spam` is.
        let names_all = words > 0 && words == self.values.len() && record.line == self.records[0].line;
        values > words || (words <= values.max(1) && !names_all && familiar() * 2 > self.levels.len())
    }

    /// The record has words, and nothing else, where the data has numbers.
    pub fn is_wordy(&self, record: &Record) -> bool {
        self.count(record, CellKind::Word) > 0
            && self.count(record, CellKind::Value) == 0
            && !self.is_data(record)
    }

    /// Whether a line under the names holds units, types or further headings. It has no number where the rows have
    /// numbers, and its words are not among their levels. After one such line, a mostly empty one is another.
    pub fn is_subheading(&self, record: &Record, follows_one: bool) -> bool {
        if record.cells.len() > self.width || self.count(record, CellKind::Value) > 0 || self.is_data(record)
        {
            return false;
        }
        let words = self.levels.iter().filter(|&&column| CellKind::of(record.cell(column)) == CellKind::Word);
        let (familiar, foreign): (Vec<usize>, Vec<usize>) =
            words.partition(|&&column| self.recurs(record, column));
        if record.cells.len() == self.width && self.count(record, CellKind::Word) > 0 {
            return familiar.len() * 2 <= self.levels.len();
        }
        let stands_out = foreign.len() >= FEWEST_FOREIGN_WORDS && self.records.len() >= ROWS_THAT_SHOW_LEVELS;
        familiar.is_empty()
            && record.has_no_values()
            && (stands_out || (follows_one && !self.is_full(record)))
    }

    /// Whether a line has no number, and a word under each of several empty names, as a survey's choices stand under
    /// their question. Those words may well be their columns' levels.
    pub fn completes_names(&self, names: &Record, record: &Record) -> bool {
        let unnamed = || (1..self.width).filter(|&column| names.cell(column).is_empty());
        let words = unnamed().filter(|&column| CellKind::of(record.cell(column)) == CellKind::Word).count();
        let is_unlike_rows = self.has_values()
            || self
                .levels
                .iter()
                .any(|&column| !record.cell(column).is_empty() && !self.recurs(record, column));
        words >= FEWEST_FOREIGN_WORDS
            && words == unnamed().count()
            && record.has_no_values()
            && is_unlike_rows
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// Names that are numbers, such as years, wavelengths or pandas' 0, 1, 2: they run in order, unlike the data.
    pub fn is_numeric_header(&self, record: &Record) -> bool {
        let numbers = |record: &Record| -> Vec<f64> {
            self.values.iter().filter_map(|&column| parse_number(record.cell(column))).collect()
        };
        let ordered = |run: &[f64]| run.is_sorted_by(|a, b| a < b) || run.is_sorted_by(|a, b| a > b);
        let stepped = |run: &[f64]| run.windows(3).all(|w| w[1] - w[0] == w[2] - w[1]) && ordered(run);
        let is_rare = |test: &dyn Fn(&[f64]) -> bool| {
            let others = self.records.iter().filter(|other| other.cells != record.cells);
            others.filter(|other| test(&numbers(other))).count() * ROWS_PER_COINCIDENCE < self.records.len()
        };
        let run = numbers(record);
        let unnamed_first =
            record.cell(0).is_empty() && self.records.iter().skip(1).all(|row| !row.cell(0).is_empty());
        let stands_out = unnamed_first
            || self.count(record, CellKind::Word) > 0
            || self.levels.iter().any(|&column| !self.recurs(record, column));
        let years =
            |run: &[f64]| run.is_sorted_by(|a, b| a < b) && run.iter().all(|value| value.fract() == 0.0);
        match run.len() {
            0 | 1 => false,
            _ if stands_out && years(&run) && run[0] >= SMALLEST_YEAR && is_rare(&years) => true,
            2 => stands_out && run[1] - run[0] == 1.0 && run[0].fract() == 0.0,
            length if stepped(&run) => {
                (stands_out || length >= SHORT_RUN || run == [0.0, 1.0, 2.0]) && is_rare(&stepped)
            }
            length => {
                ordered(&run)
                    && (length >= LONG_RUN || (stands_out && length >= SHORT_RUN))
                    && is_rare(&ordered)
            }
        }
    }

    fn count(&self, record: &Record, shape: CellKind) -> usize {
        self.values.iter().filter(|&&column| CellKind::of(record.cell(column)) == shape).count()
    }

    /// The same word stands in that column of another line. A few copies of the whole line may be repeated headers.
    fn recurs(&self, record: &Record, column: usize) -> bool {
        let cell = record.cell(column);
        let mut alike = self.records.iter().filter(|other| other.cell(column) == cell);
        !cell.is_empty()
            && (alike.clone().count() > MOST_REPEATED_HEADERS
                || alike.any(|other| other.cells != record.cells))
    }
}

/// How much a line looks like column names: its distinct cells, with units counting for little.
pub fn name_score(record: &Record) -> usize {
    let is_unit = |cell: &str| {
        cell.starts_with(['(', '[', '{', '°', '%'])
            || (cell.len() <= LONGEST_UNIT_NAME
                && (cell.contains('/') || UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(cell))))
    };
    record
        .filled()
        .collect::<HashSet<_>>()
        .into_iter()
        .map(|cell| if is_unit(cell) { 1 } else { NAME_WEIGHT })
        .sum()
}
