//! The sweep's scores in single precision, which halves the largest matrix product of a table with many classes.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

use super::path::RidgePath;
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
    /// `weights` are some of those of `path`.
    pub fn where_enough(weights: MatRef<'_, f64>, path: &RidgePath, assignment: &Assignment) -> Option<Self> {
        let marginals = &path.marginals;
        let (features, columns) = weights.shape();
        let least_classes = if features >= LEAST_FEATURES { LEAST_CLASSES } else { MANY_CLASSES };
        let pays = columns > 0 && assignment.rows_used() > EXACT_ROWS && assignment.classes >= least_classes;
        (pays && path.has_like_distances()).then(|| Self {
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
    use crate::fisher::{FoldMoments, Marginals, TrainingSet};
    use crate::linear::product;
    use crate::matrix::{FoldPlan, Matrix};

    fn of_rows(rows: usize) -> Assignment {
        let plan = FoldPlan { folds: 1, forward_only: false, test_set: false };
        Assignment::new(
            (0..rows).map(|row| (row % LEAST_CLASSES) as u16).collect(),
            vec![0; rows],
            LEAST_CLASSES,
            plan,
        )
    }

    /// Features in units from 1e-50 up, with the first class moved by `shift` along one, and their fit.
    fn fitted(shift: f64) -> (Mat<f64>, RidgePath) {
        let (mut rng, assignment) = (fastrand::Rng::with_seed(0), of_rows(600));
        let x = Mat::from_fn(600, LEAST_FEATURES, |i, j| {
            (rng.f64() - 0.5 + shift * f64::from(j == 0 && i % LEAST_CLASSES == 0))
                * 10f64.powi(j as i32 - 50)
        });
        let moments = FoldMoments::of(&Matrix { x: &x, assignment: &assignment }, &Task::default()).unwrap();
        let marginals = Marginals::of(&moments, assignment.training());
        let training = TrainingSet::whole(&moments, &marginals);
        (x, RidgePath::fit(marginals, training, &[0.0], None).unwrap())
    }

    #[test]
    fn scores_keep_five_digits_in_any_units_and_small_tables_stay_exact() {
        let (x, path) = fitted(0.0);
        let weights = path.weights.as_ref();
        assert!(SingleWeights::where_enough(weights, &path, &of_rows(EXACT_ROWS)).is_none());

        let single = SingleWeights::where_enough(weights, &path, &of_rows(EXACT_ROWS + 1)).unwrap();
        let scores = single.scores(x.as_ref(), &[2.0; LEAST_CLASSES]);
        let scores = Mat::from_fn(x.nrows(), scores.ncols(), |i, j| f64::from(scores[(i, j)]) - 2.0);
        assert!((scores - product(x.as_ref(), weights)).norm_max() < 1e-5);
    }

    #[test]
    fn a_class_far_from_the_others_needs_double_precision() {
        for (shift, is_enough) in [(10.0, true), (100.0, false)] {
            let (_, path) = fitted(shift);
            let single = SingleWeights::where_enough(path.weights.as_ref(), &path, &of_rows(EXACT_ROWS + 1));
            assert_eq!(single.is_some(), is_enough, "{shift}");
        }
    }
}
