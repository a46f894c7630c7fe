//! Every fit that nested cross-validation needs, and the λ that each one chooses. No row is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::inner::{Variant, inner_splits};
use super::krylov::{self, Purpose};
use super::moments::FoldMoments;
use super::path::RidgePath;
use super::reduction::reduced;
use super::separation::{Separation, TestedPath, separation};
use super::settings::{CONDITION_LIMIT, FitSettings, LambdaIndex, WIDE_LAMBDA};
use super::sketch;
use super::spectrum::Spectrum;
use super::training::{Marginals, TrainingSet};
use crate::linear::products_at_once;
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
#[derive(Debug, Clone)]
pub struct OuterFit {
    pub split: Split,
    pub lambda: LambdaIndex,
    /// The splits inside its training folds, by which it chooses λ and its threshold.
    pub(super) inner: Vec<Split>,
    /// What it and its inner fits are trained on.
    pub(super) variant: Variant,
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
    /// The final fit and those of the sweep, which the held-out fits are among.
    paths: BTreeMap<FoldSet, RidgePath>,
    variants: BTreeMap<FoldSet, Variant>,
    inner_paths: BTreeMap<(Variant, FoldSet), RidgePath>,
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
        let variants = Variant::of_each(moments, assignment, settings, task)?;
        let fit_split = |&Split { train, test }: &Split| {
            task.check()?;
            Ok((
                train,
                fit(Purpose::Reported, &moments.for_test_fold(test), train, variants[&train], settings)?,
            ))
        };
        let (last, paths) = rayon::join(
            || fit_final(moments, training, variants[&training], settings),
            || fit_each(&tuning, |split| split.train, moments, fit_split),
        );
        let ((path, final_fit), mut paths) = (last?, BTreeMap::from_iter(paths?));
        paths.insert(training, path);
        let mut fits = Self { tuning, paths, variants, ..Self::without_folds(settings, training, final_fit) };

