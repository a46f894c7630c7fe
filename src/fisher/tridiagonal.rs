//! Σ = Q·T·Qᵀ with T tridiagonal: a third of the work of an eigendecomposition, and as good for a sweep of λ.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect_back,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Conj, Mat, MatRef, Par};

use super::spectrum::{Extremes, RANK_TOLERANCE};
use crate::linear::clear_wide_registers;

/// Points that are tried at once in the search for an eigenvalue.
const POINTS: usize = 8;
/// Rounds of that search, each nine times finer. The smallest eigenvalue lies further below the trace.
const ROUNDS_FOR_SMALLEST: usize = 17;
const ROUNDS_FOR_LARGEST: usize = 12;

pub(super) struct Tridiagonal {
    reflectors: Mat<f64>,
    factors: Mat<f64>,
    diagonal: Vec<f64>,
    /// Entry i joins rows i − 1 and i; the first is 0.
    below: Vec<f64>,
}

impl Tridiagonal {
    /// Of a symmetric matrix with at least two rows.
    pub fn of(mut matrix: Mat<f64>) -> Self {
        let side = matrix.nrows();
        let mut factors = Mat::zeros(recommended_block_size::<f64>(side, side), side - 1);
        let mut scratch = MemBuffer::new(tridiag_in_place_scratch::<f64>(side, Par::Seq, Default::default()));
        tridiag_in_place(
            matrix.as_mut(),
            factors.as_mut(),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        );
        clear_wide_registers();
        let diagonal = (0..side).map(|i| matrix[(i, i)]).collect();
        let below = (0..side).map(|i| if i == 0 { 0.0 } else { matrix[(i, i - 1)] }).collect();
        Self { reflectors: matrix, factors, diagonal, below }
    }

    /// The pivots of T + shift·I = L·D·Lᵀ.
    fn pivots(&self, shift: f64) -> impl Iterator<Item = f64> {
        self.diagonal.iter().zip(&self.below).scan(1.0, move |pivot: &mut f64, (diagonal, below)| {
            *pivot = diagonal + shift - below * below / *pivot;
            Some(*pivot)
        })
    }

    /// How many eigenvalues lie below each x: T − xI has a negative pivot for each. Several at once cost no
    /// more than one, since each pivot waits for a division.
    fn below_each(&self, points: [f64; POINTS]) -> [usize; POINTS] {
        let (mut pivots, mut counts) = ([1.0f64; POINTS], [0; POINTS]);
        for (diagonal, below) in self.diagonal.iter().zip(&self.below) {
            for ((pivot, count), point) in pivots.iter_mut().zip(&mut counts).zip(points) {
                let next = diagonal - point - below * below / *pivot;
                *pivot = if next == 0.0 { -f64::MIN_POSITIVE } else { next };
                *count += usize::from(next <= 0.0);
            }
        }
        counts
    }

    /// The smallest and largest eigenvalue, by narrowing in on where that count changes.
    pub fn extremes(&self) -> Extremes {
        let trace: f64 = self.diagonal.iter().sum();
        let eigenvalue = |rank: usize, rounds: usize| {
            // No eigenvalue exceeds the trace, so the search starts just above it.
            let (mut under, mut step) = (0.0, trace.max(0.0) * 1.001);
            for _ in 0..rounds {
                step /= (POINTS + 1) as f64;
                let counts = self.below_each(std::array::from_fn(|at| under + step * (at + 1) as f64));
                under += step * counts.iter().filter(|&&count| count < rank).count() as f64;
            }
            under
        };
        let (low, high) =
            (eigenvalue(1, ROUNDS_FOR_SMALLEST), eigenvalue(self.diagonal.len(), ROUNDS_FOR_LARGEST));
        let cleaned = |value: f64| if value < RANK_TOLERANCE * high.max(1.0) { 0.0 } else { value };
        Extremes { low: cleaned(low), high: cleaned(high) }
    }

    /// (Σ + λI)⁻¹·right for each λ, side by side.
    pub fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64]) -> Mat<f64> {
        let (side, width) = right.shape();
        let basis = self.reflectors.submatrix(1, 0, side - 1, side - 1);
        let mut scratch =
            MemBuffer::new(reflect_scratch::<f64>(side - 1, self.factors.nrows(), width * lambdas.len()));
        let stack = MemStack::new(&mut scratch);
        let mut turned = right.to_owned();
        reflect_back(
            basis,
            self.factors.as_ref(),
            Conj::No,
            turned.subrows_mut(1, side - 1),
            Par::Seq,
            stack,
        );

        let mut solved = Mat::zeros(side, width * lambdas.len());
        for (at, &lambda) in lambdas.iter().enumerate() {
            let inverses: Vec<f64> = self.pivots(lambda).map(f64::recip).collect();
            let ratios: Vec<f64> =
                self.below[1..].iter().zip(&inverses).map(|(below, inverse)| below * inverse).collect();
            for column in 0..width {
                let x = solved.col_as_slice_mut(at * width + column);
                x.copy_from_slice(turned.col_as_slice(column));
                (1..side).for_each(|i| x[i] -= ratios[i - 1] * x[i - 1]);
                x[side - 1] *= inverses[side - 1];
                (0..side - 1).rev().for_each(|i| x[i] = x[i] * inverses[i] - ratios[i] * x[i + 1]);
            }
        }
        reflect(basis, self.factors.as_ref(), Conj::No, solved.subrows_mut(1, side - 1), Par::Seq, stack);
        clear_wide_registers();
        solved
    }
}

#[cfg(test)]
mod tests {
    use super::super::covariance::{Covariance, ResidualRun, Residuals};
    use super::super::spectrum::Spectrum;
    use super::*;
    use crate::linear::gram;

    #[test]
    fn every_form_gives_the_same_solutions() {
        let mut rng = fastrand::Rng::with_seed(0);
        for rows in [40, 7] {
            let residuals = Mat::from_fn(12, rows, |_, _| rng.f64() - 0.5);
            let right = Mat::from_fn(12, 2, |_, _| rng.f64());
            let matrix = gram(residuals.transpose());
            let (lambdas, tridiagonal) = ([1e-3, 2.0], Tridiagonal::of(matrix.clone()));
            let run = ResidualRun { residuals: residuals.into(), columns: 0..rows, shift: vec![0.0; 12] };
            for covariance in
                [Covariance::Matrix(matrix), Covariance::Residuals(Residuals::new(vec![run], vec![1.0; 12]))]
            {
                let spectrum = Spectrum::of(covariance).unwrap();
                let error =
                    spectrum.solve(right.as_ref(), &lambdas) - tridiagonal.solve(right.as_ref(), &lambdas);
                assert!(error.norm_max() < 1e-8);
                let (a, b) = (spectrum.extremes(), tridiagonal.extremes());
                assert!((a.low - b.low).abs() < 1e-10 && (a.high - b.high).abs() < 1e-10);
            }
        }
    }
}
