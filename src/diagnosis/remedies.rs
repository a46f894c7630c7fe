//! Three ways to mend a matrix, side by side: ridge, the pseudo-inverse, and PCA first.

use rayon::prelude::*;

use super::explored::ConditioningRemedy;
use super::fitted::{Fitted, QuickFigures};
use crate::fisher::{CONDITION_LIMIT, FitSettings, NestedFits, Reduction, RidgePath, assess};
use crate::matrix::Split;
use crate::spec::{Priors, Remedy};
use crate::text::{counted, number};
use crate::{Result, Task};

/// A sound matrix with more features than this is not worth five more eigendecompositions.
const CHEAP_FEATURES: usize = 100;
const VARIANCE_KEPT: f64 = 0.95;
const MOST_COMPONENTS_WHEN_WIDE: usize = 10;

/// The position of the λ in use if it is sound and above 0, or else of the smallest that is.
pub(super) fn mending_lambda(fits: &NestedFits) -> usize {
    let mends = |&at: &usize| {
        fits.lambda(at) > 0.0 && fits.final_path().condition(fits.lambda(at)) <= CONDITION_LIMIT
    };
    std::iter::once(fits.chosen).chain(0..fits.settings.lambdas.len()).find(mends).unwrap_or(fits.chosen)
}

/// Enough components for most of the variance, and few enough for the rows.
pub(super) fn components(fits: &NestedFits) -> usize {
    let (values, training) = (&fits.final_fit.spectrum.values, &fits.final_fit.training);
    let wanted = VARIANCE_KEPT * values.iter().sum::<f64>();
    let before_each = values.iter().scan(0.0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
    let enough = before_each.take_while(|&sum| sum < wanted).count();
    let most = if training.is_wide() { MOST_COMPONENTS_WHEN_WIDE } else { usize::MAX };
    enough.min(most).min(training.freedom / 3).max(1)
}

pub(super) fn compare(fitted: &Fitted, task: &Task) -> Result<Vec<ConditioningRemedy>> {
    let fits = fitted.unreduced(task)?;
    let (spectrum, folds) = (&fits.final_fit.spectrum, fitted.sample_folds()?);
    if spectrum.size < 2 || (spectrum.size > CHEAP_FEATURES && spectrum.condition(0.0) <= CONDITION_LIMIT) {
        return Ok(Vec::new());
    }
    let components =
        if let Reduction::Pca(asked) = fitted.fits.settings.reduction { asked } else { components(&fits) };
    let settings = FitSettings { reduction: Reduction::Pca(components), ..FitSettings::among(vec![0.0]) };
    let with_pca = |split: &Split| {
        task.check()?;
        let (path, fold) =
            (RidgePath::fit(&fitted.moments, split.train, &settings, true)?, &folds[split.test]);
        Ok(assess(&path, 0, Priors::Equal, fold.x, &fold.runs))
    };
    let pca = QuickFigures::over(fits.tuning.par_iter().map(with_pca).collect::<Result<_>>()?);
    let ridge = mending_lambda(&fits);
    let rows = [
        (
            format!("ridge, λ = {}", number(fits.lambda(ridge))),
            fitted.quick_figures(&fits, ridge)?,
            Remedy::Lambda(vec![fits.lambda(ridge)]),
        ),
        ("pseudo-inverse".into(), fitted.quick_figures(&fits, 0)?, Remedy::Lambda(vec![0.0])),
        (format!("PCA, {}", counted(components, "component")), pca, Remedy::Pca(components)),
    ];
    let scored = |(name, figures, remedy): (String, Option<QuickFigures>, Remedy)| {
        figures.map(|QuickFigures { auc, balanced_accuracy }| ConditioningRemedy {
            name,
            auc,
            balanced_accuracy,
            remedy,
        })
    };
    Ok(rows.into_iter().filter_map(scored).collect())
}
