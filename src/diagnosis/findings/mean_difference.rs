//! `mean-difference`: λ is so large that the fit ignores the correlations between columns.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::linear::{apply, dot, unit};
use crate::text::number;

/// Directions with a larger cosine, within 8 degrees, are the same to a reader.
const SAME_DIRECTION: f64 = 0.99;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (diagnosis, training) = (evidence.diagnosis, &evidence.fitted.fits.final_fit.training);
    let (fit, largest_eigenvalue) = (&diagnosis.fit, diagnosis.conditioning.spectrum.first());
    let difference = unit(apply(training.centroids.as_ref(), &evidence.fitted.discriminants.contrasts[0]));
    let ignores_correlations = largest_eigenvalue.is_some_and(|&largest| fit.lambda >= largest)
        && dot(&difference, &fit.directions[0]).abs() > SAME_DIRECTION;
    if !ignores_correlations || training.features.len() == 1 || !evidence.separates() {
        return Ok(Vec::new());
    }
    let message =
        format!("At λ = {}, the weights are all but the difference of the class means.", number(fit.lambda));
    let advice = "Correlations between the columns did not help here: either they are weak, or there are too few rows to estimate them.";
    Ok(vec![Finding::note(Code::MeanDifference, message, advice)])
}
