//! Every fit that a plan needs, and the λ that each one chooses. No row is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::moments::FoldMoments;
use super::path::RidgePath;
use super::separation::{Separation, separation};
use super::spectrum::Spectrum;
use super::training::TrainingSet;
use super::{CONDITION_LIMIT, FitSettings};
use crate::matrix::{Assignment, FoldSet, RowSource, Split};
use crate::{Result, Task};

/// The λ of a wide table that has no split to choose by.
const WIDE_LAMBDA: f64 = 0.1;

/// The final fit's training set, which is factored in full.
#[derive(Debug, Clone)]
pub struct FinalFit {
    pub training: TrainingSet,
    pub spectrum: Spectrum,
}

#[derive(Debug, Clone)]
pub struct NestedFits {
    pub settings: FitSettings,
    pub final_fit: FinalFit,
    /// The final fit's folds.
    pub training: FoldSet,
    /// The splits behind the sweep.
    pub tuning: Vec<Split>,
    /// At each λ, out of fold.
    pub separation: Option<Vec<Separation>>,
    /// At each λ, on the training rows.
    pub training_separation: Vec<f64>,
    /// The final fit's λ, as a position in the settings.
    pub chosen: usize,
    /// The held-out splits, each with the λ that its training folds chose. Empty until [`NestedFits::nest`].
    pub nested: Vec<OuterFit>,
    paths: BTreeMap<FoldSet, RidgePath>,
}

/// A held-out split, with the λ that its training folds chose.
#[derive(Debug, Clone, Copy)]
pub struct OuterFit {
    pub split: Split,
    pub lambda: usize,
}

impl NestedFits {
    /// Every fit that the plan of `rows` needs.
    pub fn of(rows: &dyn RowSource, settings: &FitSettings, task: &Task) -> Result<Self> {
        Self::from_moments(&FoldMoments::of(rows, task)?, rows.assignment(), settings, task, |_| Ok(()))
    }

    /// The same from moments that are known. `preview` sees the weights and λ before the inner fits are made.
    pub fn from_moments(
        moments: &FoldMoments,
        assignment: &Assignment,
        settings: &FitSettings,
        task: &Task,
        preview: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let mut fits = Self::outer(moments, assignment, settings, task)?;
        preview(&fits)?;
        fits.nest(moments, assignment, task)?;
        Ok(fits)
    }

    /// These fits without the sweep, which makes scoring them several times cheaper.
    pub fn without_sweep(self) -> Self {
        Self { tuning: Vec::new(), ..self }
    }

    /// The final fit's λ.
    pub fn chosen_lambda(&self) -> f64 {
        self.lambda(self.chosen)
    }

    /// What the final fit's closeness must be multiplied by to be the log odds of rows that it has not seen.
    pub fn calibration(&self) -> f64 {
        self.separation.as_ref().map_or(1.0, |separation| separation[self.chosen].calibration)
    }

    /// The final fit and those of the sweep: enough for weights and λ, but not for held-out figures.
    pub fn outer(
        moments: &FoldMoments,
        assignment: &Assignment,
        settings: &FitSettings,
        task: &Task,
    ) -> Result<Self> {
        let (training, tuning) = (assignment.training(), assignment.tuning(assignment.training()));
        let fit_all = || -> Result<_> {
            let (marginals, training) = TrainingSet::reduced(moments, training, settings);
            let spectrum = training.spectrum(settings.reduction.components())?;
            Ok((
                RidgePath::from_spectrum(marginals, &training, &spectrum, &settings.lambdas),
                FinalFit { training, spectrum },
            ))
        };
        let sets = tuning.iter().map(|split| split.train).collect();
        let (final_fit, paths) =
            rayon::join(fit_all, || fit_each(sets, task, |set| RidgePath::fit(moments, set, settings, true)));
        let ((path, final_fit), mut paths) = (final_fit?, paths?);
        paths.insert(training, path);

        let (settings, training_separation, nested) = (settings.clone(), Vec::new(), Vec::new());
        let mut solved = Self {
            settings,
            final_fit,
            training,
            tuning,
            separation: None,
            training_separation,
            chosen: 0,
            nested,
            paths,
        };
        let own: Vec<_> = training.folds().map(|test| Split { train: training, test }).collect();
        let all = 0..solved.settings.lambdas.len();
        let separate = |splits| solved.separate(moments, splits, all.clone());
        let (own, held) = rayon::join(|| separate(&own), || separate(&solved.tuning));
        solved.training_separation = own.iter().flatten().map(|at| at.d_prime).collect();
        solved.chosen = solved.choose(training, held.as_deref(), 0);
        solved.separation = held;
        Ok(solved)
    }

