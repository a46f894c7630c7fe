//! AUC, confusion, thresholds and intervals. Does not know which model made a score.

mod auc;
mod binning;
mod calibration;
mod confusion;
mod distribution;
mod log_odds_curve;
mod normal;
mod ranking;
mod significance;
mod threshold;

pub use auc::{
    FoldAuc, PairAucs, exact_auc, pair_aucs, pair_aucs_by, pair_position, pairs, pairs_by_tile, quick_auc,
};
pub use binning::{Binning, ScoreTally};
pub use calibration::{Calibration, CalibrationBin, ScoredCase};
pub use confusion::{Confusion, HeldOut};
pub use distribution::{Distribution, round_for_ties, sort};
pub use normal::{normal_cdf, normal_quantile, wilson_interval};
pub use ranking::{CurvePoint, Ranking, Tenth};
pub use significance::{PairedDifference, false_discovery_rates, paired_difference, paired_mean};
pub use threshold::Decision;
