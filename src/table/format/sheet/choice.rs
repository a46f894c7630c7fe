//! Opens a workbook, and chooses the sheet to read.

use std::io::BufReader;

use calamine::{Data, Reader as _, SheetType, SheetVisible, open_workbook_auto_from_rs};

use super::SAMPLE_ROWS;
use super::cells::SheetCells;
use super::ods::rectangle_cells;
use crate::error::refuse;
use crate::table::grid::{Record, TableLayout, line_with_names};
use crate::table::input::Input;
use crate::table::{ReadOptions, ReadSchema, limits};
use crate::{Result, Task, names};

/// A table before one that is this many times its size is a summary of that one, or a key to it.
const MUCH_LARGER: usize = 20;
/// A sheet with fewer rows is a cover page.
const FEWEST_ROWS: usize = 4;
/// A sheet with this many rows is a table even if it holds only words, unlike a list of notes.
const ROWS_WITHOUT_NUMBERS: usize = 30;
/// A sheet with this many rows is a table even if most of its cells are empty.
const ROWS_MOSTLY_EMPTY: usize = 100;
/// A cell takes up to twice as much memory as its XML.
const MEMORY_PER_XML_BYTE: u128 = 2;
/// The old binary format stores a cell in about a sixth of the memory that it takes.
const MEMORY_PER_XLS_BYTE: u64 = 6;

pub struct ChosenSheet {
    pub name: String,
    pub cells: SheetCells,
    /// The names of all the sheets that hold a table.
    pub tables: Vec<String>,
}

/// What speaks for a sheet, weightiest first.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    is_wanted: bool,
    has_fitted_names: bool,
    is_table: bool,
    is_visible: bool,
    is_filled: bool,
}

pub fn choose(
    input: &Input,
    options: &ReadOptions,
    fitted: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<ChosenSheet> {
    limits::check_whole(&input.name, memory_needed(input)?, memory, "CSV")?;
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
    let (mut best, mut tables) = (None::<(Merit, &str, SheetCells)>, Vec::new());
    for (index, sheet) in sheets.iter().enumerate() {
        task.check()?;
        let cells = match SheetCells::read(&mut book, &sheet.name) {
            Ok(cells) => cells,
            Err(_) if wanted.is_some_and(|wanted| wanted != index) => continue,
            Err(error) => return Err(input.error(format!("sheet '{}': {error}", sheet.name))),
        };
        let sample = cells.records(1, SAMPLE_ROWS);
        let merit = Merit {
            is_wanted: wanted == Some(index),
            has_fitted_names: fitted.is_some_and(|fitted| line_with_names(sample.iter(), fitted).is_some()),
            is_table: holds_table(&sample),
            is_visible: sheet.visible == SheetVisible::Visible,
            is_filled: cells.size() > 0,
        };
        tables.extend(merit.is_table.then(|| sheet.name.clone()));
        if best.as_ref().is_none_or(|(best, _, first)| {
            merit > *best || (merit == *best && cells.size() > MUCH_LARGER * first.size())
        }) {
            best = Some((merit, &sheet.name, cells));
        }
    }
    let Some((_, name, cells)) = best else { refuse!(Table, "{} has no sheets", input.name) };
    Ok(ChosenSheet { name: name.into(), cells, tables })
}

fn memory_needed(input: &Input) -> Result<u64> {
    let Ok(mut zip) = zip::ZipArchive::new(BufReader::new(input.reader(None)?)) else {
        return Ok(input.size * MEMORY_PER_XLS_BYTE);
    };
    let unpacked = zip.decompressed_size().unwrap_or(input.size.into());
    let rectangles =
        zip.by_name("content.xml").ok().and_then(|xml| rectangle_cells(BufReader::new(xml)).ok());
    let needed =
        unpacked * MEMORY_PER_XML_BYTE + u128::from(rectangles.unwrap_or(0)) * size_of::<Data>() as u128;
    Ok(needed.try_into().unwrap_or(u64::MAX))
}

/// Well-filled rows of several columns with numbers or repeated levels, unlike a cover page or a list of notes.
fn holds_table(sample: &[Record]) -> bool {
    let Some(layout) = TableLayout::find(sample, &ReadOptions::default(), None) else { return false };
    let rows: Vec<&Record> = layout.rows(sample).collect();
    let is_used = |&column: &usize| rows.iter().any(|row| !row.cell(column).is_empty());
    let columns = (0..layout.names.len()).filter(is_used).count();
    let filled: usize = rows.iter().map(|row| row.filled().count()).sum();
    let has_numbers =
        || layout.inferred(sample).iter().any(|column| !column.parser.is_text() && column.has_numbers);
    let dense = filled * 2 > rows.len() * columns || rows.len() >= ROWS_MOSTLY_EMPTY;
    columns >= 2
        && rows.len() >= FEWEST_ROWS
        && dense
        && (rows.len() >= ROWS_WITHOUT_NUMBERS || has_numbers())
}
