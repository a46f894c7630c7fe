//! The probes against Fisher, and the learning curve.

use super::classes::featured;
use super::words::{figure, fine_percent, signed};
use super::{Bar, Chart, Element, Emphasis, Listing, Plot, Pointer, Stroke, Topic, Trace, span, verdict};
use crate::diagnosis::{Diagnosis, Stage};
use crate::probes::{Comparison, LearningPoint, Outcome, Probe, ProbeFigures, ProbeKind};
use crate::text::{counted, percent};

pub const PROBES: Topic = Topic {
    title: "Probes",
    heading: "",
    explanation: "Each probe is another kind of model, scored on the same folds, with the 95% interval of its balanced \
        accuracy drawn against Fisher's. A gain is in percentage points, ± its standard error.",
    stage: Some(Stage::Models),
    when_empty: "No other model was tried: the probes are off, or there are too few rows.",
    build: probes,
};

pub const LEARNING: Topic = Topic {
    title: "Learning curve",
    heading: "Would more rows help?",
    explanation: "Fisher is fitted on ever more rows and scored on rows held out. If that line still climbs at its \
        right end more rows would help, and once it meets the training line they would not.",
    build: |diagnosis, _| learning(diagnosis),
    ..PROBES
};

fn figures(probe: &Probe) -> Option<&ProbeFigures> {
    if let Outcome::Done(figures) = &probe.outcome { Some(figures) } else { None }
}

fn probes(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let Some(comparison) = &diagnosis.comparison else { return Vec::new() };
    let winner = comparison.forecast.as_ref().and_then(|forecast| forecast.winner);
    let running = diagnosis.pending.contains(&Stage::Models);
    let undecided = if running { "Not all probes are in." } else { "No probe could be scored." };
    let answer = verdict::forecast(diagnosis).unwrap_or(undecided.into());
    let mut elements = vec![Element::strong(answer), ladder(comparison, winner)];
    if comparison.sampled {
        elements.push(Element::aside(format!(
            "All ran on a sample of {}, Fisher included.",
            counted(comparison.rows, "row")
        )));
    }
    if let Some(rows) = comparison.single_split_rows {
        let rows = counted(rows, "row");
        elements.push(Element::aside(format!(
            "To save time, all were tested on one split, which holds out {rows}."
        )));
    }
    let pointed = match pointer.row {
        Some(row) => comparison.probes.get(row),
        None => comparison.probes.iter().find(|probe| Some(probe.kind) == winner),
    };
    elements.extend(pointed.into_iter().flat_map(|probe| one_probe(diagnosis, probe)));
    elements
}

fn ladder(comparison: &Comparison, winner: Option<ProbeKind>) -> Element<'_> {
    let probes = &comparison.probes;
    let reference = probes.first().and_then(figures).map(|fisher| fisher.balanced_accuracy);
    let range = span(probes.iter().filter_map(figures).flat_map(|figures| figures.interval), 0.05);
    let rival = |probe| figures(probe).filter(|_| probe.kind != ProbeKind::Fisher);
    let gain = |size: f64, error: f64| format!("{} ± {:.1}", signed(100.0 * size, 1), 100.0 * error);
    Listing::of(probes)
        .words("model", |probe| probe.kind.title().trim_start_matches("a ").trim_start_matches("an "))
        .figures("balanced", |probe| match &probe.outcome {
            Outcome::Done(figures) => fine_percent(figures.balanced_accuracy).into(),
            Outcome::Waiting => Emphasis::Faint.on("waiting"),
            Outcome::Skipped(_) => Emphasis::Faint.on("skipped"),
        })
        .bars("", move |probe| {
            figures(probe).map(|own| Bar::Interval {
                value: own.balanced_accuracy,
                interval: own.interval,
                reference,
                range,
            })
        })
        .figures("gain", move |probe| rival(probe).map(|own| gain(own.gain, own.gain_error)))
        .figures("AUC", |probe| figures(probe).map(|own| figure(own.auc)))
        .figures("avg precision", |probe| figures(probe)?.average_precision.map(figure))
        .figures("precision gain", move |probe| {
            rival(probe)?.precision_gain.map(|found| gain(found.size, found.error))
        })
        .sentences("what it chose", |probe| match &probe.outcome {
            Outcome::Done(figures) => Emphasis::Faint.on(&*figures.detail),
            Outcome::Waiting => "".into(),
            Outcome::Skipped(reason) => Emphasis::Faint.on(reason.to_string()),
        })
        .stress(|probe| Some(probe.kind) == winner)
        .kept_whole()
        .with_cursor()
        .done()
}

fn one_probe<'a>(diagnosis: &Diagnosis, probe: &'a Probe) -> Vec<Element<'a>> {
    let mut about = match probe.kind {
        ProbeKind::Fisher => format!("Fisher is {}.", probe.kind.meaning()),
        kind => format!("Where {} wins, the lesson is: {}.", kind.title(), kind.meaning()),
    };
    let figures = match &probe.outcome {
        Outcome::Waiting => return vec![Element::plain(about)],
        Outcome::Skipped(reason) => return vec![Element::plain(format!("Skipped: {reason}"))],
        Outcome::Done(figures) => figures,
    };
    if !figures.detail.is_empty() {
        about += &format!(" It chose: {}.", figures.detail.trim_end_matches('.'));
    }
    let (what, threshold) = match diagnosis.data.classes.len() {
        2 => ("Held-out scores", None),
        _ => ("The true class's lead over the best other", Some(0.0)),
    };
    let mut elements = vec![Element::plain(about)];
    if figures.scores.len() == diagnosis.data.classes.len() {
        let classes = featured(diagnosis, Pointer::default());
        let plot = Plot::Histograms { classes, values: (&figures.scores).into(), threshold };
        elements.push(Element::chart(Chart { title: format!("{what}, by {}", probe.kind.title()), plot }));
    }
    elements
}

fn learning(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let Some(curve) = diagnosis.comparison.as_ref().and_then(|comparison| comparison.learning_curve.as_ref())
    else {
        return Vec::new();
    };
    let [.., half, last] = curve.points[..] else { return Vec::new() };
    let would = if curve.more_rows_help { "would likely" } else { "are unlikely to" };
    let [half, last] = [half, last]
        .map(|point| format!("{} on {}", percent(point.balanced_accuracy), counted(point.rows, "row")));
    let trace = |name, series, height: fn(&LearningPoint) -> f64| {
        Trace::new(
            name,
            Stroke::Series(series),
            curve.points.iter().map(|point| [point.rows as f64, height(point)]),
        )
    };
    let traces = vec![
        trace("training", 1, |point| point.training),
        trace("held out", 0, |point| point.balanced_accuracy),
    ];
    vec![
        Element::strong(format!(
            "More rows {would} help Fisher: its balanced accuracy is {half} and {last}."
        )),
        Element::chart(Chart::lines("Learning curve", ["training rows", "balanced accuracy"], 0.1, traces)),
    ]
}
