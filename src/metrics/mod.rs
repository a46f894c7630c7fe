//! AUC, confusion, thresholds and intervals. Does not know which model made a score.

mod auc;
mod binning;
mod confusion;
mod distribution;
mod normal;
mod ranking;
mod threshold;

pub use auc::{PairAucs, auc_interval, exact_auc, pair_aucs, pair_aucs_by, pairs, quick_auc};
pub use binning::{Binning, ScoreTally};
pub use confusion::{Confusion, HeldOut};
pub use distribution::{Distribution, round_for_ties};
pub use normal::{normal_cdf, normal_quantile, wilson_interval};
pub use ranking::{CurvePoint, Ranking};
pub use threshold::Decision;
