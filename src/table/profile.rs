//! Summaries of a column, made chunk by chunk and merged in row order.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::cell::number::EXACT;
use super::chunk::Levels;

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
        Self { filled, missing: values.len() - filled, min, max, fractional, mean, unit_steps, first, last }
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
        let Self { filled, missing, min, max, .. } = *self;
        if filled == 0 {
            return Profile { missing, ..Profile::default() };
        }
        let (mean, whole) = (self.mean.clamp(min, max), !self.fractional);
        let unit_steps = if whole { self.unit_steps } else { 0 };
        Profile { filled, missing, min, max, mean, whole, unit_steps, ..Profile::default() }
    }
}

/// Minimum, maximum and sum, in independent lanes so that the loop is vectorised.
fn extent(values: &[f64]) -> (f64, f64, f64) {
    const LANES: usize = 8;
    let (mut min, mut max, mut sum) = ([f64::MAX; LANES], [f64::MIN; LANES], [0.0; LANES]);
    let mut add = |values: &[f64]| {
        for (lane, &value) in values.iter().enumerate() {
            min[lane] = if min[lane] < value { min[lane] } else { value };
            max[lane] = if max[lane] > value { max[lane] } else { value };
            sum[lane] += value;
        }
    };
    let (groups, rest) = values.as_chunks::<LANES>();
    groups.iter().for_each(|group| add(group));
    add(rest);
    (min.into_iter().fold(f64::MAX, f64::min), max.into_iter().fold(f64::MIN, f64::max), sum.iter().sum())
}

#[derive(Debug, Default)]
pub struct TextSummary {
    counts: HashMap<Box<str>, usize>,
    /// Of the levels that `counts` had no room for.
    uncounted: Option<Box<DistinctCount>>,
    filled: usize,
    missing: usize,
    words: usize,
}

impl TextSummary {
    pub fn add(&mut self, codes: &[u32], levels: &Levels) {
        let mut filled = 0;
        for (level, count) in levels.iter().zip(levels.counts(codes)).filter(|&(_, count)| count > 0) {
            filled += count;
            self.words += count * level.split_ascii_whitespace().count();
            let room = if count >= COMMON_IN_CHUNK { 2 * LEVELS_COUNTED } else { LEVELS_COUNTED };
            if let Some(total) = self.counts.get_mut(level) {
                *total += count;
            } else if self.counts.len() < room {
                self.counts.insert(level.into(), count);
            } else {
                self.uncounted.get_or_insert_with(|| Box::new(DistinctCount([0; REGISTERS]))).add(level);
            }
        }
        self.filled += filled;
        self.missing += codes.len() - filled;
    }

    pub fn profile(&self) -> Profile {
        let mut levels: Vec<_> = self.counts.iter().map(|(level, &count)| (&**level, count)).collect();
        levels.sort_unstable_by_key(|&(level, count)| (std::cmp::Reverse(count), level));
        let distinct = levels.len() + self.uncounted.as_ref().map_or(0, |uncounted| uncounted.estimate());
        Profile {
            filled: self.filled,
            missing: self.missing,
            levels: levels.iter().take(LEVELS_SHOWN).map(|&(level, count)| (level.into(), count)).collect(),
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
    fn add(&mut self, level: &str) {
        let hash = FixedState::default().hash_one(level);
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
