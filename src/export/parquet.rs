//! Blocks of columns to a Parquet file, through polars.

use std::io::{self, Write};

use polars_arrow::array::{Array, Float32Array, Float64Array, Int64Array, ListArray, Utf8ViewArray};
use polars_arrow::compute::concatenate::concatenate_unchecked;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field as ArrowField};
use polars_arrow::offset::Offsets;
use polars_arrow::record_batch::RecordBatch;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};

use super::writer::{OutputCells, OutputColumn, OutputKind};

/// Small blocks are gathered into row groups of about this many cells.
const GROUP_CELLS: usize = 1 << 21;

pub struct ParquetWriter<'w> {
    file: FileWriter<&'w mut dyn Write>,
    kinds: Vec<OutputKind>,
    /// By column, the blocks that are not yet written.
    waiting: Vec<Vec<Box<dyn Array>>>,
    waiting_rows: usize,
    waiting_cells: usize,
}

impl<'w> ParquetWriter<'w> {
    pub fn new(fields: &[OutputColumn], out: &'w mut dyn Write) -> io::Result<Self> {
        let arrow_type = |kind| match kind {
            OutputKind::Number => ArrowDataType::Float64,
            OutputKind::Integer => ArrowDataType::Int64,
            OutputKind::Text => ArrowDataType::Utf8View,
            OutputKind::Vector => ListArray::<i64>::default_datatype(ArrowDataType::Float32),
        };
        let schema: ArrowSchema = fields
            .iter()
            .map(|OutputColumn { name, kind }| ArrowField::new(name.as_str().into(), arrow_type(*kind), true))
            .collect();
        let options = WriteOptions {
            statistics: StatisticsOptions::default(),
            version: Version::V1,
            compression: CompressionOptions::Snappy,
            data_page_size: None,
        };
        let file = FileWriter::try_new(out, schema, options).map_err(io::Error::other)?;
        let kinds = fields.iter().map(|field| field.kind).collect();
        Ok(Self { file, kinds, waiting: vec![Vec::new(); fields.len()], waiting_rows: 0, waiting_cells: 0 })
    }

    pub fn append(&mut self, columns: &[OutputCells]) -> io::Result<()> {
        for ((blocks, values), &kind) in self.waiting.iter_mut().zip(columns).zip(&self.kinds) {
            self.waiting_cells += match values {
                OutputCells::Vectors(vectors) => vectors.iter().map(Vec::len).sum(),
                other => other.rows(),
            };
            blocks.push(array(values, kind)?);
        }
        self.waiting_rows += columns.first().map_or(0, OutputCells::rows);
        if self.waiting_cells < GROUP_CELLS { Ok(()) } else { self.write_group() }
    }

    fn write_group(&mut self) -> io::Result<()> {
        let rows @ 1.. = std::mem::take(&mut self.waiting_rows) else { return Ok(()) };
        self.waiting_cells = 0;
        let arrays = self.waiting.iter_mut().map(|blocks| concatenate_unchecked(&std::mem::take(blocks)));
        let arrays = arrays.collect::<Result<_, _>>().map_err(io::Error::other)?;
        let batch = RecordBatch::try_new(rows, self.file.schema().clone().into(), arrays)
            .map_err(io::Error::other)?;
        let encodings = vec![vec![Encoding::Plain]; self.kinds.len()];
        let group = row_group_iter(
            batch,
            encodings.into(),
            self.file.parquet_schema().fields().to_vec(),
            self.file.options(),
        );
        self.file.write(rows as u64, group).map_err(io::Error::other)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_group()?;
        self.file.end(None).map(drop).map_err(io::Error::other)
    }
}

fn array(values: &OutputCells, kind: OutputKind) -> io::Result<Box<dyn Array>> {
    let filled = |&value: &f64| (!value.is_nan()).then_some(value);
    Ok(match values {
        OutputCells::Vectors(vectors) => {
            let offsets =
                Offsets::try_from_lengths(vectors.iter().map(Vec::len)).map_err(io::Error::other)?;
            let filled = vectors.iter().map(|vector| !vector.iter().all(|value| value.is_nan())).collect();
            let elements = Float32Array::from_vec(vectors.concat()).boxed();
            let list = ListArray::<i64>::default_datatype(ArrowDataType::Float32);
            ListArray::<i64>::new(list, offsets.into(), elements, Some(filled)).boxed()
        }
        OutputCells::Text(cells) => Utf8ViewArray::from_slice(cells).boxed(),
        OutputCells::Numbers(numbers) if kind == OutputKind::Integer => numbers
            .iter()
            .map(|number| filled(number).map(|whole| whole as i64))
            .collect::<Int64Array>()
            .boxed(),
        OutputCells::Numbers(numbers) => numbers.iter().map(filled).collect::<Float64Array>().boxed(),
    })
}