        let on_own_rows: Vec<_> = training.folds().map(|test| Split { train: training, test }).collect();
        let separate =
            |splits| fits.separate(moments, splits, |set| fits.path(set), 0..settings.lambdas.len());
        let (own, out_of_fold) = rayon::join(|| separate(&on_own_rows), || separate(&fits.tuning));
        fits.training_separation = own.iter().flatten().map(|separation| separation.d_prime).collect();
        fits.chosen = fits.choose(training, out_of_fold.as_deref());
        fits.separation = out_of_fold;
        Ok(fits)
    }

    /// The final fit alone, perhaps rough, at the first λ from `lambda` on. `None` unless it is much quicker than [`Self::outer`].
    pub fn sketch(
        moments: &FoldMoments,
        assignment: &Assignment,
        settings: &FitSettings,
        lambda: f64,
    ) -> Option<Self> {
        if !sketch::is_worthwhile(moments, assignment, settings) {
            return None;
        }
        let candidates = settings.indices().filter(|&at| settings.candidates[at]);
        let chosen = candidates.clone().find(|&at| settings.lambdas[at] >= lambda).or(candidates.last())?;
        let training = assignment.training();
        let early = if assignment.classes <= sketch::MOST_CLASSES {
            sketch::fit(moments, Marginals::of(moments, training), &settings.lambdas)
        } else {
            fit_final(moments, training, Variant::default(), settings)
        };
        let (path, final_fit) = early.ok()?;
        Some(Self {
            chosen,
            paths: [(training, path)].into(),
            ..Self::without_folds(settings, training, final_fit)
        })
    }

    fn without_folds(settings: &FitSettings, training: FoldSet, final_fit: FinalFit) -> Self {
        Self {
            settings: settings.clone(),
            final_fit,
            training,
            tuning: Vec::new(),
            separation: None,
            training_separation: Vec::new(),
            chosen: LambdaIndex::SMALLEST,
            nested: Vec::new(),
            paths: BTreeMap::new(),
            variants: BTreeMap::new(),
            inner_paths: BTreeMap::new(),
        }
    }

    /// Lets each held-out split choose its own λ, by the splits inside its training folds.
    fn nest(&mut self, moments: &FoldMoments, assignment: &Assignment, task: &Task) -> Result<()> {
        let unchosen = |split: Split| OuterFit {
            split,
            lambda: LambdaIndex::SMALLEST,
            inner: inner_splits(assignment, split),
            variant: self.variants[&split.train],
        };
        let mut nested: Vec<OuterFit> = assignment.outer().into_iter().map(unchosen).collect();

        // Inner fits need only the λ that some outer fit may choose.
        let eligible = nested.iter().flat_map(|outer| self.eligible(outer.split.train));
        let (Some(first), Some(last)) = (eligible.clone().min(), eligible.max()) else { return Ok(()) };
        let needed = first.get()..last.get() + 1;
        let settings =
            FitSettings { lambdas: self.settings.lambdas[needed.clone()].to_vec(), ..self.settings.clone() };

        // Outer fits of one variant share their inner fits. One variant's moments are held at a time.
        for variant in nested.iter().map(|outer| outer.variant).collect::<BTreeSet<_>>() {
            let moments = variant.moments(moments);
            let mut alike: Vec<&mut OuterFit> =
                nested.iter_mut().filter(|outer| outer.variant == variant).collect();
            let sets: BTreeSet<_> =
                alike.iter().flat_map(|outer| &outer.inner).map(|split| split.train).collect();
            let new: Vec<_> =
                sets.into_iter().filter(|set| self.variants.get(set) != Some(&variant)).collect();
            let fit_inner = |&set: &FoldSet| {
                task.check()?;
                Ok((
                    (variant, set),
                    fit(Purpose::Inner, &moments, set, variant, &settings)?.into_inner(first),
                ))
            };
            self.inner_paths.extend(fit_each(&new, |&set| set, &moments, fit_inner)?);

            alike.sort_by_key(|outer| outer.inner.first().map(|split| split.train));
            alike.par_chunk_by_mut(|a, b| a.inner == b.inner).try_for_each(|sharing| {
                let path = |set| self.variant_path(variant, set);
                let separation = self.separate(&moments, &sharing[0].inner, path, needed.clone());
                for outer in sharing {
                    outer.lambda = self.choose(outer.split.train, separation.as_deref());
                }
                task.check()
            })?;
        }
        self.nested = nested;
        // Only two classes have thresholds, for which the inner fits score rows.
        if assignment.classes > 2 {
            self.forget_inner();
        }
        Ok(())
    }

    /// These fits without the sweep, which makes scoring them several times cheaper.
    pub fn without_sweep(self) -> Self {
        Self { tuning: Vec::new(), ..self }
    }

    /// Frees the inner fits, which only scoring needs.
    pub fn forget_inner(&mut self) {
        self.inner_paths.clear();
    }

    /// The final fit, or one of the sweep's.
    pub fn path(&self, set: FoldSet) -> &RidgePath {
        &self.paths[&set]
    }

    /// An inner fit, or the outer one that serves as it.
    pub(super) fn variant_path(&self, variant: Variant, set: FoldSet) -> &RidgePath {
        self.inner_paths.get(&(variant, set)).unwrap_or_else(|| self.path(set))
    }

    /// What [`NestedFits::path`] was trained on.
    pub(super) fn variant(&self, set: FoldSet) -> Variant {
        self.variants[&set]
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

    fn separate<'a>(
        &self,
        moments: &FoldMoments,
        splits: &[Split],
        path: impl Fn(FoldSet) -> &'a RidgePath + Sync,
        lambdas: Range<usize>,
    ) -> Option<Vec<Separation>> {
        let tested = |split: &Split| TestedPath { path: path(split.train), fold: &moments.folds[split.test] };
        separation(&splits.iter().map(tested).collect::<Vec<_>>(), lambdas)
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

/// Fits side by side, unless Lanczos's method does better when the threads share each matrix.
fn fit_each<Set: Sync, Fit: Send>(
    sets: &[Set],
    folds_of: impl Fn(&Set) -> FoldSet,
    moments: &FoldMoments,
    fit: impl Fn(&Set) -> Result<Fit> + Sync,
) -> Result<Vec<Fit>> {
    let (side, classes) = (moments.features(), moments.folds[0].counts.len());
    let rows = |set: &Set| folds_of(set).folds().flat_map(|fold| &moments.folds[fold].counts).sum::<usize>();
    let by_lanczos = krylov::suits(side, classes - 1) && sets.iter().all(|set| rows(set) > side);
    let in_turn = if by_lanczos { sets.len().div_ceil(products_at_once(side)).max(1) } else { 1 };
    let runs = sets.par_chunks(in_turn).with_max_len(1);
    // On a thread of the pool, handing out a product takes no system call.
    rayon::scope(|_| runs.flat_map_iter(|run| run.iter().map(&fit)).collect())
}

fn fit_final(
    moments: &FoldMoments,
    set: FoldSet,
    variant: Variant,
    settings: &FitSettings,
) -> Result<(RidgePath, FinalFit)> {
    let marginals = Marginals::of(moments, set);
    let training = reduced(moments, &marginals, &settings.reduction, variant.kept);
    let spectrum = training.spectrum(settings.reduction.components())?;
    let path = RidgePath::from_spectrum(marginals, &training, &spectrum, &settings.lambdas);
    Ok((path, FinalFit { training, spectrum }))
}

fn fit(
    purpose: Purpose,
    moments: &FoldMoments,
    set: FoldSet,
    variant: Variant,
    settings: &FitSettings,
) -> Result<RidgePath> {
    let marginals = Marginals::of(moments, set);
    let training = reduced(moments, &marginals, &settings.reduction, variant.kept);
    RidgePath::fit_for(purpose, marginals, training, &settings.lambdas, settings.reduction.components())
}
