//! `leak`: a column gives the label away, so it may have been filled in after the outcome was known.
//!
//! It can do so `alone`, by a `mark` that part of one class bears, or `together` with a few others.

mod alone;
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
    if suspects.is_empty() { Ok(Vec::new()) } else { Ok(vec![finding(evidence, &suspects)?]) }
}

/// How to get more out of a column is beside the point if it is a leak.
pub(super) fn drop_advice_on_suspects(findings: &mut Vec<Finding>) {
    let leaks = findings.iter().filter(|finding| finding.code == Code::Leak);
    let suspects: Vec<String> = leaks.flat_map(|leak| leak.columns.clone()).collect();
    findings.retain(|finding| {
        !ABOUT_VALUES.contains(&finding.code)
            || finding.caveat.is_some()
            || finding.columns.iter().any(|name| !suspects.contains(name))
    });
}

fn finding(evidence: &Evidence<'_>, suspects: &[Suspect]) -> Result<Finding> {
    let mut names: Vec<String> = Vec::new();
    for name in suspects.iter().flat_map(|suspect| &suspect.columns).map(|&column| evidence.name(column)) {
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
    let advice = message![
        format!("Check that {they_are} known before {label} is. If not, drop {them} ("),
        exclude,
        ")",
        refit.ending(),
        further_suspects(evidence, &names, &refit)
    ];
    let sentence = match suspects {
        [only] => format!("But {}, which may be a leak.{without}", only.claim),
        _ => format!("But {} give {label} away, which may be a leak.{without}", list(&names, MOST_EXPLAINED)),
    };
    let caveat = Caveat { brief: Some(format!("leak? {}", names[0])), sentence };
    let finding = Finding::warning(Code::Leak, message.join(" "), advice)
        .in_brief(format!("{} may give the label away.", list(&names, 1)));
    Ok(finding.about(&names).with_measured_remedy(remedy, &refit).in_verdict(caveat))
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
        .map(|column| &column.name)
        .filter(|name| !names.contains(name));
    format!(" That is still high, so check {} too.", list(others.take(MOST_EXPLAINED), MOST_EXPLAINED))
}
