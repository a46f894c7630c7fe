//! `ill-conditioned`: the within-class covariance is singular or nearly so, and its inverse cannot be trusted.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::diagnosis::remedies::{components, mending_lambda};
use crate::fisher::CONDITION_LIMIT;
use crate::matrix::FeatureKind;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{count, counted, list, number};

/// A feature with this share of its variance between the classes is constant within each.
const ALL_BETWEEN: f64 = 1.0 - 1e-9;
/// Measured columns must be related this closely to account for a poor condition number.
const CLOSE_RELATION: f64 = 1.0 - 1e-4;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (conditioning, fits) = (&evidence.diagnosis.conditioning, &evidence.fitted.fits);
    if conditioning.condition_number <= CONDITION_LIMIT {
        return Ok(Vec::new());
    }
    let (state, harm) = match conditioning.size - conditioning.rank {
        0 => (
            format!(
                "has a condition number of {}, above the limit of {}",
                number(conditioning.condition_number),
                number(CONDITION_LIMIT)
            ),
            "small errors in the data swing the weights".into(),
        ),
        lost => (
            format!("is singular (rank {} of {})", count(conditioning.rank), count(conditioning.size)),
            format!("the pseudo-inverse discards {}, and any signal there", counted(lost, "direction")),
        ),
    };
    let path = fits.final_path();
    let flat = path.features.iter().filter(|&&feature| path.marginals.between_share[feature] > ALL_BETWEEN);
    let mut flat: Vec<&str> =
        flat.map(|&feature| evidence.name(evidence.features.column_of(feature))).collect();
    flat.dedup();
    let measured = evidence.relations.iter().filter(|found| found.among_measurements);
    // Nested levels, a wide table, a leak and the parts of one column are singular as a matter of course.
    let has_harmless_cause = evidence.relations.iter().any(|found| !found.among_measurements)
        || !flat.is_empty()
        || evidence.features.all.iter().any(|feature| feature.kind == FeatureKind::Opaque);
    let is_fault_of_measurements = !fits.final_fit.training.is_wide()
        && (!has_harmless_cause || measured.clone().any(|found| found.relation.r_squared >= CLOSE_RELATION));
    let mended = conditioning.condition_in_use <= CONDITION_LIMIT;
    if mended && !is_fault_of_measurements && flat.iter().all(|name| evidence.is_leak(name)) {
        return Ok(Vec::new());
    }
    let message = if flat.is_empty() {
        format!("The within-class covariance {state}.")
    } else {
        let does = if flat.len() == 1 { "does" } else { "do" };
        format!("The within-class covariance {state}: {} {does} not vary within a class.", list(&flat, 3))
    };

    let lambda = fits.lambda(mending_lambda(fits));
    let advice = message![
        format!("λ = {}{}", number(lambda), if mended { ", in use, mends it" } else { " would mend it" }),
        "; so does PCA first (",
        Setting::Pca.set_to(components(fits)),
        format!("). At λ = 0 {harm}.")
    ];
    let related = measured.flat_map(|found| found.relation.columns.iter().map(String::as_str));
    // At λ = 0 the pseudo-inverse discards whatever does not vary within a class, and most of a wide table.
    let loses_signal = !mended && (!flat.is_empty() || fits.final_fit.training.is_wide());
    let finding = Finding::note(Code::IllConditioned, message, advice)
        .warn_if(is_fault_of_measurements || loses_signal)
        .in_brief("The covariance is close to singular.")
        .about(flat.into_iter().chain(related));
    if mended {
        // Dropping a column that follows from others removes the cause.
        let cause = evidence.found.iter().find(|own| own.code == Code::Collinear);
        let Some(cause) = cause.filter(|_| is_fault_of_measurements) else { return Ok(vec![finding]) };
        let Finding { brief, remedy, after, advice, .. } = cause.clone();
        let message = format!("{} {brief}", finding.message);
        let advice = message![format!("λ = {}, in use, mends it. ", number(lambda)), advice];
        return Ok(vec![Finding { message, brief, remedy, after, advice, ..finding }]);
    }
    let remedy = Remedy::Lambda(vec![lambda]);
    let refit = evidence.refit_if_quick(&remedy)?;
    Ok(vec![if refit.loses() { finding } else { finding.with_measured_remedy(remedy, &refit) }])
}
