//! `reading`: lines or cells were set aside or reinterpreted, or spellings were merged.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use crate::Result;
use crate::features::Respelling;
use crate::table::ReadingNote;
use crate::text::list;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let dataset = &evidence.fitted.dataset;
    let of_note = |note: &ReadingNote, place: &str| {
        let finding = Finding::note(Code::Reading, format!("{place}{}", note.message), note.advice.clone());
        finding.warn_if(note.serious).about(&note.columns)
    };
    let mut findings: Vec<_> =
        dataset.cohort.table.reading.notes.iter().map(|note| of_note(note, "")).collect();
    if let Some(test) = &dataset.cohort.test_table {
        findings.extend(test.reading.notes.iter().map(|note| of_note(note, &format!("In {}: ", test.name))));
    }
    if !dataset.cohort.merged.is_empty() {
        let classes = dataset.cohort.merged.iter().map(|class| {
            format!(
                "{} as '{}'",
                list(class.spellings.iter().map(|other| format!("'{other}'")), 3),
                class.name
            )
        });
        let message = format!("Different spellings of a class were merged: {}.", list(classes, 4));
        let advice = "If they are different classes, rename them in the file.";
        findings.push(Finding::note(Code::Reading, message, advice).about(evidence.label_column()));
    }
    if !dataset.respellings.is_empty() {
        let levels = dataset
            .respellings
            .iter()
            .map(|Respelling { from, to, column }| format!("'{from}' as '{to}' in {column}"));
        let message = format!("Levels that differ only in case were merged: {}.", list(levels, 4));
        let advice = "If they are different levels, rename them in the file.";
        let columns = dataset.respellings.iter().map(|own| &own.column);
        findings.push(Finding::note(Code::Reading, message, advice).about(columns));
    }
    Ok(findings)
}
