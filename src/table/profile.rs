//! Summaries of a column, made chunk by chunk and merged in row order.

use std::hash::BuildHasher;
use std::iter::Sum;
use std::ops::AddAssign;
use std::sync::OnceLock;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::cell::number::EXACT;
use super::chunk::{Levels, hash_text};

/// More levels than any screen lists or any encoding gives features of their own.
const LEVELS_SHOWN: usize = 1024;
/// Levels counted exactly. Past this, only those common within a chunk are added.
const LEVELS_COUNTED: usize = 16_384;
/// A level that occurs this often in one chunk may be among the most common, even if it comes late.
const COMMON_IN_CHUNK: usize = 8;

/// A summary of a column, or of some of its rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    pub filled: usize,
    pub missing: usize,
    /// The least, greatest and mean number; 0 in a column of text.
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// Every number is an integer.
    pub whole: bool,
    /// In a whole column, the rows that are exactly 1 above the row before.
    pub unit_steps: usize,
    /// Of text: up to 1,024 levels with their counts, most common first, ties by name.
    pub levels: Vec<(String, usize)>,
    /// Of text: exact up to many thousands, an estimate beyond.
    pub distinct: usize,
    /// Of text: the mean number of words in a cell.
    pub mean_words: f64,
    /// Of vectors: their length. `min`, `max` and `mean` are then over all elements, and `filled` counts vectors.
    pub width: usize,
    /// Of numbers: what [`Table::distinct`](super::Table::distinct) found, once it has been asked.
    pub distinct_numbers: OnceLock<usize>,
}

/// A run of numbers. Whatever is not finite counts as missing.
#[derive(Debug, Clone, Copy, Default)]
pub struct NumberSummary {
    pub filled: usize,
    pub missing: usize,
    pub min: f64,
    pub max: f64,
    pub fractional: bool,
    mean: f64,
    unit_steps: usize,
    first: f64,
    last: f64,
    /// The length of the vectors, if it sums up vectors.
    width: usize,
}

impl NumberSummary {
    pub fn of(values: &[f64]) -> Self {
        let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return Self::default() };
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (mut min, mut max, sum) = extent(values);
        let (mut filled, mut mean) = (values.len(), sum / values.len() as f64);
        if !sum.is_finite() {
            filled = finite().count();
            let share = 1.0 / filled as f64;
            (min, max, mean) = finite().fold((f64::MAX, f64::MIN, 0.0), |(min, max, mean), value| {
                (min.min(value), max.max(value), mean + value * share)
            });
        }
        let fractional = finite().any(|value| value.abs() < EXACT && value as i64 as f64 != value);
        let steps = values.iter().zip(&values[1..]).filter(|&(before, value)| value - before == 1.0);
        let unit_steps = if fractional { 0 } else { steps.count() };
        Self {
            filled,
            missing: values.len() - filled,
            min,
            max,
            fractional,
            mean,
            unit_steps,
            first,
            last,
            width: 0,
        }
    }

    /// One vector, as a run of one cell.
    pub fn of_vector(vector: &[f32]) -> Self {
        let (min, max, sum) = extent(vector);
        let mut mean = f64::from(sum) / vector.len() as f64;
        if !mean.is_finite() {
            mean = Self::of(&vector.iter().map(|&element| element.into()).collect::<Vec<f64>>()).mean;
        }
        let filled = usize::from(min <= max);
        let (min, max, width) = (min.into(), max.into(), vector.len());
        Self { filled, missing: 1 - filled, min, max, mean, width, fractional: true, ..Self::default() }
    }

    /// Appends the run that follows this one.
    pub fn merge(&mut self, next: &Self) {
        if self.filled == 0 {
            *self = Self { missing: self.missing + next.missing, ..*next };
            return;
        }
        self.unit_steps += next.unit_steps + usize::from(next.filled > 0 && next.first - self.last == 1.0);
        self.last = next.last;
        self.missing += next.missing;
        if next.filled > 0 {
            self.filled += next.filled;
            let share = next.filled as f64 / self.filled as f64;
            self.mean = self.mean * (1.0 - share) + next.mean * share;
            (self.min, self.max) = (self.min.min(next.min), self.max.max(next.max));
            self.fractional |= next.fractional;
        }
    }

    pub fn profile(&self) -> Profile {
        let Self { filled, missing, min, max, width, .. } = *self;
        if filled == 0 {
            return Profile { missing, width, ..Profile::default() };
        }
        let (mean, whole) = (self.mean.clamp(min, max), !self.fractional);
        let unit_steps = if whole { self.unit_steps } else { 0 };
        Profile { filled, missing, min, max, mean, whole, unit_steps, width, ..Profile::default() }
    }
}

