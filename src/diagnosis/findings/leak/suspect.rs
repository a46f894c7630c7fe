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

/// The standard errors that put a result on an encoded column beyond doubt, given how many like it were tried.
/// The few text columns of a sample sheet are not drowned by the thousands of genes beside them.
pub(super) fn errors_beyond_doubt(evidence: &Evidence<'_>, column: usize) -> f64 {
    let rivals =
        if evidence.is_text(column) { evidence.text_columns } else { evidence.features.columns.len() };
    -normal_quantile(DOUBT / rivals as f64)
}
