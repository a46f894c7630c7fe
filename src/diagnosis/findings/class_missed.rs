//! `class-missed`: a class is almost never found, although the classes separate.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::{Metric, Priors, Remedy, ThresholdRule};
use crate::text::{count, list};

/// A class is missed at this recall or less. Among many classes the limit is half of what guessing gives.
const LOW_RECALL: f64 = 0.15;
/// With fewer held-out rows, a class can be missed by luck.
const LEAST_ROWS: usize = 5;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (diagnosis, spec) = (evidence.diagnosis, &evidence.diagnosis.spec);
    let Some(held_out) = &diagnosis.held_out else { return Ok(Vec::new()) };
    let (confusion, classes) = (&held_out.confusion, &diagnosis.data.classes);
    let limit = (0.5 / classes.len() as f64).min(LOW_RECALL);
    let is_missed =
        |&class: &usize| confusion.actual(class) >= LEAST_ROWS && confusion.recall(class) <= limit;
    let missed: Vec<usize> = confusion.present().filter(is_missed).collect();
    if missed.is_empty() || !evidence.separates() || evidence.is_drift() {
        return Ok(Vec::new());
    }
    let found = |&class: &usize| {
        let (hits, rows) = (count(confusion.0[class][class]), count(confusion.actual(class)));
        format!("{} ({hits} of {rows} found)", classes[class].name)
    };
    let message = format!("Almost never found: class {}.", list(missed.iter().map(found), 4));
    let searched = spec.metric == Metric::Balanced && spec.threshold == ThresholdRule::Search;
    let remedy = (classes.len() == 2 && !searched).then_some(Remedy::Metric(Metric::Balanced));
    let advice = if remedy.is_some() {
        let (search, balanced) =
            (Setting::Threshold.set_to(ThresholdRule::Search), Setting::Metric.set_to(Metric::Balanced));
        message!["Another threshold would find more of it: try ", search, " with ", balanced]
    } else if classes.len() == 2 {
        message!["Set the recall that you need, as in ", Setting::Metric.set_to(Metric::Recall(0.8)), "."]
    } else if spec.priors == Priors::Data {
        message![
            "Priors from the data favour large classes: try ",
            Setting::Priors.set_to(Priors::Equal),
            "."
        ]
    } else {
        message![
            "See whether it separates by itself with ",
            Setting::Positive,
            ", or merge it with the class it is taken for."
        ]
    };
    let finding = Finding::warning(Code::ClassMissed, message, advice)
        .in_brief(format!("Class {} is almost never found.", classes[missed[0]].name));
    let Some(remedy) = remedy else { return Ok(vec![finding]) };
    let refit = evidence.refit_if_quick(&remedy)?;
    let finding = Finding { advice: finding.advice.clone().then(refit.ending()), ..finding };
    Ok(vec![finding.with_measured_remedy(remedy, &refit)])
}
