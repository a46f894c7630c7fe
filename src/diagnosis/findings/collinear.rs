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
const COLUMNS_NAMED: usize = 6;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    Ok(combinations(evidence)?.into_iter().chain(nested_levels(evidence)).collect())
}

fn combinations(evidence: &Evidence<'_>) -> Result<Option<Finding>> {
    let features = evidence.features;
    let relations: Vec<_> = evidence
        .relations
        .iter()
        .filter(|found| found.among_measurements)
        .map(|found| &found.relation)
        .collect();
    let Some(first) = relations.first() else { return Ok(None) };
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
    for relation in &relations {
        if !relation.columns.iter().any(|name| spare.contains(name)) {
            spare.extend(relation.columns.iter().find(has_one_feature).cloned());
        }
    }
    let finding = Finding::note(
        Code::Collinear,
        message,
        "Their weights can be traded against each other, so do not read them one by one.",
    )
    .in_brief(format!("{} follows from other columns.", first.columns[0]))
    .about(relations.iter().flat_map(|relation| &relation.columns));
    if spare.is_empty() {
        return Ok(Some(finding));
    }
    let remedy = Remedy::Drop(spare.clone());
    let refit = evidence.refit_if_quick(&remedy)?;
    let advice = message![
        format!(
            "The related columns' weights can be traded against each other. To read them, drop {} (",
            list(&spare, 4)
        ),
        Setting::Exclude.set_to(spare.join(",")),
        ")",
        refit.ending()
    ];
    Ok(Some(if refit.loses() {
        finding
    } else {
        Finding { advice, ..finding }.with_measured_remedy(remedy, &refit)
    }))
}

/// Levels that follow from others, as a county does from a town, and 0/1 features that were left out for that reason.
fn nested_levels(evidence: &Evidence<'_>) -> Option<Finding> {
    let relations = evidence.relations.iter().filter(|found| !found.among_measurements);
    let twins =
        evidence.fitted.dataset.twins.iter().flat_map(|twin| [&twin.dropped_column, &twin.kept_column]);
    let advice = "The fit allows for this, so no action is needed. Read these columns' weights together.";
    let finding = Finding::note(Code::Collinear, String::new(), advice)
        .about(relations.flat_map(|found| &found.relation.columns).chain(twins));
    let message = format!(
        "{} overlap: a level or a missing value in one follows from the others.",
        list(&finding.columns, COLUMNS_NAMED)
    );
    (!finding.columns.is_empty()).then(|| Finding { brief: message.clone(), message, ..finding })
}
