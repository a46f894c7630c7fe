//! Quick fits of other classifiers, which tell whether a bigger model would help.
//!
//! Each probe in `ladder` turns the shared `ProbeData` into `HeldOutScores`. `figures` measures those against
//! Fisher's on the same rows, and `forecast` reads the gains.

mod bins;
mod column_rule;
mod data;
mod discriminant;
mod figures;
mod forecast;
mod held_out;
mod ladder;
mod learning;
mod result;
mod skip;
mod split;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

pub(crate) use self::column_rule::column_rule;
use self::data::ProbeData;
use self::figures::Baseline;
pub use self::result::*;
use self::skip::ProbeError;
pub use self::skip::SkipReason;
use crate::fisher::FitSettings;
use crate::matrix::{Features, Sample};
use crate::{Result, Task};

/// Fits every probe on the sample's own folds. `update` sees the comparison so far as each one finishes.
pub(crate) fn compare(
    sample: &Sample,
    features: &Features,
    fisher: &FitSettings,
    seed: u64,
    task: &Task,
    update: &mut (dyn FnMut(&Comparison) + Send),
) -> Result<Comparison> {
    let settings = discriminant::balanced(fisher);
    let ladder = ladder::probes_for(sample.assignment.classes);
    let kinds = [ProbeKind::Fisher].into_iter().chain(ladder.iter().map(|rung| rung.kind));
    let mut comparison = Comparison {
        rows: sample.assignment.rows_used(),
        sampled: !sample.is_whole,
        probes: kinds.map(|kind| Probe { kind, outcome: Outcome::Waiting }).collect(),
        forecast: None,
        learning_curve: None,
    };

    let (baseline, data) = rayon::join(
        || Baseline::of(sample, &settings, task),
        || ProbeData::of(sample, features, &settings, seed, task),
    );
    let baseline = match baseline {
        Ok(baseline) => baseline,
        Err(error) => {
            let outcome = skipped(error)?;
            comparison.probes.iter_mut().for_each(|probe| probe.outcome = outcome.clone());
            update(&comparison);
            return Ok(comparison);
        }
    };
    let (data, to_beat) = (data?, Arc::new(baseline.measure(&baseline.held_out)));
    comparison.probes[0].outcome = Outcome::Done(Arc::clone(&to_beat));
    update(&comparison);

    let shared = Mutex::new((&mut comparison, &mut *update));
    let run_probes = || {
        ladder.par_iter().with_max_len(1).enumerate().try_for_each(|(position, rung)| {
            let outcome = match (rung.held_out)(&data) {
                Ok(held_out) => Outcome::Done(Arc::new(baseline.measure(&held_out))),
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

fn skipped(error: ProbeError) -> Result<Outcome> {
    match error {
        ProbeError::Skip(reason) => Ok(Outcome::Skipped(reason)),
        ProbeError::Fatal(error) => Err(error),
    }
}
