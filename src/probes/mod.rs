//! The other classifiers, which tell whether a bigger model would help.
//!
//! Each probe is a `Classifier` that turns the shared `Bench` into held-out predictions. `figures` measures
//! those against Fisher's on the same rows, and `forecast` reads the gains.

mod bench;
mod bins;
mod engine;
mod figures;
mod forecast;
mod held;
mod ladder;
mod learning;
mod result;
#[cfg(test)]
mod tests;
mod trial;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use self::bench::Bench;
use self::figures::Baseline;
pub use self::result::*;
use crate::matrix::{Features, Sample};
use crate::{Error, Result, Task, fisher};

/// Fits every probe on the sample's own folds. `update` sees the comparison so far as each one finishes.
pub fn compare(
    sample: &Sample,
    features: &Features,
    fisher: &fisher::FitSettings,
    seed: u64,
    task: &Task,
    update: &mut (dyn FnMut(&Comparison) + Send),
) -> Result<Comparison> {
    let settings = engine::balanced(fisher);
    let ladder = ladder::ladder(sample.assignment.classes, &settings);
    let kinds = [ProbeKind::Fisher].into_iter().chain(ladder.iter().map(|probe| probe.kind()));
    let mut comparison = Comparison {
        rows: sample.assignment.rows_used(),
        sampled: !sample.is_whole,
        probes: kinds.map(|kind| Probe { kind, outcome: Outcome::Waiting }).collect(),
        forecast: None,
        learning_curve: None,
    };

    let (baseline, bench) =
        rayon::join(|| Baseline::of(sample, &settings, task), || Bench::of(sample, features, seed, task));
    let (baseline, bench) = match (baseline, bench) {
        (Ok(baseline), Ok(bench)) => (baseline, bench),
        (Err(error), _) | (_, Err(error)) => {
            let skipped = outcome(Err(error))?;
            comparison.probes.iter_mut().for_each(|probe| probe.outcome = skipped.clone());
            update(&comparison);
            return Ok(comparison);
        }
    };
    let to_beat = Arc::new(baseline.measure(&baseline.held));
    comparison.probes[0].outcome = Outcome::Done(Arc::clone(&to_beat));
    update(&comparison);

    let shared = Mutex::new((&mut comparison, &mut *update));
    let run_probes = || {
        ladder.par_iter().with_max_len(1).enumerate().try_for_each(|(rung, probe)| {
            let outcome = outcome(probe.held_out(&bench).map(|held| baseline.measure(&held)))?;
            let (comparison, update) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            comparison.probes[rung + 1].outcome = outcome;
            update(comparison);
            Ok(())
        })
    };
    let (probed, curve): (Result<()>, _) =
        rayon::join(run_probes, || learning::curve(&bench, &baseline, &settings));
    probed?;
    task.check()?;

    comparison.learning_curve = curve.ok();
    comparison.forecast = Some(forecast::of(&comparison.probes, &to_beat));
    update(&comparison);
    Ok(comparison)
}

/// Only cancelling stops the others.
fn outcome(figures: Result<ProbeFigures>) -> Result<Outcome> {
    match figures {
        Ok(figures) => Ok(Outcome::Done(Arc::new(figures))),
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => Ok(Outcome::Skipped(error.to_string())),
    }
}
