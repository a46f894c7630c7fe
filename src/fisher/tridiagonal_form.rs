//! Σ = Q·T·Qᵀ with T tridiagonal: a third of the work of an eigendecomposition, and as good for a sweep of λ.

use faer::{Mat, MatRef};

use super::banded::{BANDED_FROM, Banded};
use super::reflection::{Reflection, Rotation, reflect, subtract_both_ways};
use super::spectrum::Extremes;
use super::tridiagonal::Tridiagonal;
use crate::linear::{inline_dot, symmetric_times, vectorised};

/// Columns that are reduced before the rest of the matrix is brought up to date, by one matrix product.
const PANEL: usize = 32;

#[derive(Debug)]
pub(super) struct TridiagonalForm {
    pub rotation: Rotation,
    pub reduced: Tridiagonal,
}

impl TridiagonalForm {
    /// Of a symmetric matrix. Only its lower triangle is read.
    pub fn of(mut matrix: Mat<f64>) -> Self {
        let side = matrix.nrows();
        if side >= BANDED_FROM {
            return Banded::of(matrix).into_tridiagonal();
        }
        let mut rotation = Rotation::new(side, PANEL);
        (0..side - 1).step_by(PANEL).for_each(|first| rotation.push(reduce_panel(&mut matrix, first)));
        let reduced = Tridiagonal {
            diagonal: (0..side).map(|i| matrix[(i, i)]).collect(),
            below: (0..side).map(|i| if i == 0 { 0.0 } else { matrix[(i, i - 1)] }).collect(),
        };
        Self { rotation, reduced }
    }

    /// (Σ + λI)⁻¹·right for each λ, side by side.
    pub fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64]) -> Mat<f64> {
        self.rotation.to_features(self.reduced.solve(self.rotation.to_reduced(right).as_ref(), lambdas))
    }

    /// The same by the pseudo-inverse, if Σ has no more than a small null space.
    pub fn pseudo_solve(
        &self,
        right: MatRef<'_, f64>,
        lambdas: &[f64],
        extremes: Extremes,
    ) -> Option<Mat<f64>> {
        let solved =
            self.reduced.pseudo_solve(self.rotation.to_reduced(right).as_ref(), lambdas, extremes)?;
        Some(self.rotation.to_features(solved))
    }
}

/// Reduces the columns from `first` on, as Dongarra, Hammarling and Sorensen (1989) describe. Within the panel,
/// the matrix is A − V·Wᵀ − W·Vᵀ, where V holds the reflections so far. Their rows start below row `first`.
fn reduce_panel(matrix: &mut Mat<f64>, first: usize) -> Reflection {
    let rows = matrix.nrows() - first - 1;
    let width = PANEL.min(rows);
    let (mut v, mut w) = (Mat::zeros(rows, width), Mat::zeros(rows, width));
    let mut factor = Mat::zeros(width, width);
    vectorised(
        #[inline(always)]
        || {
            for done in 0..width {
                let column = first + done;
                let own = &mut matrix.col_as_slice_mut(column)[column..];
                for earlier in 0..done {
                    let [v, w] = [&v, &w].map(|own| &own.col_as_slice(earlier)[done - 1..]);
                    subtract_multiples(own, (v, w[0]), (w, v[0]));
                }
                let scale = reflect(&mut own[1..], &mut v.col_as_slice_mut(done)[done..]);
                let normal = &v.col_as_slice(done)[done..];
                let trailing = |j: usize| &matrix.col_as_slice(column + 1 + j)[column + 1 + j..];
                let mut turned = symmetric_times(trailing, &[normal]).swap_remove(0);

                let mut of_factor = [0.0; PANEL];
                for earlier in 0..done {
                    let [v, w] = [&v, &w].map(|own| &own.col_as_slice(earlier)[done..]);
                    let (along_v, along_w) = (inline_dot(v, normal), inline_dot(w, normal));
                    subtract_multiples(&mut turned, (v, along_w), (w, along_v));
                    of_factor
                        .iter_mut()
                        .zip(factor.col_as_slice(earlier))
                        .for_each(|(sum, own)| *sum -= scale * along_v * own);
                }
                of_factor[done] = scale;
                factor.col_as_slice_mut(done).copy_from_slice(&of_factor[..width]);
                let overlap = scale * inline_dot(&turned, normal) / 2.0;
                for ((out, turned), normal) in
                    w.col_as_slice_mut(done)[done..].iter_mut().zip(&turned).zip(normal)
                {
                    *out = scale * (turned - overlap * normal);
                }
            }
        },
    );
    let rest = matrix.get_mut(first + width.., first + width..);
    subtract_both_ways(rest, v.get(width - 1.., ..), w.get(width - 1.., ..));
    Reflection { basis: v, factor }
}

#[inline(always)]
fn subtract_multiples(sum: &mut [f64], (a, of_a): (&[f64], f64), (b, of_b): (&[f64], f64)) {
    sum.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum -= of_a * a + of_b * b);
}

#[cfg(test)]
mod tests {
    use super::super::covariance::{Covariance, ResidualRun, Residuals};
    use super::super::spectrum::Spectrum;
    use super::*;
    use crate::linear::gram;

    #[test]
    fn a_few_null_vectors_give_the_pseudo_inverse() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut rows = Mat::from_fn(300, 130, |_, j| if j == 0 || j == 70 { 0.0 } else { rng.f64() - 0.4 });
        for i in 0..rows.nrows() {
            (rows[(i, 5)], rows[(i, 129)]) = (rows[(i, 4)], rows[(i, 1)] - 2.0 * rows[(i, 90)]);
        }
        let (matrix, right) = (gram(rows.as_ref()), Mat::from_fn(130, 2, |_, _| rng.f64()));
        let (form, lambdas) = (TridiagonalForm::of(matrix.clone()), [0.0, 0.1]);
        let found = form.pseudo_solve(right.as_ref(), &lambdas, form.reduced.extremes()).unwrap();
        let expected = Spectrum::of_matrix(matrix.as_ref()).unwrap().solve(right.as_ref(), &lambdas);
        assert!((found - expected).norm_max() < 1e-9);
    }

    #[test]
    fn every_form_gives_the_same_solutions() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (side, rows) in [(12, 40), (12, 7), (2 * PANEL + 5, 90)] {
            let residuals = Mat::from_fn(side, rows, |_, _| rng.f64() - 0.5);
            let right = Mat::from_fn(side, 2, |_, _| rng.f64());
            let matrix = gram(residuals.transpose());
            let (lambdas, form) = ([1e-3, 2.0], TridiagonalForm::of(matrix.clone()));
            let run = ResidualRun { residuals: residuals.into(), columns: 0..rows, shift: vec![0.0; side] };
            let factored = Covariance::Residuals(Residuals::new(vec![run], vec![1.0; side]));
            for covariance in [Covariance::of(matrix.as_ref()), factored] {
                let spectrum = Spectrum::of(&covariance).unwrap();
                let error = spectrum.solve(right.as_ref(), &lambdas) - form.solve(right.as_ref(), &lambdas);
                assert!(error.norm_max() < 1e-8);
                let (a, b) = (spectrum.extremes(), form.reduced.extremes());
                assert!((a.low - b.low).abs() < 1e-10 && (a.high - b.high).abs() < 1e-8);
            }
        }
    }
}
