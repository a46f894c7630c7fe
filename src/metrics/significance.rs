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
    let [mut rows, mut won, mut lost] = [(); 3].map(|()| vec![0.0f64; assignment.classes]);
    for (row, class, _) in assignment.used().filter(|&(row, ..)| after[row] != NO_CLASS) {
        let (was_right, is_right) = (usize::from(before[row]) == class, usize::from(after[row]) == class);
        rows[class] += 1.0;
        won[class] += f64::from(is_right && !was_right);
        lost[class] += f64::from(was_right && !is_right);
    }
    let present = (0..assignment.classes).filter(|&class| rows[class] > 0.0);
    let (classes, mut size, mut variance) = (present.clone().count() as f64, 0.0, 0.0);
    for class in present {
        let (rows, won, lost) = (rows[class], won[class], lost[class]);
        let units =
            assignment.independent.as_ref().map_or(rows, |groups| rows.min(groups[class].max(1) as f64));
        // One win and one loss are added, shared among the classes, or a few rows that agree would look certain.
        let added = 2.0 / classes;
        size += (won - lost) / rows;
        variance += ((won + lost + added) / (rows + added) - ((won - lost) / (rows + added)).powi(2)) / units;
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
