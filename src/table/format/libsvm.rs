//! LIBSVM's sparse text: on each line a label, and then `index:value` for the elements that are not zero.

use super::text::{TextBlock, TextFile};
use super::{FormatReader, OpenFile, Parsers};
use crate::table::batch::{ChunkBatch, ChunkLines, ReadJob, ReadJobs, fold_in_order};
use crate::table::builder::ColumnBuilder;
use crate::table::cell::Cell;
use crate::table::limits;
use crate::table::parser::ColumnParser;
use crate::table::skipped::{SkipReason, SkippedLines};
use crate::table::vector::VectorBuilder;
use crate::{Result, Task};

/// The lines that must all be in this form for a file to be taken for it.
const SAMPLE_LINES: usize = 20;

struct Libsvm {
    text: TextFile,
    width: usize,
    has_queries: bool,
}

struct SparseLine<'a> {
    label: &'a str,
    /// The group of a row in a ranking task, written as `qid:7`.
    query: Option<&'a str>,
}

/// Visits the elements of a line. `None` if it is not in LIBSVM's form, in which indices rise.
fn read_line(line: &str, mut visit: impl FnMut(usize, f32)) -> Option<SparseLine<'_>> {
    let mut words = without_comment(line).split_ascii_whitespace().peekable();
    let label = words.next().filter(|label| !label.contains(':'))?;
    let query = words.next_if(|word| word.starts_with("qid:")).map(|word| &word["qid:".len()..]);
    let mut least = 0;
    for word in words {
        let (index, value) = word.split_once(':')?;
        let index = index.parse::<u32>().ok().map(|index| index as usize).filter(|&index| index >= least)?;
        visit(index, fast_float2::parse(value).ok()?);
        least = index + 1;
    }
    Some(SparseLine { label, query })
}

fn without_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before).trim()
}

/// A label and one `12:30` could be a time of day, so some line must have more elements than that.
pub fn recognises(head: &str) -> bool {
    let mut most_elements = 0;
    let mut lines = head.lines().filter(|line| !without_comment(line).is_empty()).take(SAMPLE_LINES);
    let all_fit = lines.all(|line| {
        let mut elements = 0;
        let read = read_line(line, |_, _| elements += 1);
        most_elements = most_elements.max(elements);
        read.is_some_and(|read| read.label.split(',').all(|label| label.parse::<f64>().is_ok()))
    });
    all_fit && most_elements > 1
}

pub fn open(text: TextFile, head: &str, memory: u64, task: &Task) -> Result<OpenFile> {
    // Only the highest index tells the width, so finding it takes a pass of its own.
    let mut width = 0;
    let widest = |block: Result<TextBlock>| {
        let mut widest = 0;
        for line in text.decode(&block?)?.lines() {
            let last = without_comment(line).rsplit(char::is_whitespace).next();
            let index = last.and_then(|word| word.split_once(':')?.0.parse::<u32>().ok());
            widest = widest.max(index.map_or(0, |index| index as usize + 1));
        }
        Ok(widest)
    };
    fold_in_order(text.lines(1, 1, None)?, memory, task, widest, |widest| {
        width = width.max(widest);
        Ok(())
    })?;
    limits::check_vector(&text.input.name, width)?;
    let has_queries =
        head.lines().any(|line| read_line(line, |_, _| ()).is_some_and(|read| read.query.is_some()));
    let mut columns =
        vec![("label".into(), ColumnParser::default()), ("features".into(), ColumnParser::vector(width))];
    if has_queries {
        columns.push(("qid".into(), ColumnParser::declared_text()));
    }
    let mut file = OpenFile::typed("LIBSVM", columns, Libsvm { text, width, has_queries });
    file.likely_cause = "each line needs a label, and then index:value with rising indices".into();
    Ok(file)
}

impl FormatReader for Libsvm {
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>> {
        let width = parsers[1].vector_width().unwrap_or(self.width);
        Ok(Box::new(self.text.lines(1, width, Some(task))?.map(move |block| {
            let (block, parsers) = (block?, parsers.clone());
            Ok(Box::new(move || self.read(&block, &parsers, width)) as ReadJob)
        })))
    }
}

impl Libsvm {
    /// Element `i` is index `i`, whether the file counts from 0 or from 1. New rows may have indices past the fit's
    /// `width`. Those were zero in every training row, so they have no weight and are dropped.
    fn read(&self, block: &TextBlock, parsers: &[&ColumnParser], width: usize) -> Result<ChunkBatch> {
        let mut labels = ColumnBuilder::new(parsers[0], block.lines);
        let mut vectors = VectorBuilder::new(width, block.lines);
        let mut queries = self.has_queries.then(|| ColumnBuilder::new(parsers[2], block.lines));
        let (mut lines, mut skipped, mut vector) =
            (ChunkLines::default(), SkippedLines::default(), vec![0.0; width]);
        for (text, line) in self.text.decode(block)?.lines().zip(block.first_line..) {
            vector.fill(0.0);
            let read = read_line(text, |index, value| {
                if let Some(element) = vector.get_mut(index) {
                    *element = value;
                }
            });
            match read {
                Some(SparseLine { label, query }) => {
                    lines.push(line);
                    labels.push(Cell::Text(label.into()), line);
                    vectors.push(&vector, line);
                    if let Some(queries) = &mut queries {
                        queries.push(Cell::Text(query.unwrap_or_default().into()), line);
                    }
                }
                None if text.trim().is_empty() => skipped.blank += 1,
                None if without_comment(text).is_empty() => {
                    skipped.set_aside(SkipReason::Remark, line, || text.into())
                }
                None => {
                    skipped.set_aside_broken(line, lines.rows, || "not a label and index:value pairs".into())
                }
            }
        }
        let columns =
            [labels.finish(), vectors.finish()].into_iter().chain(queries.map(ColumnBuilder::finish));
        Ok(ChunkBatch::whole(lines, columns, skipped))
    }
}
