//! Projection: the scores by class, a threshold to move, and what each cut would give.

use super::{Draw, List, NOTHING_HELD_OUT, View, absent, has_two_classes, offer};
use crate::chart::{Curve, Trace};
use crate::diagnosis::{Diagnosis, Stage, Thresholds};
use crate::metrics::{CurvePoint, Distribution, Ranking};
use crate::spec::{Remedy, ThresholdRule};
use crate::text::{count, number, percent, significant};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, plots, words};
use crate::tui::keys::{Action, Hint};

/// About this many steps take the threshold across the plot.
const STEPS: f64 = 70.0;
const HINTS: &[Hint] = &[(&[Action::Left, Action::Right], "threshold")];
/// So many classes may need pages.
const MANY_CLASSES: List = List {
    name: "histograms",
    len: |app| Some(app.diagnosis()?.data.classes.len()).filter(|&classes| classes > 12),
};

pub const VIEWS: &[View] = &[
    View {
        title: "Out of fold",
        explanation: "Each row is scored by a fit that never saw it, and each class is drawn to its own height. \
            Where the classes overlap, no threshold can get every row right.",
        hints: HINTS,
        usable: |app, _| thresholds(app).is_some(),
        list: MANY_CLASSES,
        draw: Draw::Fitted(|pane, app, diagnosis| scores(pane, app, diagnosis, false)),
        act: move_cut,
        ..View::PLAIN
    },
    View {
        title: "Training",
        explanation: "These are the scores of the rows that the fit was made on, so they flatter it. If they part \
            much better than the out-of-fold scores, the fit has learnt noise.",
        hints: HINTS,
        usable: |app, _| thresholds(app).is_some(),
        list: MANY_CLASSES,
        draw: Draw::Fitted(|pane, app, diagnosis| scores(pane, app, diagnosis, true)),
        act: move_cut,
        ..View::PLAIN
    },
    View {
        title: "Curves and rules",
        explanation: "Each curve shows what every threshold would give, and X is the current one. With a rare class \
            trust the precision curve, since a low false alarm rate can still mean more false alarms than hits.",
        hints: &[HINTS[0], (&[Action::Up, Action::Down], "rule"), (&[Action::Confirm], "adopt")],
        suits: has_two_classes,
        list: List { name: "rules", len: |app| Some(thresholds(app)?.rules.len()) },
        draw: Draw::Fitted(curves_and_rules),
        act: adopt_rule,
        ..View::PLAIN
    },
];

fn thresholds(app: &App) -> Option<&Thresholds> {
    app.diagnosis()?.thresholds.as_deref()
}

fn cut(app: &App) -> Option<f64> {
    app.bench.cut.or(app.diagnosis()?.fit.threshold)
}

fn move_cut(app: &mut App, action: Action) {
    let (Some(thresholds), Some(now)) = (thresholds(app), cut(app)) else {
        let key = app.keymap.key(Action::ShowClasses);
        return app.say(format!("A threshold needs two classes; open a pair on the Classes screen ({key})"));
    };
    let [low, high] = Distribution::plot_range(&thresholds.ranking.classes);
    let rounded = |value: f64, digits| significant(value, digits).parse().unwrap_or(value);
    let step = rounded((high - low) / STEPS, 1);
    let stepped = |by: f64| Some(rounded(((now.clamp(low, high) / step).round() + by) * step, 8));
    match (action, app.bench.cut) {
        (Action::Left, _) => app.bench.cut = stepped(-1.0),
        (Action::Right, _) => app.bench.cut = stepped(1.0),
        (Action::Confirm, Some(cut)) => app.apply(&Remedy::Threshold(ThresholdRule::Fixed(cut))),
        _ => {}
    }
}

fn adopt_rule(app: &mut App, action: Action) {
    match thresholds(app)
        .and_then(|thresholds| thresholds.rules.get(app.cursor()))
        .map(|outcome| outcome.rule)
    {
        Some(rule) if action == Action::Confirm && app.bench.cut.is_none() => {
            app.apply(&Remedy::Threshold(rule))
        }
        _ => move_cut(app, action),
    }
}

