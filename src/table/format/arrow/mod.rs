//! Arrow arrays, as polars gives them for Parquet and IPC files, to columns.

mod columns;
mod lists;
mod numbers;
mod records;
mod spell;

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use polars_arrow::array::{Array, Utf8ViewArray};
use polars_arrow::datatypes::ArrowDataType as Type;
use polars_error::{PolarsResult, polars_err};

pub use self::columns::FileColumns;
pub use self::lists::holds_numbers;
pub use self::numbers::widen_half;
pub use self::records::FieldPath;
use crate::table::batch::{ChunkBatch, ChunkLines};
use crate::table::builder::{ColumnBuilder, ParsedColumn};
use crate::table::cell::Cell;
use crate::table::parser::ColumnParser;

/// A chunk of about this many cells (4 MB of numbers) stays in cache while it is profiled.
const CHUNK_CELLS: usize = 1 << 19;
/// A wide table gets larger chunks, up to this many cells, so that each column's run is worth a buffer.
const MOST_CHUNK_CELLS: usize = 1 << 22;
const CHUNK_ROWS: RangeInclusive<usize> = 4096..=65_536;
const FEWEST_CHUNK_ROWS: usize = 64;

/// The cells in a row, with each element of a vector counted.
pub fn row_cells(parsers: &[&ColumnParser]) -> usize {
    parsers.iter().map(|parser| parser.vector_width().unwrap_or(1)).sum()
}

/// Cuts a group of rows into chunks of about equal length. A row is as large as so many `columns` of numbers.
pub fn chunks(rows: usize, columns: usize) -> Vec<Range<usize>> {
    let wanted = (CHUNK_CELLS / columns.max(1)).clamp(*CHUNK_ROWS.start(), *CHUNK_ROWS.end());
    let most = wanted.min(MOST_CHUNK_CELLS / columns.max(1)).max(FEWEST_CHUNK_ROWS);

    let size = rows.div_ceil(rows.div_ceil(most).max(1)).max(1);
    (0..rows).step_by(size).map(move |start| start..rows.min(start + size)).collect()
}

/// Adds the `chunks` of a column to a batch. The array starts with the first of them, and row 0 is on `line`.
pub fn add_chunks(
    batch: &mut ChunkBatch,
    (column, parser): (usize, &ColumnParser),
    array: &dyn Array,
    line: usize,
    chunks: &[Range<usize>],
) -> PolarsResult<()> {
    for rows in chunks {
        let own = array.sliced(rows.start - chunks[0].start, rows.len());
        let lines = ChunkLines::consecutive(line + rows.start, rows.len());
        batch.add_column(column, build(&*own, parser, line + rows.start)?, lines);
    }
    Ok(())
}

/// One chunk of a column. Doubles, and single-precision vectors, are shared and not copied if none is missing.
pub fn build(array: &dyn Array, parser: &ColumnParser, first_line: usize) -> PolarsResult<ParsedColumn> {
    let dtype = array.dtype().to_storage();
    match parser.vector_width() {
        Some(width) if lists::holds_numbers(dtype) => return lists::vectors(array, width, first_line),
        None if numbers::is_number(dtype) && !parser.is_text() => return numbers::build(array, parser),
        _ => {}
    }
    Ok(match dtype {
        Type::Utf8View => cells(
            downcast::<Utf8ViewArray>(array)?.iter().map(|text| text.map(Cow::from)),
            parser,
            first_line,
        ),
        _ => cells((0..array.len()).map(spell::speller(array)?), parser, first_line),
    })
}

fn cells<'a>(
    texts: impl Iterator<Item = Option<Cow<'a, str>>>,
    parser: &'a ColumnParser,
    first_line: usize,
) -> ParsedColumn {
    let mut builder = ColumnBuilder::new(parser, texts.size_hint().0);
    for (text, line) in texts.zip(first_line..) {
        builder.push(text.map_or(Cell::EMPTY, Cell::Text), line);
    }
    builder.finish()
}

fn downcast<A: 'static>(array: &dyn Array) -> PolarsResult<&A> {
    array
        .as_any()
        .downcast_ref()
        .ok_or_else(|| polars_err!(ComputeError: "a column is not of its declared type"))
}
