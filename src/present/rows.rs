//! The rows and the segments that the fit gets wrong.

use super::classes::{featured, name};
use super::words::figure;
use super::{Element, Emphasis, Listing, NOTHING_HELD_OUT, Pointer, ShownClass, Topic};
use crate::diagnosis::{Diagnosis, OddRow, Stage};
use crate::text::{count, counted, number, percent};

const REPORTED_ROWS: usize = 8;

pub const MISCLASSIFIED: Topic = Topic {
    title: "Misclassified",
    heading: "Labels to check",
    explanation: "These rows were called wrongly, and most confidently, by a fit that never saw them, so check their \
        labels. Setting hard rows aside always raises the figures, and is fair only for true errors.",
    stage: Some(Stage::Rows),
    when_empty: "No held-out row was misclassified.",
    build: |diagnosis, pointer| {
        let Some(view) = &diagnosis.rows else { return Vec::new() };
        let lead = format!(
            "{} misclassified when held out, surest first.",
            counted(view.misclassified_count, "row")
        );
        odd_rows(diagnosis, pointer, lead, &view.misclassified, "margin")
    },
};

pub const OUTLIERS: Topic = Topic {
    title: "Outliers",
    heading: "Outliers",
    explanation: "These rows lie far from their own class, by a distance that outliers cannot stretch. The cells \
        named put them there, and are often typing slips or codes for a missing value.",
    stage: Some(Stage::Rows),
    when_empty: "No row lies far from its class.",
    build: |diagnosis, pointer| {
        let Some(view) = &diagnosis.rows else { return Vec::new() };
        let sample = diagnosis.data.sample_rows.map(|rows| format!(", in a sample of {}", count(rows)));
        let (rows, limit) = (counted(view.outlier_count, "row"), number(view.outlier_limit));
        let lead =
            format!("{rows} beyond a distance of {limit} from their class{}.", sample.unwrap_or_default());
        odd_rows(diagnosis, pointer, lead, &view.outliers, "distance")
    },
};

pub const SEGMENTS: Topic = Topic {
    title: "Segments",
    heading: "For whom does it fail?",
    explanation: "The same held-out scores are split by a column, without refitting. A fit that is good overall can \
        miss nearly every case in one group.",
    stage: Some(Stage::Segments),
    when_empty: NOTHING_HELD_OUT,
    build: |diagnosis, _| segments(diagnosis),
};

fn causes(row: &OddRow) -> String {
    row.causes
        .iter()
        .map(|cause| format!("{} = {}", cause.column, cause.value))
        .collect::<Vec<_>>()
        .join(", ")
}

fn odd_rows<'a>(
    diagnosis: &'a Diagnosis,
    pointer: Pointer,
    lead: String,
    rows: &'a [OddRow],
    measure: &str,
) -> Vec<Element<'a>> {
    if rows.is_empty() {
        return Vec::new();
    }
    // A report cannot set a row aside by pointing at it, so it gives the number that the option takes.
    let listing = Listing::of(rows)
        .figures("line", |odd| odd.line.to_string())
        .figures("row", move |odd| odd.row.filter(|_| pointer.row.is_none()).map(|row| (row + 1).to_string()))
        .words("file", |odd| odd.file.as_deref())
        .words("label", |odd| name(diagnosis, odd.class))
        .words("called", |odd| odd.predicted.map(|class| name(diagnosis, class)))
        .figures(measure, |odd| format!("{:.2}", odd.distance))
        .sentences("because of", |odd| Emphasis::Faint.on(causes(odd)));
    let mut elements = vec![Element::plain(lead), listing.reported(REPORTED_ROWS).with_cursor().done()];
    let pointed = pointer.row.and_then(|row| rows.get(row));
    elements.extend(pointed.map(|odd| Element::strong(format!("Line {}: {}", odd.line, causes(odd)))));
    elements
}

fn segments(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let Some(split) = &diagnosis.segments else { return Vec::new() };
    let mut listing = Listing::of(&split.segments)
        .words(&split.column, |segment| &*segment.name)
        .figures("rows", |segment| count(segment.rows))
        .figures("AUC", |segment| segment.auc.map(figure));
    for ShownClass { index, name } in featured(diagnosis, Pointer::default()) {
        listing = listing.figures(&name, move |segment| {
            segment.recall[index]
                .map(|recall| format!("{} of {}", percent(recall), count(segment.counts[index])))
        });
    }
    vec![
        Element::plain(format!("Held-out AUC and the recall of each class, by {}.", split.column)),
        listing.with_cursor().done(),
    ]
}
