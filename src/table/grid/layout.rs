//! Where the table starts, what its columns are called, and a first guess at what they hold.

use super::header::{Body, name_score};
use super::{Record, Shape, usual_width};
use crate::table::cell::Cell;
use crate::table::guess::{Guess, guess};
use crate::table::ledger::{Ledger, Reason, quote};
use crate::table::{ReadOptions, Reading, ReadingNote};
use crate::text::counted;

#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    /// The filled cells of each heading line, by which a repeat is known.
    pub headings: Vec<Vec<String>>,
    pub header_line: Option<usize>,
    /// The first line that may hold data.
    pub first_line: usize,
    /// The lines above it.
    pub ledger: Ledger,
    /// A name for which the rows have no field.
    spare_name: Option<String>,
    /// The line and length of what would be the header, if it were not several fields off.
    pub misfit: Option<(usize, usize)>,
}

impl Layout {
    /// From the first lines of a file, past those that the options skip. `None` if they are all blank.
    pub fn find(sample: &[Record], options: &ReadOptions) -> Option<Self> {
        let records: Vec<&Record> = sample.iter().filter(|record| !record.is_blank()).collect();
        let plain: Vec<&Record> = records.iter().copied().filter(|record| !record.is_comment()).collect();
        let voters = if plain.len() >= 2 { &plain } else { &records };
        let width = usual_width(voters.iter().map(|record| record.cells.len()))
            .filter(|&(_, count)| count * 5 >= voters.len())
            .map_or(1, |(width, _)| width);
        let even: Vec<&Record> =
            voters.iter().copied().filter(|record| record.cells.len() == width).collect();
        let body = Body::new(&even, width);
        let from =
            records.iter().position(|record| record.line >= even.first().map_or(0, |first| first.line))?;

        let mut data = first_data(&records, from, &body);
        let header = match options.header {
            Some(false) => None,
            Some(true) if options.skip_rows.is_some() => Some(0),
            forced => {
                let named = best_names(&records[..data], width, &body);
                let numeric = || records.get(data).is_some_and(|record| body.is_numeric_header(record));
                let is_title =
                    |at: usize| records[at].is_comment() || records[at].filled().count() + 1 < width;
                match named {
                    Some(at) if !(is_title(at) && numeric()) => Some(at),
                    _ => (forced.is_some() || numeric()).then_some(data.min(records.len() - 1)),
                }
            }
        };
        let header = header.map(|at| if options.skip_rows.is_some() && at > from { from } else { at });
        let mut layout = Self { names: vec![String::new(); width], ..Self::default() };
        let top = match header {
            Some(at) => {
                layout.name_columns(records[at], &even);
                let is_heading = |record: &&&Record| record.cells.len() == width && body.is_wordy(record);
                data =
                    at + 1 + records[at + 1..data.max(at + 1)].iter().take(3).take_while(is_heading).count();
                for record in &records[at + 1..data] {
                    layout.ledger.set_aside(Reason::SecondHeader, record.line, || record.text());
                }
                let headings =
                    records[at..data].iter().map(|record| record.filled().map(String::from).collect());
                layout.headings = headings.collect();
                layout.first_line = records.get(data).map_or(usize::MAX, |record| record.line);
                at
            }
            None => {
                let is_row = |record: &&&Record| {
                    let values = record.filled().filter(|cell| Shape::of(cell) == Shape::Value).count();
                    values * 2 > record.filled().count() && !record.is_comment()
                };
                let start = if options.header.is_some() { from } else { data.min(records.len() - 1) };
                let start = start - records[..start].iter().rev().take_while(is_row).count();
                let start = if options.skip_rows.is_some() { 0 } else { start };
                layout.first_line = records[start].line;
                let is_misfit = |above: &&&Record| {
                    let words = above.filled().filter(|cell| Shape::of(cell) == Shape::Word).count();
                    words == above.cells.len()
                        && words * 2 >= width.max(3)
                        && above.line + 1 == layout.first_line
                        && !above.is_comment()
                };
                let misfit = records[..start].last().filter(is_misfit).filter(|_| options.header.is_none());
                layout.misfit = misfit.map(|above| (above.line, above.cells.len()));
                start
            }
        };
        records[..top]
            .iter()
            .for_each(|record| layout.ledger.set_aside(Reason::Above, record.line, || record.text()));
        layout.ledger.blank =
            sample.iter().filter(|record| record.line < layout.first_line && record.is_blank()).count();
        Some(layout)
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

    pub fn guesses(&self, sample: &[Record]) -> Vec<Guess> {
        let rows: Vec<&Record> = self.rows(sample).collect();
        let of_column = |column| guess(rows.iter().map(|row| Cell::Text(row.cell(column).into())));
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

/// The first record that is data and has no header close below it, as export details such as `Rows,300` have.
fn first_data(records: &[&Record], from: usize, body: &Body) -> usize {
    let is_new_header = |at: usize| {
        let record = records[at];
        body.is_wordy(record)
            && record.filled().count() == records[from].cells.len()
            && !record.is_comment()
            && records[from..at]
                .iter()
                .all(|above| name_score(above) < name_score(record) || !body.is_wordy(above))
    };
    let found = (from..records.len()).find(|&at| {
        body.is_data(records[at]) && !(at + 1..(records.len() / 2).min(at + 6)).any(is_new_header)
    });
    let after_first_full = || (from..records.len()).find(|&at| body.is_full(records[at])).unwrap_or(from) + 1;
    // Among words alone, a line that resembles no other is no sign of a header, unless it is the first.
    match found {
        Some(at) if body.has_values() => at,
        _ => found.unwrap_or(usize::MAX).min(after_first_full()),
    }
}

/// The line above the data that is most like column names. The lower of two equals wins, and a comment comes last.
fn best_names(above: &[&Record], width: usize, body: &Body) -> Option<usize> {
    let fits = |record: &Record| {
        let names = uncommented(record, width);
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let words = names.iter().filter(|name| Shape::of(name) == Shape::Word).count();
        let close = names.len() + 1 >= width && named <= width + 1 && (names.len() > 1 || width == 1);
        let fits = if record.is_comment() { names.len() == width } else { close };
        fits && body.is_full(record) && words > 0 && (names.len() == width || words * 2 > named)
    };
    // A row whose numbers are all missing is still a row, so nothing below the first such line can be the header.
    let is_rival =
        |record: &Record| record.cells.len() != width || !body.has_values() || body.is_wordy(record);
    let candidates = (0..above.len()).filter(|&at| fits(above[at]));
    candidates.max_by_key(|&at| {
        let record = above[at];
        let exact = record.cells.len() == width || record.filled().count() == width;
        (!record.is_comment(), is_rival(record), exact && name_score(record) > 2 * width, name_score(record))
    })
}

/// A header's cells without the `#` that NumPy puts before it.
fn uncommented(header: &Record, width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(|cell| cell.to_string()).collect();
    if header.cell(0) == "#" && names.len() > width {
        names.remove(0);
    } else if let Some(name) = header.cell(0).strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}
