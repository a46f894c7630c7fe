//! The curve of held-out score against the number of columns, with selection redone inside each fold.

use faer::Mat;
use rayon::prelude::*;

use super::explored::{SelectedColumn, Selection, SelectionPoint};
use super::fitted::pick_columns;
use super::result::{Diagnosis, Separability};
use crate::fisher::{
    ForwardSelection, LambdaIndex, Marginals, OuterFit, QuickFigures, Reduction, RidgePath, TestedFit,
    TrainingSet,
};
use crate::{Result, Task};

/// Sound for any few columns, and too small to cost anything.
const LAMBDA: f64 = 1e-3;
/// Fewer columns are enough when their AUC comes this near that of all.
const NEAR_AUC: f64 = 0.01;
/// Their balanced accuracy must come this near too, since with many classes the AUC is near 1 long before it is.
const NEAR_ACCURACY: f64 = 0.02;
/// The curve ends here, since nobody reads a longer list of columns.
const MOST_COLUMNS: usize = 30;
/// The numbers of columns that the curve tries, besides its last.
const SIZES: [usize; 14] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25];

/// What selection took in one split's training rows, and the fit on each number of those columns.
struct FoldCurve {
    test_fold: usize,
    chosen: ForwardSelection,
    by_size: Vec<RidgePath>,
    /// The test rows' chosen features.
    x: Mat<f64>,
}

pub(super) fn curve(diagnosis: &Diagnosis, task: &Task) -> Result<Option<Selection>> {
    let fitted = &*diagnosis.fitted;
    let (features, folds) = (&fitted.dataset.features, fitted.sample_folds()?);
    let all_columns = features.columns.len();
    if all_columns == 1 {
        return Ok(None);
    }
    // Without a reduction, all columns are the held-out fits themselves.
    let (unreduced, is_reduced) =
        (fitted.unreduced(task)?, fitted.fits.settings.reduction != Reduction::None);
    let lambda_of = |outer: &OuterFit| if is_reduced { unreduced.chosen } else { outer.lambda };
    let Some(all) = fitted.quick_figures(&unreduced, lambda_of)? else { return Ok(None) };
    let sampling_error = fitted.sampling_error()?;
    let corrected = |auc: f64| (auc - sampling_error).clamp(0.0, 1.0);
    let most = all_columns.min(MOST_COLUMNS).min(fitted.path().marginals.freedom() / 2).max(1);
    let sizes: Vec<usize> = SIZES.into_iter().filter(|&size| size < most).chain([most]).collect();

    let in_fold = |outer: &OuterFit| {
        task.check()?;
        let (split, moments) = (outer.split, fitted.moments.for_test_fold(outer.split.test));
        let chosen =
            ForwardSelection::run(&moments, &unreduced.path(split.train).marginals, &features.columns, most);
        // In the order taken, so that each size is a prefix.
        let taken = chosen.features(&features.columns, most);
        let narrow = moments.subset(&taken);
        let marginals = Marginals::of(&narrow, split.train);
        let of_size = |&size: &usize| {
            let prefix = (0..chosen.features(&features.columns, size).len()).collect();
            RidgePath::ridged(marginals.clone(), &TrainingSet::of(&narrow, &marginals, prefix), LAMBDA)
        };
        let by_size = sizes.iter().map(of_size).collect::<Result<_>>()?;
        Ok(FoldCurve { test_fold: split.test, by_size, chosen, x: pick_columns(folds[split.test].x, &taken) })
    };
    let (whole, by_fold) = rayon::join(
        || ForwardSelection::run(&fitted.moments, &fitted.path().marginals, &features.columns, most),
        || fitted.fits.nested.par_iter().map(in_fold).collect::<Result<Vec<_>>>(),
    );
    let by_fold = by_fold?;

    let point = |(at, &columns): (usize, &usize)| {
        let tested = by_fold.iter().map(|fold| TestedFit {
            x: fold.x.as_ref(),
            ..folds[fold.test_fold].testing(&fold.by_size[at], LambdaIndex::SMALLEST)
        });
        let QuickFigures { auc, balanced_accuracy } = fitted.figures_of(&tested.collect::<Vec<_>>())?;
        Some(SelectionPoint { columns, auc: corrected(auc), balanced_accuracy })
    };
    let curve: Vec<_> = sizes.iter().enumerate().filter_map(point).collect();
    let times_chosen = |column: usize, size: usize| {
        by_fold
            .iter()
            .filter(|fold| fold.chosen.steps.iter().take(size).any(|step| step.column == column))
            .count()
    };
    let order = whole.steps.iter().map(|step| SelectedColumn {
        name: features.column_names[step.column].clone(),
        wilks_lambda: step.wilks_lambda,
        chosen: curve.iter().map(|point| times_chosen(step.column, point.columns)).collect(),
    });
    let separates = diagnosis.verdict.separability >= Separability::Weak;
    let is_enough = |point: &&SelectionPoint| {
        point.auc >= corrected(all.auc) - NEAR_AUC
            && point.balanced_accuracy >= all.balanced_accuracy - NEAR_ACCURACY
    };
    let enough = if separates { curve.iter().find(is_enough).map(|point| point.columns) } else { None };
    Ok(Some(Selection {
        order: order.collect(),
        curve,
        all_columns_auc: corrected(all.auc),
        all_columns,
        enough,
        folds: by_fold.len(),
    }))
}
