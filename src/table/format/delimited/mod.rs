//! Comma-separated text and its relatives.

mod aligned;
mod plain;
mod sniff;
pub mod split;

use memchr::{memchr_iter, memrchr_iter};

use self::plain::PlainNumbers;
use self::split::{Dialect, Records};
use super::text::{TextBlock, TextFile, line_end};
use super::{FormatReader, OpenFile, Parsers};
use crate::error::refuse;
use crate::message::message;
use crate::setting::Setting;
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::cell::Cell;
use crate::table::grid::{self, ChunkBuilder, FOOTER_LINES, Record, TableLayout};
use crate::table::parser::ColumnParser;
use crate::table::skipped::SkippedLines;
use crate::table::{ReadOptions, ReadSchema, Separator, limits};
use crate::{Result, Task};

/// The layout and the kinds of column are inferred from at least this many filled lines and this many cells.
const SAMPLE_LINES: usize = 120;
const FEWEST_SAMPLE_CELLS: usize = 2400;
/// A wide table's sample stops at this many cells, once it has the few lines that tell a header from rows.
const SAMPLE_CELLS: usize = 50_000;
const FEWEST_SAMPLE_LINES: usize = 6;
/// No sample goes past this many cells.
const MOST_SAMPLE_CELLS: usize = 1_000_000;
/// A file of this name is kept away from [`PlainNumbers`], so that a test can compare the two ways of reading.
#[cfg(test)]
const FIELD_BY_FIELD: &str = "field by field";

struct Delimited {
    text: TextFile,
    dialect: Dialect,
    layout: TableLayout,
    block_size: usize,
}

pub fn open(
    text: TextFile,
    head: &str,
    options: &ReadOptions,
    fitted: Option<&ReadSchema>,
) -> Result<Option<OpenFile>> {
    let name = &text.input.name;
    if matches!(options.separator, Some(Separator::Char(c)) if !c.is_ascii() || "\"\r\n".contains(c)) {
        refuse!(Usage, "the separator must be one ASCII character, and no quote or line end");
    }
    let declared = declared_separator(head);
    let skip_rows = options.skip_rows.unwrap_or(0).max(usize::from(declared.is_some()));
    let below = if skip_rows > 0 { &text.head(skip_rows.saturating_add(1))? } else { head };
    // A quoted field may hold many lines, and the head must not end inside one.
    let whole_records = |bytes: &[u8], at: usize| {
        split::head_end(bytes, at.max(below.len().saturating_sub(1)), FEWEST_SAMPLE_LINES)
            .or_else(|| line_end(bytes, at).filter(|_| bytes.len() >= limits::LINE_BYTES / 2))
    };
    let below = if below.contains('"') {
        &text.head_until(skip_rows.saturating_add(1), whole_records)?
    } else {
        below
    };
    let separator = options.separator.or(declared).or_else(|| sniff::separator_of_new_rows(below, fitted?));
    let mut dialect = sniff::dialect(below, separator);
    let settled = &ReadOptions { separator: Some(dialect.separator), ..options.clone() };
    let mut records = sample(below, skip_rows.saturating_add(1), dialect);
    let Some(mut layout) = TableLayout::find(&records, settled, fitted) else {
        if options.skip_rows.is_some_and(|rows| rows > 0) {
            refuse!(Table, ["{name} has nothing below line {skip_rows}; lower ", Setting::SkipRows]);
        }
        return Ok(None);
    };
    limits::check_columns(name, layout.names.len())?;
    dialect.width = layout.names.len();
    if records.iter().any(|record| record.cells.len() != dialect.width) {
        // Knowing the width settles stray quotes and blanks inside aligned values.
        records = sample(below, skip_rows + 1, dialect);
        layout = TableLayout::find(&records, settled, fitted).unwrap_or(layout);
        dialect.width = layout.names.len();
    }

    if options.separator.is_none() {
        check_shape(name, &layout, &records, dialect.separator)?;
    }

    let (names, inferred) = (layout.names.clone(), layout.inferred(&records));
    let mut reading = crate::table::Reading::default();
    text.describe(&mut reading);
    reading.facts.push(("separator", separator_name(dialect.separator)));
    reading.resolved.separator = Some(dialect.separator);
    layout.describe(&mut reading);
    let skipped = layout.skipped.clone();
    let body = Delimited { block_size: text.block_size(below), text, dialect, layout };
    let separator = separator_name(dialect.separator);
    let likely_cause = message![
        "if the separator is {separator}, values that hold one need quotes; otherwise see ",
        Setting::Separator,
        " and ",
        Setting::SkipRows
    ];
    Ok(Some(OpenFile {
        skipped,
        likely_cause,
        ..OpenFile::new("delimited text", names, inferred, reading, body)
    }))
}

