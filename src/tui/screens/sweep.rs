//! Sweep: adopting a λ, or a λ with a threshold.

use super::{List, View, topic, unanswered};
use crate::present::{sweep, words};
use crate::spec::{Remedy, ThresholdRule};
use crate::text::{number, significant};
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

pub const LAMBDAS: List = List { name: "lambdas", len: |app| Some(app.bench.sweep().len()) };
const ADOPT: Hint = (&[Action::Confirm], "adopt");
const AUTOMATIC: Hint = (&[Action::Automatic], "automatic");

pub const VIEWS: &[View] = &[
    View {
        hints: &[(&[Action::Up, Action::Down, Action::Left, Action::Right], "cell"), ADOPT, AUTOMATIC],
        suits: |diagnosis| sweep::grid(diagnosis).is_some(),
        list: LAMBDAS,
        draw: |pane, app| if app.bench.exact().is_some() { topic(pane, app) } else { table(pane, app) },
        act: on_map,
        ..View::of(&sweep::MAP)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "λ"), ADOPT, AUTOMATIC],
        list: LAMBDAS,
        draw: table,
        act: |app, action| {
            if let (Action::Confirm, Some(row)) = (action, app.bench.sweep().get(app.cursor())) {
                app.apply(&Remedy::Lambda(vec![row.lambda]));
            }
        },
        ..View::of(&sweep::TABLE)
    },
];

fn on_map(app: &mut App, action: Action) {
    let Some((diagnosis, map)) = app.bench.exact().and_then(|exact| Some((exact, sweep::grid(exact)?)))
    else {
        return;
    };
    let column = sweep::pointed_column(diagnosis, map, app.pointer());
    match action {
        Action::Left => app.bench.map_column = Some(column.saturating_sub(1)),
        Action::Right => app.bench.map_column = Some((column + 1).min(map.thresholds.len() - 1)),
        Action::Confirm => {
            let (lambda, cut) = (diagnosis.sweep[app.cursor()].lambda, map.thresholds[column]);
            let cut = significant(cut, 10).parse().unwrap_or(cut);
            app.change(format!("use λ = {} at {}", words::lambda(lambda), number(cut)), |spec| {
                (spec.lambda, spec.threshold) = (vec![lambda], ThresholdRule::Fixed(cut));
            });
        }
        _ => {}
    }
}

fn table(pane: &mut Pane, app: &App) {
    let Some(lambda) = app.bench.lambda() else { return unanswered(pane, app) };
    match app.bench.preview {
        Some(_) => {
            pane.line("Provisional: from the moments alone, before any row is scored.", app.look.theme.accent)
        }
        None => {
            pane.say("* is the λ in use. A larger one steadies the weights, but blunts the fit.");
            app.diagnosis().and_then(words::training_folds_note).into_iter().for_each(|note| pane.say(note));
        }
    }
    elements::draw(pane, app, &sweep::table(app.bench.sweep().iter(), lambda, app.bench.spec.metric));
}
