//! The settings of a fit, from the spec and from what the data allows.

use super::memory;
use crate::Result;
use crate::dataset::Dataset;
use crate::error::refuse;
use crate::fisher::{FitSettings, Reduction, SCORE_MEMORY, grid, score_bytes};
use crate::matrix::RowSource;
use crate::metrics::Decision;
use crate::setting::Setting;
use crate::spec::Spec;

/// A λ of the grid gives way to one that the user typed within this share of it.
const SAME_LAMBDA: f64 = 1e-9;

pub(super) fn of(spec: &Spec, dataset: &Dataset) -> Result<FitSettings> {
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
    let spare = memory::after_fit(dataset, lambdas.len())?.at_peak.spare();
    let decision = Decision { rule: spec.threshold, metric: spec.metric, priors: spec.priors };
    let score_memory =
        (spare / 2 + score_bytes(dataset.assignment()) as u64).min(SCORE_MEMORY as u64) as usize;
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
