//! Fisher on ranks, which no long tail or outlier can pull.

use faer::Mat;

use super::{HeldOutScores, ProbeData, ProbeResult};
use crate::probes::bins::Bins;
use crate::probes::discriminant;

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let ranks = |bins: &Bins| Mat::from_fn(data.x.nrows(), data.x.ncols(), |row, j| bins.rank(row, j));
    discriminant::transformed(data, |reference| match data.assignment.plan.forward_only {
        true => Ok(ranks(&Bins::of(data.x, reference, data.task)?)),
        false => Ok(ranks(&data.bins)),
    })
}
