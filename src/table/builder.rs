//! Turns one column's cells into stored values under its parser, and all_stats them on the way.

use std::borrow::Cow;

use foldhash::HashMap;
use polars_buffer::Buffer;

use super::cell::{self, Cell, date, missing, number};
use super::chunk::{ColumnChunk, Levels, MISSING};
use super::parser::{CellStats, ColumnParser};
use super::profile::NumberSummary;

/// One column of one chunk.
#[derive(Debug)]
pub struct ParsedColumn {
    pub values: ColumnChunk,
    pub stats: CellStats,
}

pub struct ColumnBuilder<'a> {
    parser: &'a ColumnParser,
    stats: CellStats,
    numbers: Vec<f64>,
    text: Option<Box<Dictionary<'a>>>,
}

#[derive(Default)]
struct Dictionary<'a> {
    /// Both as written and as cleaned, so that a cell seen before needs no cleaning.
    known: HashMap<Cow<'a, str>, u32>,
    levels: Levels,
    codes: Vec<u32>,
}

impl ParsedColumn {
    /// From numbers that a library has parsed, with NaN for nulls. They are copied only if some must become missing.
    pub fn from_numbers(mut values: Buffer<f64>, mut stats: CellStats, parser: &ColumnParser) -> Self {
        let named = parser.missing_numbers();
        stats.summary = NumberSummary::of(&values);
        let infinite = stats.summary.missing > 0 && values.iter().any(|value| value.is_infinite());
        if infinite || !named.is_empty() {
            let is_missing = |value: &f64| value.is_infinite() || named.contains(value);
            values = values.iter().map(|value| if is_missing(value) { f64::NAN } else { *value }).collect();
            stats.summary = NumberSummary::of(&values);
        }
        stats.numbers = stats.summary.filled;
        Self { values: ColumnChunk::Numbers(values), stats }
    }
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(parser: &'a ColumnParser, rows: usize) -> Self {
        let text = parser
            .text
            .then(|| Box::new(Dictionary { codes: Vec::with_capacity(rows), ..Default::default() }));
        Self {
            parser,
            stats: CellStats::default(),
            numbers: Vec::with_capacity(if parser.text { 0 } else { rows }),
            text,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell<'a>, line: usize) {
        match (&mut self.text, cell) {
            (None, Cell::Number(value)) => self.numbers.push(value),
            (None, Cell::Text(text)) => {
                let text = cell::trim(&text);
                let is_missing = text.is_empty() || self.parser.is_missing_code(text);
                self.numbers.push(if is_missing {
                    f64::NAN
                } else {
                    self.stats.read(text, 1, line, self.parser)
                });
            }
            (Some(dictionary), cell) => {
                let text = match cell {
                    Cell::Text(text) => text,
                    Cell::Number(value) => number::spell(value).into(),
                };
                let code = dictionary.code(text, self.parser, &mut self.stats);
                dictionary.codes.push(code);
            }
        }
    }

    pub fn finish(self) -> ParsedColumn {
        let Self { parser, mut stats, mut numbers, text } = self;
        let Some(dictionary) = text else {
            numbers.shrink_to_fit();
            return ParsedColumn::from_numbers(numbers.into(), stats, parser);
        };
        let Dictionary { mut levels, codes, .. } = *dictionary;
        for (level, count) in levels.iter().zip(levels.counts(&codes)) {
            // No spelling of a date is also one of a number, and dates are the cheaper to rule out.
            if !parser.duration && date::read(level).is_some() {
                stats.see_date(level, count);
            } else {
                numbers.push(stats.read(level, count, 0, parser));
            }
        }
        stats.summary = NumberSummary::of(&numbers);
        levels.text.shrink_to_fit();
        levels.ends.shrink_to_fit();
        ParsedColumn { values: ColumnChunk::text(codes, levels), stats }
    }
}

impl<'a> Dictionary<'a> {
    fn code(&mut self, text: Cow<'a, str>, parser: &ColumnParser, stats: &mut CellStats) -> u32 {
        if let Some(&code) = self.known.get(&*text) {
            return code;
        }
        let level = cell::clean(&text);
        let code = if level != text {
            self.code(level.into_owned().into(), parser, stats)
        } else {
            stats.see_level(&level);
            if is_missing(&level, parser) { MISSING } else { self.levels.push(&level) }
        };
        if self.known.len() == 100 && self.codes.len() < 110 {
            // So far all differ, as identifiers and times do.
            self.known.reserve(self.codes.capacity());
        }
        self.known.insert(text, code);
        code
    }
}

fn is_missing(level: &str, parser: &ColumnParser) -> bool {
    let named = parser.missing_numbers();
    let spelled_as_gap = match level {
        "" | "?" => true,
        "NA" if parser.keeps_na => false,
        _ if parser.codes => missing::in_numbers(level),
        _ => !parser.nominal && missing::in_text(level),
    };
    spelled_as_gap
        || parser.is_missing_code(level)
        || (!named.is_empty()
            && number::read(level).is_some_and(|number| named.contains(&number.value(parser.mark))))
}
