//! The rule on the best single column, chosen anew in each training set.

use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason, SplitScores};
use crate::linear::argmax;
use crate::probes::column_parts::{ColumnPart, is_vector};
use crate::probes::column_rule::ColumnRule;
use crate::probes::screening::largest;

/// Rules are tried on this many columns. Screening orders them nearly as their rules would.
const CANDIDATES: usize = 6;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let ProbeData { sample, features, .. } = *data;
    let mut columns: Vec<usize> = (0..features.columns.len()).collect();
    columns.retain(|&column| !features.columns[column].is_empty() && !is_vector(sample, features, column));
    if columns.is_empty() {
        return Err(SkipReason::OnlyVectors.into());
    }
    data.score_splits(|split| {
        let strength = |&column: &usize| {
            data.strengths(split)[features.columns[column].clone()].iter().map(|own| own.max(0.0)).sum()
        };
        let strongest = largest(&Vec::from_iter(columns.iter().map(strength)), CANDIDATES);
        let rule_on = |&position: &usize| {
            let parts = ColumnPart::all(sample, features, columns[position], split.folds);
            ColumnRule::best(&parts, data.assignment, split.folds.train)
        };
        let rules: Vec<_> = strongest.iter().map(rule_on).collect();
        let best = argmax(rules.iter().map(ColumnRule::leave_one_out_recall));

        // One added row keeps the logarithm of an empty bin finite.
        let (one_row, mut scores) = (1.0 / split.train.len() as f64, split.empty_scores());
        for (i, &row) in split.test.iter().enumerate() {
            let shares = rules[best].shares(rules[best].bins[row]).enumerate();
            for (class, share) in shares.filter(|&(class, _)| split.counts[class] > 0) {
                scores[(i, class)] = (share / one_row).ln_1p();
            }
        }
        Ok(SplitScores { scores, detail: features.column_names[columns[strongest[best]]].clone() })
    })
}
