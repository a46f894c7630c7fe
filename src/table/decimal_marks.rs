//! Settles whether `1,234` is a little over one, or over a thousand.

use super::cell::number::DecimalMark;
use super::parser::{ColumnParser, DecidedBy};
use super::pass::ReadPass;
use super::schema::{PartFile, Schema};
use super::stats::{ExampleCell, MarkVotes};
use super::{ReadOptions, ReadSchema, Separator};
use crate::Result;
use crate::error::refuse;
use crate::setting::Setting;

/// What a table says about its decimal mark.
#[derive(Debug, Clone, Copy)]
pub struct DecimalMarks {
    chosen: Option<DecimalMark>,
    /// By the cells of its number columns. A text column's `1,2` may be a list.
    shown: Option<DecimalMark>,
    separator: Option<Separator>,
    /// It holds further rows, and has the separator that the fit's table had.
    is_saved_as_fitted: bool,
    /// The cells of some column show another mark than the one with which the fit read it.
    contradicts_fit: bool,
}

/// How far a column's mark can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MarkCertainty {
    Settled,
    /// Only custom speaks for it, or custom speaks against it.
    Guessed,
    /// The fit read the column with one mark, and the further rows point to the other.
    Contested,
}

impl DecimalMarks {
    /// `columns` are the parsers with the votes of their cells.
    pub fn new<'a>(
        schema: &Schema,
        options: &ReadOptions,
        fitted: &ReadSchema,
        columns: impl Iterator<Item = (&'a ColumnParser, MarkVotes)>,
    ) -> Self {
        let (mut votes, mut contradicts_fit) = (MarkVotes::default(), false);
        for (parser, own) in columns {
            // A column that the model ignores must not change its scores.
            let is_ignored = (fitted.dialect.is_some() || fitted.keeps_every_line)
                && parser.decided_by != DecidedBy::Caller;
            if !parser.is_text() && !is_ignored {
                votes.add(own);
                contradicts_fit |=
                    own.winner().zip(parser.fitted_mark).is_some_and(|(own, fitted)| own != fitted);
            }
        }
        let separator = separator(&schema.parts[0]);
        Self {
            chosen: options
                .decimal_comma
                .map(|comma| if comma { DecimalMark::Comma } else { DecimalMark::Point }),
            shown: votes.winner(),
            separator,
            contradicts_fit,
            is_saved_as_fitted: fitted.dialect.as_ref().is_some_and(|dialect| dialect.separator == separator),
        }
    }

    /// The mark of the table as a whole.
    pub fn overall(self) -> DecimalMark {
        self.chosen.or(self.shown).unwrap_or(customary_mark(self.separator))
    }

    /// A column's mark comes from the option, or else from its own cells, the other columns' cells or the custom of
    /// the separator. Further rows keep the fit's mark, unless they were saved another way and show their own.
    pub fn of(self, parser: &ColumnParser, votes: MarkVotes) -> (DecimalMark, MarkCertainty) {
        let (own, customary) = (votes.winner(), customary_mark(self.separator));
        let mark = match (self.chosen, parser.fitted_mark, own.or(self.shown)) {
            (Some(chosen), ..) => chosen,
            (None, Some(fitted), _) if self.is_saved_as_fitted => {
                if self.contradicts_fit && own != Some(fitted) {
                    return (fitted, MarkCertainty::Contested);
                }
                fitted
            }
            (None, Some(fitted), None) if fitted != customary => return (fitted, MarkCertainty::Contested),
            (None, Some(fitted), None) => fitted,
            (None, None, None) => return (customary, MarkCertainty::Guessed),
            (None, _, Some(DecimalMark::Comma))
                if own.is_none() && self.separator == Some(Separator::Char(',')) =>
            {
                return (DecimalMark::Comma, MarkCertainty::Guessed);
            }
            (None, _, Some(shown)) => shown,
        };
        (mark, MarkCertainty::Settled)
    }

    /// Refuses a cell that depends on the mark, if the fit or another file of the table has the other mark.
    pub fn check(self, schema: &Schema, parsers: &[ColumnParser], pass: &ReadPass) -> Result<()> {
        for ((name, parser), stats) in schema.names.iter().zip(parsers).zip(&pass.stats) {
            if let (Some(ExampleCell { text, line }), (_, MarkCertainty::Contested)) =
                (stats.ambiguous(), self.of(parser, stats.votes))
            {
                refuse!(
                    Table,
                    [
                        "'{text}' in {name} (line {line}) is ambiguous, since these rows are not written as the fit's were; add ",
                        Setting::DecimalComma,
                        " or ",
                        Setting::DecimalPoint
                    ]
                );
            }
        }
        self.check_files_agree(schema, parsers, pass)
    }

    fn check_files_agree(self, schema: &Schema, parsers: &[ColumnParser], pass: &ReadPass) -> Result<()> {
        let mut numeric = parsers.iter().zip(&pass.stats).filter(|(parser, _)| !parser.is_text());
        let ambiguous = numeric.find_map(|(_, stats)| stats.ambiguous());
        let (Some(cell), None) = (ambiguous, self.chosen) else { return Ok(()) };
        let one_separator = schema.parts.iter().all(|part| separator(part) == separator(&schema.parts[0]));
        let file_with = |mark| {
            let mut parts = schema.parts.iter().zip(&pass.parts);
            let (part, _) = parts.find(|(part, totals)| {
                let custom_tells = !one_separator && separator(part).is_some();
                totals.votes.winner().or(custom_tells.then(|| customary_mark(separator(part)))) == Some(mark)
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
fn customary_mark(separator: Option<Separator>) -> DecimalMark {
    if separator == Some(Separator::Char(';')) { DecimalMark::Comma } else { DecimalMark::Point }
}
