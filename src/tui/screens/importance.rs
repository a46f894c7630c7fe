//! Importance: a cursor among the columns or their markers, the inside of the one under it, and selection.

use std::sync::Arc;

use super::{Fetched, List, View, topic, unanswered};
use crate::diagnosis::{ColumnImportance, ColumnView, Diagnosis, Fitted};
use crate::present::weights::{self, WeightOrder, WeightRow};
use crate::present::{Element, Emphasis, Pointer, markers, one_column, selection};
use crate::spec::{Remedy, Select};
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

const WEIGHTS: List = List { name: "weights", len: |app| Some(app.bench.weights.rows.len()) };
const MARKERS: List = List { name: "markers", len: |app| Some(app.diagnosis()?.markers.len()) };
const MOVE: Hint = (&[Action::Up, Action::Down], "column");
/// The inside of the column under the cursor takes this many lines below a list, if twice as many are free.
const INSIDE_HEIGHT: usize = 14;
/// A list's introduction and heading, and the blank lines around it.
const LINES_AROUND_A_LIST: usize = 4;

pub const VIEWS: &[View] = &[
    View {
        hints: &[
            (&[Action::Confirm], "open"),
            (&[Action::Toggle], "drop"),
            (&[Action::Sort], "sort"),
            (&[Action::Right], "unfold"),
            (&[Action::Treat], "treat as"),
            (&[Action::Derive], "derive"),
        ],
        list: WEIGHTS,
        draw: listing,
        act,
        column,
        ..View::of(&weights::SHARES)
    },
    View {
        hints: &[
            MOVE,
            (&[Action::Treat], "treat as"),
            (&[Action::Missing], "missing"),
            (&[Action::Toggle], "drop"),
        ],
        list: WEIGHTS,
        draw: |pane, app| if app.bench.exact().is_some() { inside(pane, app) } else { unanswered(pane, app) },
        act,
        column,
        ..View::of(&one_column::INSIDE)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "marker"), (&[Action::Export], "export")],
        list: MARKERS,
        draw: |pane, app| {
            inside_below(pane, app);
            topic(pane, app);
        },
        column: |app| Some(marked_column(app.diagnosis()?, app.cursor())?.column),
        ..View::of(&markers::MARKERS)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "vector"), (&[Action::Confirm], "use it alone")],
        suits: markers::has_rival_vectors,
        list: List { name: "vectors", len: |app| Some(app.diagnosis()?.vectors.len()) },
        act: adopt_vector,
        ..View::of(&markers::VECTORS)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "point"), (&[Action::Confirm], "adopt")],
        list: List { name: "selection", len: |app| Some(app.diagnosis()?.selection.as_ref()?.curve.len()) },
        act: adopt_selection,
        ..View::of(&selection::CURVE)
    },
    View { hints: &[MOVE], list: WEIGHTS, draw: path, act, column, ..View::of(&weights::PATH) },
];

