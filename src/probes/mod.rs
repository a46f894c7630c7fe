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
mod footprint;
mod forecast;
mod gains;
mod held_out;
mod ladder;
mod learning;
mod level_sets;
mod points;
mod refold;
mod result;
mod screening;
mod skip;
mod split;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use self::baseline::Baseline;
pub(crate) use self::column_rule::column_rule;
use self::data::ProbeData;
use self::footprint::Footprint;
pub(crate) use self::held_out::ScoredFits;
pub use self::result::*;
use self::skip::ProbeError;
pub use self::skip::SkipReason;

use crate::budget::Budget;
use crate::matrix::{Features, RowSource, Sample};
use crate::{Error, Result, Task};

/// A Fisher fit with more rows and more features than this takes too long to be repeated for a probe.
const LARGEST_QUICK_FIT: usize = 800;

/// The table to run the probes on, with the fit that they try to beat.
#[derive(Clone, Copy)]
pub(crate) struct Contest<'a> {
    pub table: &'a dyn RowSource,
    pub features: &'a Features,
    pub headline: ScoredFits<'a>,
    pub seed: u64,
    /// What is left of the memory budget beside that fit.
    pub budget: Budget,
}

type Update<'a> = &'a mut (dyn FnMut(&Comparison) + Send);

/// Refuses a budget that could not hold one probe at a time.
pub(crate) fn check_room(table: &dyn RowSource, budget: Budget) -> Result<()> {
    Footprint::of(table).threads(budget).map(drop)
}

/// Fits every probe on a sample of the table, of which `usable` keeps the rows to compare on, if there are any.
/// `update` sees the comparison so far as each probe finishes.
pub(crate) fn compare(
    contest: Contest<'_>,
    usable: impl FnOnce(Sample) -> Result<Option<Sample>>,
    task: &Task,
    update: Update<'_>,
) -> Result<Option<Comparison>> {
    let threads = Footprint::of(contest.table).threads(contest.budget)?;
    let sample = Sample::of(contest.table, footprint::sample_size(contest.table), contest.seed)?;
    let Some(sample) = usable(sample)? else { return Ok(None) };
    let run = || run_ladder(contest, sample, task, update).map(Some);
    if threads >= rayon::current_num_threads() {
        return run();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::Fault(format!("the probes' threads did not start: {error}")))?.install(run)
}

fn run_ladder(contest: Contest<'_>, sample: Sample, task: &Task, update: Update<'_>) -> Result<Comparison> {
    let Contest { features, headline, seed, .. } = contest;
    let single_split = refold::single_split(&sample.assignment, sample.x.ncols());
    let single_split_rows = single_split.as_ref().map(|split| split.counts[split.plan.folds].iter().sum());
    let settings = baseline::balanced(&headline.fits.settings);
    let ladder = ladder::probes_for(&sample, &settings);
    let sample = &match single_split {
        Some(split) => refold::with_single_split(sample, split),
        None => refold::with_few_folds(sample, task)?,
    };
    let kinds = [ProbeKind::Fisher].into_iter().chain(ladder.iter().map(|rung| rung.kind));
    let mut comparison = Comparison {
        rows: sample.assignment.rows_used(),
        sampled: !sample.is_whole,
        single_split_rows,
        probes: kinds.map(|kind| Probe { kind, outcome: Outcome::Waiting }).collect(),
        ..Comparison::default()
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
    comparison.forecast = forecast::of(&comparison.probes, &to_beat);
    update(&comparison);
    Ok(comparison)
}

fn skipped(error: ProbeError) -> Result<Outcome> {
    match error {
        ProbeError::Skip(reason) => Ok(Outcome::Skipped(reason)),
        ProbeError::Fatal(error) => Err(error),
    }
}
