//! `wide`: there are more features than the rows can pin down.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::matrix::FeatureKind;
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
    let finding = Finding::note(Code::Wide, message, advice).in_brief("There are more features than rows.");
    Ok(vec![with_selection(evidence, finding)?])
}

/// Offers to select features if that does at least as well, and makes the finding a warning if it does clearly better.
pub(super) fn with_selection(evidence: &Evidence<'_>, finding: Finding) -> Result<Finding> {
    // The elements of a vector share its meaning, so none of them is worth having alone.
    let features = &evidence.features.all;
    let is_mostly_vectors =
        2 * features.iter().filter(|own| own.kind == FeatureKind::Opaque).count() > features.len();
    if evidence.diagnosis.spec.select.is_some() || is_mostly_vectors {
        return Ok(finding);
    }
    let remedy = Remedy::Select(Select::Auto);
    let refit = evidence.refit_if_quick(&remedy)?;
    if !refit.change().is_some_and(|change| change.gain >= 0.0 && change.beats_chance()) {
        return Ok(finding);
    }
    let offer = if refit.helps() { " Fewer features do better (" } else { " Fewer features do as well (" };
    let advice =
        message![finding.advice.clone(), offer, Setting::Select.set_to(Select::Auto), ")", refit.ending()];
    Ok(Finding { advice, ..finding }.warn_if(refit.helps()).with_measured_remedy(remedy, &refit))
}
