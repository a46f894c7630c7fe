//! Models: a ladder of quick probes against Fisher, and whether more rows would help.

use super::{Draw, List, View, absent, has_two_classes};
use crate::chart::{Curve, Trace};
use crate::diagnosis::{ClassCount, Diagnosis, Stage};
use crate::metrics::Distribution;
use crate::probes::{BiggerModel, Comparison, Outcome, Probe, ProbeFigures, ProbeKind};
use crate::text::{count, percent};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, plots, words};
use crate::tui::keys::Action;

pub const VIEWS: &[View] = &[
    View {
        title: "Probes",
        explanation: "Each probe is another kind of model, scored on the same folds, with its interval drawn against \
            Fisher's line. If none gains much, the limit is in the features and a bigger model will not help.",
        hints: &[(&[Action::Up, Action::Down], "probe")],
        list: List { name: "probes", len: |app| Some(app.diagnosis()?.comparison.as_ref()?.probes.len()) },
        draw: Draw::Fitted(probes),
        ..View::PLAIN
    },
    View {
        title: "Learning curve",
        explanation: "Fisher is fitted on ever more rows and scored on rows held out. If that line still climbs at \
            its right end more rows would help, and once it meets the training line they would not.",
        draw: Draw::Fitted(learning),
        ..View::PLAIN
    },
];

fn missing(pane: &mut Pane, app: &App) {
    let why = if app.launch.compare {
        "There are too few rows to compare models on."
    } else {
        "The probes are off, by --no-compare."
    };
    absent(pane, app, Stage::Models, why);
}

fn figures(probe: &Probe) -> Option<&ProbeFigures> {
    if let Outcome::Done(figures) = &probe.outcome { Some(figures) } else { None }
}

fn forecast(comparison: &Comparison) -> String {
    let Some(forecast) = &comparison.forecast else {
        let running = comparison.probes.iter().any(|probe| probe.outcome == Outcome::Waiting);
        return if running {
            "Would a bigger model help? Not all probes are in."
        } else {
            "No probe could be scored."
        }
        .into();
    };
    let winning =
        comparison.probes.iter().find(|probe| Some(probe.kind) == forecast.winner).and_then(figures);
    let by = winning.map_or(String::new(), |figures| {
        match figures.precision_gain.filter(|_| forecast.by_precision) {
            Some(gain) => format!("{:.2} in average precision", gain.size),
            None => format!("{:.1} points", 100.0 * figures.gain),
        }
    });
    match (forecast.answer, forecast.winner.map(ProbeKind::title)) {
        (BiggerModel::Likely, Some(winner)) => {
            format!("Another model would likely help: {winner} gains {by}.")
        }
        (BiggerModel::Unlikely, _) => {
            "A bigger model is unlikely to help: no probe gains much on Fisher.".into()
        }
        (_, Some(winner)) => format!("Unclear: {winner} gains {by}, too little to count on."),
        (_, None) => "It is unclear whether a bigger model would help.".into(),
    }
}