/// Refuses what would otherwise pass for a table of the wrong width.
fn check_shape(name: &str, layout: &TableLayout, records: &[Record], separator: Separator) -> Result<()> {
    let width = layout.names.len();
    if let Some((line, names)) = layout.misfit.filter(|_| separator != Separator::Blanks) {
        let cause = match separator {
            Separator::Char(',') if names < width => "numbers with a decimal or thousands comma need quotes",
            _ => "mend the header",
        };
        refuse!(
            Table,
            [
                "{name}, line {line}: {names} names over rows of {width} fields; {cause}, or add ",
                Setting::NoHeader
            ]
        );
    }
    let rows = || layout.rows(records).map(|row| row.cell(0));
    let hides = |mark: &char| {
        let count = layout.names[0].matches(*mark).count();
        count > 0 && rows().next().is_some() && rows().all(|cell| cell.matches(*mark).count() == count)
    };
    match [',', ';', '\t', '|', ':'].into_iter().find(|mark| width == 1 && hides(mark)) {
        Some(':') => {
            refuse!(
                Table,
                [
                    "{name} reads as one column; if colons part its fields, add ",
                    Setting::Separator.set_to(':')
                ]
            )
        }
        Some(_) => {
            refuse!(Table, "{name} reads as one column, because each whole line is in quotes; remove them")
        }
        None => Ok(()),
    }
}

/// From Excel's `sep=;` line.
fn declared_separator(head: &str) -> Option<Separator> {
    let line = head.lines().next()?.trim_matches(['"', '\r']);
    let separator = line.strip_prefix("sep=").or(line.strip_prefix("SEP="))?.chars().next()?;
    (line.len() == 5 && separator.is_ascii()).then_some(Separator::Char(separator))
}

fn separator_name(separator: Separator) -> String {
    match separator {
        Separator::Char(',') => "comma".into(),
        Separator::Char(';') => "semicolon".into(),
        Separator::Char('\t') => "tab".into(),
        Separator::Char('|') => "pipe".into(),
        Separator::Char(other) => format!("{other:?}"),
        Separator::Blanks => "blanks".into(),
    }
}

fn sample(head: &str, first_line: usize, dialect: Dialect) -> Vec<Record<'_>> {
    let (mut records, mut cells) = (Records::new(head, first_line, dialect), Vec::new());
    let (mut sample, mut lines, mut size) = (Vec::new(), 0, 0);
    while (lines < SAMPLE_LINES || size < FEWEST_SAMPLE_CELLS)
        && (size < SAMPLE_CELLS || (lines < FEWEST_SAMPLE_LINES && size < MOST_SAMPLE_CELLS))
        && let Some(line) = records.next(&mut cells)
    {
        let record = Record::new(line, &cells);
        lines += usize::from(!record.is_comment() && !record.is_blank());
        size += cells.len().max(2);
        sample.push(record);
    }
    sample
}

