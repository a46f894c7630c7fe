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

use foldhash::HashSet;

use super::batch::Jobs;
use super::builder::Builder;
use super::cell::number::{self, Mark};
use super::cell::{Cell, gap};
use super::input::{Compression, Input};
use super::ledger::Ledger;
use super::plan::{MarkVotes, Plan};
use super::{ReadOptions, Reading};
use crate::error::refuse;
use crate::{Result, Task};

/// A file whose columns are known and whose rows are yet to be read.
pub struct Opened {
    /// As written; empty where there is none.
    pub names: Vec<String>,
    pub guesses: Vec<Guess>,
    pub reading: Reading,
    /// The lines above the rows.
    pub ledger: Ledger,
    /// What to say if many lines turn out broken.
    pub likely_cause: String,
    pub body: Box<dyn Body>,
}

/// The plan for each of a file's own columns.
pub type Plans<'a> = Arc<[&'a Plan]>;

pub trait Body: Send + Sync {
    /// Cuts the rows into jobs, in file order, and advances `task` by the file's size on the way.
    fn jobs<'a>(&'a self, plans: Plans<'a>, task: &'a Task) -> Result<Jobs<'a>>;
}

/// How a column's first cells suggest reading it.
#[derive(Debug, Clone, Default)]
pub struct Guess {
    pub plan: Plan,
    pub votes: MarkVotes,
    pub has_numbers: bool,
}

impl Opened {
    fn new(
        format: &str,
        names: Vec<String>,
        guesses: Vec<Guess>,
        mut reading: Reading,
        body: impl Body + 'static,
    ) -> Self {
        reading.facts.insert(0, ("format", format.into()));
        Self {
            names,
            guesses,
            reading,
            ledger: Ledger::default(),
            likely_cause: "the file may be damaged".into(),
            body: Box::new(body),
        }
    }
}

/// `None` if the file holds nothing.
pub fn open(input: &Input, options: &ReadOptions, memory: u64, task: &Task) -> Result<Option<Opened>> {
    let name = &input.name;
    let mut opened = match input.head(8)?.as_slice() {
        [] => None,
        [b'P', b'A', b'R', b'1', next, ..] if next.is_ascii_control() => {
            Some(parquet::open(input.unpacked(task)?)?)
        }
        b"ARROW1\0\0" | [0xff, 0xff, 0xff, 0xff, ..] => Some(ipc::open(input.unpacked(task)?, memory)?),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Some(sheet::open(input.unpacked(task)?, options, memory, task)?)
        }
        [b'B', b'Z', b'h', _, b'1', b'A', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..] => {
            refuse!("{name} is compressed in a way other than gzip or zstd; unpack it first")
        }
        _ => {
            let (text, head) = text::Text::open(input, options)?;
            if json::recognises(&head) {
                json::open(text, &head, memory, task)?
            } else if arff::recognises(&head) {
                Some(arff::open(text)?)
            } else {
                delimited::open(text, &head, options)?
            }
        }
    };
    if let (Some(opened), Some(compression)) = (&mut opened, input.compression) {
        let compression = if compression == Compression::Gzip { "gzip" } else { "zstd" };
        opened.reading.facts.insert(1, ("compression", compression.into()));
    }
    Ok(opened)
}

/// The plan that fits a column's first cells.
pub fn guess<'a>(cells: impl Iterator<Item = Cell<'a>> + Clone) -> Guess {
    let attempt = |mut plan: Plan| {
        let mut builder = Builder::new(&plan, cells.size_hint().0);
        cells.clone().for_each(|cell| builder.push(cell, 0));
        let tally = builder.finish().tally;
        plan.revise(&tally, Mark::Point);
        Guess { plan, votes: tally.votes, has_numbers: tally.numbers > 0 }
    };
    let plain = attempt(Plan::default());
    if !plain.plan.text {
        return plain;
    }
    let measured =
        shared_unit(cells.clone()).map(|unit| attempt(Plan { unit: Some(unit), ..Plan::default() }));
    measured.filter(|guess| !guess.plan.text).unwrap_or_else(|| attempt(plain.plan))
}

/// The one unit after all of a column's numbers, if they vary too much to be categories such as `36 months`.
fn shared_unit<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Option<Box<str>> {
    let (mut shared, mut distinct) = (None, HashSet::default());
    for cell in cells {
        let text = cell.text();
        if !gap::in_numbers(&text) {
            let unit = number::unit(&text)?;
            (**shared.get_or_insert_with(|| Box::<str>::from(unit)) == *unit).then_some(())?;
            distinct.insert(text.into_owned());
        }
    }
    shared.filter(|_| distinct.len() > 10)
}
