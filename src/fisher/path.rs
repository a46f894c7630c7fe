//! One training set's discriminant at every λ, from one factorisation.

use faer::{Mat, MatRef};

use super::banded::Banded;
use super::covariance::Covariance;
use super::moments::FoldMoments;
use super::selection::ForwardSelection;
use super::spectrum::{RANK_TOLERANCE, Spectrum, condition};
use super::training::{Marginals, TrainingSet};
use super::tridiagonal::Tridiagonal;
use super::{FitSettings, Reduction};
use crate::Result;
use crate::linear::{apply, dot, eigen, product, unit};
use crate::matrix::FoldSet;
use crate::spec::Priors;

/// From this many features, a covariance no longer fits in cache.
const BANDED_FROM: usize = 1400;

/// A row's *closeness* to class k is how much nearer it is to k's centroid than to the first class's:
/// half the drop in squared Mahalanobis distance. It is linear in the row, and 0 for the first class.
#[derive(Debug, Clone)]
pub struct RidgePath {
    pub marginals: Marginals,
    /// The features that selection kept, or all.
    pub features: Vec<usize>,
    /// The smallest and largest eigenvalue of Σ.
    extremes: [f64; 2],
    /// In original units: for each λ, a column for each class but the first.
    pub(super) weights: Mat<f64>,
    offsets: Vec<f64>,
    /// For each λ, the inner products of the centroids under (Σ + λI)⁺, the first class at the origin.
    products: Vec<Mat<f64>>,
    /// The position of its first λ among those of the sweep.
    pub(super) first: usize,
}

/// A linear function of the features, in original units.
#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    pub weights: Vec<f64>,
    pub offset: f64,
    /// Its value at each class's centroid.
    pub centroids: Vec<f64>,
}

/// The eigenvalues of Sb against Sw + (n − K)λI, each with the contrast of classes that gives its direction.
#[derive(Debug, Clone, PartialEq)]
pub struct Discriminants {
    pub eigenvalues: Vec<f64>,
    pub contrasts: Vec<Vec<f64>>,
}

impl TrainingSet {
    /// The training set of `set`, narrowed by selection if the settings ask for it.
    pub(super) fn reduced(moments: &FoldMoments, set: FoldSet, settings: &FitSettings) -> (Marginals, Self) {
        let marginals = Marginals::of(moments, set);
        let training = match &settings.reduction {
            Reduction::Select(select, columns) => {
                let chosen = ForwardSelection::run(moments, &marginals, columns, *select);
                Self::of(moments, &marginals, chosen.features(columns, usize::MAX))
            }
            _ => Self::whole(moments, &marginals),
        };
        (marginals, training)
    }

    /// Each centroid less that of the first class present.
    fn differences(&self) -> Mat<f64> {
        let base = self.counts.iter().position(|&rows| rows > 0).unwrap_or(0);
        Mat::from_fn(self.features.len(), self.counts.len() - 1, |i, k| {
            self.centroids[(i, k + 1)] - self.centroids[(i, base)]
        })
    }
}

impl Reduction {
    pub(super) fn components(&self) -> Option<usize> {
        if let Self::Pca(components) = self { Some(*components) } else { None }
    }
}

impl RidgePath {
    /// Without `pseudo_inverse`, a λ that leaves Σ singular gets zeros, which saves an eigendecomposition.
    pub fn fit(
        moments: &FoldMoments,
        set: FoldSet,
        settings: &FitSettings,
        pseudo_inverse: bool,
    ) -> Result<Self> {
        let (marginals, training) = TrainingSet::reduced(moments, set, settings);
        Self::of(marginals, training, &settings.lambdas, settings.reduction.components(), pseudo_inverse)
    }

    pub fn of(
        marginals: Marginals,
        training: TrainingSet,
        lambdas: &[f64],
        pca: Option<usize>,
        pseudo_inverse: bool,
    ) -> Result<Self> {
        let differences = training.differences();
        if let Covariance::Matrix(matrix) = &training.covariance
            && matrix.nrows() > 2
            && pca.is_none()
        {
            // A λ that leaves Σ singular needs the eigenvectors, if it is wanted at all.
            let least = |[low, high]: [f64; 2]| {
                let least = if low > 0.0 { 0.0 } else { RANK_TOLERANCE * high.max(1.0) };
                (!pseudo_inverse || lambdas.iter().all(|&lambda| lambda >= least)).then_some(least)
            };
            let (extremes, solved) = if matrix.nrows() < BANDED_FROM {
                let form = Tridiagonal::of(matrix.clone());
                let extremes = form.extremes();
                (extremes, least(extremes).map(|least| form.solve(differences.as_ref(), lambdas, least)))
            } else {
                let form = Banded::of(matrix.clone());
                let extremes = form.extremes();
                (extremes, least(extremes).map(|least| form.solve(differences.as_ref(), lambdas, least)))
            };
            if let Some(solved) = solved {
                return Ok(Self::assemble(marginals, training.features, extremes, &differences, solved));
            }
        }
        let spectrum =
            if pca.is_some() { training.spectrum(pca)? } else { Spectrum::of(training.covariance)? };
        let solved = spectrum.solve(differences.as_ref(), lambdas);
        Ok(Self::assemble(marginals, training.features, spectrum.extremes(), &differences, solved))
    }

