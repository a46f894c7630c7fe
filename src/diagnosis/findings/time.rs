//! `time`: training on the past of a date column gives clearly lower figures than folds drawn at random.
//!
//! Only the user knows whether the model is meant for the future, so the verdict gives both figures.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::dataset::Role;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::auc;

/// Each try is a whole fit. The date of the event mostly comes before other dates in a table.
const MOST_DATES: usize = 2;
/// A date that more than this share of the rows lack does not order the table.
const MOST_MISSING: f64 = 0.05;
/// The first period has a sixth of the rows. With fewer of a class than this, its fit is poor for that reason alone.
const LEAST_ROWS: usize = 100;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (table, classes) = (evidence.fitted.table(), &evidence.diagnosis.data.classes);
    if !evidence.is_validated_by_default()
        || classes.iter().filter(|class| class.count >= LEAST_ROWS).count() < 2
    {
        return Ok(Vec::new());
    }
    let orders_rows = |&column: &usize| {
        let (own, role) = (&table.columns[column], evidence.fitted.states[column].role);
        evidence.is_date(column)
            && matches!(role, Role::Feature | Role::Off)
            && own.profile.missing as f64 <= MOST_MISSING * table.rows() as f64
            && !evidence.is_leak(&own.name)
    };
    let names = (0..table.columns.len())
        .filter(orders_rows)
        .take(MOST_DATES)
        .map(|column| evidence.table_name(column));
    let Some((name, refit)) = evidence.first_that_lowers(names.collect(), Remedy::Time)? else {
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
    let is_serious = change.loses_half_the_lead();
    let brief = is_serious.then(|| format!("future: AUC {}", auc(change.after.auc)));
    let finding = Finding::note(Code::Time, message, advice)
        .warn_if(is_serious)
        .in_brief(format!("Later rows by {name} are harder to judge."));
    let finding = finding.about([name]).with_measured_remedy(Remedy::Time(name.into()), &refit);
    Ok(vec![finding.in_verdict(Caveat { brief, sentence: format!("But {claim}.") })])
}
