//! The rows and the segments that the fit gets wrong.

use super::classes::{featured, name};
use super::listing::ListingBuilder;
use super::words::{self, figure};
use super::{Element, Emphasis, Listing, NOTHING_HELD_OUT, Pointer, ShownClass, Topic};
use crate::diagnosis::{Cause, Diagnosis, OddRow, RowView, Stage};
use crate::table::Kind;
use crate::text::{count, counted, number, percent, significant};

const REPORTED_ROWS: usize = 8;
/// A cell of free text is cut after this many characters, so that it leaves room for the next cause.
const LONGEST_CELL: usize = 60;
const CAUSE_DIGITS: usize = 6;

/// A report lists the worst of these rows. The workbench pages through them all with [`doubtful`].
pub const LABELS: Topic = Topic {
    title: "Labels",
    heading: "Labels to check",
    explanation: "Each row's label gets a probability, P(label), from a fit that never saw the row, so wrong labels come first. \
        Setting hard rows aside always raises the figures, and is fair only for true errors.",
    stage: Some(Stage::Rows),
    when_empty: NOTHING_HELD_OUT,
    build: |diagnosis, pointer| match &diagnosis.rows {
        Some(view) if !view.misclassified.is_empty() => {
            let (lead, listing) = doubtful(diagnosis, &view.misclassified, pointer);
            vec![Element::plain(lead), Element::Listing(listing)]
        }
        _ => Vec::new(),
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
        outliers(diagnosis, view, pointer)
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

/// A long fraction loses its last digits, and any other cell stays as it is written.
fn rounded(cell: &str) -> String {
    match cell.parse::<f64>() {
        Ok(value) if value.fract() != 0.0 && cell.len() > CAUSE_DIGITS + 2 => {
            significant(value, CAUSE_DIGITS)
        }
        _ => cell.into(),
    }
}

fn causes(diagnosis: &Diagnosis, row: &OddRow) -> String {
    let columns = &diagnosis.fitted.table().columns;
    let is_vector =
        |name: &str| columns.iter().any(|column| column.kind == Kind::Vector && column.name == name);
    let cell = |cause: &Cause| match cause.value.char_indices().nth(LONGEST_CELL) {
        _ if is_vector(&cause.column) => cause.column.clone(),
        Some((end, _)) => format!("{} = {}…", cause.column, &cause.value[..end]),
        None => format!("{} = {}", cause.column, rounded(&cause.value)),
    };
    row.causes.iter().map(cell).collect::<Vec<_>>().join(", ")
}

/// The columns that say which row it is, and what it was called.
fn placed<'a>(
    diagnosis: &'a Diagnosis,
    rows: &'a [OddRow],
    pointer: Pointer,
) -> ListingBuilder<'a, &'a OddRow> {
    // A report cannot set a row aside by pointing at it, so it gives the number that the option takes.
    Listing::of(rows)
        .figures(words::place(diagnosis.fitted.table()), |odd| odd.line.to_string())
        .figures("row", move |odd| odd.row.filter(|_| pointer.row.is_none()).map(|row| (row + 1).to_string()))
        .words("file", |odd| odd.file.as_deref())
        .words("label", |odd| name(diagnosis, odd.class))
        .words("called", |odd| odd.predicted.map(|class| name(diagnosis, class)))
        .reported(REPORTED_ROWS)
        .with_cursor()
}

/// A sentence on all held-out rows, and a listing of some.
pub fn doubtful<'a>(diagnosis: &'a Diagnosis, rows: &'a [OddRow], pointer: Pointer) -> (String, Listing<'a>) {
    let confusion = diagnosis.held_out.as_ref().map(|held_out| &held_out.confusion);
    let (errors, all) = confusion.map_or((0, 0), |confusion| (confusion.errors(), confusion.rows()));
    let lead = format!(
        "{} of {} were called wrongly. Least likely label first:",
        count(errors),
        counted(all, "held-out row")
    );
    let listing = placed(diagnosis, rows, pointer)
        .figures("P(label)", |odd| odd.p_label.map(percent))
        .sentences("because of", |odd| Emphasis::Faint.on(causes(diagnosis, odd)));
    (lead, listing.listing)
}

fn outliers<'a>(diagnosis: &'a Diagnosis, view: &'a RowView, pointer: Pointer) -> Vec<Element<'a>> {
    if view.outliers.is_empty() {
        return Vec::new();
    }
    let sample = diagnosis.data.sample_rows.map(|rows| format!(", in a sample of {}", count(rows)));
    let (rows, limit) = (counted(view.outlier_count, "row"), number(view.outlier_limit));
    let lead = format!(
        "Far from their own class: {rows} beyond a distance of {limit}{}.",
        sample.unwrap_or_default()
    );
    let listing = placed(diagnosis, &view.outliers, pointer)
        .figures("distance", |odd| format!("{:.1}", odd.distance))
        .sentences("because of", |odd| Emphasis::Faint.on(causes(diagnosis, odd)));
    let mut elements = vec![Element::plain(lead), listing.done()];
    let pointed = pointer.row.and_then(|row| view.outliers.get(row));
    elements.extend(pointed.map(|odd| Element::strong(causes(diagnosis, odd))));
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
