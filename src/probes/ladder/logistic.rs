//! Multinomial logistic regression with even class weights. A ridge keeps it finite when the classes separate.

use faer::{Mat, MatRef};

use super::lbfgs::minimise;
use super::softmax::softmax;
use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason, SplitRows, SplitScores};
use crate::Task;
use crate::linear::{gram, product, solve};
use crate::probes::data::select_rows;
use crate::probes::split::subsample;

const MOST_FEATURES: usize = 200;
/// Logistic regression converges on a few hundred rows per feature, so a sample is enough.
const ROWS_PER_FEATURE: usize = 200;
const LEAST_ROWS: usize = 4000;
const MOST_ROWS: usize = 10_000;

/// The ridge on the summed loss: scikit-learn's 1/C. Each fit starts from the one before.
const RIDGES: [f64; 4] = [100.0, 10.0, 1.0, 0.1];

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let held_out = data.score_splits(|split| {
        let mut z = data.z_scores(split, &data.screened(split, MOST_FEATURES));
        z.resize_with(z.nrows(), z.ncols() + 1, |_, _| 1.0);
        let (ridge, scores) = split.tuned(&RIDGES, |split, ridges| fit(&z, split, ridges, data.task))?;
        Ok(SplitScores { scores, detail: format!("ridge {ridge}") })
    })?;
    Ok(data.note_screening(held_out, MOST_FEATURES))
}

fn fit(z: &Mat<f64>, split: &SplitRows<'_>, ridges: &[f64], task: &Task) -> ProbeResult<Vec<Mat<f64>>> {
    let (problem, test) = (LogisticLoss::of(z, split), select_rows(z, &split.test));
    let mut weights = vec![0.0; z.ncols() * problem.classes];
    let scores = |&ridge: &f64| {
        weights = problem.solve(std::mem::take(&mut weights), ridge, task)?;
        let (known, mut scores) = (product(test.as_ref(), problem.shaped(&weights)), split.empty_scores());
        split
            .trained_classes()
            .zip(known.col_iter())
            .for_each(|(class, own)| scores.col_mut(class).copy_from(own));
        Ok(scores)
    };
    ridges.iter().map(scores).collect()
}

#[derive(Clone, Copy)]
struct RowTarget {
    /// Its position among the trained classes.
    class: usize,
    /// Its share of the loss.
    share: f64,
}

struct LogisticLoss {
    /// The last column is the intercept's.
    x: Mat<f64>,
    targets: Vec<RowTarget>,
    classes: usize,
    /// The rows that an even table with the same information would have.
    effective_rows: f64,
    /// The Hessian for one class's weights where all weights are 0.
    curvature: Mat<f64>,
}

impl LogisticLoss {
    fn of(z: &Mat<f64>, split: &SplitRows<'_>) -> Self {
        let most = (ROWS_PER_FEATURE * z.ncols()).clamp(LEAST_ROWS, MOST_ROWS);
        let kept = subsample(&mut split.by_class(split.train.iter().copied()), most, &mut split.rng());
        let mut members = split.by_class(kept);
        members.retain(|rows| !rows.is_empty());
        let (x, classes) = (select_rows(z, &members.concat()), members.len());
        let targets: Vec<_> = (members.iter().enumerate())
            .flat_map(|(class, rows)| {
                vec![RowTarget { class, share: 1.0 / (classes * rows.len()) as f64 }; rows.len()]
            })
            .collect();
        let roots: Vec<f64> = targets.iter().map(|target| (target.share / classes as f64).sqrt()).collect();
        let curvature = gram(Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] * roots[i]).as_ref());
        let effective_rows = targets.iter().map(|target| target.share * target.share).sum::<f64>().recip();
        Self { x, targets, classes, effective_rows, curvature }
    }

    fn shaped<'a>(&self, weights: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_column_major_slice(weights, self.x.ncols(), self.classes)
    }

    fn solve(&self, start: Vec<f64>, ridge: f64, task: &Task) -> ProbeResult<Vec<f64>> {
        let (penalty, side) = (ridge / self.effective_rows, self.x.ncols());
        let identity = Mat::<f64>::identity(side, side);
        let inverse =
            solve(&self.curvature + &identity * penalty, identity).ok_or(SkipReason::ExtremeValues)?;
        let precondition = |gradient: &[f64]| flat(&product(inverse.as_ref(), self.shaped(gradient)));
        Ok(minimise(start, |weights| self.loss(weights, penalty), precondition, task)?)
    }

    /// Σ share × −ln softmax(xW)[class] + penalty × ‖W‖² / 2, and its gradient.
    fn loss(&self, weights: &[f64], penalty: f64) -> (f64, Vec<f64>) {
        let mut residuals = product(self.x.as_ref(), self.shaped(weights));
        let own = |(row, &RowTarget { class, share })| share * residuals[(row, class)];
        let fitted: f64 = self.targets.iter().enumerate().map(own).sum();
        let totals = softmax(&mut residuals);
        let mut loss =
            self.targets.iter().zip(totals).map(|(target, total)| target.share * total).sum::<f64>() - fitted;
        self.targets.iter().enumerate().for_each(|(row, target)| residuals[(row, target.class)] -= 1.0);
        for class in 0..self.classes {
            let own = residuals.col_as_slice_mut(class).iter_mut().zip(&self.targets);
            own.for_each(|(residual, target)| *residual *= target.share);
        }
        let mut gradient = flat(&product(self.x.transpose(), residuals.as_ref()));
        for (at, weight) in weights.iter().enumerate().filter(|(at, _)| (at + 1) % self.x.ncols() > 0) {
            loss += penalty * weight * weight / 2.0;
            gradient[at] += penalty * weight;
        }
        (loss, gradient)
    }
}

fn flat(matrix: &Mat<f64>) -> Vec<f64> {
    (0..matrix.ncols()).flat_map(|column| matrix.col_as_slice(column)).copied().collect()
}
