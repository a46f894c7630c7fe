//! The eigendecomposition of a covariance, in the dual form when it has more features than rows.

use std::ops::Range;
use std::sync::Arc;

use faer::{Mat, MatRef};

use super::covariance::{Covariance, Residuals};
use super::tridiagonal::SIDE_PER_SINGLE_VECTOR;
use super::tridiagonal_form::TridiagonalForm;
use crate::Result;
use crate::linear::{eigen, product};

/// An eigenvalue below this share of the largest (or of 1) is 0.
pub(super) const RANK_TOLERANCE: f64 = 1e-10;
/// From this side on, the eigenvectors cost much more than the few things that they are needed for.
const IMPLICIT_FROM: usize = 256;

#[derive(Debug, Clone)]
pub struct Spectrum {
    /// Descending. In the dual form, only those above 0.
    pub values: Vec<f64>,
    /// The side of the matrix.
    pub size: usize,
    vectors: Vectors,
}

#[derive(Debug, Clone)]
enum Vectors {
    Explicit(Mat<f64>),
    /// Of a large matrix that is not singular. Its tridiagonal form does their work.
    Implicit(Arc<TridiagonalForm>),
    /// V = residuals · mix, which is never formed unless it is asked for.
    Dual {
        residuals: Residuals,
        mix: Mat<f64>,
    },
}

/// The smallest and the largest eigenvalue of Σ.
#[derive(Debug, Clone, Copy)]
pub struct Extremes {
    pub low: f64,
    pub high: f64,
}

impl Extremes {
    /// The condition number of Σ + λI; infinite when it is singular.
    pub fn condition(self, lambda: f64) -> f64 {
        if self.low + lambda > 0.0 { (self.high + lambda) / (self.low + lambda) } else { f64::INFINITY }
    }

    pub(super) fn is_invertible_at(self, lambda: f64) -> bool {
        self.low > 0.0 || lambda >= RANK_TOLERANCE * self.high.max(1.0)
    }
}

/// 1 / (value + λ), or 0 where the pseudo-inverse drops the direction.
pub(super) fn inverse(value: f64, lambda: f64) -> f64 {
    if value + lambda > 0.0 { (value + lambda).recip() } else { 0.0 }
}

fn clear_rounding_errors(values: &mut [f64]) {
    let floor = RANK_TOLERANCE * values.first().map_or(1.0, |largest| largest.max(1.0));
    values.iter_mut().filter(|value| **value < floor).for_each(|value| *value = 0.0);
}

impl Spectrum {
    /// For a caller that needs only a few of the eigenvectors themselves.
    pub(super) fn sparing_vectors(covariance: &Covariance) -> Result<Self> {
        match covariance {
            Covariance::Matrix(matrix) if matrix.side() >= IMPLICIT_FROM => {
                Self::of_form(TridiagonalForm::of(matrix.to_square()))
            }
            _ => Self::of(covariance),
        }
    }

    /// The eigenvectors are made only for a singular matrix, whose pseudo-inverse needs them.
    pub(super) fn of_form(form: TridiagonalForm) -> Result<Self> {
        let (size, extremes) = (form.reduced.side(), form.reduced.extremes());
        if extremes.low > 0.0 {
            return Ok(Self {
                values: form.reduced.eigenvalues(extremes),
                size,
                vectors: Vectors::Implicit(form.into()),
            });
        }
        let (mut values, vectors) = form.reduced.eigen()?;
        clear_rounding_errors(&mut values);
        Ok(Self { values, size, vectors: Vectors::Explicit(form.rotation.to_features(vectors)) })
    }

    /// Only its lower triangle is read.
    pub(super) fn of_matrix(matrix: MatRef<'_, f64>) -> Result<Self> {
        let (mut values, vectors) = eigen(matrix)?;
        clear_rounding_errors(&mut values);
        Ok(Self { values, size: matrix.nrows(), vectors: Vectors::Explicit(vectors) })
    }

    pub(super) fn of(covariance: &Covariance) -> Result<Self> {
        match covariance {
            Covariance::Matrix(matrix) => Self::of_matrix(matrix.to_square().as_ref()),
            Covariance::Residuals(residuals) => {
                Ok(Self::of_matrix(residuals.gram().as_ref())?.of_dual(residuals))
            }
        }
    }

