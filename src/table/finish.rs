//! Turns the last pass into a table, with an account of how it was read.

use super::cell::number::{self, DecimalMark};
use super::cell_notes::{self, ColumnReading, condense};
use super::date_style::DateStats;
use super::decimal_marks::DecimalMarks;
use super::parser::{ColumnParser, DecidedBy, ReadAs};
use super::pass::ReadPass;
use super::schema::{Schema, table_name};
use super::skipped::SkipReason;
use super::stats::{CellStats, TIME_SHARE};
use super::{Column, Kind, Profile, ReadOptions, ReadSchema, Reading, Source, Table};
use crate::Result;
use crate::error::refuse;
use crate::text::count;

pub fn table(
    sources: &[Source],
    schema: &Schema,
    parsers: &[ColumnParser],
    pass: ReadPass,
    marks: DecimalMarks,
    options: &ReadOptions,
    read_schema: &ReadSchema,
) -> Result<Table> {
    let name = table_name(sources);
    if pass.spans.is_empty() && !read_schema.keeps_every_line {
        refuse!(Table, "{name} is empty: it has a header but no rows");
    }
    let mut reading = schema.parts[0].file.reading.clone();
    reading.notes.extend_from_slice(&schema.notes);
    reading.resolved.na = options.na.clone();
    account_for_lines(&mut reading, schema, &pass);
    if reading.resolved.separator.is_some() {
        let comma = marks.overall() == DecimalMark::Comma;
        reading.resolved.decimal_comma = Some(comma);
        reading.facts.push(("decimal mark", if comma { "comma" } else { "point" }.into()));
    }

    let (written, has_header) = (&schema.parts[0].file.names, reading.resolved.header != Some(false));
    let mut all_dates = DateStats::default();
    pass.stats.iter().for_each(|stats| all_dates.merge(stats.dates()));
    let (mut kept, mut columns) = (Vec::new(), Vec::new());
    for (at, (parser, stats)) in parsers.iter().zip(&pass.stats).enumerate() {
        let profile = pass.texts[at].as_ref().map_or_else(|| stats.summary.profile(), |text| text.profile());
        let read_as = match parser.read_as {
            ReadAs::Date(fitted) => ReadAs::Date(stats.dates().style_after(fitted, options.date_order)),
            _ if holds_dates(parser, stats, &profile) => {
                ReadAs::Date(stats.dates().style(options.date_order, all_dates))
            }
            _ => parser.read_as.clone(),
        };
        let kind = kind(&read_as, &profile);
        let nameless = written.get(at).is_some_and(|name| name.trim().is_empty());
        // A separator at the end of each line, or a spacer in a sheet, makes no column.
        if nameless && kind == Kind::Empty && (has_header || at + 1 == written.len()) {
            continue;
        }
        kept.push((at, kind));
        if parser.mark == DecimalMark::Comma && kind == Kind::Number {
            reading.decimal_commas.insert(schema.names[at].clone());
        }
        columns.push(Column {
            name: schema.names[at].clone(),
            unnamed: nameless && has_header,
            kind,
            profile,
            read_as,
            loses_spellings: loses_spellings(parser, stats),
            has_missing_word: stats.has_missing_word,
            other_unit: other_unit(parser, stats),
            mostly_numbers: stats.numbers > stats.odd,
            odd_cells: stats
                .odd_cells()
                .iter()
                .filter(|_| !parser.is_text())
                .map(|cell| cell.text.clone())
                .collect(),
        });
    }
    if columns.is_empty() {
        refuse!(Table, "{name} is empty: none of its cells holds a value");
    }
    let readings: Vec<_> = (columns.iter().zip(&kept))
        .map(|(column, &(at, _))| ColumnReading { column, parser: &parsers[at], stats: &pass.stats[at] })
        .collect();
    reading.notes.extend(cell_notes::notes(&readings, marks));

    let store = pass.store.finish(&kept, pass.spans.iter().map(|(_, span)| span.rows))?;
    let (mut chunk_rows, mut start) = (Vec::new(), 0);
    for (_, span) in &pass.spans {
        chunk_rows.push(start..start + span.rows);
        start += span.rows;
    }
    let parts = schema.parts.iter().map(|part| part.input.name.clone()).collect();
    Ok(Table { name, columns, reading, chunk_rows, spans: pass.spans, parts, store })
}

fn holds_dates(parser: &ColumnParser, stats: &CellStats, profile: &Profile) -> bool {
    parser.is_text()
        && parser.decided_by == DecidedBy::Cells
        && profile.filled > 0
        && stats.dates().cells as f64 >= TIME_SHARE * profile.filled as f64
}

fn kind(read_as: &ReadAs, profile: &Profile) -> Kind {
    match read_as {
        _ if profile.filled == 0 => Kind::Empty,
        ReadAs::Number { .. } | ReadAs::Duration => Kind::Number,
        ReadAs::Text { .. } | ReadAs::Codes => Kind::Text,
        ReadAs::Date(_) => Kind::Date,
        ReadAs::Vector { .. } => Kind::Vector,
    }
}

fn loses_spellings(parser: &ColumnParser, stats: &CellStats) -> bool {
    // `1.10` may hide among the fractions of any text file.
    let written_fractions = stats.summary.fractional
        && (stats.has_percentages() || stats.votes.any() || stats.ambiguous().is_some());
    match parser.read_as {
        ReadAs::Number { unit: None } => {
            stats.odd > 0 || stats.zero_padded || written_fractions || stats.limits().is_some()
        }
        ReadAs::Vector { .. } => false,
        _ => !parser.is_text() && stats.odd > 0,
    }
}

/// The unit of a column that had to be numbers, if most of its cells could not be read as such.
fn other_unit(parser: &ColumnParser, stats: &CellStats) -> Option<String> {
    if parser.decided_by != DecidedBy::Caller || parser.is_text() || stats.odd <= stats.numbers {
        return None;
    }
    number::unit(&stats.odd_cells().first()?.text).map(String::from)
}

fn account_for_lines(reading: &mut Reading, schema: &Schema, pass: &ReadPass) {
    let (mut rows_before, mut blank) = (0, 0);
    let mut notes = Vec::new();
    for (part, totals) in schema.parts.iter().zip(&pass.parts) {
        reading.broken.extend(totals.skipped.broken.iter().map(|rows| rows_before + rows));
        notes.extend(part.file.reading.notes.iter().filter(|note| !reading.notes.contains(note)).cloned());
        notes.extend(totals.skipped.notes(&part.input.name));
        rows_before += totals.rows;
        blank += totals.skipped.blank;
        reading.habits.omits_empty_fields |= totals.skipped.has(SkipReason::FieldsLeftOff);
    }
    reading.notes.extend(condense(notes, "more notes on lines set aside in other files"));
    if schema.parts.len() > 1 {
        reading.facts.push(("files", count(schema.parts.len())));
    }
    if blank > 0 {
        reading.facts.push(("blank lines", count(blank)));
    }
}
