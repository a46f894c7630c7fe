//! Counts every line that did not become a row, and says why.

use std::collections::BTreeMap;

use super::ReadingNote;
use crate::Result;
use crate::error::refuse;
use crate::message::{Message, message};
use crate::setting::Setting;
use crate::text::{count, counted, harmless, list};

const LINES_NAMED: usize = 5;
const CHARACTERS_QUOTED: usize = 40;
/// If more than one line in so many is broken, the rest may not stand for the whole.
const LINES_PER_BROKEN_LINE: usize = 10;
/// Even a short file may have this many broken lines.
const BROKEN_LINES_ALLOWED: usize = 2;

/// Why a line, or a part of one, was not read as it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Broken,
    /// Lines above the table that look like rows of another.
    RowsAbove,
    Above,
    SecondHeader,
    RepeatedHeader,
    Remark,
    Footer,
    /// The line is a row, but lacks its last fields in a file that seems to write them all.
    Short,
    /// The line is a row of a file that leaves off empty last fields.
    FieldsLeftOff,
    /// The line is a row, but its weight was ignored.
    Weight,
}

#[derive(Debug, Clone, Default)]
pub struct SkippedLines {
    pub blank: usize,
    /// For each record that is broken or all empty fields, the rows before it.
    pub broken: Vec<usize>,
    groups: BTreeMap<SkipReason, LineGroup>,
}

#[derive(Debug, Clone, Default)]
struct LineGroup {
    count: usize,
    lines: Vec<usize>,
    /// The first line's text or, if it is broken, its fault.
    detail: String,
}

impl SkippedLines {
    pub fn set_aside(&mut self, reason: SkipReason, line: usize, detail: impl FnOnce() -> String) {
        let group = self
            .groups
            .entry(reason)
            .or_insert_with(|| LineGroup { detail: detail(), ..LineGroup::default() });
        group.count += 1;
        if group.lines.len() < LINES_NAMED {
            group.lines.push(line);
        }
    }

    pub fn set_aside_broken(&mut self, line: usize, rows_before: usize, fault: impl FnOnce() -> String) {
        self.broken.push(rows_before);
        self.set_aside(SkipReason::Broken, line, fault);
    }

    /// Adds the lines that were skipped in the next chunk, which follows `rows_before` rows.
    pub fn merge(&mut self, next: Self, rows_before: usize) {
        self.blank += next.blank;
        self.broken.extend(next.broken.iter().map(|rows| rows_before + rows));
        for (reason, next) in next.groups {
            let group = self
                .groups
                .entry(reason)
                .or_insert(LineGroup { detail: next.detail, ..LineGroup::default() });
            group.count += next.count;
            group.lines.extend(next.lines);
            group.lines.truncate(LINES_NAMED);
        }
    }

    pub fn has(&self, reason: SkipReason) -> bool {
        self.groups.contains_key(&reason)
    }

    pub fn is_mostly_broken(&self, rows: usize) -> bool {
        self.groups.get(&SkipReason::Broken).is_some_and(|group| group.count > rows.max(BROKEN_LINES_ALLOWED))
    }

    /// Refuses a file of which too much is broken.
    pub fn check(&self, file: &str, rows: usize, likely_cause: &Message) -> Result<()> {
        let Some(group) = self.groups.get(&SkipReason::Broken) else { return Ok(()) };
        let lines = rows + group.count;
        if group.count > (lines / LINES_PER_BROKEN_LINE).max(BROKEN_LINES_ALLOWED) || rows == 0 {
            let (first, fault, broken, lines) =
                (group.lines[0], &group.detail, count(group.count), count(lines));
            refuse!(
                Table,
                [
                    "{file}, line {first}: {fault}, and {broken} of {lines} lines are broken; ",
                    likely_cause.clone()
                ]
            );
        }
        Ok(())
    }

    /// The note on the lines that were set aside for one reason.
    pub fn note(&self, reason: SkipReason, file: &str) -> Option<ReadingNote> {
        self.notes(file).nth(self.groups.keys().position(|&own| own == reason)?)
    }

    pub fn notes(&self, file: &str) -> impl Iterator<Item = ReadingNote> {
        self.groups.iter().map(move |(&reason, group)| {
            let (lines, detail) = (counted(group.count, "line"), &group.detail);
            let quoted = quote(detail);
            let (what, advice) = match reason {
                SkipReason::Broken => {
                    (format!("{detail}; {lines} set aside"), "Mend the file to use those rows.".into())
                }
                SkipReason::Above | SkipReason::RowsAbove => (
                    format!("{lines} above the table set aside, from {quoted}"),
                    message!["If the table starts elsewhere, say where with ", Setting::SkipRows, "."],
                ),
                SkipReason::SecondHeader => (
                    format!("{lines} of units or further headings set aside, from {quoted}"),
                    message!["If the names are in another line, say where with ", Setting::SkipRows, "."],
                ),
                SkipReason::RepeatedHeader => (
                    "the header repeats, and was set aside".into(),
                    "Check that the stacked tables belong together.".into(),
                ),
                SkipReason::Remark => (
                    format!("{lines} of titles or comments set aside, from {quoted}"),
                    "Check that no data was meant.".into(),
                ),
                SkipReason::Short | SkipReason::FieldsLeftOff => (
                    format!("{lines} with too few fields, read as if the last ones were empty"),
                    "Check that no field is lacking in the middle of a line.".into(),
                ),
                SkipReason::Weight => {
                    (format!("{lines} with a weight, which was ignored"), "Every row counts once.".into())
                }
                SkipReason::Footer => (
                    format!("{lines} of totals or notes at the foot set aside, from {quoted}"),
                    "Check that no data was meant.".into(),
                ),
            };
            let mut places: Vec<String> = group.lines.iter().map(usize::to_string).collect();
            places.extend((group.count > places.len()).then(|| "others".into()));
            let noun = if group.count == 1 { "line" } else { "lines" };
            ReadingNote {
                serious: matches!(reason, SkipReason::Broken | SkipReason::RowsAbove | SkipReason::Short),
                columns: Vec::new(),
                message: format!("{file}, {noun} {}: {what}.", list(places, LINES_NAMED + 1)),
                advice,
            }
        })
    }
}

/// The start of some text from a file, in quotes.
pub fn quote(text: &str) -> String {
    let start: String = text.chars().take(CHARACTERS_QUOTED).collect();
    format!("'{}{}'", harmless(&start), if start.len() < text.len() { "..." } else { "" })
}