    pub(super) fn from_spectrum(
        marginals: Marginals,
        training: &TrainingSet,
        spectrum: &Spectrum,
        lambdas: &[f64],
    ) -> Self {
        let differences = training.differences();
        let solved = spectrum.solve(differences.as_ref(), lambdas);
        Self::assemble(marginals, training.features.clone(), spectrum.extremes(), &differences, solved)
    }

    fn assemble(
        marginals: Marginals,
        features: Vec<usize>,
        extremes: [f64; 2],
        differences: &Mat<f64>,
        solved: Mat<f64>,
    ) -> Self {
        let width = differences.ncols();
        let inner = product(differences.transpose(), solved.as_ref());
        let padded = |first: usize| {
            Mat::from_fn(width + 1, width + 1, |a, b| {
                if a.min(b) == 0 { 0.0 } else { inner[(a - 1, first + b - 1)] }
            })
        };
        let products = (0..solved.ncols()).step_by(width).map(padded).collect();

        let scales: Vec<f64> = features.iter().map(|&feature| marginals.scale(feature)).collect();
        let mut weights = Mat::zeros(marginals.mean.len(), solved.ncols());
        for j in 0..solved.ncols() {
            let raw = weights.col_as_slice_mut(j);
            features
                .iter()
                .zip(&scales)
                .zip(solved.col_as_slice(j))
                .for_each(|((&at, scale), weight)| raw[at] = weight * scale);
        }
        let base = marginals
            .class_means
            .col_as_slice(marginals.counts.iter().position(|&rows| rows > 0).unwrap_or(0));
        let offsets = (0..solved.ncols())
            .map(|j| -dot(weights.col_as_slice(j), base) - inner[(j % width, j)] / 2.0)
            .collect();
        Self { marginals, features, extremes, weights, offsets, products, first: 0 }
    }

    /// As an inner fit, whose λ start at position `first` and which is only ever scored.
    pub(super) fn into_inner(self, first: usize) -> Self {
        Self { marginals: self.marginals.counts_only(), first, ..self }
    }

    pub fn classes(&self) -> usize {
        self.marginals.counts.len()
    }

    pub fn condition(&self, lambda: f64) -> f64 {
        condition(self.extremes, lambda)
    }

    pub fn knows(&self, class: usize) -> bool {
        self.marginals.counts[class] > 0
    }

    /// The weights and offsets of closeness to each class but the first, at the λ in position `at`.
    pub fn linear(&self, at: usize) -> (MatRef<'_, f64>, &[f64]) {
        let width = self.classes() - 1;
        let start = (at - self.first) * width;
        (self.weights.subcols(start, width), &self.offsets[start..][..width])
    }

    /// Rows by classes.
    pub fn closeness(&self, at: usize, x: MatRef<'_, f64>) -> Mat<f64> {
        let (weights, offsets) = self.linear(at);
        let projected = product(x, weights);
        Mat::from_fn(x.nrows(), self.classes(), |row, k| {
            if k == 0 { 0.0 } else { projected[(row, k - 1)] + offsets[k - 1] }
        })
    }

    /// For each λ in turn, the rows' closeness to each class but the first.
    pub fn closeness_at_every_lambda(&self, x: MatRef<'_, f64>) -> Mat<f64> {
        let mut closeness = product(x, self.weights.as_ref());
        for (column, offset) in self.offsets.iter().enumerate() {
            closeness.col_as_slice_mut(column).iter_mut().for_each(|value| *value += offset);
        }
        closeness
    }

    /// The squared Mahalanobis distance between two centroids.
    pub fn squared_distance(&self, at: usize, a: usize, b: usize) -> f64 {
        let products = &self.products[at - self.first];
        products[(a, a)] + products[(b, b)] - products[(a, b)] - products[(b, a)]
    }

    /// What turns a difference in closeness into a score with the two centroids at −1 and +1.
    pub fn score_scale(&self, at: usize, a: usize, b: usize) -> f64 {
        let gap = self.squared_distance(at, a, b);
        if gap > 1e-20 { 2.0 / gap } else { 0.0 }
    }

