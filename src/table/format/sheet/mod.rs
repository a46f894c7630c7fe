//! Workbooks (xlsx, xlsb, xls and ods), through calamine.

mod cells;
mod choice;
mod ods;

use self::cells::{SheetCells, is_duration};
use self::choice::{ChosenSheet, choose};
use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers, arrow};
use crate::error::refuse;
use crate::message::message;
use crate::setting::Setting;
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::grid::{self, ChunkBuilder, FOOTER_LINES, TableLayout};
use crate::table::input::Input;
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::skipped::quote;
use crate::table::{ReadOptions, ReadSchema, Reading, ReadingNote};
use crate::text::list;
use crate::{Result, Task};

const SAMPLE_ROWS: usize = 200;
const SHEETS_LISTED: usize = 5;

struct Worksheet {
    cells: SheetCells,
    layout: TableLayout,
    /// The lines of the filled rows between the header and the footer.
    lines: Vec<usize>,
    file_size: u64,
}

/// `None` for an empty batch of rows to classify.
pub fn open(
    input: Input,
    options: &ReadOptions,
    fitted: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    let ChosenSheet { name, cells, tables } =
        guarded(&input, || choose(&input, options, fitted, memory, task))?;
    let sample = cells.records(options.skip_rows.unwrap_or(0).saturating_add(1), SAMPLE_ROWS);
    let Some(mut layout) = TableLayout::find(&sample, options, fitted) else {
        if fitted.is_some_and(|fitted| fitted.keeps_every_line) {
            return Ok(None);
        }
        refuse!(Table, "sheet '{name}' of {} is empty", input.name);
    };
    let mut inferred = layout.inferred(&sample);
    for (column, data) in cells.rows(layout.first_line..).take(SAMPLE_ROWS).flat_map(|(_, row)| row) {
        if let Some(own) =
            inferred.get_mut(*column as usize).filter(|own| is_duration(data) && !own.parser.is_text())
        {
            own.parser = ColumnParser::new(ReadAs::Duration);
        }
    }
    let mut lines: Vec<usize> = cells.rows(layout.first_line..).map(|(line, _)| line).collect();
    if let Some(&first) =
        lines.get(lines.len().saturating_sub(FOOTER_LINES)).filter(|_| !layout.keeps_every_line)
    {
        let tail = cells.records(first, FOOTER_LINES);
        let footer = tail.get(grid::set_aside_footer(&tail, cells.width, &mut layout.skipped));
        lines.retain(|&line| footer.is_none_or(|footer| line < footer.line));
    }

    let mut reading = Reading { facts: vec![("sheet", name.clone())], ..Reading::default() };
    layout.describe(&mut reading);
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
    let (names, skipped) = (layout.names.clone(), layout.skipped.clone());
    let sheet = Worksheet { cells, layout, lines, file_size: input.size };
    Ok(Some(OpenFile { skipped, ..OpenFile::new("workbook", names, inferred, reading, sheet) }))
}

impl FormatReader for Worksheet {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        task.advance(self.file_size);
        let chunks = arrow::chunks(self.lines.len(), parsers.len());
        Ok(Box::new(chunks.into_iter().map(move |chunk| {
            let parsers = parsers.clone();
            Ok(Box::new(move || Ok(self.read(chunk, &parsers))) as ReadJob)
        })))
    }
}

impl Worksheet {
    /// Reads the rows at these places in `lines`, and the blank rows above each.
    fn read(&self, chunk: std::ops::Range<usize>, parsers: &[&ColumnParser]) -> ChunkBatch {
        let mut rows = ChunkBuilder::new(&self.layout, parsers, chunk.len());
        let mut next_line =
            self.lines[..chunk.start].last().map_or(self.layout.first_line, |above| above + 1);
        for (line, row) in self.cells.rows(next_line..).take(chunk.len()) {
            rows.skipped.blank += line - next_line;
            (next_line..line).for_each(|_| rows.hold_place());
            rows.sort(line, &mut self.cells.cells(row, parsers));
            next_line = line + 1;
        }
        rows.finish()
    }
}
