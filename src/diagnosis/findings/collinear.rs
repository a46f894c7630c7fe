//! `collinear`: a feature is a combination of others, so their weights can be traded against each other.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use super::relations::EXACT;
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{counted, list};

const FORMULAS_SHOWN: usize = 3;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    Ok(combinations(evidence).into_iter().chain(twins(evidence)).collect())
}

fn combinations(evidence: &Evidence<'_>) -> Option<Finding> {
    let (relations, features) = (&evidence.diagnosis.conditioning.relations, evidence.features);
    let any_exact = relations.first()?.r_squared >= EXACT;
    let mut shown: Vec<String> =
        relations.iter().take(FORMULAS_SHOWN).map(|own| own.formula.clone()).collect();
    if relations.len() > FORMULAS_SHOWN {
        shown.push(format!("and {} more", relations.len() - FORMULAS_SHOWN));
    }
    let claim = match (relations.len(), relations.iter().all(|relation| relation.r_squared >= EXACT)) {
        (1, true) => "is a combination of others",
        (1, false) => "is nearly a combination of others",
        (_, true) => "are combinations of others",
        (_, false) => "are, or nearly are, combinations of others",
    };
    let message = format!("{} {claim}: {}.", counted(relations.len(), "feature"), shown.join("; "));

    // Dropping a column of levels for the sake of one of them would lose the rest.
    let has_one_feature = |name: &&String| {
        features
            .column_names
            .iter()
            .zip(features.columns.iter())
            .any(|(own, range)| own == *name && range.len() == 1)
    };
    let mut spare: Vec<String> = Vec::new();
    for relation in relations {
        if !relation.columns.iter().any(|name| spare.contains(name)) {
            spare.extend(relation.columns.iter().find(has_one_feature).cloned());
        }
    }
    let ending = if spare.is_empty() {
        message![", so do not read them one by one."]
    } else {
        message![
            ". To read them, drop ",
            list(&spare, 4),
            " (",
            Setting::Exclude.set_to(spare.join(",")),
            ")."
        ]
    };
    let advice = message!["Their weights can be traded against each other", ending];
    let finding = Finding::note(Code::Collinear, message, advice)
        .warn_if(any_exact)
        .about(relations.iter().flat_map(|relation| &relation.columns));
    Some(finding.with_remedy((!spare.is_empty()).then_some(Remedy::Drop(spare))))
}

fn twins(evidence: &Evidence<'_>) -> Option<Finding> {
    let twins = &evidence.fitted.dataset.twins;
    if twins.is_empty() {
        return None;
    }
    let pairs = list(twins.iter().map(|twin| format!("{} equals {}", twin.dropped, twin.kept)), 2);
    let message =
        format!("Left out {} that another already gives: {pairs}.", counted(twins.len(), "yes/no feature"));
    let advice = "Nothing is lost: the feature that was kept carries the weight of both.";
    Some(
        Finding::note(Code::Collinear, message, advice)
            .about(twins.iter().flat_map(|twin| [&twin.dropped_column, &twin.kept_column])),
    )
}
