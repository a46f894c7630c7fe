//! The scores by class, and what a threshold on them gives.

use super::classes::{featured, featured_note};
use super::words::{figure, signed, training_folds_note};
use super::{Chart, Element, Listing, NOTHING_HELD_OUT, Plot, Pointer, Stroke, Topic, Trace};
use crate::diagnosis::{Diagnosis, Stage};
use crate::metrics::{Confusion, CurvePoint, Distribution, Ranking};
use crate::spec::Metric;
use crate::text::{count, number, percent};

const CURVE_POINTS: usize = 200;

pub const HELD_OUT: Topic = Topic {
    title: "Held out",
    heading: "The scores",
    explanation: "Each row is scored by a fit that never saw it, and each class is drawn to its own height. Where \
        the classes overlap, no threshold can get every row right.",
    stage: Some(Stage::Classes),
    when_empty: NOTHING_HELD_OUT,
    build: |diagnosis, pointer| {
        let scores = diagnosis.projection.as_ref().map(|projection| &*projection.out_of_fold);
        by_class(
            diagnosis,
            pointer,
            "Held-out",
            scores.unwrap_or_default(),
            held_out_counts(diagnosis, pointer),
        )
    },
};

pub const TRAINING: Topic = Topic {
    title: "Training",
    explanation: "These are the scores of the rows that the fit was made on, so they flatter it. If they part much \
        better than the held-out scores, the fit has learnt noise.",
    build: |diagnosis, pointer| {
        let scores = diagnosis.projection.as_ref().map(|projection| &*projection.training);
        let counts = diagnosis.thresholds.as_ref().zip(threshold(diagnosis, pointer));
        let counts = counts.map(|(thresholds, threshold)| thresholds.training.confusion(threshold));
        by_class(diagnosis, pointer, "Training", scores.unwrap_or_default(), counts)
    },
    ..HELD_OUT
};

pub const CURVES: Topic = Topic {
    title: "Curves",
    heading: "What each threshold gives",
    explanation: "Each curve shows what every threshold would give, and the table compares ways of choosing one. \
        With a rare class trust the precision curve, since few false alarms in a hundred can still outnumber the hits.",
    stage: None,
    build: curves_and_rules,
    ..HELD_OUT
};

/// The threshold that is being tried, or else the one in use.
pub fn threshold(diagnosis: &Diagnosis, pointer: Pointer) -> Option<f64> {
    pointer.threshold.or(diagnosis.fit.threshold)
}

pub(super) fn histograms<'a>(
    diagnosis: &Diagnosis,
    pointer: Pointer,
    title: String,
    scores: &'a [Distribution],
) -> Element<'a> {
    let (classes, threshold) = (featured(diagnosis, pointer), threshold(diagnosis, pointer));
    Element::chart(Chart { title, plot: Plot::Histograms { classes, values: scores.into(), threshold } })
}

fn by_class<'a>(
    diagnosis: &Diagnosis,
    pointer: Pointer,
    rows: &str,
    scores: &'a [Distribution],
    counts: Option<Confusion>,
) -> Vec<Element<'a>> {
    if scores.is_empty() {
        return Vec::new();
    }
    let threshold = threshold(diagnosis, pointer);
    let title =
        format!("{rows} scores{}", if threshold.is_some() { "" } else { " on the first discriminant" });
    let mut elements = Vec::from_iter(featured_note(diagnosis, pointer));
    elements.push(histograms(diagnosis, pointer, title, scores));
    elements.extend(counts.iter().flat_map(|counts| at_threshold(diagnosis, pointer, counts)));
    elements
}

/// The verdict's own counts, unless another threshold is being tried.
fn held_out_counts(diagnosis: &Diagnosis, pointer: Pointer) -> Option<Confusion> {
    let ranking = &diagnosis.thresholds.as_ref()?.ranking;
    match (pointer.threshold, &diagnosis.held_out) {
        (None, Some(held_out)) => Some(held_out.confusion.clone()),
        _ => Some(ranking.confusion(threshold(diagnosis, pointer)?)),
    }
}

