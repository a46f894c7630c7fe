//! One pass over the rows of every part, which stores their cells and gathers their statistics.

use std::sync::atomic::{AtomicBool, Ordering};

use super::batch::{ChunkBatch, ChunkLines, ReadJob, fold_in_order};
use super::builder::{ColumnBuilder, ParsedColumn};
use super::cell::Cell;
use super::chunk::Cells;
use super::parser::ColumnParser;
use super::profile::{LevelTally, TextSummary};
use super::schema::{PartFile, Schema};
use super::skipped::SkippedLines;
use super::stats::{CellStats, MarkVotes};
use super::store::StoreWriter;
use crate::{Result, Task};

/// With this many broken lines, and more of them than rows, a file is refused without reading the rest.
const HOPELESSLY_BROKEN: usize = 100_000;

#[derive(Clone, Copy)]
pub struct PassPlan {
    /// Past this many bytes, the cells spill to disk.
    pub room: u64,
    /// Stop once a text column turns out to be numbers, which are slow to read as text.
    pub may_stop_early: bool,
    /// A broken line gets an empty row of predictions, so more of them can be borne.
    pub keeps_every_line: bool,
}

pub struct ReadPass {
    /// It stopped early, and only its statistics are of use.
    pub is_cut_short: bool,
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
    pub fn run(schema: &Schema, parsers: &[ColumnParser], plan: PassPlan, task: &Task) -> Result<Self> {
        let parts = &schema.parts;
        let totals = |part: &PartFile| PartTotals {
            rows: 0,
            skipped: part.file.skipped.clone(),
            votes: MarkVotes::default(),
        };
        let mut pass = Self {
            is_cut_short: false,
            store: StoreWriter::new(parsers.len(), plan.room),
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
        let is_cut_short = AtomicBool::new(false);
        let read = |(index, job): (usize, Result<ReadJob>)| {
            let batch = with_partitions(job?()?, &parts[index], parsers);
            Ok((index, tally_levels(&batch), batch))
        };
        let add = |(index, tallies, batch): (usize, _, ChunkBatch)| {
            if !pass.is_cut_short {
                let columns: Vec<usize> =
                    batch.columns.iter().map(|(own, _)| parts[index].columns[*own]).collect();
                pass.add(schema, index, batch, tallies, plan)?;
                let turns_out_numbers =
                    |&column: &usize| parsers[column].turns_out_numbers(&pass.stats[column]);
                pass.is_cut_short = plan.may_stop_early && columns.iter().any(turns_out_numbers);
                is_cut_short.store(pass.is_cut_short, Ordering::Relaxed);
            }
            Ok(())
        };
        fold_in_order(
            jobs.take_while(|_| !is_cut_short.load(Ordering::Relaxed)),
            plan.room,
            task,
            read,
            add,
        )?;
        if !pass.is_cut_short {
            parts.iter().zip(&pass.parts).try_for_each(|(part, totals)| totals.check(part, plan))?;
        }
        Ok(pass)
    }

    fn add(
        &mut self,
        schema: &Schema,
        index: usize,
        batch: ChunkBatch,
        tallies: Vec<Option<LevelTally>>,
        plan: PassPlan,
    ) -> Result<()> {
        let (part, names) = (&schema.parts[index], &schema.names);
        let totals = &mut self.parts[index];
        totals.skipped.merge(batch.skipped, totals.rows);
        totals.rows += batch.spans.iter().map(|span| span.rows).sum::<usize>();
        if totals.skipped.broken.len() > totals.rows.max(HOPELESSLY_BROKEN) {
            totals.check(part, plan)?;
        }
        self.spans.extend(batch.spans.into_iter().map(|span| (index, span)));
        for ((own, parsed), tally) in batch.columns.into_iter().zip(tallies) {
            let column = part.columns[own];
            if let Some(vector) = &parsed.stats.unusable_vector {
                vector.refuse(&part.input.name, &names[column])?;
            }
            if let (Some(tally), Cells::Text { levels, .. }) = (tally, parsed.values.cells()) {
                self.texts[column].get_or_insert_default().add_tally(&tally, levels);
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
    fn check(&self, part: &PartFile, plan: PassPlan) -> Result<()> {
        if plan.keeps_every_line && !self.skipped.is_mostly_broken(self.rows) {
            return Ok(());
        }
        self.skipped.check(&part.input.name, self.rows, &part.file.likely_cause)
    }
}

fn tally_levels(batch: &ChunkBatch) -> Vec<Option<LevelTally>> {
    let tally = |(_, column): &(usize, ParsedColumn)| match column.values.cells() {
        Cells::Text { codes, levels } => Some(LevelTally::of(codes, levels)),
        _ => None,
    };
    batch.columns.iter().map(tally).collect()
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
