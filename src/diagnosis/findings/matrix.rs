//! Troubles of the covariance matrix: more features than rows, dependent columns, a poor condition.

use super::super::explored::Relation;
use super::super::fitted::Fitted;
use super::super::remedies::{components, mending_lambda};
use super::{Code, Evidence, Finding, option};
use crate::fisher::{CONDITION_LIMIT, Dependency, dependencies};
use crate::matrix::Feature;
use crate::spec::{Remedy, Select};
use crate::text::{count, counted, list, number};

const MOST_TERMS: usize = 10;
const EXACT: f64 = 1.0 - 1e-6;

/// Each dependency as a relation in the columns' own units.
pub(super) fn relations(fitted: &Fitted) -> Vec<Relation> {
    let found = dependencies(&fitted.fits.final_fit);
    let (marginals, features) = (&fitted.path().marginals, &fitted.dataset.features);
    let described = |at: usize| {
        let feature = fitted.path().features[at];
        let column = features.column_of(feature);
        let Feature { term, centre, .. } = features.all[feature].clone();
        (term, &features.column_names[column], marginals.mean[feature] + centre, marginals.deviation[feature])
    };
    let relation = |Dependency { feature, terms, r_squared }: Dependency| {
        let (left, name, mut constant, deviation) = described(feature);
        let (mut parts, mut columns) = (Vec::new(), vec![name.clone()]);
        for (at, weight) in terms {
            let (term, name, mean, own) = described(at);
            let weight = weight * deviation / own;
            constant -= weight * mean;
            parts.push((
                weight,
                if number(weight.abs()) == "1" { term } else { format!("{}·{term}", number(weight.abs())) },
            ));
            columns.extend((!columns.contains(name)).then(|| name.clone()));
        }
        let hidden = parts.split_off(parts.len().min(MOST_TERMS)).len();
        parts.extend((hidden > 0).then(|| (1.0, counted(hidden, "more term"))));
        parts.extend((constant.abs() > 0.01 * deviation).then(|| (constant, number(constant.abs()))));
        parts.sort_by_key(|part| part.0 < 0.0);
        let mut formula = format!("{left} ≈");
        for (at, (weight, text)) in parts.iter().enumerate() {
            let sign = match (at, *weight < 0.0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => "+ ",
                (_, true) => "- ",
            };
            formula += &format!(" {sign}{text}");
        }
        Relation { formula, columns, r_squared }
    };
    let mut relations: Vec<_> = found.into_iter().map(relation).collect();
    relations.sort_by_key(|relation| relation.r_squared < EXACT);
    relations
}

pub(super) fn check(evidence: &Evidence<'_>) -> Vec<Finding> {
    [wide(evidence), collinear(evidence), twins(evidence), ill_conditioned(evidence)]
        .into_iter()
        .flatten()
        .collect()
}

fn wide(evidence: &Evidence<'_>) -> Option<Finding> {
    let training = &evidence.fitted.fits.final_fit.training;
    let message = format!(
        "With {} features and only {}, any labels could be separated in training.",
        count(training.features.len()),
        counted(training.rows(), "row")
    );
    let advice = "Believe only the held-out figures, and treat single weights as unsteady. A few selected columns may do as well (--select auto).";
    (training.is_wide() && evidence.diagnosis.spec.pca.is_none())
        .then(|| Finding::warning(Code::Wide, message, advice).mended_by(Remedy::Select(Select::Auto)))
}