    /// The spectrum of R·Rᵀ, from this one of RᵀR, or its leading part.
    pub(super) fn of_dual(self, residuals: &Residuals) -> Self {
        let (values, mut mix) = (self.values[..self.rank()].to_vec(), self.leading(self.rank()));
        for (at, value) in values.iter().enumerate() {
            mix.col_as_slice_mut(at).iter_mut().for_each(|own| *own /= value.sqrt());
        }
        Self {
            values,
            size: residuals.features(),
            vectors: Vectors::Dual { residuals: residuals.clone(), mix },
        }
    }

    /// The `count` leading eigenvectors, or as many as have an eigenvalue above 0.
    pub(super) fn principal_axes(covariance: &Covariance, count: usize) -> Result<Mat<f64>> {
        let matrix = match covariance {
            Covariance::Matrix(matrix) => matrix.to_square(),
            Covariance::Residuals(residuals) => residuals.gram(),
        };
        let (side, has_spread) = (matrix.nrows(), matrix.diagonal().column_vector().sum() > 0.0);
        let mut spectrum = if side >= IMPLICIT_FROM && count <= side / SIDE_PER_SINGLE_VECTOR && has_spread {
            let form = TridiagonalForm::of(matrix);
            let mut values = form.reduced.eigenvalues(form.reduced.extremes());
            clear_rounding_errors(&mut values);
            values.truncate(count);
            Self { values, size: side, vectors: Vectors::Implicit(form.into()) }
        } else {
            Self::of_matrix(matrix.as_ref())?
        };
        if let Covariance::Residuals(residuals) = covariance {
            spectrum = spectrum.of_dual(residuals);
        }
        Ok(spectrum.leading(count.min(spectrum.rank().max(1)).min(spectrum.values.len())))
    }

    /// This spectrum of coordinates in `basis`, with its vectors as features.
    pub(super) fn within(self, basis: &Mat<f64>) -> Self {
        Self {
            vectors: Vectors::Explicit(product(basis.as_ref(), self.leading(self.values.len()).as_ref())),
            ..self
        }
    }

    pub fn rank(&self) -> usize {
        self.values.iter().filter(|&&value| value > 0.0).count()
    }

    /// There are directions beyond the vectors, all with eigenvalue 0.
    pub(super) fn is_partial(&self) -> bool {
        self.values.len() < self.size
    }

    /// Whether [`Spectrum::loadings`] would have to make all eigenvectors first.
    pub(super) fn is_implicit(&self) -> bool {
        matches!(self.vectors, Vectors::Implicit(_))
    }

    pub fn extremes(&self) -> Extremes {
        let low = if self.is_partial() { None } else { self.values.last() };
        Extremes { low: low.copied().unwrap_or(0.0), high: self.values.first().copied().unwrap_or(0.0) }
    }

    pub fn condition(&self, lambda: f64) -> f64 {
        self.extremes().condition(lambda)
    }

