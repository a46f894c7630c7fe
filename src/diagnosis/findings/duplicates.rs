//! `duplicates`: rows are copies of other rows. The cohort finds them before any fit, and by default they share a fold.

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::diagnosis::fitted::RowPlace;
use crate::matrix::NO_CLASS;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{count, counted, percent};

/// The figures are spoiled when more than this share of the held-out rows are in their training set too.
const SPOILED_SHARE: f64 = 0.1;
/// Past this share of copies, the table is much smaller than it looks, and the verdict says so.
const MANY_COPIES: f64 = 0.25;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (cohort, fitted) = (&evidence.fitted.dataset.cohort, evidence.fitted);
    let class = &cohort.assignment.class;
    if cohort.left_out.copies > 0 {
        let message = format!("Left out {} that repeated another.", counted(cohort.left_out.copies, "row"));
        return Ok(vec![Finding::note(Code::Duplicates, message, "One row of each set of copies is kept.")]);
    }
    // Two tables that share rows are alike in those, which is part of the answer.
    let Some(copies) = cohort.repeats.copies().filter(|_| !evidence.is_drift()) else {
        return Ok(Vec::new());
    };
    let original = |row: usize| copies.original[row] as usize;
    let spare = copies.spare(class);
    let repeats = || {
        (0..class.len())
            .filter(|&row| original(row) != row && class[row] != NO_CLASS && class[original(row)] != NO_CLASS)
    };
    let Some(example) = repeats().next() else { return Ok(Vec::new()) };
    let place = |row: usize| match fitted.place(row) {
        RowPlace { line, file: Some(file), .. } => format!("line {line} of {file}"),
        RowPlace { line, .. } => format!("line {line}"),
    };
    let share = spare.len() as f64 / cohort.assignment.rows_used() as f64;
    let mut message =
        format!("{} ({}) are copies of other rows", counted(spare.len(), "row"), percent(share));
    match repeats().count().saturating_sub(spare.len()) {
        0 => {}
        relabelled => {
            message += &format!(", and {} more differ from one only in the label", count(relabelled))
        }
    }
    message += &format!(": {} repeats {}.", place(example), place(original(example)));

    let seen = if cohort.keeps_copies_together() && evidence.diagnosis.spec.test.is_none() {
        0.0
    } else {
        cohort.share_of_seen_copies()
    };
    let refit = evidence.refit_if_quick(&Remedy::Distinct)?;
    let state = if seen == 0.0 {
        "Copies share a fold, so none flatters its twin, but they weigh more than other rows.".into()
    } else {
        format!("{} of the held-out rows are copies of training rows, and test nothing.", percent(seen))
    };
    let advice = message![state, " To keep one of each, use ", Setting::Distinct, refit.ending()];
    let caveat = if seen > SPOILED_SHARE {
        let without = refit.change().map_or(String::new(), |change| format!(" Without copies: {change}."));
        let sentence = format!(
            "But {} of the held-out rows are copies of training rows, which can flatter these figures.{without}",
            percent(seen)
        );
        Some(Caveat { brief: Some("held-out rows seen".into()), sentence })
    } else {
        let sentence = format!("{} of the rows are copies, which were held out together.", percent(share));
        (share > MANY_COPIES).then_some(Caveat { brief: None, sentence })
    };
    let finding = Finding::note(Code::Duplicates, message, advice).warn_if(seen > SPOILED_SHARE);
    let finding = finding.in_brief(format!("{} of the rows are copies.", percent(share)));
    Ok(vec![finding.with_measured_remedy(Remedy::Distinct, &refit).in_verdict(caveat)])
}