    /// Lets each held-out split choose its own λ, by the splits inside its training folds.
    fn nest(&mut self, moments: &FoldMoments, assignment: &Assignment, task: &Task) -> Result<()> {
        let outer = assignment.outer();
        let inner = outer.iter().flat_map(|split| assignment.tuning(split.train)).map(|split| split.train);
        let sets = inner.filter(|set| !self.paths.contains_key(set)).collect();
        // Inner fits need only the λ that some outer fit may choose.
        let eligible = outer.iter().flat_map(|split| self.eligible(split.train));
        let (Some(first), Some(last)) = (eligible.clone().min(), eligible.max()) else { return Ok(()) };
        let settings =
            FitSettings { lambdas: self.settings.lambdas[first..=last].to_vec(), ..self.settings.clone() };
        let fit = |set| RidgePath::fit(moments, set, &settings, true).map(|path| path.into_inner(first));
        self.paths.extend(fit_each(sets, task, fit)?);
        let choose = |&split: &Split| {
            task.check()?;
            let separation = self.separate(moments, &assignment.tuning(split.train), first..last + 1);
            Ok(OuterFit { split, lambda: self.choose(split.train, separation.as_deref(), first) })
        };
        self.nested = outer.par_iter().map(choose).collect::<Result<_>>()?;
        Ok(())
    }

    /// Frees the inner fits, which only scoring needs.
    pub fn forget_inner(&mut self) {
        self.paths
            .retain(|&set, _| set == self.training || self.tuning.iter().any(|split| split.train == set));
    }

    pub fn path(&self, set: FoldSet) -> &RidgePath {
        &self.paths[&set]
    }

    pub fn final_path(&self) -> &RidgePath {
        self.path(self.training)
    }

    pub fn lambda(&self, at: usize) -> f64 {
        self.settings.lambdas[at]
    }

    fn separate(
        &self,
        moments: &FoldMoments,
        splits: &[Split],
        lambdas: Range<usize>,
    ) -> Option<Vec<Separation>> {
        let splits: Vec<_> = splits.iter().map(|split| (self.path(split.train), split.test)).collect();
        separation(moments, &splits, lambdas)
    }

    /// The candidates that are sound for this training set, or all of them if none is.
    fn eligible(&self, set: FoldSet) -> Vec<usize> {
        let candidates = (0..self.settings.lambdas.len()).filter(|&at| self.settings.candidates[at]);
        let sound = |&at: &usize| self.path(set).condition(self.lambda(at)) <= CONDITION_LIMIT;
        let any_sound = candidates.clone().any(|at| sound(&at));
        candidates.filter(|at| !any_sound || sound(at)).collect()
    }

    /// The smallest sound λ whose d′ is within 1% of the best. `separation` starts at position `first`.
    fn choose(&self, set: FoldSet, separation: Option<&[Separation]>, first: usize) -> usize {
        let eligible = self.eligible(set);
        let found = if let Some(separation) = separation {
            let best =
                eligible.iter().map(|&at| separation[at - first].d_prime).fold(f64::NEG_INFINITY, f64::max);
            eligible.iter().find(|&&at| separation[at - first].d_prime >= best - 0.01 * best.abs())
        } else {
            let path = self.path(set);
            let size = self.settings.reduction.components().unwrap_or(usize::MAX).min(path.features.len());
            let least = if size > path.marginals.freedom() { WIDE_LAMBDA * 0.999 } else { 0.0 };
            eligible.iter().find(|&&at| self.lambda(at) >= least)
        };
        found.or(eligible.last()).copied().unwrap_or(0)
    }
}

fn fit_each(
    sets: BTreeSet<FoldSet>,
    task: &Task,
    fit: impl Fn(FoldSet) -> Result<RidgePath> + Sync,
) -> Result<BTreeMap<FoldSet, RidgePath>> {
    let fit = |set| task.check().and_then(|()| Ok((set, fit(set)?)));
    Vec::from_iter(sets).into_par_iter().with_max_len(1).map(fit).collect()
}
