//! `wide`: there are more features than the rows can pin down.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::{Remedy, Select};
use crate::text::{count, counted};

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let training = &evidence.fitted.fits.final_fit.training;
    if !training.is_wide() || evidence.diagnosis.spec.pca.is_some() {
        return Ok(Vec::new());
    }
    let message = format!(
        "With {} features and only {}, any labels could be separated in training.",
        count(training.features.len()),
        counted(training.rows(), "row")
    );
    let advice = "Believe only the held-out figures, and treat single weights as unsteady.";
    let finding =
        Finding::warning(Code::Wide, message, advice).in_brief("There are more features than rows.");
    Ok(vec![with_selection(evidence, finding)?])
}

/// Adds the offer to select features, unless they are selected already or that does worse.
pub(super) fn with_selection(evidence: &Evidence<'_>, finding: Finding) -> Result<Finding> {
    let remedy = Remedy::Select(Select::Auto);
    if evidence.diagnosis.spec.select.is_some() {
        return Ok(finding);
    }
    let refit = evidence.refit_if_quick(&remedy)?;
    if refit.loses() {
        return Ok(finding);
    }
    let offer =
        if refit.helps() { " Fewer features do better (" } else { " Fewer features may do as well (" };
    let advice =
        message![finding.advice.clone(), offer, Setting::Select.set_to(Select::Auto), ")", refit.ending()];
    Ok(Finding { advice, ..finding }.with_measured_remedy(remedy, &refit))
}
