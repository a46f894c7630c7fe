//! What the rules for leaks find, and how sure they must be.

use crate::diagnosis::findings::evidence::Evidence;
use crate::metrics::normal_quantile;

/// The chance, over all columns, that what is taken as beyond doubt is luck.
const DOUBT: f64 = 0.05;

/// Encoded columns that give the label away, with a clause that says how.
pub(super) struct Suspect {
    pub columns: Vec<usize>,
    pub claim: String,
    /// The class that it marks, if it gives away only that.
    pub marked_class: Option<usize>,
}

/// The standard errors that put a result beyond doubt, given how many columns were tried.
pub(super) fn errors_beyond_doubt(evidence: &Evidence<'_>) -> f64 {
    -normal_quantile(DOUBT / evidence.features.columns.len() as f64)
}
