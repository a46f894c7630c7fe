//! What every kind of column provides.

use std::fmt::Debug;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use faer::MatMut;
use foldhash::quality::FixedState;

use super::breakdown::Breakdown;
use super::clock::{Clock, InstantCache, Instants};
use crate::Result;
use crate::error::refuse;
use crate::matrix::{Feature, Move, ScoreLearner, Scores};
use crate::names::NameIndex;
use crate::table::{Cells, Chunk, Kind, Table};
use crate::text::list;

/// A fitted way to turn one column into features. It is frozen, and is the value that a saved model holds.
pub trait Encoding {
    /// Its features, in order.
    fn describe(&self, column: &str) -> Vec<Feature>;

    /// Sets it to work on a column, which another table may have read as another kind than the fit's did.
    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>>;

    /// A second column that it reads.
    fn other_column(&self) -> Option<&str> {
        None
    }
}

/// A table to encode.
#[derive(Clone, Copy)]
pub struct EncoderInput<'a> {
    pub table: &'a Table,
    pub dates: &'a InstantCache,
}

impl EncoderInput<'_> {
    pub fn instants(&self, column: usize, clock: Clock) -> Result<Instants> {
        self.dates.get(self.table, column, clock)
    }
}

/// An encoding at work on one column of one table.
pub trait Filler: Debug + Send + Sync {
    /// Writes the rows' features to `out`, which has a column for each. Those that are 0/1 are 0 already.
    fn fill(&self, rows: &ChunkRows<'_>, out: MatMut<'_, f64>);

    /// The rows of a chunk whose cells the encoding has no place for: a new level, or a word among numbers.
    fn unseen(&self, _chunk: usize, _cells: Cells<'_>) -> Vec<usize> {
        Vec::new()
    }
}

/// Some rows of one chunk, on their way into a block.
pub struct ChunkRows<'a> {
    pub index: usize,
    pub chunk: &'a Chunk,
    pub moves: &'a [Move],
    /// What `moves` call the chunk's first row.
    pub start: usize,
    /// What the table calls it.
    pub first_row: usize,
}

impl ChunkRows<'_> {
    /// Each row's place in the chunk, and then in the block.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + Clone {
        self.moves.iter().map(|step| (step.from as usize - self.start, step.to as usize))
    }

    /// Each row's place in the table, and then in the block.
    pub fn table_steps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.steps().map(|(from, to)| (self.first_row + from, to))
    }

    /// Their places in the chunk, if they follow each other without a break.
    pub fn unbroken_run(&self) -> Option<Range<usize>> {
        let ((first, _), (last, _)) = (self.steps().next()?, self.steps().next_back()?);
        (last + 1 - first == self.moves.len()).then_some(first..last + 1)
    }
}

/// What each level of each chunk of a text column means, so that a cell's text is looked at once.
#[derive(Debug)]
pub struct LevelMeanings<T>(Vec<Vec<T>>);

impl<T: Copy> LevelMeanings<T> {
    pub fn of(table: &Table, column: usize, meaning: impl Fn(&str) -> T) -> Result<Self> {
        let of_chunk = |index| {
            Ok(match table.chunk_of(index, &[column])?.cells(column) {
                Cells::Text { levels, .. } => levels.iter().map(&meaning).collect(),
                _ => Vec::new(),
            })
        };
        let chunks = if table.columns[column].kind == Kind::Number { 0 } else { table.chunk_rows().len() };
        (0..chunks).map(of_chunk).collect::<Result<_>>().map(Self)
    }

    /// `None` for the code of a missing cell.
    #[inline]
    pub fn get(&self, chunk: usize, code: u32) -> Option<T> {
        self.0[chunk].get(code as usize).copied()
    }
}

/// What fitting an encoding learned of its column.
#[derive(Debug, Clone, Default)]
pub struct TrainingFacts {
    /// Some feature varies among the training rows.
    pub varies: bool,
    /// Training rows without a value.
    pub missing: usize,
    pub missing_as: MissingAs,
    /// The first feature is the column's own number, less its centre.
    pub as_read: bool,
    pub respellings: Vec<Respelling>,
    /// By feature. Two 0/1 features with the same signature are 1 in the same training rows.
    pub signatures: Vec<Option<Signature>>,
    pub breakdown: Option<Breakdown>,
    pub learned: Option<LearnedScores>,
}

/// The cross-fitted values of an encoding that learns from labels.
#[derive(Debug, Clone)]
pub struct LearnedScores {
    pub learner: Arc<dyn ScoreLearner>,
    pub scores: Arc<Scores>,
}

/// What a missing cell becomes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MissingAs {
    #[default]
    Mean,
    /// The mean, and a 0/1 feature marks it.
    MarkedMean,
    Level,
}

/// A spelling that was taken for a more common one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Respelling {
    pub column: String,
    pub from: String,
    pub to: String,
}

/// A hash of a set of rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Signature(u64);

impl Signature {
    pub fn add(&mut self, row: usize) {
        self.0 = self.0.wrapping_add(FixedState::default().hash_one(row));
    }
}

/// The table's columns of these names. Those that it lacks are named in an error.
pub fn find_columns(wanted: &[&str], table: &Table) -> Result<Vec<usize>> {
    let (index, mut columns, mut lacking) = (NameIndex::of(table.names()), Vec::new(), Vec::new());
    for &name in wanted {
        match index.position(name) {
            Some(column) => columns.push(column),
            None => lacking.push(format!("'{name}'")),
        }
    }
    lacking.dedup();
    if !lacking.is_empty() {
        let noun = if lacking.len() == 1 { "column" } else { "columns" };
        refuse!(Data, "{} lacks the {noun} {}, which the fit uses", table.name, list(lacking, 6));
    }
    Ok(columns)
}
