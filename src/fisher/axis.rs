//! A linear function of the features, such as a discriminant or a principal component.

use faer::MatRef;

use super::training::Marginals;
use crate::linear::{apply, dot};

/// weights · features + offset, in original units.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    pub weights: Vec<f64>,
    pub offset: f64,
    /// Its value at each class's centroid.
    pub centroids: Vec<f64>,
}

impl Axis {
    /// The axis with these weights on which the mean of the training rows lies at 0.
    pub fn centred(weights: Vec<f64>, marginals: &Marginals) -> Self {
        let mut axis = Self { offset: -dot(&weights, &marginals.mean), weights, centroids: Vec::new() };
        axis.centroids = axis.of_rows(marginals.class_means.transpose());
        axis
    }

    pub fn of_rows(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        apply(x, &self.weights).iter().map(|value| value + self.offset).collect()
    }

    /// This axis shifted and stretched to put its centroids at `target`'s, by least squares weighted by `counts`.
    pub fn matched_to(&self, target: &Self, counts: &[usize]) -> Self {
        let counts: Vec<f64> = counts.iter().map(|&rows| rows as f64).collect();
        let mean = |values: &[f64]| dot(values, &counts) / counts.iter().sum::<f64>();
        let (from, to) = (mean(&self.centroids), mean(&target.centroids));
        let covariance = |other: &[f64], centre: f64| -> f64 {
            (0..counts.len()).map(|k| counts[k] * (self.centroids[k] - from) * (other[k] - centre)).sum()
        };
        let slope =
            covariance(&target.centroids, to) / covariance(&self.centroids, from).max(f64::MIN_POSITIVE);
        let moved = |value: f64| (value - from) * slope + to;
        Self {
            weights: self.weights.iter().map(|weight| weight * slope).collect(),
            offset: moved(self.offset),
            centroids: self.centroids.iter().copied().map(moved).collect(),
        }
    }
}
