//! The dependencies among features, written out in the columns' own units.

use crate::diagnosis::explored::Relation;
use crate::diagnosis::fitted::Fitted;
use crate::features::ColumnKind;
use crate::fisher::{Dependency, dependencies};
use crate::matrix::FeatureKind;
use crate::text::{counted, number};

/// A relation with this R² is exact but for rounding.
pub(super) const EXACT: f64 = 1.0 - 1e-6;
/// A longer formula cannot be read.
const MOST_TERMS: usize = 10;
/// A constant under this share of the feature's deviation is left out of the formula.
const SMALL_CONSTANT: f64 = 0.01;

struct Summand {
    text: String,
    negative: bool,
}

pub(super) struct FoundRelation {
    pub relation: Relation,
    /// It ties two measured columns or more. Otherwise it only says that levels are nested, or that a number codes them.
    pub among_measurements: bool,
}

/// The exact relations first. Those among the parts of dates, scores and vectors mean nothing to a reader.
pub(super) fn describe(fitted: &Fitted) -> Vec<FoundRelation> {
    let (features, kept) = (&fitted.dataset.features, &fitted.path().features);
    let column = |position: usize| fitted.dataset.columns()[features.column_of(kept[position])];
    let is_a_part = |position: usize| {
        features.kind(kept[position]) == FeatureKind::Opaque
            || fitted.states[column(position)].kind == ColumnKind::Date
    };
    let is_measured = |&position: &usize| {
        let profile = &fitted.table().columns[column(position)].profile;
        let is_zero_or_one = profile.whole && profile.max - profile.min == 1.0;
        features.kind(kept[position]) == FeatureKind::Continuous && !is_zero_or_one
    };
    let mut relations = Vec::new();
    for dependency in dependencies(&fitted.fits.final_fit) {
        let mut positions =
            dependency.terms.iter().map(|&(position, _)| position).chain([dependency.feature]);
        let among_measurements = positions.clone().filter(is_measured).count() >= 2;
        if !positions.any(is_a_part) {
            relations.push(FoundRelation { relation: relation(fitted, dependency), among_measurements });
        }
    }
    relations.sort_by_key(|found| found.relation.r_squared < EXACT);
    relations
}

fn relation(fitted: &Fitted, Dependency { feature, terms, r_squared }: Dependency) -> Relation {
    let (path, features) = (fitted.path(), &fitted.dataset.features);
    let mean = |feature: usize| path.marginals.mean[feature] + features.all[feature].centre;
    let column = |feature: usize| features.column_names[features.column_of(feature)].clone();
    let (left, deviation) = (path.features[feature], &path.marginals.deviation);

    let (mut summands, mut columns, mut constant) = (Vec::new(), vec![column(left)], mean(left));
    for (position, standardised) in terms {
        let feature = path.features[position];
        let weight = standardised * deviation[left] / deviation[feature];
        constant -= weight * mean(feature);
        let (factor, term) = (number(weight.abs()), &features.all[feature].term);
        let text = if factor == "1" { term.clone() } else { format!("{factor}·{term}") };
        summands.push(Summand { text, negative: weight < 0.0 });
        if !columns.contains(&column(feature)) {
            columns.push(column(feature));
        }
    }
    if summands.len() > MOST_TERMS {
        let hidden = summands.split_off(MOST_TERMS).len();
        summands.push(Summand { text: counted(hidden, "more term"), negative: false });
    }
    if constant.abs() > SMALL_CONSTANT * deviation[left] {
        summands.push(Summand { text: number(constant.abs()), negative: constant < 0.0 });
    }
    summands.sort_by_key(|summand| summand.negative);
    let mut formula = format!("{} ≈", features.all[left].term);
    for (place, Summand { text, negative }) in summands.iter().enumerate() {
        let sign = match (place, negative) {
            (0, false) => "",
            (0, true) => "-",
            (_, false) => "+ ",
            (_, true) => "- ",
        };
        formula += &format!(" {sign}{text}");
    }
    Relation { formula, columns, r_squared }
}
