//! A probe's held-out prediction for every row, which is all that the figures need of it.

use faer::Mat;
use rayon::prelude::*;

use super::trial::{Trial, lead};
use crate::Result;
use crate::error::refuse;
use crate::fisher::NestedScores;
use crate::linear::argmax;
use crate::matrix::{Assignment, Class, NO_CLASS};
use crate::metrics::{PairAucs, pair_aucs};

/// What a probe makes of one trial.
pub struct Guess {
    /// Test rows by classes. The largest is the prediction, and a class absent from training has −∞.
    pub scores: Mat<f64>,
    pub detail: String,
}

pub struct Held {
    /// By row. For two classes the score; for more, the true class's lead over the best other.
    pub scores: Vec<f64>,
    /// By row; [`NO_CLASS`] for a row that is never held out.
    pub predicted: Vec<Class>,
    pub auc: f64,
    pub detail: String,
}

impl Held {
    pub fn of_fisher(scored: NestedScores, detail: String) -> Result<Self> {
        Ok(Self {
            auc: mean_area(&scored.pair_aucs)?,
            scores: scored.by_row,
            predicted: scored.predicted,
            detail,
        })
    }

    pub fn of_guesses(assignment: &Assignment, trials: &[Trial<'_>], guesses: &[Guess]) -> Result<Self> {
        let (mut by_row, mut predicted) =
            (vec![0.0; assignment.class.len()], vec![NO_CLASS; assignment.class.len()]);
        for (trial, Guess { scores, .. }) in trials.iter().zip(guesses) {
            for (i, &row) in trial.test.iter().enumerate() {
                let score = lead(scores, i, if assignment.classes == 2 { 1 } else { trial.class(row) });
                by_row[row] = if score.is_finite() { score } else { 0.0 };
                predicted[row] = argmax(scores.row(i).iter().copied()) as Class;
            }
        }
        let areas: Vec<_> =
            trials.par_iter().zip(guesses).map(|(trial, guess)| areas(trial, guess)).collect();
        let detail = commonest(&Vec::from_iter(guesses.iter().map(|guess| guess.detail.as_str())));
        Ok(Self { scores: by_row, predicted, auc: mean_area(&PairAucs::over_folds(areas))?, detail })
    }

    /// Each held-out row with its true and predicted class.
    pub fn rows<'a>(
        &'a self,
        assignment: &'a Assignment,
    ) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
        let held = assignment.used().filter(|row| self.predicted[row.0] != NO_CLASS);
        held.map(|(row, class, _)| (row, class, usize::from(self.predicted[row])))
    }
}

fn mean_area(areas: &PairAucs) -> Result<f64> {
    let Some(area) = areas.mean() else { refuse!(Numerical, "too few rows to hold any out") };
    Ok(area)
}

fn areas(trial: &Trial<'_>, Guess { scores, .. }: &Guess) -> Vec<Option<f64>> {
    let rows = trial.test.iter().map(|&row| trial.class(row)).enumerate();
    let trained = rows.filter(|&(_, class)| trial.counts[class] > 0);
    pair_aucs(trial.counts.len(), trained, |row, class| scores[(row, class)])
}

/// What most folds chose, and how many did if some chose otherwise.
pub fn commonest(choices: &[&str]) -> String {
    let votes = |choice: &str| choices.iter().filter(|&&other| other == choice).count();
    match choices.get(argmax(choices.iter().map(|choice| votes(choice) as f64))) {
        Some(choice) if votes(choice) < choices.len() => {
            format!("{choice} ({} of {} folds)", votes(choice), choices.len())
        }
        choice => choice.copied().unwrap_or_default().into(),
    }
}
