//! Importance, by forward selection: how few columns will do.

use super::{Draw, List, View, absent};
use crate::chart::{Curve, Trace};
use crate::diagnosis::{Diagnosis, Selection, Stage};
use crate::spec::{Remedy, Select};
use crate::text::{count, counted, percent};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, words};
use crate::tui::keys::Action;

pub const VIEW: View = View {
    title: "Selection",
    explanation: "Columns are added one at a time, each the one that helps most, and the choice is redone inside \
        every fold so that the curve is honest. A column that few folds chose could as well be another.",
    hints: &[(&[Action::Up, Action::Down], "point"), (&[Action::Confirm], "adopt")],
    list: List { name: "selection", len: |app| Some(selection(app)?.curve.len()) },
    draw: Draw::Fitted(draw),
    act,
    ..View::PLAIN
};

fn selection(app: &App) -> Option<&Selection> {
    app.diagnosis()?.selection.as_ref()
}

fn act(app: &mut App, action: Action) {
    match (action, selection(app).and_then(|selection| selection.curve.get(app.cursor())).copied()) {
        (Action::Confirm, Some(point)) => app.apply(&Remedy::Select(Select::Count(point.columns))),
        (Action::Left, _) => app.act(Action::Up),
        (Action::Right, _) => app.act(Action::Down),
        _ => {}
    }
}

pub fn enough(selection: &Selection) -> String {
    let all = format!("all {}", count(selection.all_columns));
    match selection.enough {
        Some(1) => format!("One column comes within 0.01 AUC of {all}."),
        Some(enough) => format!("{} come within 0.01 AUC of {all}.", counted(enough, "column")),
        None => format!("No point here comes within 0.01 AUC of {all} ({:.3}).", selection.all_columns_auc),
    }
}

fn draw(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(selection) = diagnosis.selection.as_ref().filter(|selection| !selection.curve.is_empty()) else {
        return absent(pane, app, Stage::Selection, "Selection needs several columns, and rows to hold out.");
    };
    let (theme, cursor) = (app.look.theme, app.cursor());
    pane.text(&enough(selection), theme.strong);
    let chart = pane.top((pane.height() / 2).max(pane.height().saturating_sub(selection.curve.len() + 1)));
    let points: Vec<_> = selection.curve.iter().map(|point| [point.columns as f64, point.auc]).collect();
    let across = Curve::span(points.iter().map(|point| point[0]), 1.0);
    let whole = across.map(|end| [end, selection.all_columns_auc]);
    let traces = [
        Trace { points: &whole, style: theme.faint, mark: None },
        Trace { points: &points, style: theme.accent, mark: Some('o') },
        Trace { points: &points[cursor..=cursor], style: theme.cursor, mark: Some('X') },
    ];
    let ranges = [across, Curve::span(points.iter().chain(&whole).map(|point| point[1]), 0.02)];
    chart.widget(Curve { look: &app.look, traces: &traces, titles: ["", ""], ranges });

    let heads = [
        Head::Figure("columns"),
        Head::Name("adds"),
        Head::Figure("AUC"),
        Head::Figure("balanced"),
        Head::Figure("chosen by"),
        Head::Figure("Wilks"),
    ];
    pane.table(&heads, points.len(), app.pointer(), |at| {
        let (point, column) = (selection.curve[at], selection.order.get(selection.curve[at].columns - 1));
        let folds = column.and_then(|column| column.chosen.get(at.max(cursor)));
        vec![
            Cell::Text(
                count(point.columns),
                if Some(point.columns) == selection.enough { theme.good.bold() } else { theme.plain },
            ),
            Cell::plain(column.map_or("", |column| &column.name)),
            Cell::plain(words::figure(point.auc)),
            Cell::plain(percent(point.balanced_accuracy)),
            Cell::plain(folds.map_or(String::new(), |folds| format!("{folds} of {} folds", selection.folds))),
            Cell::Text(words::figure(column.map(|column| column.wilks_lambda)), theme.faint),
        ]
    });
}
