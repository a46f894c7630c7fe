//! `dominant`: much of the skill rests on one column.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use super::refit::Refit;
use crate::Result;
use crate::spec::Remedy;
use crate::text::auc;

/// A column is worth a refit when dropping it loses this share of the separation on the training rows.
const LEAST_DROP_LOSS: f64 = 0.4;
/// It dominates when less than this share of the AUC's lead over chance is left without it.
const LEAD_LEFT: f64 = 0.7;
/// A rehearsal on part of the rows is less exact, and so is given some room.
const LEAD_LEFT_IN_PART: f64 = 0.75;
/// Of two columns, one is bound to carry half.
const LEAST_COLUMNS: usize = 3;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let columns = &evidence.diagnosis.column_importance;
    let is_said = evidence.leak().is_some() || evidence.has(Code::Dominant);
    if is_said || columns.len() < LEAST_COLUMNS || !evidence.separates() {
        return Ok(Vec::new());
    }
    let losses = columns.iter().filter_map(|column| Some((&column.name, column.drop_loss?)));
    let heaviest = losses.max_by(|(_, a), (_, b)| a.total_cmp(b));
    let Some((name, _)) =
        heaviest.filter(|&(name, loss)| loss >= LEAST_DROP_LOSS && !evidence.is_in_verdict(name))
    else {
        return Ok(Vec::new());
    };
    let remedy = Remedy::Drop(vec![name.clone()]);
    let may_dominate =
        |refit: &Refit| refit.change().is_none_or(|change| change.lead_left() < LEAD_LEFT_IN_PART);
    let refit = evidence.refit_if(&remedy, may_dominate)?;
    let without = match &refit {
        Refit::Measured(change) if change.lead_left() < LEAD_LEFT => format!("Without it: {change}"),
        Refit::Failed(error) => format!("The fit without it could not be measured: {error}"),
        _ => return Ok(Vec::new()),
    };
    let caveat = refit.change().filter(|change| change.loses_half_the_lead()).map(|change| Caveat {
        brief: None,
        sentence: format!("Most of this rests on {name}: without it the AUC is {}.", auc(change.after.auc)),
    });
    let claim =
        format!("Much of the {} rests on {name}.", if evidence.is_drift() { "change" } else { "skill" });
    let message = format!("{claim} {without}.");
    let advice = match evidence.diagnosis.spec.against {
        Some(_) => "Check whether its units, coding or source have changed.",
        None => "Check that it will be known, and measured the same way, when a prediction is needed.",
    };
    let finding = Finding::note(Code::Dominant, message, advice).in_brief(claim);
    Ok(vec![finding.about([name]).with_measured_remedy(remedy, &refit).in_verdict(caveat)])
}
