//! From scores to probabilities, in a form that compiles to vector instructions.

use std::f64::consts::{LN_2, LOG2_E};

use faer::Mat;

use crate::linear::vectorised;

/// eˣ for x ≤ 0, to seven digits; the library's cannot be vectorised. Stops at e⁻⁴⁰, clear of subnormal numbers.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// Adding this rounds to an integer, which lands in the low bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const TAYLOR: [f64; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = if x > -40.0 { x } else { -40.0 };
    let doublings = x * LOG2_E + ROUNDER;
    let rest = x - (doublings - ROUNDER) * LN_2;
    let near_one = TAYLOR.iter().fold(0.0, |sum, term| sum * rest + term);
    f64::from_bits(near_one.to_bits().wrapping_add(doublings.to_bits() << 52))
}

/// Turns each row of scores into probabilities, and returns its ln Σ e^score.
pub fn softmax(scores: &mut Mat<f64>) -> Vec<f64> {
    let (mut tops, mut totals) = (vec![f64::NEG_INFINITY; scores.nrows()], vec![0.0; scores.nrows()]);
    vectorised(
        #[inline(always)]
        || {
            for class in 0..scores.ncols() {
                for (top, &score) in tops.iter_mut().zip(scores.col_as_slice(class)) {
                    *top = if score > *top { score } else { *top };
                }
            }
            for class in 0..scores.ncols() {
                for ((score, top), total) in
                    scores.col_as_slice_mut(class).iter_mut().zip(&tops).zip(&mut totals)
                {
                    *score = exp(*score - top);
                    *total += *score;
                }
            }
            for class in 0..scores.ncols() {
                scores
                    .col_as_slice_mut(class)
                    .iter_mut()
                    .zip(&totals)
                    .for_each(|(odds, total)| *odds /= total);
            }
        },
    );
    tops.iter().zip(totals).map(|(top, total)| top + total.ln()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_the_librarys_to_seven_digits() {
        assert!((0..4000).map(|i| -f64::from(i) / 100.0).all(|x| (exp(x) / x.exp() - 1.0).abs() < 2e-7));
    }

    #[test]
    fn huge_scores_do_not_overflow() {
        let mut scores = faer::mat![[1e6, 1e6 + 3f64.ln(), f64::NEG_INFINITY]];
        let total = softmax(&mut scores)[0];
        assert!((scores[(0, 1)] - 0.75).abs() < 1e-6 && (total - 1e6 - 4f64.ln()).abs() < 1e-6);
    }
}
