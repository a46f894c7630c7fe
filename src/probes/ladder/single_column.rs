//! The rule on the best single column, chosen anew in each training set.

use super::{HeldOutScores, ProbeData, ProbeResult, SkipReason, SplitScores};
use crate::linear::argmax;
use crate::probes::column_parts::{ColumnPart, is_vector};
use crate::probes::column_rule::ColumnRule;
use crate::probes::screening::largest;

/// Rules are tried on the strongest columns, as many as make this many cells but within these bounds. Screening
/// favours columns of few values, so it must let a good many through.
const CANDIDATE_CELLS: usize = 200_000;
const LEAST_CANDIDATES: usize = 12;
const MOST_CANDIDATES: usize = 64;

/// The weight of a row's rank beside its interval's log odds: enough to order the rows of one interval, and too
/// little to change its class.
const TIE_BREAK: f64 = 1e-6;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let ProbeData { sample, features, .. } = *data;
    let mut columns: Vec<usize> = (0..features.columns.len()).collect();
    columns.retain(|&column| !features.columns[column].is_empty() && !is_vector(sample, features, column));
    if columns.is_empty() {
        return Err(SkipReason::OnlyVectors.into());
    }
    let candidates = (CANDIDATE_CELLS / sample.x.nrows()).clamp(LEAST_CANDIDATES, MOST_CANDIDATES);
    data.score_splits(|split| {
        let strength = |&column: &usize| {
            data.strengths(split)[features.columns[column].clone()].iter().map(|own| own.max(0.0)).sum()
        };
        let strongest = largest(&Vec::from_iter(columns.iter().map(strength)), candidates);
        let rule_on = |&position: &usize| {
            let parts = ColumnPart::all(sample, features, columns[position], split.folds);
            (ColumnRule::best(&parts, data.assignment, split.folds.train), parts)
        };
        let rules: Vec<_> = strongest.iter().map(rule_on).collect();
        let best = argmax(rules.iter().map(|(rule, _)| rule.merit));
        let (rule, parts) = &rules[best];

        // A few intervals would tie most pairs of rows, and the AUC would say less than the column does. So within
        // an interval, higher values lean towards the classes that lie higher on the whole.
        let (ranks, mut mean_ranks) = (&parts[rule.part].ranks, vec![0.0; split.counts.len()]);
        for &row in &split.train {
            mean_ranks[split.class(row)] += ranks[row] / split.counts[split.class(row)] as f64;
        }

        // One added row keeps the logarithm of an empty bin finite.
        let (one_row, mut scores) = (1.0 / split.train.len() as f64, split.empty_scores());
        for (i, &row) in split.test.iter().enumerate() {
            let shares = rule.shares(rule.bins[row]).enumerate();
            for (class, share) in shares.filter(|&(class, _)| split.counts[class] > 0) {
                scores[(i, class)] = (share / one_row).ln_1p() + TIE_BREAK * mean_ranks[class] * ranks[row];
            }
        }
        Ok(SplitScores { scores, detail: features.column_names[columns[strongest[best]]].clone() })
    })
}
