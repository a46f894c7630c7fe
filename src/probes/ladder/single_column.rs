//! The rule on the best single column, chosen anew in each training set.

use super::{HeldOutScores, ProbeData, ProbeResult, SplitScores};
use crate::linear::argmax;
use crate::probes::column_rule::SortedColumn;

/// Rules are tried on this many columns. Screening orders them nearly as their rules would.
const CANDIDATES: usize = 6;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    data.score_splits(|split| {
        let columns = data.strongest_columns(split, CANDIDATES);
        let rule_on =
            |&column: &usize| SortedColumn::of(data.sample, data.features, column).rule(split.folds.train);
        let rules: Vec<_> = columns.iter().map(rule_on).collect();
        let best = argmax(rules.iter().map(|rule| rule.leave_one_out_recall()));

        // One added row keeps the logarithm of an empty bin finite.
        let (one_row, mut scores) = (1.0 / split.train.len() as f64, split.empty_scores());
        for (i, &row) in split.test.iter().enumerate() {
            let shares = rules[best].shares(rules[best].bins[row]).enumerate();
            for (class, share) in shares.filter(|&(class, _)| split.counts[class] > 0) {
                scores[(i, class)] = (share + one_row).ln();
            }
        }
        Ok(SplitScores { scores, detail: data.features.column_names[columns[best]].clone() })
    })
}
