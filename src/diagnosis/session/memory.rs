//! The memory that a fit takes, and the stages that follow it.

use crate::Result;
use crate::budget::Budget;
use crate::dataset::Dataset;
use crate::diagnosis::fitted::sample_size;
use crate::fisher::{FoldMoments, inner_fit_count, score_bytes};
use crate::linear::LowerTriangle;
use crate::matrix::RowSource;
use crate::text::count;

/// The matrices of a covariance's size that the final fit keeps, and that any fit works on.
const KEPT_MATRICES: usize = 2;
const WORKING_MATRICES: usize = 3;
/// The copies that the later stages make of the sample's closeness to each class.
const CLOSENESS_COPIES: usize = 3;

/// What is left of the budget.
pub(super) struct Left {
    /// When the most is in use, apart from scores that can be made in several rounds.
    pub at_peak: Budget,
    /// Once only the fit and its sample remain.
    pub afterwards: Budget,
}

/// Refuses a fit that would not stay within the budget.
pub(super) fn after_fit(dataset: &Dataset, lambdas: usize) -> Result<Left> {
    let (assignment, features, stored) = (dataset.assignment(), dataset.features(), dataset.stored_width());
    let (folds, classes, rows) = (assignment.plan.folds, assignment.classes, assignment.rows_used());
    let is_dual = FoldMoments::is_dual(stored, rows);
    let moments_of = |width: usize| {
        folds * width * classes + if is_dual { width * rows } else { folds * LowerTriangle::cells(width) }
    };
    let matrix = features.min(rows).pow(2);
    // Weights, and the distances between the classes, at each λ.
    let path = lambdas * (classes - 1) * (features + classes / 2);
    let confusions = lambdas * classes * classes;
    let kept = moments_of(stored) + KEPT_MATRICES * matrix + (folds + 1) * path + confusions;

    // With learned scores, each held-out split has its own copy of the moments and its own inner fits.
    let (own_moments, sharing) = if stored > features { (moments_of(features), 2) } else { (0, 1) };
    let inner_fits = inner_fit_count(assignment.plan);
    let side_by_side = rayon::current_num_threads().min(inner_fits.max(folds + 1));
    let solving = side_by_side * (WORKING_MATRICES * matrix + own_moments + 2 * path);
    let scoring = if classes > 2 { score_bytes(assignment) / size_of::<f64>() + confusions } else { 0 };
    let fitting = sharing * inner_fits * path + solving.max(scoring);

    let sampled = sample_size(assignment, features);
    let views = CLOSENESS_COPIES * sampled * classes + WORKING_MATRICES * matrix;
    let refit = kept + fitting;
    let take = |cells: usize| {
        let work =
            || format!("fitting {} features, {} rows and {classes} classes", count(features), count(rows));
        dataset.budget.take(size_of::<f64>() * cells, work, "columns, classes or folds")
    };
    let lasting = kept + sampled * stored;
    Ok(Left { at_peak: take(lasting + views.max(refit))?, afterwards: take(lasting)? })
}