fn probes(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(comparison) = &diagnosis.comparison else { return missing(pane, app) };
    let (look, theme, probes) = (&app.look, app.look.theme, &comparison.probes);
    pane.text(&forecast(comparison), theme.strong);
    if comparison.sampled {
        pane.aside(&format!("On a sample of {} rows, Fisher included.", count(comparison.rows)));
    }
    let range = Curve::span(probes.iter().filter_map(figures).flat_map(|figures| figures.interval), 0.02);
    let fisher = probes.first().and_then(figures).map(|figures| figures.balanced_accuracy);
    let winner = comparison.forecast.as_ref().and_then(|forecast| forecast.winner);
    let two = has_two_classes(diagnosis);
    let heads = [
        Head::Name("held out"),
        Head::Rest(""),
        Head::Figure("balanced"),
        Head::Figure("gain"),
        Head::Figure("AUC"),
        Head::Figure("avg prec"),
    ];
    pane.table(&heads[..5 + usize::from(two)], probes.len(), app.pointer(), |at| {
        let probe = &probes[at];
        let style = if Some(probe.kind) == winner { theme.good.bold() } else { theme.plain };
        let name = Cell::Text(probe.kind.title().into(), style);
        let Some(figures) = figures(probe) else {
            let state = if probe.outcome == Outcome::Waiting { "waiting…" } else { "skipped" };
            return vec![name, Cell::bar(theme.faint, |_| state.into())];
        };
        let bar =
            move |cells| look.interval_bar(figures.balanced_accuracy, figures.interval, fisher, range, cells);
        let gain = if at == 0 { String::new() } else { format!("{:+.1}", 100.0 * figures.gain) };
        let texts = [
            format!("{:.1}%", 100.0 * figures.balanced_accuracy),
            gain,
            words::figure(figures.auc),
            words::figure(figures.average_precision),
        ];
        let bar = Cell::bar(if Some(probe.kind) == winner { theme.good } else { theme.accent }, bar);
        [name, bar].into_iter().chain(texts.map(|text| Cell::Text(text, style))).collect()
    });
    if let Some(probe) = probes.get(app.cursor()) {
        one_probe(pane, diagnosis, probe);
    }
}

fn one_probe(pane: &mut Pane, diagnosis: &Diagnosis, probe: &Probe) {
    let roomy = pane.height() > 10;
    pane.top(roomy.into());
    let lead = if probe.kind == ProbeKind::Fisher { "Fisher is" } else { "A win would mean:" };
    let mut about = format!("{lead} {}.", probe.kind.meaning());
    match &probe.outcome {
        Outcome::Waiting => pane.aside(&about),
        Outcome::Skipped(reason) => pane.say(&format!("Skipped: {reason}")),
        Outcome::Done(figures) => {
            if !figures.detail.is_empty() {
                about += &format!(" Here: {}.", figures.detail.trim_end_matches('.'));
            }
            pane.say(&about);
            let two = has_two_classes(diagnosis);
            if roomy || !two {
                pane.aside(if two {
                    "Its held-out scores:"
                } else {
                    "The true class's lead over the best other; below 0 is a miss:"
                });
            }
            let (classes, zero) = (&diagnosis.data.classes, (!two).then_some(0.0));
            if pane.height() > classes.len() {
                plots::histograms(&pane.top(16.max(classes.len() + 1)), classes, &figures.scores, zero, 0);
            } else if !two && pane.height() >= 2 {
                let all = ClassCount { name: "all".into(), count: 0 };
                plots::histograms(pane, &[all], &[Distribution::pooled(&figures.scores)], zero, 0);
            }
        }
    }
}

fn learning(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let curve = diagnosis.comparison.as_ref().and_then(|comparison| comparison.learning_curve.as_ref());
    let Some((curve, last)) = curve.and_then(|curve| Some((curve, curve.points.last()?))) else {
        return missing(pane, app);
    };
    let theme = app.look.theme;
    let answer = if curve.more_rows_help {
        "More rows would help: the curve still climbs."
    } else {
        "More rows would not help Fisher much."
    };
    pane.text(answer, theme.strong);
    let (rows, held, trained) = (count(last.rows), percent(last.balanced_accuracy), percent(last.training));
    pane.say(&format!("With {rows} training rows: {held} held out, {trained} on those rows."));
    pane.skip();
    let training: Vec<_> = curve.points.iter().map(|point| [point.rows as f64, point.training]).collect();
    let held_out: Vec<_> =
        curve.points.iter().map(|point| [point.rows as f64, point.balanced_accuracy]).collect();
    let traces = [
        Trace { points: &training, style: theme.faint, mark: Some('t') },
        Trace { points: &held_out, style: theme.accent, mark: Some('o') },
    ];
    let ranges =
        [[0.0, last.rows as f64], Curve::span(training.iter().chain(&held_out).map(|at| at[1]), 0.1)];
    let titles = ["training rows", "balanced accuracy: o held out, t training"];
    pane.widget(Curve { look: &app.look, traces: &traces, titles, ranges });
}
