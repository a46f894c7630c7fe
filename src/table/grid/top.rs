//! Searches the top of a table for its header and its first row.

use foldhash::HashSet;

use super::header::{NAME_WEIGHT, SampleRows, name_score};
use super::record::{CellKind, Record};
use crate::table::ReadOptions;

/// The most lines of units or further headings under the names.
pub const MOST_SUBHEADINGS: usize = 5;
/// How many lines of export details may look like data before the header comes.
const DETAIL_LINES: usize = 5;

/// `from` is the first record of the table's width, and `data` the first that is data.
pub fn find_header(
    records: &[&Record],
    from: usize,
    data: usize,
    rows: &SampleRows,
    options: &ReadOptions,
) -> Option<usize> {
    match (options.header, options.skip_rows) {
        (Some(false), _) => return None,
        (Some(true), Some(_)) => return Some(0),
        (Some(true), None) => {
            // A comment, or a title that cannot name the columns, is not the table's first line.
            let could_name = |record: &&Record| {
                !record.is_comment()
                    && record.cells.len() + 1 >= rows.width
                    && record.filled().count() >= rows.width.min(2)
            };
            let above = &records[..data.min(records.len())];
            if let Some(first) = above.iter().position(could_name) {
                return Some(first);
            }
        }
        (None, _) => {}
    }
    let numeric = || records.get(data).is_some_and(|record| rows.is_numeric_header(record));
    let is_title = |at: usize| records[at].is_comment() || records[at].filled().count() + 1 < rows.width;
    let header = match best_names(&records[..data], rows.width, rows) {
        Some(at) if !(is_title(at) && numeric()) => first_of_headers(records, at, rows),
        _ => (options.header.is_some() || numeric()).then_some(data.min(records.len() - 1))?,
    };
    Some(if options.skip_rows.is_some() { header.min(from) } else { header })
}

/// Of several header lines, the first usually holds the names. Looks for it directly above the line `best`.
fn first_of_headers(records: &[&Record], best: usize, rows: &SampleRows) -> usize {
    let adjoins = |&at: &usize| {
        records[at].cells.len() == rows.width
            && records[at].next_line() == records[at + 1].line
            && !records[at].is_comment()
    };
    let above = (0..best).rev().take(MOST_SUBHEADINGS).take_while(adjoins);
    above.filter(|&at| holds_the_names(records[at], records[best], rows)).last().unwrap_or(best)
}

/// An upper line holds the names if it has a distinct one for every column that the lower line has. It also does if
/// it names a column that the lower one leaves empty, as a survey's questions do above its choices.
fn holds_the_names(upper: &Record, lower: &Record, rows: &SampleRows) -> bool {
    let filled = upper.filled().count();
    if filled < 2 || !upper.has_no_values() || name_score(upper) * 2 <= NAME_WEIGHT * filled {
        return false;
    }
    let adds_to = |one: &Record, other: &Record| {
        (0..rows.width).any(|column| !one.cell(column).is_empty() && other.cell(column).is_empty())
    };
    let distinct = |record: &Record| record.filled().collect::<HashSet<_>>().len();
    // A short title above a header that lacks only the name of its index is no header itself.
    let is_title = !rows.is_full(upper) && (0..filled).all(|column| !upper.cell(column).is_empty());
    let lower_suffices = distinct(lower) + 1 >= rows.width && is_title;
    (distinct(upper) == filled && !adds_to(lower, upper)) || (adds_to(upper, lower) && !lower_suffices)
}

pub fn is_mostly_values(record: &Record) -> bool {
    let values = record.filled().filter(|cell| CellKind::of(cell) == CellKind::Value).count();
    values * 2 > record.filled().count() && !record.is_comment()
}

/// The first record that is data and has no header close below it, as export details such as `Rows,300` have.
pub fn first_data(records: &[&Record], from: usize, rows: &SampleRows) -> usize {
    let is_new_header = |at: usize| {
        let record = records[at];
        rows.is_wordy(record)
            && record.filled().count() == records[from].cells.len()
            && !record.is_comment()
            && records[from..at]
                .iter()
                .all(|above| name_score(above) < name_score(record) || !rows.is_wordy(above))
    };
    let found = (from..records.len()).find(|&at| {
        rows.is_data(records[at])
            && !(at + 1..(records.len() / 2).min(at + 1 + DETAIL_LINES)).any(is_new_header)
    });
    let after_first_full = || (from..records.len()).find(|&at| rows.is_full(records[at])).unwrap_or(from) + 1;
    // Among words alone, a line that resembles no other is no sign of a header, unless it is the first.
    match found {
        Some(at) if rows.has_values() => at,
        _ => found.unwrap_or(usize::MAX).min(after_first_full()),
    }
}

/// The line above the data that is most like column names. The lower of two equals wins, and a comment comes last.
fn best_names(above: &[&Record], width: usize, rows: &SampleRows) -> Option<usize> {
    let fits = |record: &Record| {
        let names = uncommented(record, width);
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let words = names.iter().filter(|name| CellKind::of(name) == CellKind::Word).count();
        let close = names.len() + 1 >= width && named <= width + 1 && (names.len() > 1 || width == 1);
        let fits = if record.is_comment() { names.len() == width } else { close };
        // pandas writes no name over its index.
        let is_full = rows.is_full(record) || (record.cell(0).is_empty() && words + 1 == width);
        fits && is_full && words > 0 && (names.len() == width || words * 2 > named)
    };
    // A row whose numbers are all missing is still a row, so nothing below the first such line can be the header.
    let is_rival =
        |record: &Record| record.cells.len() != width || !rows.has_values() || rows.is_wordy(record);
    let candidates = (0..above.len()).filter(|&at| fits(above[at]));
    candidates.max_by_key(|&at| {
        let record = above[at];
        let exact = record.cells.len() == width || record.filled().count() == width;
        (
            !record.is_comment(),
            is_rival(record),
            exact && name_score(record) > NAME_WEIGHT * width / 2,
            name_score(record),
        )
    })
}

/// A header's cells without the `#` that NumPy puts before it.
pub fn uncommented(header: &Record, width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(|cell| cell.to_string()).collect();
    if header.cell(0) == "#" && names.len() > width {
        names.remove(0);
    } else if let Some(name) = header.cell(0).strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}
