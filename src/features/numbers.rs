//! A number column: its value, perhaps transformed, and a 0/1 feature that marks missing cells if they are common.

use std::sync::Arc;

use faer::MatMut;
use serde::{Deserialize, Serialize};

use super::encoding::{
    ChunkRows, EncoderInput, Encoding, Filler, LevelMeanings, MissingAs, Signature, TrainingFacts,
};
use super::training::TrainingRows;
use super::transform::Transform;
use crate::Result;
use crate::linear::{prefetch, vectorised};
use crate::matrix::{Feature, FeatureKind, Move, column_mut};
use crate::metrics::{Distribution, sort};
use crate::spec::Treatment;
use crate::table::{Cells, Kind, Table, number_in};

/// From this share of missing cells, being missing may tell something, and gets a feature.
const MARKED_SHARE: f64 = 0.05;
/// A mean this many typical sizes from the median would round the other values away when subtracted.
const RUINED_MEAN: f64 = 1e6;
/// Only a column with a value this large is checked for such a mean, since the check reads rows.
const HUGE: f64 = 1e7;
/// That check looks at this many rows.
const PILOT_ROWS: usize = 200;
/// Values are centred this many at a time, which vectorises.
const BATCH: usize = 64;

/// The feature is the transformed value less `mean`, and so 0 where it is missing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NumberEncoding {
    transform: Transform,
    mean: f64,
    /// A second, 0/1 feature marks the missing cells.
    companion: bool,
}

impl NumberEncoding {
    pub fn fit(
        training: &TrainingRows<'_>,
        column: usize,
        treatment: Treatment,
    ) -> Result<(Self, TrainingFacts)> {
        let (own, in_time_order) = (&training.table.columns[column], training.assignment.plan.forward_only);
        let profile_serves = own.kind == Kind::Number
            && !matches!(treatment, Treatment::Log | Treatment::Rank)
            && !(in_time_order && own.profile.missing > 0);
        let Centring { transform, mean, filled, varies } = if profile_serves {
            from_profile(training, column)?
        } else {
            from_values(training, column, treatment)?
        };
        let missing = training.count() - filled;
        let companion = is_worth_marking(missing, training.count());
        let mut facts = TrainingFacts {
            varies: varies || companion,
            missing,
            as_read: transform == Transform::None,
            ..TrainingFacts::default()
        };
        let encoding = Self { transform, mean, companion };
        if companion {
            let (filler, mut signature) = (encoding.filler(training.table, column)?, Signature::default());
            training.for_each_cell(column, |cell| {
                if filler.value(cell.chunk, cell.cells, cell.within).is_nan() {
                    signature.add(cell.row);
                }
            })?;
            (facts.missing_as, facts.signatures) = (MissingAs::MarkedMean, vec![None, Some(signature)]);
        }
        Ok((encoding, facts))
    }

    pub fn remove_companion(&mut self) {
        self.companion = false;
    }

    fn filler(&self, table: &Table, column: usize) -> Result<NumberFiller> {
        Ok(NumberFiller {
            encoding: self.clone(),
            column,
            in_text: LevelMeanings::of(table, column, number_in)?,
        })
    }
}

impl Encoding for NumberEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        let term = self.transform.formula(column);
        let mut features =
            vec![Feature { name: column.into(), kind: FeatureKind::Continuous, term, centre: self.mean }];
        if self.companion {
            features.push(Feature::missing_mark(column));
        }
        features
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        Ok(Arc::new(self.filler(input.table, column)?))
    }
}

pub(super) fn is_worth_marking(missing: usize, rows: usize) -> bool {
    missing < rows && missing as f64 >= MARKED_SHARE * rows as f64
}

struct Centring {
    transform: Transform,
    mean: f64,
    filled: usize,
    varies: bool,
}

/// The usual case, which reads no rows.
fn from_profile(training: &TrainingRows<'_>, column: usize) -> Result<Centring> {
    let profile = training.profile(column)?;
    // A summed mean may miss a constant by a rounding error, which a z-score would blow up.
    let mut mean = profile.mean.clamp(profile.min, profile.max);
    if profile.max.max(-profile.min) >= HUGE {
        mean = usable_mean(mean, training.numbers(column, training.rows().take(PILOT_ROWS))?);
    }
    Ok(Centring {
        transform: Transform::None,
        mean,
        filled: profile.filled,
        varies: profile.min < profile.max,
    })
}

