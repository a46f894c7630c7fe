//! Turns the last pass into a table, with an account of how it was read.

use std::collections::BTreeSet;

use super::cell::number::{self, DecimalMark};
use super::load::{DecimalMarks, Pass};
use super::parser::{CellStats, ColumnParser, MarkVotes};
use super::schema::{Schema, table_name};
use super::skipped::quote;
use super::{Column, Kind, Profile, ReadAs, ReadOptions, Reading, ReadingNote, Source, Table};
use crate::Result;
use crate::error::refuse;
use crate::text::{count, counted, list};

/// Past this many notes of one sort, the rest share a line.
const NOTES: usize = 6;

pub fn table(
    sources: &[Source],
    schema: &Schema,
    parsers: &[ColumnParser],
    pass: Pass,
    marks: DecimalMarks,
    options: &ReadOptions,
) -> Result<Table> {
    let name = table_name(sources);
    if pass.spans.is_empty() {
        refuse!(Table, "{name} is empty: it has a header but no rows");
    }
    let mut reading = schema.parts[0].file.reading.clone();
    reading.notes.extend_from_slice(&schema.notes);
    account_for_lines(&mut reading, schema, &pass);
    account_for_cells(&mut reading, &schema.names, parsers, &pass.all_stats, marks);
    reading.resolved.na = options.na.clone();

    let (written, has_header) = (&schema.parts[0].file.names, reading.resolved.header != Some(false));
    let mut keep = Vec::new();
    let mut columns = Vec::new();
    for (at, name) in schema.names.iter().cloned().enumerate() {
        let stats = &pass.all_stats[at];
        let profile = pass.texts[at].as_ref().map_or_else(|| stats.summary.profile(), |text| text.profile());
        let kind = kind(&parsers[at], stats, &profile);
        let nameless = written.get(at).is_some_and(|name| name.trim().is_empty());
        // A separator at the end of each line, or a spacer in a sheet, makes no column.
        if !(nameless && kind == Kind::Empty && (has_header || at + 1 == written.len())) {
            keep.push((at, kind));
            let read_as = parsers[at].read_as();
            // `1.10` may hide among the fractions of any text file.
            let fractions = stats.summary.fractional
                && (stats.unseen_spellings || stats.votes.any() || stats.ambiguous().is_some());
            let bare = read_as == ReadAs::Number { unit: None };
            let loses_spellings =
                !parsers[at].text && (stats.odd > 0 || (bare && (stats.padded || fractions)));
            let odd = stats.odd_cells().first().filter(|_| !parsers[at].text && stats.odd > stats.numbers);
            let other_unit = odd
                .filter(|_| parsers[at].imposed)
                .and_then(|(cell, _)| number::unit(cell))
                .map(String::from);
            columns.push(Column {
                name,
                unnamed: nameless && has_header,
                kind,
                profile,
                read_as,
                loses_spellings,
                other_unit,
            });
        }
    }
    if columns.is_empty() {
        refuse!(Table, "{name} is empty: none of its cells holds a value");
    }
    let mixed =
        columns.iter().zip(&keep).filter_map(|(column, &(at, _))| mixed_note(column, &pass.all_stats[at]));
    reading.notes.extend(condense(mixed.collect(), |more| format!("{more} more columns mix units.")));
    let store = pass.store.finish(&keep, pass.spans.iter().map(|(_, span)| span.rows))?;
    let mut rows = 0;
    let chunk_rows = pass.spans.iter().map(|(_, span)| {
        rows += span.rows;
        rows - span.rows..rows
    });
    Ok(Table {
        name,
        columns,
        reading,
        chunk_rows: chunk_rows.collect(),
        spans: pass.spans,
        parts: schema.parts.iter().map(|part| part.input.name.clone()).collect(),
        store,
    })
}

fn kind(parser: &ColumnParser, stats: &CellStats, profile: &Profile) -> Kind {
    match profile.filled {
        0 => Kind::Empty,
        _ if !parser.text => Kind::Number,
        filled if !parser.nominal && stats.dates * 10 >= filled * 9 => Kind::Date,
        _ => Kind::Text,
    }
}

fn account_for_lines(reading: &mut Reading, schema: &Schema, pass: &Pass) {
    let (mut rows_before, mut blank) = (0, 0);
    let mut notes = Vec::new();
    for (part, (rows, skipped)) in schema.parts.iter().zip(&pass.ledgers) {
        reading.broken.extend(skipped.broken.iter().map(|rows| rows_before + rows));
        notes.extend(part.file.reading.notes.iter().filter(|note| !reading.notes.contains(note)).cloned());
        notes.extend(skipped.notes(&part.input.name));
        rows_before += rows;
        blank += skipped.blank;
    }
    reading
        .notes
        .extend(condense(notes, |more| format!("{more} more notes on lines set aside in other files.")));
    if schema.parts.len() > 1 {
        reading.facts.push(("files", count(schema.parts.len())));
    }
    if blank > 0 {
        reading.facts.push(("blank lines", count(blank)));
    }
}

