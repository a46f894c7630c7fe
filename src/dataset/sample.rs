//! Some or all rows as one matrix, for the statistics that need to see rows side by side.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;

use super::block::{Matrix, Rows};
use crate::Result;
use crate::validate::{FoldSet, Layout, stratified_sample};

/// The features that each column of the table became.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Features {
    pub names: Vec<String>,
    /// Whether each is 0/1: a level, or the mark of a gap.
    pub indicator: Vec<bool>,
    pub columns: Arc<[Range<usize>]>,
    pub column_names: Vec<String>,
}

impl Features {
    /// The position in `columns` of the one that a feature came from.
    pub fn column_of(&self, feature: usize) -> usize {
        self.columns.partition_point(|features| features.end <= feature)
    }
}

#[derive(Debug, Clone)]
pub struct Sample {
    /// Rows by features. Numbers are centred near 0 and not scaled; gaps are filled.
    pub x: Mat<f64>,
    /// Every row is in use.
    pub layout: Layout,
    /// Where each row stands in the whole data.
    pub rows: Vec<usize>,
    /// By class, how many rows of the data each sampled one stands for. A rare class is over-sampled.
    pub class_weights: Vec<f64>,
    pub is_whole: bool,
}

impl Sample {
    /// A seeded, stratified sample of at most `size` rows, in the order of the data.
    pub fn of(data: &dyn Rows, size: usize, seed: u64) -> Result<Self> {
        Self::at(data, stratified_sample(data.layout(), size, seed))
    }

    /// The same rows sorted by fold and class, so that each fold is a block of the matrix.
    pub fn sorted(data: &dyn Rows, size: usize, seed: u64) -> Result<Self> {
        let (layout, mut rows) = (data.layout(), stratified_sample(data.layout(), size, seed));
        rows.sort_by_cached_key(|&row| (layout.fold[row], layout.class[row]));
        Self::at(data, rows)
    }

    pub fn at(data: &dyn Rows, rows: Vec<usize>) -> Result<Self> {
        let layout = data.layout().subset(&rows);
        let every_fold = FoldSet::first(layout.counts.len());
        let counts = data.layout().class_counts(every_fold).into_iter().zip(layout.class_counts(every_fold));
        let class_weights = counts.map(|(all, taken)| all as f64 / taken.max(1) as f64).collect();
        Ok(Self {
            x: data.gather(&rows)?,
            is_whole: rows.len() == data.layout().rows_used(),
            layout,
            rows,
            class_weights,
        })
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix { x: &self.x, layout: &self.layout }
    }
}
