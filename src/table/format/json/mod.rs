//! JSON Lines, and JSON documents that hold a list of records or one of the layouts that pandas writes.

mod document;
mod keys;
mod record;

use foldhash::HashMap;

use self::keys::{RecordKey, RecordKeys};
use self::record::{is_remark, walk};
use super::text::{TextBlock, TextFile};
use super::{FormatReader, OpenFile, Parsers, infer_type};
use crate::table::batch::{ChunkBatch, ChunkLines, ReadJob, ReadJobs, fold_in_order};
use crate::table::builder::ColumnBuilder;
use crate::table::input::Input;
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::skipped::{SkipReason, SkippedLines};
use crate::table::{ReadOptions, Reading, limits};
use crate::{Result, Task};

struct JsonLines {
    text: TextFile,
    columns: HashMap<String, usize>,
}

pub fn recognises(head: &str) -> bool {
    let mut marks =
        head.lines().filter(|line| !is_remark(line)).flat_map(str::chars).filter(|c| !c.is_whitespace());
    matches!((marks.next(), marks.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | ']')))
}

pub fn open(text: TextFile, head: &str, memory: u64, task: &Task) -> Result<Option<OpenFile>> {
    let mut reading = Reading::default();
    text.describe(&mut reading);
    let filled = head.lines().map(str::trim).filter(|line| !line.is_empty() && !is_remark(line));
    let is_record = |line: &str| line.starts_with('{') && walk(line, &mut |_, _| ()).is_ok();
    let is_lines = match filled.take(2).collect::<Vec<_>>()[..] {
        [only] => is_record(only) && !document::holds_rows(only),
        [first, second] => {
            is_record(first) || (first.len() > 1 && is_record(second) && first.starts_with('{'))
        }
        _ => false,
    };
    if is_lines {
        return lines(text, "JSON Lines", reading, memory, task);
    }
    let document::RecordLines { bytes, index, categorical, durations } = document::to_lines(&text, memory)?;
    let (text, _) =
        TextFile::open(&Input::bytes(text.input.name.clone(), bytes.into())?, &ReadOptions::default(), None)?;
    let Some(mut file) = lines(text, "JSON", reading, memory, task)? else { return Ok(None) };
    for (column, name) in file.names.iter().enumerate() {
        if index.contains(name) || name.is_empty() {
            file.index.push(column);
        }
        if categorical.contains(name) {
            file.inferred[column].parser = ColumnParser::declared_text();
        } else if durations.contains(name) {
            file.inferred[column].parser = ColumnParser::new(ReadAs::Duration);
        }
    }
    Ok(Some(file))
}

fn lines(
    text: TextFile,
    format: &str,
    reading: Reading,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    let mut found = RecordKeys::default();
    let keys_in = |piece: Result<TextBlock>| Ok(RecordKeys::of(text.decode(&piece?)?));
    fold_in_order(text.lines(1, 1, None)?, memory, task, keys_in, |next| {
        found.merge(next);
        limits::check_columns(&text.input.name, found.keys.len())
    })?;
    if !found.has_records {
        return Ok(None);
    }
    let typed = |RecordKey { name, values, .. }| (name, infer_type(values.iter().cloned()));
    let (names, inferred): (Vec<String>, _) = found.columns().into_iter().map(typed).unzip();
    let lines = JsonLines { text, columns: names.iter().cloned().zip(0..).collect() };
    let opened = OpenFile::new(format, names, inferred, reading, lines);
    Ok(Some(OpenFile {
        likely_cause: "JSON Lines needs one whole record on each line".into(),
        omits_missing: true,
        ..opened
    }))
}

impl FormatReader for JsonLines {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let pieces = self.text.lines(1, parsers.len().max(1), Some(task))?;
        Ok(Box::new(pieces.map(move |piece| {
            let (piece, parsers) = (piece?, parsers.clone());
            Ok(Box::new(move || self.read(&piece, &parsers)) as ReadJob)
        })))
    }
}

impl JsonLines {
    /// A record may have few of the keys, so a column is touched only when it has a value.
    fn read(&self, piece: &TextBlock, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let mut builders: Vec<_> =
            parsers.iter().map(|parser| ColumnBuilder::new(parser, piece.lines)).collect();
        let (mut lines, mut skipped, mut cells) =
            (ChunkLines::default(), SkippedLines::default(), Vec::new());
        for (text, line) in self.text.decode(piece)?.lines().zip(piece.first_line..) {
            cells.clear();
            match walk(text, &mut |key, cell| {
                cells.extend(self.columns.get(key).map(|&column| (column, cell)))
            }) {
                Ok(()) => {
                    // Of a repeated key, the last value counts.
                    for (column, cell) in cells.drain(..).rev() {
                        if builders[column].pad_to(lines.rows) {
                            builders[column].push(cell, line);
                        }
                    }
                    lines.push(line);
                }
                Err(_) if text.trim().is_empty() => skipped.blank += 1,
                Err(_) if is_remark(text) => skipped.set_aside(SkipReason::Remark, line, || text.into()),
                Err(error) => skipped.set_aside_broken(line, lines.rows, || {
                    format!("not a JSON record, at character {}", error.column())
                }),
            }
        }
        for builder in &mut builders {
            builder.pad_to(lines.rows);
        }
        Ok(ChunkBatch::whole(lines, builders.into_iter().map(ColumnBuilder::finish), skipped))
    }
}
