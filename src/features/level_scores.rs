//! A column of many levels, or a date's single days, summed up in a score for each class but the first.

use std::sync::Arc;

use faer::MatMut;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::breakdown::{Breakdown, BreakdownEntry, BreakdownPart, chi_square, strongest};
use super::clock::{Clock, Instants, civil_date, whole_days};
use super::column_kind::has_repeats;
use super::encoding::{
    ChunkRows, EncoderInput, Encoding, Filler, LearnedScores, LevelMeanings, MissingAs, TrainingFacts,
};
use super::level_shares::{LevelCodes, LevelShares};
use super::levels::Level;
use super::lexicon::{LEAST_QUOTED_ROWS, Lexicon, LexiconIndex};
use super::training::TrainingRows;
use crate::error::refuse;
use crate::matrix::{Feature, ScorePlan};
use crate::table::{Cells, Factor, MISSING, level_key};
use crate::{Result, Task};

/// Being missing is a level too. No cell is empty, so the empty key is free for it.
const MISSING_KEY: &str = "";
/// A row's level, and its place among the counts.
const BYTES_PER_ROW: usize = 12;
/// A level's name and key, its places in the hash tables, and its score under each training set.
const BYTES_PER_LEVEL: usize = 260;

/// A level that training never saw scores 0, which favours no class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LevelScoreEncoding {
    /// The levels are the days of a date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    days: Option<Clock>,
    /// The class that each feature speaks for.
    classes: Vec<String>,
    levels: Lexicon,
}

impl LevelScoreEncoding {
    /// About the memory that fitting takes, beside the scores.
    pub fn bytes(rows: usize, levels: usize) -> usize {
        BYTES_PER_ROW * rows + BYTES_PER_LEVEL * levels
    }

    pub fn fit(
        training: &TrainingRows<'_>,
        column: usize,
        days: Option<Clock>,
        task: &Task,
    ) -> Result<(Self, TrainingFacts)> {
        let mut levels = KeyedLevels::default();
        for (input, column) in training.with_test_table(column)? {
            levels.add(match days {
                Some(clock) => by_day(&input.instants(column, clock)?),
                None => Factor::merged(input.table, column)?,
            });
        }
        let KeyedLevels { keys, names, codes, by_key } = levels;
        let learner = LevelCodes { codes, levels: keys.len() };
        let plan = ScorePlan::new(training.assignment, None);
        let LevelShares { scores, saved, counts } = learner.shares(&plan, task)?;

        let (totals, classes) = (training.class_counts(), training.classes[1..].to_vec());
        let counts_of = |level: usize| &counts[level * totals.len()..][..totals.len()];
        let rows: Vec<usize> = (0..keys.len()).map(|level| counts_of(level).iter().sum()).collect();
        let distinct = rows.iter().filter(|&&rows| rows > 0).count();
        let quoted = (0..keys.len()).filter(|&level| rows[level] >= LEAST_QUOTED_ROWS);
        let entries = strongest(quoted.map(|level| (level, chi_square(counts_of(level), &totals))))
            .into_iter()
            .map(|level| BreakdownEntry::new(names[level].clone(), counts_of(level).to_vec(), &totals));
        let part = if days.is_some() { BreakdownPart::Day } else { BreakdownPart::Levels };
        let facts = TrainingFacts {
            varies: distinct > 1 && has_repeats(distinct, training.count()),
            missing: by_key.get(MISSING_KEY).map_or(0, |&level| rows[level as usize]),
            missing_as: MissingAs::Level,
            breakdown: Some(Breakdown { part, distinct, entries: entries.collect() }),
            learned: Some(LearnedScores { learner: Arc::new(learner), scores: Arc::new(scores) }),
            ..TrainingFacts::default()
        };
        let levels = Lexicon::new(&keys, &rows, |level| {
            saved[level * classes.len()..][..classes.len()].iter().copied()
        });
        Ok((Self { days, classes, levels }, facts))
    }
}

/// The levels of the table and then of a test table, under the keys that their spellings share.
#[derive(Default)]
struct KeyedLevels {
    keys: Vec<String>,
    names: Vec<String>,
    by_key: HashMap<String, u32>,
    codes: Vec<u32>,
}

impl KeyedLevels {
    fn add(&mut self, factor: Factor) {
        let missing = self.code(MISSING_KEY.into(), Level::Missing.name().into());
        let shared: Vec<u32> =
            factor.names.into_iter().map(|name| self.code(level_key(&name), name)).collect();
        self.codes
            .extend(factor.codes.iter().map(|&code| shared.get(code as usize).copied().unwrap_or(missing)));
    }

    fn code(&mut self, key: String, name: String) -> u32 {
        *self.by_key.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.names.push(name);
            self.keys.len() as u32 - 1
        })
    }
}

fn day_name(seconds: f64) -> String {
    civil_date(seconds).map_or(MISSING_KEY.into(), |date| date.to_string())
}

fn by_day(instants: &[f64]) -> Factor {
    let (mut names, mut by_number) = (Vec::new(), HashMap::default());
    let code = |&seconds: &f64| {
        if seconds.is_nan() {
            return MISSING;
        }
        *by_number.entry(whole_days(seconds)).or_insert_with(|| {
            names.push(day_name(seconds));
            names.len() as u32 - 1
        })
    };
    let codes = instants.iter().map(code).collect();
    Factor { codes, names, ..Factor::default() }
}

impl Encoding for LevelScoreEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        Feature::scores(column, if self.days.is_some() { "day" } else { "level" }, &self.classes)
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        let Some(index) = self.levels.index(self.classes.len()) else {
            refuse!(Model, "the model's levels do not match their scores; fit it again")
        };
        let source = match self.days {
            Some(clock) => LevelSource::Days(input.instants(column, clock)?),
            None => LevelSource::Cells(LevelMeanings::of(input.table, column, |name| {
                index.find(&level_key(name))
            })?),
        };
        Ok(Arc::new(LevelScoreFiller { column, index, source }))
    }
}

#[derive(Debug)]
struct LevelScoreFiller {
    column: usize,
    index: LexiconIndex,
    source: LevelSource,
}

#[derive(Debug)]
enum LevelSource {
    Cells(LevelMeanings<Option<u32>>),
    Days(Instants),
}

impl LevelScoreFiller {
    fn of_cell(
        &self,
        in_text: &LevelMeanings<Option<u32>>,
        chunk: usize,
        cells: Cells<'_>,
        row: usize,
    ) -> Option<u32> {
        match cells {
            Cells::Numbers(values) if !values[row].is_nan() => {
                self.index.find(&(values[row] + 0.0).to_string())
            }
            Cells::Text { codes, .. } if codes[row] != MISSING => in_text.get(chunk, codes[row]).flatten(),
            _ => self.index.find(MISSING_KEY),
        }
    }
}

impl Filler for LevelScoreFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        for (from, to) in rows.steps() {
            let entry = match &self.source {
                LevelSource::Days(instants) => self.index.find(&day_name(instants[rows.first_row + from])),
                LevelSource::Cells(in_text) => {
                    self.of_cell(in_text, rows.index, rows.chunk.cells(self.column), from)
                }
            };
            for feature in 0..out.ncols() {
                out[(to, feature)] = entry.map_or(0.0, |entry| self.index.values(entry)[feature].into());
            }
        }
    }

    /// New days are a matter of course.
    fn unseen(&self, chunk: usize, cells: Cells<'_>) -> Vec<usize> {
        let LevelSource::Cells(in_text) = &self.source else { return Vec::new() };
        (0..cells.rows()).filter(|&row| self.of_cell(in_text, chunk, cells, row).is_none()).collect()
    }
}
