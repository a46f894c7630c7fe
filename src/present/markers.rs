//! Columns taken one at a time: those that mark a class, and rival vectors.

use super::classes::name;
use super::words::{figure, fine_percent, signed};
use super::{Element, Emphasis, Listing, Pointer, Topic};
use crate::dataset::Role;
use crate::diagnosis::{Diagnosis, Stage};
use crate::features::ColumnKind;
use crate::text::{auc, counted, list, percent, significant};

/// The usual limit for a false discovery rate.
const SIGNIFICANT: f64 = 0.05;
const SMALLEST_SHOWN: f64 = 0.001;
/// A difference beyond this many standard errors is taken as real.
const BEYOND_NOISE: f64 = 2.0;
const NAMED_MARKERS: usize = 2;
const REPORTED_MARKERS: usize = 12;

pub const MARKERS: Topic = Topic {
    title: "Markers",
    heading: "What marks each class?",
    explanation: "Each column is tested alone: the effect is its class's mean less that of the rest, in standard \
        deviations, and FDR is the share of false finds to expect among markers this strong. Stability is the share \
        of random halves of the rows that would list it too.",
    stage: Some(Stage::Classes),
    when_empty: "No column marks a class by itself.",
    build: markers,
};

pub const VECTORS: Topic = Topic {
    title: "Vectors",
    heading: "Which vector is best?",
    explanation: "Each vector column is fitted alone and scored on the same folds. \"Behind\" is its balanced accuracy \
        less that of the best, in percentage points, ± the standard error of that difference.",
    stage: Some(Stage::Selection),
    when_empty: "This needs two or more vector columns.",
    build: |diagnosis, _| vectors(diagnosis),
};

fn markers(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let markers = &diagnosis.markers;
    let sure = markers.iter().filter(|marker| marker.q_value <= SIGNIFICANT).count();
    if markers.is_empty() || (sure == 0 && pointer.row.is_none()) {
        return Vec::new();
    }
    let (listed, limit) = (counted(markers.len(), "leading marker"), percent(SIGNIFICANT));
    // A report is read without the means to look closer, so it leaves out those that may be chance.
    let shown = markers.iter().filter(|marker| pointer.row.is_some() || marker.q_value <= SIGNIFICANT);
    let listing = Listing::of(shown)
        .words("marker", |marker| &*marker.feature)
        .words("in class", |marker| name(diagnosis, marker.class))
        .figures("effect", |marker| signed(marker.effect, 2))
        .figures("AUC", |marker| auc(marker.auc))
        .figures("FDR", |marker| match marker.q_value {
            ..SMALLEST_SHOWN => format!("<{SMALLEST_SHOWN}").into(),
            ..=SIGNIFICANT => significant(marker.q_value, 2).into(),
            _ => Emphasis::Faint.on(significant(marker.q_value, 2)),
        })
        .figures("stability", |marker| percent(marker.stability));
    vec![
        Element::plain(format!("Within a false discovery rate (FDR) of {limit}: {sure} of the {listed}.")),
        listing.reported(REPORTED_MARKERS).with_cursor().done(),
    ]
}

/// What to say of the columns when their weighted sum is no better than chance.
pub(super) fn despite_noise(diagnosis: &Diagnosis) -> String {
    let mut sure = diagnosis.markers.iter().filter(|marker| marker.q_value <= SIGNIFICANT).peekable();
    match sure.peek() {
        None => "None that can be told from noise.".into(),
        Some(_) => {
            format!("Alone, some mark a class: {}.", list(sure.map(|marker| &marker.feature), NAMED_MARKERS))
        }
    }
}

pub fn has_rival_vectors(diagnosis: &Diagnosis) -> bool {
    let in_use = diagnosis.data.columns.iter().filter(|state| state.role == Role::Feature);
    in_use.filter(|state| state.kind == ColumnKind::Vector).count() > 1
}

pub(super) fn best_vector(diagnosis: &Diagnosis) -> Option<String> {
    let [best, second, ..] = &diagnosis.vectors[..] else { return None };
    let lead = format!("{:.1} points", -100.0 * second.difference + 0.0);
    Some(if -second.difference > BEYOND_NOISE * second.difference_error {
        format!("Alone, {} is best: {lead} of balanced accuracy ahead of {}.", best.name, second.name)
    } else {
        format!("Alone, {} leads {} by {lead}, which may be chance.", best.name, second.name)
    })
}

fn vectors(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let Some(answer) = best_vector(diagnosis) else { return Vec::new() };
    let listing = Listing::of(diagnosis.vectors.iter().enumerate())
        .words("vector", |(_, vector)| &*vector.name)
        .figures("balanced accuracy", |(_, vector)| fine_percent(vector.balanced_accuracy))
        .figures("behind", |(rank, vector)| {
            (rank > 0).then(|| {
                format!("{} ± {:.1}", signed(100.0 * vector.difference, 1), 100.0 * vector.difference_error)
            })
        })
        .figures("AUC", |(_, vector)| figure(vector.auc));
    vec![Element::strong(answer), listing.with_cursor().done()]
}
