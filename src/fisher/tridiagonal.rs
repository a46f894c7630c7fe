//! A symmetric tridiagonal matrix T, on which a solve or a count of eigenvalues takes one short pass.

use std::f64::consts::FRAC_2_PI;

use faer::diag::{Diag, DiagRef};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::spectrum::{Extremes, RANK_TOLERANCE};
use crate::Result;
use crate::linear::{clear_wide_registers, dot, not_factored, product, unit, vectorised};

/// Points that are tried at once in the search for an eigenvalue.
const POINTS: usize = 8;
/// Rounds of that search, each nine times finer. The smallest eigenvalue lies further below the trace.
const ROUNDS_FOR_SMALLEST: usize = 17;
const ROUNDS_FOR_LARGEST: usize = 12;
/// Eigenvalues that are bisected side by side, which keeps the divider busy.
const BISECTED_AT_ONCE: usize = 32;
/// The trapezoidal rule behind the inverse root is right to eight digits with this step, and this reach past the
/// extreme eigenvalues.
const ROOT_STEP: f64 = 0.5;
const ROOT_REACH: f64 = 19.0;
/// The columns that one thread takes through it.
const ROOTS_AT_ONCE: usize = 16;
/// The solves of inverse iteration.
const INVERSE_ITERATIONS: usize = 4;
/// This share of the largest eigenvalue outweighs rounding error, and is far under any that counts as above 0.
const FAINT_SHIFT: f64 = 1e-14;
/// With more vectors than one for this many rows, a whole eigendecomposition is as quick as finding each.
pub(super) const SIDE_PER_SINGLE_VECTOR: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// Entry i joins rows i − 1 and i; the first is 0.
    pub below: Vec<f64>,
}

impl Tridiagonal {
    pub fn side(&self) -> usize {
        self.diagonal.len()
    }

    /// The pivots of T + shift·I = L·D·Lᵀ.
    pub fn pivots(&self, shift: f64) -> impl Iterator<Item = f64> {
        self.diagonal.iter().zip(&self.below).scan(1.0, move |pivot: &mut f64, (diagonal, below)| {
            *pivot = diagonal + shift - below * below / *pivot;
            Some(*pivot)
        })
    }

    /// How many eigenvalues lie below each x: T − xI has a negative pivot for each. Several at once cost no
    /// more than one, since each pivot waits for a division.
    fn below_each<const COUNT: usize>(&self, points: [f64; COUNT]) -> [usize; COUNT] {
        vectorised(
            #[inline(always)]
            || {
                let (mut pivots, mut counts) = ([1.0f64; COUNT], [0; COUNT]);
                for (diagonal, below) in self.diagonal.iter().zip(&self.below) {
                    for at in 0..COUNT {
                        let next = diagonal - points[at] - below * below / pivots[at];
                        pivots[at] = if next == 0.0 { -f64::MIN_POSITIVE } else { next };
                        counts[at] += usize::from(next <= 0.0);
                    }
                }
                counts
            },
        )
    }

    /// The eigenvalue that has `rank` − 1 below it, by narrowing in on where that count changes.
    fn eigenvalue(&self, rank: usize, rounds: usize) -> f64 {
        // No eigenvalue exceeds the trace, so the search starts just above it.
        let (mut under, mut step) = (0.0, self.diagonal.iter().sum::<f64>().max(0.0) * 1.001);
        for _ in 0..rounds {
            step /= (POINTS + 1) as f64;
            let counts = self.below_each::<POINTS>(std::array::from_fn(|at| under + step * (at + 1) as f64));
            under += step * counts.iter().filter(|&&count| count < rank).count() as f64;
        }
        under
    }

    pub fn extremes(&self) -> Extremes {
        let (low, high) =
            (self.eigenvalue(1, ROUNDS_FOR_SMALLEST), self.eigenvalue(self.side(), ROUNDS_FOR_LARGEST));
        let cleaned = |value: f64| if value < RANK_TOLERANCE * high.max(1.0) { 0.0 } else { value };
        Extremes { low: cleaned(low), high: cleaned(high) }
    }

    /// (T + λI)⁺·right for each λ, side by side. `None` if that takes more than a few vectors of T's null space.
    pub fn pseudo_solve(
        &self,
        right: MatRef<'_, f64>,
        lambdas: &[f64],
        extremes: Extremes,
    ) -> Option<Mat<f64>> {
        let singular = lambdas.partition_point(|&lambda| !extremes.is_invertible_at(lambda));
        if singular == 0 {
            return Some(self.solve(right, lambdas));
        }
        let scale = extremes.high.max(1.0);
        let [nullity] = self.below_each([RANK_TOLERANCE * scale]);
        if lambdas[..singular] != [0.0] || nullity > self.side() / SIDE_PER_SINGLE_VECTOR {
            return None;
        }
        let values: Vec<f64> = (1..=nullity).map(|rank| self.eigenvalue(rank, ROUNDS_FOR_SMALLEST)).collect();
        let null = self.vectors_of(&values, scale);
        let off_null =
            |own: MatRef<'_, f64>| own - product(null.as_ref(), product(null.transpose(), own).as_ref());
        let solved = self.solve(off_null(right).as_ref(), &[FAINT_SHIFT * scale]);
        Some(faer::concat![[off_null(solved.as_ref()), self.solve(right, &lambdas[1..])]])
    }

