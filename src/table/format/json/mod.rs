//! JSON Lines, and JSON documents that hold a list of records or one of the layouts that pandas writes.

mod document;
mod record;

use foldhash::HashMap;

use self::record::{is_remark, walk};
use super::text::{TextBlock, TextFile};
use super::{FormatReader, OpenFile, Parsers, infer_type};
use crate::table::batch::{ChunkBatch, ReadJob, ReadJobs, fold_in_order};
use crate::table::cell::Cell;
use crate::table::grid::{ChunkBuilder, TableLayout};
use crate::table::input::Input;
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::skipped::SkipReason;
use crate::table::{ReadOptions, Reading, limits};
use crate::{Result, Task};

/// The first records, from which each column's type is guessed. A file with very many keys gives fewer.
const SAMPLE_LINES: usize = 100;
const SAMPLE_CELLS: usize = 1 << 20;

struct JsonLines {
    text: TextFile,
    layout: TableLayout,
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
        return lines(text, head, "JSON Lines", reading, memory, task);
    }
    let document::RecordLines { bytes, index, categorical, durations } = document::to_lines(&text, memory)?;
    let (text, head) =
        TextFile::open(&Input::bytes(text.input.name.clone(), bytes.into())?, &ReadOptions::default())?;
    let Some(mut file) = lines(text, &head, "JSON", reading, memory, task)? else { return Ok(None) };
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
    head: &str,
    format: &str,
    reading: Reading,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    // Any record may bring a new key, so the columns take a pass of their own.
    let (mut names, mut columns) = (Vec::new(), HashMap::default());
    let pieces = text.lines(1, 1, None)?;
    fold_in_order(
        pieces,
        memory,
        task,
        |piece| Ok(keys(text.decode(&piece?)?)),
        |keys| {
            for key in keys {
                columns.entry(key).or_insert_with_key(|key: &String| {
                    names.push(key.clone());
                    names.len() - 1
                });
            }
            limits::check_columns(&text.input.name, names.len())
        },
    )?;
    if names.is_empty() {
        return Ok(None);
    }
    let lines = JsonLines { text, layout: TableLayout::default(), columns };
    let sample: Vec<_> = head
        .lines()
        .take(SAMPLE_LINES.min(SAMPLE_CELLS / names.len()))
        .filter_map(|line| lines.row(line).ok())
        .collect();
    let inferred =
        (0..names.len()).map(|column| infer_type(sample.iter().map(|row| row[column].clone()))).collect();
    let opened = OpenFile::new(format, names, inferred, reading, lines);
    Ok(Some(OpenFile {
        likely_cause: "JSON Lines needs one whole record on each line".into(),
        omits_missing: true,
        ..opened
    }))
}

/// In order of first appearance.
fn keys(text: &str) -> Vec<String> {
    let mut seen: HashMap<String, usize> = HashMap::default();
    for line in text.lines() {
        let known = seen.len();
        let walked = walk(line, &mut |key, _| {
            if !seen.contains_key(key) {
                seen.insert(key.into(), seen.len());
            }
        });
        if walked.is_err() && seen.len() > known {
            seen.retain(|_, order| *order < known);
        }
    }
    let mut keys: Vec<_> = seen.into_iter().collect();
    keys.sort_unstable_by_key(|&(_, order)| order);
    keys.into_iter().map(|(key, _)| key).collect()
}

impl FormatReader for JsonLines {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let pieces = self.text.lines(1, parsers.len(), Some(task))?;
        Ok(Box::new(pieces.map(move |piece| {
            let (piece, parsers) = (piece?, parsers.clone());
            Ok(Box::new(move || self.read(&piece, &parsers)) as ReadJob)
        })))
    }
}

impl JsonLines {
    fn read(&self, piece: &TextBlock, parsers: &[&ColumnParser]) -> Result<ChunkBatch> {
        let mut rows = ChunkBuilder::new(&self.layout, parsers, piece.lines);
        for (line, number) in self.text.decode(piece)?.lines().zip(piece.first_line..) {
            match self.row(line) {
                Ok(cells) => rows.push(number, cells.into_iter()),
                Err(_) if line.trim().is_empty() => rows.skipped.blank += 1,
                Err(_) if is_remark(line) => {
                    rows.skipped.set_aside(SkipReason::Remark, number, || line.into())
                }
                Err(error) => rows.set_aside_broken(number, || {
                    format!("not a JSON record, at character {}", error.column())
                }),
            }
        }
        Ok(rows.finish())
    }

    fn row<'a>(&self, line: &'a str) -> serde_json::Result<Vec<Cell<'a>>> {
        let mut cells = vec![Cell::EMPTY; self.columns.len()];
        walk(line, &mut |key, cell| {
            if let Some(&column) = self.columns.get(key) {
                cells[column] = cell;
            }
        })?;
        Ok(cells)
    }
}
