//! What every probe is given: the sample, its bins, and the rows of each held-out split.

use faer::Mat;
use fastrand::Rng;
use rayon::prelude::*;

use super::bins::Bins;
use super::held_out::{HeldOutScores, SplitScores};
use super::skip::ProbeResult;
use super::split::{SplitRows, rows_of};
use crate::fisher::FitSettings;
use crate::matrix::{Assignment, Features, Sample};
use crate::text::count;
use crate::{Result, Task};

/// A 0/1 feature is scaled as if its levels were even, or a rare level would count as an outlier.
const INDICATOR_SCALE: f64 = 2.0;

pub struct ProbeData<'a> {
    pub sample: &'a Sample,
    pub x: &'a Mat<f64>,
    pub assignment: &'a Assignment,
    pub features: &'a Features,
    /// The settings of the Fisher fit that the probes try to beat.
    pub fisher: &'a FitSettings,
    pub bins: Bins,
    pub task: &'a Task,
    splits: Vec<SplitRows<'a>>,
    /// By test fold and feature, how much the feature tells about the class in that split's training rows.
    strengths: Vec<Vec<f64>>,
    seed: u64,
}

/// What turns a feature into a z-score.
#[derive(Clone, Copy)]
pub struct ZScale {
    mean: f64,
    scale: f64,
}

impl ZScale {
    pub fn apply(self, value: f64) -> f64 {
        (value - self.mean) * self.scale
    }
}

impl<'a> ProbeData<'a> {
    pub fn of(
        sample: &'a Sample,
        features: &'a Features,
        fisher: &'a FitSettings,
        seed: u64,
        task: &'a Task,
    ) -> Result<Self> {
        let Sample { x, assignment, .. } = sample;
        let bins = Bins::of(x, &rows_of(assignment, assignment.training()), task)?;
        let splits: Vec<_> =
            assignment.outer().into_iter().map(|folds| SplitRows::of(assignment, folds, seed)).collect();
        let mut strengths = vec![Vec::new(); assignment.counts.len()];
        for split in &splits {
            task.check()?;
            strengths[split.folds.test] = bins.strengths(split);
        }
        Ok(Self { sample, x, assignment, features, fisher, bins, task, splits, strengths, seed })
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    /// Runs `score` on every held-out split.
    pub fn score_splits(
        &self,
        score: impl Fn(&SplitRows<'_>) -> ProbeResult<SplitScores> + Sync,
    ) -> ProbeResult<HeldOutScores> {
        let scores = self.splits.par_iter().with_max_len(1).map(|split| {
            self.task.check()?;
            score(split)
        });
        HeldOutScores::of_splits(self.assignment, &self.splits, &scores.collect::<ProbeResult<Vec<_>>>()?)
    }

    /// The `most` features that tell most about the class in a split's training rows, in their own order.
    pub fn screened(&self, split: &SplitRows<'_>, most: usize) -> Vec<usize> {
        largest(&self.strengths[split.folds.test], most)
    }

    /// The same for columns, each of which has the strength of all its features.
    pub fn strongest_columns(&self, split: &SplitRows<'_>, most: usize) -> Vec<usize> {
        let strengths = &self.strengths[split.folds.test];
        let columns = self.features.columns.iter().map(|own| &strengths[own.clone()]);
        largest(&Vec::from_iter(columns.map(|own| own.iter().map(|strength| strength.max(0.0)).sum())), most)
    }

    /// Says in the detail that the probe saw only `most` features, if there are more.
    pub fn note_screening(&self, mut held_out: HeldOutScores, most: usize) -> HeldOutScores {
        if self.x.ncols() > most {
            held_out.detail += &format!("; on the {most} strongest of {} features", count(self.x.ncols()));
        }
        held_out
    }

    /// From a feature's mean and deviation over `rows`.
    pub fn z_scale(&self, feature: usize, rows: &[usize]) -> ZScale {
        let (values, size) = (self.x.col_as_slice(feature), rows.len() as f64);
        let first = values[rows[0]];
        let mean = first + rows.iter().map(|&row| values[row] - first).sum::<f64>() / size;
        let variance = rows.iter().map(|&row| (values[row] - mean).powi(2)).sum::<f64>() / size;
        let scale =
            if self.features.is_indicator(feature) { INDICATOR_SCALE } else { variance.sqrt().recip() };
        ZScale { mean, scale: if variance > 0.0 { scale } else { 0.0 } }
    }

    /// Every row's z-scores on `features`, by the split's training rows.
    pub fn z_scores(&self, split: &SplitRows<'_>, features: &[usize]) -> Mat<f64> {
        let scales: Vec<_> = features.iter().map(|&feature| self.z_scale(feature, &split.train)).collect();
        Mat::from_fn(self.x.nrows(), features.len(), |row, j| scales[j].apply(self.x[(row, features[j])]))
    }
}

/// The positions of the `most` largest values, ascending.
fn largest(values: &[f64], most: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..values.len()).collect();
    positions.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    positions.truncate(most);
    positions.sort_unstable();
    positions
}

pub fn select_rows(x: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)])
}
