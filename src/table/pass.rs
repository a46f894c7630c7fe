//! One pass over the rows of every part, which stores their cells and gathers their statistics.

use super::batch::{ChunkBatch, ChunkLines, fold_in_order};
use super::builder::ColumnBuilder;
use super::cell::Cell;
use super::chunk::Cells;
use super::parser::ColumnParser;
use super::profile::TextSummary;
use super::schema::{PartFile, Schema};
use super::skipped::SkippedLines;
use super::stats::{CellStats, MarkVotes};
use super::store::StoreWriter;
use crate::{Result, Task};

/// With this many broken lines, and more of them than rows, a file is refused without reading the rest.
const HOPELESSLY_BROKEN: usize = 100_000;

pub struct ReadPass {
    pub store: StoreWriter,
    /// For each column.
    pub stats: Vec<CellStats>,
    pub texts: Vec<Option<Box<TextSummary>>>,
    /// For each chunk, the part that it came from and its lines there.
    pub spans: Vec<(usize, ChunkLines)>,
    pub parts: Vec<PartTotals>,
}

pub struct PartTotals {
    pub rows: usize,
    pub skipped: SkippedLines,
    pub votes: MarkVotes,
}

impl ReadPass {
    /// Past `room` bytes, the cells spill to disk.
    pub fn run(schema: &Schema, parsers: &[ColumnParser], room: u64, task: &Task) -> Result<Self> {
        let parts = &schema.parts;
        let totals = |part: &PartFile| PartTotals {
            rows: 0,
            skipped: part.file.skipped.clone(),
            votes: MarkVotes::default(),
        };
        let mut pass = Self {
            store: StoreWriter::new(parsers.len(), room),
            stats: vec![CellStats::default(); parsers.len()],
            texts: parsers.iter().map(|_| None).collect(),
            spans: Vec::new(),
            parts: parts.iter().map(totals).collect(),
        };
        task.begin(Some(parts.iter().map(|part| part.input.size).sum()));
        let jobs = parts.iter().enumerate().flat_map(|(index, part)| {
            let own = part.columns[..part.file.names.len()].iter().map(|&column| &parsers[column]).collect();
            let jobs =
                part.file.reader.jobs(own, task).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
            jobs.map(move |job| (index, job))
        });
        fold_in_order(
            jobs,
            room,
            task,
            |(index, job)| Ok((index, with_partitions(job?()?, &parts[index], parsers))),
            |(index, batch)| pass.add(schema, index, batch),
        )?;
        for (part, totals) in parts.iter().zip(&mut pass.parts) {
            totals.check(part)?;
            // polars shows no spellings, so those of each file's first rows stand in for them.
            for (inferred, &column) in part.file.inferred.iter().zip(&part.columns) {
                pass.stats[column].votes.add(inferred.votes);
                pass.stats[column].zero_padded |= inferred.zero_padded;
                if !parsers[column].is_text() {
                    totals.votes.add(inferred.votes);
                }
            }
        }
        Ok(pass)
    }

    fn add(&mut self, schema: &Schema, index: usize, batch: ChunkBatch) -> Result<()> {
        let (part, names) = (&schema.parts[index], &schema.names);
        let totals = &mut self.parts[index];
        totals.skipped.merge(batch.skipped, totals.rows);
        totals.rows += batch.spans.iter().map(|span| span.rows).sum::<usize>();
        if totals.skipped.broken.len() > totals.rows.max(HOPELESSLY_BROKEN) {
            totals.check(part)?;
        }
        self.spans.extend(batch.spans.into_iter().map(|span| (index, span)));
        for (own, parsed) in batch.columns {
            let column = part.columns[own];
            if let Some(vector) = &parsed.stats.unusable_vector {
                vector.refuse(&part.input.name, &names[column])?;
            }
            if let Cells::Text { codes, levels } = parsed.values.cells() {
                self.texts[column].get_or_insert_default().add(codes, levels);
            } else {
                totals.votes.add(parsed.stats.votes);
            }

            self.stats[column].merge(parsed.stats);
            self.store.push(column, parsed.values)?;
        }
        Ok(())
    }
}

impl PartTotals {
    fn check(&self, part: &PartFile) -> Result<()> {
        self.skipped.check(&part.input.name, self.rows, &part.file.likely_cause)
    }
}

/// Adds the columns that the part's folders name.
fn with_partitions(mut batch: ChunkBatch, part: &PartFile, parsers: &[ColumnParser]) -> ChunkBatch {
    for (own, (_, value)) in (part.file.names.len()..).zip(&part.partitions) {
        for span in &batch.spans {
            let mut builder = ColumnBuilder::new(&parsers[part.columns[own]], span.rows);
            (0..span.rows).for_each(|row| builder.push(Cell::Text(value.into()), span.line(row)));
            batch.columns.push((own, builder.finish()));
        }
    }
    batch
}
