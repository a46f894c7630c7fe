//! An ensemble of trees: boosted where rows are many enough for it to pay, and otherwise a random forest.

use super::{HeldOutScores, ProbeData, ProbeResult, boosting, forest};

/// A few dozen trees cannot look at more features than this often enough to use them.
const MOST_FEATURES: usize = 256;

/// On fewer rows boosting overfits unless it is tuned, and a forest does as well untuned.
const LEAST_BOOSTED_ROWS: usize = 1000;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let boost = data.assignment.rows_used() >= LEAST_BOOSTED_ROWS
        && data.assignment.classes <= boosting::MOST_CLASSES;
    let held_out = data.score_splits(|split| {
        let features = data.screened(split, MOST_FEATURES);
        let columns: Vec<&[u8]> = features.into_iter().map(|feature| data.bins.codes(feature)).collect();
        if boost {
            boosting::score_split(&columns, split, data.task)
        } else {
            forest::score_split(&columns, split, data.task)
        }
    })?;
    Ok(data.note_screening(held_out, MOST_FEATURES))
}
