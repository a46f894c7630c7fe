//! The settings of a fit, from the spec and from what the data allows.

use crate::Result;
use crate::dataset::Dataset;
use crate::error::refuse;
use crate::fisher::{FitSettings, FoldMoments, Reduction, SCORE_MEMORY, grid, score_bytes};
use crate::matrix::RowSource;
use crate::metrics::Decision;
use crate::setting::Setting;
use crate::spec::Spec;
use crate::text::count;

/// A λ of the grid gives way to one that the user typed within this share of it.
const SAME_LAMBDA: f64 = 1e-9;

pub(super) fn of(spec: &Spec, dataset: &Dataset, memory: u64) -> Result<FitSettings> {
    check_classes(spec, dataset.assignment().classes)?;
    let reduction = match (spec.pca, spec.select) {
        (Some(components), _) => Reduction::Pca(components),
        (None, Some(select)) => Reduction::Select(select, dataset.features.columns.clone()),
        (None, None) => Reduction::None,
    };

    // The grid is always swept, so that a fixed λ can be seen among the others.
    let mut lambdas = grid();
    lambdas.retain(|value| spec.lambda.iter().all(|asked| (asked - value).abs() > SAME_LAMBDA * value));
    lambdas.extend(spec.lambda.iter().map(|asked| asked + 0.0));
    lambdas.sort_by(f64::total_cmp);
    lambdas.dedup();
    let candidates =
        lambdas.iter().map(|lambda| spec.lambda.is_empty() || spec.lambda.contains(lambda)).collect();
    check_memory(dataset, lambdas.len(), memory)?;
    let decision = Decision { rule: spec.threshold, metric: spec.metric, priors: spec.priors };
    let score_memory = (memory / 4).min(SCORE_MEMORY as u64) as usize;
    Ok(FitSettings { lambdas, candidates, reduction, most_selected: usize::MAX, decision, score_memory })
}

fn check_classes(spec: &Spec, classes: usize) -> Result<()> {
    let needs_two = match classes {
        2 => return Ok(()),
        _ if spec.metric.needs_two_classes() => Setting::Metric.set_to(spec.metric),
        _ if spec.threshold.needs_two_classes() => Setting::Threshold.set_to(spec.threshold),
        _ => return Ok(()),
    };
    refuse!(
        Usage,
        [
            needs_two,
            " needs two classes, not {classes}; choose with ",
            Setting::Positive,
            " or ",
            Setting::Classes
        ]
    )
}

/// A refusal now is better than an out-of-memory kill later.
fn check_memory(dataset: &Dataset, lambdas: usize, memory: u64) -> Result<()> {
    let (assignment, features) = (dataset.assignment(), dataset.features());
    let (folds, classes, rows) = (assignment.plan.folds, assignment.classes, assignment.rows_used());
    let side = features.min(rows);
    // The matrices that are kept, and those that the fits work on at one time.
    let (kept, working) = if FoldMoments::is_dual(features, side) { (2, 4) } else { (folds + 2, 8) };
    let training_sets = 1 + folds * (folds + 1) / 2;
    let weights = training_sets * lambdas * classes * (features + classes);
    let scores = if classes > 2 { score_bytes(assignment) } else { 0 };
    let needed = size_of::<f64>() * ((kept + working) * features * side + weights) + scores;
    if needed as u64 > memory {
        let shape = format!("{} features, {} rows and {classes} classes", count(features), count(rows));
        let (needed, budget) = (count((needed >> 20) + 1), count((memory >> 20) as usize));
        refuse!(
            Memory,
            [
                "{shape} need about {needed} MB of matrices and scores, over the budget of {budget} MB; ",
                "use fewer columns, classes or folds, or raise ",
                Setting::Memory
            ]
        );
    }
    Ok(())
}
