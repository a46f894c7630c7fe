//! The probes against Fisher, and the learning curve.

use super::cells::{CLASSES_SHOWN, class_names, decimal, fine_percent, range_around, with_sign, words};
use crate::diagnosis::Diagnosis;
use crate::probes::{
    BiggerModel, Comparison, Forecast, LearningCurve, LearningPoint, Outcome, ProbeFigures, ProbeKind,
};
use crate::report::document::{Bar, Block, Cell, Figure, Plot, Row, Stroke, Table, Trace};
use crate::text::counted;

type Finished<'a> = (ProbeKind, &'a ProbeFigures);

pub fn blocks(diagnosis: &Diagnosis) -> Vec<Block<'_>> {
    let Some(comparison) = &diagnosis.comparison else { return Vec::new() };
    let (mut finished, mut remarks) = (Vec::new(), Vec::new());
    for probe in &comparison.probes {
        let title = probe.kind.title().to_owned();
        match &probe.outcome {
            Outcome::Done(figures) => {
                finished.push((probe.kind, &**figures));
                remarks.extend((!figures.detail.is_empty()).then(|| (title, figures.detail.clone())));
            }
            Outcome::Skipped(reason) => remarks.push((title, format!("not run: {reason}"))),
            Outcome::Waiting => remarks.push((title, "not finished".into())),
        }
    }
    if finished.is_empty() {
        let reason = remarks.first().map_or("not finished", |remark| &remark.1);
        return vec![Block::Paragraph(format!("The other models were {reason}."))];
    }
    let winner = comparison.forecast.as_ref().and_then(|forecast| forecast.winner);
    let winner = finished.iter().copied().find(|probe| Some(probe.0) == winner);
    let mut blocks =
        Vec::from_iter(comparison.forecast.as_ref().map(|forecast| Block::Paragraph(answer(forecast))));
    blocks.extend([
        Block::Table(ladder(&finished, winner.map(|probe| probe.0))),
        Block::Note(legend(comparison)),
    ]);
    if !remarks.is_empty() {
        blocks.extend([Block::Heading("What each one chose".into()), Block::Facts(remarks)]);
    }
    blocks.extend(winner.and_then(|probe| scores(diagnosis, probe)));
    blocks.extend(comparison.learning_curve.iter().flat_map(learning));
    blocks
}

fn answer(forecast: &Forecast) -> String {
    let measure = if forecast.by_precision { "average precision" } else { "balanced accuracy" };
    match (forecast.answer, forecast.winner) {
        (BiggerModel::Likely, Some(kind)) => {
            format!(
                "Likely. The simplest model that clearly gains in {measure} is {}: {}.",
                kind.title(),
                kind.meaning()
            )
        }
        (BiggerModel::Unclear, Some(kind)) => {
            format!(
                "Unclear. The best probe, {}, is ahead in {measure}, but not by enough to be sure.",
                kind.title()
            )
        }
        (BiggerModel::Unlikely, _) => {
            "Unlikely. No probe gains much on the line; doing better would take better features.".into()
        }
        _ => "Unclear. These rows cannot tell the probes apart.".into(),
    }
}

fn legend(comparison: &Comparison) -> String {
    let rows = counted(comparison.rows, "row");
    let rows = if comparison.sampled {
        format!("a seeded, stratified sample of {rows}, Fisher included")
    } else {
        rows
    };
    format!(
        "All figures are held out, on the same folds of {rows}. \
         A gain over Fisher is in percentage points, ± its standard error."
    )
}

fn ladder(finished: &[Finished], winner: Option<ProbeKind>) -> Table {
    let reference =
        finished.iter().find(|probe| probe.0 == ProbeKind::Fisher).map(|probe| probe.1.balanced_accuracy);
    let range = range_around(finished.iter().flat_map(|probe| probe.1.interval), 0.1);
    let rows = finished.iter().map(|&(kind, figures)| {
        let gain = |size: f64, error: f64| match kind {
            ProbeKind::Fisher => String::new(),
            _ => format!("{} ± {:.1}", with_sign(100.0 * size, 1), 100.0 * error),
        };
        let precision_gain = figures.precision_gain.map(|found| gain(found.size, found.error));
        Row::stressed_if(
            Some(kind) == winner,
            vec![
                words(kind.title()),
                fine_percent(figures.balanced_accuracy),
                Cell::Bar(Bar::Interval {
                    value: figures.balanced_accuracy,
                    interval: figures.interval,
                    reference,
                    range,
                }),
                Cell::Number(gain(figures.gain, figures.gain_error)),
                decimal(figures.auc),
                decimal(figures.average_precision),
                Cell::Number(precision_gain.unwrap_or_default()),
            ],
        )
    });
    Table::new(
        ["model", "balanced accuracy", "95% interval", "gain", "AUC", "average precision", "its gain"],
        rows,
    )
    .without_empty_columns()
}

fn scores<'a>(diagnosis: &'a Diagnosis, (kind, figures): Finished<'a>) -> Option<Block<'a>> {
    let names = class_names(diagnosis);
    let what = if names.len() == 2 { "Held-out scores" } else { "The true class's lead over the best other" };
    let title = format!("{what}, by {}", kind.title());
    let drawn = names.len() <= CLASSES_SHOWN && figures.scores.len() == names.len();
    let plot = Plot::Histograms { names, classes: &figures.scores, threshold: None };
    drawn.then(|| Block::Figures(vec![Figure { title, plot }]))
}

fn learning(curve: &LearningCurve) -> Vec<Block<'_>> {
    let [.., half, last] = curve.points[..] else { return Vec::new() };
    let verdict = if curve.more_rows_help {
        "More rows would likely help Fisher"
    } else {
        "More rows are unlikely to help Fisher"
    };
    let at = |point: LearningPoint| {
        format!("{} on {}", crate::text::percent(point.balanced_accuracy), counted(point.rows, "row"))
    };
    let trace = |name, series, height: fn(&LearningPoint) -> f64| {
        Trace::new(
            name,
            Stroke::Series(series),
            curve.points.iter().map(|point| [point.rows as f64, height(point)]),
        )
    };
    let heights = curve.points.iter().flat_map(|point| [point.training, point.balanced_accuracy]);
    let plot = Plot::Lines {
        axes: ["training rows", "balanced accuracy"],
        ranges: [[0.0, last.rows as f64], range_around(heights, 0.1)],
        traces: vec![
            trace("training", 1, |point| point.training),
            trace("held out", 0, |point| point.balanced_accuracy),
        ],
    };
    vec![
        Block::Heading("Would more rows help?".into()),
        Block::Paragraph(format!("{verdict}: its balanced accuracy is {} and {}.", at(half), at(last))),
        Block::Figures(vec![Figure { title: "Learning curve".into(), plot }]),
    ]
}
