//! Infers how to read a column from its first cells.

use foldhash::HashSet;

use super::builder::ColumnBuilder;
use super::cell::number::{self, DecimalMark};
use super::cell::{Cell, date, duration, missing};
use super::parser::{ColumnParser, ReadAs};
use super::stats::MarkVotes;

/// Up to this many distinct values, such as `36 months` and `60 months`, are categories and not measurements.
pub const MOST_CATEGORIES: usize = 10;

/// A first parser for a column, with what the spellings of its first cells showed.
#[derive(Debug, Clone, Default)]
pub struct InferredType {
    pub parser: ColumnParser,
    pub votes: MarkVotes,
    pub has_numbers: bool,
    pub zero_padded: bool,
}

pub fn infer_type<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> InferredType {
    let attempt = |mut parser: ColumnParser| {
        let mut builder = ColumnBuilder::new(&parser, cells.size_hint().0);
        cells.clone().for_each(|cell| builder.push(cell, 0));
        let stats = builder.finish().stats;
        parser.revise(&stats, DecimalMark::Point);
        InferredType {
            parser,
            votes: stats.votes,
            has_numbers: stats.numbers > 0,
            zero_padded: stats.zero_padded,
        }
    };
    let plain = attempt(ColumnParser::default());
    if !plain.parser.is_text() {
        return plain;
    }
    let filled = cells.clone().map(|cell| cell.text().into_owned()).filter(|text| !missing::in_numbers(text));
    if let Some(read_as) = measurement(&filled.collect()) {
        let measured = attempt(ColumnParser::new(read_as));
        if !measured.parser.is_text() {
            return measured;
        }
    }
    attempt(plain.parser)
}

/// How to read distinct cells that are all durations, or all numbers with one unit.
fn measurement(cells: &HashSet<String>) -> Option<ReadAs> {
    if cells.len() <= MOST_CATEGORIES {
        return None;
    }
    if cells.iter().all(|cell| duration::read(cell).is_some()) {
        let could_be_times_of_day = cells.iter().all(|cell| date::read(cell).is_some());
        return (!could_be_times_of_day).then_some(ReadAs::Duration);
    }
    let unit = number::unit(cells.iter().next()?)?;
    let is_shared = cells.iter().all(|cell| number::unit(cell) == Some(unit));
    is_shared.then(|| ReadAs::Number { unit: Some(unit.into()) })
}
