//! Turns one column's cells into stored values, and gathers their statistics on the way.

use std::borrow::Borrow;

use foldhash::HashMap;
use polars_buffer::Buffer;

use super::cell::vector::{self, PrintedList};
use super::cell::{self, Cell, date, duration, missing, number};
use super::chunk::{ColumnChunk, Levels, MISSING, hash_text};
use super::parser::ColumnParser;
use super::profile::NumberSummary;
use super::stats::CellStats;
use super::vector::VectorBuilder;

/// If a chunk's first so many cells are nearly all distinct, as identifiers and times are, the rest will be too.
const DISTINCT_RUN: usize = 100;

/// One column of one chunk.
#[derive(Debug)]
pub struct ParsedColumn {
    pub values: ColumnChunk,
    pub stats: CellStats,
}

pub struct ColumnBuilder<'a> {
    parser: &'a ColumnParser,
    stats: CellStats,
    values: GrowingValues,
}

enum GrowingValues {
    Numbers(Vec<f64>),
    Text(Box<Dictionary>),
    Vectors { builder: Box<VectorBuilder>, elements: Vec<f32> },
}

#[derive(Default)]
struct Dictionary {
    /// The hashes of cells both as written and as cleaned, so that a cell seen before needs no cleaning.
    known: HashMap<u64, u32>,
    levels: Levels,
    codes: Vec<u32>,
}

impl ParsedColumn {
    /// From numbers that a library has parsed, with NaN for nulls. They are copied only if some must become missing.
    pub fn from_numbers(mut values: Buffer<f64>, mut stats: CellStats, parser: &ColumnParser) -> Self {
        let codes = parser.missing_numbers();
        stats.summary = NumberSummary::of(&values);
        let infinite = stats.summary.missing > 0 && values.iter().any(|value| value.is_infinite());
        if infinite || !codes.is_empty() {
            let is_missing = |value: &f64| value.is_infinite() || codes.contains(value);
            values = values.iter().map(|value| if is_missing(value) { f64::NAN } else { *value }).collect();
            stats.summary = NumberSummary::of(&values);
        }
        stats.numbers = stats.summary.filled;
        Self { values: ColumnChunk::Numbers(values), stats }
    }
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(parser: &'a ColumnParser, rows: usize) -> Self {
        let values = if let Some(width) = parser.vector_width() {
            GrowingValues::Vectors {
                builder: Box::new(VectorBuilder::new(width, rows)),
                elements: Vec::new(),
            }
        } else if parser.is_text() {
            GrowingValues::Text(Box::new(Dictionary {
                codes: Vec::with_capacity(rows),
                ..Default::default()
            }))
        } else {
            GrowingValues::Numbers(Vec::with_capacity(rows))
        };
        Self { parser, stats: CellStats::default(), values }
    }

    #[inline]
    pub fn push(&mut self, cell: impl Borrow<Cell<'a>>, line: usize) {
        match (&mut self.values, cell.borrow()) {
            (GrowingValues::Numbers(numbers), Cell::Number(value)) => numbers.push(*value),
            (_, Cell::Text(text)) => self.push_text(text, line),
            (_, Cell::Number(value)) => self.push_text(&number::spell(*value), line),
        }
    }

    fn push_text(&mut self, text: &str, line: usize) {
        let Self { parser, stats, values } = self;
        match values {
            GrowingValues::Numbers(numbers) => {
                numbers.push(parser.read_number(cell::trim(text), 1, line, stats))
            }
            GrowingValues::Text(dictionary) => {
                let code = dictionary.code(text, parser, stats);
                dictionary.codes.push(code);
            }
            GrowingValues::Vectors { builder, elements } => {
                let text = cell::clean(text);
                match vector::read(&text, elements) {
                    Some(PrintedList::Complete) => builder.push(elements, line),
                    Some(PrintedList::Shortened) => builder.push_shortened(line),
                    None => {
                        if !missing::in_numbers(&text) && !parser.is_missing_code(&text) {
                            stats.see_odd(&text, 1, line);
                        }
                        builder.push(&[], line);
                    }
                }
            }
        }
    }

    /// Adds missing cells until there are `rows`. False if there are more already.
    #[inline]
    pub fn pad_to(&mut self, rows: usize) -> bool {
        fn pad<T: Clone>(cells: &mut Vec<T>, length: usize, missing: T) -> bool {
            cells.resize(length.max(cells.len()), missing);
            cells.len() == length
        }
        match &mut self.values {
            GrowingValues::Numbers(numbers) => pad(numbers, rows, f64::NAN),
            GrowingValues::Text(dictionary) => pad(&mut dictionary.codes, rows, MISSING),
            GrowingValues::Vectors { builder, .. } => {
                pad(&mut builder.values, rows * builder.width, f32::NAN)
            }
        }
    }

    pub fn finish(self) -> ParsedColumn {
        match self.values {
            GrowingValues::Numbers(mut numbers) => {
                numbers.shrink_to_fit();
                ParsedColumn::from_numbers(numbers.into(), self.stats, self.parser)
            }
            GrowingValues::Text(dictionary) => dictionary.finish(self.parser, self.stats),
            GrowingValues::Vectors { builder, .. } => {
                let mut column = builder.finish();
                column.stats.merge(self.stats);
                column
            }
        }
    }
}

impl Dictionary {
    #[inline]
    fn code(&mut self, text: &str, parser: &ColumnParser, stats: &mut CellStats) -> u32 {
        let hash = hash_text(text);
        self.known.get(&hash).copied().unwrap_or_else(|| self.add(text, hash, parser, stats))
    }

    #[inline(never)]
    fn add(&mut self, text: &str, hash: u64, parser: &ColumnParser, stats: &mut CellStats) -> u32 {
        let level = cell::clean(text);
        let code = if std::ptr::eq(&*level, text) || level == text {
            stats.see_level(text);
            let is_missing = parser.is_missing_level(text);
            stats.has_missing_word |= is_missing && !text.is_empty();
            if is_missing { MISSING } else { self.levels.push(text) }
        } else {
            self.code(&level, parser, stats)
        };
        if self.known.len() == DISTINCT_RUN && self.codes.len() < DISTINCT_RUN + DISTINCT_RUN / 10 {
            self.known.reserve(self.codes.capacity());
        }
        self.known.insert(hash, code);
        code
    }

    /// Also tries each level as a date, a duration and a number, which shows whether the column should be text at all.
    fn finish(self, parser: &ColumnParser, mut stats: CellStats) -> ParsedColumn {
        let Self { mut levels, codes, .. } = self;
        let mut numbers = Vec::new();
        for (level, count) in levels.iter().zip(levels.counts(&codes)) {
            let time = date::read(level);
            if time.is_none_or(|time| time.day.is_none()) && duration::read(level).is_some() {
                stats.see_duration(count);
            } else if time.is_none() && !missing::in_numbers(level) {
                stats.see_non_date(level, count);
            }
            if let Some(time) = time {
                stats.see_date(time, count);
                if !date::is_also_number(level) {
                    stats.see_odd(level, count, 0);
                    continue;
                }
            }
            numbers.push(parser.read_number(level, count, 0, &mut stats));
        }
        stats.summary = NumberSummary::of(&numbers);
        levels.text.shrink_to_fit();
        levels.ends.shrink_to_fit();
        ParsedColumn { values: ColumnChunk::text(codes, levels), stats }
    }
}
