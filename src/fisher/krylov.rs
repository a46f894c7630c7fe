//! Solving by Lanczos's method. One Krylov basis serves every λ, and for a large matrix and few classes it takes
//! far less work than a factorisation, unless the matrix is so ill-conditioned that it converges slowly.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::spectrum::{Extremes, RANK_TOLERANCE};
use super::tridiagonal::Tridiagonal;
use crate::linear::{
    LowerTriangle, add_product, apply, dot, nearest_whole, symmetric_times, unit, vectorised, write_product,
};
use crate::matrix::{column, consecutive};

/// A smaller matrix is factored in a few milliseconds.
const LEAST_SIDE: usize = 400;
/// Each class takes a basis of its own, so with more than this many contrasts a factorisation is cheaper.
const MOST_COLUMNS: usize = 3;
/// A factorisation costs about as much as one step for every this many features.
const FEATURES_PER_STEP: usize = 3;
/// The search is given up when it has fallen behind by this share of the digits that it needs.
const MOST_BEHIND: f64 = 0.3;
/// The residuals, as shares of the right side, at which the solutions count as found.
const FULL_TOLERANCE: f64 = 1e-9;
const INNER_TOLERANCE: f64 = 1e-6;
/// A random vector has about 1/√p of its length along each eigenvector. Once its residual is far below that, no
/// small eigenvalue has been missed.
const PROBE_TOLERANCE: f64 = 1e-4;
/// The share by which the products of [`FixedPoint`] may move a solution.
const ROUNDING_ERROR: f64 = 1e-6;

/// What a fit is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Its scores give figures, and its condition number decides which λ is sound.
    Reported,
    /// It only helps another fit to choose its λ and threshold. Its condition number is not measured.
    Inner,
}

/// Whether it is tried on a matrix of this side, for so many contrasts.
pub(super) fn suits(side: usize, contrasts: usize) -> bool {
    side >= LEAST_SIDE && contrasts <= MOST_COLUMNS
}

/// (Σ + λI)⁺·right for each λ side by side, or `None` where a factorisation is the better way. `lambdas` ascend.
pub(super) fn solve(
    matrix: &LowerTriangle,
    right: MatRef<'_, f64>,
    lambdas: &[f64],
    purpose: Purpose,
) -> Option<(Extremes, Mat<f64>)> {
    let (side, width) = right.shape();
    if !suits(side, width) {
        return None;
    }
    let tolerance = if purpose == Purpose::Inner { INNER_TOLERANCE } else { FULL_TOLERANCE };
    let goal = Goal::Solution { lambda: lambdas[0], tolerance };
    let mut bases: Vec<Basis> = (0..width).map(|at| Basis::new(column(right, at).to_vec(), goal)).collect();
    if purpose == Purpose::Reported {
        let mut rng = fastrand::Rng::with_seed(0);
        bases.push(Basis::new((0..side).map(|_| rng.f64() - 0.5).collect(), Goal::Extremes));
    }
    extend(&mut bases, matrix)?;

    let mut solved = Mat::zeros(side, width * lambdas.len());
    for (first, basis) in bases[..width].iter().enumerate() {
        for (at, solution) in basis.solutions(lambdas).col_iter().enumerate() {
            solved.col_mut(at * width + first).copy_from(solution);
        }
    }
    Some((bases.last()?.reduced.extremes(), solved))
}

