//! Telling when a column's values hold the classes more evenly than chance would.
//!
//! In matched pairs, or in a panel of the same units on each day, a row's level or words recur only in the other
//! classes. A score learned without the row would then be the opposite of its label. The fit would turn that into
//! a fine held-out figure, which says nothing about a new pair or day. So such a training set gives scores of 0.

/// Noise is this far below its expectation in one training set in forty, and loses nothing by a score of 0.
const STANDARD_ERRORS: f64 = 2.0;

/// `statistic` measures how much the classes differ between the values, as a χ² does.
pub fn is_balanced_by_design(statistic: f64, by_chance: f64, variance: f64) -> bool {
    statistic < by_chance - STANDARD_ERRORS * variance.sqrt()
}
