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

use super::spectrum::RANK_TOLERANCE;
use crate::linear::clear_wide_registers;

const PROBES: usize = 8;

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
    fn below_each(&self, points: [f64; PROBES]) -> [usize; PROBES] {
        let (mut pivots, mut counts) = ([1.0f64; PROBES], [0; PROBES]);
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
    pub fn extremes(&self) -> [f64; 2] {
        let trace: f64 = self.diagonal.iter().sum();
        let [low, high] = [(1, 17), (self.diagonal.len(), 12)].map(|(rank, rounds)| {
            let (mut under, mut step) = (0.0, trace.max(0.0) * 1.001);
            for _ in 0..rounds {
                step /= (PROBES + 1) as f64;
                let counts = self.below_each(std::array::from_fn(|at| under + step * (at + 1) as f64));
                under += step * counts.iter().filter(|&&count| count < rank).count() as f64;
            }
            under
        });
        [low, high].map(|value| if value < RANK_TOLERANCE * high.max(1.0) { 0.0 } else { value })
    }

    /// (Σ + λI)⁻¹·right for each λ, side by side; zeros for a λ under `least`.
    pub fn solve(&self, right: MatRef<'_, f64>, lambdas: &[f64], least: f64) -> Mat<f64> {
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
        for (at, &lambda) in lambdas.iter().enumerate().filter(|lambda| *lambda.1 >= least) {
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
    use super::super::covariance::{Covariance, Residuals, Run};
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
            let run = Run { residuals: residuals.into(), columns: 0..rows, shift: vec![0.0; 12] };
            for covariance in
                [Covariance::Matrix(matrix), Covariance::Residuals(Residuals::new(vec![run], vec![1.0; 12]))]
            {
                let spectrum = Spectrum::of(covariance).unwrap();
                let gap = spectrum.solve(right.as_ref(), &lambdas)
                    - tridiagonal.solve(right.as_ref(), &lambdas, 0.0);
                assert!(gap.norm_max() < 1e-8);
                assert!(
                    spectrum
                        .extremes()
                        .iter()
                        .zip(tridiagonal.extremes())
                        .all(|(a, b)| (a - b).abs() < 1e-10)
                );
            }
        }
    }
}
