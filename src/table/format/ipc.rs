//! Arrow IPC (Feather), as a file or as a stream.

use std::io::BufReader;

use polars_arrow::array::Array;
use polars_arrow::datatypes::ArrowSchema;
use polars_arrow::io::ipc::read::{
    FileMetadata, FileReader, StreamReader, StreamState, read_file_metadata, read_stream_metadata,
};
use polars_arrow::record_batch::RecordBatchT;
use polars_error::PolarsResult;

use super::guard::guarded;
use super::{FormatReader, OpenFile, Parsers, arrow};
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs};
use crate::table::input::Input;
use crate::table::limits;
use crate::{Result, Task};

type RecordBatches = Box<dyn Iterator<Item = PolarsResult<RecordBatchT<Box<dyn Array>>>> + Send>;

struct Ipc {
    input: Input,
    /// A stream has none.
    index: Option<FileMetadata>,
    flat: Vec<usize>,
}

pub fn open(input: Input, memory: u64) -> Result<OpenFile> {
    let (index, schema): (_, ArrowSchema) = guarded(&input, || {
        let damaged = |error| input.error(format!("it is damaged or cut short ({error})"));
        let mut reader = input.reader(None)?;
        if input.head(6)? != b"ARROW1" {
            return Ok((None, read_stream_metadata(&mut reader).map_err(damaged)?.schema));
        }
        let index = read_file_metadata(&mut reader).map_err(damaged)?;
        Ok((Some(index.clone()), (*index.schema).clone()))
    })?;
    let largest = index.iter().flat_map(|index| &index.blocks).map(|block| block.body_length as u64).max();
    limits::check_whole(&input.name, largest.unwrap_or(0), memory, "Parquet")?;
    let flat = schema
        .iter_values()
        .enumerate()
        .filter(|(_, field)| arrow::is_flat(field))
        .map(|(at, _)| at)
        .collect();
    Ok(arrow::opened("Arrow IPC", &schema, Ipc { input, index, flat }))
}

impl Ipc {
    fn record_batches(&self, task: &Task) -> Result<RecordBatches> {
        let (mut reader, flat) = (BufReader::new(self.input.reader(Some(task))?), Some(self.flat.clone()));
        if let Some(index) = &self.index {
            return Ok(Box::new(FileReader::new(reader, index.clone(), flat, None)));
        }
        let metadata = read_stream_metadata(&mut reader).map_err(|error| self.input.error(error))?;
        Ok(Box::new(StreamReader::new(reader, metadata, flat).map_while(|state| match state {
            Ok(StreamState::Some(batch)) => Some(Ok(batch)),
            Ok(StreamState::Waiting) => None,
            Err(error) => Some(Err(error)),
        })))
    }

    /// A job for each column.
    fn split<'a>(
        &'a self,
        arrays: Vec<Box<dyn Array>>,
        line: usize,
        parsers: &Parsers<'a>,
    ) -> Vec<Result<ReadJob<'a>>> {
        let job = |(column, array): (usize, Box<dyn Array>)| {
            let (parser, chunks) = (parsers[column], arrow::chunks(array.len(), parsers.len()));
            let read = move || {
                let mut batch = ChunkBatch::default();
                arrow::add_chunks(&mut batch, (column, parser), &*array, line, chunks)
                    .map_err(|error| self.input.error(error))?;
                Ok(batch)
            };
            Ok(Box::new(move || guarded(&self.input, read)) as ReadJob)
        };
        arrays.into_iter().enumerate().map(job).collect()
    }
}

impl FormatReader for Ipc {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let (mut batches, mut line) = (Some(guarded(&self.input, || self.record_batches(task))?), 1);
        let next = move || {
            let mut rest = batches.take()?;
            match guarded(&self.input, || rest.next().transpose().map_err(|error| self.input.error(error))) {
                Ok(batch) => {
                    let batch = batch?;
                    let first = line;
                    (batches, line) = (Some(rest), line + batch.len());
                    Some(self.split(batch.into_arrays(), first, &parsers))
                }
                Err(error) => Some(vec![Err(error)]),
            }
        };
        Ok(Box::new(std::iter::from_fn(next).flatten()))
    }
}
