//! How the scores of many classes are shared among passes over the rows, so that each pass's scores fit in memory.

use std::ops::Range;

use crate::matrix::{Assignment, EXACT_ROWS};
use crate::metrics::{FoldAuc, ScoreTally};

/// Beside the sweep's fits, a fold is scored by its held-out fit and by the final one.
const OWN_FITS: usize = 2;

/// What one pass scores.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct RoundPlan {
    pub folds: Range<usize>,
    /// The first round of a fold also has its own fits.
    pub lambdas: Range<usize>,
}

/// The bytes of scores that the smallest possible rounds take.
pub fn score_bytes(assignment: &Assignment) -> usize {
    (OWN_FITS + 1) * units(assignment).map(|folds| bytes_per_fit(assignment, folds)).max().unwrap_or(0)
}

/// Bins pay once a fold has more rows of a class than there are bins.
pub(super) fn is_binned(assignment: &Assignment) -> bool {
    let every_fold = 0..assignment.counts.len();
    assignment.rows_used() > EXACT_ROWS
        && binned_bytes(assignment, every_fold.len()) < whole_bytes(assignment, every_fold)
}

/// A round takes as many folds as fit at every λ, since each row is then read once. A fold that does not fit by
/// itself takes several rounds.
pub(super) fn plan(assignment: &Assignment, lambdas: usize, memory: usize) -> Vec<RoundPlan> {
    let fits_within = |folds: Range<usize>| memory / bytes_per_fit(assignment, folds).max(1);
    let mut rounds: Vec<RoundPlan> = Vec::new();
    for folds in units(assignment) {
        if let Some(last) = rounds.last_mut()
            && fits_within(last.folds.start..folds.end) >= lambdas + OWN_FITS
        {
            last.folds.end = folds.end;
            continue;
        }
        let most = fits_within(folds.clone());
        let mut own = 0..most.saturating_sub(OWN_FITS).max(1).min(lambdas);
        rounds.push(RoundPlan { folds: folds.clone(), lambdas: own.clone() });
        while own.end < lambdas {
            own = own.end..lambdas.min(own.end + most.max(1));
            rounds.push(RoundPlan { folds: folds.clone(), lambdas: own.clone() });
        }
    }
    rounds
}

/// The folds that must be scored together, because they give one AUC.
fn units(assignment: &Assignment) -> impl Iterator<Item = Range<usize>> {
    let folds = assignment.counts.len();
    let together = if FoldAuc::of(assignment) == FoldAuc::Pooled { folds } else { 1 };
    (0..folds).step_by(together).map(move |first| first..first + together)
}

fn bytes_per_fit(assignment: &Assignment, folds: Range<usize>) -> usize {
    if is_binned(assignment) { binned_bytes(assignment, folds.len()) } else { whole_bytes(assignment, folds) }
}

fn whole_bytes(assignment: &Assignment, folds: Range<usize>) -> usize {
    size_of::<f64>() * (assignment.classes - 1) * assignment.counts[folds].iter().flatten().sum::<usize>()
}

fn binned_bytes(assignment: &Assignment, folds: usize) -> usize {
    2 * ScoreTally::BYTES * assignment.classes * (assignment.classes - 1) * folds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::FoldPlan;

    #[test]
    fn every_fold_meets_every_lambda_once_within_the_memory() {
        let (class, fold) = (0..600).map(|row| (row % 3, (row % 5) as u8)).unzip();
        let assignment =
            Assignment::new(class, fold, 3, FoldPlan { folds: 5, forward_only: false, test_set: false });
        let least = score_bytes(&assignment);
        for (memory, count) in [(least, 40), (8 * least, 5), (15 * least, 3), (100 * least, 1)] {
            let (rounds, mut times) = (plan(&assignment, 20, memory), [[0; 20]; 5]);
            assert_eq!(rounds.len(), count);
            for RoundPlan { folds, lambdas } in rounds {
                let fits = lambdas.len() + if lambdas.start == 0 { OWN_FITS } else { 0 };
                assert!(fits * bytes_per_fit(&assignment, folds.clone()) <= memory);
                for fold in folds {
                    times[fold][lambdas.clone()].iter_mut().for_each(|times| *times += 1);
                }
            }
            assert_eq!(times, [[1; 20]; 5]);
        }
    }
}
