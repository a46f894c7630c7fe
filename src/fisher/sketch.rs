//! A rough final fit, for weights to show while a large one is being factored.
//!
//! It is the exact fit within a few powers of Σ times the class means, the span that Lanczos's method searches.

use faer::Mat;

use super::covariance::Covariance;
use super::moments::FoldMoments;
use super::nested::FinalFit;
use super::path::RidgePath;
use super::settings::{FitSettings, Reduction};
use super::spectrum::Spectrum;
use super::training::{Marginals, TrainingSet};
use crate::Result;
use crate::linear::{apply, dot, not_factored, product, unit};
use crate::matrix::Assignment;

/// With fewer features, the true weights come within a tenth of a second.
const LEAST_FEATURES: usize = 700;
/// The powers of Σ. Each costs a pass over it, and this many give the weights to a few percent.
const POWERS: usize = 20;
/// With more classes the span would grow to a good part of all features, and the exact fit is as quick.
pub(super) const MOST_CLASSES: usize = 10;
/// A vector adds nothing to the span when less than this share of its squared length lies outside.
const NOTHING_NEW: f64 = 1e-16;

/// Whether the fits are slow enough, and plain enough, for an early one to be of use.
pub(super) fn is_worthwhile(moments: &FoldMoments, assignment: &Assignment, settings: &FitSettings) -> bool {
    moments.features() >= LEAST_FEATURES
        && !FoldMoments::is_dual(moments.stored_width(), assignment.rows_used())
        && settings.reduction == Reduction::None
}

pub(super) fn fit(
    moments: &FoldMoments,
    marginals: Marginals,
    lambdas: &[f64],
) -> Result<(RidgePath, FinalFit)> {
    let training = TrainingSet::whole(moments, &marginals);
    let (basis, within) = span(&training.covariance, training.differences());
    if basis.ncols() == 0 {
        return Err(not_factored());
    }
    let spectrum = Spectrum::of_matrix(within.as_ref())?.within(&basis);
    Ok((RidgePath::from_spectrum(marginals, &training, &spectrum, lambdas), FinalFit { training, spectrum }))
}

/// An orthonormal basis V of `start`, Σ·start, Σ²·start and so on, with VᵀΣV.
fn span(covariance: &Covariance, start: Mat<f64>) -> (Mat<f64>, Mat<f64>) {
    let (mut basis, mut images) = (Mat::zeros(start.nrows(), 0), Mat::zeros(start.nrows(), 0));
    let mut newest = start;
    for _ in 0..POWERS {
        let known = basis.ncols();
        (0..newest.ncols()).for_each(|at| add_if_new(&mut basis, newest.col_as_slice(at)));
        newest = covariance.times(basis.get(.., known..));
        newest.col_iter().for_each(|image| images.push_col(image));
    }
    let within = product(basis.transpose(), images.as_ref());
    (basis, within)
}

fn add_if_new(basis: &mut Mat<f64>, vector: &[f64]) {
    let mut rest = vector.to_vec();
    // The second pass takes off what rounding left of the first.
    for _ in 0..2 {
        let inside = apply(basis.as_ref(), &apply(basis.transpose(), &rest));
        rest.iter_mut().zip(inside).for_each(|(rest, inside)| *rest -= inside);
    }
    if dot(&rest, &rest) > NOTHING_NEW * dot(vector, vector) {
        basis.push_col(faer::ColRef::from_slice(&unit(rest)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Task;
    use crate::fisher::{LambdaIndex, NestedFits};
    use crate::matrix::{FoldPlan, Matrix};

    #[test]
    fn its_weights_and_shares_are_near_the_true_ones() {
        let (mut rng, plan) =
            (fastrand::Rng::with_seed(0), FoldPlan { folds: 1, forward_only: false, test_set: false });
        let assignment = Assignment::new((0..600).map(|row| row % 3).collect(), vec![0; 600], 3, plan);
        let common: Vec<f64> = (0..600).map(|_| rng.f64()).collect();
        let x = Mat::from_fn(600, 150, |i, j| rng.f64() + common[i] + 0.3 * f64::from(i % 3 == j));
        let (task, settings) = (Task::default(), FitSettings::among(vec![0.0]));
        let moments = FoldMoments::of(&Matrix { x: &x, assignment: &assignment }, &task).unwrap();
        let exact = NestedFits::outer(&moments, &assignment, &settings, &task).unwrap();

        let (path, rough) = fit(&moments, Marginals::of(&moments, assignment.training()), &[0.0]).unwrap();
        let [weights, expected] =
            [&path, exact.final_path()].map(|path| path.linear(LambdaIndex::SMALLEST).0);
        assert!(
            rough.spectrum.values.len() == 2 * POWERS
                && (weights - expected).norm_l2() < 0.01 * expected.norm_l2()
        );
        assert!(rough.shares(0.0).iter().zip(exact.final_fit.shares(0.0)).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
