//! `leak`: a column gives the label away, so it may have been filled in after the outcome was known.
//!
//! It can do so `alone`, by a `mark` that part of one class bears, or `together` with a few others.

mod alone;
mod followers;
mod mark;
mod suspect;
mod together;

use self::suspect::Suspect;
use super::evidence::{ABOUT_VALUES, Evidence};
use super::finding::{Caveat, Code, Finding};
use super::refit::Refit;
use crate::Result;
use crate::diagnosis::result::Separability;
use crate::diagnosis::verdict::separability;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::list;

/// The message says how this many suspects give the label away, and names this many more.
const MOST_EXPLAINED: usize = 3;
const MOST_NAMED: usize = 12;
/// A column with a smaller share of the separation is not worth naming as a further suspect.
const LEAST_SHARE: f64 = 0.03;
/// A class that loses this much recall without the suspects was found through them.
const CLEAR_LOSS: f64 = 0.1;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    if evidence.diagnosis.held_out.is_none() {
        return Ok(Vec::new());
    }
    let mut suspects = alone::suspects(evidence);
    let is_decided = !suspects.is_empty();
    for suspect in mark::suspects(evidence)? {
        if suspects.iter().all(|known| known.columns != suspect.columns) {
            suspects.push(suspect);
        }
    }
    if !is_decided {
        let is_known = |column: &usize| suspects.iter().any(|known| known.columns.contains(column));
        let joint = together::suspect(evidence).filter(|joint| !joint.columns.iter().all(is_known));
        suspects.extend(joint);
    }
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let followers = followers::of(evidence, &suspects);
    Ok(vec![finding(evidence, &suspects, &followers)?])
}

/// How to get more out of a column is beside the point if it is a leak.
pub(super) fn drop_advice_on_suspects(findings: &mut Vec<Finding>) {
    let leaks = findings.iter().filter(|finding| finding.is_warning_of(Code::Leak));
    let suspects: Vec<String> = leaks.flat_map(|leak| leak.columns.clone()).collect();
    findings.retain(|finding| {
        !ABOUT_VALUES.contains(&finding.code)
            || finding.caveat.is_some()
            || finding.columns.iter().any(|name| !suspects.contains(name))
    });
}

