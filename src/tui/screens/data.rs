//! Data: the table as it was read, and how it was read.

use std::ops::Range;

use super::{Draw, List, View, rows, unanswered};
use crate::Result;
use crate::chart::width;
use crate::dataset::Role;
use crate::table::{Kind, Table};
use crate::tui::app::{App, Focus};
use crate::tui::draw::{Pane, Regions, window, words};
use crate::tui::keys::Action;

const CELLS: List = List { name: "cells", len: |app| Some(app.table()?.rows()) };
const WIDEST: usize = 22;
const MISSING: usize = 2;
/// The views' titles, the facts, the names, the kinds and the column's profile.
const OTHER_LINES: usize = 5;

pub const VIEWS: &[View] = &[
    View {
        title: "Table",
        explanation: "This is the table as it was read, with each column's kind under its name and each row's line in \
            the file. A diagnosis of a misread table is worse than none, so check that names and numbers look right.",
        hints: &[
            (&[Action::Reading], "reading"),
            (&[Action::Toggle], "on/off"),
            (&[Action::Categorical], "levels"),
            (&[Action::Gap], "gap"),
            (&[Action::Confirm], "set aside"),
        ],
        list: CELLS,
        draw: Draw::Early(cells),
        act,
        column: |app| Some(app.bench.grid.column),
        ..View::PLAIN
    },
    View {
        title: "How it was read",
        explanation: "These are the guesses that the reader made, and every line or cell that it set aside or \
            reinterpreted. Each guess can be overridden.",
        hints: &[(&[Action::Reading], "correct it")],
        list: List { name: "notes", len: |app| Some(app.table()?.reading.notes.len()) },
        draw: Draw::Early(reading),
        ..View::PLAIN
    },
];

#[derive(Default)]
pub struct State {
    column: usize,
    page: Option<Result<Page>>,
}

