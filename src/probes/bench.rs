//! What every probe is given: the rows, their bins, and a trial for each held-out split.

use faer::Mat;
use fastrand::Rng;
use rayon::prelude::*;

use super::bins::Bins;
use super::held::{Guess, Held};
use super::trial::{Trial, rows_of};
use crate::matrix::{Assignment, Features, Sample};
use crate::text::count;
use crate::{Result, Task};

pub struct Bench<'a> {
    pub x: &'a Mat<f64>,
    pub assignment: &'a Assignment,
    pub features: &'a Features,
    pub bins: Bins,
    pub task: &'a Task,
    trials: Vec<Trial<'a>>,
    /// By test fold, the features in falling order of what their split's training rows say of the class.
    strongest: Vec<Vec<usize>>,
    seed: u64,
}

impl<'a> Bench<'a> {
    pub fn of(sample: &'a Sample, features: &'a Features, seed: u64, task: &'a Task) -> Result<Self> {
        let Sample { x, assignment, .. } = sample;
        let bins = Bins::of(x, &rows_of(assignment, assignment.training()), task)?;
        let trials: Vec<_> =
            assignment.outer().into_iter().map(|split| Trial::of(assignment, split, seed)).collect();
        let mut strongest = vec![Vec::new(); assignment.counts.len()];
        for trial in &trials {
            task.check()?;
            strongest[trial.split.test] = bins.screen(trial);
        }
        Ok(Self { x, assignment, features, bins, task, trials, strongest, seed })
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    /// Runs `guess` on every held-out split.
    pub fn each_trial(&self, guess: impl Fn(&Trial<'_>) -> Result<Guess> + Sync) -> Result<Held> {
        let guesses = self.trials.par_iter().with_max_len(1).map(|trial| {
            self.task.check()?;
            guess(trial)
        });
        Held::of_guesses(self.assignment, &self.trials, &guesses.collect::<Result<Vec<_>>>()?)
    }

    /// The `most` features that tell most about the class on a held-out split's training rows; ascending.
    pub fn screened(&self, trial: &Trial<'_>, most: usize) -> Vec<usize> {
        let mut features: Vec<_> = self.strongest[trial.split.test].iter().take(most).copied().collect();
        features.sort_unstable();
        features
    }

    /// Says in the detail that the probe saw only `most` features, if there are more.
    pub fn noting_screen(&self, mut held: Held, most: usize) -> Held {
        if self.x.ncols() > most {
            held.detail += &format!("; on the {most} strongest of {} features", count(self.x.ncols()));
        }
        held
    }

    /// A feature's mean over `rows`, and what scales it to a z-score. A 0/1 feature is scaled as if its
    /// levels were even, or a rare level would count as an outlier.
    pub fn standard(&self, feature: usize, rows: &[usize]) -> (f64, f64) {
        let (values, size) = (self.x.col_as_slice(feature), rows.len() as f64);
        let first = values[rows[0]];
        let mean = first + rows.iter().map(|&row| values[row] - first).sum::<f64>() / size;
        let variance = rows.iter().map(|&row| (values[row] - mean).powi(2)).sum::<f64>() / size;
        let scale = if self.features.is_indicator(feature) { 2.0 } else { variance.sqrt().recip() };
        (mean, if variance > 0.0 { scale } else { 0.0 })
    }

    /// Every row's z-scores on `features`, by the trial's training rows.
    pub fn z_scores(&self, trial: &Trial<'_>, features: &[usize]) -> Mat<f64> {
        let standards: Vec<_> =
            features.iter().map(|&feature| self.standard(feature, &trial.train)).collect();
        Mat::from_fn(self.x.nrows(), features.len(), |row, j| {
            (self.x[(row, features[j])] - standards[j].0) * standards[j].1
        })
    }
}

/// Some rows of a matrix.
pub fn pick(x: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)])
}
