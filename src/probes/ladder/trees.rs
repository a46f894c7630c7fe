//! An ensemble of trees: boosted where rows are many enough for it to pay, and otherwise a random forest.

use super::{Bench, Classifier, Guess, Held, ProbeKind, boosting, forest};
use crate::Result;

const MOST_FEATURES: usize = 256;

/// On fewer rows boosting overfits unless it is tuned, and a forest does as well untuned.
const LEAST_BOOSTED_ROWS: usize = 1000;

pub struct Trees;

impl Classifier for Trees {
    fn kind(&self) -> ProbeKind {
        ProbeKind::Trees
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let boost = bench.assignment.rows_used() >= LEAST_BOOSTED_ROWS
            && bench.assignment.classes <= boosting::MOST_CLASSES;
        let held = bench.each_trial(|trial| -> Result<Guess> {
            let features = bench.screened(trial, MOST_FEATURES);
            let columns: Vec<&[u8]> = features.into_iter().map(|feature| bench.bins.codes(feature)).collect();
            if boost {
                boosting::guess(&columns, trial, bench.task)
            } else {
                forest::guess(&columns, trial, bench.task)
            }
        })?;
        Ok(bench.noting_screen(held, MOST_FEATURES))
    }
}
