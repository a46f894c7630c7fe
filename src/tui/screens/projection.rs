//! Projection: a threshold to move over the scores, and to adopt.

use super::classes::FEATURED;
use super::{List, View};
use crate::diagnosis::Thresholds;
use crate::metrics::Distribution;
use crate::present::{scores, verdict, worth};
use crate::spec::{Remedy, ThresholdRule};
use crate::text::significant;
use crate::tui::app::App;
use crate::tui::keys::{Action, Hint};

/// About this many steps take the threshold across the plot.
const STEPS: f64 = 70.0;
const HINTS: &[Hint] = &[
    (&[Action::Left, Action::Right], "threshold"),
    (&[Action::Up, Action::Down], "move"),
    (&[Action::Confirm], "adopt"),
    (&[Action::Back], "put it back"),
];

pub const VIEWS: &[View] = &[
    View { hints: HINTS, usable, list: FEATURED, act: move_threshold, ..View::of(&scores::HELD_OUT) },
    View {
        hints: &[(&[Action::Metric], "costs")],
        usable: |app, _| thresholds(app).is_some(),
        suits: |diagnosis| !verdict::is_drift(diagnosis),
        ..View::of(&worth::WORTH)
    },
    View {
        hints: HINTS,
        usable,
        suits: |diagnosis| diagnosis.thresholds.is_some(),
        list: List { name: "rules", len: |app| Some(thresholds(app)?.rules.len()) },
        act: adopt_rule,
        ..View::of(&scores::CURVES)
    },
    View { hints: HINTS, usable, list: FEATURED, act: move_threshold, ..View::of(&scores::TRAINING) },
];

fn thresholds(app: &App) -> Option<&Thresholds> {
    app.diagnosis()?.thresholds.as_deref()
}

fn usable(app: &App, action: Action) -> bool {
    match action {
        Action::Left => thresholds(app).is_some(),
        Action::Up => app.view().list.rows(app) > 0,
        Action::Confirm => app.bench.cut.is_some() || app.view().list.name == "rules",
        _ => app.bench.cut.is_some(),
    }
}

fn move_threshold(app: &mut App, action: Action) {
    let now = app.diagnosis().and_then(|diagnosis| scores::threshold(diagnosis, app.pointer()));
    let (Some(thresholds), Some(now)) = (thresholds(app), now) else {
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
    match thresholds(app).and_then(|thresholds| thresholds.rules.get(app.cursor())) {
        Some(outcome) if action == Action::Confirm && app.bench.cut.is_none() => {
            app.apply(&Remedy::Threshold(outcome.rule))
        }
        _ => move_threshold(app, action),
    }
}
