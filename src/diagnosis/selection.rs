//! The curve of held-out score against the number of columns, with selection redone inside each fold.

use rayon::prelude::*;

use super::explored::{SelectedColumn, Selection, SelectionPoint};
use super::fitted::{QuickFigures, pick_columns};
use super::result::{Diagnosis, Separability};
use crate::fisher::{ForwardSelection, Marginals, RidgePath, TrainingSet, assess};
use crate::matrix::Split;
use crate::spec::{Priors, Select};
use crate::{Result, Task};

/// Sound for any few columns, and too small to cost anything.
const LAMBDA: f64 = 1e-3;
/// Fewer columns are enough when their AUC comes this near that of all.
const NEAR: f64 = 0.01;

pub(super) fn curve(diagnosis: &Diagnosis, task: &Task) -> Result<Option<Selection>> {
    let fitted = &*diagnosis.fitted;
    let (moments, features, folds) = (&*fitted.moments, &fitted.dataset.features, fitted.sample_folds()?);
    let all_columns = features.columns.len();
    let unreduced = fitted.unreduced(task)?;
    let Some(all) = fitted.quick_figures(&unreduced, unreduced.chosen)?.filter(|_| all_columns > 1) else {
        return Ok(None);
    };
    let most = all_columns.min(30).min(fitted.path().marginals.freedom() / 2).max(1);
    let sizes: Vec<usize> =
        (1..=most).filter(|&size| size <= 10 || size == 12 || size % 5 == 0 || size == most).collect();

    let select = |marginals: &Marginals| {
        ForwardSelection::run(moments, marginals, &features.columns, Select::Count(most))
    };
    let in_fold = |split: &Split| {
        task.check()?;
        let chosen = select(&unreduced.path(split.train).marginals);
        // In the order taken, so that each size is a prefix.
        let taken: Vec<usize> =
            chosen.steps.iter().flat_map(|step| features.columns[step.0].clone()).collect();
        let (narrow, fold) = (moments.subset(&taken), &folds[split.test]);
        let (marginals, x) = (Marginals::of(&narrow, split.train), pick_columns(fold.x, &taken));
        let of_size = |&size: &usize| {
            let training = TrainingSet::of(
                &narrow,
                &marginals,
                (0..chosen.features(&features.columns, size).len()).collect(),
            );
            let path = RidgePath::of(marginals.clone(), training, &[LAMBDA], None, true)?;
            Ok(assess(&path, 0, Priors::Equal, x.as_ref(), &fold.runs))
        };
        Ok((sizes.iter().map(of_size).collect::<Result<Vec<_>>>()?, chosen))
    };
    let (whole, by_fold) = rayon::join(
        || select(&fitted.path().marginals),
        || unreduced.tuning.par_iter().map(in_fold).collect::<Result<Vec<_>>>(),
    );
    let by_fold = by_fold?;

    let point = |(at, &columns): (usize, &usize)| {
        let QuickFigures { auc, balanced_accuracy } =
            QuickFigures::over(by_fold.iter().map(|fold| fold.0[at].clone()).collect())?;
        Some(SelectionPoint { columns, auc, balanced_accuracy })
    };
    let curve: Vec<_> = sizes.iter().enumerate().filter_map(point).collect();
    let times_chosen = |column: usize, size: usize| {
        by_fold.iter().filter(|fold| fold.1.steps.iter().take(size).any(|step| step.0 == column)).count()
    };
    let order = whole.steps.iter().map(|&(column, wilks_lambda)| SelectedColumn {
        name: features.column_names[column].clone(),
        wilks_lambda,
        chosen: curve.iter().map(|point| times_chosen(column, point.columns)).collect(),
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
