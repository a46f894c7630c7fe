//! The memory that each row takes while a cohort is made, and afterwards.

use crate::Result;
use crate::budget::Budget;
use crate::text::count;

/// A row's class, fold, held-out score and prediction, with their working copies.
const BYTES_TO_SCORE: usize = 24;
/// Before any is scored: a key and a row number to sort by, and the group that the row is given.
const BYTES_TO_SORT: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Room {
    pub rows: usize,
    pub budget: Budget,
}

impl Room {
    /// What is left for the encodings and the fit.
    pub fn to_score(self) -> Result<Budget> {
        self.budget.take(BYTES_TO_SCORE * self.rows, || format!("scoring {} rows", count(self.rows)), "rows")
    }

    pub fn to_sort(self, purpose: &str) -> Result<()> {
        let work = || format!("sorting {} rows to {purpose}", count(self.rows));
        self.budget.take(BYTES_TO_SORT * self.rows, work, "rows").map(drop)
    }
}
