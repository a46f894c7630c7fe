//! A handle on running work, through which another thread watches or cancels it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// A handle on running work. Its clones share one state, so another thread can watch or cancel the work.
#[derive(Debug, Clone, Default)]
pub struct Task(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

impl Task {
    /// Makes the work stop soon, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Called between blocks of work.
    pub(crate) fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Starts a stage of `total` units, or of unknown length (a pipe).
    pub(crate) fn begin(&self, total: Option<u64>) {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total.unwrap_or(0), Relaxed);
    }

    pub(crate) fn advance(&self, units: u64) {
        self.0.done.fetch_add(units, Relaxed);
    }

    /// Units done, and the total if it is known.
    pub fn progress(&self) -> (u64, Option<u64>) {
        (self.0.done.load(Relaxed), Some(self.0.total.load(Relaxed)).filter(|&total| total > 0))
    }
}
