//! Tells a file's format by its content, and opens it.

mod arff;
mod arrow;
mod delimited;
mod guard;
mod ipc;
mod json;
mod parquet;
mod sheet;
mod text;

use std::sync::Arc;

use super::batch::ReadJobs;
use super::infer::{InferredType, infer_type};
use super::input::{Compression, Input};
use super::parser::ColumnParser;
use super::skipped::SkippedLines;
use super::{ReadOptions, ReadSchema, Reading};
use crate::error::refuse;
use crate::message::Message;
use crate::{Result, Task};

/// A file whose columns are known and whose rows are yet to be read.
pub struct OpenFile {
    /// As written; empty where there is none.
    pub names: Vec<String>,
    pub inferred: Vec<InferredType>,
    pub reading: Reading,
    /// The lines above the rows.
    pub skipped: SkippedLines,
    /// What to say if many lines turn out broken.
    pub likely_cause: Message,
    pub reader: Box<dyn FormatReader>,
}

/// The parser for each of a file's own columns.
pub type Parsers<'a> = Arc<[&'a ColumnParser]>;

pub trait FormatReader: Send + Sync {
    /// Cuts the rows into jobs, in file order, and advances `task` by the file's size on the way.
    fn jobs<'a>(&'a self, parsers: Parsers<'a>, task: &'a Task) -> Result<ReadJobs<'a>>;
}

impl OpenFile {
    fn new(
        format: &str,
        names: Vec<String>,
        inferred: Vec<InferredType>,
        mut reading: Reading,
        reader: impl FormatReader + 'static,
    ) -> Self {
        reading.facts.insert(0, ("format", format.into()));
        Self {
            names,
            inferred,
            reading,
            skipped: SkippedLines::default(),
            likely_cause: "the file may be damaged".into(),
            reader: Box::new(reader),
        }
    }
}

/// `None` if the file holds nothing.
pub fn open(
    input: &Input,
    options: &ReadOptions,
    new_rows: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    let name = &input.name;
    let mut opened = match input.head(8)?.as_slice() {
        [] => None,
        [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => {
            Some(parquet::open(input.unpacked(task)?)?)
        }
        b"ARROW1\0\0" | [0xff, 0xff, 0xff, 0xff, ..] => Some(ipc::open(input.unpacked(task)?, memory)?),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Some(sheet::open(input.unpacked(task)?, options, new_rows, memory, task)?)
        }
        [b'B', b'Z', b'h', _, b'1', b'A', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..] => {
            refuse!(Table, "{name} is compressed in a way other than gzip or zstd; unpack it first")
        }
        _ => {
            let (text, head) = text::TextFile::open(input, options)?;
            check_not_document(name, &head)?;
            if json::recognises(&head) {
                json::open(text, &head, memory, task)?
            } else if arff::recognises(&head) {
                Some(arff::open(text)?)
            } else {
                delimited::open(text, &head, options, new_rows)?
            }
        }
    };
    if let (Some(opened), Some(compression)) = (&mut opened, input.compression) {
        let compression = if compression == Compression::Gzip { "gzip" } else { "zstd" };
        opened.reading.facts.insert(1, ("compression", compression.into()));
    }
    Ok(opened)
}

/// What a failed download leaves under a table's name.
fn check_not_document(name: &str, head: &str) -> Result<()> {
    let start = head.trim_start().get(..5).unwrap_or_default().to_lowercase();
    if ["<!doc", "<html", "<?xml", "<tabl", "%pdf-"].contains(&start.as_str()) {
        refuse!(
            Table,
            "{name} is a web page or a document, not a table; download the raw file, or save it as CSV"
        );
    }
    if head.starts_with("version https://git-lfs") {
        refuse!(Table, "{name} is only a Git LFS pointer to the table; fetch it with git lfs pull");
    }
    Ok(())
}
