//! Values that hide a column's signal: a code that stands for a gap, a few stray cells, a long tail.

use super::sentinels::sentinels;
use super::strays::{far_strays, plain_strays};
use super::tails::skewed;
use super::{Evidence, Finding, Trial};
use crate::Result;

/// The most columns that one kind of finding names or tries.
pub(super) const MOST_COLUMNS: usize = 6;
/// A remedy that gains this much belongs in the verdict.
const GRAVE_GAIN: f64 = 0.04;

/// An encoded column of numbers as they were read.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub column: usize,
    pub feature: usize,
    pub mean: f64,
}

impl Plain {
    /// Its values in the sample, NaN for a gap, which the encoder has made exactly 0.
    pub fn values<'a>(self, evidence: &Evidence<'a>) -> impl Iterator<Item = f64> + 'a {
        let has_gaps = evidence.fitted.dataset.facts(self.column).missing > 0;
        evidence
            .sample
            .x
            .col_as_slice(self.feature)
            .iter()
            .map(move |&x| if has_gaps && x == 0.0 { f64::NAN } else { x + self.mean })
    }
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let dataset = &evidence.fitted.dataset;
    let plain = (0..dataset.columns().len()).filter(|&column| dataset.facts(column).as_read).map(|column| {
        let feature = dataset.features.columns[column].start;
        Plain { column, feature, mean: dataset.features.all[feature].centre }
    });
    // What one finding explains is not put down to the next.
    let (mut columns, mut findings): (Vec<Plain>, Vec<Finding>) = (plain.collect(), Vec::new());
    for check in [sentinels, plain_strays, skewed, far_strays] {
        findings.extend(check(evidence, &columns)?);
        columns.retain(|own| {
            !findings
                .iter()
                .any(|finding| finding.columns.iter().any(|name| name == evidence.name(own.column)))
        });
    }
    Ok(findings)
}

pub(super) fn noted_if_grave(finding: Finding, trial: &Trial, brief: String, cause: String) -> Finding {
    if trial.gain() < GRAVE_GAIN {
        finding
    } else {
        finding.in_verdict(brief, format!("{cause} ({}).", trial.figures()))
    }
}
