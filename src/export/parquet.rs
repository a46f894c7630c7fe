//! Blocks of columns to a Parquet file, through polars.

use std::io::{self, Write};

use polars_arrow::array::{Array, Float64Array, Int64Array, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field as ArrowField};
use polars_arrow::record_batch::RecordBatch;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};

use super::sheet::{Field, FieldKind, Values};

pub struct ParquetWriter<'w> {
    file: FileWriter<&'w mut dyn Write>,
    kinds: Vec<FieldKind>,
}

impl<'w> ParquetWriter<'w> {
    pub fn new(fields: &[Field], out: &'w mut dyn Write) -> io::Result<Self> {
        let arrow_type = |kind| match kind {
            FieldKind::Number => ArrowDataType::Float64,
            FieldKind::Integer => ArrowDataType::Int64,
            FieldKind::Text => ArrowDataType::Utf8View,
        };
        let schema: ArrowSchema = fields
            .iter()
            .map(|(name, kind)| ArrowField::new(name.as_str().into(), arrow_type(*kind), true))
            .collect();
        let options = WriteOptions {
            statistics: StatisticsOptions::default(),
            version: Version::V1,
            compression: CompressionOptions::Snappy,
            data_page_size: None,
        };
        let file = FileWriter::try_new(out, schema, options).map_err(io::Error::other)?;
        Ok(Self { file, kinds: fields.iter().map(|field| field.1).collect() })
    }

    /// Each block is a row group.
    pub fn append(&mut self, columns: &[Values]) -> io::Result<()> {
        let rows @ 1.. = columns.first().map_or(0, Values::rows) else { return Ok(()) };
        let arrays = columns.iter().zip(&self.kinds).map(|(values, &kind)| array(values, kind)).collect();
        let batch = RecordBatch::try_new(rows, self.file.schema().clone().into(), arrays)
            .map_err(io::Error::other)?;
        let encodings = vec![vec![Encoding::Plain]; columns.len()];
        let group = row_group_iter(
            batch,
            encodings.into(),
            self.file.parquet_schema().fields().to_vec(),
            self.file.options(),
        );
        self.file.write(rows as u64, group).map_err(io::Error::other)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.file.end(None).map(drop).map_err(io::Error::other)
    }
}

fn array(values: &Values, kind: FieldKind) -> Box<dyn Array> {
    let filled = |&value: &f64| (!value.is_nan()).then_some(value);
    match values {
        Values::Text(cells) => Utf8ViewArray::from_slice(cells).boxed(),
        Values::Numbers(numbers) if kind == FieldKind::Integer => numbers
            .iter()
            .map(|number| filled(number).map(|whole| whole as i64))
            .collect::<Int64Array>()
            .boxed(),
        Values::Numbers(numbers) => numbers.iter().map(filled).collect::<Float64Array>().boxed(),
    }
}
