//! One version of a learned score, for the rows of a sample.

use std::sync::OnceLock;

/// Scores are learned in single precision, so they can wait in it, at half the size, until they are read.
#[derive(Debug, Clone, Default)]
pub struct VersionColumn {
    waiting: Vec<f32>,
    values: OnceLock<Vec<f64>>,
}

impl VersionColumn {
    pub fn with_capacity(rows: usize) -> Self {
        Self { waiting: Vec::with_capacity(rows), values: OnceLock::new() }
    }

    pub fn of(values: &[f64]) -> Self {
        Self { waiting: Vec::new(), values: values.to_vec().into() }
    }

    /// Only before the values are first read.
    pub fn extend(&mut self, values: &[f64]) {
        self.waiting.extend(values.iter().map(|&value| value as f32));
    }

    pub fn values(&self) -> &[f64] {
        self.values.get_or_init(|| self.waiting.iter().map(|&value| value.into()).collect())
    }
}
