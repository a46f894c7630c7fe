//! How much of a difference could be chance: between two fits on the same rows, and among many tests.

use std::f64::consts::SQRT_2;

use crate::matrix::{Assignment, Class, NO_CLASS};

/// A difference in balanced accuracy between two fits that scored the same rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairedDifference {
    pub size: f64,
    /// Its standard error, widened by √2 because folds share rows.
    pub error: f64,
}

/// From `before` to `after`, which are each row's predicted class. Only rows that one gets right and the other wrong count.
pub fn paired_difference(assignment: &Assignment, before: &[Class], after: &[Class]) -> PairedDifference {
    let is_right = |predicted: &[Class], row: usize| f64::from(predicted[row] == assignment.class[row]);
    paired_mean(assignment, after, 1.0, |row| is_right(after, row) - is_right(before, row))
}

/// The mean of the classes' mean `change`, over the rows that have a prediction.
///
/// One change of `step` up and one down are added, shared among the classes, or a few rows that agree would look
/// certain.
pub fn paired_mean(
    assignment: &Assignment,
    predicted: &[Class],
    step: f64,
    change: impl Fn(usize) -> f64,
) -> PairedDifference {
    let mut rows = vec![0; assignment.classes];
    let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0; assignment.classes]);
    for (row, class, _) in assignment.used().filter(|&(row, ..)| predicted[row] != NO_CLASS) {
        let change = change(row);
        rows[class] += 1;
        sums[class] += change;
        squares[class] += change * change;
    }
    let present = (0..assignment.classes).filter(|&class| rows[class] > 0);
    let (classes, mut size, mut variance) = (present.clone().count() as f64, 0.0, 0.0);
    for class in present {
        let (added, padded) = (2.0 / classes, rows[class] as f64 + 2.0 / classes);
        size += sums[class] / rows[class] as f64;
        variance += ((squares[class] + added * step * step) / padded - (sums[class] / padded).powi(2))
            / assignment.units(class, rows[class]);
    }
    PairedDifference { size: size / classes, error: SQRT_2 * variance.sqrt() / classes }
}

/// Benjamini and Hochberg's q-values for some of `tests` tests. The others count as having found nothing, which
/// can only raise these.
pub fn false_discovery_rates(p_values: &[f64], tests: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut q_values, mut lowest) = (vec![1.0; p_values.len()], 1.0f64);
    for (rank, &test) in order.iter().enumerate().rev() {
        lowest = lowest.min(p_values[test] * tests as f64 / (rank + 1) as f64);
        q_values[test] = lowest;
    }
    q_values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn q_values_never_fall_as_p_values_rise() {
        let found = false_discovery_rates(&[0.04, 0.01, 0.03, 0.5], 4);
        let expected = [0.16 / 3.0, 0.04, 0.16 / 3.0, 0.5];
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12));
    }
}
