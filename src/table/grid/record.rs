//! A line as cleaned cells, and what those cells look like.

use std::borrow::Cow;

use crate::table::cell::{self, Cell, date, missing, number, vector};

/// More cells than a note has room to quote.
const CELLS_QUOTED: usize = 20;
/// One or two dashes may be a missing value, but this many are a ruled line.
const SHORTEST_RULE: usize = 3;

/// A line of a file or a row of a sheet, with its cells cleaned.
#[derive(Debug, Clone, PartialEq)]
pub struct Record<'a> {
    /// From 1.
    pub line: usize,
    pub cells: Vec<Cow<'a, str>>,
}

/// What a cell says about its line being a header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellKind {
    /// Also a limit such as `<0.5`, which may be a value or a name.
    Missing,
    /// A number, a date or a vector.
    Value,
    Word,
}

impl CellKind {
    pub fn of(cell: &str) -> Self {
        if number::read(cell).is_some()
            || date::read(cell).is_some()
            || vector::read(cell, &mut Vec::new()).is_some()
        {
            Self::Value
        } else if missing::in_numbers(cell) || number::limit(cell).and_then(number::read).is_some() {
            Self::Missing
        } else {
            Self::Word
        }
    }
}

impl<'a> Record<'a> {
    pub fn new(line: usize, cells: &[Cell<'a>]) -> Self {
        let clean = |cell: &Cell<'a>| match cell {
            Cell::Text(Cow::Borrowed(text)) => cell::clean(text),
            other => other.text().into_owned().into(),
        };
        Self { line, cells: cells.iter().map(clean).collect() }
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| &**cell).filter(|cell| !cell.is_empty())
    }

    /// The line after this record, whose cells may hold line breaks.
    pub fn next_line(&self) -> usize {
        self.line + 1 + self.filled().map(|cell| cell.matches('\n').count()).sum::<usize>()
    }

    pub fn has_no_values(&self) -> bool {
        self.filled().all(|cell| CellKind::of(cell) != CellKind::Value)
    }

    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| is_filler(cell))
    }

    pub fn is_comment(&self) -> bool {
        is_comment(self.cell(0))
    }

    pub fn text(&self) -> String {
        self.filled().take(CELLS_QUOTED).collect::<Vec<_>>().join(" ")
    }
}

/// Empty, or part of a ruled line or a code fence.
pub fn is_filler(cell: &str) -> bool {
    cell.is_empty()
        || (cell.len() >= SHORTEST_RULE && cell.bytes().all(|byte| b"-=+:".contains(&byte)))
        || cell.starts_with("```")
}

pub fn is_comment(start: &str) -> bool {
    start.starts_with("//") || (start.starts_with('#') && !missing::in_text(start))
}

/// The most common of the widths over 1, and its count.
pub fn usual_width(widths: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    widths.filter(|&width| width > 1).for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
