//! The filled cells of one sheet. Only those take memory, so a stray cell far from the table costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};
use std::ops::RangeBounds;

use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader as _, Sheets};

use crate::table::cell::Cell;
use crate::table::cell::duration::{self, SECONDS_PER_DAY};
use crate::table::grid::Record;
use crate::table::parser::ColumnParser;

/// A few empty columns are spacers, and count in names such as `c5`. A longer run of them is closed up.
const WIDEST_SPACER: u32 = 16;
/// So many blank records stand for any longer run of blank rows in a sample.
const MOST_BLANK_RECORDS: usize = 20;

/// Each filled cell of a row, with its column.
pub type SheetRow = Vec<(u32, Data)>;

#[derive(Default)]
pub struct SheetCells {
    /// By the number that the spreadsheet shows beside the row.
    rows: BTreeMap<usize, SheetRow>,
    pub width: usize,
}

impl SheetCells {
    pub fn read(book: &mut Sheets<impl Read + Seek>, name: &str) -> Result<Self, calamine::Error> {
        let mut cells = Self::default();
        let mut add =
            |cell: calamine::Cell<DataRef>| cells.add(cell.get_position(), cell.get_value().clone().into());
        match book {
            Sheets::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(name)?;
                while let Some(cell) = reader.next_cell()? {
                    add(cell);
                }
            }
            Sheets::Xlsb(book) => {
                let mut reader = book.worksheet_cells_reader(name)?;
                while let Some(cell) = reader.next_cell()? {
                    add(cell);
                }
            }
            // calamine gives these only as a whole rectangle.
            Sheets::Xls(_) | Sheets::Ods(_) => {
                let range = book.worksheet_range(name)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, data) in range.used_cells() {
                    cells.add((top + row as u32, left + column as u32), data.clone());
                }
            }
        }
        let merged = match book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).ok(),
            Sheets::Ods(_) => None,
        };
        merged.into_iter().flatten().for_each(|region| cells.fill_down(region));
        cells.number_columns();
        Ok(cells)
    }

    fn add(&mut self, (row, column): (u32, u32), data: Data) {
        if data != Data::Empty {
            // Rows are mostly as long as the one before.
            let length = self.rows.last_key_value().map_or(0, |(_, last)| last.len());
            let cells = self.rows.entry(row as usize + 1).or_insert_with(|| Vec::with_capacity(length));
            cells.push((column, data));
        }
    }

    /// A merged cell is stored in its first row, and meant for all of them.
    fn fill_down(&mut self, Dimensions { start: (top, left), end: (bottom, _) }: Dimensions) {
        let (first, last) = (top as usize + 1, bottom as usize + 1);
        let value = self.rows.get(&first).and_then(|row| row.iter().find(|(column, _)| *column == left));
        if let Some(value) = value.filter(|_| last > first).cloned() {
            self.rows.range_mut(first + 1..=last).for_each(|(_, row)| row.push(value.clone()));
        }
    }

    /// Turns the sheet's columns into the table's.
    fn number_columns(&mut self) {
        let used: BTreeSet<u32> = self.rows.values().flatten().map(|&(column, _)| column).collect();
        let mut places = BTreeMap::new();
        for column in used {
            let place = match places.last_key_value() {
                None => 0,
                Some((before, place)) if column - before > WIDEST_SPACER + 1 => place + 1,
                Some((before, place)) => place + (column - before),
            };
            places.insert(column, place);
            self.width = place as usize + 1;
        }
        self.rows.values_mut().flatten().for_each(|(column, _)| *column = places[column]);
    }

    /// The rows that hold anything, with their lines.
    pub fn rows(
        &self,
        lines: impl RangeBounds<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &SheetRow)> {
        self.rows.range(lines).map(|(&line, row)| (line, row))
    }

    /// Its filled rows times its width.
    pub fn size(&self) -> usize {
        self.rows.len() * self.width
    }

    /// Up to `most` filled rows from `first_line` on, with the blank ones between them.
    pub fn records(&self, first_line: usize, most: usize) -> Vec<Record<'_>> {
        let mut records: Vec<Record> = Vec::new();
        for (line, row) in self.rows(first_line..).take(most) {
            let blank = records.last().map_or(line, |above| above.line + 1)..line;
            let blank_record = |line| Record::new(line, &vec![Cell::EMPTY; self.width]);
            records.extend(blank.take(MOST_BLANK_RECORDS).map(blank_record));
            records.push(Record::new(line, &self.cells(row, &[])));
        }
        records
    }

    /// A cell for each column, in the form that suits its parser if it has one yet.
    pub fn cells<'a>(&self, row: &'a SheetRow, parsers: &[&ColumnParser]) -> Vec<Cell<'a>> {
        let mut cells = vec![Cell::EMPTY; self.width];
        for (column, data) in row {
            cells[*column as usize] = cell(data, parsers.get(*column as usize).copied());
        }
        cells
    }
}

pub fn is_duration(data: &Data) -> bool {
    matches!(data, Data::DateTime(time) if time.is_duration())
}

fn cell<'a>(data: &'a Data, parser: Option<&ColumnParser>) -> Cell<'a> {
    match data {
        Data::Int(value) => Cell::Number(*value as f64),
        Data::Float(value) => Cell::Number(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text.into()),
        Data::Bool(value) => Cell::Text(if *value { "TRUE" } else { "FALSE" }.into()),
        Data::DateTime(time) if time.is_duration() => {
            // A sheet counts in days, which hold no exact number of seconds.
            let seconds = (time.as_f64() * SECONDS_PER_DAY * 1000.0).round() / 1000.0;
            match parser {
                Some(parser) if parser.keeps_raw_units() => Cell::Number(time.as_f64()),
                Some(parser) if parser.is_text() => Cell::Text(duration::spell(seconds).into()),
                _ => Cell::Number(seconds),
            }
        }
        Data::DateTime(time) => Cell::Text(iso(time).into()),
        Data::Error(_) => Cell::Text("#N/A".into()),
        Data::Empty => Cell::EMPTY,
    }
}

fn iso(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + f64::from(second);
    let clock = || duration::spell(seconds + f64::from(milli) / 1000.0);
    match time.as_f64() {
        ..1.0 => clock(),
        days if days.fract() == 0.0 => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:04}-{month:02}-{day:02} {}", clock()),
    }
}
