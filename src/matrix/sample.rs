//! Some or all rows as one matrix, for the statistics that need to see rows side by side.

use std::borrow::Cow;

use faer::Mat;
use rayon::prelude::*;

use super::block::{Matrix, RowSource, VersionedMatrix, stored_column};
use super::cross_fit::{ScorePlan, Scoring, Versions};
use super::version_column::VersionColumn;
use super::{Assignment, FoldSet, stratified_sample};
use crate::{Result, Task};

/// Up to this many rows, scores are kept whole and no stage samples.
pub const EXACT_ROWS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Sample {
    /// Rows by features. Numbers are centred near 0 and not scaled; missing values are filled.
    pub x: Mat<f64>,
    /// The versions of the learned scores.
    pub versions_x: Vec<VersionColumn>,
    pub versions: Versions,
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
            versions_x: data.versions_at(&rows)?,
            versions: data.versions().clone(),
            is_whole: rows.len() == data.assignment().rows_used(),
            assignment,
            rows,
            class_weights,
        })
    }

    /// The features alone, which are right for a fit on all training rows and for scoring held-out rows.
    pub fn matrix(&self) -> Matrix<'_> {
        Matrix { x: &self.x, assignment: &self.assignment }
    }

    /// The rows to cross-validate on.
    pub fn versioned(&self) -> VersionedMatrix<'_> {
        let Self { x, versions_x, assignment, versions, .. } = self;
        VersionedMatrix { x: x.as_ref(), versions_x, assignment, versions }
    }

    pub fn stored_column(&self, stored: usize) -> &[f64] {
        stored_column(self.x.as_ref(), &self.versions_x, stored)
    }

    /// The features to train on while `test_fold` is held out.
    pub fn x_for(&self, test_fold: usize) -> Cow<'_, Mat<f64>> {
        let Some(columns) = self.versions.columns(test_fold) else { return Cow::Borrowed(&self.x) };
        let mut x = self.x.clone();
        for feature in self.versions.learned() {
            x.col_as_slice_mut(feature).copy_from_slice(self.stored_column(columns[feature]));
        }
        Cow::Owned(x)
    }

    /// The same rows under other labels or folds, with their scores learned anew from these rows alone.
    /// A row without a class trains no scorer, but is scored.
    pub fn relearned(&self, assignment: Assignment, task: &Task) -> Result<Self> {
        let (rows, features) = self.x.shape();
        let plan = ScorePlan::new(&assignment, Some(&self.rows));
        let scored = self.versions.scored();
        let scores: Vec<_> =
            scored.par_iter().map(|own| own.learner.learn(&plan, task)).collect::<Result<_>>()?;
        let versions = Versions::new(features, assignment.plan, scored.to_vec());
        let mut x = self.x.clone();
        x.resize_with(rows, versions.stored_width(features), |_, _| 0.0);
        versions.fill(scores.iter(), Scoring::CrossFitted, (0..rows).map(|row| (row, row)), &mut x.as_mut());
        let versions_x =
            (features..x.ncols()).map(|stored| VersionColumn::of(x.col_as_slice(stored).to_vec())).collect();
        x.truncate(rows, features);
        let (rows, class_weights) = (self.rows.clone(), self.class_weights.clone());
        Ok(Self { x, versions_x, versions, assignment, rows, class_weights, is_whole: self.is_whole })
    }
}
