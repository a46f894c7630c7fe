//! The sweep's scores in single precision, which halves the largest matrix product of a table with many classes.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::training::Marginals;
use crate::linear::{clear_wide_registers, vectorised};
use crate::matrix::{Assignment, EXACT_ROWS, column};

/// With fewer features or classes, rounding the rows takes as long as it saves.
const LEAST_FEATURES: usize = 100;
const LEAST_CLASSES: usize = 6;
/// With this many classes, it pays for any features that the scores take half the memory.
const MANY_CLASSES: usize = 40;

/// Weights on z-scores, which single precision can hold whatever the features' units are.
pub(super) struct SingleWeights {
    weights: Mat<f32>,
    scales: Vec<f64>,
}

impl SingleWeights {
    /// Only past [`EXACT_ROWS`], where the sweep's AUCs come from bins that are far coarser than this rounding.
    pub fn where_enough(
        weights: MatRef<'_, f64>,
        marginals: &Marginals,
        assignment: &Assignment,
    ) -> Option<Self> {
        let (features, columns) = weights.shape();
        let least_classes = if features >= LEAST_FEATURES { LEAST_CLASSES } else { MANY_CLASSES };
        (assignment.rows_used() > EXACT_ROWS && assignment.classes >= least_classes).then(|| Self {
            weights: Mat::from_fn(features, columns, |i, j| {
                (weights[(i, j)] * marginals.deviation[i]) as f32
            }),
            scales: (0..features).map(|feature| marginals.scale(feature)).collect(),
        })
    }

    /// x times the weights, with each column's offset added.
    pub fn scores(&self, x: MatRef<'_, f64>, offsets: &[f64]) -> Mat<f32> {
        let mut rounded = Vec::with_capacity(x.nrows() * x.ncols());
        vectorised(
            #[inline(always)]
            || {
                for (feature, scale) in self.scales.iter().enumerate() {
                    rounded.extend(column(x, feature).iter().map(|value| (value * scale) as f32));
                }
            },
        );
        let rounded = MatRef::from_column_major_slice(&rounded, x.nrows(), x.ncols());
        let mut scores = Mat::from_fn(x.nrows(), self.weights.ncols(), |_, at| offsets[at] as f32);
        matmul(&mut scores, Accum::Add, rounded, &self.weights, 1.0, Par::Seq);
        clear_wide_registers();
        scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Task;
    use crate::fisher::FoldMoments;
    use crate::linear::product;
    use crate::matrix::{FoldPlan, Matrix};

    #[test]
    fn scores_keep_five_digits_in_any_units_and_small_tables_stay_exact() {
        let mut rng = fastrand::Rng::with_seed(0);
        let unit = |feature: usize| 10f64.powi(feature as i32 - 50);
        let plan = FoldPlan { folds: 1, forward_only: false, test_set: false };
        let of_rows = |rows| {
            Assignment::new(
                (0..rows).map(|row| (row % LEAST_CLASSES) as u16).collect(),
                vec![0; rows],
                LEAST_CLASSES,
                plan,
            )
        };
        let (few, x) = (of_rows(120), Mat::from_fn(120, LEAST_FEATURES, |_, j| (rng.f64() - 0.5) * unit(j)));
        let moments = FoldMoments::of(&Matrix { x: &x, assignment: &few }, &Task::default()).unwrap();
        let marginals = Marginals::of(&moments, few.training());
        let weights = Mat::from_fn(LEAST_FEATURES, LEAST_FEATURES, |i, _| rng.f64() / unit(i));
        assert!(SingleWeights::where_enough(weights.as_ref(), &marginals, &few).is_none());

        let single =
            SingleWeights::where_enough(weights.as_ref(), &marginals, &of_rows(EXACT_ROWS + 1)).unwrap();
        let scores = single.scores(x.as_ref(), &[2.0; LEAST_FEATURES]);
        let scores = Mat::from_fn(x.nrows(), LEAST_FEATURES, |i, j| f64::from(scores[(i, j)]) - 2.0);
        assert!((scores - product(x.as_ref(), weights.as_ref())).norm_max() < 1e-5);
    }
}