/// A threshold that misses a recall floor has no precision to speak of.
fn merit(counts: &Confusion, metric: Metric) -> String {
    match metric {
        Metric::Recall(floor) if counts.recall(1) < floor => "-".into(),
        _ => figure(counts.metric(metric)),
    }
}

fn at_threshold(diagnosis: &Diagnosis, pointer: Pointer, counts: &Confusion) -> Vec<Element<'static>> {
    let wrong = |class: usize| {
        let (wrong, all) = (count(counts.0[class][1 - class]), count(counts.actual(class)));
        format!("{wrong} of {all} '{}'", diagnosis.data.classes[class].name)
    };
    let (threshold, metric) = (number(threshold(diagnosis, pointer).unwrap_or(0.0)), diagnosis.spec.metric);
    let [recall, precision, alarms] =
        [counts.recall(1), counts.precision(1), 1.0 - counts.recall(0)].map(percent);
    let merit = format!("{} {}", metric.title(), merit(counts, metric));
    let caution = match pointer.threshold {
        Some(_) => training_folds_note(diagnosis)
            .unwrap_or("A threshold picked by looking at these rows does a little worse on new ones."),
        None if diagnosis.data.test_rows > 0 => "The threshold was chosen without the test set.",
        None => "Held-out rows are counted at the threshold that their own fold chose.",
    };
    vec![
        Element::strong(format!("Threshold {threshold} misses {} and wrongly flags {}.", wrong(1), wrong(0))),
        Element::plain(format!("recall {recall} · precision {precision} · false alarms {alarms} · {merit}")),
        Element::aside(caution),
    ]
}

fn curves_and_rules(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let (Some(thresholds), Some(threshold)) = (&diagnosis.thresholds, threshold(diagnosis, pointer)) else {
        return Vec::new();
    };
    let (mut elements, metric) = (vec![curves(&thresholds.ranking, threshold)], diagnosis.spec.metric);
    elements.extend(training_folds_note(diagnosis).map(Element::plain));
    if pointer.threshold.is_some() || thresholds.rules.is_empty() {
        elements.extend(at_threshold(diagnosis, pointer, &thresholds.ranking.confusion(threshold)));
        return elements;
    }
    let rules = Listing::of(&thresholds.rules)
        .words("rule", |outcome| outcome.rule.to_string())
        .figures("threshold", |outcome| signed(outcome.threshold, 2))
        .figures("recall", |outcome| percent(outcome.confusion.recall(1)))
        .figures("precision", |outcome| percent(outcome.confusion.precision(1)))
        .figures("misses", |outcome| count(outcome.confusion.0[1][0]))
        .figures("false alarms", |outcome| count(outcome.confusion.0[0][1]))
        .figures(&metric.title(), move |outcome| merit(&outcome.confusion, metric));
    elements.push(rules.stress(|outcome| outcome.rule == diagnosis.spec.threshold).with_cursor().done());
    elements
}

fn curves(ranking: &Ranking, threshold: f64) -> Element<'static> {
    let (points, here) = (ranking.curve(CURVE_POINTS), ranking.point(threshold));
    let chart = |title: &str, axes, chance: [[f64; 2]; 2], place: fn(&CurvePoint) -> [f64; 2]| {
        let traces = vec![
            Trace::new("chance", Stroke::Reference, chance),
            Trace::new("", Stroke::Series(0), points.iter().map(place)),
            Trace::new("cut", Stroke::Here, [place(&here)]),
        ];
        Chart::lines(title, axes, 0.1, traces)
    };
    let guessing = ranking.point(f64::NEG_INFINITY).precision;
    Element::Charts(vec![
        chart("ROC curve", ["false alarms", "recall"], [[0.0; 2], [1.0; 2]], |at| {
            [at.false_alarm_rate, at.recall]
        }),
        chart("Precision and recall", ["recall", "precision"], [[0.0, guessing], [1.0, guessing]], |at| {
            [at.recall, at.precision]
        }),
    ])
}
