//! `reversed`: a test set, or the future, ranks well below chance.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::text::auc;

/// Nearer to chance than this, a relation has faded and not turned round.
const WELL_BELOW_CHANCE: f64 = 0.4;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let Some(held_out) = &evidence.diagnosis.held_out else { return Ok(Vec::new()) };
    let (plan, [_, highest]) = (evidence.fitted.assignment().plan, held_out.auc_interval);
    if !(plan.test_set || plan.forward_only) || highest >= 0.5 || held_out.auc >= WELL_BELOW_CHANCE {
        return Ok(Vec::new());
    }
    let claim = format!("The held-out rows rank well below chance (AUC {})", auc(held_out.auc));
    let advice =
        "Check whether their labels are swapped or coded otherwise, or whether the relation has changed.";
    let caveat = Caveat {
        brief: Some("labels swapped?".into()),
        sentence: format!("{claim}, so their labels may be swapped."),
    };
    Ok(vec![
        Finding::warning(Code::Reversed, format!("{claim}."), advice)
            .in_brief("The held-out labels may be swapped.")
            .in_verdict(caveat),
    ])
}