    /// What priors add to each closeness; −∞ for a class that was absent, which is never predicted.
    pub fn log_priors(&self, priors: Priors) -> Vec<f64> {
        let weight = |&rows: &usize| if priors == Priors::Data { rows as f64 } else { rows.min(1) as f64 };
        self.marginals.counts.iter().map(|rows| weight(rows).ln()).collect()
    }

    /// For two classes: 0, moved by the log prior ratio.
    pub fn midpoint(&self, at: usize, priors: Priors) -> f64 {
        let priors = self.log_priors(priors);
        (priors[0] - priors[1]) * self.score_scale(at, 0, 1) + 0.0
    }

    /// For two classes: the score.
    pub fn score(&self, at: usize) -> Axis {
        let (scale, (_, offsets)) = (self.score_scale(at, 0, 1), self.linear(at));
        let weights =
            self.weights.col_as_slice(at - self.first).iter().map(|weight| weight * scale).collect();
        Axis { weights, offset: offsets[0] * scale, centroids: vec![-1.0, 1.0] }
    }

    /// The eigenproblem has rank K − 1 at most, so it is solved among the centroids.
    pub fn discriminants(&self, at: usize) -> Result<Discriminants> {
        let (classes, counts) = (self.classes(), &self.marginals.counts);
        let share = |k: usize| counts[k] as f64 / self.marginals.rows() as f64;
        let centring =
            Mat::from_fn(classes, classes, |k, j| (f64::from(k == j) - share(k)) * (counts[j] as f64).sqrt());
        let between = product(
            centring.transpose(),
            product(self.products[at - self.first].as_ref(), centring.as_ref()).as_ref(),
        );
        let (values, vectors) = eigen(between.as_ref())?;
        let count =
            values.iter().take(classes - 1).filter(|&&value| value > 1e-13 * values[0]).count().max(1);
        let contrast = |j: usize| {
            let contrast = apply(centring.as_ref(), vectors.col_as_slice(j));
            // The last class lies above the first, and the pooled spread along the axis is about 1.
            let rise = apply(self.products[at - self.first].as_ref(), &contrast)[classes - 1];
            let scale = if values[j] > 0.0 { values[j].sqrt().recip().copysign(rise + 0.0) } else { 0.0 };
            contrast.iter().map(|weight| weight * scale).collect()
        };
        let eigenvalues =
            values[..count].iter().map(|value| value.max(0.0) / self.marginals.freedom() as f64).collect();
        Ok(Discriminants { eigenvalues, contrasts: (0..count).map(contrast).collect() })
    }

    /// (Σ + λI)⁺ times a contrast of the centroids, with the training rows' mean at 0.
    pub fn axis(&self, at: usize, contrast: &[f64]) -> Axis {
        let weights = apply(self.linear(at).0, &contrast[1..]);
        let offset = -dot(&weights, &self.marginals.mean);
        let centroids = apply(self.marginals.class_means.transpose(), &weights)
            .iter()
            .map(|value| value + offset)
            .collect();
        Axis { weights, offset, centroids }
    }

    /// An axis as a unit vector on z-scores.
    pub fn direction(&self, axis: &Axis) -> Vec<f64> {
        unit(
            axis.weights
                .iter()
                .zip(&self.marginals.deviation)
                .map(|(weight, deviation)| weight * deviation)
                .collect(),
        )
    }
}

impl Axis {
    pub fn of_rows(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        apply(x, &self.weights).iter().map(|value| value + self.offset).collect()
    }

    /// Shifted and stretched, by least squares over the classes in `counts`, to put its centroids at `target`'s.
    pub fn matched_to(&self, target: &Self, counts: &[usize]) -> Self {
        let counts: Vec<f64> = counts.iter().map(|&rows| rows as f64).collect();
        let mean = |values: &[f64]| dot(values, &counts) / counts.iter().sum::<f64>();
        let (from, to) = (mean(&self.centroids), mean(&target.centroids));
        let moment = |other: &[f64], centre: f64| {
            (0..counts.len())
                .map(|k| counts[k] * (self.centroids[k] - from) * (other[k] - centre))
                .sum::<f64>()
        };
        let slope = moment(&target.centroids, to) / moment(&self.centroids, from).max(f64::MIN_POSITIVE);
        let moved = |value: f64| (value - from) * slope + to;
        let weights = self.weights.iter().map(|weight| weight * slope).collect();
        Self {
            weights,
            offset: moved(self.offset),
            centroids: self.centroids.iter().copied().map(moved).collect(),
        }
    }
}
