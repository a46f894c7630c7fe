//! Multinomial logistic regression with even class weights. A ridge keeps it finite when the classes separate.

use faer::{Mat, MatRef};

use super::lbfgs::minimise;
use super::softmax::softmax;
use super::{Bench, Classifier, Guess, Held, ProbeKind, Trial};
use crate::error::refuse;
use crate::linear::{gram, product, solve};
use crate::probes::bench::pick;
use crate::probes::trial::thin;
use crate::{Result, Task};

const MOST_FEATURES: usize = 200;
/// A line needs few rows for each of its weights.
const ROWS_PER_FEATURE: usize = 200;
const LEAST_ROWS: usize = 4000;
const MOST_ROWS: usize = 10_000;

/// The ridge on the summed loss: scikit-learn's 1/C. Each fit starts from the one before.
const RIDGES: [f64; 4] = [100.0, 10.0, 1.0, 0.1];

pub struct Logistic;

impl Classifier for Logistic {
    fn kind(&self) -> ProbeKind {
        ProbeKind::Logistic
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let held = bench.each_trial(|trial| {
            let mut z = bench.z_scores(trial, &bench.screened(trial, MOST_FEATURES));
            z.resize_with(z.nrows(), z.ncols() + 1, |_, _| 1.0);
            let (ridge, scores) = trial.tuned(&RIDGES, |trial, ridges| fit(&z, trial, ridges, bench.task))?;
            Ok(Guess { scores, detail: format!("ridge {ridge}") })
        })?;
        Ok(bench.noting_screen(held, MOST_FEATURES))
    }
}

fn fit(z: &Mat<f64>, trial: &Trial<'_>, ridges: &[f64], task: &Task) -> Result<Vec<Mat<f64>>> {
    let (problem, test) = (Problem::of(z, trial), pick(z, &trial.test));
    let mut weights = vec![0.0; z.ncols() * problem.classes];
    let scores = |&ridge: &f64| {
        weights = problem.solve(std::mem::take(&mut weights), ridge, task)?;
        let (known, mut scores) = (product(test.as_ref(), problem.shaped(&weights)), trial.blank_scores());
        trial.known().zip(known.col_iter()).for_each(|(class, own)| scores.col_mut(class).copy_from(own));
        Ok(scores)
    };
    ridges.iter().map(scores).collect()
}

struct Problem {
    /// The last column is the intercept's.
    x: Mat<f64>,
    /// By row, its position among the known classes and its share of the loss.
    targets: Vec<(usize, f64)>,
    classes: usize,
    /// The rows that an even table with the same information would have.
    effective_rows: f64,
    /// The Hessian for one class's weights where all weights are 0.
    curvature: Mat<f64>,
}

impl Problem {
    fn of(z: &Mat<f64>, trial: &Trial<'_>) -> Self {
        let most = (ROWS_PER_FEATURE * z.ncols()).clamp(LEAST_ROWS, MOST_ROWS);
        let kept = thin(&mut trial.by_class(trial.train.iter().copied()), most, &mut trial.rng());
        let mut members = trial.by_class(kept);
        members.retain(|rows| !rows.is_empty());
        let (x, classes) = (pick(z, &members.concat()), members.len());
        let targets: Vec<_> = (members.iter().enumerate())
            .flat_map(|(class, rows)| vec![(class, 1.0 / (classes * rows.len()) as f64); rows.len()])
            .collect();
        let roots: Vec<f64> = targets.iter().map(|target| (target.1 / classes as f64).sqrt()).collect();
        let curvature = gram(Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)] * roots[i]).as_ref());
        let effective_rows = targets.iter().map(|target| target.1 * target.1).sum::<f64>().recip();
        Self { x, targets, classes, effective_rows, curvature }
    }

    fn shaped<'a>(&self, weights: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_column_major_slice(weights, self.x.ncols(), self.classes)
    }

    fn solve(&self, start: Vec<f64>, ridge: f64, task: &Task) -> Result<Vec<f64>> {
        let (penalty, side) = (ridge / self.effective_rows, self.x.ncols());
        let identity = Mat::<f64>::identity(side, side);
        let Some(inverse) = solve(&self.curvature + &identity * penalty, identity) else {
            refuse!(Numerical, "some values are too extreme to fit")
        };
        let precondition = |gradient: &[f64]| flat(&product(inverse.as_ref(), self.shaped(gradient)));
        minimise(start, |weights| self.loss(weights, penalty), precondition, task)
    }

    /// Σ share × −ln softmax(xW)[class] + penalty × ‖W‖² / 2, and its gradient.
    fn loss(&self, weights: &[f64], penalty: f64) -> (f64, Vec<f64>) {
        let mut residuals = product(self.x.as_ref(), self.shaped(weights));
        let own = |(row, &(class, share)): (usize, &(usize, f64))| share * residuals[(row, class)];
        let fitted: f64 = self.targets.iter().enumerate().map(own).sum();
        let totals = softmax(&mut residuals);
        let mut loss =
            self.targets.iter().zip(totals).map(|(target, total)| target.1 * total).sum::<f64>() - fitted;
        self.targets.iter().enumerate().for_each(|(row, target)| residuals[(row, target.0)] -= 1.0);
        for class in 0..self.classes {
            let own = residuals.col_as_slice_mut(class).iter_mut().zip(&self.targets);
            own.for_each(|(residual, target)| *residual *= target.1);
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
