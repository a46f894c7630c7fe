//! Tells lines whose empty last fields were left off from lines that are broken.

use super::record::{CellKind, Record, usual_width};
use crate::table::cell::Cell;
use crate::table::parser::{ColumnParser, ReadAs};

/// Fewer short lines than this may be damage, and not a way of writing.
const FEWEST_SHORT_LINES: usize = 3;
/// So may fewer than one line in this many.
const LINES_PER_SHORT_LINE: usize = 100;

/// What some lines show of how their writer ends them.
#[derive(Debug, Clone, Copy, Default)]
pub struct LineEnds {
    pub short: usize,
    pub full: usize,
    /// Some full line ends in an empty field.
    pub has_empty_field: bool,
}

impl LineEnds {
    /// Empty last fields are left off if a good many lines are short, and none is written out.
    pub fn omit_empty_fields(self) -> bool {
        self.short >= FEWEST_SHORT_LINES.max(self.full / LINES_PER_SHORT_LINE) && !self.has_empty_field
    }
}

/// The sample with its short lines filled up to the header's width, if it shows that empty last fields are left off.
pub fn padded<'a>(sample: &[Record<'a>]) -> Option<Vec<Record<'a>>> {
    let lines = || sample.iter().filter(|record| !record.is_comment() && record.filled().count() > 1);
    let (usual, _) = usual_width(lines().map(|record| record.cells.len()))?;
    let wordy: Vec<&Record> =
        lines().filter(|record| record.cells.len() >= usual && record.has_no_values()).collect();
    // Among rows of words alone, a long line further down is a broken row and not the header.
    let candidates = if wordy.len() * 2 < lines().count() { &wordy[..] } else { wordy.get(..1)? };
    let header = candidates.iter().rev().max_by_key(|record| record.cells.len())?;
    let width = header.cells.len();
    let rows = || lines().filter(|record| record.line > header.line && record.cells.len() <= width);
    let longest = rows().map(|record| record.cells.len()).max()?;
    let full = || rows().filter(|record| record.cells.len() == longest);
    let has_empty_field = full().any(|record| record.cell(longest - 1).is_empty());
    let ends = LineEnds { short: rows().count() - full().count(), full: full().count(), has_empty_field };
    if !ends.omit_empty_fields() {
        return None;
    }
    let mut padded = sample.to_vec();
    for record in &mut padded {
        if record.line > header.line && (2..width).contains(&record.cells.len()) {
            record.cells.resize(width, "".into());
        }
    }
    Some(padded)
}

/// A field that is lacking in the middle of a line shifts the rest, which shows if a word lands among numbers.
pub fn is_shifted(cells: &[Cell], parsers: &[&ColumnParser]) -> bool {
    let Some((last @ Cell::Text(_), parser)) = cells.iter().zip(parsers).next_back() else { return false };
    let text = last.text();
    parser.read_as == ReadAs::default()
        && CellKind::of(&text) == CellKind::Word
        && !parser.is_missing_code(&text)
}
