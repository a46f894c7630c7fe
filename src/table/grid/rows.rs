//! Sorts the lines below the header into rows and the rest, and builds a chunk from the rows.

use super::layout::TableLayout;
use super::record::{CellKind, Record, is_comment, is_filler};
use super::short_lines::{self, LineEnds};
use crate::table::batch::{ChunkBatch, ChunkLines};
use crate::table::builder::ColumnBuilder;
use crate::table::cell::{Cell, parse_number};
use crate::table::parser::ColumnParser;
use crate::table::skipped::{SkipReason, SkippedLines};
use crate::text::counted;

/// A row of up to this many numbers can equal a header of numbers by chance.
const MOST_EQUAL_BY_CHANCE: usize = 8;

pub struct ChunkBuilder<'a> {
    layout: &'a TableLayout,
    parsers: Vec<&'a ColumnParser>,
    builders: Vec<ColumnBuilder<'a>>,
    span: ChunkLines,
    pub skipped: SkippedLines,
    /// Of the whole rows, and of the lines that were set aside as too short.
    pub line_ends: LineEnds,
}

impl<'a> ChunkBuilder<'a> {
    pub fn new(layout: &'a TableLayout, parsers: &[&'a ColumnParser], capacity: usize) -> Self {
        Self {
            layout,
            parsers: parsers.to_vec(),
            builders: parsers.iter().map(|parser| ColumnBuilder::new(parser, capacity)).collect(),
            span: ChunkLines::default(),
            skipped: SkippedLines::default(),
            line_ends: LineEnds::default(),
        }
    }

    /// Takes a line that may be anything.
    pub fn sort(&mut self, line: usize, cells: &mut Vec<Cell<'a>>) {
        let width = self.builders.len();
        while cells.len() > width && cells.last().is_some_and(Cell::is_empty) {
            cells.pop();
        }
        if cells.len() + 1 == width
            && self.layout.header_line.is_some()
            && self.layout.names[width - 1].is_empty()
        {
            cells.push(Cell::EMPTY);
        }
        if cells.iter().all(|cell| matches!(cell, Cell::Text(text) if is_filler(text.trim()))) {
            self.skipped.blank += 1;
            let is_record = width > 1 && cells.len() == width && cells.iter().all(Cell::is_empty);
            let is_blank_line = cells.len() <= 1 && cells.iter().all(Cell::is_empty);
            if is_record || (self.layout.keeps_every_line && !is_blank_line) {
                self.hold_place();
            }
        } else if let Some(reason) = self.reason(cells) {
            self.skipped.set_aside(reason, line, || Record::new(line, cells).text());
            if self.layout.keeps_every_line && reason == SkipReason::Remark {
                self.hold_place();
            }
        } else if cells.len() == width {
            self.line_ends.full += 1;
            self.line_ends.has_empty_field |= cells[width - 1].is_empty();
            self.push(line, cells);
        } else if let Some(reason) = self.lacks_only_last_fields(cells) {
            self.skipped.set_aside(reason, line, String::new);
            cells.resize(width, Cell::EMPTY);
            self.push(line, cells);
        } else {
            let is_short =
                (2..width).contains(&cells.len()) && !short_lines::is_shifted(cells, &self.parsers);
            self.line_ends.short += usize::from(is_short);
            let others =
                if self.layout.header_line.is_some() { "the header has" } else { "other lines have" };
            self.set_aside_broken(line, || {
                format!("{} where {others} {width}", counted(cells.len(), "field"))
            });
        }
    }

    /// Takes a row, with a cell for each column.
    pub fn push(&mut self, line: usize, cells: &[Cell<'a>]) {
        self.span.push(line);
        self.builders.iter_mut().zip(cells).for_each(|(builder, cell)| builder.push(cell, line));
    }

    /// Other programs count a record of empty fields as a row, so predictions must leave a place for it.
    pub fn hold_place(&mut self) {
        self.skipped.broken.push(self.span.rows);
    }

    pub fn set_aside_broken(&mut self, line: usize, fault: impl FnOnce() -> String) {
        self.skipped.set_aside_broken(line, self.span.rows, fault);
    }

    pub fn finish(self) -> ChunkBatch {
        ChunkBatch::whole(self.span, self.builders.into_iter().map(ColumnBuilder::finish), self.skipped)
    }

    /// A short line is a row if the file leaves off empty fields, or if it lacks only text, such as a remark.
    fn lacks_only_last_fields(&self, cells: &[Cell]) -> Option<SkipReason> {
        let lacking = self.parsers.get(cells.len()..)?;
        if cells.len() < 2 || short_lines::is_shifted(cells, &self.parsers) {
            None
        } else if self.layout.habits.omits_empty_fields {
            Some(SkipReason::FieldsLeftOff)
        } else {
            let lacks_text =
                self.layout.header_line.is_some() && lacking.iter().all(|parser| parser.is_text());
            lacks_text.then_some(SkipReason::Short)
        }
    }

    fn reason(&self, cells: &[Cell]) -> Option<SkipReason> {
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        let repeats = |heading: &Vec<String>| {
            let (mut cells, mut names) = (filled(), heading.iter().filter(|name| !name.is_empty()));
            names.all(|name| cells.next().is_some_and(|cell| spells(cell, name))) && cells.next().is_none()
        };
        let has_words = || {
            filled().any(|cell| CellKind::of(&cell.text()) == CellKind::Word)
                || cells.len() > MOST_EQUAL_BY_CHANCE
        };
        if self.layout.headings.iter().any(repeats) && has_words() {
            return Some(SkipReason::RepeatedHeader);
        }
        let Cell::Text(first) = &cells[0] else { return None };
        let could_be_row =
            cells.len() == self.builders.len() && (self.parsers[0].is_text() || self.layout.keeps_every_line);
        let is_title =
            || self.builders.len() > 2 && filled().nth(1).is_none() && is_sentence(&cells[0].text());
        (!could_be_row && (is_comment(first.trim_start()) || is_title())).then_some(SkipReason::Remark)
    }
}

fn spells(cell: &Cell, name: &str) -> bool {
    match cell {
        Cell::Number(value) => !name.starts_with(char::is_alphabetic) && parse_number(name) == Some(*value),
        Cell::Text(_) => cell.text() == name,
    }
}

/// Whether the text is mostly letters, unlike a row that was written with another separator.
fn is_sentence(text: &str) -> bool {
    CellKind::of(text) == CellKind::Word
        && text.matches([',', ';', '\t', '|']).count() < 2
        && text.chars().filter(|c| c.is_alphabetic()).count()
            > text.chars().filter(char::is_ascii_digit).count()
}
