//! A caveat without a finding: a simple rule on one column beats the whole fit.

use super::evidence::Evidence;
use super::finding::Caveat;
use crate::text::percent;

/// A smaller lead in balanced accuracy is not worth a sentence in the verdict.
const LEAST_LEAD: f64 = 0.03;
/// The lead must be this many standard errors, even among few columns.
const LEAST_ERRORS: f64 = 2.0;

pub(super) fn caveat(evidence: &Evidence<'_>) -> Option<Caveat> {
    let best = evidence
        .rules
        .first()
        .filter(|best| evidence.leak().is_none() && !evidence.is_in_verdict(evidence.name(best.column)))?;
    let (alone, whole) = (&best.confusion, &evidence.diagnosis.held_out.as_ref()?.confusion);
    let chance = 1.0 / whole.present().count() as f64;
    // Another metric or other priors give up balanced accuracy on purpose, so take the fit at its best.
    let by_rule = evidence.fitted.scores.rules.iter().map(|rule| rule.confusion.balanced_accuracy());
    let lead = alone.balanced_accuracy() - by_rule.fold(whole.balanced_accuracy().max(chance), f64::max);
    // The best of m columns is about √(2 ln m) standard errors too good.
    let errors = (2.0 * (evidence.features.columns.len() as f64).ln()).sqrt().max(LEAST_ERRORS);
    let noise = errors * evidence.standard_error(alone).hypot(evidence.standard_error(whole));
    let (name, score) = (evidence.name(best.column), percent(alone.balanced_accuracy()));
    (lead >= noise.max(LEAST_LEAD)).then(|| Caveat {
        brief: Some(format!("{name} alone: {score}")),
        sentence: format!(
            "A simple rule on {name} alone beats the whole fit, with {score} balanced accuracy."
        ),
    })
}
