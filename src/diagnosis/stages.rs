//! The work that follows the first answer.

use std::sync::Arc;

use rayon::prelude::*;

use super::result::{Diagnosis, Stage};
use super::session::Session;
use super::{classes, findings, odd_rows, permutation, remedies, segments, selection};
use crate::matrix::{EXACT_ROWS, RowSource, Sample};
use crate::probes::{self, Comparison};
use crate::{Result, Task};

/// What a stage found, ready to be stored in the diagnosis.
type Change = Box<dyn FnOnce(&mut Diagnosis) + Send>;

impl Stage {
    /// Views are quick and only read the diagnosis, so they run side by side and are published together.
    fn is_view(self) -> bool {
        !matches!(self, Self::Findings | Self::Permutation | Self::Models)
    }
}

impl Session {
    /// Runs the pending stages, calling `update` as their figures come in.
    pub fn complete(
        &self,
        diagnosis: &mut Diagnosis,
        task: &Task,
        update: &mut (dyn FnMut(&Diagnosis) + Send),
    ) -> Result<()> {
        for batch in Stage::ALL.chunk_by(|a, b| a.is_view() && b.is_view()) {
            let due: Vec<Stage> =
                batch.iter().copied().filter(|stage| diagnosis.pending.contains(stage)).collect();
            match due[..] {
                [] => continue,
                [Stage::Findings] => findings::examine(self, diagnosis, task)?,
                [Stage::Models] => compare(diagnosis, task, update)?,
                _ => {
                    diagnosis.fitted.sample()?;
                    let changes = due.par_iter().map(|&stage| explore(stage, diagnosis, task));
                    changes.collect::<Result<Vec<_>>>()?.into_iter().for_each(|change| change(diagnosis));
                }
            }
            diagnosis.pending.retain(|stage| !due.contains(stage));
            let forecast = diagnosis.comparison.as_ref().and_then(|comparison| comparison.forecast.as_ref());
            diagnosis.verdict.bigger_model = forecast.map(|forecast| forecast.answer);
            update(diagnosis);
        }
        Ok(())
    }
}

fn explore(stage: Stage, diagnosis: &Diagnosis, task: &Task) -> Result<Change> {
    fn change<T: Send + 'static>(found: T, store: fn(&mut Diagnosis, T)) -> Change {
        Box::new(move |diagnosis| store(diagnosis, found))
    }
    task.check()?;
    let (fitted, spec) = (&*diagnosis.fitted, &diagnosis.spec);
    Ok(match stage {
        Stage::Classes => change(classes::view(fitted)?, |diagnosis, (view, projection)| {
            diagnosis.classes = Some(Arc::new(view));
            diagnosis.projection.get_or_insert(Arc::new(projection));
        }),
        Stage::Segments => change(segments::split(fitted, spec.by.as_deref())?, |diagnosis, found| {
            diagnosis.segments = found
        }),
        Stage::Rows => {
            change(odd_rows::view(diagnosis)?, |diagnosis, view| diagnosis.rows = Some(Arc::new(view)))
        }
        Stage::Selection => {
            change(selection::curve(diagnosis, task)?, |diagnosis, found| diagnosis.selection = found)
        }
        Stage::Remedies => change(remedies::compare(fitted, task)?, |diagnosis, found| {
            diagnosis.conditioning.remedies = found
        }),
        Stage::Permutation => {
            change(permutation::test(fitted, spec.permutations, task)?, |diagnosis, found| {
                diagnosis.permutation = found
            })
        }
        Stage::Findings | Stage::Models => Box::new(|_| ()),
    })
}

fn compare(
    diagnosis: &mut Diagnosis,
    task: &Task,
    update: &mut (dyn FnMut(&Diagnosis) + Send),
) -> Result<()> {
    let fitted = diagnosis.fitted.clone();
    if diagnosis.held_out.is_none() {
        return Ok(());
    }
    let sample = Sample::of(&fitted.dataset, EXACT_ROWS, fitted.seed)?;
    let sample = match sample.copies() {
        copies if copies.is_empty() => sample,
        // If all that is held out is copies, there is nothing to compare on.
        copies => match sample.without(&copies)? {
            Some(originals) => originals,
            None => return Ok(()),
        },
    };
    let mut show = |comparison: &Comparison| {
        diagnosis.comparison = Some(comparison.clone());
        update(diagnosis);
    };
    let headline = probes::Headline {
        assignment: fitted.dataset.assignment(),
        fits: &fitted.fits,
        scores: &fitted.scores,
    };
    let comparison =
        probes::compare(sample, &fitted.dataset.features, headline, fitted.seed, task, &mut show)?;
    findings::add_nonlinear(diagnosis, &comparison);
    diagnosis.comparison = Some(comparison);
    Ok(())
}
