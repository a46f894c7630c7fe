//! Some or all rows as one matrix, for the statistics that need to see rows side by side.

use faer::Mat;

use super::block::{Matrix, RowSource};
use super::{Assignment, FoldSet, stratified_sample};
use crate::Result;

/// Up to this many rows, scores are kept whole and no stage samples.
pub const EXACT_ROWS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Sample {
    /// Rows by features. Numbers are centred near 0 and not scaled; missing values are filled.
    pub x: Mat<f64>,
    /// Every row is in use.
    pub assignment: Assignment,
    /// Where each row stands in the whole data.
    pub rows: Vec<usize>,
    /// By class, how many rows of the data each sampled one stands for. A rare class is over-sampled.
    pub class_weights: Vec<f64>,
    pub is_whole: bool,
}

impl Sample {
    /// A seeded, stratified sample of at most `size` rows, in the order of the data.
    pub fn of(data: &dyn RowSource, size: usize, seed: u64) -> Result<Self> {
        Self::at(data, stratified_sample(data.assignment(), size, seed))
    }

    /// The same rows sorted by fold and class, so that each fold is a block of the matrix.
    pub fn sorted(data: &dyn RowSource, size: usize, seed: u64) -> Result<Self> {
        let (assignment, mut rows) = (data.assignment(), stratified_sample(data.assignment(), size, seed));
        rows.sort_by_cached_key(|&row| (assignment.fold[row], assignment.class[row]));
        Self::at(data, rows)
    }

    pub fn at(data: &dyn RowSource, rows: Vec<usize>) -> Result<Self> {
        let assignment = data.assignment().subset(&rows);
        let every_fold = FoldSet::first(assignment.counts.len());
        let counts =
            data.assignment().class_counts(every_fold).into_iter().zip(assignment.class_counts(every_fold));
        let class_weights = counts.map(|(all, taken)| all as f64 / taken.max(1) as f64).collect();
        Ok(Self {
            x: data.gather(&rows)?,
            is_whole: rows.len() == data.assignment().rows_used(),
            assignment,
            rows,
            class_weights,
        })
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix { x: &self.x, assignment: &self.assignment }
    }
}
