//! Some consecutive rows of every column, stored column by column.

use std::sync::Arc;

use polars_buffer::Buffer;

use super::cell::number;

/// The code of a missing value in [`Cells::Text`].
pub const MISSING: u32 = u32::MAX;

/// The elements that stand for a vector when it is shown as text.
const ELEMENTS_SHOWN: usize = 3;

/// Some consecutive rows of every column.
#[derive(Debug, Clone, Default)]
pub struct Chunk {
    pub(super) columns: Vec<ColumnChunk>,
}

#[derive(Debug, Clone, Copy)]
pub enum Cells<'a> {
    /// NaN is a missing value; there are no infinities.
    Numbers(&'a [f64]),
    /// Codes index the chunk's own `levels`, which are trimmed; [`MISSING`] is a missing value.
    Text { codes: &'a [u32], levels: &'a Levels },
    /// `width` elements for each row, row after row. Any element may be NaN, and all of a missing vector's are.
    /// There are no infinities.
    Vectors { width: usize, values: &'a [f32] },
}

/// The distinct cells of one text column in one chunk.
#[derive(Debug, Clone, Default)]
pub struct Levels {
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
}

/// One column of one chunk. Cloning shares the cells.
#[derive(Debug, Clone, Default)]
pub(super) enum ColumnChunk {
    /// On disk, and not asked for.
    #[default]
    Absent,
    Numbers(Buffer<f64>),
    Text(Arc<CodedText>),
    Vectors {
        width: usize,
        values: Buffer<f32>,
    },
}

#[derive(Debug)]
pub(super) struct CodedText {
    codes: Vec<u32>,
    levels: Levels,
}

impl Chunk {
    pub fn cells(&self, column: usize) -> Cells<'_> {
        self.columns[column].cells()
    }

    /// A cell as text, empty if it is missing. `row` counts from the start of the chunk.
    pub fn text(&self, column: usize, row: usize) -> String {
        self.cells(column).text(row)
    }
}

impl Cells<'_> {
    pub fn rows(self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text { codes, .. } => codes.len(),
            Self::Vectors { width, values } => values.len() / width,
        }
    }
    /// A cell as text, empty if it is missing. Of a long vector it gives only the start.
    pub fn text(self, row: usize) -> String {
        match self {
            Self::Numbers(values) => number::spell(values[row]),
            Self::Text { codes, .. } if codes[row] == MISSING => String::new(),
            Self::Text { codes, levels } => levels.get(codes[row]).into(),
            Self::Vectors { width, values } => {
                let vector = &values[row * width..][..width];
                if vector.iter().all(|element| element.is_nan()) {
                    return String::new();
                }
                let shown: Vec<String> = vector.iter().take(ELEMENTS_SHOWN).map(f32::to_string).collect();
                format!("[{}{}]", shown.join(", "), if width > ELEMENTS_SHOWN { ", ..." } else { "" })
            }
        }
    }
}

/// Stands for a text in a set. The sets hold thousands, so two equal hashes of 64 bits are not to be expected.
#[inline]
pub(super) fn hash_text(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

impl Levels {
    #[inline]
    pub fn get(&self, code: u32) -> &str {
        let code = code as usize;
        &self.text[code.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[code]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len() as u32).map(|code| self.get(code))
    }

    /// Adds a level, and gives its code.
    pub fn push(&mut self, level: &str) -> u32 {
        self.text.push_str(level);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    /// How often each level occurs among `codes`.
    pub(super) fn counts(&self, codes: &[u32]) -> Vec<usize> {
        let mut counts = vec![0; self.ends.len()];
        codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }
}

impl ColumnChunk {
    pub fn text(codes: Vec<u32>, levels: Levels) -> Self {
        Self::Text(Arc::new(CodedText { codes, levels }))
    }

    /// Moves the number columns into one shared buffer.
    pub(super) fn pack<'a>(columns: impl Iterator<Item = &'a mut Self>) {
        let numbers =
            |values: &'a mut Self| if let Self::Numbers(numbers) = values { Some(numbers) } else { None };
        let buffers: Vec<&mut Buffer<f64>> = columns.filter_map(numbers).collect();
        let shared = Buffer::from(buffers.iter().map(|buffer| &buffer[..]).collect::<Vec<_>>().concat());
        let mut next = 0;
        for buffer in buffers {
            *buffer = shared.clone().sliced(next..next + buffer.len());
            next += buffer.len();
        }
    }

    pub fn cells(&self) -> Cells<'_> {
        match self {
            Self::Absent => Cells::Numbers(&[]),
            Self::Numbers(values) => Cells::Numbers(values),
            Self::Text(text) => Cells::Text { codes: &text.codes, levels: &text.levels },
            Self::Vectors { width, values } => Cells::Vectors { width: *width, values },
        }
    }
}
