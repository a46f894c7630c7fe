//! `confounded`: within the levels of a column the skill is gone, though dropping that column costs nothing.
//!
//! The other columns then track that one, as genes track the batch they were measured in, and not the label.

use foldhash::HashMap;

use super::coded::CodedColumn;
use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::diagnosis::fitted::RowCloseness;
use crate::matrix::FeatureKind;
use crate::metrics::exact_auc;
use crate::spec::Remedy;
use crate::text::auc;

/// Batches, sites and machines are few, and each has several rows.
const MOST_LEVELS: usize = 50;
const ROWS_PER_LEVEL: usize = 8;
/// A feature of more different numbers than this is a count, which may well go with the other measurements.
const MOST_NUMBERS: usize = 12;
/// To account for the skill, a column must explain this share of the label, and by this many standard errors.
const LEAST_EXPLAINED: f64 = 0.05;
const LEAST_ERRORS: f64 = 4.0;
const MOST_TRIED: usize = 3;
/// Each class is ranked against the rest, which takes too long past this many.
const MOST_CLASSES: usize = 20;
/// The skill is gone when this share of the AUC's lead over chance is left within levels. Up to the second share
/// is allowed if that could be chance.
const LEAD_LEFT: f64 = 0.25;
const LEAD_LEFT_BY_CHANCE: f64 = 0.5;
/// The fall must be this many standard errors, and so must a lead that is taken for real.
const CLEAR_ERRORS: f64 = 2.0;
/// Dropping the column costs nothing if this share of the lead remains.
const LEAD_KEPT: f64 = 0.85;
/// A batch shows in many measurements: this many have half the lead each. One or two are the column in other words.
const LEAST_TRACKERS: usize = 5;

/// An AUC over the pairs of rows that share a stratum, each class against the rest.
struct StratifiedAuc {
    lead: f64,
    /// Its standard error, if the true lead is 0.
    error: f64,
}

fn could_be_a_batch(evidence: &Evidence<'_>, coded: &CodedColumn) -> bool {
    let is_measured =
        coded.encoded.is_some_and(|own| evidence.feature_of(own, FeatureKind::Continuous).is_some());
    let most = if is_measured && !evidence.is_date(coded.column) { MOST_NUMBERS } else { MOST_LEVELS };
    coded.values <= most.min(evidence.sample.rows.len() / ROWS_PER_LEVEL)
        && !evidence.is_leak(evidence.table_name(coded.column))
}

/// There is skill to account for, enough measurements to track a batch, and a column that could be one.
pub(super) fn applies(evidence: &Evidence<'_>) -> bool {
    let measurements = evidence.features.all.iter().filter(|own| own.kind != FeatureKind::Indicator);
    evidence.class_rows.len() <= MOST_CLASSES
        && evidence.separates()
        && !evidence.is_drift()
        && measurements.count() >= LEAST_TRACKERS
        && evidence.coded.iter().any(|own| could_be_a_batch(evidence, own))
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let is_candidate = |own: &&CodedColumn| {
        own.association.explained >= LEAST_EXPLAINED
            && own.association.errors >= LEAST_ERRORS
            && could_be_a_batch(evidence, own)
    };
    let mut candidates: Vec<&CodedColumn> = evidence.coded.iter().filter(is_candidate).collect();
    if candidates.is_empty() || !applies(evidence) {
        return Ok(Vec::new());
    }
    candidates.sort_by(|a, b| b.association.explained.total_cmp(&a.association.explained));
    let held_out = evidence.fitted.held_closeness()?;
    let overall = stratified_auc(evidence, &held_out, |_| 0).lead;
    for coded in candidates
        .into_iter()
        .take(MOST_TRIED)
        .filter(|own| trackers(evidence, own, overall) >= LEAST_TRACKERS)
    {
        let level_of: HashMap<usize, u64> =
            coded.rows().iter().map(|row| (evidence.sample.rows[row.position as usize], row.value)).collect();
        let StratifiedAuc { lead, error } = stratified_auc(evidence, &held_out, |row| level_of[&row]);
        let allowed = if lead < CLEAR_ERRORS * error { LEAD_LEFT_BY_CHANCE } else { LEAD_LEFT };
        if lead <= allowed * overall
            && overall - lead >= CLEAR_ERRORS * error
            && is_dispensable(evidence, coded)?
        {
            return Ok(vec![finding(evidence.table_name(coded.column), 0.5 + lead)]);
        }
    }
    Ok(Vec::new())
}

fn finding(name: &str, within: f64) -> Finding {
    let claim = format!("within each {name} the AUC is only {}", auc(within));
    let message = format!("The columns tell the levels of {name} apart, and not the classes: {claim}.");
    let advice = format!(
        "If {name} is a batch, a site or a machine, the result may be an artefact of it. Dropping it does not help, \
         since the other columns carry it. Believe the figure within levels, and collect every class in every {name}."
    );
    let caveat = Caveat {
        brief: Some(format!("confounded by {name}")),
        sentence: format!("But {claim}, so the columns may track {name} and not the label."),
    };
    let finding = Finding::warning(Code::Confounded, message, advice)
        .in_brief(format!("The skill is gone within each {name}."));
    finding.about([name]).in_verdict(caveat)
}

/// How many measurements of other columns have half of `lead` by themselves.
fn trackers(evidence: &Evidence<'_>, coded: &CodedColumn, lead: f64) -> usize {
    let features = evidence.features;
    let tracks = |&feature: &usize| {
        features.kind(feature) != FeatureKind::Indicator
            && Some(features.column_of(feature)) != coded.encoded
            && evidence.shapes[feature].auc - 0.5 >= lead / 2.0
    };
    (0..features.all.len()).filter(tracks).count()
}

fn is_dispensable(evidence: &Evidence<'_>, coded: &CodedColumn) -> Result<bool> {
    let Some(column) = coded.encoded else { return Ok(true) };
    let remedy = Remedy::Drop(vec![evidence.name(column).into()]);
    let refit = evidence.rehearse(&remedy)?.map_or_else(|| evidence.refit(&remedy), Ok)?;
    Ok(refit.change().is_none_or(|change| change.lead_left() >= LEAD_KEPT))
}

/// Strata weigh as in van Elteren's test: by their pairs, over their rows.
fn stratified_auc(
    evidence: &Evidence<'_>,
    held_out: &[RowCloseness],
    stratum: impl Fn(usize) -> u64,
) -> StratifiedAuc {
    let mut rows: Vec<(u64, &RowCloseness)> = held_out.iter().map(|own| (stratum(own.row), own)).collect();
    rows.sort_by_key(|&(stratum, _)| stratum);
    let classes = evidence.class_rows.len();
    let (mut lead, mut weight) = (0.0, 0.0);
    for rows in rows.chunk_by(|(a, _), (b, _)| a == b) {
        for class in 0..classes {
            let (mut own, mut rest) = (Vec::new(), Vec::new());
            for (_, row) in rows {
                let rival = (0..classes)
                    .filter(|&other| other != class)
                    .map(|other| row.closeness[other])
                    .fold(f64::MIN, f64::max);
                if row.class == class { &mut own } else { &mut rest }.push(row.closeness[class] - rival);
            }
            let share = (own.len() * rest.len()) as f64 / (rows.len() + 1) as f64;
            if share > 0.0 {
                lead += share * (exact_auc(&mut rest, &mut own) - 0.5);
                weight += share;
            }
        }
    }
    // Each pair of rows was counted for both of its classes.
    StratifiedAuc { lead: lead / weight, error: (evidence.rows_per_unit() / (12.0 * weight / 2.0)).sqrt() }
}
