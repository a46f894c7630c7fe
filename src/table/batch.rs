//! The unit of parallel work. Formats cut a file into jobs; their batches are taken in file order, so that nothing
//! depends on the number of threads.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};

use rayon::prelude::*;

use super::builder::ParsedColumn;
use super::chunk::ColumnChunk;
use super::skipped::SkippedLines;
use crate::{Result, Task};

/// In a chunk this short, a buffer for each column would cost nearly as much as its cells.
const PACKED_ROWS: usize = 256;
/// What a large job holds: a block of the file, and the cells made from it.
const JOB_BYTES: u64 = 16 << 20;

pub type ReadJob<'a> = Box<dyn FnOnce() -> Result<ChunkBatch> + Send + 'a>;
pub type ReadJobs<'a> = Box<dyn Iterator<Item = Result<ReadJob<'a>>> + Send + 'a>;

/// New chunks, and the next chunks of some columns. Text formats fill one chunk at once; Parquet goes column by column.
#[derive(Debug, Default)]
pub struct ChunkBatch {
    pub spans: Vec<ChunkLines>,
    pub columns: Vec<(usize, ParsedColumn)>,
    pub skipped: SkippedLines,
}

/// The rows of one chunk, and where they stand in their file.
#[derive(Debug, Clone, Default)]
pub struct ChunkLines {
    pub rows: usize,
    runs: Vec<LineRun>,
}

/// The start of a run of rows that stand on consecutive lines.
#[derive(Debug, Clone, Copy)]
struct LineRun {
    row: usize,
    line: usize,
}

impl ChunkBatch {
    /// One chunk with all its columns.
    pub fn whole(
        span: ChunkLines,
        columns: impl IntoIterator<Item = ParsedColumn>,
        skipped: SkippedLines,
    ) -> Self {
        if span.rows == 0 {
            return Self { skipped, ..Self::default() };
        }
        let mut columns: Vec<_> = columns.into_iter().enumerate().collect();
        if span.rows < PACKED_ROWS {
            ColumnChunk::pack(columns.iter_mut().map(|(_, column)| &mut column.values));
        }
        Self { spans: vec![span], columns, skipped }
    }

    /// Adds the next chunk of one column. The first column also announces the chunk's lines.
    pub fn add_column(&mut self, column: usize, parsed: ParsedColumn, lines: ChunkLines) {
        if column == 0 {
            self.spans.push(lines);
        }
        self.columns.push((column, parsed));
    }
}

impl ChunkLines {
    pub fn consecutive(first_line: usize, rows: usize) -> Self {
        Self { rows, runs: vec![LineRun { row: 0, line: first_line }] }
    }

    pub fn push(&mut self, line: usize) {
        if self.runs.last().is_none_or(|run| run.line + (self.rows - run.row) != line) {
            self.runs.push(LineRun { row: self.rows, line });
        }
        self.rows += 1;
    }

    pub fn line(&self, row: usize) -> usize {
        let run = self.runs[self.runs.partition_point(|run| run.row <= row) - 1];
        run.line + (row - run.row)
    }
}

/// Lets only so many jobs be under way at once.
struct JobSlots {
    free: Mutex<usize>,
    freed: Condvar,
}

struct JobSlot<'a>(&'a JobSlots);

impl JobSlots {
    fn wait(&self) -> JobSlot<'_> {
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        JobSlot(self)
    }
}

impl Drop for JobSlot<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        self.0.freed.notify_one();
    }
}

/// Maps the items on as many threads as `room` bytes allow, and folds the results in the items' order. The first error in that order wins.
pub fn fold_in_order<T: Send, U: Send>(
    mut items: impl Iterator<Item = T> + Send,
    room: u64,
    task: &Task,
    map: impl Fn(T) -> Result<U> + Sync,
    fold: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let queue = Mutex::new((0, BTreeMap::new(), fold));
    let slots = JobSlots { free: Mutex::new((room / JOB_BYTES).max(1) as usize), freed: Condvar::new() };
    // Making an item may already read its bytes, so the slot comes first.
    let admitted = std::iter::from_fn(|| Some((slots.wait(), items.next()?)));
    admitted.enumerate().par_bridge().try_for_each(|(index, (_slot, item))| {
        let result = task.check().and_then(|()| map(item));
        let (next, waiting, fold) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.insert(index, result);
        while let Some(result) = waiting.remove(next) {
            fold(result?)?;
            *next += 1;
        }
        Ok(())
    })
}