    /// (T + shift·I)⁻¹·right for each shift, side by side.
    pub fn solve(&self, right: MatRef<'_, f64>, shifts: &[f64]) -> Mat<f64> {
        let (side, width) = right.shape();
        let mut solved = Mat::zeros(side, width * shifts.len());
        for (at, &shift) in shifts.iter().enumerate() {
            let inverses: Vec<f64> = self.pivots(shift).map(f64::recip).collect();
            let ratios: Vec<f64> =
                self.below[1..].iter().zip(&inverses).map(|(below, inverse)| below * inverse).collect();
            for column in 0..width {
                solved.col_mut(at * width + column).copy_from(right.col(column));
                let (x, mut last) = (solved.col_as_slice_mut(at * width + column), 0.0);
                for (x, ratio) in x.iter_mut().zip([&0.0].into_iter().chain(&ratios)) {
                    last = *x - ratio * last;
                    *x = last;
                }
                x[side - 1] *= inverses[side - 1];
                last = x[side - 1];
                for ((x, inverse), ratio) in x[..side - 1].iter_mut().zip(&inverses).zip(&ratios).rev() {
                    last = *x * inverse - ratio * last;
                    *x = last;
                }
            }
        }
        solved
    }

    /// (T + λI)^−½·right, for a definite T with these `extremes`. It is (2/π)·∫ eᵗ·(T + λI + e²ᵗI)⁻¹·right dt.
    pub fn inverse_root(&self, right: MatRef<'_, f64>, lambda: f64, extremes: Extremes) -> Mat<f64> {
        let [low, high] = [extremes.low, extremes.high].map(|value| (value + lambda).sqrt().ln());
        let mut sum = Mat::zeros(right.nrows(), right.ncols());
        let add_steps = |(mut sum, right): (MatMut<'_, f64>, MatRef<'_, f64>)| {
            for step in 0..=((high - low + 2.0 * ROOT_REACH) / ROOT_STEP) as usize {
                let root = (low - ROOT_REACH + step as f64 * ROOT_STEP).exp();
                sum += self.solve(right, &[lambda + root * root]) * faer::Scale(FRAC_2_PI * ROOT_STEP * root);
            }
        };
        sum.par_col_chunks_mut(ROOTS_AT_ONCE).zip(right.par_col_chunks(ROOTS_AT_ONCE)).for_each(add_steps);
        sum
    }

    /// Descending, of a T with these `extremes`. Each is found by bisection.
    pub fn eigenvalues(&self, extremes: Extremes) -> Vec<f64> {
        let of_batch = |first: usize| {
            // The largest eigenvalue is known only to some digits, so the search starts just above it.
            let (mut under, mut step) = ([0.0; BISECTED_AT_ONCE], extremes.high * 1.001);
            for _ in 0..f64::MANTISSA_DIGITS {
                step /= 2.0;
                let counts = self.below_each(under.map(|under| under + step));
                for ((under, count), rank) in under.iter_mut().zip(counts).zip(first..) {
                    *under += if count <= rank { step } else { 0.0 };
                }
            }
            under
        };
        let ascending: Vec<_> =
            (0..self.side()).into_par_iter().step_by(BISECTED_AT_ONCE).map(of_batch).collect();
        ascending.as_flattened()[..self.side()].iter().rev().copied().collect()
    }

    /// The eigenvalues, descending, and the eigenvectors as columns.
    pub fn eigen(&self) -> Result<(Vec<f64>, Mat<f64>)> {
        let side = self.side();
        let needed =
            self_adjoint_evd_scratch::<f64>(side, ComputeEigenvectors::Yes, Par::Seq, Default::default());
        let beside: Vec<f64> = self.below[1..].iter().map(|below| below.abs()).chain([0.0]).collect();
        let (mut values, mut vectors) = (Diag::zeros(side), Mat::zeros(side, side));
        tridiagonal_self_adjoint_evd(
            DiagRef::from_slice(&self.diagonal),
            DiagRef::from_slice(&beside),
            values.as_mut(),
            Some(vectors.as_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(needed)),
            Default::default(),
        )
        .map_err(|_| not_factored())?;
        clear_wide_registers();
        // The vectors ascend, and belong to the matrix without signs, whose rows differ from T's by these.
        let mut signs = vec![1.0; side];
        (1..side).for_each(|i| signs[i] = signs[i - 1] * self.below[i].signum());
        let vectors = Mat::from_fn(side, side, |i, j| signs[i] * vectors[(i, side - 1 - j)]);
        Ok((values.column_vector().iter().rev().copied().collect(), vectors))
    }

    /// The eigenvectors of a few eigenvalues, by inverse iteration. `largest` is T's largest eigenvalue.
    pub fn vectors_of(&self, values: &[f64], largest: f64) -> Mat<f64> {
        let (mut rng, mut vectors) = (fastrand::Rng::with_seed(0), Mat::zeros(self.side(), values.len()));
        for (at, value) in values.iter().enumerate() {
            vectors.col_as_slice_mut(at).fill_with(|| rng.f64() - 0.5);
            for _ in 0..INVERSE_ITERATIONS {
                let solved = self.solve(vectors.subcols(at, 1), &[FAINT_SHIFT * largest - value]);
                let mut vector = solved.col_as_slice(0).to_vec();
                // Equal eigenvalues would otherwise give the same vector.
                for earlier in (0..at).map(|earlier| vectors.col_as_slice(earlier)) {
                    let overlap = dot(&vector, earlier);
                    vector.iter_mut().zip(earlier).for_each(|(own, earlier)| *own -= overlap * earlier);
                }
                vectors.col_as_slice_mut(at).copy_from_slice(&unit(vector));
            }
        }
        vectors
    }
}
