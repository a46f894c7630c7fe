//! Each feature and column by itself, on the sample: its shape, its AUC, and the best rule on it alone.

use std::ops::Range;

use rayon::prelude::*;

use crate::linear::argmax;
use crate::matrix::{Features, FoldSet, Sample};
use crate::metrics::{Confusion, pairs};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shape {
    /// The mean over class pairs, each taken the way round that is above 0.5.
    pub auc: f64,
    pub distinct: usize,
    /// The chance that two rows have the same value.
    pub collision: f64,
    /// How often the class changes along the sorted values, against chance: near 0 if a few cuts decide it,
    /// whatever their order, or if the values are few.
    pub mixing: f64,
    pub median: f64,
    /// From the middle 90% of the values.
    pub deviation: f64,
    /// Without the few most extreme cells.
    pub skewness: f64,
    /// The lowest and the highest value, each with its rows.
    pub ends: [(f64, usize); 2],
}

/// An integer that sorts like the value, with the class in its last byte: far quicker to sort than a pair.
fn key(value: f64, class: usize) -> u64 {
    let bits = (value + 0.0).to_bits();
    (bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) & !0xff | class as u64
}

fn value(key: u64) -> f64 {
    f64::from_bits((key ^ (!(key as i64 >> 63) as u64 | 1 << 63)) & !0xff)
}

/// Of every feature, on the training rows.
pub(super) fn shapes(sample: &Sample) -> Vec<Shape> {
    let (assignment, training) = (&sample.assignment, sample.assignment.training());
    let rows: Vec<(usize, usize)> =
        assignment.used().filter(|row| training.contains(row.2)).map(|row| (row.0, row.1)).collect();
    let shape = |keys: &mut Vec<u64>, feature: usize| {
        let values = sample.x.col_as_slice(feature);
        keys.clear();
        keys.extend(rows.iter().map(|&(row, class)| key(values[row], class)));
        keys.sort_unstable();
        of_sorted(keys, assignment.classes)
    };
    (0..sample.x.ncols()).into_par_iter().map_init(Vec::new, shape).collect()
}

fn of_sorted(keys: &[u64], classes: usize) -> Shape {
    // wins[b][a] counts the pairs in which a row of b lies above a row of a, ties as half.
    let (mut wins, mut below) = (vec![0.0f64; classes * classes], vec![0.0f64; classes]);
    let mut shape = Shape { median: value(keys[keys.len() / 2]), ..Shape::default() };
    let class = |key: &u64| (key & 0xff) as usize;
    for tied in keys.chunk_by(|a, b| a >> 8 == b >> 8) {
        tied.iter().for_each(|key| below[class(key)] += 0.5);
        for key in tied {
            wins[class(key) * classes..][..classes]
                .iter_mut()
                .zip(&below)
                .for_each(|(wins, below)| *wins += below);
        }
        tied.iter().for_each(|key| below[class(key)] += 0.5);
        shape.ends[usize::from(shape.distinct > 0)] = (value(tied[0]), tied.len());
        shape.distinct += 1;
        shape.collision += (tied.len() * tied.len()) as f64;
    }
    shape.collision /= (keys.len() as f64).powi(2);
    let by_chance = 1.0 - below.iter().map(|rows| (rows / keys.len() as f64).powi(2)).sum::<f64>();
    let changes = keys.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    shape.mixing = changes as f64 / (by_chance * keys.len() as f64);
    let held = pairs(classes).filter(|&(a, b)| below[a] * below[b] > 0.0);
    let areas = held.clone().map(|(a, b)| wins[b * classes + a] / (below[a] * below[b]));
    shape.auc = areas.map(|area| area.max(1.0 - area)).sum::<f64>() / held.count().max(1) as f64;

    let body = |trim: usize| {
        let mut sums = [0.0f64; 3];
        for gap in keys[trim..keys.len() - trim].iter().map(|&key| value(key) - shape.median) {
            sums = [sums[0] + gap, sums[1] + gap * gap, sums[2] + gap * gap * gap];
        }
        let [mean, square, cube] = sums.map(|sum| sum / (keys.len() - 2 * trim) as f64);
        ((square - mean * mean).max(0.0).sqrt(), cube - 3.0 * mean * square + 2.0 * mean.powi(3))
    };
    let (deviation, third_moment) = body((keys.len() / 200).max((keys.len() / 25).min(3)));
    let skewness = if deviation > 0.0 { third_moment / deviation.powi(3) } else { 0.0 };
    // The middle 90% of a normal distribution has 0.79 of its deviation.
    Shape { deviation: body(keys.len() / 20).0 / 0.79, skewness, ..shape }
}

