//! Parquet, with jobs for each column of each row group.

mod interval;
mod pages;
mod schema;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

use polars_arrow::array::{Array, new_empty_array};
use polars_error::{PolarsResult, polars_ensure, polars_err};
use polars_parquet::read::schema::read_custom_key_value_metadata;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata, RowGroupMetadata, read_metadata};

use self::pages::PageStream;
use self::vectors::{Precision, VectorDecoder};
use super::arrow::{self, FieldPath, FileColumns};
use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers};
use crate::table::batch::{ChunkBatch, ChunkLines, ReadJob, ReadJobs};
use crate::table::builder::ParsedColumn;
use crate::table::input::{Input, InputCursor};
use crate::table::limits;
use crate::table::parser::ColumnParser;
use crate::{Result, Task};

/// About the most of a column that is decoded at once, however large the row group.
const WINDOW_BYTES: usize = 16 << 20;
/// What a value takes while polars decodes it: a number or a view of a text, and in a list its levels.
const DECODED_VALUE_BYTES: usize = 16;
/// A page is held as it is stored, unpacked and decoded.
const COPIES_OF_A_PAGE: usize = 3;
/// A column is tried on this many values, which are dozens of the longest embeddings.
const TRIAL_VALUES: usize = 1 << 17;

struct Parquet {
    input: Input,
    metadata: FileMetadata,
    paths: Vec<FieldPath>,
}

/// One column of one row group.
#[derive(Clone)]
struct GroupColumn<'a> {
    input: &'a Input,
    path: &'a FieldPath,
    parser: &'a ColumnParser,
    column: usize,
    /// The line of the group's first row.
    line: usize,
    chunks: Arc<[Range<usize>]>,
}

pub fn open(input: Input, memory: u64) -> Result<OpenFile> {
    let (metadata, fields) = guarded(&input, || {
        let cut_short = |error| input.error(format!("it is damaged or cut short ({error})"));
        let metadata = read_metadata(&mut input.reader(None)?).map_err(cut_short)?;
        let fields = schema::fields(&input, &metadata);
        Ok((metadata, fields))
    })?;
    if fields.len() < metadata.schema().fields().len() {
        return Err(input.error("two of its columns have the same name"));
    }
    let declared = read_custom_key_value_metadata(metadata.key_value_metadata());
    let mut parquet = Parquet { input, metadata, paths: Vec::new() };
    let columns = FileColumns::new(fields, Some(&declared), |path| {
        let input = &parquet.input;
        // Not even its first rows fit, so the column is kept for the refusal below.
        if parquet.check_fits(path, memory).is_err() {
            return Some(new_empty_array(path.inner.dtype.clone()));
        }
        let reader = input.reader(None).ok()?;
        attempt(input, || parquet.first_rows(reader, path)).ok()
    });
    columns.paths.iter().try_for_each(|path| parquet.check_fits(path, memory))?;
    parquet.paths.clone_from(&columns.paths);
    Ok(columns.open("Parquet", parquet))
}

