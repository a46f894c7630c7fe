//! A probe's held-out prediction for every row, which is all that the figures need of it.

use faer::Mat;
use rayon::prelude::*;

use super::skip::{ProbeResult, SkipReason};
use super::split::{SplitRows, margin};
use crate::fisher::NestedScores;
use crate::linear::argmax;
use crate::matrix::{Assignment, Class, NO_CLASS};
use crate::metrics::{PairAucs, pair_aucs};

/// A probe's scores for the test rows of one split.
pub struct SplitScores {
    /// Test rows by classes. The largest is the prediction, and a class absent from training has −∞.
    pub scores: Mat<f64>,
    pub detail: String,
}

pub struct HeldOutScores {
    /// By row. For two classes the score; for more, the true class's margin over the best other.
    pub scores: Vec<f64>,
    /// By row; [`NO_CLASS`] for a row that is never held out.
    pub predicted: Vec<Class>,
    pub auc: f64,
    pub detail: String,
}

impl HeldOutScores {
    pub fn of_fisher(scored: NestedScores, detail: String) -> ProbeResult<Self> {
        Ok(Self {
            auc: scored.pair_aucs.mean().ok_or(SkipReason::TooFewRows)?,
            scores: scored.by_row,
            predicted: scored.predicted,
            detail,
        })
    }

    pub fn of_splits(
        assignment: &Assignment,
        splits: &[SplitRows<'_>],
        scored: &[SplitScores],
    ) -> ProbeResult<Self> {
        let (mut by_row, mut predicted) =
            (vec![0.0; assignment.class.len()], vec![NO_CLASS; assignment.class.len()]);
        for (split, SplitScores { scores, .. }) in splits.iter().zip(scored) {
            for (i, &row) in split.test.iter().enumerate() {
                let score = margin(scores, i, if assignment.classes == 2 { 1 } else { split.class(row) });
                by_row[row] = if score.is_finite() { score } else { 0.0 };
                predicted[row] = argmax(scores.row(i).iter().copied()) as Class;
            }
        }
        let aucs: Vec<_> =
            splits.par_iter().zip(scored).map(|(split, own)| split_aucs(split, &own.scores)).collect();
        let detail = commonest(&Vec::from_iter(scored.iter().map(|own| own.detail.as_str())));
        Ok(Self {
            scores: by_row,
            predicted,
            auc: PairAucs::over_folds(aucs).mean().ok_or(SkipReason::TooFewRows)?,
            detail,
        })
    }

    /// Each held-out row with its true and predicted class.
    pub fn rows<'a>(
        &'a self,
        assignment: &'a Assignment,
    ) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
        let held_out = assignment.used().filter(|&(row, _, _)| self.predicted[row] != NO_CLASS);
        held_out.map(|(row, class, _)| (row, class, usize::from(self.predicted[row])))
    }
}

fn split_aucs(split: &SplitRows<'_>, scores: &Mat<f64>) -> Vec<Option<f64>> {
    let rows = split.test.iter().map(|&row| split.class(row)).enumerate();
    let trained = rows.filter(|&(_, class)| split.counts[class] > 0);
    pair_aucs(split.counts.len(), trained, |row, class| scores[(row, class)])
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
