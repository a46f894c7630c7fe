//! Data: the table as it was read, and how it was read.

use std::ops::Range;

use super::{Fetched, List, View, rows, unanswered};
use crate::Result;
use crate::chart::{width, window};
use crate::dataset::Role;
use crate::present::{Alignment, words};
use crate::table::{Kind, Table};
use crate::text::counted;
use crate::tui::app::{App, Focus};
use crate::tui::draw::{Pane, Regions};
use crate::tui::keys::Action;

const CELLS: List = List { name: "cells", len: |app| Some(app.table()?.rows()) };
const WIDEST: usize = 22;
const NARROWEST: usize = 4;
const SPACING: usize = 2;
/// The views' titles, the facts, the names, the kinds and the column's profile.
const OTHER_LINES: usize = 5;
/// Lines above the table on how its files were put together. The next view has them all.
const MOST_COMBINED: usize = 3;
/// More columns than any terminal shows at once are fetched on each side of the first in view.
const COLUMN_REACH: usize = 64;

pub const VIEWS: &[View] = &[
    View {
        hints: &[
            (&[Action::Reading], "reading"),
            (&[Action::Toggle], "on/off"),
            (&[Action::Categorical], "levels"),
            (&[Action::Missing], "missing"),
            (&[Action::Confirm], "set aside"),
        ],
        list: CELLS,
        act,
        column: |app| Some(app.bench.grid.column),
        ..View::new(
            "Table",
            "This is the table as it was read, with each column's kind under its name and each row's line in the file. \
             A diagnosis of a misread table is worse than none, so check that names and numbers look right.",
            cells,
        )
    },
    View {
        hints: &[(&[Action::Reading], "correct it")],
        list: List { name: "notes", len: |app| Some(app.table()?.reading.notes.len()) },
        ..View::new(
            "How it was read",
            "These are the guesses that the reader made, and every line or cell that it set aside or reinterpreted. \
             Each guess can be overridden.",
            reading,
        )
    },
];

#[derive(Default)]
pub struct GridState {
    /// The column under the cursor, and the first one in view.
    column: usize,
    first: usize,
    /// The texts of a region, by column.
    texts: Fetched<Table, GridRegion, Vec<Vec<String>>>,
}

#[derive(Clone, PartialEq)]
struct GridRegion {
    rows: Range<usize>,
    columns: Range<usize>,
}

pub fn show_row(app: &mut App, row: usize) {
    app.show_view(Action::ShowData, "Table");
    app.bench.cursors.insert(CELLS.name, row);
}

fn act(app: &mut App, action: Action) {
    let last = app.bench.columns.states.len().saturating_sub(1);
    let column = &mut app.bench.grid.column;
    match action {
        Action::Left => *column = column.saturating_sub(1),
        Action::Right => *column = last.min(*column + 1),
        Action::Confirm => rows::toggle(app, app.cursor()),
        _ => {}
    }
}

/// The cells that the cursor and the line numbers take.
fn margin(table: &Table) -> usize {
    table
        .rows()
        .checked_sub(1)
        .map_or(0, |last| table.line(last).to_string().len())
        .max(words::place(table).len())
        + 2
}

pub fn prepare(app: &mut App) {
    let Some(table) = app.table().filter(|_| app.view().list.name == CELLS.name).cloned() else { return };
    if let Some(column) = app.bench.columns.current().filter(|_| app.focus != Focus::Screen) {
        app.bench.grid.column = column;
    }
    let (area, column) = (Regions::of(app).screen, app.bench.grid.column);
    // The view moves sideways only when the cursor leaves it.
    let room = usize::from(area.width).saturating_sub(margin(&table) + SPACING);
    if !in_view(app, &table, room).iter().any(|&(shown, ..)| shown == column) {
        app.bench.grid.first = column;
    }
    let start = app.bench.grid.first / COLUMN_REACH * COLUMN_REACH;
    let other_lines = OTHER_LINES + words::combining(&table).take(MOST_COMBINED).count();
    let region = GridRegion {
        rows: window(app.cursor(), table.rows(), usize::from(area.height).saturating_sub(other_lines)),
        columns: start..table.columns.len().min(start + 2 * COLUMN_REACH),
    };
    Fetched::want(
        app,
        |app| &mut app.bench.grid.texts,
        table,
        region,
        |table, region| texts(table, region.rows.clone(), &Vec::from_iter(region.columns.clone())),
    );
}

/// The cells of some rows as text, by column. Only the worker may call it.
pub(super) fn texts(table: &Table, rows: Range<usize>, columns: &[usize]) -> Result<Vec<Vec<String>>> {
    let mut texts = vec![Vec::new(); columns.len()];
    for (index, held) in table.chunk_rows().iter().enumerate() {
        let within = rows.start.max(held.start)..rows.end.min(held.end);
        if !within.is_empty() {
            let chunk = table.chunk_of(index, columns)?;
            for (texts, &column) in texts.iter_mut().zip(columns) {
                texts.extend(within.clone().map(|row| words::cell(&chunk.text(column, row - held.start))));
            }
        }
    }
    Ok(texts)
}

