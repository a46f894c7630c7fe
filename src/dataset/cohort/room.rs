//! The memory that a cohort takes for each row. A refusal now is better than an out-of-memory kill later.

use crate::Result;
use crate::error::refuse;
use crate::setting::Setting;
use crate::text::count;

/// A row's level, class and fold, with their working copies.
const BYTES_TO_DEAL: u64 = 10;
/// The same with a key and a row number to sort by, and the group that the row is given.
const BYTES_TO_SORT: u64 = 28;

/// The table may hold half of the budget, and the other half is free until the fit starts.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub rows: usize,
    pub memory: u64,
}

impl Room {
    pub fn to_deal(self) -> Result<()> {
        self.check(BYTES_TO_DEAL, "deal them into folds")
    }

    pub fn to_sort(self, purpose: &str) -> Result<()> {
        self.check(BYTES_TO_SORT, purpose)
    }

    fn check(self, bytes_per_row: u64, purpose: &str) -> Result<()> {
        let needed = 2 * bytes_per_row * self.rows as u64;
        if needed > self.memory {
            let (rows, needed) = (count(self.rows), count((needed >> 20) as usize + 1));
            refuse!(
                Memory,
                [
                    "{rows} rows need a budget of at least {needed} MB to {purpose}; use fewer rows, or raise ",
                    Setting::Memory
                ]
            );
        }
        Ok(())
    }
}
