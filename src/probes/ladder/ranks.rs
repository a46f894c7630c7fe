//! Fisher on ranks, which no long tail or outlier can pull.

use faer::Mat;

use super::{Bench, Classifier, Held, ProbeKind};
use crate::Result;
use crate::probes::bins::Bins;
use crate::probes::engine;

pub struct RankFisher;

impl Classifier for RankFisher {
    fn kind(&self) -> ProbeKind {
        ProbeKind::RankFisher
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let ranks = |bins: &Bins| Mat::from_fn(bench.x.nrows(), bench.x.ncols(), |row, j| bins.rank(row, j));
        engine::transformed(bench, |reference| match bench.assignment.plan.forward_only {
            true => Ok(ranks(&Bins::of(bench.x, reference, bench.task)?)),
            false => Ok(ranks(&bench.bins)),
        })
    }
}
