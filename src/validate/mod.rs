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