/// Extends all bases in step, so that they share each pass over the matrix. `None` if that goes too slowly.
fn extend(bases: &mut [Basis], matrix: &LowerTriangle) -> Option<()> {
    let (most_steps, mut rounded) = (matrix.side() / FEATURES_PER_STEP, None);
    for step in 0..most_steps {
        let mut open: Vec<&mut Basis> = bases.iter_mut().filter(|basis| basis.progress < 1.0).collect();
        if open.is_empty() {
            return Some(());
        }
        let due = step as f64 / most_steps as f64 - MOST_BEHIND;
        if open.iter().any(|basis| basis.goal != Goal::Extremes && basis.progress < due.max(0.0)) {
            return None;
        }
        let vectors: Vec<&[f64]> = open.iter().map(|basis| &basis.next[..]).collect();
        let products = if open.iter().all(|basis| basis.tolerates_rounding()) {
            rounded.get_or_insert_with(|| FixedPoint::of(matrix)).times(&vectors)
        } else {
            symmetric_times(|j| matrix.column(j), &vectors)
        };
        open.par_iter_mut().zip(products).for_each(|(basis, product)| basis.take(product));
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// The solution at the smallest λ. Those at any larger one converge sooner.
    Solution { lambda: f64, tolerance: f64 },
    /// The smallest and the largest eigenvalue.
    Extremes,
}

/// An orthonormal basis V of b, Σb, Σ²b, …, in which Σ is tridiagonal.
struct Basis {
    goal: Goal,
    /// The length of b.
    length: f64,
    /// V, column by column.
    vectors: Vec<f64>,
    reduced: Tridiagonal,
    /// The vector that comes next, and the entry that will join it to the last.
    next: Vec<f64>,
    link: f64,
    /// The share of the wanted digits that have been reached.
    progress: f64,
}

impl Basis {
    fn new(start: Vec<f64>, goal: Goal) -> Self {
        let length = dot(&start, &start).sqrt();
        let (vectors, reduced) = Default::default();
        Self {
            goal,
            length,
            vectors,
            reduced,
            next: unit(start),
            link: 0.0,
            progress: f64::from(length == 0.0),
        }
    }

    fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.vectors, self.next.len(), self.reduced.side())
    }

    /// An error in a step reaches the solution only in proportion to the residual that is left by then.
    fn tolerates_rounding(&self) -> bool {
        match self.goal {
            Goal::Solution { tolerance, .. } => tolerance.powf(self.progress) * ROUNDING_ERROR <= tolerance,
            Goal::Extremes => true,
        }
    }

    /// Adds the next vector, given Σ times it.
    fn take(&mut self, mut product: Vec<f64>) {
        self.reduced.diagonal.push(dot(&self.next, &product));
        self.reduced.below.push(self.link);
        self.vectors.extend(&self.next);
        // In exact arithmetic the last two vectors would do. The pass over all of them undoes the rounding.
        let (all, side) = (self.matrix(), product.len());
        for known in [all.get(.., all.ncols().saturating_sub(2)..), all] {
            let along = apply(known.transpose(), &product);
            let along = MatRef::from_column_major_slice(&along, along.len(), 1);
            add_product(MatMut::from_column_major_slice_mut(&mut product, side, 1), known, along, -1.0);
        }
        self.link = dot(&product, &product).sqrt();
        self.next = unit(product);
        self.progress = self.measure_progress();
    }

    fn measure_progress(&self) -> f64 {
        let (lambda, tolerance) = match self.goal {
            Goal::Solution { lambda, tolerance } => (lambda, tolerance),
            Goal::Extremes => (0.0, PROBE_TOLERANCE),
        };
        let floor = RANK_TOLERANCE * self.reduced.diagonal.iter().copied().fold(1.0, f64::max);
        if self.reduced.pivots(lambda - floor).any(|pivot| pivot <= 0.0) {
            // Σ is singular. That settles its extremes, but a right side that meets its null space has no solution.
            return if self.goal == Goal::Extremes { 1.0 } else { f64::NEG_INFINITY };
        }
        // The residual is the product of each link over the pivot before it.
        let links = self.reduced.below[1..].iter().chain([&self.link]);
        let residual: f64 =
            links.zip(self.reduced.pivots(lambda)).map(|(link, pivot)| link / pivot).product();
        residual.min(1.0).ln() / tolerance.ln()
    }

    /// A column for each λ.
    fn solutions(&self, lambdas: &[f64]) -> Mat<f64> {
        let mut solved = Mat::zeros(self.next.len(), lambdas.len());
        if self.reduced.side() > 0 {
            let start = Mat::from_fn(self.reduced.side(), 1, |i, _| if i == 0 { self.length } else { 0.0 });
            write_product(
                solved.as_mut(),
                self.matrix(),
                self.reduced.solve(start.as_ref(), lambdas).as_ref(),
            );
        }
        solved
    }
}

