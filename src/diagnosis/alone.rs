//! Each feature and column by itself, on the sample: its shape, its AUC, and the best rule on it alone.

use rayon::prelude::*;

use crate::linear::{LANES, vectorised};
use crate::matrix::{Features, Sample};
use crate::metrics::{Confusion, pairs};
use crate::probes::column_rule;

/// This many columns of the best AUC get a rule.
const BEST_BY_AUC: usize = 4;
/// So do up to this many others along which the classes mix less than [`LITTLE_MIXING`].
const LEAST_MIXED: usize = 200;
const LITTLE_MIXING: f64 = 0.6;
/// An empty stretch is a break only with one row in this many, and at least this many, on each side.
const ROWS_PER_BREAK_ROW: usize = 200;
const BREAK_ROWS: usize = 10;
/// The middle 90% of a normal distribution has this share of its deviation.
const MIDDLE_DEVIATION: f64 = 0.79;

/// The distribution of one feature in the training rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Shape {
    /// The mean over class pairs, each taken the way round that is above 0.5.
    pub auc: f64,
    pub distinct: usize,
    /// The chance that two rows have the same value.
    pub tie_chance: f64,
    /// How often the class changes along the sorted values, against chance: near 0 if a few cuts decide it,
    /// whatever their order. Rows that tie count as if they were shuffled.
    pub mixing: f64,
    pub median: f64,
    /// From the middle 90% of the values.
    pub deviation: f64,
    /// Without the few most extreme cells.
    pub skewness: f64,
    pub lowest: f64,
    pub highest: f64,
    /// The values on either side of the widest empty stretch, if it is wide and many rows lie beyond it.
    pub widest_break: Option<[f64; 2]>,
}

/// The held-out confusion of a rule on one encoded column alone.
pub(super) struct RuleOnColumn {
    pub column: usize,
    pub confusion: Confusion,
}

/// The rules of the columns that might decide the label alone, the best first. `level_mixing` tells for each
/// column how much the classes mix within its levels, which no one of its features shows.
pub(super) fn column_rules(
    sample: &Sample,
    features: &Features,
    shapes: &[Shape],
    level_mixing: &[f64],
) -> Vec<RuleOnColumn> {
    let own = |column: usize| &shapes[features.columns[column].clone()];
    let auc = |column: usize| own(column).iter().map(|shape| shape.auc).fold(0.0, f64::max);
    let mixing =
        |column: usize| own(column).iter().map(|shape| shape.mixing).fold(level_mixing[column], f64::min);
    let mut columns: Vec<usize> = (0..features.columns.len()).collect();
    columns.sort_by(|&a, &b| auc(b).total_cmp(&auc(a)));
    let mut others = columns.split_off(BEST_BY_AUC.min(columns.len()));
    others.retain(|&column| mixing(column) < LITTLE_MIXING);
    others.sort_by(|&a, &b| mixing(a).total_cmp(&mixing(b)));
    columns.extend(others.into_iter().take(LEAST_MIXED));
    let rule = |column: usize| RuleOnColumn { column, confusion: column_rule(sample, features, column) };
    let mut rules: Vec<_> = columns.into_par_iter().map(rule).collect();
    rules.sort_by(|a, b| b.confusion.skill().total_cmp(&a.confusion.skill()).then(a.column.cmp(&b.column)));
    rules
}

/// An integer that sorts like the value, with the class in its last byte: far quicker to sort than a pair.
fn key(value: f64, class: usize) -> u64 {
    let bits = (value + 0.0).to_bits();
    (bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) & !0xff | class as u64
}

#[inline(always)]
fn value(key: u64) -> f64 {
    f64::from_bits((key ^ (!(key as i64 >> 63) as u64 | 1 << 63)) & !0xff)
}

/// Of every feature, on the training rows.
pub(super) fn shapes(sample: &Sample) -> Vec<Shape> {
    let (assignment, training) = (&sample.assignment, sample.assignment.training());
    let rows: Vec<(usize, usize)> = assignment
        .used()
        .filter(|&(_, _, fold)| training.contains(fold))
        .map(|(row, class, _)| (row, class))
        .collect();
    let shape = |keys: &mut Vec<u64>, feature: usize| {
        let values = sample.x.col_as_slice(feature);
        keys.clear();
        keys.extend(rows.iter().map(|&(row, class)| key(values[row], class)));
        keys.sort_unstable();
        of_sorted(keys, assignment.classes)
    };
    (0..sample.x.ncols()).into_par_iter().map_init(Vec::new, shape).collect()
}

fn class(key: u64) -> usize {
    (key & 0xff) as usize
}

/// The rows of each class, and at b·K + a, for a before b, how often a key of class b follows one of class a.
fn count_in_order(keys: &[u64], classes: usize) -> (Vec<f64>, Vec<f64>) {
    if classes == 2 {
        let add = |(rows, places): (u64, u64), (key, place): (&u64, u64)| {
            (rows + (key & 1), places + (key & 1) * place)
        };
        let (rows, places) = keys.iter().zip(0..).fold((0, 0), add);
        let wins = places - rows * rows.saturating_sub(1) / 2;
        return (vec![keys.len() as f64 - rows as f64, rows as f64], vec![0.0, 0.0, wins as f64, 0.0]);
    }
    let (mut below, mut wins) = (vec![0.0; classes], vec![0.0; classes * classes]);
    for own in keys.iter().map(|&key| class(key)) {
        wins[own * classes..][..own].iter_mut().zip(&below).for_each(|(wins, below)| *wins += below);
        below[own] += 1.0;
    }
    (below, wins)
}

