//! Multinomial logistic regression on every feature, with even class weights and a ridge.

use std::cell::{OnceCell, RefCell};

use faer::{Mat, MatMut};

use super::lbfgs::minimise;
use super::log_loss::LogLoss;
use super::{HeldOutScores, ProbeData, ProbeResult, SplitRows, SplitScores};
use crate::Task;
use crate::linear::{cholesky, solve_upper, whiten};
use crate::probes::bins::spread_over;
use crate::probes::points::{Points, select_points, times, widened};
use crate::probes::split::subsample;

/// Logistic regression converges on a few hundred rows per feature, so a sample is enough.
const ROWS_PER_FEATURE: usize = 200;
const LEAST_ROWS: usize = 4000;

/// The ridge on the summed loss, which is 1/C in scikit-learn. Each fit starts from the one before.
const RIDGES: [f64; 5] = [1000.0, 100.0, 10.0, 1.0, 0.1];

/// A fit overfits once its loss on unseen rows is this many times the least so far.
const OVERFIT: f64 = 1.25;

/// Past this many features, factoring their covariance costs more than the steps that it saves.
const MOST_PRECONDITIONED: usize = 1024;
/// A rough covariance does for that, so it comes from a few rows per feature.
const COVARIANCE_ROWS: usize = 4096;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    data.score_points(
        |points| Ok(covariance(points)),
        |points, covariance, split| {
            let path = RidgeSearch {
                points,
                covariance: covariance.as_ref(),
                factors: Default::default(),
                inner_weights: Default::default(),
                outer: split,
                task: data.task,
            };
            let positions: Vec<usize> = (0..RIDGES.len()).collect();
            let (ridge, scores) = split.tuned(&positions, |split, ridges| path.scores(split, ridges))?;
            Ok(SplitScores { scores, detail: format!("ridge {}", RIDGES[ridge]) })
        },
    )
}

/// Of the coordinates, and last the intercept's constant.
fn covariance(points: &Points) -> Option<Mat<f64>> {
    let side = points.dimensions();
    if side > MOST_PRECONDITIONED {
        return None;
    }
    let rows: Vec<usize> = spread_over(&points.reference, COVARIANCE_ROWS).collect();
    let some = select_points(&points.coordinates, &rows);
    let mut covariance = widened(times(some.as_ref(), some.transpose()).as_ref()) / rows.len() as f64;
    covariance.resize_with(side + 1, side + 1, |i, j| f64::from(i == j));
    Some(covariance)
}

/// The fits of one held-out split and of the splits inside it. A ridge is a position in [`RIDGES`].
struct RidgeSearch<'a> {
    points: &'a Points,
    covariance: Option<&'a Mat<f64>>,
    /// By ridge, the Cholesky factor of a guess at one class's Hessian.
    factors: [OnceCell<Option<Mat<f64>>>; RIDGES.len()],
    /// By ridge, an inner fit's weights, from which the outer fit has only a short way to go.
    inner_weights: RefCell<[Option<Vec<f64>>; RIDGES.len()]>,
    outer: &'a SplitRows<'a>,
    task: &'a Task,
}

impl RidgeSearch<'_> {
    /// The split's test scores under each of `ridges`.
    fn scores(&self, split: &SplitRows<'_>, ridges: &[usize]) -> ProbeResult<Vec<Mat<f64>>> {
        let most = (ROWS_PER_FEATURE * self.points.dimensions()).max(LEAST_ROWS);
        let rows = subsample(&mut split.by_class(split.train.iter().copied()), most, &mut split.rng());
        let loss_on = |rows| LogLoss::of(&self.points.coordinates, rows, split);
        let (training, test) = (loss_on(&rows), loss_on(&split.test));
        if split.folds == self.outer.folds {
            let start = self.inner_weights.borrow_mut()[ridges[0]].take();
            let weights =
                self.solve(&training, start.unwrap_or_else(|| training.zero_weights()), ridges[0])?;
            return Ok(vec![test.scores(&weights)]);
        }

        let (mut weights, mut least_loss, mut scores) = (training.zero_weights(), f64::INFINITY, Vec::new());
        for &ridge in ridges {
            weights = self.solve(&training, weights, ridge)?;
            self.inner_weights.borrow_mut()[ridge] = Some(weights.clone());
            scores.push(test.scores(&weights));
            // Once a weaker ridge overfits, still weaker ones do no better and take the longest to fit.
            let (loss, _) = test.value_and_gradient(&weights, 0.0);
            if loss > OVERFIT * least_loss {
                break;
            }
            least_loss = least_loss.min(loss);
        }
        scores.resize(ridges.len(), scores[scores.len() - 1].clone());
        Ok(scores)
    }

    fn solve(&self, loss: &LogLoss<'_>, start: Vec<f64>, ridge: usize) -> ProbeResult<Vec<f64>> {
        let penalty = RIDGES[ridge] / loss.effective_rows();
        let factor = self.factors[ridge].get_or_init(|| {
            // With K even classes, p(1 − p) starts at (K − 1) / K².
            let classes = self.outer.counts.len() as f64;
            let mut hessian = self.covariance? * ((classes - 1.0) / (classes * classes));
            (0..hessian.ncols() - 1).for_each(|axis| hessian[(axis, axis)] += penalty);
            cholesky(hessian)
        });
        let precondition = |gradient: &[f64]| {
            let mut direction = gradient.to_vec();
            if let Some(factor) = factor {
                let (side, columns) = (factor.nrows(), gradient.len() / factor.nrows());
                whiten(factor.as_ref(), MatMut::from_column_major_slice_mut(&mut direction, side, columns));
                solve_upper(
                    factor.transpose(),
                    MatMut::from_column_major_slice_mut(&mut direction, side, columns),
                );
            }
            direction
        };
        Ok(minimise(start, |weights| loss.value_and_gradient(weights, penalty), precondition, self.task)?)
    }
}
