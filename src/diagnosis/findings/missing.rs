//! `missing`: rows lack a label or a time, or columns lack values.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::features::MissingAs;
use crate::message::message;
use crate::setting::Setting;
use crate::text::{count, counted, list, percent};

/// Losing more than this share of the rows is a warning, since they may not be a random few.
const SERIOUS_SHARE: f64 = 0.1;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    Ok(rows_left_out(evidence).into_iter().chain(missing_values(evidence)).collect())
}

fn rows_left_out(evidence: &Evidence<'_>) -> Option<Finding> {
    let left_out = &evidence.fitted.dataset.cohort.left_out;
    let lost = left_out.unlabelled + left_out.untimed;
    if lost == 0 {
        return None;
    }
    let kinds = [(left_out.unlabelled, "a label"), (left_out.untimed, "a time")].into_iter();
    let kinds = kinds
        .filter(|&(rows, _)| rows > 0)
        .map(|(rows, what)| format!("{} without {what}", counted(rows, "row")));
    let advice = "If they are not a random few, the figures describe only the other rows.";
    let finding = Finding::note(Code::Missing, format!("Set aside: {}.", list(kinds, 2)), advice);
    let is_serious = lost as f64 > SERIOUS_SHARE * evidence.diagnosis.data.rows_read as f64;
    Some(
        finding
            .about(evidence.label_column())
            .warn_if(is_serious)
            .in_brief(format!("{} had to be left out.", counted(lost, "row"))),
    )
}

fn missing_values(evidence: &Evidence<'_>) -> Option<Finding> {
    let fitted = evidence.fitted;
    let missing = |column: usize| fitted.dataset.facts(column).missing;
    let mut columns: Vec<usize> =
        fitted.kept_columns().into_iter().filter(|&column| missing(column) > 0).collect();
    if columns.is_empty() {
        return None;
    }
    columns.sort_by_key(|&column| std::cmp::Reverse(missing(column)));
    let sized = |&column: &usize| {
        let share = missing(column) as f64 / fitted.path().marginals.rows() as f64;
        format!("{} ({}, {})", evidence.name(column), count(missing(column)), percent(share))
    };
    let any = |way| {
        let mut filled =
            columns.iter().filter(|&&column| way == MissingAs::Level || !evidence.is_text(column));
        filled.any(|&column| fitted.dataset.facts(column).missing_as == way)
    };
    let mut handling = String::new();
    if any(MissingAs::Mean) || any(MissingAs::MarkedMean) {
        handling += "A missing number is filled with the column's mean. ";
    }
    if any(MissingAs::MarkedMean) {
        handling += "A column that lacks 5% or more gains a 0/1 feature, column?, that marks where. ";
    }
    if any(MissingAs::Level) {
        handling += "Missing text is a level of its own. ";
    }
    let advice = message![handling, "To leave a column out, use ", Setting::Exclude, "."];
    let finding = Finding::note(
        Code::Missing,
        format!("Values are missing in {}.", list(columns.iter().map(sized), 4)),
        advice,
    );
    Some(finding.about(columns.iter().map(|&column| evidence.name(column))))
}
