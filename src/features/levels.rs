//! A column of a few levels: a 0/1 feature for each but the most common.

use std::cmp::Reverse;
use std::sync::Arc;

use faer::MatMut;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::breakdown::{Breakdown, BreakdownEntry, BreakdownPart, MOST_ENTRIES};
use super::encoding::{
    ChunkRows, EncoderInput, Encoding, Filler, LevelMeanings, MissingAs, Respelling, Signature, TrainingFacts,
};
use super::lexicon::{LEAST_QUOTED_ROWS, text_hash};
use super::training::TrainingRows;
use crate::Result;
use crate::matrix::Feature;
use crate::metrics::Distribution;
use crate::table::{Cells, Kind, Table, level_key, parse_number, parse_truth};

/// More levels than this are scored, since each feature costs rows to estimate.
pub const MOST_LEVELS: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LevelEncoding {
    /// A 0/1 feature each.
    features: Vec<Level>,
    /// Known levels without a feature: the most common one, and twins of another column's.
    baseline: Vec<Level>,
    /// The names that a saved model must not quote.
    #[serde(skip)]
    rare: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[serde(rename = "gap")]
    Missing,
    /// All levels past the most common ones, which a model of version 1 pools.
    Other,
    Named(String),
    /// By the hash of its name.
    Rare(u64),
}

impl Level {
    pub fn name(&self) -> &str {
        match self {
            Self::Missing => "(missing)",
            Self::Other => "(other)",
            Self::Rare(_) => "(rare)",
            Self::Named(name) => name,
        }
    }
}

impl LevelEncoding {
    /// `None` if the training rows have more than [`MOST_LEVELS`].
    pub fn fit(training: &TrainingRows<'_>, column: usize) -> Result<Option<(Self, TrainingFacts)>> {
        let (own, profile) = (&training.table.columns[column], training.profile(column)?);
        let mut respellings = Vec::new();
        let named = if own.kind == Kind::Number {
            let values = Distribution::of(training.numbers(column, training.rows())?);
            values
                .iter()
                .take(MOST_LEVELS + 1)
                .map(|(value, rows)| ((value + 0.0).to_string(), rows))
                .collect()
        } else {
            merge_spellings(&own.name, &profile.levels, &mut respellings)
        };
        if named.len() > MOST_LEVELS {
            return Ok(None);
        }
        let is_rare =
            |(name, rows): &&(String, usize)| *rows < LEAST_QUOTED_ROWS && level_value(name).is_none();
        let rare = named.iter().filter(is_rare).map(|(name, _)| name.clone()).collect();
        let mut counted: Vec<_> = named.into_iter().map(|(name, rows)| (Level::Named(name), rows)).collect();
        counted.extend((profile.missing > 0).then_some((Level::Missing, profile.missing)));
        counted.sort_by_key(|&(_, rows)| Reverse(rows));
        let mut baseline: Vec<Level> = counted.into_iter().map(|(level, _)| level).collect();
        let encoding = Self { features: baseline.split_off(baseline.len().min(1)), baseline, rare };

        let (filler, totals) = (encoding.filler(training.table, column)?, training.class_counts());
        let mut signatures = vec![Signature::default(); encoding.features.len()];
        // The baseline's counts come last.
        let mut counts = vec![vec![0; totals.len()]; signatures.len() + 1];
        training.for_each_cell(column, |cell| {
            let mut level = signatures.len();
            if let Slot::Feature(feature) = filler.slot(cell.chunk, cell.cells, cell.within) {
                level = feature.into();
                signatures[level].add(cell.row);
            }
            counts[level][training.class(cell.row)] += 1;
        })?;
        let levels = encoding.features.iter().chain(&encoding.baseline).zip(counts);
        let mut entries: Vec<_> =
            levels.map(|(level, counts)| BreakdownEntry::new(level.name().into(), counts, &totals)).collect();
        let distinct = entries.len();
        entries.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        entries.truncate(MOST_ENTRIES);
        let facts = TrainingFacts {
            varies: !signatures.is_empty(),
            missing: profile.missing,
            missing_as: MissingAs::Level,
            respellings,
            signatures: signatures.into_iter().map(Some).collect(),
            breakdown: Some(Breakdown { part: BreakdownPart::Levels, distinct, entries }),
            ..TrainingFacts::default()
        };
        Ok(Some((encoding, facts)))
    }

    pub fn hash_rare_levels(&mut self) {
        let rare = std::mem::take(&mut self.rare);
        for level in self.features.iter_mut().chain(&mut self.baseline) {
            if matches!(level, Level::Named(name) if rare.contains(name)) {
                *level = Level::Rare(text_hash(&level_key(level.name())));
            }
        }
    }

    pub fn remove(&mut self, feature: usize) {
        self.baseline.push(self.features.remove(feature));
    }

    fn filler(&self, table: &Table, column: usize) -> Result<LevelFiller> {
        let lookup = LevelLookup::of(self);
        let in_text = LevelMeanings::of(table, column, |name| lookup.by_name(name))?;
        Ok(LevelFiller { column, lookup, in_text })
    }
}

impl Encoding for LevelEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        self.features.iter().map(|level| Feature::level(column, level.name())).collect()
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        Ok(Arc::new(self.filler(input.table, column)?))
    }
}

