//! `overfit`: the fit does much better on its training rows than on held-out ones.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use super::wide::with_selection;
use crate::Result;
use crate::message::{Message, message};
use crate::spec::Remedy;
use crate::text::percent;

/// Training figures are always a little better. This much more balanced accuracy is worth a word.
const LEAST_DIFFERENCE: f64 = 0.08;
/// The difference must also be this many standard errors.
const LEAST_ERRORS: f64 = 2.0;
/// With this many rows for each feature, a line cannot learn the rows by heart.
const AMPLE_ROWS: usize = 20;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (diagnosis, fitted) = (evidence.diagnosis, evidence.fitted);
    let Some(held_out) = &diagnosis.held_out else { return Ok(Vec::new()) };
    let in_training = diagnosis.fit.training_confusion.balanced_accuracy();
    let noise = LEAST_ERRORS * evidence.standard_error(&held_out.confusion);
    // On a wide table this is a matter of course, and `wide` has said so.
    let is_wide = fitted.fits.final_fit.training.is_wide() && diagnosis.spec.pca.is_none();
    if is_wide || in_training - held_out.balanced_accuracy < noise.max(LEAST_DIFFERENCE) {
        return Ok(Vec::new());
    }
    let message = format!(
        "Balanced accuracy is {} on the training rows but {} held out.",
        percent(in_training),
        percent(held_out.balanced_accuracy)
    );
    // The held-out figure is honest all the same, so this is a warning only if something can be done.
    let note = |advice: Message| {
        Finding::note(Code::Overfit, message.clone(), advice)
            .in_brief("It does far better in training than held out.")
    };
    let (plan, training) = (fitted.assignment().plan, &fitted.fits.final_fit.training);
    let held_apart = plan.test_set || plan.forward_only || fitted.dataset.cohort.groups.is_some();
    if held_apart && training.rows() > AMPLE_ROWS * training.features.len() {
        let advice = "Believe the held-out figure. The held-out rows differ from the training rows; more varied training rows would help.";
        return Ok(vec![note(advice.into())]);
    }
    if diagnosis.spec.lambda.is_empty() {
        return Ok(vec![with_selection(
            evidence,
            note("Believe the held-out figure. More rows would narrow the difference.".into()),
        )?]);
    }
    let remedy = Remedy::Lambda(Vec::new());
    let refit = evidence.refit_if_quick(&remedy)?;
    if refit.loses() {
        return Ok(vec![note("Believe the held-out figure.".into())]);
    }
    let finding = note(message![
        "Believe the held-out figure. A larger λ may narrow the difference, so let it be chosen",
        refit.ending()
    ]);
    Ok(vec![finding.warn_if(refit.helps()).with_measured_remedy(remedy, &refit)])
}
