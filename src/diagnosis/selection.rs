//! The curve of held-out score against the number of columns, with selection redone inside each fold.

use rayon::prelude::*;

use super::explored::{SelectedColumn, Selection, SelectionPoint};
use super::fitted::{QuickFigures, pick_columns};
use super::result::{Diagnosis, Separability};
use crate::fisher::{Assessment, ForwardSelection, LambdaIndex, Marginals, RidgePath, TrainingSet};
use crate::matrix::Split;
use crate::spec::Select;
use crate::{Result, Task};

/// Sound for any few columns, and too small to cost anything.
const LAMBDA: f64 = 1e-3;
/// Fewer columns are enough when their AUC comes this near that of all.
const NEAR: f64 = 0.01;
/// The curve ends here, since nobody reads a longer list of columns.
const MOST_COLUMNS: usize = 30;
/// The numbers of columns that the curve tries, besides its last.
const SIZES: [usize; 14] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25];

/// What selection took in one fold's training rows, and how each number of columns did on the fold.
struct FoldCurve {
    chosen: ForwardSelection,
    by_size: Vec<Assessment>,
}

pub(super) fn curve(diagnosis: &Diagnosis, task: &Task) -> Result<Option<Selection>> {
    let fitted = &*diagnosis.fitted;
    let (moments, features, folds) = (&*fitted.moments, &fitted.dataset.features, fitted.sample_folds()?);
    let all_columns = features.columns.len();
    let unreduced = fitted.unreduced(task)?;
    let Some(all) = fitted.quick_figures(&unreduced, unreduced.chosen)?.filter(|_| all_columns > 1) else {
        return Ok(None);
    };
    let most = all_columns.min(MOST_COLUMNS).min(fitted.path().marginals.freedom() / 2).max(1);
    let sizes: Vec<usize> = SIZES.into_iter().filter(|&size| size < most).chain([most]).collect();

    let select = |marginals: &Marginals| {
        ForwardSelection::run(moments, marginals, &features.columns, Select::Count(most))
    };
    let in_fold = |split: &Split| {
        task.check()?;
        let chosen = select(&unreduced.path(split.train).marginals);
        // In the order taken, so that each size is a prefix.
        let taken = chosen.features(&features.columns, most);
        let (narrow, fold) = (moments.subset(&taken), &folds[split.test]);
        let (marginals, x) = (Marginals::of(&narrow, split.train), pick_columns(fold.x, &taken));
        let of_size = |&size: &usize| {
            let prefix = (0..chosen.features(&features.columns, size).len()).collect();
            let training = TrainingSet::of(&narrow, &marginals, prefix);
            let path = RidgePath::fit(marginals.clone(), training, &[LAMBDA], None)?;
            Ok(Assessment::of(&path, LambdaIndex::SMALLEST, x.as_ref(), &fold.runs))
        };
        Ok(FoldCurve { by_size: sizes.iter().map(of_size).collect::<Result<_>>()?, chosen })
    };
    let (whole, by_fold) = rayon::join(
        || select(&fitted.path().marginals),
        || unreduced.tuning.par_iter().map(in_fold).collect::<Result<Vec<_>>>(),
    );
    let by_fold = by_fold?;

    let point = |(at, &columns): (usize, &usize)| {
        let QuickFigures { auc, balanced_accuracy } =
            QuickFigures::over(by_fold.iter().map(|fold| &fold.by_size[at]))?;
        Some(SelectionPoint { columns, auc, balanced_accuracy })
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
    let enough =
        curve.iter().find(|point| separates && point.auc >= all.auc - NEAR).map(|point| point.columns);
    Ok(Some(Selection {
        order: order.collect(),
        curve,
        all_columns_auc: all.auc,
        all_columns,
        enough,
        folds: by_fold.len(),
    }))
}