/// `spellings` come in order of their rows, so the most common one names the merged level.
fn merge_spellings(
    column: &str,
    spellings: &[(String, usize)],
    respellings: &mut Vec<Respelling>,
) -> Vec<(String, usize)> {
    let (mut merged, mut by_key) = (Vec::<(String, usize)>::new(), HashMap::default());
    for (spelling, rows) in spellings {
        let level = *by_key.entry(level_key(spelling)).or_insert(merged.len());
        if let Some((name, total)) = merged.get_mut(level) {
            *total += rows;
            respellings.push(Respelling { column: column.into(), from: spelling.clone(), to: name.clone() });
        } else {
            merged.push((spelling.clone(), *rows));
        }
    }
    merged.sort_by(|(a, a_rows), (b, b_rows)| b_rows.cmp(a_rows).then(a.cmp(b)));
    merged
}

/// Where a cell goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Slot {
    Feature(u16),
    Baseline,
    /// The encoding never saw this level. It counts as the baseline.
    #[default]
    Unseen,
}

/// Finds a level by its name or its number, since a table may hold `1`, `1.0` or `true` for the same one.
#[derive(Debug, Default)]
struct LevelLookup {
    names: HashMap<String, Slot>,
    hashes: HashMap<u64, Slot>,
    numbers: HashMap<u64, Slot>,
    /// By lower case; unseen where that would not tell two levels apart.
    lower_case: HashMap<String, Slot>,
    missing: Slot,
    other: Slot,
}

impl LevelLookup {
    fn of(encoding: &LevelEncoding) -> Self {
        let baseline = encoding.baseline.iter().map(|level| (level, Slot::Baseline));
        let (mut lookup, mut numbers) = (Self::default(), Vec::new());
        for (level, slot) in baseline.chain(encoding.features.iter().zip((0..=u16::MAX).map(Slot::Feature))) {
            match level {
                Level::Missing => lookup.missing = slot,
                Level::Other => lookup.other = slot,
                Level::Rare(hash) => drop(lookup.hashes.insert(*hash, slot)),
                Level::Named(name) => {
                    lookup.names.insert(name.clone(), slot);
                    lookup.names.entry(level_key(name)).or_insert(slot);
                    let in_lower_case = lookup.lower_case.entry(name.to_lowercase());
                    in_lower_case.and_modify(|slot| *slot = Slot::Unseen).or_insert(slot);
                    numbers.extend(level_value(name).map(|value| (value, slot)));
                }
            }
        }
        let rounded = numbers.iter().map(|&(value, slot)| (in_single_precision(value), slot));
        for (value, slot) in numbers.iter().copied().chain(rounded) {
            lookup.numbers.entry((value + 0.0).to_bits()).or_insert(slot);
        }
        lookup
    }

    /// Near matches count only when no levels were pooled. Otherwise the cell may well be one of those.
    fn allows_near_matches(&self) -> bool {
        self.other == Slot::Unseen
    }

    fn by_number(&self, value: f64) -> Slot {
        if value.is_nan() {
            return self.missing;
        }
        let find = |value: f64| self.numbers.get(&(value + 0.0).to_bits()).copied();
        let near = || find(in_single_precision(value)).filter(|_| self.allows_near_matches());
        find(value).or_else(near).unwrap_or(self.other)
    }

    fn by_name(&self, name: &str) -> Slot {
        let near = || self.lower_case.get(&name.to_lowercase()).filter(|_| self.allows_near_matches());
        let found = self
            .names
            .get(name)
            .or_else(|| self.names.get(&level_key(name)))
            .or_else(|| self.hashes.get(&text_hash(&level_key(name))))
            .or_else(near)
            .copied();
        found.or_else(|| level_value(name).map(|value| self.by_number(value))).unwrap_or(self.other)
    }
}

fn level_value(name: &str) -> Option<f64> {
    parse_number(name).or_else(|| parse_truth(name))
}

/// A fraction as a single-precision file holds it.
fn in_single_precision(value: f64) -> f64 {
    if value.fract() == 0.0 { value } else { f64::from(value as f32) }
}

#[derive(Debug)]
struct LevelFiller {
    column: usize,
    lookup: LevelLookup,
    in_text: LevelMeanings<Slot>,
}

impl LevelFiller {
    #[inline]
    fn slot(&self, chunk: usize, cells: Cells<'_>, row: usize) -> Slot {
        match cells {
            Cells::Numbers(values) => self.lookup.by_number(values[row]),
            Cells::Text { codes, .. } => self.in_text.get(chunk, codes[row]).unwrap_or(self.lookup.missing),
            Cells::Vectors { .. } => Slot::Unseen,
        }
    }
}

impl Filler for LevelFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        let cells = rows.chunk.cells(self.column);
        for (from, to) in rows.steps() {
            if let Slot::Feature(feature) = self.slot(rows.index, cells, from) {
                out[(to, usize::from(feature))] = 1.0;
            }
        }
    }

    fn unseen(&self, chunk: usize, cells: Cells<'_>) -> Vec<usize> {
        (0..cells.rows()).filter(|&row| self.slot(chunk, cells, row) == Slot::Unseen).collect()
    }
}
