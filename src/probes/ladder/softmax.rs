//! From scores to probabilities, in a form that compiles to vector instructions.

use std::f32::consts::{LN_2, LOG2_E};

use faer::Mat;

use crate::linear::vectorised;

/// eˣ for x ≤ 0, to five digits; the library's cannot be vectorised. Stops at e⁻³⁰, clear of subnormal numbers.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this rounds to an integer, which lands in the low bits.
    const ROUNDER: f32 = 1.5 * (1u32 << 23) as f32;
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = if x > -30.0 { x } else { -30.0 };
    let doublings = x * LOG2_E + ROUNDER;
    let rest = x - (doublings - ROUNDER) * LN_2;
    let near_one = TAYLOR.iter().fold(0.0, |sum, term| sum * rest + term);
    f32::from_bits(near_one.to_bits().wrapping_add(doublings.to_bits() << 23))
}

/// Turns each row of scores into probabilities.
pub fn softmax(scores: &mut Mat<f32>) {
    let (mut tops, mut totals) = (vec![f32::NEG_INFINITY; scores.nrows()], vec![0.0; scores.nrows()]);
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
                let own = scores.col_as_slice_mut(class).iter_mut();
                own.zip(&totals).for_each(|(odds, total)| *odds /= total);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_the_librarys_to_five_digits() {
        assert!((0..3000).map(|i| -(i as f32) / 100.0).all(|x| (exp(x) / x.exp() - 1.0).abs() < 1e-5));
    }

    #[test]
    fn huge_scores_do_not_overflow() {
        let mut scores = faer::mat![[1e3, 1e3 + 3f32.ln(), f32::NEG_INFINITY]];
        softmax(&mut scores);
        assert!((scores[(0, 1)] - 0.75).abs() < 1e-4 && scores[(0, 2)] < 1e-12);
    }
}