    /// The first `count` eigenvectors, as columns.
    pub fn leading(&self, count: usize) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => vectors.subcols(0, count).to_owned(),
            Vectors::Implicit(form) => {
                form.rotation.to_features(form.reduced.vectors_of(&self.values[..count], self.values[0]))
            }
            Vectors::Dual { residuals, mix } => residuals.lift(mix.subcols(0, count)),
        }
    }

    /// Some features' loadings on every eigenvector.
    pub(super) fn loadings(&self, features: Range<usize>) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => vectors.get(features, ..).to_owned(),
            Vectors::Implicit(_) => self.leading(self.size).get(features, ..).to_owned(),
            Vectors::Dual { residuals, mix } => {
                product(residuals.of_features(features).as_ref(), mix.as_ref())
            }
        }
    }

    /// (Σ + λI)⁺·right for each λ, side by side.
    pub(super) fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64]) -> Mat<f64> {
        match &self.vectors {
            Vectors::Implicit(form) => form.solve(right, lambdas),
            _ => self.apply(right, lambdas, inverse),
        }
    }

    /// (Σ + λI)^−½·right, which decorrelates the features while changing each as little as it can.
    pub fn decorrelate(&self, right: MatRef<'_, f64>, lambda: f64) -> Mat<f64> {
        let Vectors::Implicit(form) = &self.vectors else {
            return self.apply(right, &[lambda], |value, lambda| inverse(value, lambda).sqrt());
        };
        let reduced = form.rotation.to_reduced(right);
        form.rotation.to_features(form.reduced.inverse_root(reduced.as_ref(), lambda, self.extremes()))
    }

    /// For each λ, `right` times the matrix with the same eigenvectors and the eigenvalues `factor(value, λ)`.
    fn apply(&self, right: MatRef<'_, f64>, lambdas: &[f64], factor: impl Fn(f64, f64) -> f64) -> Mat<f64> {
        let width = right.ncols();
        let coordinates = self.coordinates(right);
        // Directions outside the span of the vectors have the eigenvalue 0. All of `right` is added with their
        // factor at the end, so the directions inside the span have that much taken off first.
        let outside = |lambda: f64| if self.is_partial() { factor(0.0, lambda) } else { 0.0 };
        let scaled = Mat::from_fn(self.values.len(), width * lambdas.len(), |i, j| {
            let lambda = lambdas[j / width];
            coordinates[(i, j % width)] * (factor(self.values[i], lambda) - outside(lambda))
        });
        let mut solved = self.combination(scaled.as_ref());
        if self.is_partial() {
            for j in 0..solved.ncols() {
                let (weight, own) = (outside(lambdas[j / width]), right.col(j % width));
                solved.col_as_slice_mut(j).iter_mut().zip(own.iter()).for_each(|(sum, b)| *sum += weight * b);
            }
        }
        solved
    }

    /// Vᵀ·right.
    fn coordinates(&self, right: MatRef<'_, f64>) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => product(vectors.transpose(), right),
            Vectors::Implicit(_) => product(self.leading(self.size).transpose(), right),
            Vectors::Dual { residuals, mix } => product(mix.transpose(), residuals.project(right).as_ref()),
        }
    }

    /// V·coordinates.
    fn combination(&self, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        match &self.vectors {
            Vectors::Explicit(vectors) => product(vectors.as_ref(), coordinates),
            Vectors::Implicit(_) => product(self.leading(self.size).as_ref(), coordinates),
            Vectors::Dual { residuals, mix } => residuals.lift(product(mix.as_ref(), coordinates).as_ref()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linear::gram;

    #[test]
    fn a_few_principal_axes_are_found_without_the_rest_and_stop_at_the_rank() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (rows, found) in [(40, 5), (3, 3)] {
            let matrix = gram(Mat::from_fn(rows, IMPLICIT_FROM, |_, _| rng.f64() - 0.4).as_ref());
            let axes = Spectrum::principal_axes(&Covariance::of(matrix.as_ref()), 5).unwrap();
            let cosines =
                product(axes.transpose(), Spectrum::of_matrix(matrix.as_ref()).unwrap().leading(5).as_ref());
            assert!(
                axes.ncols() == found && (0..found).all(|at| (cosines[(at, at)].abs() - 1.0).abs() < 1e-9)
            );
        }
    }

    #[test]
    fn the_tridiagonal_form_does_the_work_of_the_eigenvectors() {
        let mut rng = fastrand::Rng::with_seed(0);
        for rows in [200, 30] {
            let matrix = gram(Mat::from_fn(rows, 70, |_, _| rng.f64() - 0.4).as_ref());
            let right = Mat::from_fn(70, 2, |_, _| rng.f64());
            let lean = Spectrum::of_form(TridiagonalForm::of(matrix.clone())).unwrap();
            let full = Spectrum::of_matrix(matrix.as_ref()).unwrap();
            assert_eq!((lean.is_implicit(), lean.rank()), (rows > 70, full.rank()));
            assert!(lean.values.iter().zip(&full.values).all(|(a, b)| (a - b).abs() < 1e-10));
            for lambda in [0.0, 0.3] {
                let error =
                    lean.decorrelate(right.as_ref(), lambda) - full.decorrelate(right.as_ref(), lambda);
                assert!(error.norm_max() < 1e-7, "{}", error.norm_max());
            }
            let cosines = product(lean.leading(5).transpose(), full.leading(5).as_ref());
            assert!((0..5).all(|at| (cosines[(at, at)].abs() - 1.0).abs() < 1e-9));
        }
    }
}
