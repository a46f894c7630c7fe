//! Arrow arrays, as polars gives them for CSV, Parquet and IPC files, to columns.

use std::ops::{Range, RangeInclusive};

use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey, PrimitiveArray, Utf8ViewArray,
    get_display,
};
use polars_arrow::datatypes::{ArrowDataType as Type, ArrowSchema, Field};
use polars_arrow::match_integer_type;
use polars_arrow::types::NativeType;
use polars_compute::cast::cast_default;
use polars_error::{PolarsResult, polars_err};

use super::{FormatReader, InferredType, OpenFile};
use crate::table::batch::{ChunkBatch, ChunkLines};
use crate::table::builder::{ColumnBuilder, ParsedColumn};
use crate::table::cell::Cell;
use crate::table::cell::number::EXACT;
use crate::table::parser::{CellStats, ColumnParser};
use crate::table::{Reading, ReadingNote};
use crate::text::list;

/// A chunk of about this many cells (4 MB of numbers) stays in cache while it is profiled.
const CHUNK_CELLS: usize = 1 << 19;
/// A wide table gets larger chunks, up to this many cells, so that each column's run is worth a buffer.
const MOST_CHUNK_CELLS: usize = 1 << 22;
const CHUNK_ROWS: RangeInclusive<usize> = 4096..=65_536;
const FEWEST_CHUNK_ROWS: usize = 64;

/// Cuts a group of rows into chunks of about equal length.
pub fn chunks(rows: usize, columns: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let wanted = (CHUNK_CELLS / columns.max(1)).clamp(*CHUNK_ROWS.start(), *CHUNK_ROWS.end());
    let most = wanted.min(MOST_CHUNK_CELLS / columns.max(1)).max(FEWEST_CHUNK_ROWS);

    let size = rows.div_ceil(rows.div_ceil(most).max(1)).max(1);
    (0..rows).step_by(size).map(move |start| start..rows.min(start + size))
}

/// Lists, structs and maps have no one value in a cell, and polars cannot read the rarest types.
pub fn is_flat(field: &Field) -> bool {
    match field.dtype.to_storage() {
        Type::Dictionary(_, values, _) => !values.is_nested(),
        Type::Decimal256(..) | Type::Interval(_) => false,
        dtype => !dtype.is_nested(),
    }
}

fn is_number(dtype: &Type) -> bool {
    use Type::*;
    match dtype.to_storage() {
        Int8 | Int16 | Int32 | Int64 | Int128 | UInt8 | UInt16 | UInt32 | UInt64 | UInt128 => true,
        Float16 | Float32 | Float64 | Decimal(..) | Decimal32(..) | Decimal64(..) | Duration(_) => true,
        Dictionary(_, values, _) => is_number(values),
        _ => false,
    }
}

/// A file of the schema's flat columns.
pub fn opened(format: &str, schema: &ArrowSchema, body: impl FormatReader + 'static) -> OpenFile {
    let (flat, nested): (Vec<&Field>, Vec<&Field>) = schema.iter_values().partition(|field| is_flat(field));
    let name = |field: &&Field| {
        // This is how pandas stores an index that has no name.
        if field.name.starts_with("__index_level_") { String::new() } else { field.name.to_string() }
    };
    let guess = |field: &&Field| InferredType {
        parser: if is_number(&field.dtype) { ColumnParser::default() } else { ColumnParser::text() },
        ..InferredType::default()
    };
    let mut reading = Reading::default();
    if !nested.is_empty() {
        let names = list(nested.iter().map(name), 5);
        reading.notes.push(ReadingNote::remark(
            format!("Columns of lists, records or rare types were left out: {names}."),
            "To use them, save each value as a plain column of numbers or text.",
        ));
    }

    OpenFile::new(format, flat.iter().map(name).collect(), flat.iter().map(guess).collect(), reading, body)
}

/// Adds the `chunks` of a column to a batch. The array's first row is on `line`. The first column also announces them.
pub fn add_chunks(
    batch: &mut ChunkBatch,
    (column, parser): (usize, &ColumnParser),
    array: &dyn Array,
    line: usize,
    chunks: impl Iterator<Item = Range<usize>>,
) -> PolarsResult<()> {
    for rows in chunks {
        batch
            .columns
            .push((column, build(&*array.sliced(rows.start, rows.len()), parser, line + rows.start)?));
        if column == 0 {
            batch.spans.push(ChunkLines::consecutive(line + rows.start, rows.len()));
        }
    }
    Ok(())
}

