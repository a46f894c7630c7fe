//! How many rows the probes take, and the memory that they need for those.
//!
//! The figures must not depend on the budget, so a small one never shrinks the sample. It leaves the probes fewer
//! threads, or refuses them.

use super::ladder::MOST_SELECTED;
use super::refold::MOST_FOLDS;
use crate::Result;
use crate::budget::Budget;
use crate::matrix::{EXACT_ROWS, RowSource};
use crate::message::message;
use crate::setting::Setting;

/// A broad table's sample has fewer rows, to stay within this many numbers, but not fewer than `LEAST_ROWS`.
const MOST_CELLS: usize = 32_000_000;
const LEAST_ROWS: usize = 2000;

/// A sampled number is kept as an f64, as a bin and as a coordinate.
const BYTES_PER_CELL: usize = size_of::<f64>() + size_of::<u8>() + size_of::<f32>();
/// The features that a probe makes for itself, such as the kernel's, with the rows' scores and predictions.
const WORKING_BYTES_PER_ROW: usize = 2000;
/// The kernel's fit has this many features, however few the table has.
const LEAST_FITTED_FEATURES: usize = 256;
/// The matrices of a Fisher fit, beside one for each fold.
const WORKING_MATRICES: usize = 5;
/// The copies of each row's score for each class that a probe holds at once.
const SCORE_COPIES: usize = 2;

pub fn sample_size(table: &dyn RowSource) -> usize {
    (MOST_CELLS / table.stored_width().max(1)).clamp(LEAST_ROWS, EXACT_ROWS)
}

/// The bytes that the probes need.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    shared: usize,
    /// Of the largest probe on one split.
    working: usize,
}

impl Footprint {
    pub fn of(table: &dyn RowSource) -> Self {
        let assignment = table.assignment();
        let rows = assignment.rows_used().min(sample_size(table));
        let features = table.stored_width().max(LEAST_FITTED_FEATURES);
        let folds = assignment.plan.folds.min(MOST_FOLDS);
        // With more features than rows, the folds share one matrix of rows between them.
        let matrices = if features > rows { 0 } else { folds };
        // Selection keeps two narrow matrices for each pair of folds.
        let selection = (folds * table.stored_width().min(MOST_SELECTED)).pow(2);
        let fit = (matrices + WORKING_MATRICES) * features * features.min(rows) + selection;
        let scores = SCORE_COPIES * rows * assignment.classes;
        Self {
            shared: BYTES_PER_CELL * rows * table.stored_width(),
            working: size_of::<f64>() * (fit + scores) + WORKING_BYTES_PER_ROW * rows,
        }
    }

    /// How many threads may run probes within the budget.
    pub fn threads(self, budget: Budget) -> Result<usize> {
        let work = || "trying bigger models".into();
        let parts = message!["columns or classes, skip them with ", Setting::NoCompare];
        let spare = budget.take(self.shared + self.working, work, parts)?.spare() as usize;
        // A thread that waits for another takes up a second probe meanwhile.
        Ok(((self.working + spare) / (2 * self.working)).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::TableSize;

    #[test]
    fn a_small_budget_leaves_fewer_threads_and_then_refuses() {
        let footprint = Footprint { shared: 100 << 20, working: 50 << 20 };
        let threads = |megabytes: u64| footprint.threads(Budget::new(megabytes << 20, TableSize::default()));
        assert_eq!([500, 299, 150].map(threads), [Ok(4), Ok(1), Ok(1)]);
        assert!(threads(149).unwrap_err().to_string().contains("about 158 MB"));
    }
}
