//! Solving with more features than rows, through G = RᵀR, whose side is the number of rows. A tridiagonal form of G
//! does the work of its eigenvectors in a fraction of the time.

use faer::{Mat, MatRef};

use super::covariance::Residuals;
use super::spectrum::{Extremes, Spectrum};
use super::tridiagonal_form::TridiagonalForm;
use crate::Result;

/// (R·Rᵀ + λI)⁺·right for each λ, side by side. `lambdas` ascend.
pub(super) fn solve(
    residuals: &Residuals,
    right: MatRef<'_, f64>,
    lambdas: &[f64],
) -> Result<(Extremes, Mat<f64>)> {
    let form = TridiagonalForm::of(residuals.gram());
    let (of_gram, width) = (form.reduced.extremes(), right.ncols());
    let extremes = Extremes { low: 0.0, ..of_gram };
    let in_rows = || {
        let mut solved = form.pseudo_solve(residuals.project(right).as_ref(), lambdas, of_gram)?;
        if lambdas[0] == 0.0 {
            let twice = form.pseudo_solve(solved.subcols(0, width), &[0.0], of_gram)?;
            solved.subcols_mut(0, width).copy_from(twice);
        }
        Some(solved)
    };
    let Some(in_rows) = in_rows() else {
        return Ok((extremes, Spectrum::of_form(form)?.of_dual(residuals).solve(right, lambdas)));
    };
    // At λ = 0 it is R·G⁺·G⁺·Rᵀ·b, and above it (b − R·(G + λI)⁻¹·Rᵀ·b) / λ.
    let mut solved = residuals.lift(in_rows.as_ref());
    for at in (0..solved.ncols()).filter(|at| lambdas[at / width] > 0.0) {
        let (own, scale) = (right.col(at % width), lambdas[at / width].recip());
        solved.col_as_slice_mut(at).iter_mut().zip(own.iter()).for_each(|(x, b)| *x = (b - *x) * scale);
    }
    Ok((extremes, solved))
}

#[cfg(test)]
mod tests {
    use super::super::covariance::{Covariance, ResidualRun};
    use super::*;

    #[test]
    fn it_agrees_with_the_eigenvectors_with_no_few_and_many_repeated_rows() {
        for distinct in [70, 69, 20] {
            let mut rng = fastrand::Rng::with_seed(0);
            let rows = Mat::from_fn(150, distinct, |_, _| rng.f64() - 0.5);
            let run = ResidualRun {
                residuals: Mat::from_fn(150, 70, |i, j| rows[(i, j % distinct)]).into(),
                columns: 0..70,
                shift: vec![0.0; 150],
            };
            let (residuals, right) =
                (Residuals::new(vec![run], vec![1.0; 150]), Mat::from_fn(150, 2, |_, _| rng.f64()));
            let spectrum = Spectrum::of(&Covariance::Residuals(residuals.clone())).unwrap();
            let lambdas = [0.0, 1e-3, 2.0];
            let (extremes, solved) = solve(&residuals, right.as_ref(), &lambdas).unwrap();
            assert!((solved - spectrum.solve(right.as_ref(), &lambdas)).norm_max() < 1e-7, "{distinct}");
            assert!(extremes.low == 0.0 && (extremes.high - spectrum.extremes().high).abs() < 1e-6);
        }
    }
}
