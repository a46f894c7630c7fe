//! A first parser for a column, from its first cells.

use foldhash::HashSet;

use super::builder::ColumnBuilder;
use super::cell::number::{self, DecimalMark};
use super::cell::{Cell, date, duration, missing};
use super::parser::{ColumnParser, MarkVotes};

#[derive(Debug, Clone, Default)]
pub struct InferredType {
    pub parser: ColumnParser,
    pub votes: MarkVotes,
    pub has_numbers: bool,
    pub padded: bool,
}

/// The parser that fits a column's first cells.
pub fn infer_type<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> InferredType {
    let attempt = |mut parser: ColumnParser| {
        let mut builder = ColumnBuilder::new(&parser, cells.size_hint().0);
        cells.clone().for_each(|cell| builder.push(cell, 0));
        let stats = builder.finish().stats;
        parser.revise(&stats, DecimalMark::Point);
        InferredType { parser, votes: stats.votes, has_numbers: stats.numbers > 0, padded: stats.padded }
    };
    let plain = attempt(ColumnParser::default());
    if !plain.parser.text {
        return plain;
    }
    if are_durations(cells.clone()) {
        return attempt(ColumnParser { duration: true, ..ColumnParser::default() });
    }
    let measured = shared_unit(cells.clone())
        .map(|unit| attempt(ColumnParser { unit: Some(unit), ..ColumnParser::default() }));
    measured.filter(|guess| !guess.parser.text).unwrap_or_else(|| attempt(plain.parser))
}

/// Lengths of time, of which some cannot be a time of day, and too many to be categories.
fn are_durations<'a>(cells: impl Iterator<Item = Cell<'a>>) -> bool {
    let filled = cells.map(|cell| cell.text().into_owned()).filter(|text| !missing::in_numbers(text));
    let distinct: Option<HashSet<_>> = filled.map(|text| duration::read(&text).map(|_| text)).collect();
    distinct.is_some_and(|all| all.len() > 10 && all.iter().any(|text| date::read(text).is_none()))
}

/// The one unit after all of a column's numbers, if they vary too much to be categories such as `36 months`.
fn shared_unit<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Option<Box<str>> {
    let (mut shared, mut distinct) = (None, HashSet::default());
    for cell in cells {
        let text = cell.text();
        if !missing::in_numbers(&text) {
            let unit = number::unit(&text)?;
            (**shared.get_or_insert_with(|| Box::<str>::from(unit)) == *unit).then_some(())?;
            distinct.insert(text.into_owned());
        }
    }
    shared.filter(|_| distinct.len() > 10)
}