/// Doubles without nulls are shared, not copied.
pub fn build(array: &dyn Array, parser: &ColumnParser, first_line: usize) -> PolarsResult<ParsedColumn> {
    let numeric = is_number(array.dtype());
    match array.dtype().to_storage() {
        Type::Dictionary(key, ..) => match_integer_type!(key, |$KeyVisitor| {
            decode(downcast::<DictionaryArray<$KeyVisitor>>(array)?, parser, first_line)
        }),
        Type::Duration(_) => build(&*cast_default(array, &Type::Int64)?, parser, first_line),
        Type::Decimal(_, 0) => {
            build(&downcast::<PrimitiveArray<i128>>(array)?.clone().to(Type::Int128), parser, first_line)
        }
        // polars has no cast from half precision, so those go by their digits.
        dtype if numeric && !parser.is_text() && *dtype != Type::Float16 => numbers(array, parser),
        Type::Utf8 | Type::LargeUtf8 => build(&*cast_default(array, &Type::Utf8View)?, parser, first_line),
        Type::Binary | Type::LargeBinary => {
            build(&*cast_default(array, &Type::BinaryView)?, parser, first_line)
        }
        Type::Utf8View => Ok(cells(downcast::<Utf8ViewArray>(array)?.iter(), parser, first_line)),
        Type::BinaryView => {
            let text = |bytes| std::str::from_utf8(bytes).unwrap_or("(binary)");
            Ok(cells(
                downcast::<BinaryViewArray>(array)?.iter().map(|bytes| bytes.map(text)),
                parser,
                first_line,
            ))
        }
        Type::Boolean => {
            let words = downcast::<BooleanArray>(array)?
                .iter()
                .map(|value| Some(if value? { "true" } else { "false" }));
            Ok(cells(words, parser, first_line))
        }
        // The values are UTC whatever the zone, and that is all that ordering needs.
        Type::Timestamp(unit, Some(_)) => {
            let utc = downcast::<PrimitiveArray<i64>>(array)?.clone().to(Type::Timestamp(*unit, None));
            build(&utc, parser, first_line)
        }
        _ => {
            let display = get_display(array, "");
            let text = |row| {
                let mut text = String::new();
                display(&mut text, row).ok().map(|()| text)
            };
            Ok(cells((0..array.len()).map(text), parser, first_line))
        }
    }
}

fn decode<K: DictionaryKey>(
    array: &DictionaryArray<K>,
    parser: &ColumnParser,
    first_line: usize,
) -> PolarsResult<ParsedColumn> {
    let levels = cast_default(&**array.values(), &Type::Utf8View)?;
    let levels = downcast::<Utf8ViewArray>(&*levels)?;
    Ok(cells(array.keys_iter().map(|key| levels.get(key?)), parser, first_line))
}

fn cells<'a>(
    texts: impl Iterator<Item = Option<impl Into<std::borrow::Cow<'a, str>>>>,
    parser: &'a ColumnParser,
    first_line: usize,
) -> ParsedColumn {
    let mut builder = ColumnBuilder::new(parser, texts.size_hint().0);
    for (text, line) in texts.zip(first_line..) {
        builder.push(text.map_or(Cell::EMPTY, |text| Cell::Text(text.into())), line);
    }
    builder.finish()
}

fn numbers(array: &dyn Array, parser: &ColumnParser) -> PolarsResult<ParsedColumn> {
    let doubles: PrimitiveArray<f64> = match array.dtype().to_storage() {
        Type::Float64 => downcast::<PrimitiveArray<f64>>(array)?.clone(),
        Type::Int128 => decimals::<i128>(array, 0)?,
        &Type::Decimal(_, scale) => decimals::<i128>(array, scale)?,
        &Type::Decimal64(_, scale) => decimals::<i64>(array, scale)?,
        &Type::Decimal32(_, scale) => decimals::<i32>(array, scale)?,
        _ => downcast::<PrimitiveArray<f64>>(&*cast_default(array, &Type::Float64)?)?.clone(),
    };
    let values = if doubles.has_nulls() {
        doubles.iter().map(|value| value.copied().unwrap_or(f64::NAN)).collect()
    } else {
        doubles.values().clone()
    };
    let mut built = ParsedColumn::from_numbers(values, CellStats::default(), parser);
    let summary = built.stats.summary;
    let is_float = matches!(array.dtype().to_storage(), Type::Float32 | Type::Float64);
    if !is_float && summary.filled > 0 && summary.max.max(-summary.min) >= EXACT {
        let (display, mut digits) = (get_display(array, ""), String::new());
        for row in (0..array.len()).filter(|&row| doubles.value(row).abs() >= EXACT) {
            digits.clear();
            built.stats.see_long(display(&mut digits, row).ok().and_then(|()| digits.parse().ok()));
        }
    }
    Ok(built)
}

fn decimals<T: NativeType + Into<i128>>(
    array: &dyn Array,
    scale: usize,
) -> PolarsResult<PrimitiveArray<f64>> {
    let unit = 10f64.powi(scale as i32);
    Ok(downcast::<PrimitiveArray<T>>(array)?
        .iter()
        .map(|digits| Some((*digits?).into() as f64 / unit))
        .collect())
}

fn downcast<A: 'static>(array: &dyn Array) -> PolarsResult<&A> {
    array
        .as_any()
        .downcast_ref()
        .ok_or_else(|| polars_err!(ComputeError: "a column is not of its declared type"))
}
