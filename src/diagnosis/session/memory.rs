//! The memory that a fit takes.

use crate::Result;
use crate::budget::Budget;
use crate::dataset::Dataset;
use crate::fisher::{FoldMoments, score_bytes};
use crate::matrix::RowSource;
use crate::text::count;

/// The budget that is left beside the fit's matrices and scores.
pub(super) fn after_fit(dataset: &Dataset, lambdas: usize) -> Result<Budget> {
    let (assignment, features) = (dataset.assignment(), dataset.features());
    let (folds, classes, rows) = (assignment.plan.folds, assignment.classes, assignment.rows_used());
    let side = features.min(rows);
    // The matrices that are kept, and those that the fits work on at one time.
    let (kept, working) = if FoldMoments::is_dual(features, side) { (2, 4) } else { (folds + 2, 8) };
    let training_sets = 1 + folds * (folds + 1) / 2;
    let weights = training_sets * lambdas * classes * (features + classes);
    let scores = if classes > 2 { score_bytes(assignment) } else { 0 };
    let bytes = size_of::<f64>() * ((kept + working) * features * side + weights) + scores;
    let work = || format!("fitting {} features, {} rows and {classes} classes", count(features), count(rows));
    dataset.budget.take(bytes, work, "columns, classes or folds")
}
