//! Fisher on ranks, which no long tail or outlier can pull.

use super::{HeldOutScores, ProbeData, ProbeResult};
use crate::probes::bins::Binned;
use crate::probes::discriminant::{self, ComputedRows};

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let (assignment, features) = (data.assignment, data.width());
    if data.is_in_time_order() {
        return data.score_splits(|split| {
            let bins: Vec<_> =
                (0..features).map(|j| Binned::of(data.values(split, j), &split.train)).collect();
            discriminant::score_split(features, |j| ranks(&bins[j]), split, data.task)
        });
    }
    let column = |stored: usize| ranks(&data.bins[stored]);
    let rows = ComputedRows { assignment, features, versions: &data.sample.versions, column };
    discriminant::held_out(&rows, &discriminant::decades(), data.task)
}

fn ranks(binned: &Binned) -> impl Fn(usize) -> f64 {
    |row| binned.rank(row)
}
