//! Importance: a cursor among the weights, the column under it, and selection.

use std::sync::Arc;

use super::{Fetched, List, View, unanswered};
use crate::diagnosis::{ColumnView, Fitted};
use crate::present::weights::{self, WeightOrder, WeightRow, Weights};
use crate::present::{Element, Emphasis, one_column, selection};
use crate::spec::{Remedy, Select};
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

const WEIGHTS: List = List { name: "weights", len: |app| Some(app.bench.weights.rows.len()) };
const MOVE: Hint = (&[Action::Up, Action::Down], "column");
/// The values of the column under the cursor take this many lines below the weights, if twice as many are free.
const VALUES_HEIGHT: usize = 13;

pub const VIEWS: &[View] = &[
    View {
        hints: &[
            (&[Action::Confirm], "open"),
            (&[Action::Toggle], "drop"),
            (&[Action::Sort], "sort"),
            (&[Action::Left, Action::Right], "levels"),
        ],
        list: WEIGHTS,
        draw: listing,
        act,
        column,
        ..View::of(&weights::WEIGHTS)
    },
    View {
        hints: &[MOVE, (&[Action::Log], "log"), (&[Action::Rank], "rank"), (&[Action::Missing], "missing")],
        list: WEIGHTS,
        draw: |pane, app| if app.diagnosis().is_some() { values(pane, app) } else { unanswered(pane, app) },
        act,
        column,
        ..View::of(&one_column::VALUES)
    },
    View { hints: &[MOVE], list: WEIGHTS, draw: path, act, column, ..View::of(&weights::PATH) },
    View {
        hints: &[(&[Action::Up, Action::Down], "point"), (&[Action::Confirm], "adopt")],
        list: List { name: "selection", len: |app| Some(app.diagnosis()?.selection.as_ref()?.curve.len()) },
        act: adopt_selection,
        ..View::of(&selection::CURVE)
    },
];

#[derive(Default)]
pub struct WeightsState {
    rows: Vec<WeightRow>,
    fresh: bool,
    order: WeightOrder,
    all_levels: bool,
    /// The column that the cursor stays on while the order changes.
    pub anchor: Option<usize>,
    /// The values of the column under the cursor.
    values: Fetched<Fitted, usize, ColumnView>,
}

impl WeightsState {
    pub fn invalidate(&mut self) {
        self.fresh = false;
    }
}

fn column(app: &App) -> Option<usize> {
    app.bench.weights.rows.get(app.cursor()).map(|row| row.column)
}

/// The newest weights, provisional or not.
fn newest(app: &App) -> Option<Weights<'_>> {
    let provisional = || {
        Some(Weights { table: app.table()?, features: &app.bench.preview.as_ref()?.importance, columns: &[] })
    };
    app.bench.exact().map(Weights::of).or_else(provisional)
}

fn act(app: &mut App, action: Action) {
    let pointed = column(app);
    let state = &mut app.bench.weights;
    match action {
        Action::Sort => {
            state.order = state.order.next();
            app.bench.cursors.remove(WEIGHTS.name);
        }
        Action::Left | Action::Right => (state.all_levels, state.anchor) = (action == Action::Right, pointed),
        Action::Confirm => return app.show_view(Action::ShowImportance, one_column::VALUES.title),
        _ => return,
    }
    state.invalidate();
}

fn adopt_selection(app: &mut App, action: Action) {
    let point = app.diagnosis().and_then(|diagnosis| diagnosis.selection.as_ref()?.curve.get(app.cursor()));
    if let (Action::Confirm, Some(point)) = (action, point) {
        app.apply(&Remedy::Select(Select::Count(point.columns)));
    }
}

pub fn prepare_rows(app: &mut App) {
    let state = &app.bench.weights;
    if app.view().list.name == WEIGHTS.name && !state.fresh {
        let listed = |column| app.bench.columns.shown.binary_search(&column).is_ok();
        let rows =
            newest(app).map_or(Vec::new(), |weights| weights.arrange(state.order, state.all_levels, listed));
        let anchored = rows.iter().position(|row| Some(row.column) == state.anchor);
        app.bench.cursors.extend(anchored.map(|at| (WEIGHTS.name, at)));
        (app.bench.weights.rows, app.bench.weights.fresh) = (rows, true);
    }
}

pub fn prepare(app: &mut App) {
    prepare_rows(app);
    if app.view().list.name == WEIGHTS.name
        && let (Some(column), Some(diagnosis)) = (column(app), app.bench.exact())
    {
        let fitted = Arc::clone(&diagnosis.fitted);
        Fetched::want(
            app,
            |app| &mut app.bench.weights.values,
            fitted,
            column,
            |fitted, &column| fitted.column_view(column),
        );
    }
}

fn listing(pane: &mut Pane, app: &App) {
    let (Some(weights), state) = (newest(app), &app.bench.weights) else { return unanswered(pane, app) };
    let provisional = || {
        Element::Text("Provisional: these weights come before any row is scored.".into(), Emphasis::Accent)
    };
    let mut shown = vec![app.bench.exact().map_or_else(provisional, weights::lead)];
    if !app.bench.columns.filter.text.is_empty() {
        let (filter, key) = (&app.bench.columns.filter.text, app.keymap.key(Action::Back));
        shown.push(Element::Text(
            format!("Only the columns that match /{filter}; {key} shows all").into(),
            Emphasis::Accent,
        ));
    }
    shown.push(weights.listing(state.rows.clone(), state.order));
    let spare = pane.height().saturating_sub(state.rows.len() + 2 * shown.len() + 1);
    let least = if pane.height() >= 2 * VALUES_HEIGHT { VALUES_HEIGHT } else { 0 };
    if spare.max(least) >= VALUES_HEIGHT / 2 {
        values(&mut pane.bottom(spare.max(least)), app);
        pane.bottom(1);
    }
    elements::draw(pane, app, &shown);
}

fn values(pane: &mut Pane, app: &App) {
    match (app.bench.exact(), app.bench.weights.values.latest()) {
        (Some(diagnosis), Some((&column, Ok(view)))) => {
            elements::draw(pane, app, &one_column::values(diagnosis, column, view))
        }
        (_, Some((_, Err(error)))) => pane.text(&error.to_string(), app.look.theme.bad),
        _ => {}
    }
}

fn path(pane: &mut Pane, app: &App) {
    match (app.bench.exact(), app.bench.weights.rows.get(app.cursor())) {
        (Some(diagnosis), Some(row)) => elements::draw(pane, app, &[weights::path(diagnosis, row.feature)]),
        _ => unanswered(pane, app),
    }
}
