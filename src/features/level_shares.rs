//! Learning a level score: each level's class shares less the overall ones, shrunk towards 0.
//!
//! A level of n rows scores (rows of the class − n · its overall share) / (n + m). The prior weight m is the
//! variance within levels over that between them, as one-way analysis of variance estimates the two.

use foldhash::HashMap;

use super::balance::is_balanced_by_design;
use crate::matrix::{FoldSet, ScoreLearner, ScorePlan, Scores};
use crate::{Result, Task};

/// Even levels that decide the class count a single row as less than certain.
const LEAST_PRIOR_ROWS: f64 = 0.5;
/// Without a signal m would be infinite in one training set and finite in the next, and scores of wildly different
/// sizes would meet in one feature. So m is at most this many mean levels, plus a few rows.
const MOST_PRIOR_LEVELS: f64 = 4.0;
const SPARE_PRIOR_ROWS: f64 = 20.0;

/// Each row's level.
#[derive(Debug)]
pub struct LevelCodes {
    pub codes: Vec<u32>,
    pub levels: usize,
}

pub struct LevelShares {
    pub scores: Scores,
    /// By level, its scores from all training rows.
    pub saved: Vec<f32>,
    /// By level, its training rows in each class.
    pub counts: Vec<usize>,
}

/// Training rows that agree in level, part and class.
#[derive(Clone, Copy)]
struct CountedRows {
    part: u8,
    class: u16,
    rows: u32,
}

/// Items sorted by level, with where each level's start.
struct ByLevel<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> ByLevel<T> {
    fn of(&self, level: usize) -> &[T] {
        &self.items[self.starts[level]..self.starts[level + 1]]
    }
}

/// One training set's overall class shares, and its m.
struct Prior {
    shares: Vec<f64>,
    weight: f64,
}

impl ScoreLearner for LevelCodes {
    fn learn(&self, plan: &ScorePlan<'_>, task: &Task) -> Result<Scores> {
        self.shares(plan, task).map(|shares| shares.scores)
    }
}

impl LevelCodes {
    pub fn shares(&self, plan: &ScorePlan<'_>, task: &Task) -> Result<LevelShares> {
        let (counted, classes) = (self.counted(plan), plan.classes());
        let mut counts = vec![0; self.levels * classes];
        for (level, own) in counts.chunks_mut(classes).enumerate() {
            count_classes(counted.of(level), plan.sets[0], own);
        }
        let sets = plan.sets.iter().zip(plan.class_counts());
        let alike = alike_levels(&counted);
        let priors: Vec<_> = sets.map(|(&set, totals)| prior(&alike, set, &totals)).collect();

        let (mut by_feature, mut saved) = (Vec::new(), vec![0.0; self.levels * (classes - 1)]);
        for class in 1..classes {
            task.check()?;
            // By level and then set, so that all of a row's values lie together.
            let mut table = Vec::with_capacity(self.levels * plan.sets.len());
            for level in 0..self.levels {
                let sets = plan.sets.iter().zip(&priors);
                table.extend(sets.map(|(&set, prior)| score(counted.of(level), set, class, prior)));
                saved[level * (classes - 1) + class - 1] = table[level * plan.sets.len()];
            }
            let mut values = Vec::with_capacity(plan.rows() * plan.values_per_row());
            for row in 0..plan.rows() {
                let own = &table[self.level(plan, row) * plan.sets.len()..];
                values.extend(plan.sets_of(row).iter().map(|&set| own[set]));
            }
            by_feature.push(values);
        }
        Ok(LevelShares {
            scores: Scores { by_feature, values_per_row: plan.values_per_row() },
            saved,
            counts,
        })
    }

    fn level(&self, plan: &ScorePlan<'_>, row: usize) -> usize {
        self.codes[plan.data_row(row)] as usize
    }

