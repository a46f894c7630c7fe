//! Settles whether `1,234` is a little over one, or over a thousand.

use super::cell::number::DecimalMark;
use super::parser::ColumnParser;
use super::pass::ReadPass;
use super::schema::{PartFile, Schema};
use super::stats::MarkVotes;
use super::{ReadOptions, Separator};
use crate::Result;
use crate::error::refuse;

/// A column's decimal mark comes from the first of these that has one: the option, the column's own cells, the other
/// columns' cells, and the custom of the file's separator.
#[derive(Debug, Clone, Copy)]
pub struct DecimalMarks {
    chosen: Option<DecimalMark>,
    shown: Option<DecimalMark>,
    customary: DecimalMark,
}

impl DecimalMarks {
    pub fn new(schema: &Schema, options: &ReadOptions, columns: impl Iterator<Item = MarkVotes>) -> Self {
        let mut votes = MarkVotes::default();
        columns.for_each(|column| votes.add(column));
        let mark = |comma| if comma { DecimalMark::Comma } else { DecimalMark::Point };
        Self {
            chosen: options.decimal_comma.map(mark),
            shown: votes.winner(),
            customary: customary_mark(&schema.parts[0]),
        }
    }

    pub fn of(self, column: MarkVotes) -> DecimalMark {
        self.chosen.or(column.winner()).or(self.shown).unwrap_or(self.customary)
    }

    /// Nothing but custom decides this column's mark.
    pub fn is_guess(self, column: MarkVotes) -> bool {
        self.chosen.or(column.winner()).or(self.shown).is_none()
    }

    /// Refuses files that differ in their decimal mark, if any cell depends on it.
    pub fn check_files_agree(self, schema: &Schema, parsers: &[ColumnParser], pass: &ReadPass) -> Result<()> {
        let mut numeric = parsers.iter().zip(&pass.stats).filter(|(parser, _)| !parser.is_text());
        let ambiguous = numeric.find_map(|(_, stats)| stats.ambiguous());
        let (Some(cell), None) = (ambiguous, self.chosen) else { return Ok(()) };
        let one_separator = schema.parts.iter().all(|part| separator(part) == separator(&schema.parts[0]));
        let file_with = |mark| {
            let mut parts = schema.parts.iter().zip(&pass.parts);
            let (part, _) = parts.find(|(part, totals)| {
                let custom_tells = !one_separator && separator(part).is_some();
                totals.votes.winner().or(custom_tells.then(|| customary_mark(part))) == Some(mark)
            })?;
            Some(&part.input.name)
        };
        if let (Some(points), Some(commas)) = (file_with(DecimalMark::Point), file_with(DecimalMark::Comma)) {
            refuse!(
                Table,
                "{points} is written with decimal points and {commas} with decimal commas, so '{}' could be either; save them alike",
                cell.text
            );
        }
        Ok(())
    }
}

fn separator(part: &PartFile) -> Option<Separator> {
    part.file.reading.resolved.separator
}

/// Spreadsheets separate fields with semicolons in the countries that write decimal commas.
fn customary_mark(part: &PartFile) -> DecimalMark {
    if separator(part) == Some(Separator::Char(';')) { DecimalMark::Comma } else { DecimalMark::Point }
}