/// The runs of several keys that share a value.
fn ties(mut keys: &[u64]) -> impl Iterator<Item = &[u64]> {
    let is_tied = |a: &u64, b: &u64| a >> 8 == b >> 8;
    std::iter::from_fn(move || {
        let first = keys.windows(2).position(|pair| is_tied(&pair[0], &pair[1]))?;
        let tied = keys[first..].chunk_by(is_tied).next()?;
        keys = &keys[first + tied.len()..];
        Some(tied)
    })
}

fn of_sorted(keys: &[u64], classes: usize) -> Shape {
    let (below, mut wins) = count_in_order(keys, classes);
    let [lowest, median, highest] = [0, keys.len() / 2, keys.len() - 1].map(|place| value(keys[place]));
    let (distinct, tie_chance) = (keys.len(), keys.len() as f64);
    let mut shape = Shape { lowest, median, highest, distinct, tie_chance, ..Shape::default() };
    let mut changes = keys.iter().zip(&keys[1..]).filter(|&(&a, &b)| class(a) != class(b)).count() as f64;
    let mut earlier: Vec<(usize, f64)> = Vec::new();
    for tied in ties(keys) {
        // Sorting has put each class of a tie in one run. Shuffled, n rows would change n − Σ c² / n times.
        changes += tied.len() as f64 + 1.0;
        earlier.clear();
        for run in tied.chunk_by(|a, b| a == b) {
            let (own, rows) = (class(run[0]), run.len() as f64);
            changes -= 1.0 + rows * rows / tied.len() as f64;
            // A tie counts as half a win.
            earlier.iter().for_each(|&(other, others)| wins[own * classes + other] -= rows * others / 2.0);
            earlier.push((own, rows));
        }
        shape.distinct -= tied.len() - 1;
        shape.tie_chance += (tied.len() * (tied.len() - 1)) as f64;
    }
    shape.tie_chance /= (keys.len() as f64).powi(2);
    let by_chance = 1.0 - below.iter().map(|rows| (rows / keys.len() as f64).powi(2)).sum::<f64>();
    shape.mixing = changes / (by_chance * keys.len() as f64);
    let held = pairs(classes).filter(|&(a, b)| below[a] * below[b] > 0.0);
    let aucs = held.clone().map(|(a, b)| wins[b * classes + a] / (below[a] * below[b]));
    shape.auc = aucs.map(|auc| auc.max(1.0 - auc)).sum::<f64>() / held.count().max(1) as f64;

    // A few stray cells must not pass for a tail, so skewness ignores 0.5% at each end, or up to three cells.
    let strays = (keys.len() / 200).max((keys.len() / 25).min(3));
    let (skewness, middle) =
        (Body::of(keys, strays, median).skewness, Body::of(keys, keys.len() / 20, median));
    Shape {
        deviation: middle.deviation / MIDDLE_DEVIATION,
        skewness,
        widest_break: widest_break(keys),
        ..shape
    }
}

/// It is wide when it is longer than the way from the median to the nearer quartile.
fn widest_break(keys: &[u64]) -> Option<[f64; 2]> {
    let margin = (keys.len() / ROWS_PER_BREAK_ROW).max(BREAK_ROWS) - 1;
    let [low, middle, high] = [1, 2, 3].map(|quarter| value(keys[quarter * keys.len() / 4]));
    let (mut widest, mut width) = (None, (middle - low).min(high - middle));
    for pair in keys.get(margin..keys.len().checked_sub(margin)?)?.windows(2) {
        let [below, above] = [value(pair[0]), value(pair[1])];
        if above - below > width {
            (widest, width) = (Some([below, above]), above - below);
        }
    }
    widest
}

/// The moments of sorted values without the `trim` lowest and highest.
struct Body {
    deviation: f64,
    skewness: f64,
}

impl Body {
    fn of(keys: &[u64], trim: usize, median: f64) -> Self {
        let (batches, rest) = keys[trim..keys.len() - trim].as_chunks::<LANES>();
        let mut sums = vectorised(
            #[inline(always)]
            || {
                let [mut ones, mut squares, mut cubes] = [[0.0; LANES]; 3];
                for batch in batches {
                    for lane in 0..LANES {
                        let x = value(batch[lane]) - median;
                        ones[lane] += x;
                        squares[lane] += x * x;
                        cubes[lane] += x * x * x;
                    }
                }
                std::hint::black_box([ones, squares, cubes]).map(|lanes| lanes.iter().sum::<f64>())
            },
        );
        for x in rest.iter().map(|&key| value(key) - median) {
            sums = [sums[0] + x, sums[1] + x * x, sums[2] + x * x * x];
        }
        let [mean, square, cube] = sums.map(|sum| sum / (keys.len() - 2 * trim) as f64);
        let deviation = (square - mean * mean).max(0.0).sqrt();
        let third_moment = cube - 3.0 * mean * square + 2.0 * mean.powi(3);
        Self { deviation, skewness: if deviation > 0.0 { third_moment / deviation.powi(3) } else { 0.0 } }
    }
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
        assert_eq!((shape.auc, shape.distinct, shape.lowest, shape.highest), (5.5 / 6.0, 4, -7.0, 2.5));
        let three = [(0.0, 0), (1.0, 0), (1.0, 1), (1.0, 2), (2.0, 1), (3.0, 2)]
            .map(|(value, class)| key(value, class));
        let shape = of_sorted(&three, 3);
        assert_eq!((shape.auc, shape.tie_chance), ((3.5 + 3.5 + 2.5) / 12.0, 12.0 / 36.0));
    }
}
