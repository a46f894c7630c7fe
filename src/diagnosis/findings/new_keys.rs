//! `groups`: a key of mixed classes repeats, and the figures are clearly lower for values that training never saw.
//!
//! Only the user knows whether the same sellers or patients will come again, so the verdict gives both figures.

use super::coded::CodedColumn;
use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::dataset::is_named_like_a_subject;
use crate::matrix::FeatureKind;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::table::Kind;
use crate::text::auc;

/// New values are to be expected of a column with more values than this, or of one that is named like a subject.
const MANY_VALUES: usize = 50;
const LEAST_SUBJECTS: usize = 10;
/// A key can only be learned by heart if it explains this share of the label, and by this many standard errors.
const LEAST_EXPLAINED: f64 = 0.03;
const LEAST_ERRORS: f64 = 4.0;
/// If one value, or being missing, has more of the rows than this, holding it out tests something else.
const LARGEST_SHARE: f64 = 0.4;
/// Each try is a whole fit.
const MOST_KEYS: usize = 2;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    if !evidence.is_validated_by_default() || evidence.fitted.dataset.cohort.held_out_subjects().is_some() {
        return Ok(Vec::new());
    }
    let mut keys: Vec<&CodedColumn> = evidence.coded.iter().filter(|own| is_a_key(evidence, own)).collect();
    keys.sort_by(|a, b| b.association.explained.total_cmp(&a.association.explained));
    let names = keys.iter().take(MOST_KEYS).map(|own| evidence.table_name(own.column)).collect();
    let Some((name, refit)) = evidence.first_that_lowers(names, Remedy::Group)? else {
        return Ok(Vec::new());
    };
    let Some(change) = refit.change() else { return Ok(Vec::new()) };

    let claim = format!("for values of {name} that training never saw, the AUC is {}", auc(change.after.auc));
    let message = format!("The values of {name} repeat, and the figures lean on that: {claim}.");
    let advice = message![
        "If the same ones will come again, the figures stand. To judge new ones, hold each out whole (",
        Setting::Group.set_to(name),
        ")",
        refit.ending()
    ];
    // New customers are bound to come, but a column of districts may well be complete.
    let is_serious = change.is_far_lower() && (is_named_like_a_subject(name) || change.loses_half_the_lead());
    let brief = is_serious.then(|| format!("new {name}: AUC {}", auc(change.after.auc)));
    let sentence =
        format!("For values of {name} that training never saw, the AUC is {}.", auc(change.after.auc));
    let finding = Finding::note(Code::Groups, message, advice)
        .warn_if(is_serious)
        .in_brief(format!("A new {name} is harder to judge."));
    let finding = finding.about([name]).with_measured_remedy(Remedy::Group(name.into()), &refit);
    Ok(vec![finding.in_verdict(Caveat { brief, sentence })])
}

/// Whether a column that is named like a subject repeats, whatever that does to the figures.
pub(super) fn has_named_subjects(evidence: &Evidence<'_>) -> bool {
    let mut named =
        evidence.coded.iter().filter(|own| is_named_like_a_subject(evidence.table_name(own.column)));
    named.any(|own| (LEAST_SUBJECTS..own.rows().len()).contains(&own.values))
}

fn is_a_key(evidence: &Evidence<'_>, coded: &CodedColumn) -> bool {
    let column = &evidence.fitted.table().columns[coded.column];
    let is_measured =
        coded.encoded.is_some_and(|own| evidence.feature_of(own, FeatureKind::Continuous).is_some());
    let is_code = column.kind == Kind::Text || (column.profile.whole && !is_measured);
    let may_be_new = if is_named_like_a_subject(&column.name) {
        coded.values >= LEAST_SUBJECTS
    } else {
        is_code && coded.values > MANY_VALUES
    };
    may_be_new
        && !evidence.is_date(coded.column)
        && !coded.encoded.is_some_and(|own| evidence.is_compound(own))
        && coded.groups().all(|rows| rows.len() as f64 <= LARGEST_SHARE * coded.rows().len() as f64)
        && coded.association.explained >= LEAST_EXPLAINED
        && coded.association.errors >= LEAST_ERRORS
}
