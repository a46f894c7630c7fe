//! Notes on the cells that were not read as they are written, or that could have been read another way.

use std::collections::BTreeSet;

use super::cell::number::{self, DecimalMark};
use super::decimal_marks::{DecimalMarks, MarkCertainty};
use super::infer::MOST_CATEGORIES;
use super::parser::{ColumnParser, DecidedBy, ReadAs};
use super::skipped::quote;
use super::stats::{CellStats, ExampleCell};
use super::{Column, Kind, ReadingNote};
use crate::message::{Message, message};
use crate::setting::Setting;
use crate::text::{counted, list};

/// Past this many notes of one sort, the rest share a line.
const NOTES_SHOWN: usize = 6;
const UNITS_LISTED: usize = 4;

/// A finished column, with how it was parsed and what its cells showed.
pub struct ColumnReading<'a> {
    pub column: &'a Column,
    pub parser: &'a ColumnParser,
    pub stats: &'a CellStats,
}

pub fn notes(columns: &[ColumnReading], marks: DecimalMarks) -> Vec<ReadingNote> {
    let each = |note: fn(&ColumnReading) -> Option<ReadingNote>, rest| {
        condense(columns.iter().filter_map(note).collect(), rest)
    };
    let mut notes = each(odd_cells, "more columns have cells read as missing");
    notes.extend(each(odd_dates, "more date columns have cells read as missing"));
    notes.extend(each(dropped_unit, "more columns had a unit dropped"));
    notes.extend(each(limits, "more columns have values beyond a limit"));
    notes.extend(doubtful_mark(columns, marks));
    notes.extend(each(mixed_scales, "more columns mix units"));
    notes.extend(each(unknown_date_order, "more columns could be day first or month first"));
    notes.extend(each(mixed_date_orders, "more columns mix the order of day and month"));
    notes
}

/// Puts the serious notes first. Those past the first few give way to one note: their number, followed by `rest`.
pub fn condense(mut notes: Vec<ReadingNote>, rest: &str) -> Vec<ReadingNote> {
    notes.sort_by_key(|note| !note.serious);
    if notes.len() > NOTES_SHOWN + 1 {
        let others = notes.split_off(NOTES_SHOWN);
        let columns = others.iter().flat_map(|note| note.columns.clone()).collect();
        notes.push(ReadingNote {
            message: format!("{} {rest}.", others.len()),
            columns,
            ..others[0].clone()
        });
    }
    notes
}

fn warning(name: &str, message: String, advice: impl Into<Message>) -> ReadingNote {
    ReadingNote { serious: true, columns: vec![name.into()], message, advice: advice.into() }
}

fn odd_cells(ColumnReading { column, parser, stats }: &ColumnReading) -> Option<ReadingNote> {
    if parser.is_text() || stats.odd == 0 {
        return None;
    }
    let (name, cells) = (&column.name, counted(stats.odd, "cell"));
    let what = if column.kind == Kind::Vector { "vectors" } else { "numbers" };
    let quoted = stats.odd_cells().iter().map(|cell| format!("{} (line {})", quote(&cell.text), cell.line));
    Some(warning(
        name,
        format!("{name} holds {what}, but for {cells} read as missing: {}.", list(quoted, usize::MAX)),
        message!["Mend them in the file, or declare a spelling to mean missing with ", Setting::Na, "."],
    ))
}

fn odd_dates(ColumnReading { column, stats, .. }: &ColumnReading) -> Option<ReadingNote> {
    let (count, example) = stats.non_dates().filter(|_| column.kind == Kind::Date)?;
    let (name, cells) = (&column.name, counted(count, "cell"));
    Some(warning(
        name,
        format!("{name} holds dates, but for {cells} read as missing, such as {}.", quote(example)),
        message!["Write them as 2024-01-31, or declare a spelling to mean missing with ", Setting::Na, "."],
    ))
}

fn limits(ColumnReading { column, parser, stats }: &ColumnReading) -> Option<ReadingNote> {
    let (count, ExampleCell { text, line }) = stats.limits().filter(|_| !parser.is_text())?;
    let (name, cells) = (&column.name, counted(count, "cell"));
    let message =
        format!("{name} has {cells} such as {} (line {line}), read as the limit itself.", quote(text));
    let advice = message!["If such a cell means missing, say so with ", Setting::Na, "."];
    Some(ReadingNote { serious: false, ..warning(name, message, advice) })
}