fn collinear(evidence: &Evidence<'_>) -> Option<Finding> {
    let (relations, features) =
        (&evidence.diagnosis.conditioning.relations, &evidence.fitted.dataset.features);
    let exact = relations.first()?.r_squared >= EXACT;
    let shown: Vec<&str> = relations.iter().take(3).map(|relation| relation.formula.as_str()).collect();
    let more =
        if relations.len() > 3 { format!("; and {} more", relations.len() - 3) } else { String::new() };
    let message = format!(
        "{} {}: {}{more}.",
        counted(relations.len(), "feature"),
        match (relations.len(), relations.iter().all(|relation| relation.r_squared >= EXACT)) {
            (1, true) => "is a combination of others",
            (1, false) => "is nearly a combination of others",
            (_, true) => "are combinations of others",
            (_, false) => "are, or nearly are, combinations of others",
        },
        shown.join("; ")
    );

    // Dropping a column of levels for the sake of one of them would lose the rest.
    let is_single = |name: &&String| {
        features
            .column_names
            .iter()
            .zip(features.columns.iter())
            .any(|own| own.0 == *name && own.1.len() == 1)
    };
    let mut spare: Vec<String> = Vec::new();
    for relation in relations {
        if !relation.columns.iter().any(|name| spare.contains(name)) {
            spare.extend(relation.columns.iter().find(is_single).cloned());
        }
    }
    let advice = match &spare[..] {
        [] => "Their weights can be traded against each other, so do not read them one by one.".into(),
        spare => format!(
            "Their weights can be traded against each other. To read them, drop {} ({}).",
            list(spare, 4),
            option("-x", spare)
        ),
    };
    let finding = Finding::note(Code::Collinear, message, advice).warn_if(exact);
    Some(
        finding
            .about(relations.iter().flat_map(|relation| &relation.columns))
            .mended_by((!spare.is_empty()).then_some(Remedy::Drop(spare))),
    )
}

fn twins(evidence: &Evidence<'_>) -> Option<Finding> {
    let twins = &evidence.fitted.dataset.twins;
    let pairs = list(twins.iter().map(|twin| format!("{} equals {}", twin.dropped, twin.kept)), 2);
    let message =
        format!("Left out {} that another already gives: {pairs}.", counted(twins.len(), "yes/no feature"));
    let finding = Finding::note(
        Code::Collinear,
        message,
        "Nothing is lost: the feature that was kept carries the weight of both.",
    );
    (!twins.is_empty())
        .then(|| finding.about(twins.iter().flat_map(|twin| [&twin.dropped_column, &twin.kept_column])))
}

fn ill_conditioned(evidence: &Evidence<'_>) -> Option<Finding> {
    let (conditioning, fits) = (&evidence.diagnosis.conditioning, &evidence.fitted.fits);
    if conditioning.condition_number <= CONDITION_LIMIT {
        return None;
    }
    let lost = conditioning.size - conditioning.rank;
    let state = match lost {
        0 => format!(
            "has a condition number of {}, above the limit of 1e6",
            number(conditioning.condition_number)
        ),
        _ => format!("is singular (rank {} of {})", count(conditioning.rank), count(conditioning.size)),
    };
    // A feature that is constant within each class is singular, and separates perfectly.
    let (path, features) = (fits.final_path(), &evidence.fitted.dataset.features);
    let flat = path.features.iter().filter(|&&feature| path.marginals.between_share[feature] > 1.0 - 1e-9);
    let flat: Vec<&str> = flat.map(|&feature| evidence.name(features.column_of(feature))).collect();
    let cause = if flat.is_empty() {
        String::new()
    } else {
        format!(": {} does not vary within a class", list(&flat, 3))
    };
    let message = format!("The within-class covariance {state}{cause}.");

    let (lambda, mended) =
        (fits.lambda(mending_lambda(fits)), conditioning.condition_in_use <= CONDITION_LIMIT);
    let ridge = if mended {
        format!("λ = {}, in use, mends it", number(lambda))
    } else {
        format!("λ = {} would mend it", number(lambda))
    };
    let discarded = match lost {
        0 => "At λ = 0 small errors in the data swing the weights".into(),
        _ => format!(
            "At λ = 0 the pseudo-inverse discards {}, and any signal there",
            counted(lost, "direction")
        ),
    };
    let advice = format!("{ridge}; so does PCA first (--pca {}). {discarded}.", components(fits));
    let related =
        conditioning.relations.iter().flat_map(|relation| relation.columns.iter().map(String::as_str));
    let finding = Finding::note(Code::IllConditioned, message, advice).about(flat.into_iter().chain(related));
    // On a wide table this is a matter of course, and said already.
    Some(
        finding
            .warn_if(!mended || !fits.final_fit.training.is_wide())
            .mended_by((!mended).then(|| Remedy::Lambda(vec![lambda]))),
    )
}
