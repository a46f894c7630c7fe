//! Columns in which each cell is a vector of the same length, such as an embedding.

use foldhash::HashMap;
use polars_buffer::Buffer;

use super::builder::ParsedColumn;
use super::chunk::ColumnChunk;
use super::profile::NumberSummary;
use super::stats::{CellStats, UnusableVector};
use crate::Result;
use crate::error::refuse;
use crate::text::count;

/// Among equally long lists of whole numbers, one in this many may differ and be taken for damage.
const LISTS_PER_DAMAGED_LIST: usize = 100;

/// The width of a column's vectors, from the `lengths` of its first lists of numbers; `None` if they are no vectors.
///
/// Fractions are a vector if one length holds for at least half of the lists, so that a damaged row is found and
/// refused. Lists of `whole` numbers are often tags or tokens, so for them it must hold for nearly all.
pub fn common_width(lengths: &[usize], whole: bool) -> Option<usize> {
    let mut counts: HashMap<usize, usize> = HashMap::default();
    for &length in lengths.iter().filter(|&&length| length > 0) {
        *counts.entry(length).or_default() += 1;
    }
    let filled: usize = counts.values().sum();
    let (width, lists) = counts.into_iter().max_by_key(|&(length, lists)| (lists, length))?;
    let agree = if whole {
        (filled - lists) * LISTS_PER_DAMAGED_LIST <= filled && width > 1
    } else {
        2 * lists >= filled
    };
    agree.then_some(width)
}

impl UnusableVector {
    pub fn refuse(self, file: &str, column: &str) -> Result<()> {
        match self {
            Self::WrongLength { line, length, width } => {
                let (length, width) = (count(length), count(width));
                refuse!(
                    Table,
                    "{file}, row {line}: the vector in '{column}' has length {length} where {width} is expected; all vectors of a column must be equally long"
                )
            }
            Self::Shortened { line } => refuse!(
                Table,
                "{file}, row {line}: NumPy shortened the vector in '{column}' with '...', so most of it is lost; save the table as Parquet, or call .tolist() on each vector first"
            ),
        }
    }
}

/// Gathers one chunk of a vector column.
pub struct VectorBuilder {
    pub width: usize,
    pub values: Vec<f32>,
    unusable: Option<UnusableVector>,
}

impl VectorBuilder {
    pub fn new(width: usize, rows: usize) -> Self {
        Self { width, values: Vec::with_capacity(rows * width), unusable: None }
    }

    /// Adds a row. An empty vector is a missing one.
    pub fn push(&mut self, vector: &[f32], line: usize) {
        if vector.len() == self.width {
            return self.values.extend_from_slice(vector);
        }
        if !vector.is_empty() {
            self.unusable.get_or_insert(UnusableVector::WrongLength {
                line,
                length: vector.len(),
                width: self.width,
            });
        }
        self.values.resize(self.values.len() + self.width, f32::NAN);
    }

    /// Adds a row whose vector was printed without its middle.
    pub fn push_shortened(&mut self, line: usize) {
        self.unusable.get_or_insert(UnusableVector::Shortened { line });
        self.push(&[], line);
    }

    pub fn finish(mut self) -> ParsedColumn {
        self.values.shrink_to_fit();
        let mut column = parsed(self.width, self.values.into());
        column.stats.unusable_vector = self.unusable.map(Box::new);
        column
    }
}

/// The chunk that holds `values`, row after row. They are copied only if some are infinite, and so become missing.
pub fn parsed(width: usize, values: Buffer<f32>) -> ParsedColumn {
    let mut stats = CellStats::default();
    values.chunks_exact(width).for_each(|vector| stats.summary.merge(&NumberSummary::of_vector(vector)));
    if stats.summary.filled > 0 && (stats.summary.min.is_infinite() || stats.summary.max.is_infinite()) {
        return parsed(
            width,
            values.iter().map(|&value| if value.is_infinite() { f32::NAN } else { value }).collect(),
        );
    }
    ParsedColumn { values: ColumnChunk::Vectors { width, values }, stats }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_vectors_if_their_lengths_agree() {
        assert_eq!(common_width(&[4, 0, 4, 3, 5], false), Some(4));
        assert_eq!(common_width(&[4, 4, 2, 3, 5], false), None);
        assert_eq!(common_width(&[4, 0, 4], true), Some(4));
        assert_eq!(common_width(&[4, 4, 3], true), None);
        assert_eq!(common_width(&[&[4; 99][..], &[3]].concat(), true), Some(4));
        assert_eq!(common_width(&[1, 1], true), None);
        assert_eq!(common_width(&[0], false), None);
    }
}
