//! Three ways to mend a matrix, side by side: ridge, the pseudo-inverse, and PCA first.

use rayon::prelude::*;

use super::explored::ConditioningRemedy;
use super::fitted::Fitted;
use crate::fisher::{
    CONDITION_LIMIT, LambdaIndex, Marginals, NestedFits, OuterFit, QuickFigures, RidgePath, TrainingSet,
};
use crate::spec::Remedy;
use crate::text::{counted, number};
use crate::{Result, Task};

/// A sound matrix with more features than this is not worth five more eigendecompositions.
const CHEAP_FEATURES: usize = 100;
/// Nor is PCA worth them past this many features, if each has so many rows that dropping directions only loses.
const COSTLY_FEATURES: usize = 500;
const AMPLE_ROWS_PER_FEATURE: usize = 20;
/// The usual share of the variance for principal components to keep.
const VARIANCE_KEPT: f64 = 0.95;
/// On a wide table that share would take nearly as many components as rows.
const MOST_COMPONENTS_WHEN_WIDE: usize = 10;
/// A covariance needs at least this many rows for each component to be estimated at all well.
const ROWS_PER_COMPONENT: usize = 3;

/// The λ in use if it is sound and above 0, or else the smallest that is.
pub(super) fn mending_lambda(fits: &NestedFits) -> LambdaIndex {
    let mends = |&lambda: &LambdaIndex| fits.lambda(lambda) > 0.0 && fits.is_sound(fits.training, lambda);
    std::iter::once(fits.chosen).chain(fits.settings.indices()).find(mends).unwrap_or(fits.chosen)
}

/// Enough components for most of the variance, and few enough for the rows.
pub(super) fn components(fits: &NestedFits) -> usize {
    let (values, training) = (&fits.final_fit.spectrum.values, &fits.final_fit.training);
    let wanted = VARIANCE_KEPT * values.iter().sum::<f64>();
    let before_each = values.iter().scan(0.0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
    let enough = before_each.take_while(|&sum| sum < wanted).count();
    let most = if training.is_wide() { MOST_COMPONENTS_WHEN_WIDE } else { usize::MAX };
    enough.min(most).min(training.freedom / ROWS_PER_COMPONENT).max(1)
}

fn is_pca_worth_trying(features: usize, rows: usize) -> bool {
    features <= COSTLY_FEATURES || rows < AMPLE_ROWS_PER_FEATURE * features
}

pub(super) fn compare(fitted: &Fitted, task: &Task) -> Result<Vec<ConditioningRemedy>> {
    let fits = fitted.unreduced(task)?;
    let (spectrum, folds) = (&fits.final_fit.spectrum, fitted.sample_folds()?);
    if spectrum.size < 2 || (spectrum.size > CHEAP_FEATURES && spectrum.condition(0.0) <= CONDITION_LIMIT) {
        return Ok(Vec::new());
    }
    let components = fitted.fits.settings.reduction.components().unwrap_or_else(|| components(&fits));
    let with_pca = |outer: &OuterFit| {
        task.check()?;
        let moments = fitted.moments.for_test_fold(outer.split.test);
        let marginals = Marginals::of(&moments, outer.split.train);
        let training = TrainingSet::whole(&moments, &marginals);
        Ok((outer.split.test, RidgePath::fit(marginals, training, &[0.0], Some(components))?))
    };
    let is_asked_for = fitted.fits.settings.reduction.components().is_some();
    let pca = if is_asked_for || is_pca_worth_trying(spectrum.size, fits.final_fit.training.rows()) {
        let paths = fitted.fits.nested.par_iter().map(with_pca).collect::<Result<Vec<_>>>()?;
        let tested = paths.iter().map(|(fold, path)| folds[*fold].testing(path, LambdaIndex::SMALLEST));
        fitted.figures_of(&tested.collect::<Vec<_>>())
    } else {
        None
    };
    let mending = mending_lambda(&fits);
    let (ridge, lambda) = (fitted.quick_figures(&fits, |_| mending)?, fits.lambda(mending));
    let pseudo_inverse = fitted.quick_figures(&fits, |_| LambdaIndex::SMALLEST)?;
    let sampling_error = fitted.sampling_error()?;

    let scored = |name: String, figures: Option<QuickFigures>, remedy: Remedy| {
        let QuickFigures { auc, balanced_accuracy } = figures?;
        Some(ConditioningRemedy {
            name,
            auc: (auc - sampling_error).clamp(0.0, 1.0),
            balanced_accuracy,
            remedy,
        })
    };
    let remedies = [
        scored(format!("ridge, λ = {}", number(lambda)), ridge, Remedy::Lambda(vec![lambda])),
        scored("pseudo-inverse".into(), pseudo_inverse, Remedy::Lambda(vec![0.0])),
        scored(format!("PCA, {}", counted(components, "component")), pca, Remedy::Pca(components)),
    ];
    Ok(remedies.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pca_is_left_out_only_for_many_features_with_ample_rows() {
        assert!(is_pca_worth_trying(500, 1_000_000) && is_pca_worth_trying(501, 10_019));
        assert!(!is_pca_worth_trying(501, 10_020));
    }
}