fn finding(evidence: &Evidence<'_>, suspects: &[Suspect], followers: &[Suspect]) -> Result<Finding> {
    let mut names: Vec<String> = Vec::new();
    for name in suspects
        .iter()
        .chain(followers)
        .flat_map(|suspect| &suspect.columns)
        .map(|&column| evidence.name(column))
    {
        if !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
    }
    let (explained, others) = suspects.split_at(suspects.len().min(MOST_EXPLAINED));
    let mut message: Vec<String> = explained.iter().map(|suspect| format!("{}.", suspect.claim)).collect();
    if !others.is_empty() {
        let others = others.iter().flat_map(|suspect| &suspect.columns).map(|&column| evidence.name(column));
        message.push(format!("Also suspect: {}.", list(others, MOST_NAMED)));
    }
    match followers {
        [] => {}
        [only] => message.push(format!("{}.", only.claim)),
        _ => {
            let others = list(&names[names.len() - followers.len()..], MOST_NAMED);
            message.push(format!("These say the same in other ways: {others}."));
        }
    }
    let (them, they_are) = if names.len() == 1 { ("it", "it is") } else { ("them", "they are") };
    let remedy = Remedy::Drop(names.clone());
    let refit = evidence.refit(&remedy)?;
    let exclude = if names.len() > MOST_EXPLAINED + MOST_NAMED {
        Setting::Exclude.into()
    } else {
        Setting::Exclude.set_to(names.join(","))
    };
    let without = refit.change().map_or(String::new(), |change| format!(" Without {them}: {change}."));

    // Between two tables, a column that tells them apart is the answer and no trap.
    if evidence.is_drift() {
        let claim = format!("The tables can be told apart by {} alone.", list(&names, MOST_EXPLAINED));
        let advice = message![
            format!("To see what else has changed, leave {them} out ("),
            exclude,
            ")",
            refit.ending()
        ];
        let caveat = Caveat { brief: None, sentence: format!("{claim}{without}") };
        return Ok(Finding::note(Code::Dominant, claim, advice)
            .about(&names)
            .with_measured_remedy(remedy, &refit)
            .in_verdict(caveat));
    }
    let label = &evidence.diagnosis.data.label;
    if are_sound_traits(evidence, suspects, &refit) {
        let claim = format!("The classes also separate without {}", list(&names, MOST_EXPLAINED));
        let advice = message![
            format!(
                "{claim}, so {they_are} probably sound. If {they_are} not known before {label} is, drop {them} ("
            ),
            exclude,
            ")",
            refit.ending()
        ];
        let marks = if names.len() == 1 { "marks" } else { "each mark" };
        let sentence = format!(
            "{} {marks} one class, so check that {they_are} known in advance.{without}",
            list(&names, 2)
        );
        let finding = Finding::note(Code::Leak, message.join(" "), advice)
            .in_brief(format!("{} {marks} one class.", list(&names, 1)));
        return Ok(finding
            .about(&names)
            .with_measured_remedy(remedy, &refit)
            .in_verdict(Caveat { brief: None, sentence }));
    }
    let further = if suspects.iter().any(|suspect| may_be_a_batch(evidence, suspect)) {
        format!(
            " If {they_are} a batch or a site, the other columns may carry {them} too, and no figure can be trusted."
        )
    } else {
        further_suspects(evidence, &names, &refit)
    };
    let advice = message![
        format!("Check that {they_are} known before {label} is. If not, drop {them} ("),
        exclude,
        ")",
        refit.ending(),
        further.as_str()
    ];
    let claim = match (suspects, followers) {
        ([only], []) => only.claim.clone(),
        _ => format!("{} give {label} away", list(&names, MOST_EXPLAINED)),
    };
    let sentence = format!("But {claim}, which may be a leak.{without}{further}");
    let caveat = Caveat { brief: Some(format!("leak? {}", names[0])), sentence };
    let finding = Finding::warning(Code::Leak, message.join(" "), advice)
        .in_brief(format!("{} may give the label away.", list(&names, 1)));
    Ok(finding.about(&names).with_measured_remedy(remedy, &refit).in_verdict(caveat))
}

/// Among several classes one often has a trait of its own, and among thousands of genes some decide the label.
/// Such columns are taken for sound if their classes are found as well without them.
fn are_sound_traits(evidence: &Evidence<'_>, suspects: &[Suspect], refit: &Refit) -> bool {
    let Some(change) = refit.change() else { return false };
    let (classes, is_wide) = (evidence.class_rows.len(), evidence.fitted.fits.final_fit.training.is_wide());
    let is_still_found = |class: usize| change.before.recall[class] - change.after.recall[class] < CLEAR_LOSS;
    suspects.iter().all(|suspect| match suspect.marked_class {
        _ if may_be_a_batch(evidence, suspect) => false,
        Some(class) => (classes > 2 || is_wide) && is_still_found(class),
        None => is_wide && (0..classes).all(is_still_found),
    })
}

/// Text beside thousands of measurements comes from a sample sheet.
fn may_be_a_batch(evidence: &Evidence<'_>, suspect: &Suspect) -> bool {
    evidence.fitted.fits.final_fit.training.is_wide()
        && suspect.columns.iter().any(|&column| evidence.is_text(column))
}

/// A table with one leak often has others, which look like good measurements. Only the user can tell.
fn further_suspects(evidence: &Evidence<'_>, names: &[String], refit: &Refit) -> String {
    if refit.change().is_none_or(|change| separability(Some(&change.after)) < Separability::Good) {
        return String::new();
    }
    let others = evidence
        .diagnosis
        .column_importance
        .iter()
        .filter(|column| column.share >= LEAST_SHARE)
        .map(|column| &column.name)
        .filter(|name| !names.contains(name));
    match list(others.take(MOST_EXPLAINED), MOST_EXPLAINED) {
        others if others.is_empty() => " That is still high, so check the other columns too.".into(),
        others => format!(" That is still high, so check {others} too."),
    }
}
