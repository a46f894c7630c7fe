//! Parquet, with a job for each column of each row group.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_error::{PolarsResult, polars_bail, polars_ensure, polars_err};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, RowGroupMetadata,
    column_iter_to_arrays, infer_schema, read_metadata,
};

use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers, arrow};
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};

use crate::table::input::{Input, InputCursor};
use crate::table::parser::ColumnParser;
use crate::{Result, Task};

/// The most rows decoded at once, however large the row group.
const WINDOW: usize = 1 << 20;

struct Parquet {
    input: Input,
    metadata: FileMetadata,
    fields: Vec<Field>,
}

pub fn open(input: Input) -> Result<OpenFile> {
    let (metadata, schema) = guarded(&input, || {
        let cut_short = |error| input.error(format!("it is damaged or cut short ({error})"));
        let metadata = read_metadata(&mut input.reader(None)?).map_err(cut_short)?;
        let schema = infer_schema(&metadata).map_err(|error| input.error(error))?;
        Ok((metadata, schema))
    })?;
    let fields = schema.iter_values().filter(|field| arrow::is_flat(field)).cloned().collect();
    Ok(arrow::opened("Parquet", &schema, Parquet { input, metadata, fields }))
}

impl FormatReader for Parquet {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let reader = self.input.reader(Some(task))?;
        let groups = self.metadata.row_groups.iter().scan(1usize, |line, group| {
            Some((std::mem::replace(line, line.saturating_add(group.num_rows())), group))
        });
        let columns =
            groups.flat_map(|(line, group)| (0..self.fields.len()).map(move |column| (line, group, column)));
        Ok(Box::new(columns.map(move |(line, group, column)| {
            let (reader, parser) = (reader.clone(), parsers[column]);
            let read = move || {
                self.read(reader, group, line, column, parser).map_err(|error| self.input.error(error))
            };
            Ok(Box::new(move || guarded(&self.input, read)) as ReadJob)
        })))
    }
}

impl Parquet {
    fn read(
        &self,
        mut reader: InputCursor,
        group: &RowGroupMetadata,
        line: usize,
        column: usize,
        parser: &ColumnParser,
    ) -> PolarsResult<ChunkBatch> {
        let field = &self.fields[column];
        let metadata = group.columns_under_root_iter(&field.name).and_then(|mut leaves| leaves.next());
        let metadata = metadata
            .ok_or_else(|| polars_err!(ComputeError: "a row group lacks the column {}", field.name))?;
        let place = metadata.byte_range();
        if place.end > self.input.size || metadata.num_values() != group.num_rows() as i64 {
            polars_bail!(ComputeError: "its index does not match its data");
        }
        let mut bytes = vec![0; (place.end - place.start) as usize];
        reader.seek(SeekFrom::Start(place.start))?;
        reader.read_exact(&mut bytes)?;
        let bytes = Buffer::from(bytes);
        check_pages(&bytes, metadata)?;

        let mut chunks = arrow::chunks(group.num_rows(), self.fields.len()).peekable();
        let mut batch = ChunkBatch::default();
        while let Some(start) = chunks.peek().map(|rows| rows.start) {
            let window: Vec<_> =
                std::iter::from_fn(|| chunks.next_if(|rows| rows.start < start + WINDOW)).collect();
            let end = window.last().map_or(start, |rows| rows.end);
            let array = decode(&bytes, metadata, field, start..end, group.num_rows())?;
            let window = window.into_iter().map(|rows| rows.start - start..rows.end - start);
            arrow::add_chunks(&mut batch, (column, parser), &*array, line + start, window)?;
        }
        Ok(batch)
    }
}

/// The decoder reserves what a page claims to hold, and an absurd claim would abort the program.
fn check_pages(bytes: &Buffer<u8>, metadata: &ColumnChunkMetadata) -> PolarsResult<()> {
    let mut values = 0usize;
    for page in PageReader::new(Cursor::new(bytes.clone()), metadata, Vec::new(), usize::MAX) {
        if let CompressedPage::Data(page) = page? {
            values = values.saturating_add(page.num_values());
        }
    }
    polars_ensure!(values as u64 == metadata.num_values() as u64, ComputeError: "a page is damaged");
    Ok(())
}

fn decode(
    bytes: &Buffer<u8>,
    metadata: &ColumnChunkMetadata,
    field: &Field,
    rows: Range<usize>,
    all: usize,
) -> PolarsResult<Box<dyn Array>> {
    let pages = PageReader::new(Cursor::new(bytes.clone()), metadata, Vec::new(), usize::MAX);
    let physical = &metadata.descriptor().descriptor.primitive_type;
    let filter = (rows.len() < all).then_some(Filter::Range(rows));
    let (mut arrays, _) = column_iter_to_arrays(
        vec![BasicDecompressor::new(pages, Vec::new())],
        vec![physical],
        field.clone(),
        filter,
    )?;
    match arrays.len() {
        1 => Ok(arrays.swap_remove(0)),
        _ => polars_arrow::compute::concatenate::concatenate(
            &arrays.iter().map(|array| &**array).collect::<Vec<_>>(),
        ),
    }
}
