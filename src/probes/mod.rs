//! Quick fits of other classifiers, which tell whether a bigger model would help.
//!
//! Each probe in `ladder` turns the shared `ProbeData` into `HeldOutScores`. `figures` measures those against
//! Fisher's on the same rows, and `forecast` reads the gains.

mod baseline;
mod bins;
mod column_parts;
mod column_rule;
mod data;
mod discriminant;
mod figures;
mod forecast;
mod gains;
mod held_out;
mod ladder;
mod learning;
mod level_sets;
mod points;
mod result;
mod screening;
mod skip;
mod split;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use self::baseline::Baseline;
pub(crate) use self::baseline::Headline;
pub(crate) use self::column_rule::column_rule;
use self::data::ProbeData;
pub use self::result::*;
use self::skip::ProbeError;
pub use self::skip::SkipReason;

use crate::matrix::{Assignment, Features, Fold, FoldPlan, Sample};
use crate::{Result, Task};

/// More folds than this are merged. They would cost the probes their square, and tell nothing new.
const MOST_FOLDS: usize = 10;

/// Fits every probe on the sample's folds. `update` sees the comparison so far as each one finishes.
pub(crate) fn compare(
    sample: Sample,
    features: &Features,
    headline: Headline<'_>,
    seed: u64,
    task: &Task,
    update: &mut (dyn FnMut(&Comparison) + Send),
) -> Result<Comparison> {
    let sample = &with_few_folds(sample, task)?;
    let settings = baseline::balanced(&headline.fits.settings);
    let ladder = ladder::probes_for(sample, &settings);
    let kinds = [ProbeKind::Fisher].into_iter().chain(ladder.iter().map(|rung| rung.kind));
    let mut comparison = Comparison {
        rows: sample.assignment.rows_used(),
        sampled: !sample.is_whole,
        probes: kinds.map(|kind| Probe { kind, outcome: Outcome::Waiting }).collect(),
        forecast: None,
        learning_curve: None,
    };

    let (baseline, data) = rayon::join(
        || Baseline::of(sample, headline, task),
        || ProbeData::of(sample, features, &settings, seed, task),
    );
    let (baseline, mut data) = match (baseline, data) {
        (Ok(baseline), Ok(data)) => (baseline, data),
        (Err(error), _) | (_, Err(error)) => {
            let outcome = skipped(error)?;
            comparison.probes.iter_mut().for_each(|probe| probe.outcome = outcome.clone());
            update(&comparison);
            return Ok(comparison);
        }
    };
    if data.width() > ladder::LEAST_SCREENED {
        data.fisher_axes = baseline.projections(sample);
    }
    let measure = |held_out: &_| Arc::new(figures::measure(sample, &baseline.held_out, held_out));
    let to_beat = measure(&baseline.held_out);
    comparison.probes[0].outcome = Outcome::Done(Arc::clone(&to_beat));
    update(&comparison);

    let shared = Mutex::new((&mut comparison, &mut *update));
    let run_probes = || {
        ladder.par_iter().with_max_len(1).enumerate().try_for_each(|(position, rung)| {
            let outcome = match (rung.held_out)(&data) {
                Ok(held_out) => Outcome::Done(measure(&held_out)),
                Err(error) => skipped(error)?,
            };
            let (comparison, update) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            comparison.probes[position + 1].outcome = outcome;
            update(comparison);
            Ok(())
        })
    };
    let (probed, curve): (Result<()>, _) = rayon::join(run_probes, || learning::curve(&data, &baseline));
    probed?;
    task.check()?;

    comparison.learning_curve = Some(curve?);
    comparison.forecast = Some(forecast::of(&comparison.probes, &to_beat));
    update(&comparison);
    Ok(comparison)
}

/// The sample with its folds merged into [`MOST_FOLDS`], if it has more. A merged fold keeps its groups whole.
fn with_few_folds(mut sample: Sample, task: &Task) -> Result<Sample> {
    let Assignment { class, fold, classes, plan, independent, .. } = &sample.assignment;
    if plan.folds <= MOST_FOLDS {
        return Ok(sample);
    }
    let merge = |&fold: &Fold| match usize::from(fold) {
        fold if fold == plan.folds => MOST_FOLDS as Fold,
        fold if plan.forward_only => (fold * MOST_FOLDS / plan.folds) as Fold,
        fold => (fold % MOST_FOLDS) as Fold,
    };
    let merged = Assignment::new(
        class.clone(),
        fold.iter().map(merge).collect(),
        *classes,
        FoldPlan { folds: MOST_FOLDS, ..*plan },
    );
    let merged = Assignment { independent: independent.clone(), ..merged };
    // Folds that lie `MOST_FOLDS` apart share their versions of a learned score, but neighbouring periods do not.
    if plan.forward_only && !sample.versions.scored().is_empty() {
        return sample.relearned(merged, task);
    }
    sample.assignment = merged;
    Ok(sample)
}

fn skipped(error: ProbeError) -> Result<Outcome> {
    match error {
        ProbeError::Skip(reason) => Ok(Outcome::Skipped(reason)),
        ProbeError::Fatal(error) => Err(error),
    }
}
