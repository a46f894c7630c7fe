//! A column of a few levels: a 0/1 feature for each but the most common.

use std::cmp::Reverse;
use std::sync::Arc;

use faer::MatMut;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::encoding::{
    ChunkRows, Encoding, Filler, LevelMeanings, MissingAs, Respelling, Signature, TrainingFacts,
};
use super::training::TrainingRows;
use crate::Result;
use crate::matrix::Feature;
use crate::table::{Cells, Kind, Table, level_key, parse_number, parse_truth};

/// Levels past this many are pooled, since each feature costs rows to estimate.
pub const MOST_LEVELS: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LevelEncoding {
    /// A 0/1 feature each.
    features: Vec<Level>,
    /// Known levels without a feature: the most common one, and twins of another column's.
    baseline: Vec<Level>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[serde(rename = "gap")]
    Missing,
    /// All levels past the most common ones.
    Other,
    Named(String),
}

impl Level {
    pub fn name(&self) -> &str {
        match self {
            Self::Missing => "(gap)",
            Self::Other => "(other)",
            Self::Named(name) => name,
        }
    }
}

impl LevelEncoding {
    pub fn fit(training: &TrainingRows<'_>, column: usize) -> Result<(Self, TrainingFacts)> {
        let (own, profile) = (&training.table.columns[column], training.profile(column)?);
        let mut respellings = Vec::new();
        let named = if own.kind == Kind::Number {
            let mut counted: Vec<(f64, usize)> = training.numbers(column, training.rows())?.iter().collect();
            counted.sort_by_key(|&(_, rows)| Reverse(rows));
            counted.iter().take(MOST_LEVELS).map(|&(value, rows)| ((value + 0.0).to_string(), rows)).collect()
        } else {
            merge_spellings(&own.name, &profile.levels, &mut respellings)
        };
        let mut counted: Vec<_> =
            named.into_iter().take(MOST_LEVELS).map(|(name, rows)| (Level::Named(name), rows)).collect();
        let pooled = profile.filled - counted.iter().map(|(_, rows)| rows).sum::<usize>();
        counted.extend([(Level::Missing, profile.missing), (Level::Other, pooled)]);
        counted.retain(|&(_, rows)| rows > 0);
        counted.sort_by_key(|(level, rows)| (*level == Level::Other, Reverse(*rows)));
        let mut baseline: Vec<Level> = counted.into_iter().map(|(level, _)| level).collect();
        let encoding = Self { features: baseline.split_off(baseline.len().min(1)), baseline };

        let filler = encoding.filler(training.table, column)?;
        let mut signatures = vec![Signature::default(); encoding.features.len()];
        training.for_each_cell(column, |cell| {
            if let Slot::Feature(feature) = filler.slot(cell.chunk, cell.cells, cell.within) {
                signatures[usize::from(feature)].add(cell.row);
            }
        })?;
        let facts = TrainingFacts {
            varies: !signatures.is_empty(),
            missing: profile.missing,
            missing_as: MissingAs::Level,
            respellings,
            signatures: signatures.into_iter().map(Some).collect(),
            ..TrainingFacts::default()
        };
        Ok((encoding, facts))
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
        let names = self.features.iter().map(|level| format!("{column}={}", level.name()));
        names.map(|name| Feature::indicator(name.clone(), format!("[{name}]"))).collect()
    }

    fn bind(&self, table: &Table, column: usize) -> Result<Arc<dyn Filler>> {
        Ok(Arc::new(self.filler(table, column)?))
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
                Level::Named(name) => {
                    lookup.names.extend([(name.clone(), slot), (level_key(name), slot)]);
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
        let found = self.names.get(name).or_else(|| self.names.get(&level_key(name))).or_else(near).copied();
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