fn from_values(training: &TrainingRows<'_>, column: usize, treatment: Treatment) -> Result<Centring> {
    let differ = |values: &[f64]| values.iter().any(|&value| value != values[0]);
    let mut values = training.numbers(column, training.rows())?;
    let (filled, varies) = (values.len(), differ(&values));
    if training.assignment.plan.forward_only {
        // In time order, only the first period is the past of every split.
        let earliest = training.numbers(column, training.rows_of_first(1))?;
        if differ(&earliest) {
            values = earliest;
        }
    }
    if treatment == Treatment::Rank {
        // Ranks are looked up far more quickly in order.
        sort(&mut values);
    }
    let transform = Transform::fit(treatment, &values);
    let mean = values.iter().map(|&value| transform.apply(value)).sum::<f64>() / values.len() as f64;
    let mean = match values.first() {
        None => 0.0,
        Some(&only) if !differ(&values) => transform.apply(only),
        _ if transform == Transform::None => usable_mean(mean, values),
        _ => mean,
    };
    Ok(Centring { transform, mean, filled, varies })
}

/// The mean, unless a value such as 3.4e38 has ruined it. Then the median, which leaves that value for the
/// findings to name.
fn usable_mean(mean: f64, values: Vec<f64>) -> f64 {
    let values = Distribution::of(values);
    let (median, spread) = (values.quantile(0.5), values.robust_deviation());
    let size = median.abs().max(if spread > 0.0 { spread } else { 1.0 });
    if (mean - median).abs() > RUINED_MEAN * size { median } else { mean }
}

#[derive(Debug)]
struct NumberFiller {
    encoding: NumberEncoding,
    column: usize,
    in_text: LevelMeanings<f64>,
}

impl NumberFiller {
    /// NaN where the cell is missing, or is no number.
    #[inline]
    fn value(&self, chunk: usize, cells: Cells<'_>, row: usize) -> f64 {
        match cells {
            Cells::Numbers(values) => values[row],
            Cells::Text { codes, .. } => self.in_text.get(chunk, codes[row]).unwrap_or(f64::NAN),
            Cells::Vectors { .. } => f64::NAN,
        }
    }
}

impl Filler for NumberFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        let NumberEncoding { ref transform, mean, companion } = self.encoding;
        let cells = rows.chunk.cells(self.column);
        let feature = column_mut(&mut out, 0);
        if let (Cells::Numbers(values), Transform::None) = (cells, transform) {
            match rows.unbroken_run().filter(|run| run.len() >= BATCH) {
                Some(run) => scatter(&values[run], rows.moves, feature, mean),
                None => rows.steps().for_each(|(from, to)| feature[to] = centred(values[from], mean)),
            }
        } else {
            for (from, to) in rows.steps() {
                feature[to] = centred(transform.apply(self.value(rows.index, cells, from)), mean);
            }
        }
        if companion {
            let marks = column_mut(&mut out, 1);
            rows.steps()
                .for_each(|(from, to)| marks[to] = self.value(rows.index, cells, from).is_nan().into());
        }
    }

    fn unseen(&self, chunk: usize, cells: Cells<'_>) -> Vec<usize> {
        let Cells::Text { codes, .. } = cells else { return Vec::new() };
        (0..codes.len()).filter(|&row| self.in_text.get(chunk, codes[row]).is_some_and(f64::is_nan)).collect()
    }
}

/// A missing value is filled with the mean.
#[inline(always)]
pub(super) fn centred(value: f64, mean: f64) -> f64 {
    let centred = value - mean;
    if centred.is_nan() { 0.0 } else { centred }
}

/// The hot loop of a tall table, in which every row of a run is wanted. Later values are asked for early, so that
/// reading overlaps the scattered writes.
fn scatter(values: &[f64], moves: &[Move], feature: &mut [f64], mean: f64) {
    vectorised(
        #[inline(always)]
        move || {
            let (batches, rest) = values.as_chunks::<BATCH>();
            let (steps, last_steps) = moves.as_chunks::<BATCH>();
            let mut ready = [0.0; BATCH];
            for (batch, steps) in batches.iter().zip(steps) {
                prefetch(batch, 3 * BATCH, BATCH);
                ready.iter_mut().zip(batch).for_each(|(ready, &value)| *ready = centred(value, mean));
                steps.iter().zip(&ready).for_each(|(step, &value)| feature[step.to as usize] = value);
            }
            for (step, &value) in last_steps.iter().zip(rest) {
                feature[step.to as usize] = centred(value, mean);
            }
        },
    );
}