impl Parquet {
    fn stored<'a>(
        &self,
        group: &'a RowGroupMetadata,
        path: &FieldPath,
    ) -> PolarsResult<&'a ColumnChunkMetadata> {
        let stored = group.columns_under_root_iter(&path.outer.name).and_then(|mut leaves| {
            leaves.find(|leaf| {
                path.steps().zip(&leaf.descriptor().path_in_schema).all(|(step, name)| step.name == name)
            })
        });
        let stored = stored
            .ok_or_else(|| polars_err!(ComputeError: "a row group lacks the column {}", path.inner.name))?;
        let (values, rows) = (stored.num_values(), group.num_rows() as i64);
        let fits = values == rows || (path.outer.dtype.is_nested() && values > rows);
        polars_ensure!(fits && stored.byte_range().end <= self.input.size, ComputeError: "its index does not match its data");
        Ok(stored)
    }

    /// Refuses a column of which some part must be decoded at once, and is too large for that.
    fn check_fits(&self, path: &FieldPath, memory: u64) -> Result<()> {
        let (input, mut largest) = (&self.input, 0);
        for group in &self.metadata.row_groups {
            let Ok(column) = self.stored(group, path) else { continue };
            if path.outer.dtype.is_nested() && Precision::of(column).is_none() {
                largest = largest.max(decoded_bytes(column));
            } else if column.uncompressed_size() as u64 > memory / COPIES_OF_A_PAGE as u64 {
                let mut pages = PageStream::new(input.reader(None)?, column);
                while let Some(page) = attempt(input, || pages.next_page())? {
                    largest = largest.max(page.unpacked_size * COPIES_OF_A_PAGE);
                }
            }
        }
        limits::check_whole(&input.name, largest as u64, memory, "Parquet with smaller row groups")
    }

    /// The first rows of a field. If it holds lists, they include one that is not missing, if there is any.
    fn first_rows(&self, reader: InputCursor, path: &FieldPath) -> PolarsResult<Box<dyn Array>> {
        for group in self.metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
            let stored = self.stored(group, path)?;
            let mut pages = PageStream::new(reader.clone(), stored);
            let (mut wanted, all) = (TRIAL_VALUES, stored.num_values() as usize);
            loop {
                let window = pages.window(0..wanted)?;
                if !path.outer.dtype.is_nested() {
                    return window.decode(path, Some(0..1));
                }
                let (rows, is_whole) = (window.decode(path, None)?, window.values().end == all);
                // The last list may go on in the next page.
                let rows = if is_whole { rows } else { rows.sliced(0, rows.len().saturating_sub(1)) };
                if rows.null_count() < rows.len() {
                    return Ok(rows);
                } else if is_whole {
                    break;
                }
                wanted = 2 * window.values().end;
            }
        }
        Ok(new_empty_array(path.inner.dtype.clone()))
    }
}

impl FormatReader for Parquet {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let (input, reader, mut next_line) = (&self.input, self.input.reader(Some(task))?, 1usize);
        let groups = self.metadata.row_groups.iter().filter(|group| group.num_rows() > 0);
        Ok(Box::new(groups.flat_map(move |group| {
            let (line, parsers, reader) = (next_line, parsers.clone(), reader.clone());
            next_line = line.saturating_add(group.num_rows());
            let mut chunks: Option<Arc<[Range<usize>]>> = None;
            self.paths.iter().enumerate().flat_map(move |(column, path)| -> ReadJobs<'a> {
                let stored = match attempt(input, || self.stored(group, path)) {
                    Ok(stored) => stored,
                    Err(error) => return Box::new([Err(error)].into_iter()),
                };
                let chunks = chunks.get_or_insert_with(|| chunks_of(group, &parsers).into()).clone();
                let own = GroupColumn { input, path, parser: parsers[column], column, line, chunks };
                own.jobs(PageStream::new(reader.clone(), stored), group.num_rows())
            })
        })))
    }
}

fn decoded_bytes(column: &ColumnChunkMetadata) -> usize {
    (column.num_values() as usize)
        .saturating_mul(DECODED_VALUE_BYTES)
        .max(column.uncompressed_size() as usize)
}

/// Long texts make for short chunks, as many columns do.
fn chunks_of(group: &RowGroupMetadata, parsers: &[&ColumnParser]) -> Vec<Range<usize>> {
    let as_numbers = group.total_byte_size() / group.num_rows() / size_of::<f64>();
    arrow::chunks(group.num_rows(), arrow::row_cells(parsers).max(as_numbers))
}

/// Runs the library, and words its errors and panics as ours.
fn attempt<T>(input: &Input, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    guarded(input, || read().map_err(|error| input.error(error)))
}