    /// Counts by level, part and class. Any training set is a sum of them.
    fn counted(&self, plan: &ScorePlan<'_>) -> ByLevel<CountedRows> {
        let training = || (0..plan.rows()).filter_map(|row| Some((row, plan.training_class(row)?)));
        let mut starts = vec![0; self.levels + 1];
        training().for_each(|(row, _)| starts[self.level(plan, row) + 1] += 1);
        (0..self.levels).for_each(|level| starts[level + 1] += starts[level]);
        let (mut next, mut rows) = (starts.clone(), vec![(0, 0); starts[self.levels]]);
        for (row, class) in training() {
            let place = &mut next[self.level(plan, row)];
            rows[*place] = (plan.part(row) as u8, class as u16);
            *place += 1;
        }

        let mut counted = ByLevel { starts: vec![0], items: Vec::new() };
        for level in 0..self.levels {
            let own = &mut rows[starts[level]..starts[level + 1]];
            own.sort_unstable();
            for alike in own.chunk_by(|a, b| a == b) {
                let (part, class) = alike[0];
                counted.items.push(CountedRows { part, class, rows: alike.len() as u32 });
            }
            counted.starts.push(counted.items.len());
        }
        counted
    }
}

fn in_set(counted: &[CountedRows], set: FoldSet) -> impl Iterator<Item = &CountedRows> {
    counted.iter().filter(move |own| set.contains(own.part.into()))
}

fn count_classes(counted: &[CountedRows], set: FoldSet, counts: &mut [usize]) {
    counts.fill(0);
    in_set(counted, set).for_each(|own| counts[usize::from(own.class)] += own.rows as usize);
}

/// Each level's counts, with how many levels have them. Most levels of a long list have one row, and so are alike.
fn alike_levels(counted: &ByLevel<CountedRows>) -> Vec<(&[CountedRows], usize)> {
    let (mut levels, mut of_one_row) = (Vec::new(), HashMap::default());
    for own in (0..counted.starts.len() - 1).map(|level| counted.of(level)) {
        let place = match own {
            [CountedRows { part, class, rows: 1 }] => {
                *of_one_row.entry((part, class)).or_insert(levels.len())
            }
            _ => levels.len(),
        };
        match levels.get_mut(place) {
            Some((_, times)) => *times += 1,
            None => levels.push((own, 1)),
        }
    }
    levels
}

fn prior(alike: &[(&[CountedRows], usize)], set: FoldSet, totals: &[usize]) -> Prior {
    let rows = totals.iter().sum::<usize>().max(1) as f64;
    let shares: Vec<f64> = totals.iter().map(|&total| total as f64 / rows).collect();
    let (mut levels, mut squared_sizes, mut between) = (0.0, 0.0, 0.0);
    let mut counts = vec![0; totals.len()];
    for &(counted, times) in alike {
        count_classes(counted, set, &mut counts);
        let (size, times) = (counts.iter().sum::<usize>() as f64, times as f64);
        if size > 0.0 {
            let excesses = counts.iter().zip(&shares).map(|(&count, share)| count as f64 - size * share);
            between += times * excesses.map(|excess| excess * excess).sum::<f64>() / size;
            (levels, squared_sizes) = (levels + times, squared_sizes + times * size * size);
        }
    }
    let total = rows * shares.iter().map(|share| share * (1.0 - share)).sum::<f64>();
    let within = (total - between) / f64::max(rows - levels, 1.0);
    let spread = (between - (levels - 1.0) * within) / (rows - squared_sizes / rows);
    let most = MOST_PRIOR_LEVELS * rows / f64::max(levels, 1.0) + SPARE_PRIOR_ROWS;
    // Levels of one row add to the χ², but not to its variance.
    let variance = 2.0 * (levels - 1.0) * (1.0 - levels / rows) / (totals.len() - 1) as f64;
    let weight = if spread > 0.0 {
        (within / spread).clamp(LEAST_PRIOR_ROWS, most)
    } else if is_balanced_by_design(rows * between / total, levels - 1.0, variance) {
        f64::INFINITY
    } else {
        most
    };
    Prior { shares, weight }
}

fn score(counted: &[CountedRows], set: FoldSet, class: usize, prior: &Prior) -> f32 {
    let (mut rows, mut of_class) = (0, 0);
    for own in in_set(counted, set) {
        rows += own.rows;
        of_class += if usize::from(own.class) == class { own.rows } else { 0 };
    }
    ((f64::from(of_class) - f64::from(rows) * prior.shares[class]) / (f64::from(rows) + prior.weight)) as f32
}