/// The cells in view.
struct Page {
    rows: Range<usize>,
    columns: Range<usize>,
    room: usize,
    /// By column: its width and its cells.
    cells: Vec<(usize, Vec<String>)>,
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

fn margin(table: &Table) -> usize {
    table.rows().checked_sub(1).map_or(0, |last| table.line(last).to_string().len()).max(4) + 2
}

pub fn prepare(app: &mut App) {
    let Some(table) = app.table().filter(|_| app.view().list.name == CELLS.name).cloned() else { return };
    if let Some(column) = app.bench.columns.current().filter(|_| app.focus != Focus::Screen) {
        app.bench.grid.column = column;
    }
    let area = Regions::of(app).screen;
    let rows = window(app.cursor(), table.rows(), usize::from(area.height).saturating_sub(OTHER_LINES));
    let (room, column) = (usize::from(area.width).saturating_sub(margin(&table)), app.bench.grid.column);
    let shown = app.bench.grid.page.as_ref().and_then(|page| page.as_ref().ok());
    if shown.is_some_and(|page| page.rows == rows && page.room == room && page.columns.contains(&column)) {
        return;
    }
    let first = shown.map_or(0, |page| page.columns.start);
    let from = |columns: &mut dyn Iterator<Item = usize>| page(app, &table, rows.clone(), columns, room);
    // The page turns only when the cursor leaves it: forwards it starts there, and backwards it ends there.
    let kept =
        if column < first { from(&mut (0..=column).rev()) } else { from(&mut (first..table.columns.len())) };
    app.bench.grid.page = Some(match kept {
        Ok(page) if column < first => from(&mut (page.columns.start..table.columns.len())),
        Ok(page) if !page.columns.contains(&column) => from(&mut (column..table.columns.len())),
        kept => kept,
    });
}

/// Takes as many of the columns as fit.
fn page(
    app: &App,
    table: &Table,
    rows: Range<usize>,
    columns: &mut dyn Iterator<Item = usize>,
    room: usize,
) -> Result<Page> {
    let columns: Vec<_> = columns.take(room / (4 + MISSING) + 1).collect();
    let mut texts = vec![Vec::new(); columns.len()];
    for (index, held) in table
        .chunk_rows()
        .iter()
        .enumerate()
        .filter(|(_, held)| held.start < rows.end && rows.start < held.end)
    {
        let chunk = table.chunk_of(index, &columns)?;
        for (texts, &column) in texts.iter_mut().zip(&columns) {
            let within = rows.start.max(held.start)..rows.end.min(held.end);
            texts.extend(within.map(|row| app.look.clip(&chunk.text(column, row - held.start), WIDEST)));
        }
    }
    let (mut cells, mut used) = (Vec::new(), 0);
    for (texts, &column) in texts.into_iter().zip(&columns) {
        let name = app.look.clip(&table.columns[column].name, WIDEST);
        let widest = texts.iter().chain([&name]).map(|text| width(text)).fold(4, usize::max);
        used += widest + MISSING;
        if used > room && !cells.is_empty() {
            break;
        }
        cells.push((widest, texts));
    }
    let first = columns[..cells.len()].iter().copied().min().unwrap_or(0);
    Ok(Page { rows, columns: first..first + cells.len(), room, cells })
}

fn cells(pane: &mut Pane, app: &App) {
    let (theme, state) = (app.look.theme, &app.bench.grid);
    let (table, page) = match app.table().zip(state.page.as_ref()) {
        Some((table, Ok(page))) => (table, page),
        Some((_, Err(error))) => return pane.text(&error.to_string(), theme.bad),
        None => return unanswered(pane, app),
    };
    let facts: Vec<_> = table.reading.facts.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    let mut top = pane.top(1);
    if let notes @ 1.. = table.reading.notes.len() {
        top.write_right(&crate::text::counted(notes, "note"), theme.warning);
    }
    top.write(&facts.join(" · "), theme.faint);
    if let Some(pointed) = table.columns.get(state.column) {
        let mut line = pane.bottom(1);
        line.write_right(&format!("column {}/{}", state.column + 1, table.columns.len()), theme.faint);
        line.write(&pointed.name, theme.strong);
        line.write(&format!("  {}", words::profile(pointed)), theme.plain);
    }
    let (cursor, digits) = (app.cursor(), margin(table) - 2);
    let mut lines = pane.left(margin(table), MISSING);
    lines.skip();
    lines.line(&format!("  {:>digits$}", "line"), theme.faint);
    for row in page.rows.clone() {
        let aside = app.bench.spec.set_aside.contains(&row);
        let marks = format!("{}{}", if row == cursor { '>' } else { ' ' }, if aside { 'x' } else { ' ' });
        lines.line(
            &format!("{marks}{:>digits$}", table.line(row)),
            if aside { theme.warning } else { theme.faint },
        );
    }
    for (index, (cells, texts)) in page.columns.clone().zip(&page.cells) {
        let (column, known, mut strip) =
            (&table.columns[index], app.bench.columns.states.get(index), pane.left(*cells, MISSING));
        let style = match known.map(|known| &known.role) {
            Some(Role::Feature) => theme.plain,
            Some(Role::Label | Role::Validation) => theme.accent,
            _ => theme.faint,
        };
        let mut put = |text: &str, style| {
            let mut line = strip.top(1);
            line.left(
                if column.kind == Kind::Number { line.width().saturating_sub(line.measure(text)) } else { 0 },
                0,
            );
            line.write(text, style);
        };
        put(&column.name, if index == state.column { style.bold().underlined() } else { style.bold() });
        put(words::kind(column, known), theme.faint);
        for (row, text) in page.rows.clone().zip(texts) {
            let (text, style) = if text.is_empty() { ("?", theme.warning) } else { (text.as_str(), style) };
            put(text, if (row, index) == (cursor, state.column) { theme.cursor } else { style });
        }
    }
}

fn reading(pane: &mut Pane, app: &App) {
    let Some(table) = app.table() else { return unanswered(pane, app) };
    let (theme, reading) = (app.look.theme, &table.reading);
    let size = format!(
        "{} by {}",
        crate::text::counted(table.rows(), "row"),
        crate::text::counted(table.columns.len(), "column")
    );
    let sheets = (reading.sheets.len() > 1).then(|| ("sheets", reading.sheets.join(", ")));
    for (name, value) in [("table", size)].into_iter().chain(reading.facts.iter().cloned()).chain(sheets) {
        pane.fact(name, 15, &value, theme.plain);
    }
    pane.skip();
    if reading.notes.is_empty() {
        pane.say("Every line was used, and no cell was reinterpreted.");
    }
    for note in reading.notes.iter().skip(app.cursor()) {
        pane.fact(
            if note.serious { "!" } else { "-" },
            1,
            &note.message,
            if note.serious { theme.warning } else { theme.plain },
        );
        if !note.advice.to_string().is_empty() {
            pane.fact("", 1, &note.advice.to_string(), theme.faint);
        }
    }
}
