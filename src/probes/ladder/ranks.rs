//! Fisher on ranks, which no long tail or outlier can pull.

use super::{HeldOutScores, ProbeData, ProbeResult};
use crate::probes::LARGEST_QUICK_FIT;
use crate::probes::bins::Binned;
use crate::probes::discriminant::{self, ComputedRows};

/// What is kept of a table that is too tall and broad for a quick fit.
const SCREENED: usize = 512;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let (assignment, features) = (data.assignment, data.width());
    let most = if features.min(assignment.rows_used()) > LARGEST_QUICK_FIT { SCREENED } else { features };
    if most < features || data.is_in_time_order() {
        let held_out = data.score_splits(|split| {
            let inputs = data.screened(split, most);
            let features = inputs.features.iter().map(|&feature| data.values(split, feature));
            let axes = (0..inputs.axes).map(|axis| data.fisher_axes[split.folds.test].col_as_slice(axis));
            let bins: Vec<_> = features.chain(axes).map(|values| Binned::of(values, &split.train)).collect();
            discriminant::score_split(bins.len(), |j| ranks(&bins[j]), split, data.task)
        })?;
        return Ok(data.note_screening(held_out, most));
    }
    let column = |stored: usize| ranks(&data.bins[stored]);
    let rows = ComputedRows { assignment, features, versions: &data.sample.versions, column };
    discriminant::held_out(&rows, &discriminant::decades(), data.task)
}

fn ranks(binned: &Binned) -> impl Fn(usize) -> f64 {
    |row| binned.rank(row)
}
