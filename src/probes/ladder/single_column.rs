//! The best single column, chosen anew in each training set.

use std::ops::Range;

use faer::Mat;

use super::{Bench, Classifier, Guess, Held, ProbeKind, Trial};
use crate::Result;
use crate::linear::argmax;
use crate::probes::engine;

pub struct SingleColumn;

impl Classifier for SingleColumn {
    fn kind(&self) -> ProbeKind {
        ProbeKind::SingleColumn
    }

    /// Fisher on one column's ranks is a cut on a number, or a choice among the levels of a text.
    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let columns = &bench.features.columns;
        bench.each_trial(|trial| {
            let classes = trial.by_class(trial.train.iter().copied());
            let best =
                argmax(columns.iter().map(|features| strength(bench, trial, &classes, features.clone())));
            let features = &columns[best];
            let ranks = Mat::from_fn(bench.x.nrows(), features.len(), |row, j| {
                bench.bins.rank(row, features.start + j)
            });
            let detail = bench.features.column_names[best].clone();
            Ok(Guess { detail, ..engine::guess(&ranks, trial, bench.task)? })
        })
    }
}

/// The share of the ranks' variance that lies between the classes, each class counting alike, less what chance
/// would put there; summed over the column's features.
fn strength(bench: &Bench<'_>, trial: &Trial<'_>, classes: &[Vec<usize>], features: Range<usize>) -> f64 {
    let known = trial.known().count() as f64;
    let chance =
        trial.known().map(|k| 1.0 / trial.counts[k] as f64).sum::<f64>() * (known - 1.0) / known.powi(2);
    let share = |feature: usize| {
        let (mut mean, mut square_of_means, mut square) = (0.0, 0.0, 0.0);
        for rows in trial.known().map(|class| &classes[class]) {
            let ranks = rows.iter().map(|&row| bench.bins.rank(row, feature));
            let (sum, squares) =
                ranks.fold((0.0, 0.0), |(sum, squares), rank| (sum + rank, squares + rank * rank));
            let size = rows.len() as f64;
            mean += sum / size / known;
            square_of_means += (sum / size).powi(2) / known;
            square += squares / size / known;
        }
        (square_of_means - mean * mean) / (square - mean * mean).max(1e-9) - chance
    };
    features.map(share).reduce(|sum, share| sum + share).unwrap_or(f64::NEG_INFINITY)
}
