//! Each row's Mahalanobis distance from its class, under a centre and a covariance that outliers cannot drag.

use faer::Mat;

use super::spectrum::Spectrum;
use crate::Result;
use crate::linear::{cholesky, dot, gram, whiten};
use crate::matrix::Matrix;
use crate::metrics::normal_quantile;

/// The share of the rows, the nearest, that the covariance rests on.
const CORE: f64 = 0.75;
/// Keeps a rounding error between twin columns from counting as a distance.
const RIDGE: f64 = 0.01;
/// How often the covariance is refitted on the nearest rows.
const REFITS: usize = 2;
/// With fewer rows for each feature the covariance is too noisy, and features count as independent.
const ROWS_PER_FEATURE: usize = 10;
/// The standard deviation of a normal distribution, over its median absolute deviation.
const DEVIATIONS_PER_MAD: f64 = 1.4826;
/// The chance that a table of Gaussian classes has any row beyond the limit, before the margin.
const FALSE_ALARM_RATE: f64 = 0.01;
/// Widens the limit, because the covariance is itself an estimate.
const MARGIN: f64 = 1.25;

pub struct RobustDistances {
    pub distances: Vec<f64>,
    /// Were the classes Gaussian, no row would be expected beyond this.
    pub limit: f64,
    /// The features behind the distances.
    pub features: Vec<usize>,
    /// Features by rows: the difference from the class's median, in robust deviations.
    residuals: Mat<f64>,
    covariance: Mat<f64>,
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    match values.len() {
        0 => 0.0,
        rows => {
            *values.select_nth_unstable_by((share * (rows - 1) as f64).round() as usize, f64::total_cmp).1
        }
    }
}

/// The quantile of χ² that matches `z` normal deviations, by Wilson and Hilferty's approximation.
fn chi_squared(freedom: f64, z: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    freedom * (1.0 - variance + z * variance.sqrt()).powi(3)
}

/// Each row's difference from its class's median, in robust deviations; `None` if most rows are at the median.
fn robust_z_scores(data: Matrix<'_>, feature: usize) -> Option<Vec<f64>> {
    let (rows, values) = (data.assignment.used(), data.x.col_as_slice(feature));
    let mut by_class = vec![Vec::new(); data.assignment.classes];
    rows.clone().for_each(|(row, class, _)| by_class[class].push(values[row]));
    let medians: Vec<f64> = by_class.iter_mut().map(|values| quantile(values, 0.5)).collect();
    let residuals: Vec<f64> = rows.map(|(row, class, _)| values[row] - medians[class]).collect();
    let mut sizes: Vec<f64> = residuals.iter().map(|residual| residual.abs()).collect();
    let deviation = DEVIATIONS_PER_MAD * quantile(&mut sizes, 0.5);
    (deviation > 0.0).then(|| residuals.iter().map(|residual| residual / deviation).collect())
}

impl RobustDistances {
    /// Starts from medians and median deviations, then twice refits the covariance on the nearest rows, as
    /// the minimum covariance determinant does. A feature that is mostly one value is left out.
    pub fn of(data: Matrix<'_>, features: &[usize]) -> Self {
        let (assignment, rows) = (data.assignment, data.x.nrows());
        let (mut kept, mut columns) = (Vec::new(), Vec::new());
        for &feature in features {
            if let Some(column) = robust_z_scores(data, feature) {
                kept.push(feature);
                columns.push(column);
            }
        }
        let size = columns.len();
        let residuals = Mat::from_fn(size, rows, |at, row| columns[at][row]);
        let lengths = |rows: &Mat<f64>| {
            (0..rows.ncols())
                .map(|row| dot(rows.col_as_slice(row), rows.col_as_slice(row)))
                .collect::<Vec<_>>()
        };

        let (mut squares, mut covariance) = (lengths(&residuals), Mat::identity(size, size));
        let refits = if size > 1 && rows >= ROWS_PER_FEATURE * size { REFITS } else { 0 };
        for _ in 0..refits {
            let edge = quantile(&mut squares.clone(), CORE);
            let core: Vec<usize> = (0..rows).filter(|&row| squares[row] <= edge).collect();
            let weight = (core.len() as f64).sqrt().recip();
            covariance = gram(
                Mat::from_fn(size, core.len(), |at, row| residuals[(at, core[row])] * weight).transpose(),
            );
            (0..size).for_each(|at| covariance[(at, at)] += RIDGE);
            if let Some(factor) = cholesky(covariance.clone()) {
                let mut whitened = residuals.clone();
                whiten(factor.as_ref(), whitened.as_mut());
                squares = lengths(&whitened);
            }
        }
        let freedom = size.max(1) as f64;
        // A class that is wide as a whole is measured by its own width.
        let overall = quantile(&mut squares.clone(), 0.5).max(f64::MIN_POSITIVE);
        let mut by_class = vec![Vec::new(); assignment.classes];
        assignment.used().for_each(|(row, class, _)| by_class[class].push(squares[row]));
        let scales: Vec<f64> = by_class
            .iter_mut()
            .map(|own| chi_squared(freedom, 0.0) / quantile(own, 0.5).max(overall))
            .collect();
        let limit = MARGIN * chi_squared(freedom, -normal_quantile(FALSE_ALARM_RATE / rows as f64)).sqrt();
        let distances =
            assignment.used().map(|(row, class, _)| (squares[row] * scales[class]).sqrt()).collect();
        Self { distances, limit, features: kept, residuals, covariance }
    }

    /// For each of `rows`, each feature's part of its squared distance. The features are decorrelated first, so
    /// that no part is negative and twins cannot cancel.
    pub fn contributions(&self, rows: &[usize]) -> Result<Vec<Vec<f64>>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let own =
            Mat::from_fn(self.features.len(), rows.len(), |feature, at| self.residuals[(feature, rows[at])]);
        let parts = Spectrum::of_matrix(self.covariance.as_ref())?.decorrelate(own.as_ref(), 0.0);
        Ok(parts.col_iter().map(|row| row.iter().map(|part| part * part).collect()).collect())
    }
}