impl FormatReader for Delimited {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let cut = |bytes: &[u8], at| self.dialect.record_end(bytes, at);
        let blocks = self.text.blocks(self.layout.first_line, self.block_size, Some(task), cut)?;
        Ok(Box::new(blocks.map(move |block| {
            let (block, parsers) = (block?, parsers.clone());
            Ok(Box::new(move || self.read(&block, &parsers)) as ReadJob)
        })))
    }
}

impl Delimited {
    fn read(&self, block: &TextBlock, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let (mut text, mut lines) = (self.text.decode(block)?, block.lines);
        let mut foot = SkippedLines::default();
        if block.last && !self.layout.keeps_every_line {
            let end = self.set_aside_foot(text, block.first_line, &mut foot);
            lines -= memchr_iter(b'\n', &text.as_bytes()[end..]).count();
            text = &text[..end];
        }
        let mut batch = self.read_rows(text, block.first_line, lines, &self.layout, parsers);
        batch.skipped.merge(foot, 0);
        Ok(batch)
    }

    fn read_rows(
        &self,
        text: &str,
        first_line: usize,
        lines: usize,
        layout: &TableLayout,
        parsers: &[&ColumnParser],
    ) -> ChunkBatch {
        let mut rows = ChunkBuilder::new(layout, parsers, lines.min(text.len() / parsers.len()));
        let (mut records, mut cells) = (Records::new(text, first_line, self.dialect), Vec::new());
        let mut plain: Vec<_> =
            parsers.iter().map(|parser| PlainNumbers::new(parser, &self.dialect)).collect();
        #[cfg(test)]
        if self.text.input.name == FIELD_BY_FIELD {
            plain.clear();
        }
        while let (start, Some(line)) = (records.at, records.next_with(&mut plain, &mut cells)) {
            // With one column, only quotes tell an empty field from a blank line.
            if parsers.len() == 1 && text[start..].starts_with('"') && cells.iter().all(Cell::is_empty) {
                rows.hold_place();
            }
            rows.sort(line, &mut cells);
        }
        // The first lines need not show that empty fields are left off.
        if rows.line_ends.omit_empty_fields()
            && !layout.habits.omits_empty_fields
            && self.dialect.separator != Separator::Blanks
        {
            let mut layout = layout.clone();
            layout.habits.omits_empty_fields = true;
            return self.read_rows(text, first_line, lines, &layout, parsers);
        }
        let mut batch = rows.finish();
        for ((_, column), plain) in batch.columns.iter_mut().zip(&plain) {
            column.stats.votes.add(plain.as_ref().map(PlainNumbers::votes).unwrap_or_default());
        }
        batch
    }

    /// Enters the totals and blank lines that end the text in `skipped`, and gives the length of what is above them.
    fn set_aside_foot(&self, text: &str, first_line: usize, skipped: &mut SkippedLines) -> usize {
        let bytes = text.as_bytes();
        let filled = text
            .trim_end_matches(|c: char| c.is_ascii_whitespace() || c == self.dialect.separators()[0] as char);
        let wanted = FOOTER_LINES.min(SAMPLE_CELLS / self.dialect.width).max(FEWEST_SAMPLE_LINES - 1);
        let above = memrchr_iter(b'\n', filled.as_bytes()).nth(wanted);
        let start =
            above.and_then(|at| self.dialect.record_end(bytes, at).or(line_end(bytes, at))).unwrap_or(0);
        let line = first_line + memchr_iter(b'\n', &bytes[..start]).count();
        let (mut records, mut cells) = (Records::new(&text[start..], line, self.dialect), Vec::new());
        let (mut tail, mut ends) = (Vec::new(), vec![start]);
        while start + records.at < filled.len()
            && let Some(line) = records.next(&mut cells)
        {
            tail.push(Record::new(line, &cells));
            ends.push(start + records.at);
        }
        skipped.blank += memchr_iter(b'\n', &bytes[start + records.at..]).count();
        ends[grid::set_aside_footer(&tail, self.dialect.width, skipped)]
    }
}
