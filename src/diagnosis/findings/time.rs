//! `time`: training on the past of a date column gives clearly lower figures than folds drawn at random.
//!
//! Only the user knows whether the model is meant for the future, so the verdict gives both figures.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::dataset::Role;
use crate::linear::{dot, unit};
use crate::matrix::FeatureKind;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::auc;

/// Each try is a whole fit. The date of the event mostly comes before other dates in a table.
const MOST_DATES: usize = 2;
/// Of two dates with a higher correlation, only the first is tried.
const SAME_ORDER: f64 = 0.95;
/// A date that more than this share of the rows lack does not order the table.
const MOST_MISSING: f64 = 0.05;
/// The first period has a sixth of the rows. With fewer of a class than this, its fit is poor for that reason alone.
const LEAST_ROWS: usize = 100;

/// The date columns to try.
pub(super) fn dates<'a>(evidence: &Evidence<'a>) -> Vec<&'a str> {
    let (table, classes) = (evidence.fitted.table(), &evidence.diagnosis.data.classes);
    if !evidence.is_validated_by_default()
        || classes.iter().filter(|class| class.count >= LEAST_ROWS).count() < 2
    {
        return Vec::new();
    }
    let orders_rows = |&column: &usize| {
        let (own, state) = (&table.columns[column], evidence.fitted.states[column]);
        evidence.is_date(column)
            && matches!(state.role, Role::Feature | Role::Off)
            && state.starts_off.is_none()
            && own.profile.missing as f64 <= MOST_MISSING * table.rows() as f64
    };
    let mut dates: Vec<usize> = (0..table.columns.len()).filter(orders_rows).collect();
    dates.dedup_by(|later, earlier| go_together(evidence, *earlier, *later));
    dates.into_iter().take(MOST_DATES).map(|column| evidence.table_name(column)).collect()
}

/// Whether two dates put the rows in much the same order, as those of an order and of its delivery do.
fn go_together(evidence: &Evidence<'_>, first: usize, second: usize) -> bool {
    let trend = |column: usize| {
        let encoded = evidence.fitted.dataset.columns().binary_search(&column).ok()?;
        let values = evidence.sample.x.col_as_slice(evidence.feature_of(encoded, FeatureKind::Continuous)?);
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Some(unit(values.iter().map(|value| value - mean).collect()))
    };
    trend(first).zip(trend(second)).is_some_and(|(a, b)| dot(&a, &b) > SAME_ORDER)
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let Some((name, refit)) = evidence.first_that_lowers(dates(evidence), Remedy::Time)? else {
        return Ok(Vec::new());
    };
    let Some(change) = refit.change() else { return Ok(Vec::new()) };

    let claim =
        format!("trained only on the past of {name}, the fit reaches an AUC of {}", auc(change.after.auc));
    let message = format!("The figures do not last into the future: {claim}.");
    let advice = message![
        "If the model is meant for later rows, validate in time order (",
        Setting::Time.set_to(name),
        ")",
        refit.ending()
    ];
    let is_serious = change.is_far_lower();
    let brief = is_serious.then(|| format!("future: AUC {}", auc(change.after.auc)));
    let sentence =
        format!("Trained only on the past of {name}, the fit reaches an AUC of {}.", auc(change.after.auc));
    let finding = Finding::note(Code::Time, message, advice)
        .warn_if(is_serious)
        .in_brief(format!("Later rows by {name} are harder to judge."));
    let finding = finding.about([name]).with_measured_remedy(Remedy::Time(name.into()), &refit);
    Ok(vec![finding.in_verdict(Caveat { brief, sentence })])
}
