//! Forward selection of columns by Wilks' lambda, on a training set's moments.

use std::ops::Range;

use faer::Mat;

use super::covariance::{Covariance, row_squares};
use super::moments::FoldMoments;
use super::training::{Marginals, TrainingSet};
use crate::linear::{add_product, argmax, cholesky, whiten};
use crate::matrix::consecutive;

/// With more columns than this, only this many enter: the best by themselves, in the same training rows.
const SCREENED: usize = 1000;
/// Added to both diagonals: a perfect separator then wins, and a redundant column gains nothing.
const RIDGE: f64 = 1e-8;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ForwardSelection {
    /// In the order taken.
    pub steps: Vec<SelectionStep>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SelectionStep {
    pub column: usize,
    /// Of this column and those before it.
    pub wilks_lambda: f64,
}

/// A covariance with the chosen columns swept out, as a partial Cholesky factor.
struct Swept<'a> {
    covariance: &'a Covariance,
    /// The matrix is the covariance plus added · addedᵀ.
    added: Mat<f64>,
    /// What the chosen columns explain: factor · factorᵀ.
    factor: Mat<f64>,
    /// What they leave of each feature's variance.
    left: Vec<f64>,
}

impl<'a> Swept<'a> {
    fn new(covariance: &'a Covariance, added: Mat<f64>) -> Self {
        let left =
            covariance.diagonal().iter().zip(row_squares(added.as_ref())).map(|(a, b)| a + b).collect();
        Self { covariance, added, factor: Mat::zeros(covariance.side(), 0), left }
    }

    fn residual(&self, rows: Range<usize>, columns: Range<usize>) -> Mat<f64> {
        let mut block = self.covariance.block(rows.clone(), columns.clone());
        for (factor, sign) in [(&self.added, 1.0), (&self.factor, -1.0)] {
            add_product(
                block.as_mut(),
                factor.get(rows.clone(), ..),
                factor.get(columns.clone(), ..).transpose(),
                sign,
            );
        }
        block
    }

    fn pivot(&self, features: Range<usize>) -> Option<Mat<f64>> {
        let mut block = self.residual(features.clone(), features);
        (0..block.nrows()).for_each(|i| block[(i, i)] += RIDGE);
        cholesky(block)
    }

    /// Of what is left of a column's own covariance.
    fn log_determinant(&self, features: Range<usize>) -> f64 {
        if features.len() == 1 {
            return (self.left[features.start].max(0.0) + RIDGE).ln();
        }
        self.pivot(features)
            .map_or(f64::NAN, |factor| factor.diagonal().column_vector().iter().map(|d| 2.0 * d.ln()).sum())
    }

    fn take(&mut self, features: Range<usize>) {
        let Some(pivot) = self.pivot(features.clone()) else { return };
        let mut added = self.residual(0..self.left.len(), features);
        whiten(pivot.as_ref(), added.as_mut().transpose_mut());
        for column in added.col_iter() {
            self.left.iter_mut().zip(column.iter()).for_each(|(left, value)| *left -= value * value);
            self.factor.push_col(column);
        }
    }
}

impl ForwardSelection {
    /// Each step takes the column that most lowers Λ = |Sw| / |St|. A column pays for each of its features
    /// as in AIC, so that many levels do not win by chance.
    pub fn run(moments: &FoldMoments, marginals: &Marginals, columns: &[Range<usize>], most: usize) -> Self {
        let mut entered: Vec<usize> = (0..columns.len()).collect();
        if columns.len() > SCREENED.max(most) {
            let alone: Vec<f64> = columns
                .iter()
                .map(|features| marginals.between_share[features.clone()].iter().sum())
                .collect();
            entered.select_nth_unstable_by(SCREENED.max(most), |&a, &b| {
                alone[b].total_cmp(&alone[a]).then(a.cmp(&b))
            });
            entered.truncate(SCREENED.max(most));
            entered.sort_unstable();
        }
        let training = TrainingSet::of(
            moments,
            marginals,
            entered.iter().flat_map(|&column| columns[column].clone()).collect(),
        );
        let places = consecutive(entered.iter().map(|&column| columns[column].len()));
        let mut waiting: Vec<(usize, Range<usize>)> = entered.iter().copied().zip(places).collect();

        let mut within = Swept::new(&training.covariance, Mat::zeros(training.features.len(), 0));
        let mut total = Swept::new(&training.covariance, training.between());
        let (rows, contrasts) =
            (marginals.rows() as f64, (marginals.rows() - marginals.freedom()).saturating_sub(1) as f64);
        let (mut steps, mut wilks) = (Vec::new(), 1.0);
        while steps.len() < most && !waiting.is_empty() {
            let gain = |features: &Range<usize>| {
                total.log_determinant(features.clone()) - within.log_determinant(features.clone())
            };
            let best = argmax(
                waiting
                    .iter()
                    .map(|(_, features)| rows * gain(features) - 2.0 * contrasts * features.len() as f64),
            );
            let (column, features) = waiting.remove(best);
            let gain = gain(&features).max(0.0);
            wilks *= (-gain).exp();
            steps.push(SelectionStep { column, wilks_lambda: wilks });
            within.take(features.clone());
            total.take(features);
        }
        Self { steps }
    }

    /// The features of the first `count` columns, in the order taken.
    pub fn features(&self, columns: &[Range<usize>], count: usize) -> Vec<usize> {
        self.steps.iter().take(count).flat_map(|step| columns[step.column].clone()).collect()
    }
}