/// Minimum, maximum and sum, in independent lanes so that the loop is vectorised. A NaN spoils only the sum.
fn extent<T>(values: &[T]) -> (T, T, T)
where
    T: Copy + PartialOrd + AddAssign + Sum + From<f32>,
{
    const LANES: usize = 8;
    let lesser = |a: T, b: T| if b < a { b } else { a };
    let greater = |a: T, b: T| if b > a { b } else { a };
    let [top, bottom, zero] = [f32::INFINITY, f32::NEG_INFINITY, 0.0].map(T::from);
    let (mut min, mut max, mut sum) = ([top; LANES], [bottom; LANES], [zero; LANES]);
    let mut add = |values: &[T]| {
        for (lane, &value) in values.iter().enumerate() {
            min[lane] = lesser(min[lane], value);
            max[lane] = greater(max[lane], value);
            sum[lane] += value;
        }
    };
    let (groups, rest) = values.as_chunks::<LANES>();
    groups.iter().for_each(|group| add(group));
    add(rest);
    (min.into_iter().fold(top, lesser), max.into_iter().fold(bottom, greater), sum.into_iter().sum())
}

/// Counts distinct numbers: exactly up to many thousands, and by an estimate beyond.
#[derive(Debug, Default)]
pub struct DistinctNumbers {
    counted: HashSet<u64>,
    uncounted: Option<Box<DistinctCount>>,
}

impl DistinctNumbers {
    pub fn add(&mut self, values: &[f64]) {
        // Adding zero turns −0 into 0.
        for bits in values.iter().filter(|value| !value.is_nan()).map(|value| (value + 0.0).to_bits()) {
            if self.counted.len() < LEVELS_COUNTED {
                self.counted.insert(bits);
            } else if !self.counted.contains(&bits) {
                self.uncounted
                    .get_or_insert_with(DistinctCount::new)
                    .add(FixedState::default().hash_one(bits));
            }
        }
    }

    pub fn count(&self) -> usize {
        self.counted.len() + self.uncounted.as_ref().map_or(0, |uncounted| uncounted.estimate())
    }
}

/// The levels of one chunk, counted and hashed. Chunks are tallied side by side, which leaves little to do in order.
pub struct LevelTally {
    counts: Vec<usize>,
    hashes: Vec<u64>,
    rows: usize,
    words: usize,
}

impl LevelTally {
    pub fn of(codes: &[u32], levels: &Levels) -> Self {
        let counts = levels.counts(codes);
        let words = levels.iter().zip(&counts).map(|(level, count)| count * count_words(level)).sum();
        Self { counts, hashes: levels.iter().map(hash_text).collect(), rows: codes.len(), words }
    }
}

/// The words of a trimmed cell.
fn count_words(cell: &str) -> usize {
    let (bytes, is_blank) = (cell.as_bytes(), |byte: u8| byte <= b' ');
    let Some(rest) = bytes.get(1..) else { return 0 };
    let starts = bytes.iter().zip(rest).map(|(&before, &byte)| u32::from(is_blank(before) & !is_blank(byte)));
    1 + starts.sum::<u32>() as usize
}

#[derive(Debug, Default)]
pub struct TextSummary {
    /// By the level's hash.
    counts: HashMap<u64, CountedLevel>,
    names: Levels,
    /// Of the levels that `counts` had no room for.
    uncounted: Option<Box<DistinctCount>>,
    filled: usize,
    missing: usize,
    words: usize,
}

#[derive(Debug)]
struct CountedLevel {
    name: u32,
    rows: usize,
}

