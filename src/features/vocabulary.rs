//! The words of a text column, row by row, weighted by how rare they are.

use foldhash::HashMap;
use rayon::prelude::*;

use super::tokens::for_each_word;
use super::training::TrainingRows;
use crate::table::{Cells, MISSING, Table};
use crate::{Result, Task};

/// A word in one row only could never score another.
const LEAST_ROWS: usize = 2;
/// Only the most common words are kept past this many, which bounds the solver's memory and a model's size.
pub const MOST_WORDS: usize = 100_000;
const DROPPED: u32 = u32::MAX;

/// The distinct words of some rows, as positions in a list of words.
#[derive(Debug, Default)]
pub struct WordRows {
    /// Where each row's words end.
    ends: Vec<usize>,
    words: Vec<u32>,
}

impl WordRows {
    #[inline]
    pub fn of(&self, row: usize) -> &[u32] {
        &self.words[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn entries(&self) -> usize {
        self.words.len()
    }

    fn push(&mut self, words: impl Iterator<Item = u32>) {
        self.words.extend(words);
        self.ends.push(self.words.len());
    }

    /// Gives each word its new position, and takes out those that are [`DROPPED`].
    fn renumber(&mut self, positions: &[u32]) {
        let (mut read, mut kept) = (0, 0);
        for end in &mut self.ends {
            for place in read..*end {
                self.words[kept] = positions[self.words[place] as usize];
                kept += usize::from(self.words[kept] != DROPPED);
            }
            (read, *end) = (*end, kept);
        }
        self.words.truncate(kept);
        self.words.shrink_to_fit();
    }
}

pub struct Vocabulary {
    pub words: Vec<String>,
    /// By word, the training rows that have it.
    pub counts: Vec<usize>,
    /// By word, its inverse document frequency: 1 + ln((1 + rows) / (1 + rows that have it)).
    pub idf: Vec<f32>,
    /// Of the table and then of a test table.
    pub rows: WordRows,
}

impl Vocabulary {
    pub fn fit(training: &TrainingRows<'_>, column: usize, task: &Task) -> Result<Self> {
        let (mut all, mut rows) = (WordList::default(), WordRows::default());
        for (input, column) in training.with_test_table(column)? {
            let chunks: Vec<usize> = (0..input.table.chunk_rows().len()).collect();
            // A few chunks at a time, so that their own lists of words do not pile up.
            for batch in chunks.chunks(4 * rayon::current_num_threads()) {
                task.check()?;
                let cut = batch.par_iter().map(|&index| cut_chunk(input.table, column, index));
                for (own_words, own_rows) in cut.collect::<Result<Vec<_>>>()? {
                    let shared: Vec<u32> = own_words.iter().map(|word| all.position(word)).collect();
                    for row in 0..own_rows.ends.len() {
                        rows.push(own_rows.of(row).iter().map(|&word| shared[word as usize]));
                    }
                }
            }
        }
        let mut words = all.into_words();
        let mut counts = vec![0; words.len()];
        training.rows().flat_map(|row| rows.of(row)).for_each(|&word| counts[word as usize] += 1);

        // Common words first, which keeps those that the solver touches most side by side.
        let mut kept: Vec<usize> = (0..words.len()).filter(|&word| counts[word] >= LEAST_ROWS).collect();
        kept.sort_unstable_by(|&a, &b| counts[b].cmp(&counts[a]).then_with(|| words[a].cmp(&words[b])));
        kept.truncate(MOST_WORDS);
        let mut positions = vec![DROPPED; words.len()];
        kept.iter().zip(0..).for_each(|(&word, position)| positions[word] = position);
        rows.renumber(&positions);

        let counts: Vec<usize> = kept.iter().map(|&word| counts[word]).collect();
        let trained = training.count() as f64;
        let idf =
            counts.iter().map(|&count| 1.0 + ((1.0 + trained) / (1.0 + count as f64)).ln() as f32).collect();
        Ok(Self {
            words: kept.iter().map(|&word| std::mem::take(&mut words[word])).collect(),
            counts,
            idf,
            rows,
        })
    }
}

/// Words, numbered in the order met.
#[derive(Default)]
struct WordList(HashMap<Box<str>, u32>);

impl WordList {
    fn position(&mut self, word: &str) -> u32 {
        if let Some(&position) = self.0.get(word) {
            return position;
        }
        let position = self.0.len() as u32;
        self.0.insert(word.into(), position);
        position
    }

    fn into_words(self) -> Vec<String> {
        let mut words = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(word, position)| words[position as usize] = word.into());
        words
    }
}

fn cut_chunk(table: &Table, column: usize, index: usize) -> Result<(Vec<String>, WordRows)> {
    let (chunk, mut list) = (table.chunk_of(index, &[column])?, WordList::default());
    // By word, the last row that had it.
    let (mut rows, mut last_row) = (WordRows::default(), Vec::new());
    for row in 0..table.chunk_rows()[index].len() {
        for_each_word(cell_text(chunk.cells(column), row), |word| {
            let word = list.position(word);
            last_row.resize(list.0.len(), usize::MAX);
            if std::mem::replace(&mut last_row[word as usize], row) != row {
                rows.words.push(word);
            }
        });
        rows.ends.push(rows.words.len());
    }
    Ok((list.into_words(), rows))
}

/// Empty for a cell that holds no text.
pub fn cell_text(cells: Cells<'_>, row: usize) -> &str {
    match cells {
        Cells::Text { codes, levels } if codes[row] != MISSING => levels.get(codes[row]),
        _ => "",
    }
}