#[derive(Default)]
pub struct WeightsState {
    rows: Vec<WeightRow>,
    fresh: bool,
    order: WeightOrder,
    /// The column whose features are listed under it.
    unfolded: Option<usize>,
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

fn marked_column(diagnosis: &Diagnosis, marker: usize) -> Option<&ColumnImportance> {
    let name = &diagnosis.markers.get(marker)?.column;
    diagnosis.column_importance.iter().find(|whole| whole.name == *name)
}

/// The column under the cursor of the view in front, once the figures are exact.
fn pointed(app: &App) -> Option<(&Diagnosis, &ColumnImportance)> {
    let diagnosis = app.bench.exact()?;
    let whole = match app.view().list.name {
        name if name == WEIGHTS.name => {
            diagnosis.column_importance.get(app.bench.weights.rows.get(app.cursor())?.whole)
        }
        name if name == MARKERS.name => marked_column(diagnosis, app.cursor()),
        _ => None,
    };
    Some((diagnosis, whole?))
}

fn act(app: &mut App, action: Action) {
    let pointed = column(app);
    let state = &mut app.bench.weights;
    match action {
        Action::Sort => {
            (state.order, state.anchor) = (state.order.next(), None);
            app.bench.cursors.remove(WEIGHTS.name);
        }
        Action::Left => (state.unfolded, state.anchor) = (None, pointed),
        Action::Right => (state.unfolded, state.anchor) = (pointed, pointed),
        Action::Confirm => return app.show_view(Action::ShowImportance, one_column::INSIDE.title),
        Action::Back => return app.show_view(Action::ShowImportance, weights::SHARES.title),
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

fn adopt_vector(app: &mut App, action: Action) {
    let vectors = app.diagnosis().map_or(&[][..], |diagnosis| &diagnosis.vectors);
    if let (Action::Confirm, Some(chosen)) = (action, vectors.get(app.cursor())) {
        let others = vectors.iter().map(|vector| vector.name.clone()).filter(|name| *name != chosen.name);
        app.apply(&Remedy::Drop(others.collect()));
    }
}

pub fn prepare_rows(app: &mut App) {
    let state = &app.bench.weights;
    if app.view().list.name == WEIGHTS.name && !state.fresh {
        let listed = |column| app.bench.columns.shown.binary_search(&column).is_ok();
        let rows = app
            .bench
            .newest_weights()
            .map_or(Vec::new(), |weights| weights.arrange(state.order, state.unfolded, listed));
        let anchored = rows.iter().position(|row| Some(row.column) == state.anchor);
        app.bench.cursors.extend(anchored.map(|at| (WEIGHTS.name, at)));
        (app.bench.weights.rows, app.bench.weights.fresh) = (rows, true);
    }
}

pub fn prepare(app: &mut App) {
    prepare_rows(app);
    if let Some((diagnosis, whole)) =
        pointed(app).filter(|(diagnosis, whole)| one_column::needs_view(diagnosis, whole))
    {
        let (fitted, column) = (Arc::clone(&diagnosis.fitted), whole.column);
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
    let (Some(weights), state) = (app.bench.newest_weights(), &app.bench.weights) else {
        return unanswered(pane, app);
    };
    let provisional = || {
        Element::Text("Provisional: these figures come before any row is scored.".into(), Emphasis::Accent)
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
    inside_below(pane, app);
    elements::draw(pane, app, &shown);
}

/// Takes the bottom of the pane for the inside of a column, if the view's list can spare it.
fn inside_below(pane: &mut Pane, app: &App) {
    let spare = pane.height().saturating_sub(app.view().list.rows(app) + LINES_AROUND_A_LIST);
    let is_tall = pane.height() >= 2 * INSIDE_HEIGHT;
    if spare >= INSIDE_HEIGHT / 2 || is_tall {
        let lines = if is_tall && spare < 2 * INSIDE_HEIGHT / 3 { INSIDE_HEIGHT } else { spare };
        inside(&mut pane.bottom(lines), app);
        pane.bottom(1);
    }
}

fn inside(pane: &mut Pane, app: &App) {
    let Some((diagnosis, whole)) = pointed(app) else { return };
    let marker = diagnosis.markers.get(app.cursor()).filter(|_| app.view().list.name == MARKERS.name);
    let pointer = Pointer { class: marker.map(|marker| marker.class), ..Pointer::default() };
    if !one_column::needs_view(diagnosis, whole) {
        return elements::draw(pane, app, &one_column::inside(diagnosis, whole, None, pointer));
    }
    match app.bench.weights.values.latest() {
        // The last column's values stay in view until this one's come, so that nothing flickers.
        Some((&column, Ok(view))) => {
            if let Some(fetched) = diagnosis.column_importance.iter().find(|whole| whole.column == column) {
                elements::draw(pane, app, &one_column::inside(diagnosis, fetched, Some(view), pointer));
            }
        }
        Some((_, Err(error))) => pane.text(&error.to_string(), app.look.theme.bad),
        None => {}
    }
}

fn path(pane: &mut Pane, app: &App) {
    match (app.bench.exact(), app.bench.weights.rows.get(app.cursor())) {
        (Some(diagnosis), Some(row)) => elements::draw(pane, app, &[weights::path(diagnosis, row.feature)]),
        _ => unanswered(pane, app),
    }
}
