//! Totals and notes below the last row.

use super::record::{CellKind, Record};
use crate::table::skipped::{SkipReason, SkippedLines};

/// How many of the last lines [`set_aside_footer`] wants to see.
pub const FOOTER_LINES: usize = 40;
/// More lines than this are another table, and not a footer.
const LONGEST_FOOTER: usize = 8;
/// With fewer rows above it, a line cannot be seen to differ from them.
const FEWEST_ROWS: usize = 3;
const SUMMARIES: [&str; 26] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "max",
    "count",
    "sd",
    "std",
    "stdev",
    "summe",
    "gesamt",
    "mittelwert",
    "totaal",
    "totale",
    "moyenne",
    "suma",
    "итого",
    "合计",
    "总计",
    "合計",
];

/// Enters those of a table's last records that are not rows in `skipped`, and counts the records above them.
pub fn set_aside_footer(tail: &[Record], width: usize, skipped: &mut SkippedLines) -> usize {
    let filled: Vec<usize> = (0..tail.len()).filter(|&at| !tail[at].is_blank()).collect();
    let is_footer = |&start: &usize| {
        let rows: Vec<&Record> = tail[..start].iter().filter(|record| !record.is_blank()).collect();
        let apart = tail[..start].iter().skip_while(|record| !record.is_blank()).all(Record::is_blank)
            && rows.len() < start;
        let is_footnote = |record| is_note(record, width) || (apart && lacks_cells(record, &rows, width));
        let mut foot = tail[start..].iter().filter(|record| !record.is_blank());
        rows.len() >= FEWEST_ROWS && foot.all(|record| is_summary(record, &rows) || is_footnote(record))
    };
    let last_few = &filled[filled.len().saturating_sub(LONGEST_FOOTER)..];
    let start = last_few.iter().copied().find(is_footer).unwrap_or(tail.len());
    for record in &tail[start..] {
        if record.is_blank() {
            skipped.blank += 1;
        } else {
            skipped.set_aside(SkipReason::Footer, record.line, || record.text());
        }
    }
    start
}

/// Its only word is one such as `Total`, which its column does not otherwise hold.
fn is_summary(record: &Record, rows: &[&Record]) -> bool {
    let mut words =
        (0..record.cells.len()).filter(|&column| CellKind::of(record.cell(column)) == CellKind::Word);
    let Some(column) = words.next() else { return false };
    let word = record.cell(column).trim_end_matches([':', '.']).to_lowercase();
    // Max, Min and SD are also people and places.
    let may_be_name = ["max", "min", "sd"].contains(&word.as_str())
        && record.filled().count() == record.cells.len()
        && rows.iter().all(|row| CellKind::of(row.cell(column)) == CellKind::Word);
    SUMMARIES.contains(&word.as_str())
        && !may_be_name
        && words.all(|other| record.cell(other) == record.cell(column))
        && (word.contains("total") || (0..column).all(|before| record.cell(before).is_empty()))
        && rows.iter().all(|row| row.cell(column) != record.cell(column))
}

/// The record is one sentence, such as the source or a count of rows.
fn is_note(record: &Record, width: usize) -> bool {
    let first = record.cell(0);
    width > 2 && record.filled().count() == 1 && first.contains(' ') && CellKind::of(first) == CellKind::Word
}

/// It lacks a cell that the rows above always have.
fn lacks_cells(record: &Record, rows: &[&Record], width: usize) -> bool {
    let always_filled = |column| rows.iter().all(|row| !row.cell(column).is_empty());
    (0..width).any(|column| record.cell(column).is_empty() && always_filled(column))
}
