//! Workbooks (xlsx, xlsb, xls and ods), through calamine.

use std::io::BufReader;

use calamine::{
    Data, Dimensions, ExcelDateTime, Range, Reader as _, SheetType, SheetVisible, Sheets,
    open_workbook_auto_from_rs,
};

use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers, arrow};
use crate::error::refuse;
use crate::message::message;
use crate::setting::Setting;
use crate::table::batch::{ReadJob, ReadJobs};
use crate::table::cell::Cell;
use crate::table::grid::{self, ChunkBuilder, FOOTER_LINES, Record, TableLayout};
use crate::table::input::Input;
use crate::table::skipped::quote;
use crate::table::{ReadOptions, ReadSchema, Reading, ReadingNote, limits};
use crate::text::list;
use crate::{Result, Task, names};

const SAMPLE_ROWS: usize = 200;
const SHEETS_LISTED: usize = 5;
/// A table before one that is this many times its size is a summary of that one, or a key to it.
const MUCH_LARGER: usize = 20;
/// A sheet with fewer rows is a cover page.
const FEWEST_ROWS: usize = 4;
/// A sheet with this many rows is a table even if it holds only words, unlike a list of notes.
const ROWS_WITHOUT_NUMBERS: usize = 30;
/// A sheet with this many rows is a table even if most of its cells are empty.
const ROWS_MOSTLY_EMPTY: usize = 100;
/// A cell takes about as much memory as its XML, and twice that while it is being placed.
const MEMORY_PER_XML_BYTE: u128 = 2;
/// The old binary format stores a cell in about a sixth of the memory that it takes.
const MEMORY_PER_XLS_BYTE: u64 = 6;

struct Worksheet {
    cells: Range<Data>,
    layout: TableLayout,
    /// The index of the first row below the table.
    end: usize,
    file_size: u64,
}

pub fn open(
    input: Input,
    options: &ReadOptions,
    fitted: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<OpenFile> {
    let (name, cells, tables) = guarded(&input, || choose(&input, options, memory, task))?;
    let mut sheet =
        Worksheet { end: cells.height(), cells, layout: TableLayout::default(), file_size: input.size };
    let Some((layout, sample)) = lay_out(&sheet.cells, options, fitted) else {
        refuse!(Table, "sheet '{name}' of {} is empty", input.name);
    };
    let inferred = layout.inferred(&sample);
    sheet.layout = layout;
    let last = sheet
        .cells
        .rows()
        .rposition(|row| row.iter().any(|cell| *cell != Data::Empty))
        .map_or(0, |last| last + 1);
    let from = last.saturating_sub(FOOTER_LINES).max(sheet.first_row()).min(last);
    let tail = records(&sheet.cells, from..last);
    sheet.end = from + grid::set_aside_footer(&tail, sheet.cells.width(), &mut sheet.layout.skipped);

    let mut reading = Reading { facts: vec![("sheet", name.clone())], ..Reading::default() };
    sheet.layout.describe(&mut reading);
    if options.sheet.is_none() && tables.len() > 1 {
        let others = tables.iter().filter(|other| **other != name).map(|other| quote(other));
        reading.notes.push(ReadingNote::remark(
            format!(
                "Sheet {} was read; the workbook also has {}.",
                quote(&name),
                list(others, SHEETS_LISTED)
            ),
            message!["Choose another with ", Setting::Sheet, "."],
        ));
    }
    (reading.sheets, reading.resolved.sheet) = (tables, Some(name));
    let skipped = sheet.layout.skipped.clone();
    Ok(OpenFile {
        skipped,
        ..OpenFile::new("workbook", sheet.layout.names.clone(), inferred, reading, sheet)
    })
}

/// The sheet to read with its cells, and the names of all that hold a table.
fn choose(
    input: &Input,
    options: &ReadOptions,
    memory: u64,
    task: &Task,
) -> Result<(String, Range<Data>, Vec<String>)> {
    let unpacked = zip::ZipArchive::new(BufReader::new(input.reader(None)?))
        .ok()
        .and_then(|zip| zip.decompressed_size());
    let needed = unpacked.map_or(input.size * MEMORY_PER_XLS_BYTE, |size| {
        u64::try_from(size * MEMORY_PER_XML_BYTE).unwrap_or(u64::MAX)
    });
    limits::check_whole(&input.name, needed, memory, "CSV")?;
    let Ok(mut book) = open_workbook_auto_from_rs(input.reader(None)?) else {
        refuse!(
            Table,
            "{} is not a workbook that can be opened: unzip it if it is an archive, or remove its password",
            input.name
        );
    };
    let sheets: Vec<_> =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let names = sheets.iter().map(|sheet| sheet.name.as_str());
    let wanted = options.sheet.as_deref().map(|wanted| {
        let numbered = wanted.parse().ok().filter(|number| (1..=sheets.len()).contains(number));
        let found = names::position(names.clone(), wanted).or(numbered.map(|number: usize| number - 1));
        found.map_or_else(|| names::find(names.clone(), wanted, "sheet"), Ok)
    });
    let wanted = wanted.transpose()?;
    let (mut best, mut tables) = (None, Vec::new());
    for (index, sheet) in sheets.iter().enumerate() {
        task.check()?;
        let cells = match book.worksheet_range(&sheet.name) {
            Ok(cells) => cells,
            Err(_) if wanted.is_some_and(|wanted| wanted != index) => continue,
            Err(error) => return Err(input.error(format!("sheet '{}': {error}", sheet.name))),
        };
        let is_table = holds_table(&cells);
        tables.extend(is_table.then(|| sheet.name.clone()));
        let merit =
            (wanted == Some(index), is_table, sheet.visible == SheetVisible::Visible, !cells.is_empty());

        let size = |cells: &Range<Data>| cells.width() * cells.height();
        if best.as_ref().is_none_or(|(best, _, first)| {
            merit > *best || (merit == *best && size(&cells) > MUCH_LARGER * size(first))
        }) {
            best = Some((merit, sheet.name.clone(), cells));
        }
    }
    let Some((_, name, mut cells)) = best else { refuse!(Table, "{} has no sheets", input.name) };
    let merged = match &mut book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&name).ok(),
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(&name).ok(),
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(&name).ok(),
        Sheets::Ods(_) => None,
    };
    merged.into_iter().flatten().for_each(|region| fill_down(&mut cells, region));
    Ok((name, cells, tables))
}

