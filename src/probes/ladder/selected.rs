//! Fisher on the features that automatic selection keeps.
//!
//! Other probes screen their features, and may win for that alone. This one gets the same gain with a line.

use super::{HeldOutScores, ProbeData, ProbeResult};
use crate::fisher::{FitSettings, Reduction};
use crate::matrix::Assignment;
use crate::probes::discriminant;
use crate::probes::gains::even_rows;
use crate::spec::Select;

/// With fewer features there is too little to leave out.
const LEAST_FEATURES: usize = 20;

/// With this many rows for each feature, idle features cost Fisher's fit less than a point of accuracy.
const AMPLE_ROWS_PER_FEATURE: f64 = 20.0;

/// No screened probe sees more features than this, apart from the ranks. Trying more would take most of the time.
pub const MOST_SELECTED: usize = 256;

/// Whether leaving features out could gain anything.
pub fn may_help(assignment: &Assignment, features: usize, fisher: &FitSettings) -> bool {
    let counts = assignment.class_counts(assignment.training());
    let rows = even_rows(counts.iter().map(|&rows| rows.max(1) as f64));
    features >= LEAST_FEATURES
        && rows < AMPLE_ROWS_PER_FEATURE * features as f64
        && !matches!(fisher.reduction, Reduction::Select(..))
}

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let reduction = Reduction::Select(Select::Auto, data.features.columns.clone());
    discriminant::held_out(
        &data.sample.versioned(),
        &FitSettings { reduction, most_selected: MOST_SELECTED, ..data.fisher.clone() },
        data.task,
    )
}