/// The fetched columns that fit into `room`, each with its width and its cells.
fn in_view<'a>(app: &'a App, table: &Table, room: usize) -> Vec<(usize, usize, &'a [String])> {
    let Some((region, Ok(texts))) = app.bench.grid.texts.latest() else { return Vec::new() };
    let (mut shown, mut used) = (Vec::new(), 0);
    for (column, texts) in
        region.columns.clone().zip(texts).skip_while(|&(column, _)| column != app.bench.grid.first)
    {
        let widths =
            texts.iter().chain([&table.columns[column].name]).map(|text| width(&app.look.text(text)));
        let cells = widths.fold(NARROWEST, usize::max).min(WIDEST);
        if used + cells > room && !shown.is_empty() {
            break;
        }
        shown.push((column, cells, &texts[..]));
        used += cells + SPACING;
    }
    shown
}

fn pointed_cell(app: &App) -> Option<&String> {
    let (region, texts) = app.bench.grid.texts.latest()?;
    let of_column = texts.as_ref().ok()?.get(app.bench.grid.column.checked_sub(region.columns.start)?)?;
    of_column.get(app.cursor().checked_sub(region.rows.start)?)
}

fn cells(pane: &mut Pane, app: &App) {
    let (theme, state) = (app.look.theme, &app.bench.grid);
    let (table, rows) = match (app.table(), state.texts.latest()) {
        (Some(table), Some((region, Ok(_)))) => (table, region.rows.clone()),
        (Some(_), Some((_, Err(error)))) => return pane.text(&error.to_string(), theme.bad),
        (Some(_), None) => return,
        (None, _) => return unanswered(pane, app),
    };
    words::combining(table).take(MOST_COMBINED).for_each(|phrase| pane.line(&phrase, theme.plain));
    let facts = table.reading.facts.iter().filter(|(name, _)| !words::is_combining(name));
    let facts: Vec<_> = facts.map(|(name, value)| format!("{name}: {value}")).collect();
    let mut top = pane.top(1);
    if let notes @ 1.. = table.reading.notes.len() {
        top.write_right(&counted(notes, "note"), theme.warning);
    }
    top.write(&facts.join(" · "), theme.faint);
    if let Some(pointed) = table.columns.get(state.column) {
        let mut line = pane.bottom(1);
        line.write_right(&format!("column {}/{}", state.column + 1, table.columns.len()), theme.faint);
        line.write(&pointed.name, theme.strong);
        let cut_short = pointed_cell(app).filter(|cell| line.measure(cell) > WIDEST);
        line.write(
            &format!("  {}", cut_short.cloned().unwrap_or_else(|| words::profile(pointed))),
            theme.plain,
        );
    }
    let (cursor, digits) = (app.cursor(), margin(table) - 2);
    let mut lines = pane.left(margin(table), SPACING);
    lines.skip();
    lines.line(&format!("  {:>digits$}", words::place(table)), theme.faint);
    for row in rows.clone() {
        let (aside, style) =
            if app.bench.spec.set_aside.contains(&row) { ('x', theme.warning) } else { (' ', theme.faint) };
        lines.line(
            &format!("{}{aside}{:>digits$}", if row == cursor { '>' } else { ' ' }, table.line(row)),
            style,
        );
    }
    for (index, cells, texts) in in_view(app, table, pane.width()) {
        let (column, known, mut strip) =
            (&table.columns[index], app.bench.columns.states.get(index), pane.left(cells, SPACING));
        let style = match known.map(|known| &known.role) {
            Some(Role::Feature) => theme.plain,
            Some(Role::Label | Role::Validation) => theme.accent,
            _ => theme.faint,
        };
        let alignment = if column.kind == Kind::Number { Alignment::Figures } else { Alignment::Sentences };
        let mut put = |text: &str, style| strip.top(1).align(text, alignment, style);
        put(
            &app.look.clip_name(&column.name, cells),
            if index == state.column { style.bold().underlined() } else { style.bold() },
        );
        put(known.map_or("", |known| words::kind(column, known)), theme.faint);
        for (row, text) in rows.clone().zip(texts) {
            let (text, style) = if text.is_empty() { ("?", theme.warning) } else { (text.as_str(), style) };
            put(text, if (row, index) == (cursor, state.column) { theme.cursor } else { style });
        }
    }
}

fn reading(pane: &mut Pane, app: &App) {
    const NAME_CELLS: usize = 15;
    let Some(table) = app.table() else { return unanswered(pane, app) };
    let (theme, reading) = (app.look.theme, &table.reading);
    let size = format!("{} by {}", counted(table.rows(), "row"), counted(table.columns.len(), "column"));
    let sheets = (reading.sheets.len() > 1).then(|| ("sheets", reading.sheets.join(", ")));
    for (name, value) in [("table", size)].into_iter().chain(reading.facts.iter().cloned()).chain(sheets) {
        pane.fact(name, NAME_CELLS, &value, theme.plain);
    }
    pane.skip();
    if reading.notes.is_empty() {
        pane.say("Every line was used, and no cell was reinterpreted.");
    }
    for note in reading.notes.iter().skip(app.cursor()) {
        let (mark, style) = if note.serious { ("!", theme.warning) } else { ("-", theme.plain) };
        pane.fact(mark, 1, &note.message, style);
        let advice = app.worded(&note.advice);
        if !advice.is_empty() {
            pane.fact("", 1, &advice, theme.faint);
        }
    }
}
