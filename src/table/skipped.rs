//! Counts every line that did not become a row, and says why.

use std::collections::BTreeMap;

use super::ReadingNote;
use crate::Result;
use crate::error::refuse;
use crate::text::{count, counted, harmless, list};

const LINES_NAMED: usize = 5;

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
}

#[derive(Debug, Clone, Default)]
pub struct SkippedLines {
    pub blank: usize,
    /// For each record that is broken or all empty fields, the rows before it.
    pub broken: Vec<usize>,
    entries: BTreeMap<SkipReason, Entry>,
}

#[derive(Debug, Clone, Default)]
struct Entry {
    count: usize,
    lines: Vec<usize>,
    /// The first line's text or, if it is broken, its fault.
    detail: String,
}

impl SkippedLines {
    pub fn set_aside(&mut self, reason: SkipReason, line: usize, detail: impl FnOnce() -> String) {
        let entry =
            self.entries.entry(reason).or_insert_with(|| Entry { detail: detail(), ..Entry::default() });
        entry.count += 1;
        if entry.lines.len() < LINES_NAMED {
            entry.lines.push(line);
        }
    }

    pub fn set_aside_broken(&mut self, line: usize, rows_before: usize, fault: impl FnOnce() -> String) {
        self.broken.push(rows_before);
        self.set_aside(SkipReason::Broken, line, fault);
    }

    /// Appends the skipped of the lines that follow `rows_before` rows.
    pub fn merge(&mut self, next: Self, rows_before: usize) {
        self.blank += next.blank;
        self.broken.extend(next.broken.iter().map(|rows| rows_before + rows));
        for (reason, next) in next.entries {
            let entry =
                self.entries.entry(reason).or_insert(Entry { detail: next.detail, ..Entry::default() });
            entry.count += next.count;
            entry.lines.extend(next.lines);
            entry.lines.truncate(LINES_NAMED);
        }
    }

    /// Refuses a file of which over a tenth is broken: what is left may not stand for the whole.
    pub fn check(&self, file: &str, rows: usize, likely_cause: &str) -> Result<()> {
        let Some(entry) = self.entries.get(&SkipReason::Broken) else { return Ok(()) };
        let lines = rows + entry.count;
        if entry.count > (lines / 10).max(2) || rows == 0 {
            let (first, fault, broken, lines) =
                (entry.lines[0], &entry.detail, count(entry.count), count(lines));
            refuse!(
                Table,
                "{file}, line {first}: {fault}, and {broken} of {lines} lines are broken; {likely_cause}"
            );
        }
        Ok(())
    }

    pub fn notes(&self, file: &str) -> impl Iterator<Item = ReadingNote> {
        self.entries.iter().map(move |(&reason, entry)| {
            let (lines, detail) = (counted(entry.count, "line"), &entry.detail);
            let quoted = quote(detail);
            let (what, advice) = match reason {
                SkipReason::Broken => {
                    (format!("{detail}; {lines} set aside"), "Mend the file to use those rows.")
                }
                SkipReason::Above | SkipReason::RowsAbove => (
                    format!("{lines} above the table set aside, from {quoted}"),
                    "If the table starts elsewhere, say where with --skip-rows.",
                ),
                SkipReason::SecondHeader => (
                    format!("{lines} of units or further headings set aside, from {quoted}"),
                    "If the names are in another line, say where with --skip-rows.",
                ),
                SkipReason::RepeatedHeader => (
                    "the header repeats, and was set aside".into(),
                    "Check that the stacked tables belong together.",
                ),
                SkipReason::Remark => (
                    format!("{lines} of titles or comments set aside, from {quoted}"),
                    "Check that no data was meant.",
                ),
                SkipReason::Footer => (
                    format!("{lines} of totals or notes at the foot set aside, from {quoted}"),
                    "Check that no data was meant.",
                ),
            };
            let mut places: Vec<String> = entry.lines.iter().map(usize::to_string).collect();
            places.extend((entry.count > places.len()).then(|| "others".into()));
            let noun = if entry.count == 1 { "line" } else { "lines" };
            ReadingNote {
                serious: matches!(reason, SkipReason::Broken | SkipReason::RowsAbove),
                columns: Vec::new(),
                message: format!("{file}, {noun} {}: {what}.", list(places, LINES_NAMED + 1)),
                advice: advice.into(),
            }
        })
    }
}

/// The start of some text from a file, in quotes.
pub fn quote(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("'{}{}'", harmless(&start), if start.len() < text.len() { "..." } else { "" })
}
