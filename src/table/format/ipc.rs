//! Arrow IPC (Feather), as a file or as a stream.

use std::io::BufReader;
use std::sync::Arc;

use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::datatypes::{ArrowSchema, Field};
use polars_arrow::io::ipc::read::{
    FileMetadata, FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata,
};
use polars_arrow::record_batch::RecordBatchT;
use polars_error::PolarsResult;

use super::arrow::{self, FieldPath, FileColumns};
use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers};
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::input::Input;
use crate::table::limits;
use crate::{Result, Task};

type RecordBatches = Box<dyn Iterator<Item = PolarsResult<RecordBatchT<Box<dyn Array>>>> + Send>;

struct Ipc {
    input: Input,
    /// A stream has none.
    index: Option<FileMetadata>,
    paths: Vec<FieldPath>,
    /// The outermost fields on those paths, in ascending order.
    places: Vec<usize>,
}

pub fn open(input: Input, memory: u64) -> Result<OpenFile> {
    let (index, schema, metadata) = guarded(&input, || {
        let damaged = |error| input.error(format!("it is damaged or cut short ({error})"));
        let mut reader = input.reader(None)?;
        if input.head(6)? != b"ARROW1" {
            let stream = read_stream_metadata(&mut reader).map_err(damaged)?;
            return Ok((
                None,
                Arc::new(as_stored(&stream.schema)),
                stream.custom_schema_metadata.map(Arc::new),
            ));
        }
        let mut index = read_file_metadata(&mut reader).map_err(damaged)?;
        index.schema = Arc::new(as_stored(&index.schema));
        Ok((Some(index.clone()), index.schema, index.custom_schema_metadata))
    })?;
    let largest = index.iter().flat_map(|index| &index.blocks).map(|block| block.body_length as u64).max();
    limits::check_whole(&input.name, largest.unwrap_or(0), memory, "Parquet")?;
    let mut ipc = Ipc { input, index, paths: Vec::new(), places: Vec::new() };
    let fields = schema.iter_values().cloned().collect();
    let columns = FileColumns::new(fields, metadata.as_deref(), |path| ipc.first_rows(path));
    ipc.paths.clone_from(&columns.paths);
    ipc.places = ipc.paths.iter().map(|path| path.place).collect();
    ipc.places.dedup();
    Ok(columns.open("Arrow IPC", ipc))
}

/// polars cannot convert an extension type, but can the type that it is stored as.
fn as_stored(schema: &ArrowSchema) -> ArrowSchema {
    schema
        .iter_values()
        .map(|field| Field { dtype: field.dtype.to_storage_recursive(), ..field.clone() })
        .collect()
}

impl Ipc {
    /// The first record batch in which a field of vectors has one. Other fields are stored as their type says.
    fn first_rows(&self, path: &FieldPath) -> Option<Box<dyn Array>> {
        let field = &path.inner;
        let read = || {
            if arrow::holds_numbers(&field.dtype) {
                for batch in self.record_batches(vec![path.place], None)? {
                    let arrays = batch.map_err(|error| self.input.error(error))?.into_arrays();
                    let mut arrays = arrays.into_iter().filter_map(|array| path.cells(array).ok());
                    if let Some(array) = arrays.find(|array| array.null_count() < array.len()) {
                        return Ok(array);
                    }
                }
            }
            Ok(new_empty_array(field.dtype.clone()))
        };
        guarded(&self.input, read).ok()
    }

    fn record_batches(&self, places: Vec<usize>, task: Option<&Task>) -> Result<RecordBatches> {
        let mut reader = BufReader::new(self.input.reader(task)?);
        if let Some(index) = &self.index {
            return Ok(Box::new(FileReader::new(reader, index.clone(), Some(places), None)));
        }
        let mut metadata = read_stream_metadata(&mut reader).map_err(|error| self.input.error(error))?;
        metadata.schema = as_stored(&metadata.schema);
        Ok(Box::new(StreamReader::new(reader, metadata, Some(places)).map_while(|state| match state {
            Ok(StreamState::Some(batch)) => Some(Ok(batch)),
            Ok(StreamState::Waiting) => None,
            Err(error) => Some(Err(error)),
        })))
    }

    /// A job for each column.
    fn split<'a>(
        &'a self,
        batch: RecordBatchT<Box<dyn Array>>,
        line: usize,
        parsers: &Parsers<'a>,
    ) -> Vec<Result<ReadJob<'a>>> {
        let chunks = arrow::chunks(batch.len(), arrow::row_cells(parsers));
        let job = |(column, path): (usize, &'a FieldPath)| {
            let outer = batch.arrays()[self.places.partition_point(|&place| place < path.place)].clone();
            let (parser, chunks) = (parsers[column], chunks.clone());
            let read = move || {
                let mut batch = ChunkBatch::default();
                path.cells(outer)
                    .and_then(|array| arrow::add_chunks(&mut batch, (column, parser), &*array, line, &chunks))
                    .map_err(|error| self.input.error(error))?;
                Ok(batch)
            };
            Ok(Box::new(move || guarded(&self.input, read)) as ReadJob)
        };
        self.paths.iter().enumerate().map(job).collect()
    }
}

impl FormatReader for Ipc {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let batches = guarded(&self.input, || self.record_batches(self.places.clone(), Some(task)))?;
        let (mut batches, mut line) = (Some(batches), 1);
        let next = move || {
            let mut rest = batches.take()?;
            match guarded(&self.input, || rest.next().transpose().map_err(|error| self.input.error(error))) {
                Ok(batch) => {
                    let (batch, first) = (batch?, line);
                    (batches, line) = (Some(rest), line + batch.len());
                    Some(self.split(batch, first, &parsers))
                }
                Err(error) => Some(vec![Err(error)]),
            }
        };
        Ok(Box::new(std::iter::from_fn(next).flatten()))
    }
}
