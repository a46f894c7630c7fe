//! The work that follows the first answer.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::result::{Diagnosis, Stage};
use super::session::Session;
use super::{classes, findings, markers, odd_rows, permutation, refits, remedies, segments, selection};
use crate::matrix::RowSource;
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
                [Stage::Models] => {
                    compare(diagnosis, task, update)?;
                    diagnosis.repeats = refits::repeats(self, diagnosis, task)?;
                }
                _ => {
                    diagnosis.fitted.sample()?;
                    let changes = due.par_iter().map(|&stage| explore(self, stage, diagnosis, task));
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

fn explore(session: &Session, stage: Stage, diagnosis: &Diagnosis, task: &Task) -> Result<Change> {
    task.check()?;
    let (fitted, spec) = (&*diagnosis.fitted, &diagnosis.spec);
    Ok(match stage {
        Stage::Classes => {
            let (view, projection) = classes::view(fitted)?;
            let (calibration, markers) = (fitted.calibration_bins()?, markers::find(fitted)?);
            Box::new(|diagnosis| {
                diagnosis.classes = Some(Arc::new(view));
                diagnosis.projection.get_or_insert(Arc::new(projection));
                diagnosis.calibration = calibration;
                diagnosis.markers = markers;
            })
        }
        Stage::Segments => {
            let segments = segments::split(fitted, spec.by.as_deref())?;
            Box::new(|diagnosis| diagnosis.segments = segments)
        }
        Stage::Rows => {
            let rows = odd_rows::view(diagnosis)?;
            // Learned scores are cross-fitted in the fit, but the saved model scores its training rows directly.
            let as_saved = if fitted.dataset.versions().scored().is_empty() {
                fitted.scores.training_confusion.clone()
            } else {
                fitted.scores.final_confusion(&fitted.dataset.as_saved(), &fitted.fits, task)?
            };
            Box::new(|diagnosis| {
                diagnosis.rows = Some(Arc::new(rows));
                diagnosis.fit.training_confusion = as_saved;
            })
        }
        Stage::Selection => {
            let (selection, vectors) =
                (selection::curve(diagnosis, task)?, refits::vectors(session, diagnosis, task)?);
            Box::new(|diagnosis| (diagnosis.selection, diagnosis.vectors) = (selection, vectors))
        }
        Stage::Remedies => {
            let remedies = remedies::compare(fitted, task)?;
            Box::new(|diagnosis| diagnosis.conditioning.remedies = remedies)
        }
        Stage::Permutation => {
            let permutation = permutation::test(fitted, spec.permutations, task)?;
            Box::new(move |diagnosis| diagnosis.permutation = permutation)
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
    let mut show = |comparison: &Comparison| {
        diagnosis.comparison = Some(comparison.clone());
        update(diagnosis);
    };
    let dataset = &fitted.dataset;
    let contest = probes::Contest {
        table: dataset,
        features: &dataset.features,
        headline: probes::ScoredFits {
            assignment: dataset.assignment(),
            fits: &fitted.fits,
            scores: &fitted.scores,
        },
        seed: fitted.seed,
        budget: Session::budget_beside(&fitted)?,
    };
    // If all that is held out is copies, there is nothing to compare on.
    let originals =
        |sample| Ok(dataset.cohort.without_parted_copies(Cow::Owned(sample))?.map(Cow::into_owned));
    if let Some(comparison) = probes::compare(contest, originals, task, &mut show)? {
        findings::add_nonlinear(diagnosis, &comparison);
        diagnosis.comparison = Some(comparison);
    }
    Ok(())
}
