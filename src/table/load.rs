//! Reads the parts under a parser for each column, and again if the whole of a column overturns its parser.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::batch::{ChunkBatch, ChunkLines, fold_in_order};
use super::builder::ColumnBuilder;
use super::cell::missing::MissingCodes;
use super::cell::{Cell, number::DecimalMark};
use super::chunk::Cells;
use super::parser::{CellStats, ColumnParser, MarkVotes};
use super::profile::TextSummary;
use super::schema::{PartFile, Schema};
use super::skipped::SkippedLines;
use super::store::StoreWriter;
use super::{ReadAs, ReadOptions, ReadSchema, Separator, Source, Table, finish};
use crate::error::refuse;
use crate::{Result, Task, names};

/// One pass may change a kind and the next a decimal mark, which a third has the last word on.
const PASSES: usize = 3;

/// Everything that one pass over the parts has gathered.
pub struct Pass {
    pub store: StoreWriter,
    pub all_stats: Vec<CellStats>,
    pub texts: Vec<Option<Box<TextSummary>>>,
    /// Each chunk, with the part it came from.
    pub spans: Vec<(usize, ChunkLines)>,
    /// By part.
    votes: Vec<MarkVotes>,
    /// Each part's rows, and its other lines.
    pub ledgers: Vec<(usize, SkippedLines)>,
}

/// Reads one table from the sources, which must share their columns. Past `memory` bytes, chunks spill to disk.
pub fn read(sources: &[Source], options: &ReadOptions, memory: u64, task: &Task) -> Result<Table> {
    read_with_codes(sources, options, memory, task, |_| Vec::new())
}

/// Like [`read`], and then again if `codes` finds columns whose spellings must be kept.
pub fn read_with_codes(
    sources: &[Source],
    options: &ReadOptions,
    memory: u64,
    task: &Task,
    codes: impl FnOnce(&Table) -> Vec<usize>,
) -> Result<Table> {
    let schema = Schema::open(sources, options, memory, task)?;
    let mut read_schema = ReadSchema::default();
    let table = load(sources, &schema, options, &read_schema, memory, task)?;
    read_schema
        .columns
        .extend(codes(&table).iter().map(|&at| (table.columns[at].name.clone(), ReadAs::Codes)));
    if read_schema.columns.is_empty() {
        return Ok(table);
    }
    drop(table);
    load(sources, &schema, options, &read_schema, memory, task)
}

/// Like [`read`], for a test set or new rows. The `na` rules and the read_schema may name columns that it lacks.
pub fn read_further(
    sources: &[Source],
    options: &ReadOptions,
    read_schema: &ReadSchema,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    let schema = Schema::open(sources, options, memory, task)?;
    let has = |name: &String| names::position(schema.names.iter().map(String::as_str), name).is_some();
    let mut options = options.clone();
    options.na.retain(|rule| rule.column.as_ref().is_none_or(has));
    let mut table = load(sources, &schema, &options, read_schema, memory, task)?;
    read_schema.check_places(&mut table, schema.names.len())?;
    Ok(table)
}

fn load(
    sources: &[Source],
    schema: &Schema,
    options: &ReadOptions,
    read_schema: &ReadSchema,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    let mut parsers = first_parsers(schema, options)?;
    let loosely: HashMap<String, &ReadAs> =
        read_schema.columns.iter().map(|(name, read_as)| (name.to_lowercase(), read_as)).collect();
    let exact: HashSet<String> = schema
        .names
        .iter()
        .filter(|name| read_schema.columns.contains_key(*name))
        .map(|name| name.to_lowercase())
        .collect();
    for (name, parser) in schema.names.iter().zip(&mut parsers).filter(|_| !loosely.is_empty()) {
        let lower = name.to_lowercase();
        let in_other_case = || loosely.get(&lower).copied().filter(|_| !exact.contains(&lower));
        if let Some(read_as) = read_schema.columns.get(name).or_else(in_other_case) {
            parser.impose(read_as);
        }
    }
    let mut passes = 1;
    loop {
        // The other half is for the pieces in flight and for the fit.
        let pass = Pass::run(schema, &parsers, memory / 2, task);
        schema.parts.iter().try_for_each(|part| part.input.check_unchanged())?;
        let mut pass = pass?;
        // Polars shows no spellings, so those of each file's first rows stand in.
        for (part, votes) in schema.parts.iter().zip(&mut pass.votes) {
            for (guess, &column) in part.file.inferred.iter().zip(&part.columns) {
                pass.all_stats[column].votes.add(guess.votes);
                pass.all_stats[column].padded |= guess.padded;
                votes.add(guess.votes);
            }
        }
        let marks = DecimalMarks::new(schema, options, pass.all_stats.iter().map(|stats| stats.votes));
        let revise = |(parser, stats): (&mut ColumnParser, &CellStats)| {
            usize::from(parser.revise(stats, marks.of(stats.votes)))
        };
        if passes == PASSES || parsers.iter_mut().zip(&pass.all_stats).map(revise).sum::<usize>() == 0 {
            if marks.chosen.is_none() {
                check_one_mark(schema, &parsers, &pass)?;
            }
            return finish::table(sources, schema, &parsers, pass, marks, options);
        }
        passes += 1;
    }
}

