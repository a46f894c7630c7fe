//! Where the table starts, what its columns are called, and a first guess at what they hold.

use super::header::SampleRows;
use super::record::{CellKind, Record, usual_width};
use super::top::{find_header, first_data, is_mostly_values, uncommented};
use crate::table::cell::Cell;
use crate::table::infer::{InferredType, infer_type};
use crate::table::skipped::{SkipReason, SkippedLines, quote};
use crate::table::{ReadOptions, Reading, ReadingNote};
use crate::text::counted;

/// In a longer sample only the lower half tells the width, since export details can outnumber the rows above.
const SHORT_SAMPLE: usize = 20;
/// If not one line in so many has the usual width, the file is one column of text.
const LINES_PER_EVEN_LINE: usize = 5;
/// This many lines of numbers above the table are probably another table, which is worth a warning.
const FEWEST_TABLE_ROWS: usize = 3;
/// The most lines of units or further headings under the names.
const MOST_SUBHEADINGS: usize = 3;
/// Fewer words above the rows are a title, and not a header of the wrong length.
const FEWEST_MISFIT_NAMES: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct TableLayout {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    /// The filled cells of each heading line, by which a repeat is known.
    pub headings: Vec<Vec<String>>,
    pub header_line: Option<usize>,
    /// The first line that may hold data.
    pub first_line: usize,
    /// The lines above it.
    pub skipped: SkippedLines,
    /// A name for which the rows have no field.
    spare_name: Option<String>,
    /// The line and length of what would be the header, if it were not several fields off.
    pub misfit: Option<(usize, usize)>,
}

impl TableLayout {
    /// From the first lines of a file, past those that the options skip. `None` if they are all blank.
    pub fn find(sample: &[Record], options: &ReadOptions) -> Option<Self> {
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
            layout.start_below_header(sample, &records[header..], data.saturating_sub(header), &rows);
            header
        } else {
            let start = if options.header.is_some() { from } else { data.min(records.len() - 1) };
            let rows_above =
                records[..start].iter().rev().take_while(|record| is_mostly_values(record)).count();
            let start = if options.skip_rows.is_some() { 0 } else { start - rows_above };
            layout.first_line = records[start].line;
            let above =
                records[..start].last().filter(|above| options.header.is_none() && layout.is_misfit(above));
            layout.misfit = above.map(|above| (above.line, above.cells.len()));
            start
        };
        let is_table =
            records[..top].iter().filter(|record| is_mostly_values(record)).count() >= FEWEST_TABLE_ROWS;
        let reason = if is_table { SkipReason::RowsAbove } else { SkipReason::Above };
        records[..top]
            .iter()
            .for_each(|record| layout.skipped.set_aside(reason, record.line, || record.text()));
        layout.skipped.blank =
            sample.iter().filter(|record| record.line < layout.first_line && record.is_blank()).count();
        Some(layout)
    }

    /// `records` start with the header. Those before `data` may be further headings.
    fn start_below_header(&mut self, sample: &[Record], records: &[&Record], data: usize, rows: &SampleRows) {
        let is_heading = |record: &&&Record| record.cells.len() == rows.width && rows.is_wordy(record);
        let headings =
            1 + records[..data].iter().skip(1).take(MOST_SUBHEADINGS).take_while(is_heading).count();
        for record in &records[1..headings] {
            self.skipped.set_aside(SkipReason::SecondHeader, record.line, || record.text());
        }
        self.headings =
            records[..headings].iter().map(|record| record.filled().map(String::from).collect()).collect();
        let below = sample.iter().find(|record| record.line > records[headings - 1].line);
        self.first_line = below.map_or(usize::MAX, |record| record.line);
    }

    fn is_misfit(&self, above: &Record) -> bool {
        above.line + 1 == self.first_line
            && !above.is_comment()
            && above.cells.len() >= self.names.len().div_ceil(2).max(FEWEST_MISFIT_NAMES)
            && above.cells.iter().all(|cell| CellKind::of(cell) == CellKind::Word)
    }

    fn name_columns(&mut self, header: &Record, rows: &[&Record]) {
        let width = self.names.len();
        let mut names = uncommented(header, width);
        while names.len() > width && names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        let ends_empty = rows.iter().all(|row| row.cell(width - 1).is_empty());
        if names.len() + 1 == width && !ends_empty {
            // R writes no name over its row names.
            names.insert(0, String::new());
        }
        self.spare_name = names.get(width).cloned();
        names.resize(width, String::new());
        (self.names, self.header_line) = (names, Some(header.line));
    }

    /// The records of the sample that are rows of the table.
    pub fn rows<'a, 'b>(&self, sample: &'a [Record<'b>]) -> impl Iterator<Item = &'a Record<'b>> + Clone {
        let (first, width) = (self.first_line, self.names.len());
        sample
            .iter()
            .filter(move |record| record.line >= first && record.cells.len() == width && !record.is_blank())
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
        reading.facts.push(("header", self.header_line.map_or("none".into(), |line| format!("line {line}"))));
        if above > 0 {
            reading.facts.push(("skipped", counted(above, "line")));
        }
        reading.notes.extend(self.spare_name.iter().map(|name| ReadingNote {
            serious: true,
            columns: Vec::new(),
            message: format!(
                "The header has more names than the rows have fields, so {} was dropped.",
                quote(name)
            ),
            advice: "Check that each name stands over its own column.".into(),
        }));
    }
}
