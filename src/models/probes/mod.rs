//! The ladder of probes, a file each.

mod ranks;

use super::bench::Bench;
use super::held::Held;
use super::result::ProbeKind;
use crate::{Result, fisher};

pub trait Classifier: Sync {
    fn kind(&self) -> ProbeKind;

    /// A prediction for each held-out row, from a model, settings and threshold that never saw its label.
    fn held_out(&self, bench: &Bench<'_>) -> Result<Held>;
}

/// The probes that suit this many classes, simplest first.
pub fn ladder(_classes: usize, _fisher: &fisher::Settings) -> Vec<Box<dyn Classifier>> {
    vec![Box::new(ranks::RankFisher)]
}
