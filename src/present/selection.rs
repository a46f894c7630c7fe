//! How few columns would do.

use super::words::figure;
use super::{Chart, Element, Emphasis, Listing, Pointer, Stroke, Topic, Trace};
use crate::diagnosis::{Diagnosis, Selection, SelectionPoint, Stage};
use crate::message::{Message, message};
use crate::metrics::HeldOut;
use crate::setting::Setting;
use crate::text::{count, counted, number, percent};

const REPORTED_STEPS: usize = 8;

pub const CURVE: Topic = Topic {
    title: "Selection",
    heading: "How few would do?",
    explanation: "Columns are added one at a time, each the one that helps most, and the choice is redone inside \
        every fold so that the curve is honest. A column that few folds chose could as well be another.",
    stage: Some(Stage::Selection),
    when_empty: "Selection needs several columns, and rows to hold out.",
    build: curve,
};

fn enough(selection: &Selection, pointer: Pointer) -> Message {
    let all = format!("all {}", count(selection.all_columns));
    match selection.enough {
        Some(enough) if enough < selection.all_columns => {
            let few = counted(enough, "column");
            match pointer.row {
                Some(_) => message!["{few} (*) would do nearly as well as {all}."],
                None => message![
                    "{few} would do nearly as well as {all}: try ",
                    Setting::Select.set_to(enough),
                    "."
                ],
            }
        }
        _ => message!["No smaller selection here does nearly as well as {all}."],
    }
}

fn curve(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let Some(selection) = diagnosis.selection.as_ref().filter(|selection| !selection.curve.is_empty()) else {
        return Vec::new();
    };
    let added = |columns: usize| selection.order.get(columns - 1);
    let chosen = move |at: usize, columns: usize| added(columns)?.chosen.get(at);
    // The curve's quick fit on all columns stands in for the verdict's own, which is quoted instead.
    let is_reduced = diagnosis.spec.select.is_some() || diagnosis.spec.pca.is_some();
    let headline = diagnosis.held_out.as_ref().filter(|_| !is_reduced);
    let quoted = |&point: &SelectionPoint| match headline {
        Some(&HeldOut { auc, balanced_accuracy, .. }) if point.columns == selection.all_columns => {
            SelectionPoint { auc, balanced_accuracy, ..point }
        }
        _ => point,
    };
    let curve: Vec<_> = selection.curve.iter().map(quoted).collect();
    let steps = Listing::of(curve.iter().copied().enumerate())
        .figures("columns", |(_, point)| count(point.columns))
        .words("adds", move |(_, point)| added(point.columns).map(|column| &*column.name))
        .figures("AUC", |(_, point)| figure(point.auc))
        .figures("balanced", |(_, point)| percent(point.balanced_accuracy))
        .figures("chosen by", move |(at, point)| {
            chosen(at, point.columns).map(|folds| format!("{folds} of {} folds", selection.folds))
        })
        .figures("Wilks' Λ", move |(_, point)| {
            Emphasis::Faint.on(added(point.columns).map(|column| number(column.wilks_lambda)))
        })
        .stress(|(_, point)| Some(point.columns) == selection.enough);
    let points: Vec<_> = curve.iter().map(|point| [point.columns as f64, point.auc]).collect();
    let traces = vec![
        Trace::new(
            "all columns",
            Stroke::Reference,
            points.iter().map(|&[x, _]| [x, selection.all_columns_auc]),
        ),
        Trace::new("", Stroke::Series(0), points.iter().copied()),
        Trace::new("", Stroke::Here, pointer.row.and_then(|row| points.get(row).copied())),
    ];
    let chart = Chart::lines("Held-out AUC as columns are added", ["columns", "AUC"], 0.05, traces);
    vec![
        Element::strong(enough(selection, pointer)),
        steps.reported(REPORTED_STEPS).with_cursor().done(),
        Element::chart(chart),
    ]
}
