//! One training set's discriminant at every λ, from one factorisation.
//!
//! A row's *closeness* to class k is how much nearer it is to k's centroid than to the first class's: half the
//! drop in squared Mahalanobis distance under Σ + λI. It is linear in the row, and 0 for the first class.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::axis::Axis;
use super::banded::{BANDED_FROM, Banded};
use super::covariance::Covariance;
use super::dual;
use super::krylov::{self, Purpose};
use super::settings::LambdaIndex;
use super::spectrum::{Extremes, Spectrum};
use super::training::{Marginals, TrainingSet};
use super::tridiagonal_form::TridiagonalForm;
use crate::Result;
use crate::linear::{add_product, apply, dot, eigen, not_factored, product, solve, unit};
use crate::metrics::pair_position;
use crate::spec::Priors;

/// With fewer rows, the eigenvectors of a wide table cost next to nothing.
const LEAST_DUAL_ROWS: usize = 64;
/// Two centroids whose squared distance is less than this coincide, and give no score.
const SAME_CENTROID: f64 = 1e-20;
/// With squared distances within this ratio, single precision leaves three digits for the nearest pair.
const MOST_DISTANCE_RATIO: f64 = 1e4;
/// A discriminant whose eigenvalue is less than this share of the first is rounding error.
const NO_DISCRIMINANT: f64 = 1e-13;

#[derive(Debug, Clone)]
pub struct RidgePath {
    pub marginals: Marginals,
    /// The features that selection kept, or all.
    pub features: Vec<usize>,
    extremes: Extremes,
    /// In original units: for each λ, a column for each class but the first.
    pub(super) weights: Mat<f64>,
    offsets: Vec<f64>,
    /// For each λ, the squared distance under (Σ + λI)⁺ of each class from each later one.
    distances: Vec<Vec<f64>>,
    /// An inner fit is solved only from this λ on.
    first: LambdaIndex,
}

/// The eigenvalues of Sb against Sw + (n − K)λI, each with the contrast of classes that gives its direction.
#[derive(Debug, Clone, PartialEq)]
pub struct Discriminants {
    pub eigenvalues: Vec<f64>,
    pub contrasts: Vec<Vec<f64>>,
}

impl RidgePath {
    /// The fit at each of `lambdas`, within the first `components` principal components if there is a number.
    pub fn fit(
        marginals: Marginals,
        training: TrainingSet,
        lambdas: &[f64],
        components: Option<usize>,
    ) -> Result<Self> {
        Self::fit_for(Purpose::Reported, marginals, training, lambdas, components)
    }

    /// The fit at one λ above 0, which a Cholesky factor gives most quickly. Its condition number is only bounded.
    pub fn ridged(marginals: Marginals, training: &TrainingSet, lambda: f64) -> Result<Self> {
        if let Covariance::Residuals(_) = training.covariance {
            return Ok(Self::from_spectrum(marginals, training, &training.spectrum(None)?, &[lambda]));
        }
        let all = 0..training.features.len();
        let mut matrix = training.covariance.block(all.clone(), all.clone());
        let bounds = Extremes { low: 0.0, high: matrix.diagonal().column_vector().sum() };
        all.for_each(|i| matrix[(i, i)] += lambda);
        let solutions = solve(matrix, training.differences()).ok_or_else(not_factored)?;
        Ok(Self::assemble(marginals, training, bounds, solutions))
    }

    /// By the cheapest method that suits the matrix.
    pub(super) fn fit_for(
        purpose: Purpose,
        marginals: Marginals,
        training: TrainingSet,
        lambdas: &[f64],
        components: Option<usize>,
    ) -> Result<Self> {
        let matrix = match &training.covariance {
            Covariance::Matrix(matrix) if components.is_none() && matrix.side() > 2 => matrix,
            Covariance::Residuals(residuals)
                if components.is_none() && residuals.rows() >= LEAST_DUAL_ROWS =>
            {
                let (extremes, solutions) = dual::solve(residuals, training.differences().as_ref(), lambdas)?;
                return Ok(Self::assemble(marginals, &training, extremes, solutions));
            }
            _ => {
                return Ok(Self::from_spectrum(
                    marginals,
                    &training,
                    &training.spectrum(components)?,
                    lambdas,
                ));
            }
        };
        let differences = training.differences();
        if !training.is_wide()
            && let Some((extremes, solutions)) = krylov::solve(matrix, differences.as_ref(), lambdas, purpose)
        {
            return Ok(Self::assemble(marginals, &training, extremes, solutions));
        }
        // The banded form is the cheaper for a large matrix, but cannot give a pseudo-inverse.
        let form = if matrix.side() >= BANDED_FROM && (lambdas[0] > 0.0 || !training.is_wide()) {
            let form = Banded::of(matrix.to_square());
            let measure = || match form.bounds() {
                bounds if purpose == Purpose::Inner && bounds.is_invertible_at(lambdas[0]) => bounds,
                _ => form.extremes(),
            };
            let (extremes, solutions) = rayon::join(measure, || form.solve(differences.as_ref(), lambdas));
            if extremes.is_invertible_at(lambdas[0]) {
                return Ok(Self::assemble(marginals, &training, extremes, solutions));
            }
            form.into_tridiagonal()
        } else {
            TridiagonalForm::of(matrix.to_square())
        };
        let extremes = form.reduced.extremes();
        Ok(match form.pseudo_solve(differences.as_ref(), lambdas, extremes) {
            Some(solutions) => Self::assemble(marginals, &training, extremes, solutions),
            None => Self::from_spectrum(marginals, &training, &Spectrum::of_form(form)?, lambdas),
        })
    }

