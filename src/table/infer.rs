//! Infers how to read a column from its first cells.

use foldhash::HashSet;

use super::builder::ColumnBuilder;

use super::cell::{Cell, date, missing, number, vector};
use super::parser::{ColumnParser, ReadAs};
use super::stats::MarkVotes;
use super::vector::common_width;

/// Up to this many distinct values, such as `36 months` and `60 months`, are categories and not measurements.
pub const MOST_CATEGORIES: usize = 10;

/// A first parser for a column, with what the spellings of its first cells showed.
#[derive(Debug, Clone, Default)]
pub struct InferredType {
    pub parser: ColumnParser,
    pub votes: MarkVotes,
    pub has_numbers: bool,
}

pub fn infer_type<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> InferredType {
    let attempt = |mut parser: ColumnParser| {
        let mut builder = ColumnBuilder::new(&parser, cells.size_hint().0);
        cells.clone().for_each(|cell| builder.push(cell, 0));
        let stats = builder.finish().stats;
        parser.revise_kind(&stats);
        InferredType { parser, votes: stats.votes, has_numbers: stats.numbers > 0 }
    };
    let plain = attempt(ColumnParser::default());
    if !plain.parser.is_text() {
        // Months such as `10.2010` pass for numbers. Read as text, the whole column will show which they are.
        let is_month = |cell: Cell| matches!(&cell, Cell::Text(text) if missing::in_numbers(text) || date::read(text).is_some());
        let may_be_months = plain.has_numbers && cells.clone().all(is_month);
        return if may_be_months { InferredType { parser: ColumnParser::text(), ..plain } } else { plain };
    }
    let filled: HashSet<String> = cells
        .clone()
        .map(|cell| cell.text().into_owned())
        .filter(|text| !missing::in_numbers(text))
        .collect();
    if let Some(width) = vector_width(&filled) {
        return InferredType { parser: ColumnParser::vector(width), ..InferredType::default() };
    }
    if let Some(read_as) = measurement(&filled) {
        let measured = attempt(ColumnParser::new(read_as));
        if !measured.parser.is_text() {
            return measured;
        }
    }
    attempt(plain.parser)
}

/// The width of the vectors, if the distinct cells are mostly vectors.
fn vector_width(cells: &HashSet<String>) -> Option<usize> {
    let (mut lengths, mut elements, mut whole) = (Vec::new(), Vec::new(), true);
    for cell in cells {
        if vector::read(cell, &mut elements).is_some() {
            lengths.push(elements.len());
            whole &= elements.iter().all(|element| element.is_nan() || element.fract() == 0.0);
        }
    }
    if lengths.len() * 2 <= cells.len() {
        return None;
    }
    common_width(&lengths, whole)
}

/// How to read distinct cells that are all numbers with one unit.
fn measurement(cells: &HashSet<String>) -> Option<ReadAs> {
    if cells.len() <= MOST_CATEGORIES {
        return None;
    }
    let unit = number::unit(cells.iter().next()?)?;
    let is_shared = cells.iter().all(|cell| number::unit(cell) == Some(unit));
    is_shared.then(|| ReadAs::Number { unit: Some(unit.into()) })
}
