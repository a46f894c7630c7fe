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
    let advice = message![
        "Believe only the held-out figures, and treat single weights as unsteady. A few selected columns may do as well (",
        Setting::Select.set_to(Select::Auto),
        ")."
    ];
    Ok(vec![Finding::warning(Code::Wide, message, advice).with_remedy(Remedy::Select(Select::Auto))])
}