    pub(super) fn from_spectrum(
        marginals: Marginals,
        training: &TrainingSet,
        spectrum: &Spectrum,
        lambdas: &[f64],
    ) -> Self {
        let solutions = spectrum.solve(training.differences().as_ref(), lambdas);
        Self::assemble(marginals, training, spectrum.extremes(), solutions)
    }

    /// From (Σ + λI)⁺ times the differences of the centroids, for each λ side by side.
    fn assemble(
        marginals: Marginals,
        training: &TrainingSet,
        extremes: Extremes,
        solutions: Mat<f64>,
    ) -> Self {
        let (features, width) = (training.features.clone(), training.counts.len() - 1);
        let (differences, mut distances) = (training.differences(), Vec::new());
        for first in (0..solutions.ncols()).step_by(width) {
            let inner = product(differences.transpose(), solutions.subcols(first, width));
            distances.push(squared_distances(&inner));
        }

        let scales: Vec<f64> = features.iter().map(|&feature| marginals.scale(feature)).collect();
        let origin = marginals.class_means.col_as_slice(training.first_class());
        let (mut weights, mut offsets) = (Mat::zeros(origin.len(), solutions.ncols()), Vec::new());
        for column in 0..solutions.ncols() {
            let raw = weights.col_as_slice_mut(column);
            for ((&feature, scale), weight) in
                features.iter().zip(&scales).zip(solutions.col_as_slice(column))
            {
                raw[feature] = weight * scale;
            }
            offsets.push(-dot(raw, origin) - distances[column / width][column % width] / 2.0);
        }
        Self { marginals, features, extremes, weights, offsets, distances, first: LambdaIndex::SMALLEST }
    }

    /// This path as an inner fit, whose values of λ start at `first` and which is only ever scored.
    pub(super) fn into_inner(self, first: LambdaIndex) -> Self {
        Self { marginals: self.marginals.counts_only(), first, ..self }
    }

    /// Where a λ stands among those that this path was solved for.
    pub(super) fn position(&self, lambda: LambdaIndex) -> usize {
        lambda.get() - self.first.get()
    }

    pub fn classes(&self) -> usize {
        self.marginals.counts.len()
    }

    /// The condition number of Σ + λI.
    pub fn condition(&self, lambda: f64) -> f64 {
        self.extremes.condition(lambda)
    }

    /// Whether the training rows held the class.
    #[inline]
    pub fn knows(&self, class: usize) -> bool {
        self.marginals.counts[class] > 0
    }

    /// The weights and the offsets of closeness to each class but the first.
    pub fn linear(&self, lambda: LambdaIndex) -> (MatRef<'_, f64>, &[f64]) {
        let width = self.classes() - 1;
        let start = self.position(lambda) * width;
        (self.weights.subcols(start, width), &self.offsets[start..][..width])
    }

    /// Rows by classes.
    pub fn closeness(&self, lambda: LambdaIndex, x: MatRef<'_, f64>) -> Mat<f64> {
        let (weights, offsets) = self.linear(lambda);
        let projected = product(x, weights);
        Mat::from_fn(x.nrows(), self.classes(), |row, k| {
            if k == 0 { 0.0 } else { projected[(row, k - 1)] + offsets[k - 1] }
        })
    }

    /// For each λ in turn, the rows' closeness to each class but the first.
    pub fn closeness_at_every_lambda(&self, x: MatRef<'_, f64>) -> Mat<f64> {
        self.closeness_in(0..self.offsets.len(), x)
    }

    /// The rows' closeness in some columns of the weights.
    pub(super) fn closeness_in(&self, columns: Range<usize>, x: MatRef<'_, f64>) -> Mat<f64> {
        let mut closeness = Mat::from_fn(x.nrows(), columns.len(), |_, at| self.offsets[columns.start + at]);
        add_product(closeness.as_mut(), x, self.weights.get(.., columns), 1.0);
        closeness
    }

    /// The squared Mahalanobis distance between two centroids.
    #[inline]
    pub fn squared_distance(&self, lambda: LambdaIndex, a: usize, b: usize) -> f64 {
        if a == b {
            return 0.0;
        }
        self.distances[self.position(lambda)][pair_position(self.classes(), (a.min(b), a.max(b)))]
    }