fn account_for_cells(
    reading: &mut Reading,
    names: &[String],
    parsers: &[ColumnParser],
    all_stats: &[CellStats],
    marks: DecimalMarks,
) {
    let numeric = || names.iter().zip(parsers).zip(all_stats).filter(|((_, parser), _)| !parser.text);
    let odd = numeric().filter(|(_, stats)| stats.odd > 0).map(|((name, _), stats)| odd_note(name, stats));
    reading
        .notes
        .extend(condense(odd.collect(), |more| format!("{more} more columns have cells read as gaps.")));

    let how = |parser: &ColumnParser| match &parser.unit {
        Some(unit) => Some(format!("numbers, without the unit {}", quote(unit))),
        None => parser.duration.then(|| "durations in seconds, with 1:30 as 90".into()),
    };
    let with_units = numeric()
        .filter(|((_, parser), _)| !parser.imposed)
        .filter_map(|((name, parser), _)| Some((name, how(parser)?)));
    let units = with_units.map(|(name, how)| ReadingNote {
        serious: false,
        columns: vec![name.clone()],
        message: format!("{name} was read as {how}."),
        advice: "If they are categories, say so with --categorical.".into(),
    });
    reading
        .notes
        .extend(condense(units.collect(), |more| format!("{more} more columns had a unit dropped.")));

    // A point read as a decimal point surprises no one.
    let doubtful: Vec<_> = numeric()
        .filter(|(_, stats)| marks.is_guess(stats.votes))
        .filter_map(|((name, parser), stats)| Some((name, parser.mark, stats.ambiguous()?)))
        .filter(|(_, mark, (cell, _))| *mark == DecimalMark::Comma || cell.contains(','))
        .collect();
    if let Some(&(name, mark, (cell, line))) = doubtful.first() {
        let value = number::read(cell).map_or(f64::NAN, |spelled| spelled.value(mark));
        let (other, option) = if mark == DecimalMark::Comma {
            ("point", "--decimal-point")
        } else {
            ("comma", "--decimal-comma")
        };
        reading.notes.push(ReadingNote {
            serious: true,
            columns: doubtful.iter().map(|(name, ..)| (*name).clone()).collect(),
            message: format!(
                "{} in {name} (line {line}) is ambiguous, and was read as {value}.",
                quote(cell)
            ),
            advice: format!("If the decimal mark is a {other}, add {option}.").into(),
        });
    }
    if reading.resolved.separator.is_some() {
        let comma = marks.of(MarkVotes::default()) == DecimalMark::Comma;
        reading.resolved.decimal_comma = Some(comma);
        reading.facts.push(("decimal mark", if comma { "comma" } else { "point" }.into()));
    }
}

/// For a column of measurements that are not all on one scale.
fn mixed_note(column: &Column, stats: &CellStats) -> Option<ReadingNote> {
    let name = &column.name;
    let message = if column.kind == Kind::Number {
        format!("{name} mixes {}; the signs were dropped and nothing was converted.", stats.mixed_symbols()?)
    } else {
        let levels = || column.profile.levels.iter().map(|level| level.0.as_str());
        let measured = levels().filter(|level| number::read(level).is_none());
        let units: BTreeSet<&str> = measured.map(number::unit).collect::<Option<_>>()?;
        // Seats and flats such as `12A` have no fractions.
        let varied = column.profile.distinct > 10 && levels().any(|level| level.contains(['.', ',']));
        (varied && units.len() > 1 && column.read_as != ReadAs::Codes).then_some(())?;
        format!("{name} mixes the units {}, so it was read as text.", list(units.into_iter().map(quote), 4))
    };
    let advice = "Write the whole column in one unit.".into();
    Some(ReadingNote { serious: true, columns: vec![name.clone()], message, advice })
}

fn odd_note(name: &str, stats: &CellStats) -> ReadingNote {
    let quoted = stats.odd_cells().iter().map(|(cell, line)| format!("{} (line {line})", quote(cell)));
    ReadingNote {
        serious: true,
        columns: vec![name.into()],
        message: format!(
            "{name} holds numbers, but for {} read as missing: {}.",
            counted(stats.odd, "cell"),
            list(quoted, usize::MAX)
        ),
        advice: "Mend them in the file, or declare a spelling to be a gap with --na.".into(),
    }
}

/// The serious notes first, and one note in place of all past the first few.
fn condense(mut notes: Vec<ReadingNote>, summary: impl Fn(usize) -> String) -> Vec<ReadingNote> {
    notes.sort_by_key(|note| !note.serious);
    if notes.len() > NOTES + 1 {
        let rest = notes.split_off(NOTES);
        let columns = rest.iter().flat_map(|note| note.columns.clone()).collect();
        notes.push(ReadingNote { message: summary(rest.len()), columns, ..rest[0].clone() });
    }
    notes
}
