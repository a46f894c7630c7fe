//! Where the table starts, what its columns are called, and a first guess at what they hold.

use serde::{Deserialize, Serialize};

use super::header::SampleRows;
use super::record::{CellKind, Record, usual_width};
use super::short_lines;
use super::top::{MOST_SUBHEADINGS, find_header, first_data, is_mostly_values, uncommented};
use crate::table::cell::Cell;
use crate::table::infer::{InferredType, infer_type};
use crate::table::skipped::{SkipReason, SkippedLines, quote};
use crate::table::{ReadOptions, ReadSchema, Reading, ReadingNote, Separator};
use crate::text::counted;

/// In a longer sample only the lower half tells the width, since export details can outnumber the rows above.
const SHORT_SAMPLE: usize = 20;
/// If not one line in so many has the usual width, the file is one column of text.
const LINES_PER_EVEN_LINE: usize = 5;
/// This many lines of numbers above the table are probably another table, which is worth a warning.
const FEWEST_TABLE_ROWS: usize = 3;
/// Fewer words above the rows are a title, and not a header of the wrong length.
const FEWEST_MISFIT_NAMES: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct TableLayout {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    /// The cells of the line of names, and then of each line of further headings.
    pub headings: Vec<Vec<String>>,
    pub header_line: Option<usize>,
    /// The first line that may hold data.
    pub first_line: usize,
    /// The lines above it.
    pub skipped: SkippedLines,
    pub habits: LineHabits,
    /// The rows are to be classified, so no line is taken for a total, a title or a comment and dropped.
    pub keeps_every_line: bool,
    /// A name for which none of the first rows has a field.
    spare_name: Option<String>,
    /// The line and length of what would be the header, if it were not several fields off.
    pub misfit: Option<(usize, usize)>,
}

/// How a file's writer departs from one field for each name. Saved models hold this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LineHabits {
    /// It leaves off the empty fields at the end of a line.
    pub omits_empty_fields: bool,
    /// It starts each row with a field that has no name over it, as R does.
    pub has_row_names: bool,
}

impl TableLayout {
    /// From the first lines of a file, past those that the options skip. `None` if they are all blank.
    /// `fitted` says how the fit's table was read, if these are further rows.
    pub fn find(sample: &[Record], options: &ReadOptions, fitted: Option<&ReadSchema>) -> Option<Self> {
        let keeps_every_line = fitted.is_some_and(|fitted| fitted.keeps_every_line);
        // Between blanks, an empty field leaves no trace wherever it is.
        let padded = short_lines::padded(sample).filter(|_| options.separator != Some(Separator::Blanks));
        let sample = padded.as_deref().unwrap_or(sample);
        let as_fitted =
            fitted.filter(|_| keeps_every_line).and_then(|fitted| Self::as_fitted(sample, options, fitted));
        let mut layout = as_fitted.or_else(|| Self::by_contents(sample, options, keeps_every_line))?;
        let above = |record: &&Record| record.line < layout.first_line && record.is_blank();
        layout.skipped.blank = sample.iter().filter(above).count();
        layout.habits.omits_empty_fields |= padded.is_some();
        Some(Self { keeps_every_line, ..layout })
    }

    fn by_contents(sample: &[Record], options: &ReadOptions, keeps_every_line: bool) -> Option<Self> {
        let records: Vec<&Record> = sample.iter().filter(|record| !record.is_blank()).collect();
        let plain: Vec<&Record> = records.iter().copied().filter(|record| !record.is_comment()).collect();
        let voters = if plain.len() >= 2 { &plain } else { &records };

        let lower = &voters[if voters.len() > SHORT_SAMPLE { voters.len() / 2 } else { 0 }..];
        let width = usual_width(lower.iter().map(|record| record.cells.len()))
            .filter(|&(_, count)| count * LINES_PER_EVEN_LINE >= lower.len())
            .map_or(1, |(width, _)| width);
        let even: Vec<&Record> =
            voters.iter().copied().filter(|record| record.cells.len() == width).collect();
        let rows = SampleRows::new(&even, width);
        let from =
            records.iter().position(|record| record.line >= even.first().map_or(0, |first| first.line))?;
        let data = first_data(&records, from, &rows);

        let mut layout = Self { names: vec![String::new(); width], ..Self::default() };
        let top = if let Some(header) = find_header(&records, from, data, &rows, options) {
            layout.name_columns(records[header], &even);
            let below = records[header + 1..].iter().take(MOST_SUBHEADINGS).enumerate();
            let is_heading = |&(at, record): &(usize, &&Record)| {
                rows.is_subheading(record, at > 0)
                    || (at == 0 && rows.completes_names(records[header], record))
            };
            let subheadings = below.take_while(is_heading).count();
            layout.start_below(sample, &records[header..=header + subheadings]);
            header
        } else {
            let start =
                if options.header.is_some() || keeps_every_line { from } else { data.min(records.len() - 1) };
            let rows_above =
                records[..start].iter().rev().take_while(|record| is_mostly_values(record)).count();
            let start = if options.skip_rows.is_some() { 0 } else { start - rows_above };
            layout.first_line = records[start].line;
            let above =
                records[..start].last().filter(|above| options.header.is_none() && layout.is_misfit(above));
            layout.misfit = above.map(|above| (above.line, above.cells.len()));
            start
        };
        layout.set_aside_above(&records[..top]);
        Some(layout)
    }