    /// Whether the furthest two classes are, at every λ, not vastly further apart than the nearest two. Closeness is
    /// as large as the greatest distance, so otherwise its leading digits cancel in the score of a near pair.
    pub(super) fn has_like_distances(&self) -> bool {
        self.distances.iter().all(|distances| {
            let widen = |(least, most): (f64, f64), &own: &f64| (least.min(own), most.max(own));
            let (least, most) = distances.iter().fold((f64::INFINITY, 0.0), widen);
            most <= MOST_DISTANCE_RATIO * least
        })
    }

    /// What turns a difference in closeness into a score with the two centroids at −1 and +1.
    #[inline]
    pub fn score_scale(&self, lambda: LambdaIndex, a: usize, b: usize) -> f64 {
        let distance = self.squared_distance(lambda, a, b);
        if distance > SAME_CENTROID { 2.0 / distance } else { 0.0 }
    }

    /// What priors add to each closeness; −∞ for a class that was absent, which is never predicted.
    pub fn log_priors(&self, priors: Priors) -> Vec<f64> {
        let weight = |rows: usize| if priors == Priors::Data { rows } else { rows.min(1) };
        self.marginals.counts.iter().map(|&rows| (weight(rows) as f64).ln()).collect()
    }

    /// For two classes, the threshold of textbook LDA: 0, moved by the log prior ratio.
    pub fn midpoint(&self, lambda: LambdaIndex, priors: Priors) -> f64 {
        let priors = self.log_priors(priors);
        // Adding 0 turns −0 into 0.
        (priors[0] - priors[1]) * self.score_scale(lambda, 0, 1) + 0.0
    }

    /// For two classes, the score.
    pub fn score(&self, lambda: LambdaIndex) -> Axis {
        let (scale, (weights, offsets)) = (self.score_scale(lambda, 0, 1), self.linear(lambda));
        let weights = weights.col(0).iter().map(|weight| weight * scale).collect();
        Axis { weights, offset: offsets[0] * scale, centroids: vec![-1.0, 1.0] }
    }

    /// The eigenproblem has rank K − 1 at most, so it is solved among the centroids.
    pub fn discriminants(&self, lambda: LambdaIndex) -> Result<Discriminants> {
        let (classes, counts) = (self.classes(), &self.marginals.counts);
        // The inner products of the centroids, with the first class at the origin.
        let distance = |a, b| self.squared_distance(lambda, a, b);
        let products =
            Mat::from_fn(classes, classes, |a, b| (distance(0, a) + distance(0, b) - distance(a, b)) / 2.0);
        let products = products.as_ref();
        let share = |k: usize| counts[k] as f64 / self.marginals.rows() as f64;
        let centring =
            Mat::from_fn(classes, classes, |k, j| (f64::from(k == j) - share(k)) * (counts[j] as f64).sqrt());
        let between = product(centring.transpose(), product(products, centring.as_ref()).as_ref());
        let (values, vectors) = eigen(between.as_ref())?;
        let count =
            values[..classes - 1].partition_point(|&value| value > NO_DISCRIMINANT * values[0]).max(1);
        let contrast = |j: usize| {
            let contrast = apply(centring.as_ref(), vectors.col_as_slice(j));
            // The last class lies above the first, and the pooled spread along the axis is about 1.
            let rise = apply(products, &contrast)[classes - 1];
            let scale = if values[j] > 0.0 { values[j].sqrt().recip().copysign(rise + 0.0) } else { 0.0 };
            contrast.iter().map(|weight| weight * scale).collect()
        };
        let eigenvalues =
            values[..count].iter().map(|value| value.max(0.0) / self.marginals.freedom() as f64).collect();
        Ok(Discriminants { eigenvalues, contrasts: (0..count).map(contrast).collect() })
    }

    /// (Σ + λI)⁺ times a contrast of the centroids.
    pub fn axis(&self, lambda: LambdaIndex, contrast: &[f64]) -> Axis {
        let (weights, _) = self.linear(lambda);
        Axis::centred(apply(weights, &contrast[1..]), &self.marginals)
    }

    /// An axis as a unit vector on z-scores.
    pub fn direction(&self, axis: &Axis) -> Vec<f64> {
        let pairs = axis.weights.iter().zip(&self.marginals.deviation);
        unit(pairs.map(|(weight, deviation)| weight * deviation).collect())
    }
}

/// In the order of [`pairs`](crate::metrics::pairs), from the inner products of the centroids of all classes but the
/// first, which lies at the origin.
fn squared_distances(inner: &Mat<f64>) -> Vec<f64> {
    let lengths: Vec<f64> = inner.diagonal().column_vector().iter().copied().collect();
    let mut distances = Vec::with_capacity(lengths.len() * (lengths.len() + 1) / 2);
    distances.extend(&lengths);
    for (a, own) in lengths.iter().enumerate() {
        let later = lengths.iter().zip(inner.col_as_slice(a)).skip(a + 1);
        distances.extend(later.map(|(other, shared)| own + other - 2.0 * shared));
    }
    distances
}
