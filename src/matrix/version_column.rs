//! One version of a learned score, for the rows of a sample.

use std::sync::{Arc, LazyLock};

type Gather = Box<dyn FnOnce() -> Vec<f64> + Send>;

/// Most versions are never read, so each is gathered only when it first is.
#[derive(Debug, Clone)]
pub struct VersionColumn(Arc<LazyLock<Vec<f64>, Gather>>);

impl VersionColumn {
    pub fn lazy(gather: impl FnOnce() -> Vec<f64> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(gather))))
    }

    pub fn of(values: Vec<f64>) -> Self {
        Self::lazy(|| values)
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }
}
