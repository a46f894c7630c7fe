//! Rows, as labels to review: every held-out row, the least likely label first, and all of the one pointed at.

use std::ops::Range;
use std::sync::Arc;

use super::{Fetched, List, View, data, rows, topic};
use crate::Result;
use crate::chart::{window, wrap};
use crate::diagnosis::{Diagnosis, DoubtfulRow, Fitted, OddRow};
use crate::features::ColumnKind;
use crate::present::Fact;
use crate::present::rows::{LABELS, doubtful};
use crate::tui::app::{App, Focus};
use crate::tui::dialog::Menu;
use crate::tui::draw::{Pane, Regions, RowCursor};
use crate::tui::keys::Action;

const ROWS: List = List { name: "labels", len: |app| Some(order(app).len()) };
/// More cells of a row than any terminal has room for.
const MOST_CELLS_DRAWN: usize = 400;
const LINES_FOR_A_TEXT: usize = 4;
/// With its column's name.
const CELLS_FOR_A_VALUE: usize = 26;
/// The views' titles, the introduction, the list's heading and the rule under it.
const OTHER_LINES: usize = 4;
/// The lines of a long cell in the box that shows the whole row, which take this part of the screen's width.
const BOXED_LINE_SHARE: f64 = 0.55;

pub const VIEW: View = View {
    hints: &[
        (&[Action::Confirm], "set aside"),
        (&[Action::Left], "whole row"),
        (&[Action::Right], "in the table"),
    ],
    list: ROWS,
    draw,
    act,
    ..View::of(&LABELS)
};

#[derive(Default)]
pub struct LabelsState {
    order: Fetched<Fitted, (), Vec<DoubtfulRow>>,
    /// Some places in that order.
    page: Fetched<Fitted, Range<usize>, Vec<OddRow>>,
    /// The cells of one row, by its index in the fit.
    cells: Fetched<Fitted, usize, RowCells>,
}

struct RowCells {
    /// Free text, which is what a person needs most to judge a label.
    texts: Vec<Fact>,
    others: Vec<Fact>,
}

fn order(app: &App) -> &[DoubtfulRow] {
    app.bench.labels.order.latest().and_then(|(_, order)| order.as_deref().ok()).unwrap_or_default()
}

fn act(app: &mut App, action: Action) {
    let (Some(pointed), Some(table)) = (order(app).get(app.cursor()), app.table()) else { return };
    // The rows of a test file are counted after the table's own.
    let row = Some(pointed.index).filter(|&index| index < table.rows());
    if action == Action::Left { show_whole_row(app) } else { rows::on_row(app, action, row) }
}

fn show_whole_row(app: &mut App) {
    let Some((_, Ok(cells))) = app.bench.labels.cells.latest() else { return };
    let (mut menu, room) =
        (Menu::new("The whole row", ""), (f64::from(app.size.width.min(100)) * BOXED_LINE_SHARE) as usize);
    for Fact { name, value } in cells.texts.iter().chain(&cells.others) {
        for (at, line) in wrap(&app.look, value, room).into_iter().enumerate() {
            menu.add(if at == 0 { name } else { "" }, line, |_| {});
        }
    }
    menu.show(app);
}

pub fn prepare(app: &mut App) {
    let Some(diagnosis) = app.bench.diagnosis.clone().filter(|_| app.view().list.name == ROWS.name) else {
        return;
    };
    let fitted = || Arc::clone(&diagnosis.fitted);
    Fetched::want(app, |app| &mut app.bench.labels.order, fitted(), (), |fitted, ()| fitted.doubtful_rows());
    let Some(index) = order(app).get(app.cursor()).map(|row| row.index) else {
        // What is in view belongs to an earlier fit.
        (app.bench.labels.page, app.bench.labels.cells) = Default::default();
        return;
    };
    let shown = window(app.cursor(), order(app).len(), page_rows(app, &diagnosis));
    let (rows, columns) = (order(app)[shown.clone()].to_vec(), Arc::clone(&diagnosis.data.columns));
    Fetched::want(
        app,
        |app| &mut app.bench.labels.page,
        fitted(),
        shown,
        move |fitted, _| fitted.review(&rows),
    );
    let is_text =
        move |column: usize| columns.get(column).is_some_and(|state| state.kind == ColumnKind::Words);
    Fetched::want(
        app,
        |app| &mut app.bench.labels.cells,
        fitted(),
        index,
        |fitted, &index| cells(fitted, index, is_text),
    );
}

/// The list leaves the lines that a row of this table is likely to need, up to half of the screen.
fn page_rows(app: &App, diagnosis: &Diagnosis) -> usize {
    let (area, columns) = (Regions::of(app).screen, &diagnosis.data.columns);
    let texts = columns.iter().filter(|state| state.kind == ColumnKind::Words).count();
    let needed =
        LINES_FOR_A_TEXT * texts + (CELLS_FOR_A_VALUE * columns.len()).div_ceil(area.width.max(1).into());
    let free = usize::from(area.height).saturating_sub(OTHER_LINES);
    free.saturating_sub(needed).max(free / 2).max(1)
}

fn cells(fitted: &Fitted, index: usize, is_text: impl Fn(usize) -> bool) -> Result<RowCells> {
    let (table, row) = fitted.locate(index);
    let texts = data::texts(table, row..row + 1, &Vec::from_iter(0..table.columns.len()))?;
    let mut cells = RowCells { texts: Vec::new(), others: Vec::new() };
    for (at, (column, text)) in table.columns.iter().zip(texts).enumerate() {
        let text = text.concat().split_whitespace().collect::<Vec<_>>().join(" ");
        let group = if is_text(at) { &mut cells.texts } else { &mut cells.others };
        group.push(Fact::new(&column.name, if text.is_empty() { "(missing)" } else { &text }));
    }
    Ok(cells)
}

fn draw(pane: &mut Pane, app: &App) {
    let (state, theme) = (&app.bench.labels, app.look.theme);
    let Some(diagnosis) = app.diagnosis().filter(|diagnosis| diagnosis.held_out.is_some()) else {
        return topic(pane, app);
    };
    match (state.order.latest(), state.page.latest()) {
        (Some((_, Err(error))), _) | (_, Some((_, Err(error)))) => {
            return pane.text(&error.to_string(), theme.bad);
        }
        (_, Some((shown, Ok(rows)))) => {
            let (lead, listing) = doubtful(diagnosis, rows, app.pointer());
            let row = app.cursor().saturating_sub(shown.start).min(rows.len().saturating_sub(1));
            pane.line(&lead, theme.plain);
            pane.top(rows.len() + 1)
                .listing(&listing, Some(RowCursor { row, active: app.focus == Focus::Screen }));
        }
        _ => return pane.aside("Working…"),
    }
    pane.rule();
    if let Some((_, Ok(cells))) = state.cells.latest() {
        for Fact { name, value } in &cells.texts {
            pane.fact(name, pane.measure(name).min(pane.width() / 4) + 1, value, theme.strong);
        }
        pane.flowing_facts(&cells.others[..cells.others.len().min(MOST_CELLS_DRAWN)]);
    }
}
