//! The loss that logistic regression minimises, with each class weighing the same.

use faer::{Accum, Mat, MatRef};

use super::SplitRows;
use super::softmax::softmax;
use crate::probes::points::{multiply, narrowed};

/// Rows are taken in blocks of about this many numbers, which stay in cache from the scores to the gradient.
const BLOCK_NUMBERS: usize = 1 << 16;
const LEAST_BLOCK_ROWS: usize = 64;
const MOST_BLOCK_ROWS: usize = 512;

/// Weights are stored class by class, each with its intercept last. Of two classes only the second has any.
pub struct LogLoss<'a> {
    points: &'a Mat<f32>,
    rows: &'a [usize],
    split: &'a SplitRows<'a>,
    /// By class, a row's share of the loss.
    shares: Vec<f32>,
}

impl<'a> LogLoss<'a> {
    pub fn of(points: &'a Mat<f32>, rows: &'a [usize], split: &'a SplitRows<'a>) -> Self {
        let mut sizes = vec![0usize; split.counts.len()];
        rows.iter().for_each(|&row| sizes[split.class(row)] += 1);
        let counted = |class: usize| sizes[class] > 0 && split.counts[class] > 0;
        let classes = (0..sizes.len()).filter(|&class| counted(class)).count();
        let share = |class: usize| if counted(class) { 1.0 / (classes * sizes[class]) as f32 } else { 0.0 };
        Self { points, rows, split, shares: (0..sizes.len()).map(share).collect() }
    }

    /// The rows that an even table with the same information would have.
    pub fn effective_rows(&self) -> f64 {
        self.rows
            .iter()
            .map(|&row| f64::from(self.shares[self.split.class(row)]).powi(2))
            .sum::<f64>()
            .recip()
    }

    /// The first class that has weights.
    fn first_free(&self) -> usize {
        usize::from(self.shares.len() == 2)
    }

    pub fn zero_weights(&self) -> Vec<f64> {
        vec![0.0; (self.points.nrows() + 1) * (self.shares.len() - self.first_free())]
    }

    /// Rows by classes.
    pub fn scores(&self, weights: &[f64]) -> Mat<f64> {
        let (mut all, mut first) = (Mat::zeros(self.rows.len(), self.shares.len()), 0);
        self.each_block(weights, |rows, _, scores| {
            faer::zip!(all.subrows_mut(first, rows.len()), &scores)
                .for_each(|faer::unzip!(out, score)| *out = f64::from(*score));
            first += rows.len();
        });
        all
    }

    /// Σ share × −ln softmax(xW)[class] + penalty × ‖W‖² / 2, and its gradient. Intercepts go unpenalised.
    pub fn value_and_gradient(&self, weights: &[f64], penalty: f64) -> (f64, Vec<f64>) {
        let side = self.points.nrows() + 1;
        let (mut loss, mut sums) = (0.0, Mat::zeros(side, weights.len() / side));
        self.each_block(weights, |rows, points, mut residuals| {
            softmax(&mut residuals);
            let shares: Vec<f32> = rows.iter().map(|&row| self.shares[self.split.class(row)]).collect();
            for (i, &row) in rows.iter().enumerate() {
                let own = &mut residuals[(i, self.split.class(row))];
                loss -= f64::from(shares[i] * own.ln());
                *own -= 1.0;
            }
            for class in self.first_free()..residuals.ncols() {
                residuals
                    .col_as_slice_mut(class)
                    .iter_mut()
                    .zip(&shares)
                    .for_each(|(own, share)| *own *= share);
            }
            multiply(sums.as_mut(), Accum::Add, points, residuals.get(.., self.first_free()..));
        });
        let by_class = (0..sums.ncols()).flat_map(|class| sums.col_as_slice(class));
        let mut gradient: Vec<f64> = by_class.map(|&sum| sum.into()).collect();
        for (weights, gradient) in weights.chunks(side).zip(gradient.chunks_mut(side)) {
            for (weight, gradient) in weights[..side - 1].iter().zip(gradient) {
                loss += penalty * weight * weight / 2.0;
                *gradient += penalty * weight;
            }
        }
        (loss, gradient)
    }

    /// Visits each block's rows, their points with a 1 added, and their scores.
    fn each_block(&self, weights: &[f64], mut visit: impl FnMut(&[usize], MatRef<'_, f32>, Mat<f32>)) {
        let (side, classes) = (self.points.nrows() + 1, self.shares.len());
        let weights = narrowed(MatRef::from_column_major_slice(weights, side, weights.len() / side));
        let size = (BLOCK_NUMBERS / side).clamp(LEAST_BLOCK_ROWS, MOST_BLOCK_ROWS);
        let mut block = Mat::full(side, size.min(self.rows.len()), 1.0);
        for rows in self.rows.chunks(size) {
            for (i, &row) in rows.iter().enumerate() {
                block.col_as_slice_mut(i)[..side - 1].copy_from_slice(self.points.col_as_slice(row));
            }
            let (points, mut scores) = (block.subcols(0, rows.len()), Mat::zeros(rows.len(), classes));
            multiply(
                scores.get_mut(.., self.first_free()..),
                Accum::Replace,
                points.transpose(),
                weights.as_ref(),
            );
            for class in (0..classes).filter(|&class| self.split.counts[class] == 0) {
                scores.col_as_slice_mut(class).fill(f32::NEG_INFINITY);
            }
            visit(rows, points, scores);
        }
    }
}
