//! `time` and `groups` from the other side: the user validates by time or by group, and random folds give more.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use super::refit::is_clearly_lower;
use crate::Result;
use crate::spec::{Folding, Remedy};
use crate::text::auc;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let spec = &evidence.diagnosis.spec;
    let (code, name, rows) = match &spec.folding {
        Folding::Time(name) if spec.test.is_none() => (Code::Time, name, format!("rows later in {name}")),
        Folding::Group(name) if spec.test.is_none() => (Code::Groups, name, format!("new values of {name}")),
        _ => return Ok(Vec::new()),
    };
    let refit = evidence.refit_if_quick(&Remedy::RandomFolds)?;
    let Some(change) = refit.change().filter(|change| is_clearly_lower(&change.before, &change.after)) else {
        return Ok(Vec::new());
    };
    let message = format!(
        "These figures are for {rows}. Folds drawn at random give an AUC of {}.",
        auc(change.after.auc)
    );
    let advice = "The higher figure holds only for rows that are drawn like the training rows themselves.";
    let caveat = Caveat { brief: None, sentence: message.clone() };
    let finding = Finding::note(code, message, advice).in_brief(format!("These figures are for {rows}."));
    Ok(vec![finding.about([name]).with_measured_remedy(Remedy::RandomFolds, &refit).in_verdict(caveat)])
}