/// Refuses files that differ in their decimal mark, if any cell depends on it.
fn check_one_mark(schema: &Schema, parsers: &[ColumnParser], pass: &Pass) -> Result<()> {
    let mut numeric = parsers.iter().zip(&pass.all_stats).filter(|(parser, _)| !parser.text);
    let Some((cell, _)) = numeric.find_map(|(_, stats)| stats.ambiguous()) else { return Ok(()) };
    let separator = |part: &PartFile| part.file.reading.resolved.separator;
    let alike = schema.parts.iter().all(|part| separator(part) == separator(&schema.parts[0]));
    let with = |mark| {
        let custom = |part| (!alike && separator(part).is_some()).then(|| customary_mark(part));
        let mut parts = schema.parts.iter().zip(&pass.votes);
        parts
            .find(|(part, votes)| votes.winner().or(custom(part)) == Some(mark))
            .map(|(part, _)| &part.input.name)
    };
    if let (Some(points), Some(commas)) = (with(DecimalMark::Point), with(DecimalMark::Comma)) {
        refuse!(
            Table,
            "{points} is written with decimal points and {commas} with decimal commas, so '{cell}' could be either; save them alike"
        );
    }
    Ok(())
}

fn customary_mark(part: &PartFile) -> DecimalMark {
    if part.file.reading.resolved.separator == Some(Separator::Char(';')) {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    }
}

fn first_parsers(schema: &Schema, options: &ReadOptions) -> Result<Vec<ColumnParser>> {
    let first = &schema.parts[0];
    let marks = DecimalMarks::new(schema, options, first.file.inferred.iter().map(|guess| guess.votes));
    let mut parsers: Vec<ColumnParser> = first
        .file
        .inferred
        .iter()
        .map(|guess| ColumnParser { mark: marks.of(guess.votes), ..guess.parser.clone() })
        .chain(first.partitions.iter().map(|(_, value)| ColumnParser {
            text: value.parse::<f64>().is_err(),
            ..ColumnParser::default()
        }))
        .collect();
    let mut everywhere = MissingCodes::default();
    options.na.iter().filter(|rule| rule.column.is_none()).for_each(|rule| everywhere.add(&rule.value));
    let everywhere = (everywhere != MissingCodes::default()).then(|| Arc::new(everywhere));
    parsers.iter_mut().for_each(|parser| parser.missing_codes = everywhere.clone());
    for rule in &options.na {
        if let Some(name) = &rule.column {
            let column = names::find(schema.names.iter().map(String::as_str), name, "column")?;
            Arc::make_mut(parsers[column].missing_codes.get_or_insert_default()).add(&rule.value);
        }
    }
    Ok(parsers)
}

/// Where a column's decimal mark comes from: the option, its own cells, the file's cells, or the separator's custom.
#[derive(Debug, Clone, Copy)]
pub struct DecimalMarks {
    chosen: Option<DecimalMark>,
    shown: Option<DecimalMark>,
    custom: DecimalMark,
}

impl DecimalMarks {
    fn new(schema: &Schema, options: &ReadOptions, columns: impl Iterator<Item = MarkVotes>) -> Self {
        let mut votes = MarkVotes::default();
        columns.for_each(|column| votes.add(column));
        let mark = |comma| if comma { DecimalMark::Comma } else { DecimalMark::Point };
        Self {
            chosen: options.decimal_comma.map(mark),
            shown: votes.winner(),
            custom: customary_mark(&schema.parts[0]),
        }
    }

    pub fn of(self, column: MarkVotes) -> DecimalMark {
        self.chosen.or(column.winner()).or(self.shown).unwrap_or(self.custom)
    }

    /// Nothing but custom decides this column's mark.
    pub fn is_guess(self, column: MarkVotes) -> bool {
        self.chosen.or(column.winner()).or(self.shown).is_none()
    }
}

impl Pass {
    fn run(schema: &Schema, parsers: &[ColumnParser], room: u64, task: &Task) -> Result<Self> {
        let parts = &schema.parts;
        let mut pass = Self {
            store: StoreWriter::new(parsers.len(), room),
            all_stats: vec![CellStats::default(); parsers.len()],
            texts: parsers.iter().map(|_| None).collect(),
            spans: Vec::new(),
            votes: vec![MarkVotes::default(); parts.len()],
            ledgers: parts.iter().map(|part| (0, part.file.skipped.clone())).collect(),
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
            task,
            |(index, job)| Ok((index, with_partitions(job?()?, &parts[index], parsers))),
            |(index, batch)| pass.take(index, &parts[index], batch),
        )?;
        for (part, (rows, skipped)) in parts.iter().zip(&pass.ledgers) {
            skipped.check(&part.input.name, *rows, &part.file.likely_cause)?;
        }
        Ok(pass)
    }

    fn take(&mut self, index: usize, part: &PartFile, batch: ChunkBatch) -> Result<()> {
        let (rows, skipped) = &mut self.ledgers[index];
        skipped.merge(batch.skipped, *rows);
        *rows += batch.spans.iter().map(|span| span.rows).sum::<usize>();
        if skipped.broken.len() > (*rows).max(100_000) {
            skipped.check(&part.input.name, *rows, &part.file.likely_cause)?;
        }
        self.spans.extend(batch.spans.into_iter().map(|span| (index, span)));
        for (own, built) in batch.columns {
            let column = part.columns[own];
            if let Cells::Text { codes, levels } = built.values.cells() {
                self.texts[column].get_or_insert_default().add(codes, levels);
            }
            self.votes[index].add(built.stats.votes);
            self.all_stats[column].merge(built.stats);
            self.store.push(column, built.values)?;
        }
        Ok(())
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
