//! `dominant`: much of the skill rests on one column.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use super::refit::Refit;
use crate::Result;
use crate::diagnosis::result::Separability;
use crate::spec::Remedy;

/// A column is worth a refit when dropping it loses this share of the separation on the training rows.
const LEAST_DROP_LOSS: f64 = 0.4;
/// It dominates when less than this share of the AUC's lead over chance is left without it.
const LEAD_LEFT: f64 = 0.7;
/// Of two columns, one is bound to carry half.
const LEAST_COLUMNS: usize = 3;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (columns, verdict) = (&evidence.diagnosis.column_importance, &evidence.diagnosis.verdict);
    if evidence.has(Code::Leak) || columns.len() < LEAST_COLUMNS || verdict.separability < Separability::Weak
    {
        return Ok(Vec::new());
    }
    let losses = columns.iter().filter_map(|column| Some((&column.name, column.drop_loss?)));
    let heaviest = losses.max_by(|(_, a), (_, b)| a.total_cmp(b));
    let Some((name, _)) = heaviest.filter(|&(_, loss)| loss >= LEAST_DROP_LOSS) else {
        return Ok(Vec::new());
    };
    let remedy = Remedy::Drop(vec![name.clone()]);
    let without = match evidence.refit(&remedy)? {
        Refit::Measured(change) if change.after.auc - 0.5 < LEAD_LEFT * (change.before.auc - 0.5) => {
            format!("Without it: {change}")
        }
        Refit::Failed(error) => format!("The fit without it could not be measured: {error}"),
        _ => return Ok(Vec::new()),
    };
    let message = format!("Much of the skill rests on {name}. {without}.");
    let advice = "Check that it will be known, and measured the same way, when a prediction is needed.";
    Ok(vec![Finding::note(Code::Dominant, message, advice).about([name]).with_remedy(remedy)])
}
