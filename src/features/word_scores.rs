//! Free text or a list of tags, summed up in a score for each class but the first.

use std::sync::Arc;

use faer::MatMut;
use serde::{Deserialize, Serialize};

use super::breakdown::{Breakdown, BreakdownEntry, BreakdownPart, strongest};
use super::encoding::{ChunkRows, EncoderInput, Encoding, Filler, LearnedScores, MissingAs, TrainingFacts};
use super::lexicon::{LEAST_QUOTED_ROWS, Lexicon, LexiconIndex};
use super::tokens::for_each_word;
use super::training::TrainingRows;
use super::vocabulary::{MOST_WORDS, Vocabulary, cell_text};
use super::word_weights::{WordMatrix, WordWeights, unit_scale};
use crate::error::refuse;
use crate::matrix::{Feature, ScorePlan};
use crate::{Result, Task};

/// Where a row's words end, and its scale.
const BYTES_PER_ROW: usize = 12;
/// In ordinary text, about one word in this many is new and then recurs.
const WORDS_PER_NEW_WORD: usize = 50;
/// A word's text, and its lanes in the solver's ten vectors.
const BYTES_PER_KNOWN_WORD: usize = 700;

/// A word that training never saw is passed over, and a cell without a known word scores 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WordScoreEncoding {
    /// The class that each feature speaks for.
    classes: Vec<String>,
    /// Each word's idf, and then its weight in each feature.
    words: Lexicon,
}

impl WordScoreEncoding {
    /// About the memory that fitting takes, beside the scores.
    pub fn bytes(rows: usize, words_per_row: f64) -> usize {
        let words = (words_per_row * rows as f64) as usize;
        let vocabulary = (words / WORDS_PER_NEW_WORD).min(MOST_WORDS);
        BYTES_PER_ROW * rows + size_of::<u32>() * words + BYTES_PER_KNOWN_WORD * vocabulary
    }

    pub fn fit(training: &TrainingRows<'_>, column: usize, task: &Task) -> Result<(Self, TrainingFacts)> {
        let Vocabulary { words, counts, idf, rows } = Vocabulary::fit(training, column, task)?;
        let plan = ScorePlan::new(training.assignment, None);
        let matrix = WordMatrix::new(rows, idf.clone(), plan.rows());
        let WordWeights { scores, saved } = matrix.weights(&plan, task)?;
        let weights = |word: usize| saved.iter().map(move |weights| weights[word]);

        // The classes' weights sum to 0, which gives the first class's.
        let pull = |word: usize| weights(word).fold(-weights(word).sum::<f32>(), f32::max);
        let quoted = (0..words.len()).filter(|&word| counts[word] >= LEAST_QUOTED_ROWS);
        let listed = strongest(quoted.map(|word| (word, pull(word).into())));
        let totals = training.class_counts();
        let entries = listed.iter().zip(rows_by_class(training, &matrix, &listed, words.len()));
        let entries =
            entries.map(|(&word, counts)| BreakdownEntry::new(words[word].clone(), counts, &totals));

        let facts = TrainingFacts {
            varies: !words.is_empty(),
            missing: training.missing(column)?,
            missing_as: MissingAs::Mean,
            breakdown: Some(Breakdown {
                part: BreakdownPart::Words,
                distinct: words.len(),
                entries: entries.collect(),
            }),
            learned: Some(LearnedScores { learner: Arc::new(matrix), scores: Arc::new(scores) }),
            ..TrainingFacts::default()
        };
        let words = Lexicon::new(&words, &counts, |word| [idf[word]].into_iter().chain(weights(word)));
        Ok((Self { classes: training.classes[1..].to_vec(), words }, facts))
    }
}

/// For each `listed` word, the training rows of each class that have it.
fn rows_by_class(
    training: &TrainingRows<'_>,
    matrix: &WordMatrix,
    listed: &[usize],
    words: usize,
) -> Vec<Vec<usize>> {
    let mut place = vec![None; words];
    listed.iter().zip(0u8..).for_each(|(&word, position)| place[word] = Some(position));
    let mut counts = vec![vec![0; training.classes.len()]; listed.len()];
    for row in training.rows() {
        for position in matrix.rows.of(row).iter().filter_map(|&word| place[word as usize]) {
            counts[usize::from(position)][training.class(row)] += 1;
        }
    }
    counts
}

impl Encoding for WordScoreEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        Feature::scores(column, "word", &self.classes)
    }

    fn bind(&self, _input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        let Some(index) = self.words.index(1 + self.classes.len()) else {
            refuse!(Model, "the model's words do not match their weights; fit it again")
        };
        Ok(Arc::new(WordScoreFiller { column, index }))
    }
}

#[derive(Debug)]
struct WordScoreFiller {
    column: usize,
    index: LexiconIndex,
}

impl Filler for WordScoreFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        let mut known = Vec::new();
        for (from, to) in rows.steps() {
            known.clear();
            for_each_word(cell_text(rows.chunk.cells(self.column), from), |word| {
                known.extend(self.index.find(word))
            });
            known.sort_unstable();
            known.dedup();
            let entries = || known.iter().map(|&word| self.index.values(word));
            let scale = unit_scale(entries().map(|values| values[0]));
            for feature in 0..out.ncols() {
                let sum: f32 = entries().map(|values| values[0] * values[1 + feature]).sum();
                out[(to, feature)] = (sum * scale).into();
            }
        }
    }
}
