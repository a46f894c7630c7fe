//! The normal distribution, and an interval built on it.

use std::f64::consts::SQRT_2;

use statrs::function::erf::{erfc, erfc_inv};

pub fn normal_cdf(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

pub fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * probability)
}

/// Wilson's score interval for a `share` of `trials`, `z` deviations wide.
pub fn wilson_interval(share: f64, trials: f64, z: f64) -> [f64; 2] {
    let pull = z * z / trials;
    let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
    [-reach, reach].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_far_tail_inverts() {
        assert!((normal_quantile(normal_cdf(-20.0)) + 20.0).abs() < 1e-7);
    }

    #[test]
    fn wilsons_interval_for_81_of_263() {
        let [low, high] = wilson_interval(81.0 / 263.0, 263.0, 1.96);
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
    }
}
