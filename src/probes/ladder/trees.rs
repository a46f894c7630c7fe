//! An ensemble of trees: boosted where rows are many enough for it to pay, and otherwise a random forest.

use std::borrow::Cow;

use super::{HeldOutScores, ProbeData, ProbeResult, SplitRows, boosting, forest};
use crate::probes::bins::Binned;
use crate::probes::level_sets::LevelSet;

/// A few dozen trees cannot look at more features than this often enough to use them.
const MOST_FEATURES: usize = 256;

/// On fewer rows boosting overfits unless it is tuned, and a forest does as well untuned.
const LEAST_BOOSTED_ROWS: usize = 1000;

/// With fewer levels than this, a tree can afford a cut for each.
const LEAST_ORDERED_LEVELS: usize = 5;

/// A level's rate is shrunk as if it had this many more rows at the common rate, as in LightGBM.
const RATE_SMOOTHING: f64 = 10.0;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let classes = data.assignment.classes;
    let boost = data.assignment.rows_used() >= LEAST_BOOSTED_ROWS && classes <= boosting::MOST_CLASSES;
    let mut factors = Vec::new();
    if boost && classes == 2 {
        let columns = 0..data.features.columns.len();
        factors.extend(columns.flat_map(|column| LevelSet::of_column(data.sample, data.features, column)));
        factors.retain(|set| set.features.len() + 1 >= LEAST_ORDERED_LEVELS);
    }
    let held_out = data.score_splits(|split| {
        let inputs = inputs(data, split, &factors);
        let columns: Vec<&[u8]> = inputs.iter().map(AsRef::as_ref).collect();
        if boost {
            boosting::score_split(&columns, split, data.task)
        } else {
            forest::score_split(&columns, split, data.task)
        }
    })?;
    Ok(data.note_screening(held_out, MOST_FEATURES))
}

/// The bins of each input by row. A factor stands in for all of its 0/1 features.
fn inputs<'a>(data: &'a ProbeData<'_>, split: &SplitRows<'_>, factors: &[LevelSet]) -> Vec<Cow<'a, [u8]>> {
    let screened = data.screened(split, MOST_FEATURES);
    let factor_of = |feature: &usize| factors.iter().position(|set| set.features.contains(feature));
    let mut inputs = Vec::new();
    for together in screened.features.chunk_by(|a, b| factor_of(a).is_some() && factor_of(a) == factor_of(b))
    {
        inputs.push(match factor_of(&together[0]) {
            Some(factor) => Cow::Owned(ordered_by_rate(&factors[factor], split)),
            None => Cow::Borrowed(data.codes(split, together[0])),
        });
    }
    for axis in 0..screened.axes {
        let places = data.fisher_axes[split.folds.test].col_as_slice(axis);
        inputs.push(Cow::Owned(Binned::of(places, &split.train).codes));
    }
    inputs
}

/// Orders the levels by their rate of the second class, so that one cut can part any number of them.
fn ordered_by_rate(factor: &LevelSet, split: &SplitRows<'_>) -> Vec<u8> {
    let common = split.counts[1] as f64 / split.train.len() as f64;
    let levels = factor.features.len() + 1;
    let (mut excess, mut rows) = (vec![0.0; levels], vec![RATE_SMOOTHING; levels]);
    for &row in &split.train {
        let level = usize::from(factor.levels[row]);
        excess[level] += split.class(row) as f64 - common;
        rows[level] += 1.0;
    }
    let rates: Vec<f64> = excess.iter().zip(rows).map(|(excess, rows)| excess / rows).collect();
    let places = Binned::of(&rates, &Vec::from_iter(0..levels)).codes;
    factor.levels.iter().map(|&level| places[usize::from(level)]).collect()
}