/// A merged cell is stored in its first row, and meant for all of them.
fn fill_down(cells: &mut Range<Data>, Dimensions { start, end }: Dimensions) {
    if let (Some(value), Some((last, _))) = (cells.get_value(start).cloned(), cells.end()) {
        (start.0..end.0.min(last)).for_each(|above| cells.set_value((above + 1, start.1), value.clone()));
    }
}

/// Well-filled rows of several columns with numbers or repeated levels, unlike a cover page or a list of notes.
fn holds_table(cells: &Range<Data>) -> bool {
    let Some((layout, sample)) = lay_out(cells, &ReadOptions::default(), None) else { return false };
    let rows: Vec<&Record> = layout.rows(&sample).collect();
    let columns =
        (0..cells.width()).filter(|&column| rows.iter().any(|row| !row.cell(column).is_empty())).count();
    let filled: usize = rows.iter().map(|row| row.filled().count()).sum();
    let has_numbers =
        || layout.inferred(&sample).iter().any(|column| !column.parser.is_text() && column.has_numbers);
    let dense = filled * 2 > rows.len() * columns || rows.len() >= ROWS_MOSTLY_EMPTY;
    columns >= 2
        && rows.len() >= FEWEST_ROWS
        && dense
        && (rows.len() >= ROWS_WITHOUT_NUMBERS || has_numbers())
}

fn lay_out<'a>(
    cells: &'a Range<Data>,
    options: &ReadOptions,
    fitted: Option<&ReadSchema>,
) -> Option<(TableLayout, Vec<Record<'a>>)> {
    let from = options.skip_rows.unwrap_or(0).saturating_sub(line(cells, 0) - 1).min(cells.height());
    let sample = records(cells, from..cells.height().min(from + SAMPLE_ROWS));
    Some((TableLayout::find(&sample, options, fitted)?, sample))
}

fn records(cells: &Range<Data>, rows: std::ops::Range<usize>) -> Vec<Record<'_>> {
    rows.map(|row| Record::new(line(cells, row), &cells[row].iter().map(cell).collect::<Vec<_>>())).collect()
}

/// The number that the spreadsheet shows beside a row.
fn line(cells: &Range<Data>, row: usize) -> usize {
    cells.start().map_or(0, |(top, _)| top as usize) + row + 1
}

fn cell(data: &Data) -> Cell<'_> {
    match data {
        Data::Int(value) => Cell::Number(*value as f64),
        Data::Float(value) => Cell::Number(*value),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text.into()),
        Data::Bool(value) => Cell::Text(if *value { "TRUE" } else { "FALSE" }.into()),
        Data::DateTime(time) if time.is_duration() => Cell::Number(time.as_f64()),
        Data::DateTime(time) => Cell::Text(iso(time).into()),
        Data::Error(_) => Cell::Text("#N/A".into()),
        Data::Empty => Cell::EMPTY,
    }
}

fn iso(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let (date, clock) =
        (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
    match time.as_f64() {
        ..1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {clock}"),
    }
}

impl Worksheet {
    fn first_row(&self) -> usize {
        self.layout.first_line - line(&self.cells, 0)
    }
}

impl FormatReader for Worksheet {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        task.advance(self.file_size);
        let first = self.first_row();
        Ok(Box::new(arrow::chunks(self.end.saturating_sub(first), parsers.len()).into_iter().map(
            move |chunk| {
                let parsers = parsers.clone();
                let read = move || {
                    let mut rows = ChunkBuilder::new(&self.layout, &parsers, chunk.len());
                    for row in first + chunk.start..first + chunk.end {
                        rows.sort(line(&self.cells, row), &mut self.cells[row].iter().map(cell).collect());
                    }
                    Ok(rows.finish())
                };
                Ok(Box::new(read) as ReadJob)
            },
        )))
    }
}