fn dropped_unit(ColumnReading { column, parser, stats }: &ColumnReading) -> Option<ReadingNote> {
    let how = match &parser.read_as {
        _ if parser.decided_by == DecidedBy::Caller => return None,
        ReadAs::Number { unit: Some(unit) } => format!("numbers, without the unit {}", quote(unit)),
        ReadAs::Duration if stats.durations() > 0 => "durations in seconds, with 1:30 as 90".into(),
        _ => return None,
    };
    let name = &column.name;
    let advice = message!["If they are categories, say so with ", Setting::Categorical, "."];
    Some(ReadingNote { serious: false, ..warning(name, format!("{name} was read as {how}."), advice) })
}

/// One note for all the columns in which nothing but custom settled a cell such as `1,234`.
fn doubtful_mark(columns: &[ColumnReading], marks: DecimalMarks) -> Option<ReadingNote> {
    let is_doubtful = |ColumnReading { parser, stats, .. }: &&ColumnReading| {
        // A point that is read as a decimal point surprises no one.
        let may_surprise = |cell: &ExampleCell| parser.mark == DecimalMark::Comma || cell.text.contains(',');
        !parser.is_text()
            && marks.of(parser, stats.votes).1 == MarkCertainty::Guessed
            && stats.ambiguous().is_some_and(may_surprise)
    };
    let doubtful: Vec<&ColumnReading> = columns.iter().filter(is_doubtful).collect();
    let ColumnReading { column, parser, stats } = doubtful.first()?;
    let ExampleCell { text, line } = stats.ambiguous()?;
    let value = number::read(text)?.value(parser.mark);
    Some(ReadingNote {
        serious: true,
        columns: doubtful.iter().map(|doubtful| doubtful.column.name.clone()).collect(),
        message: format!(
            "{} in {} (line {line}) is ambiguous, and was read as {value}.",
            quote(text),
            column.name
        ),
        advice: match parser.mark {
            DecimalMark::Comma => {
                message!["If the decimal mark is a point, add ", Setting::DecimalPoint, "."]
            }
            DecimalMark::Point => {
                message!["If the decimal mark is a comma, add ", Setting::DecimalComma, "."]
            }
        },
    })
}

/// For a column of measurements that are not all on one scale.
fn mixed_scales(ColumnReading { column, stats, .. }: &ColumnReading) -> Option<ReadingNote> {
    let name = &column.name;
    let message = if column.kind == Kind::Number {
        let how = if stats.has_percentages() {
            "45% was read as 0.45, and 45 as 45"
        } else {
            "nothing was converted"
        };
        format!("{name} mixes {}; {how}.", stats.mixed_symbols()?)
    } else {
        let levels = || column.profile.levels.iter().map(|(level, _)| level.as_str());
        let measured = levels().filter(|level| number::read(level).is_none());
        let units: BTreeSet<&str> = measured.map(number::unit).collect::<Option<_>>()?;
        // Seats and flats such as `12A` have no fractions.
        let varied =
            column.profile.distinct > MOST_CATEGORIES && levels().any(|level| level.contains(['.', ',']));
        if !varied || units.len() < 2 || column.read_as == ReadAs::Codes {
            return None;
        }
        let units = list(units.into_iter().map(quote), UNITS_LISTED);
        format!("{name} mixes the units {units}, so it was read as text.")
    };
    Some(warning(name, message, "Write the whole column in one unit."))
}

fn unknown_date_order(ColumnReading { column, parser, .. }: &ColumnReading) -> Option<ReadingNote> {
    let is_unknown = column.date_style()?.is_ambiguous() && parser.decided_by != DecidedBy::Caller;
    let message = format!("The dates in {} could be day first or month first.", column.name);
    let advice = message!["To use them, add ", Setting::DayFirst, " or ", Setting::MonthFirst, "."];
    is_unknown.then(|| warning(&column.name, message, advice))
}

fn mixed_date_orders(ColumnReading { column, stats, .. }: &ColumnReading) -> Option<ReadingNote> {
    let name = &column.name;
    (column.kind == Kind::Date && stats.dates().shows_both_orders()).then(|| {
let message = format!("{name} has some dates with the day first and some with the month first, so others may be misread.");
warning(name, message, "Write all of its dates as 2024-01-31.") })
}