fn scores(pane: &mut Pane, app: &App, diagnosis: &Diagnosis, training: bool) {
    let Some(projection) = &diagnosis.projection else {
        return absent(pane, app, Stage::Classes, NOTHING_HELD_OUT);
    };
    if projection.out_of_fold.is_empty() && !training {
        return pane.say("Nothing could be held out. The next view has the training scores.");
    }
    match diagnosis.thresholds.as_ref().zip(cut(app)) {
        Some((thresholds, cut)) => {
            let ranking = if training { &thresholds.training } else { &thresholds.ranking };
            if pane.height() >= 30 {
                curves(&mut pane.bottom(pane.height() * 2 / 5), ranking, cut);
                pane.bottom(1);
            }
            at_cut(&mut pane.bottom(3), app, diagnosis, ranking, cut);
        }
        None => pane
            .caption("On the first discriminant. The Classes screen adds the second.", app.look.theme.faint),
    }
    let values = if training { &projection.training } else { &projection.out_of_fold };
    plots::histograms(pane, &diagnosis.data.classes, values, cut(app), app.cursor());
}

fn at_cut(pane: &mut Pane, app: &App, diagnosis: &Diagnosis, ranking: &Ranking, cut: f64) {
    let (theme, matrix, metric) = (app.look.theme, ranking.confusion(cut), diagnosis.spec.metric);
    let wrong = |class: usize| {
        let name = app.look.clip(&diagnosis.data.classes[class].name, 10);
        format!("{} of {} in class {name}", count(matrix.0[class][1 - class]), count(matrix.actual(class)))
    };
    pane.line(&format!("Cut {} misses {}, {}", number(cut), wrong(1), wrong(0)), theme.strong);
    let point = ranking.point(cut);
    let [recall, precision, alarms] = [point.recall, point.precision, point.false_alarm_rate].map(percent);
    let merit = format!("{} {:.3}", metric.title(), matrix.metric(metric));
    pane.line(
        &format!("recall {recall} · precision {precision} · false alarms {alarms} · {merit}"),
        theme.plain,
    );
    match app.bench.cut {
        Some(_) => {
            let back = app.keymap.key(Action::Back);
            pane.line(&format!("{} · {back}: put it back", offer(app, "adopt this threshold")), theme.accent);
        }
        None => pane.line("Counted on the rows that chose the cut, so a little optimistic", theme.faint),
    }
}

fn curves(pane: &mut Pane, ranking: &Ranking, cut: f64) {
    let (look, theme, cuts) = (pane.look, pane.look.theme, ranking.curve(120));
    let plot = |pane: Pane, titles, place: fn(&CurvePoint) -> [f64; 2], chance: [[f64; 2]; 2]| {
        let (points, here): (Vec<_>, _) = (cuts.iter().map(place).collect(), [place(&ranking.point(cut))]);
        let traces = [
            Trace { points: &chance, style: theme.faint, mark: None },
            Trace { points: &points, style: theme.accent, mark: None },
            Trace { points: &here, style: theme.cursor, mark: Some('X') },
        ];
        pane.widget(Curve { look, traces: &traces, titles, ranges: [[0.0, 1.0]; 2] });
    };
    let roc = pane.left(pane.width().saturating_sub(3) / 2, 3);
    plot(
        roc,
        ["false alarm rate", "recall (ROC)"],
        |at| [at.false_alarm_rate, at.recall],
        [[0.0; 2], [1.0; 2]],
    );
    let guessing = ranking.point(f64::NEG_INFINITY).precision;
    plot(
        pane.clone(),
        ["recall", "precision"],
        |at| [at.recall, at.precision],
        [[0.0, guessing], [1.0, guessing]],
    );
}

fn curves_and_rules(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (Some(thresholds), Some(cut)) = (&diagnosis.thresholds, cut(app)) else { return };
    let (rules, metric) = (&thresholds.rules, diagnosis.spec.metric);
    let mut below = pane.bottom(4);
    if app.bench.cut.is_some() || rules.is_empty() {
        below.skip();
        at_cut(&mut below, app, diagnosis, &thresholds.ranking, cut);
    } else {
        let title = metric.title();
        let figures = ["threshold", "recall", "precision", "specificity", &title].map(Head::Figure);
        below.table(&[&[Head::Name("held out")], &figures[..]].concat(), rules.len(), app.pointer(), |at| {
            let (outcome, matrix) = (&rules[at], &rules[at].confusion);
            let mark = if outcome.rule == diagnosis.spec.threshold { " <" } else { "" };
            let [recall, precision, specificity] =
                [matrix.recall(1), matrix.precision(1), matrix.recall(0)].map(percent);
            let (name, threshold) = (format!("{}{mark}", outcome.rule), format!("{:.2}", outcome.threshold));
            [name, threshold, recall, precision, specificity, words::figure(matrix.metric(metric))]
                .map(Cell::plain)
                .into()
        });
    }
    curves(pane, &thresholds.ranking, cut);
}
