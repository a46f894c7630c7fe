//! `discrete`: most features are 0/1 or small counts, which other models may suit better.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::matrix::FeatureKind;
use crate::text::count;

/// Past this share of discrete features, the classes are far from the Gaussian clouds that Fisher assumes.
const LEAST_SHARE: f64 = 2.0 / 3.0;
/// With fewer features the reader sees this at a glance.
const LEAST_FEATURES: usize = 3;
/// Whole numbers that tie more often than this take about six values or fewer.
const SMALL_COUNT_TIES: f64 = 0.15;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (fitted, features) = (evidence.fitted, evidence.features);
    let is_discrete = |&&feature: &&usize| match features.kind(feature) {
        FeatureKind::Indicator => !evidence.is_date(fitted.dataset.columns()[features.column_of(feature)]),
        FeatureKind::Opaque => false,
        FeatureKind::Continuous => {
            let column = &fitted.table().columns[fitted.dataset.columns()[features.column_of(feature)]];
            column.profile.whole && evidence.shapes[feature].tie_chance > SMALL_COUNT_TIES
        }
    };
    let kept = &fitted.path().features;
    let discrete = kept.iter().filter(is_discrete).count();
    if kept.len() < LEAST_FEATURES || discrete as f64 / kept.len() as f64 <= LEAST_SHARE {
        return Ok(Vec::new());
    }
    let message = format!(
        "{} of the {} features are 0/1 or small counts, which are far from Gaussian.",
        count(discrete),
        count(kept.len())
    );
    let advice = "Take Fisher as a first look: logistic regression or trees often suit such columns better.";
    Ok(vec![Finding::note(Code::Discrete, message, advice)])
}
