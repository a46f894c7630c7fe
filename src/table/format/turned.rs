//! A table that has been read, as the source of another whose rows are its columns. Its cells are parsed as any
//! file's are, so a row of labels becomes a column of text, and each gene a column of numbers.

use std::ops::Range;

use super::{FormatReader, OpenFile, Parsers, arrow, infer_type};
use crate::table::batch::{ChunkBatch, ChunkLines, ReadJob, ReadJobs};
use crate::table::builder::ColumnBuilder;
use crate::table::cell::Cell;
use crate::table::chunk::{Cells, ColumnChunk, MISSING};
use crate::table::infer::InferredType;
use crate::table::parser::ColumnParser;
use crate::table::skipped::SkippedLines;
use crate::table::{Kind, Table};
use crate::{Result, Task};

/// The first samples, from which the type of each new column is guessed.
const FIRST_SAMPLES: usize = 30;
/// A job builds all columns of its chunk and then packs them, which takes this many times the room of their cells.
const ROOM_PER_CELL: usize = 3;

pub struct TurnedTable {
    pub table: Table,
    /// Its columns that become rows.
    pub samples: Vec<usize>,
    /// The lines above its rows, with a cell for each sample. They become the first columns.
    pub headings: Vec<Vec<String>>,
}

impl TurnedTable {
    /// `names` are those of the headings, and then of the table's rows.
    pub fn open(self, names: Vec<String>) -> Result<OpenFile> {
        let mut inferred = Vec::new();
        if self.samples.iter().all(|&sample| self.table.columns[sample].kind == Kind::Number) {
            let heading = |line: &Vec<String>| infer_type(line.iter().map(|cell| Cell::Text(cell.into())));
            inferred.extend(self.headings.iter().map(heading));
            inferred.resize(names.len(), InferredType::default());
        } else {
            self.visit_lines(0..self.samples.len().min(FIRST_SAMPLES), |cells| {
                inferred.push(infer_type(cells.iter().cloned()));
            })?;
        }
        let reading = self.table.reading.clone();
        Ok(OpenFile { reading: reading.clone(), ..OpenFile::new("", names, inferred, reading, self) })
    }

    /// Visits each heading and then each row, with its cells in some of the samples.
    fn visit_lines(&self, samples: Range<usize>, mut visit: impl FnMut(&[Cell<'_>])) -> Result<()> {
        for line in &self.headings {
            visit(&line[samples.clone()].iter().map(|cell| Cell::Text(cell.into())).collect::<Vec<_>>());
        }
        for (index, rows) in self.table.chunk_rows.iter().enumerate() {
            let stored = |&column: &usize| self.table.store.column_chunk(index, column);
            let columns: Vec<ColumnChunk> =
                self.samples[samples.clone()].iter().map(stored).collect::<Result<_>>()?;
            let columns: Vec<Cells> = columns.iter().map(ColumnChunk::cells).collect();
            let mut cells = Vec::new();
            for row in 0..rows.len() {
                cells.clear();
                cells.extend(columns.iter().map(|&column| cell(column, row)));
                visit(&cells);
            }
        }
        Ok(())
    }

    /// A sample's line is the number of its column.
    fn read(&self, samples: Range<usize>, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let (places, mut columns) = (&self.samples[samples.clone()], Vec::with_capacity(parsers.len()));
        self.visit_lines(samples, |cells| {
            let mut builder = ColumnBuilder::new(parsers[columns.len()], cells.len());
            cells.iter().zip(places).for_each(|(cell, place)| builder.push(cell.clone(), place + 1));
            columns.push(builder.finish());
        })?;
        let mut lines = ChunkLines::default();
        places.iter().for_each(|place| lines.push(place + 1));
        Ok(ChunkBatch::whole(lines, columns, SkippedLines::default()))
    }
}

fn cell(cells: Cells<'_>, row: usize) -> Cell<'_> {
    match cells {
        Cells::Numbers(values) if !values[row].is_nan() => Cell::Number(values[row]),
        Cells::Text { codes, levels } if codes[row] != MISSING => Cell::Text(levels.get(codes[row]).into()),
        _ => Cell::EMPTY,
    }
}

impl FormatReader for TurnedTable {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, _: &'a Task) -> Result<ReadJobs<'a>> {
        let chunks = arrow::chunks(self.samples.len(), parsers.len() * ROOM_PER_CELL);
        Ok(Box::new(chunks.into_iter().map(move |samples| {
            let parsers = parsers.clone();
            Ok(Box::new(move || self.read(samples, &parsers)) as ReadJob)
        })))
    }
}
