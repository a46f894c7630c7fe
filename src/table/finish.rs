//! Turns the last pass into a table, with an account of how it was read.

use super::cell::number::{self, Mark};
use super::ledger::quote;
use super::load::{Marks, Pass};
use super::plan::{MarkVotes, Plan, Tally};
use super::schema::{Schema, table_name};
use super::{Column, Kind, Profile, ReadOptions, Reading, ReadingNote, Source, Table};
use crate::Result;
use crate::error::refuse;
use crate::text::{count, counted, list};

/// Past this many notes of one sort, the rest share a line.
const NOTES: usize = 6;

pub fn table(
    sources: &[Source],
    mut schema: Schema,
    plans: &[Plan],
    pass: Pass,
    marks: Marks,
    options: &ReadOptions,
) -> Result<Table> {
    let name = table_name(sources);
    if pass.spans.is_empty() {
        refuse!("{name} is empty: it has a header but no rows");
    }
    let mut reading = std::mem::take(&mut schema.parts[0].opened.reading);
    reading.notes.append(&mut schema.notes);
    account_for_lines(&mut reading, &schema, &pass);
    account_for_cells(&mut reading, &schema.names, plans, &pass.tallies, marks);
    reading.resolved.na = options.na.clone();

    let (written, has_header) = (&schema.parts[0].opened.names, reading.resolved.header != Some(false));
    let mut keep = Vec::new();
    let mut columns = Vec::new();
    for (at, name) in std::mem::take(&mut schema.names).into_iter().enumerate() {
        let tally = &pass.tallies[at];
        let profile = pass.texts[at].as_ref().map_or_else(|| tally.summary.profile(), |text| text.profile());
        let kind = kind(&plans[at], tally, &profile);
        let nameless = written.get(at).is_some_and(|name| name.trim().is_empty());
        // A separator at the end of each line, or a spacer in a sheet, makes no column.
        if !(nameless && kind == Kind::Empty && (has_header || at + 1 == written.len())) {
            keep.push((at, kind));
            columns.push(Column { name, unnamed: nameless && has_header, kind, profile });
        }
    }
    if columns.is_empty() {
        refuse!("{name} is empty: none of its cells holds a value");
    }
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
        parts: schema.parts.into_iter().map(|part| part.input.name).collect(),
        store,
    })
}

fn kind(plan: &Plan, tally: &Tally, profile: &Profile) -> Kind {
    match profile.filled {
        0 => Kind::Empty,
        _ if !plan.text => Kind::Number,
        filled if !plan.nominal && tally.dates * 10 >= filled * 9 => Kind::Date,
        _ => Kind::Text,
    }
}

fn account_for_lines(reading: &mut Reading, schema: &Schema, pass: &Pass) {
    let (mut rows_before, mut blank) = (0, 0);
    let mut notes = Vec::new();
    for (part, (rows, ledger)) in schema.parts.iter().zip(&pass.ledgers) {
        reading.broken.extend(ledger.broken.iter().map(|rows| rows_before + rows));
        notes.extend(part.opened.reading.notes.iter().filter(|note| !reading.notes.contains(note)).cloned());
        notes.extend(ledger.notes(&part.input.name));
        rows_before += rows;
        blank += ledger.blank;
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
    plans: &[Plan],
    tallies: &[Tally],
    marks: Marks,
) {
    let numeric = || names.iter().zip(plans).zip(tallies).filter(|((_, plan), _)| !plan.text);
    let odd = numeric().filter(|(_, tally)| tally.odd > 0).map(|((name, _), tally)| odd_note(name, tally));
    reading
        .notes
        .extend(condense(odd.collect(), |more| format!("{more} more columns have cells read as gaps.")));

    let with_units = numeric().filter_map(|((name, plan), _)| Some((name, plan.unit.as_ref()?)));
    let units = with_units.map(|(name, unit)| ReadingNote {
        serious: false,
        columns: vec![name.clone()],
        message: format!("{name} was read as numbers, without the unit {}.", quote(unit)),
        advice: "If they are categories, say so with --categorical.".into(),
    });
    reading
        .notes
        .extend(condense(units.collect(), |more| format!("{more} more columns had a unit dropped.")));

    // A point read as a decimal point surprises no one.
    let doubtful: Vec<_> = numeric()
        .filter(|(_, tally)| marks.is_guess(tally.votes))
        .filter_map(|((name, plan), tally)| Some((name, plan.mark, tally.ambiguous()?)))
        .filter(|(_, mark, (cell, _))| *mark == Mark::Comma || cell.contains(','))
        .collect();
    if let Some(&(name, mark, (cell, line))) = doubtful.first() {
        let value = number::read(cell).map_or(f64::NAN, |spelled| spelled.value(mark));
        let (other, option) =
            if mark == Mark::Comma { ("point", "--decimal-point") } else { ("comma", "--decimal-comma") };
        reading.notes.push(ReadingNote {
            serious: true,
            columns: doubtful.iter().map(|(name, ..)| (*name).clone()).collect(),
            message: format!(
                "{} in {name} (line {line}) is ambiguous, and was read as {value}.",
                quote(cell)
            ),
            advice: format!("If the decimal mark is a {other}, add {option}."),
        });
    }
    if reading.resolved.separator.is_some() {
        let comma = marks.of(MarkVotes::default()) == Mark::Comma;
        reading.resolved.decimal_comma = Some(comma);
        reading.facts.push(("decimal mark", if comma { "comma" } else { "point" }.into()));
    }
}

fn odd_note(name: &str, tally: &Tally) -> ReadingNote {
    let quoted = tally.odd_cells().iter().map(|(cell, line)| format!("{} (line {line})", quote(cell)));
    ReadingNote {
        serious: true,
        columns: vec![name.into()],
        message: format!(
            "{name} holds numbers, but for {} read as missing: {}.",
            counted(tally.odd, "cell"),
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
