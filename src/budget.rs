//! The memory budget. Each stage takes its share before it starts, since a refusal now is better than an
//! out-of-memory kill later.

use rayon::prelude::*;

use crate::error::refuse;
use crate::setting::Setting;
use crate::text::count;
use crate::{Message, Result};

/// This much may be taken under any budget, since the program itself takes about as much.
const ALWAYS_AFFORDABLE: u64 = 32 << 20;

/// As in a budget of `512M`.
const MEGABYTE: u64 = 1_000_000;

/// A smaller allocation is not worth the fresh pages that follow from giving memory back.
const LARGE_ALLOCATION: usize = 2 << 20;

/// By itself the allocator gives back only whole huge pages.
const SMALLEST_RELEASE_KIB: std::ffi::c_long = 64;

/// Prepares a large allocation. Freed memory goes back to the system, since the allocator would keep it for a while
/// in pieces too small to serve. Then all threads touch the fresh pages, which one alone is slow to clear.
pub fn make_room_for(bytes: usize) {
    if bytes >= LARGE_ALLOCATION {
        release_freed_memory();
        std::hint::black_box(rayon::iter::repeat_n(0u64, bytes / size_of::<u64>()).collect::<Vec<_>>());
    }
}

/// Each thread can give back only what it allocated itself. A busy one does so when it is next idle.
pub fn release_freed_memory() {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_RELEASE_KIB);
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
    mimalloc::collect(true);
}

/// What a table keeps in memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct TableSize {
    pub resident: u64,
    /// Part of it is on disk, so it would fill its half of a larger budget too.
    pub has_spilled: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    total: u64,
    table: TableSize,
    /// By the stages so far.
    taken: u64,
}

impl Budget {
    pub fn new(total: u64, table: TableSize) -> Self {
        Self { total, table, taken: 0 }
    }

    pub fn spare(self) -> u64 {
        self.total.saturating_sub(self.table.resident + self.taken)
    }

    /// The budget that is left after `bytes` more. A refusal reads "`work` needs a budget of …; use fewer `parts`".
    pub fn take(
        self,
        bytes: usize,
        work: impl FnOnce() -> String,
        parts: impl Into<Message>,
    ) -> Result<Self> {
        let (taken, TableSize { resident, has_spilled }) = (self.taken + bytes as u64, self.table);
        if resident + taken <= self.total.max(ALWAYS_AFFORDABLE) {
            return Ok(Self { taken, ..self });
        }
        let needed = taken + if has_spilled { taken.max(resident) } else { resident };
        let megabytes = |bytes: u64| count(bytes.div_ceil(MEGABYTE) as usize);
        let (work, needed, total) = (work(), megabytes(needed), megabytes(self.total));
        refuse!(
            Memory,
            [
                "{work} needs a budget of about {needed} MB or more, and the budget is {total} MB; ",
                "use fewer ",
                parts.into(),
                ", or raise ",
                Setting::Memory
            ]
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(budget: Budget, megabytes: usize) -> Result<Budget> {
        budget.take(megabytes << 20, || "fitting".into(), "rows")
    }

    #[test]
    fn stages_add_up_and_a_refusal_names_a_budget_that_would_do() {
        for (has_spilled, needed) in [(false, "106 MB"), (true, "128 MB")] {
            let budget = Budget::new(100 << 20, TableSize { resident: 40 << 20, has_spilled });
            let budget = take(budget, 50).unwrap();
            assert_eq!(take(budget, 10).unwrap().spare(), 0);
            assert!(take(budget, 11).unwrap_err().to_string().contains(needed));
        }
    }

    #[test]
    fn small_work_fits_any_budget() {
        let budget = Budget::new(1, TableSize::default());
        assert!(take(budget, 32).is_ok() && take(budget, 33).is_err());
    }
}