/// The held-out confusion of a rule on one column: each level, stretch of values or gap goes to the class
/// that has most of its own rows there.
pub(super) fn column_rule(sample: &Sample, features: Range<usize>, all: &Features) -> Confusion {
    let (assignment, rows) = (&sample.assignment, sample.rows.len());
    let mut bin = vec![0; rows];
    let mut bins =
        if all.is_indicator(features.start) { 1 } else { stretches(sample, features.start, &mut bin) };
    for feature in features.filter(|&feature| all.is_indicator(feature)) {
        bin.iter_mut()
            .zip(sample.x.col_as_slice(feature))
            .filter(|row| *row.1 > 0.5)
            .for_each(|row| *row.0 = bins);
        bins += 1;
    }

    let mut counts = vec![vec![0usize; bins * assignment.classes]; assignment.counts.len()];
    assignment.used().for_each(|(row, class, fold)| counts[fold][bin[row] * assignment.classes + class] += 1);
    let mut confusion = Confusion::new(assignment.classes);
    for split in assignment.outer() {
        let totals = assignment.class_counts(split.train);
        for first in (0..bins).map(|bin| bin * assignment.classes) {
            let share = |class: usize| {
                split.train.folds().map(|fold| counts[fold][first + class]).sum::<usize>() as f64
                    / totals[class].max(1) as f64
            };
            let predicted = argmax((0..assignment.classes).map(share));
            (0..assignment.classes)
                .for_each(|class| confusion.0[class][predicted] += counts[split.test][first + class]);
        }
    }
    confusion
}

/// Cuts a number into stretches of equal weight, each class weighing the same. Returns how many there are.
fn stretches(sample: &Sample, feature: usize, bin: &mut [usize]) -> usize {
    let (assignment, values) = (&sample.assignment, sample.x.col_as_slice(feature));
    let counts = assignment.class_counts(FoldSet::first(assignment.counts.len()));
    let per_class = (counts.iter().min().unwrap_or(&0) / 10).clamp(1, 16) as f64;
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by_cached_key(|&row| key(values[row], 0));
    let tied: Vec<&[usize]> = order.chunk_by(|&a, &b| values[a] == values[b]).collect();
    let few_values = tied.len() <= values.len().min(640) / 20;
    let (mut weight, mut last) = (0.0, 0);
    for (at, tied) in tied.iter().enumerate() {
        let own: f64 =
            tied.iter().map(|&row| per_class / counts[usize::from(assignment.class[row])] as f64).sum();
        last = if few_values { at } else { (weight + own / 2.0) as usize };
        tied.iter().for_each(|&row| bin[row] = last);
        weight += own;
    }

    // A run of one class that outweighs a stretch is no accident, and gets its exact ends.
    let pure = |rows: &[usize]| {
        Some(assignment.class[rows[0]])
            .filter(|&class| rows.iter().all(|&row| assignment.class[row] == class))
    };
    for run in tied.chunk_by(|a, b| pure(a).is_some() && pure(a) == pure(b)) {
        let rows: usize = run.iter().map(|rows| rows.len()).sum();
        if pure(run[0])
            .is_some_and(|class| rows as f64 * per_class >= 1.5 * counts[usize::from(class)] as f64)
        {
            last += 1;
            run.iter().copied().flatten().for_each(|&row| bin[row] = last);
        }
    }
    last + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_sort_like_values_and_ties_count_half() {
        let mut keys =
            [(2.5, 1), (-1.0, 0), (0.0, 1), (-0.0, 0), (-7.0, 0)].map(|(value, class)| key(value, class));
        keys.sort_unstable();
        assert_eq!(keys.map(value), [-7.0, -1.0, 0.0, 0.0, 2.5]);
        let shape = of_sorted(&keys, 2);
        assert_eq!((shape.auc, shape.distinct, shape.ends), (5.5 / 6.0, 4, [(-7.0, 1), (2.5, 1)]));
    }
}
