//! The figures at every λ, and at every λ and threshold.

use super::words::{self, figure, signed};
use super::{Chart, Element, Emphasis, Listing, NOTHING_HELD_OUT, Plot, Pointer, Stroke, Topic, Trace};
use crate::diagnosis::{Diagnosis, MetricGrid, SweepRow};
use crate::fisher::CONDITION_LIMIT;
use crate::spec::Metric;
use crate::text::number;

/// λ = 0 has no logarithm, so it stands a step to the left of the grid.
const LOG_OF_ZERO: f64 = -6.5;
pub(super) const LAMBDA_AXIS: &str = "log10 λ (0 at the left end)";

pub const MAP: Topic = Topic {
    title: "Map",
    heading: "Every λ and threshold",
    explanation: "Each cell is the held-out metric at one λ and one threshold, and the solid band is within noise of \
        the best (*). The best of so many cells is partly luck, so the verdict quotes a figure that had no such pick.",
    stage: None,
    when_empty: NOTHING_HELD_OUT,
    build: map,
};

pub const TABLE: Topic = Topic {
    title: "Table",
    heading: "The sweep of λ",
    explanation: "A larger λ steadies the weights but pulls them towards the plain difference of means, and textbooks \
        that add it to the scatter matrix would write \"λ on Sw\". The choice is the smallest sound λ whose d′, the \
        held-out distance between the classes in standard deviations, is within 1% of the best.",
    build: |diagnosis, _| {
        table(diagnosis.sweep.iter().filter(|row| row.candidate), diagnosis.fit.lambda, diagnosis.spec.metric)
    },
    ..MAP
};

pub(super) fn log_lambda(lambda: f64) -> f64 {
    if lambda > 0.0 { lambda.log10() } else { LOG_OF_ZERO }
}

pub fn grid(diagnosis: &Diagnosis) -> Option<&MetricGrid> {
    diagnosis.thresholds.as_ref()?.heat_map.as_ref()
}

/// The column pointed at; at first, the one nearest the threshold in use.
pub fn pointed_column(diagnosis: &Diagnosis, map: &MetricGrid, pointer: Pointer) -> usize {
    let distance = |&at: &usize| (map.thresholds[at] - diagnosis.fit.threshold.unwrap_or(0.0)).abs();
    let nearest = || (0..map.thresholds.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    pointer.column.or_else(nearest).unwrap_or(0)
}

fn would_tuning_help(diagnosis: &Diagnosis, map: &MetricGrid) -> String {
    let in_use =
        diagnosis.sweep.iter().find(|row| row.lambda == diagnosis.fit.lambda).and_then(|row| row.metric);
    let is_worse = |value: f64| {
        if diagnosis.spec.metric.lower_is_better() { value > map.near_best } else { value < map.near_best }
    };
    let answer = if in_use.is_some_and(is_worse) {
        "Another λ or threshold may do better than those in use."
    } else {
        "No other λ or threshold does clearly better than those in use."
    };
    [answer].into_iter().chain(words::training_folds_note(diagnosis)).collect::<Vec<_>>().join(" ")
}

fn map(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let (Some(map), metric) = (grid(diagnosis), diagnosis.spec.metric) else { return Vec::new() };
    let worse = if metric.lower_is_better() { f64::max } else { f64::min };
    let worst = map.values.iter().flatten().copied().fold(map.near_best, worse);
    let label = |row: &SweepRow| {
        words::lambda(row.lambda) + if row.lambda == diagnosis.fit.lambda { " <" } else { "" }
    };
    let cursor = pointer.row.map(|row| (row, pointed_column(diagnosis, map, pointer)));
    let plot = Plot::HeatMap { labels: diagnosis.sweep.iter().map(label).collect(), map, worst, cursor };
    let (metric, (best_row, best_column)) = (metric.title(), map.best);
    let best = figure(map.values[best_row][best_column]);
    let title = format!("{metric} by λ (down) and threshold (across)");
    let at = words::lambda(diagnosis.sweep[best_row].lambda);
    let key = format!("The best (* {best}, at λ {at}) is partly luck; solid cells are as good.");
    let mut elements = vec![
        Element::plain(would_tuning_help(diagnosis, map)),
        Element::chart(Chart { title, plot }),
        Element::plain(key),
    ];
    if let Some((row, column)) = cursor {
        let (lambda, threshold) =
            (words::lambda(diagnosis.sweep[row].lambda), number(map.thresholds[column]));
        let value = figure(map.values[row][column]);
        elements
            .push(Element::strong(format!("X is λ {lambda} and threshold {threshold}: {metric} {value}")));
    }
    elements
}

/// It takes the rows alone, so that provisional ones can be shown too.
pub fn table<'a>(
    rows: impl Iterator<Item = &'a SweepRow> + Clone,
    in_use: f64,
    metric: Metric,
) -> Vec<Element<'a>> {
    let condition = |row: &SweepRow| match words::condition(row.condition_number) {
        text if row.condition_number > CONDITION_LIMIT => Emphasis::Warning.on(format!("! {text}")),
        text => text.into(),
    };
    let listing = Listing::of(rows.clone())
        .figures("λ", |row| words::lambda(row.lambda))
        .figures("AUC", |row| row.auc.map(figure))
        .figures(&metric.title(), |row| row.metric.map(figure))
        .figures("training", |row| row.training_metric.map(figure))
        .figures("d′", |row| row.separation.map(|separation| format!("{separation:.2}")))
        .figures("condition", condition)
        .figures("threshold", |row| row.threshold.map(|threshold| signed(threshold, 2)))
        .figures("λ on Sw", |row| Emphasis::Faint.on(words::lambda(row.textbook_lambda)));
    let mut elements = vec![listing.stress(|row| row.lambda == in_use).with_cursor().done()];
    let held_out = Trace::new(
        "",
        Stroke::Series(0),
        rows.filter_map(|row| Some([log_lambda(row.lambda), row.separation?])),
    );
    if held_out.points.len() > 1 {
        elements.push(Element::chart(Chart::lines(
            "Held-out separation as λ grows",
            [LAMBDA_AXIS, "d′"],
            0.1,
            vec![held_out],
        )));
    }
    elements
}
