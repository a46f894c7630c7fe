//! The fold plan, AUC, metrics, thresholds and intervals. Does not know which model made a score.

mod auc;
mod binning;
mod confusion;
mod distribution;
mod folds;
mod normal;
mod plan;
mod ranking;
mod threshold;

pub use auc::{PairAreas, auc_interval, exact_auc, pairs, quick_auc};
pub use binning::{Binning, Tally};
pub use confusion::{Confusion, HeldOut};
pub use distribution::Distribution;
pub use folds::{by_group, by_time, stratified, stratified_sample};
pub use normal::{normal_cdf, normal_quantile, wilson_interval};
pub use plan::{Class, Fold, FoldSet, Layout, NO_CLASS, Plan, Split};
pub use ranking::{CurvePoint, Ranking};
pub use threshold::Decision;

/// Up to this many rows, scores are kept whole and no stage samples.
pub const EXACT_ROWS: usize = 20_000;

/// A score with ties judged at 1e-9.
#[inline]
pub fn settled(score: f64) -> f64 {
    (score * 1e9).round_ties_even() / 1e9 + 0.0
}

/// How many of `rows` rows fall into each of `bins` bins; a row whose bin lies past those is not counted.
pub fn count_rows(rows: usize, bins: usize, bin_of: impl Fn(usize) -> usize + Sync) -> Vec<usize> {
    use rayon::prelude::*;

    let share = rows.div_ceil(rayon::current_num_threads()).max(1 << 16);
    let of_share = |first: usize| {
        let mut counts = vec![0; bins + 1];
        (first..rows.min(first + share)).for_each(|row| counts[bin_of(row).min(bins)] += 1);
        counts.pop();
        counts
    };
    let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    (0..rows.max(1)).into_par_iter().step_by(share).map(of_share).reduce_with(add).unwrap_or_default()
}