    pub(super) fn set_aside_above(&mut self, records: &[&Record]) {
        let is_table = records.iter().filter(|record| is_mostly_values(record)).count() >= FEWEST_TABLE_ROWS;
        let reason = if is_table { SkipReason::RowsAbove } else { SkipReason::Above };
        records.iter().for_each(|record| self.skipped.set_aside(reason, record.line, || record.text()));
    }

    /// `headings` are the line of names and the further headings under it, which name the columns that it leaves empty.
    pub(super) fn start_below(&mut self, sample: &[Record], headings: &[&Record]) {
        for record in &headings[1..] {
            self.skipped.set_aside(SkipReason::SecondHeader, record.line, || record.text());
        }
        if let Some(second) = headings.get(1) {
            // An empty first name marks an index.
            for (column, name) in
                self.names.iter_mut().enumerate().skip(1).filter(|(_, name)| name.is_empty())
            {
                *name = second.cell(column).into();
            }
        }
        self.headings = headings
            .iter()
            .map(|record| record.cells.iter().map(|cell| cell.to_string()).collect())
            .collect();
        let below = sample.iter().find(|record| record.line > headings[headings.len() - 1].line);
        self.first_line = below.map_or(usize::MAX, |record| record.line);
    }

    fn is_misfit(&self, above: &Record) -> bool {
        above.line + 1 == self.first_line
            && !above.is_comment()
            && above.cells.len() >= self.names.len().div_ceil(2).max(FEWEST_MISFIT_NAMES)
            && above.cells.iter().all(|cell| CellKind::of(cell) == CellKind::Word)
    }

    pub(super) fn name_columns(&mut self, header: &Record, rows: &[&Record]) {
        let width = self.names.len();
        let mut names = uncommented(header, width);
        while names.len() > width && names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        let ends_empty = rows.iter().all(|row| row.cell(width - 1).is_empty());
        self.habits.has_row_names |= names.len() + 1 == width && !ends_empty;
        if self.habits.has_row_names {
            names.insert(0, String::new());
        }
        self.spare_name = names.get(width).cloned();
        self.habits.omits_empty_fields = self.spare_name.is_some();
        names.resize(width.max(names.len()), String::new());
        (self.names, self.header_line) = (names, Some(header.line));
    }

    /// The records of the sample that are rows of the table.
    pub fn rows<'a, 'b>(&self, sample: &'a [Record<'b>]) -> impl Iterator<Item = &'a Record<'b>> + Clone {
        let (first, width) = (self.first_line, self.names.len());
        let shortest = if self.habits.omits_empty_fields { width.min(2) } else { width };
        sample.iter().filter(move |record| {
            record.line >= first && (shortest..=width).contains(&record.cells.len()) && !record.is_blank()
        })
    }

    pub fn inferred(&self, sample: &[Record]) -> Vec<InferredType> {
        let rows: Vec<&Record> = self.rows(sample).collect();
        let of_column = |column| infer_type(rows.iter().map(|row| Cell::Text(row.cell(column).into())));
        (0..self.names.len()).map(of_column).collect()
    }

    pub fn describe(&self, reading: &mut Reading) {
        let above = self.header_line.unwrap_or(self.first_line) - 1;
        (reading.resolved.header, reading.resolved.skip_rows) =
            (Some(self.header_line.is_some()), Some(above));
        reading.habits = self.habits;
        reading.facts.push(("header", self.header_line.map_or("none".into(), |line| format!("line {line}"))));
        if above > 0 {
            reading.facts.push(("skipped", counted(above, "line")));
        }
        for cells in self.headings.iter().skip(1) {
            let mut cells = cells.clone();
            cells.resize(self.names.len(), String::new());
            reading.subheadings.push(cells);
        }
        reading.notes.extend(self.spare_name.iter().map(|name| ReadingNote {
            serious: true,
            columns: Vec::new(),
            message: format!(
                "The header has more names than the first rows have fields, so {} is missing in them.",
                quote(name)
            ),
            advice: "Check that each name stands over its own column.".into(),
        }));
    }
}