/// A lower triangle in half the bytes, and so read twice as fast. No entry of a covariance exceeds its largest
/// variance, so whole multiples of one step keep nine digits, where single precision would keep seven.
struct FixedPoint {
    step: f64,
    entries: Vec<i32>,
    columns: Vec<Range<usize>>,
}

impl FixedPoint {
    fn of(matrix: &LowerTriangle) -> Self {
        let largest = matrix.diagonal().into_iter().fold(f64::EPSILON, f64::max);
        let per_unit = f64::from(i32::MAX - 1) / largest;
        let columns: Vec<_> = consecutive((1..=matrix.side()).rev()).collect();
        let mut entries = vec![0; matrix.side() * (matrix.side() + 1) / 2];
        let mut left = &mut entries[..];
        let by_column: Vec<_> = columns.iter().filter_map(|own| left.split_off_mut(..own.len())).collect();
        by_column.into_par_iter().enumerate().for_each(|(j, rounded)| {
            vectorised(
                #[inline(always)]
                || {
                    rounded
                        .iter_mut()
                        .zip(matrix.column(j))
                        .for_each(|(out, value)| *out = nearest_whole(value * per_unit))
                },
            );
        });
        Self { step: per_unit.recip(), entries, columns }
    }

    fn times(&self, vectors: &[&[f64]]) -> Vec<Vec<f64>> {
        let mut products = symmetric_times(|j| &self.entries[self.columns[j].clone()], vectors);
        products.iter_mut().flatten().for_each(|value| *value *= self.step);
        products
    }
}

#[cfg(test)]
mod tests {
    use super::super::spectrum::Spectrum;
    use super::*;
    use crate::linear::{gram, product};

    const LAMBDAS: [f64; 3] = [0.0, 1e-3, 2.0];

    /// Independent features but for a common factor, and a right side within the span of the rows.
    fn system(change: impl Fn(&mut Mat<f64>)) -> (LowerTriangle, Mat<f64>) {
        let mut rng = fastrand::Rng::with_seed(0);
        let common: Vec<f64> = (0..4 * LEAST_SIDE).map(|_| rng.f64() - 0.5).collect();
        let mut rows = Mat::from_fn(common.len(), LEAST_SIDE, |i, _| (rng.f64() - 0.5 + common[i]) / 16.0);
        change(&mut rows);
        let right = product(rows.transpose(), Mat::from_fn(common.len(), 2, |_, _| rng.f64() - 0.5).as_ref());
        (LowerTriangle::of(gram(rows.as_ref()).as_ref()), right)
    }

    #[test]
    fn it_agrees_with_the_eigenvectors_on_sound_and_singular_matrices() {
        let twins = |rows: &mut Mat<f64>| (0..rows.nrows()).for_each(|i| rows[(i, 1)] = rows[(i, 0)]);
        for (matrix, right) in [system(|_| ()), system(twins)] {
            let spectrum = Spectrum::of_matrix(matrix.to_square().as_ref()).unwrap();
            let (expected, exact) = (spectrum.solve(right.as_ref(), &LAMBDAS), spectrum.extremes());
            let (_, inner) = solve(&matrix, right.as_ref(), &LAMBDAS, Purpose::Inner).unwrap();
            let (found, reported) = solve(&matrix, right.as_ref(), &LAMBDAS, Purpose::Reported).unwrap();
            assert!((inner - &expected).norm_l2() < 1e-5 * expected.norm_l2());
            assert!((reported - &expected).norm_l2() < 1e-8 * expected.norm_l2());
            assert!((found.low - exact.low).abs() <= 0.1 * exact.low, "{found:?} {exact:?}");
            assert!((found.high - exact.high).abs() < 1e-6 * exact.high);
        }
    }

    #[test]
    fn it_gives_way_when_a_feature_without_spread_separates_the_classes() {
        let (matrix, mut right) = system(|rows| rows.col_mut(0).fill(0.0));
        right[(0, 0)] = 1.0;
        assert!(solve(&matrix, right.as_ref(), &LAMBDAS, Purpose::Reported).is_none());
    }
}