impl TextSummary {
    pub fn add(&mut self, codes: &[u32], levels: &Levels) {
        self.add_tally(&LevelTally::of(codes, levels), levels);
    }

    pub fn add_tally(&mut self, tally: &LevelTally, levels: &Levels) {
        let counted = (0..).zip(tally.counts.iter().zip(&tally.hashes));
        for (code, (&rows, &hash)) in counted.filter(|&(_, (&rows, _))| rows > 0) {
            let room = if rows >= COMMON_IN_CHUNK { 2 * LEVELS_COUNTED } else { LEVELS_COUNTED };
            if let Some(level) = self.counts.get_mut(&hash) {
                level.rows += rows;
            } else if self.counts.len() < room {
                self.counts.insert(hash, CountedLevel { name: self.names.push(levels.get(code)), rows });
            } else {
                self.uncounted.get_or_insert_with(DistinctCount::new).add(hash);
            }
        }
        let filled: usize = tally.counts.iter().sum();
        self.filled += filled;
        self.missing += tally.rows - filled;
        self.words += tally.words;
    }

    pub fn profile(&self) -> Profile {
        let mut levels: Vec<_> =
            self.counts.values().map(|level| (self.names.get(level.name), level.rows)).collect();
        let order = |&(level, count): &(_, usize)| (std::cmp::Reverse(count), level);
        let distinct = levels.len() + self.uncounted.as_ref().map_or(0, |uncounted| uncounted.estimate());
        if levels.len() > LEVELS_SHOWN {
            levels.select_nth_unstable_by_key(LEVELS_SHOWN, order);
            levels.truncate(LEVELS_SHOWN);
        }
        levels.sort_unstable_by_key(order);
        Profile {
            filled: self.filled,
            missing: self.missing,
            levels: levels.iter().map(|&(level, count)| (level.into(), count)).collect(),
            distinct: distinct.min(self.filled),
            mean_words: self.words as f64 / self.filled.max(1) as f64,
            ..Profile::default()
        }
    }
}

const REGISTERS: usize = 1 << 14;
/// The paper's α for many registers.
const BIAS_CORRECTION: f64 = 0.7213;

/// HyperLogLog (Flajolet and others, 2007), good to about 1%.
#[derive(Debug)]
struct DistinctCount([u8; REGISTERS]);

impl DistinctCount {
    fn new() -> Box<Self> {
        Box::new(Self([0; REGISTERS]))
    }

    fn add(&mut self, hash: u64) {
        let register = &mut self.0[hash as usize % REGISTERS];
        *register = (*register).max(hash.leading_zeros() as u8 + 1);
    }

    fn estimate(&self) -> usize {
        let size = REGISTERS as f64;
        let raw =
            BIAS_CORRECTION * size * size / self.0.iter().map(|&rank| 0.5f64.powi(rank.into())).sum::<f64>();
        // While many registers are empty, counting those is the more exact.
        let empty = self.0.iter().filter(|&&rank| rank == 0).count() as f64;
        if raw < 3.0 * size && empty > 0.0 { size * (size / empty).ln() } else { raw }.round() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_merge_to_the_summary_of_the_whole() {
        let mut summary = NumberSummary::default();
        for run in [&[f64::NAN][..], &[1.0, 2.0], &[3.0, f64::NAN, 10.0]] {
            summary.merge(&NumberSummary::of(run));
        }
        let Profile { filled, missing, min, max, mean, whole, unit_steps, .. } = summary.profile();
        assert_eq!((filled, missing, min, max, mean, whole, unit_steps), (4, 2, 1.0, 10.0, 4.0, true, 2));
    }

    #[test]
    fn many_levels_are_estimated_and_a_late_common_one_is_found() {
        let mut levels = Levels::default();
        let mut codes: Vec<u32> = (0..100_000).map(|id| levels.push(&format!("id {id}"))).collect();
        codes.resize(200_000, 99_999);
        let mut summary = TextSummary::default();
        summary.add(&codes, &levels);
        let profile = summary.profile();
        assert!(profile.distinct.abs_diff(100_000) < 3_000, "{}", profile.distinct);
        assert_eq!((&profile.levels[0], profile.mean_words), (&("id 99999".into(), 100_001), 2.0));
    }
}