impl<'a> GroupColumn<'a> {
    fn jobs(self, pages: PageStream<'a>, rows: usize) -> ReadJobs<'a> {
        match (self.parser.vector_width(), Precision::of(pages.column)) {
            (Some(width), Some(precision)) => self.vector_jobs(pages, rows, width, precision),
            _ if decoded_bytes(pages.column) > WINDOW_BYTES && !self.path.outer.dtype.is_nested() => {
                self.window_jobs(pages)
            }
            _ => {
                let job = self.clone().job(move |batch| {
                    let array = pages.whole()?.decode(self.path, None)?;
                    arrow::add_chunks(batch, (self.column, self.parser), &*array, self.line, &self.chunks)
                });
                Box::new([Ok(job)].into_iter())
            }
        }
    }

    fn job(&self, read: impl FnOnce(&mut ChunkBatch) -> PolarsResult<()> + Send + 'a) -> ReadJob<'a> {
        let input = self.input;
        Box::new(move || {
            let mut batch = ChunkBatch::default();
            attempt(input, || read(&mut batch))?;
            Ok(batch)
        })
    }

    /// A job for every few chunks of a long column.
    fn window_jobs(self, mut pages: PageStream<'a>) -> ReadJobs<'a> {
        let Self { path, parser, column, line, .. } = self;
        let in_window = self.chunks.len().div_ceil(decoded_bytes(pages.column).div_ceil(WINDOW_BYTES));
        Box::new((0..self.chunks.len()).step_by(in_window).map(move |first| {
            let chunks: Vec<_> = self.chunks[first..].iter().take(in_window).cloned().collect();
            let rows = chunks[0].start..chunks[chunks.len() - 1].end;
            let window = attempt(self.input, || pages.window(rows.clone()))?;
            Ok(self.job(move |batch| {
                let start = window.values().start;
                let array = window.decode(path, Some(rows.start - start..rows.end - start))?;
                arrow::add_chunks(batch, (column, parser), &*array, line, &chunks)
            }))
        }))
    }

    /// A job for each chunk. If no vector is missing, each chunk's pages are known and the jobs decode them side by
    /// side. Otherwise, or if a page is much longer than a chunk, the pages are decoded in turn as the jobs are made.
    fn vector_jobs(
        self,
        mut pages: PageStream<'a>,
        rows: usize,
        width: usize,
        precision: Precision,
    ) -> ReadJobs<'a> {
        let (stored, column) = (pages.column, self.column);
        let is_full = Some(stored.num_values() as usize) == rows.checked_mul(width);
        let mut in_turn: Option<(VectorDecoder, std::vec::IntoIter<_>)> = None;
        Box::new((0..self.chunks.len()).map(move |index| {
            let rows = self.chunks[index].clone();
            let (shape, line) = ((rows.len(), width), self.line + rows.start);
            let add = move |batch: &mut ChunkBatch, parsed: ParsedColumn| {
                batch.add_column(column, parsed, ChunkLines::consecutive(line, shape.0));
                Ok(())
            };
            attempt(self.input, || {
                let (decoder, held) = match &mut in_turn {
                    Some(started) => started,
                    None => {
                        let values = rows.start * width..rows.end * width;
                        let window = pages.window(values.clone())?;
                        let dictionary = window.dictionary.clone();
                        let start =
                            move || VectorDecoder::new(stored, precision, dictionary.as_ref(), values.start);
                        let is_snug = window.values().len() <= 2 * rows.len() * width;
                        let mut held = window.pages.into_iter();
                        if is_full && is_snug {
                            return Ok(self.job(move |batch| {
                                add(batch, start()?.chunk(|| Ok(held.next()), shape, line)?)
                            }));
                        }
                        in_turn.insert((start()?, held))
                    }
                };
                let next_page = || held.next().map_or_else(|| pages.next_page(), |page| Ok(Some(page)));
                let parsed = decoder.chunk(next_page, shape, line)?;
                Ok(self.job(move |batch| add(batch, parsed)))
            })
        }))
    }
}
