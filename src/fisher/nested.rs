//! Every fit that nested cross-validation needs, and the λ that each one chooses. No row is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::moments::FoldMoments;
use super::path::RidgePath;
use super::selection::selected;
use super::separation::{Separation, separation};
use super::settings::{CONDITION_LIMIT, FitSettings, LambdaIndex, WIDE_LAMBDA};
use super::spectrum::Spectrum;
use super::training::{Marginals, TrainingSet};
use crate::matrix::{Assignment, FoldSet, RowSource, Split};
use crate::{Result, Task};

/// A λ whose d′ is within this share of the best is as good, and the smallest such λ is chosen.
const AS_GOOD: f64 = 0.01;

/// The final fit's training set, which is factored in full.
#[derive(Debug, Clone)]
pub struct FinalFit {
    pub training: TrainingSet,
    pub spectrum: Spectrum,
}

/// A held-out split, with the λ that its training folds chose.
#[derive(Debug, Clone, Copy)]
pub struct OuterFit {
    pub split: Split,
    pub lambda: LambdaIndex,
}

#[derive(Debug, Clone)]
pub struct NestedFits {
    pub settings: FitSettings,
    pub final_fit: FinalFit,
    /// The final fit's folds.
    pub training: FoldSet,
    /// The splits behind the sweep, by which the final fit chooses its λ.
    pub tuning: Vec<Split>,
    /// At each λ, out of fold.
    pub separation: Option<Vec<Separation>>,
    /// d′ at each λ, on the training rows.
    pub training_separation: Vec<f64>,
    /// The final fit's λ.
    pub chosen: LambdaIndex,
    /// The fits that give the held-out figures.
    pub nested: Vec<OuterFit>,
    paths: BTreeMap<FoldSet, RidgePath>,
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

    /// The final fit and those of the sweep: enough for weights and λ, but not for held-out figures.
    pub fn outer(
        moments: &FoldMoments,
        assignment: &Assignment,
        settings: &FitSettings,
        task: &Task,
    ) -> Result<Self> {
        let (training, tuning) = (assignment.training(), assignment.tuning(assignment.training()));
        let sets = tuning.iter().map(|split| split.train).collect();
        let (last, paths) = rayon::join(
            || fit_final(moments, training, settings),
            || fit_each(moments, sets, settings, task, |path| path),
        );
        let ((path, final_fit), mut paths) = (last?, paths?);
        paths.insert(training, path);
        let mut fits = Self {
            settings: settings.clone(),
            final_fit,
            training,
            tuning,
            separation: None,
            training_separation: Vec::new(),
            chosen: LambdaIndex::SMALLEST,
            nested: Vec::new(),
            paths,
        };

        let on_own_rows: Vec<_> = training.folds().map(|test| Split { train: training, test }).collect();
        let separate = |splits| fits.separate(moments, splits, 0..settings.lambdas.len());
        let (own, out_of_fold) = rayon::join(|| separate(&on_own_rows), || separate(&fits.tuning));
        fits.training_separation = own.iter().flatten().map(|separation| separation.d_prime).collect();
        fits.chosen = fits.choose(training, out_of_fold.as_deref());
        fits.separation = out_of_fold;
        Ok(fits)
    }

    /// Lets each held-out split choose its own λ, by the splits inside its training folds.
    fn nest(&mut self, moments: &FoldMoments, assignment: &Assignment, task: &Task) -> Result<()> {
        let outer = assignment.outer();
        let inner = outer.iter().flat_map(|split| assignment.tuning(split.train)).map(|split| split.train);
        let sets = inner.filter(|set| !self.paths.contains_key(set)).collect();

        // Inner fits need only the λ that some outer fit may choose.
        let eligible = outer.iter().flat_map(|split| self.eligible(split.train));
        let (Some(first), Some(last)) = (eligible.clone().min(), eligible.max()) else { return Ok(()) };
        let needed = first.get()..last.get() + 1;
        let settings =
            FitSettings { lambdas: self.settings.lambdas[needed.clone()].to_vec(), ..self.settings.clone() };
        self.paths.extend(fit_each(moments, sets, &settings, task, |path| path.into_inner(first))?);

        let choose = |&split: &Split| {
            task.check()?;
            let separation = self.separate(moments, &assignment.tuning(split.train), needed.clone());
            Ok(OuterFit { split, lambda: self.choose(split.train, separation.as_deref()) })
        };
        self.nested = outer.par_iter().map(choose).collect::<Result<_>>()?;
        Ok(())
    }

