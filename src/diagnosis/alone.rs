//! Each feature and column by itself, on the sample: its shape, its AUC, and the best rule on it alone.

use rayon::prelude::*;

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

fn of_sorted(keys: &[u64], classes: usize) -> Shape {
    // wins[b][a] counts the pairs in which a row of b lies above a row of a, ties as half.
    let (mut wins, mut below) = (vec![0.0f64; classes * classes], vec![0.0f64; classes]);
    let [lowest, median, highest] = [0, keys.len() / 2, keys.len() - 1].map(|place| value(keys[place]));
    let mut shape = Shape { lowest, median, highest, ..Shape::default() };
    let class = |key: &u64| (key & 0xff) as usize;
    let mut changes = keys.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count() as f64;
    for tied in keys.chunk_by(|a, b| a >> 8 == b >> 8) {
        if tied.len() > 1 {
            // Sorting has put each class of a tie in one run. Shuffled, n rows would change n − Σ c² / n times.
            let runs = tied.chunk_by(|a, b| a == b).map(|run| (run.len() * run.len()) as f64);
            changes +=
                tied.len() as f64 + 1.0 - runs.map(|square| 1.0 + square / tied.len() as f64).sum::<f64>();
        }
        tied.iter().for_each(|key| below[class(key)] += 0.5);
        for key in tied {
            wins[class(key) * classes..][..classes]
                .iter_mut()
                .zip(&below)
                .for_each(|(wins, below)| *wins += below);
        }
        tied.iter().for_each(|key| below[class(key)] += 0.5);
        shape.distinct += 1;
        shape.tie_chance += (tied.len() * tied.len()) as f64;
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
        let mut sums = [0.0f64; 3];
        for x in keys[trim..keys.len() - trim].iter().map(|&key| value(key) - median) {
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
    }
}
