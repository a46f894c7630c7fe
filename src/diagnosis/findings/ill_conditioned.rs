//! `ill-conditioned`: the within-class covariance is singular or nearly so, and its inverse cannot be trusted.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::diagnosis::remedies::{components, mending_lambda};
use crate::fisher::CONDITION_LIMIT;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{count, counted, list, number};

/// A feature with this share of its variance between the classes is constant within each.
const ALL_BETWEEN: f64 = 1.0 - 1e-9;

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
    let flat: Vec<&str> = flat.map(|&feature| evidence.name(evidence.features.column_of(feature))).collect();
    let message = if flat.is_empty() {
        format!("The within-class covariance {state}.")
    } else {
        format!("The within-class covariance {state}: {} does not vary within a class.", list(&flat, 3))
    };

    let lambda = fits.lambda(mending_lambda(fits));
    let mended = conditioning.condition_in_use <= CONDITION_LIMIT;
    let advice = message![
        format!("λ = {}{}", number(lambda), if mended { ", in use, mends it" } else { " would mend it" }),
        "; so does PCA first (",
        Setting::Pca.set_to(components(fits)),
        format!("). At λ = 0 {harm}.")
    ];
    let related =
        conditioning.relations.iter().flat_map(|relation| relation.columns.iter().map(String::as_str));
    // On a wide table this is a matter of course, and `wide` has said so.
    let finding = Finding::note(Code::IllConditioned, message, advice)
        .warn_if(!mended || !fits.final_fit.training.is_wide())
        .about(flat.into_iter().chain(related));
    Ok(vec![finding.with_remedy((!mended).then(|| Remedy::Lambda(vec![lambda])))])
}
