//! Tells a file's format by its content, and opens it.

mod arff;
mod array;
mod arrow;
mod delimited;
mod foreign;
mod guard;
mod ipc;
mod json;
mod libsvm;
mod parquet;
mod sheet;
mod text;
mod turned;

use std::sync::Arc;

pub use self::turned::TurnedTable;
use super::archive::{Archive, ZipContents};
use super::batch::ReadJobs;
use super::infer::{InferredType, infer_type};
use super::input::{Compression, Input};
use super::parser::ColumnParser;
use super::reading::NAMES_LISTED;
use super::skipped::SkippedLines;
use super::{ReadOptions, ReadSchema, Reading, ReadingNote};
use crate::error::refuse;
use crate::message::Message;
use crate::text::list;
use crate::{Result, Task};

/// A file whose columns are known and whose rows are yet to be read.
pub struct OpenFile {
    /// As written; empty where there is none.
    pub names: Vec<String>,
    pub inferred: Vec<InferredType>,
    pub reading: Reading,
    /// The columns that the file declares to be the names of its rows.
    pub index: Vec<usize>,
    /// A column that no record mentions is missing, and not absent. So it is in JSON.
    pub omits_missing: bool,
    /// Its one column has no name but the file's, as a `.npy` array has.
    pub is_named_after_file: bool,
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
            index: Vec::new(),
            omits_missing: false,
            is_named_after_file: false,
            skipped: SkippedLines::default(),
            likely_cause: "the file may be damaged".into(),
            reader: Box::new(reader),
        }
    }

    /// A file that declares the type of each column.
    fn typed(
        format: &str,
        columns: impl IntoIterator<Item = (String, ColumnParser)>,
        reader: impl FormatReader + 'static,
    ) -> Self {
        let typed = |(name, parser)| (name, InferredType { parser, ..InferredType::default() });
        let (names, inferred) = columns.into_iter().map(typed).unzip();
        Self::new(format, names, inferred, Reading::default(), reader)
    }

    /// Notes that some of the file's contents, which `what` describes, make no columns.
    fn leave_out(&mut self, names: &[String], what: &str) {
        if !names.is_empty() {
            let message = format!("{what} were left out: {}.", list(names, NAMES_LISTED));
            self.reading.left_out = Some(message.clone());
            self.reading.notes.push(ReadingNote::remark(
                message,
                "To use them, save each as a column of numbers, text or equally long vectors.",
            ));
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
    let head = input.head(foreign::MARK_BYTES)?;
    let mut opened = match head[..] {
        [] => None,
        [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => {
            Some(parquet::open(input.unpacked(task)?, memory)?)
        }
        _ if head.starts_with(b"ARROW1\0\0") || head.starts_with(&[0xff; 4]) => {
            Some(ipc::open(input.unpacked(task)?, memory)?)
        }
        _ if head.starts_with(b"\x93NUMPY") => Some(array::open_npy(input.unpacked(task)?)?),
        _ if array::is_safetensors(&head) => Some(array::open_safetensors(input.unpacked(task)?)?),
        [b'P', b'K', 3, 4, ..] => open_zipped(input.unpacked(task)?, options, new_rows, memory, task)?,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => sheet::open(input.unpacked(task)?, options, new_rows, memory, task)?,
        _ => {
            foreign::check_binary(&input.name, &head)?;
            open_text(input, options, new_rows, memory, task)?
        }
    };
    if let (Some(opened), Some(compression)) = (&mut opened, input.compression) {
        let compression = if compression == Compression::Gzip { "gzip" } else { "zstd" };
        opened.reading.facts.insert(1, ("compression", compression.into()));
    }
    Ok(opened)
}

/// Opens one of the formats that are zip files inside.
fn open_zipped(
    input: Input,
    options: &ReadOptions,
    new_rows: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    let (name, mut archive) = (&input.name, Archive::zip(&input)?);
    match archive.contents() {
        ZipContents::Workbook => sheet::open(input, options, new_rows, memory, task),
        ZipContents::Arrays => {
            let all: Vec<usize> = (0..archive.paths.len()).collect();
            array::open_npz(name, &archive.extract(&all, task)?).map(Some)
        }
        ZipContents::Pickle => refuse!(Table, "{name} is {}", foreign::PYTORCH),
        ZipContents::Files => refuse!(
            Table,
            "{name} is an archive inside a folder or an archive; name it by itself, or unpack it"
        ),
    }
}

fn open_text(
    input: &Input,
    options: &ReadOptions,
    new_rows: Option<&ReadSchema>,
    memory: u64,
    task: &Task,
) -> Result<Option<OpenFile>> {
    let (text, head) = text::TextFile::open(input, options, new_rows)?;
    foreign::check_text(&input.name, &head)?;
    if json::recognises(&head) {
        json::open(text, &head, memory, task)
    } else if arff::recognises(&head) {
        arff::open(text).map(Some)
    } else if options.separator.is_none() && libsvm::recognises(&head) {
        libsvm::open(text, &head, memory, task).map(Some)
    } else {
        delimited::open(text, &head, options, new_rows)
    }
}