    /// These fits without the sweep, which makes scoring them several times cheaper.
    pub fn without_sweep(self) -> Self {
        Self { tuning: Vec::new(), ..self }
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

    pub fn lambda(&self, index: LambdaIndex) -> f64 {
        self.settings.lambdas[index]
    }

    /// The final fit's λ.
    pub fn chosen_lambda(&self) -> f64 {
        self.lambda(self.chosen)
    }

    /// Whether a training set's Σ + λI has a condition number that can be trusted.
    pub fn is_sound(&self, set: FoldSet, lambda: LambdaIndex) -> bool {
        self.path(set).condition(self.lambda(lambda)) <= CONDITION_LIMIT
    }

    /// What the final fit's closeness must be multiplied by to be the log odds of rows that it has not seen.
    pub fn calibration(&self) -> f64 {
        self.separation.as_ref().map_or(1.0, |separation| separation[self.chosen].calibration)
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
    fn eligible(&self, set: FoldSet) -> Vec<LambdaIndex> {
        let candidates = self.settings.indices().filter(|&lambda| self.settings.candidates[lambda]);
        let sound: Vec<_> = candidates.clone().filter(|&lambda| self.is_sound(set, lambda)).collect();
        if sound.is_empty() { candidates.collect() } else { sound }
    }

    /// The smallest eligible λ whose d′ is as good as the best.
    fn choose(&self, set: FoldSet, separation: Option<&[Separation]>) -> LambdaIndex {
        let eligible = self.eligible(set);
        let found = if let Some(separation) = separation {
            let mut measured = separation.iter().filter(|own| eligible.contains(&own.lambda));
            let best = measured.clone().map(|own| own.d_prime).fold(f64::NEG_INFINITY, f64::max);
            measured.find(|own| own.d_prime >= best - AS_GOOD * best.abs()).map(|own| own.lambda)
        } else {
            let path = self.path(set);
            let size = self.settings.reduction.components().unwrap_or(usize::MAX).min(path.features.len());
            // The grid's powers of ten are not exact, so leave room for rounding.
            let least = if size > path.marginals.freedom() { WIDE_LAMBDA * 0.999 } else { 0.0 };
            eligible.iter().copied().find(|&lambda| self.lambda(lambda) >= least)
        };
        found.or(eligible.last().copied()).unwrap_or(LambdaIndex::SMALLEST)
    }
}

fn fit_final(moments: &FoldMoments, set: FoldSet, settings: &FitSettings) -> Result<(RidgePath, FinalFit)> {
    let marginals = Marginals::of(moments, set);
    let training = selected(moments, &marginals, &settings.reduction);
    let spectrum = training.spectrum(settings.reduction.components())?;
    let path = RidgePath::from_spectrum(marginals, &training, &spectrum, &settings.lambdas);
    Ok((path, FinalFit { training, spectrum }))
}

/// The path of each training set, as `finish` leaves it.
fn fit_each(
    moments: &FoldMoments,
    sets: BTreeSet<FoldSet>,
    settings: &FitSettings,
    task: &Task,
    finish: impl Fn(RidgePath) -> RidgePath + Sync,
) -> Result<BTreeMap<FoldSet, RidgePath>> {
    let fit = |set| {
        task.check()?;
        let marginals = Marginals::of(moments, set);
        let training = selected(moments, &marginals, &settings.reduction);
        let path = RidgePath::fit(marginals, training, &settings.lambdas, settings.reduction.components())?;
        Ok((set, finish(path)))
    };
    Vec::from_iter(sets).into_par_iter().with_max_len(1).map(fit).collect()
}
