//! `codes`: a column of whole numbers holds codes, such as sellers or regions, under a name that does not say so.

use super::coded::{Association, CodedColumn};
use super::evidence::{Evidence, MOST_TRIED};
use super::finding::{Code, Finding};
use super::refit::USEFUL_GAIN;
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::{Remedy, Treatment};
use crate::text::list;

/// The values must explain this share of the label beyond what a straight line does, and by this many standard errors.
const LEAST_EXPLAINED: f64 = 0.02;
const LEAST_ERRORS: f64 = 4.0;
/// Merging neighbouring values halves what codes explain, and costs a smooth curve next to nothing.
const LEAST_ROUGHNESS: f64 = 0.25;
/// With fewer values, codes cannot be told from a curve.
const LEAST_VALUES: usize = 4;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    if evidence.diagnosis.held_out.as_ref().is_some_and(|held_out| held_out.auc + USEFUL_GAIN > 1.0) {
        // No refit could gain enough.
        return Ok(Vec::new());
    }
    let measurements = evidence.unexplained_measurements();
    let hidden_share = |coded: &CodedColumn| {
        let own = measurements.iter().find(|own| Some(own.column) == coded.encoded)?;
        let Association { explained, errors } = coded.association;
        let hidden = explained - evidence.fitted.path().marginals.between_share[own.feature];
        let is_whole = evidence.fitted.table().columns[coded.column].profile.whole;
        let stands_out = hidden >= LEAST_EXPLAINED && errors * hidden / explained >= LEAST_ERRORS;
        let is_rough = || explained - merged(evidence, coded).explained >= LEAST_ROUGHNESS * hidden;
        (is_whole && coded.values >= LEAST_VALUES && stands_out && is_rough()).then_some((own.column, hidden))
    };
    let mut found: Vec<_> = evidence.coded.iter().filter_map(hidden_share).collect();
    if found.is_empty() {
        return Ok(Vec::new());
    }
    found.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let names: Vec<String> =
        found.iter().take(MOST_TRIED).map(|&(column, _)| evidence.name(column).into()).collect();
    let remedy = Remedy::Treat(names.clone(), Treatment::Categorical);
    let refit = evidence.refit(&remedy)?;
    // Levels can always follow a measurement a little more closely. Only codes also change how the rows rank.
    let ranks_better =
        refit.change().is_some_and(|change| change.after.auc - change.before.auc >= USEFUL_GAIN);
    if !(refit.failed() || (refit.helps() && ranks_better)) {
        return Ok(Vec::new());
    }
    let listed = list(&names, 3);
    let message = format!(
        "The whole numbers in {listed} act like codes: neighbouring values go with different classes."
    );
    let advice = message![
        "If they stand for things, such as shops or regions, treat each value as a level of its own (",
        Setting::Categorical.set_to(names.join(",")),
        ")",
        refit.ending()
    ];
    let cause = format!("Treating the numbers in {listed} as codes would help");
    let caveat = refit.caveat_if_large(format!("codes? {}", names[0]), &cause);
    let finding = Finding::note(Code::Codes, message, advice)
        .warn_if(refit.helps())
        .in_brief(format!("{} may hold codes.", list(&names, 1)));
    Ok(vec![finding.about(names).with_measured_remedy(remedy, &refit).in_verdict(caveat)])
}

/// The association once each two neighbouring values are one, by the better of the two ways to pair them.
fn merged(evidence: &Evidence<'_>, coded: &CodedColumn) -> Association {
    let sizes: Vec<usize> = coded.groups().map(<[_]>::len).collect();
    let paired = |unpaired: usize| {
        let sizes = sizes[..unpaired]
            .iter()
            .copied()
            .chain(sizes[unpaired..].chunks(2).map(|pair| pair.iter().sum()));
        Association::of(
            crate::matrix::consecutive(sizes).map(|range| &coded.rows()[range]),
            &evidence.class_rows,
        )
    };
    std::cmp::max_by(paired(0), paired(1), |a, b| a.explained.total_cmp(&b.explained))
}
