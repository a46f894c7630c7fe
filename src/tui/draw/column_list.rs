//! The column list: a tick, the name, the kind, the missing values, and the share or the reason for being off.

use ratatui::layout::{Position, Rect};

use super::{Pane, dialog, words};
use crate::chart::window;
use crate::dataset::Role;
use crate::present::{Bar, weights};
use crate::text::{count, percent};
use crate::tui::app::{App, Focus};

/// The title, and the filter when there is one.
fn rows_above(app: &App) -> usize {
    1 + usize::from(app.focus == Focus::Filter || !app.bench.columns.filter.text.is_empty())
}

/// The position in the list of the column drawn at a point.
pub fn column_at(app: &App, area: Rect, at: Position) -> Option<usize> {
    let (list, above) = (&app.bench.columns, rows_above(app));
    let row = usize::from(area.contains(at).then(|| at.y - area.y)?).checked_sub(above)?;
    window(list.cursor, list.shown.len(), usize::from(area.height) - above).nth(row)
}

pub fn draw(pane: &mut Pane, app: &App) {
    let (list, theme) = (&app.bench.columns, app.look.theme);
    let on = list.states.iter().filter(|state| state.role == Role::Feature).count();
    let free = (0..list.states.len()).filter(|&column| list.is_free(column)).count();
    let mut title = pane.top(1);
    let style = if app.focus == Focus::Screen { theme.plain } else { theme.accent.bold() };
    title.write(&format!("Columns {}/{} ", count(on), count(free)), style);
    title.rule();
    if rows_above(app) > 1 {
        let mut line = pane.top(1);
        line.write_right(&format!("{} shown", count(list.shown.len())), theme.faint);
        dialog::field(&mut line, "/", &list.filter, app.focus == Focus::Filter);
    }
    for at in window(list.cursor, list.shown.len(), pane.height()) {
        row(&mut pane.top(1), app, list.shown[at], at == list.cursor);
    }
}

fn row(line: &mut Pane, app: &App, index: usize, pointed: bool) {
    let Some(table) = app.table() else { return };
    let (list, look, theme) = (&app.bench.columns, &app.look, app.look.theme);
    let (column, state) = (&table.columns[index], &list.states[index]);
    let (tick, style, reason) = match state.role {
        Role::Feature => ("[x]", theme.plain, None),
        Role::Off => ("[ ]", theme.faint, state.starts_off.as_ref().map(ToString::to_string)),
        Role::Label => (" L ", theme.accent, Some("label".into())),
        Role::Validation => (" V ", theme.accent, Some("validation".into())),
    };
    let roomy = line.width() >= (list.widest + 19).min(36);
    line.left(1, 0).write(if pointed { ">" } else { "" }, theme.accent);
    if let Some(reason) = reason {
        line.write_right(&reason, style);
    } else {
        let cells = if roomy { 7 } else { 4 };
        let bar = list.bars.get(index).filter(|_| state.role == Role::Feature).copied().unwrap_or(0.0);
        let trusted = app.bench.work != crate::tui::bench::Work::Fitting
            && !app.diagnosis().is_some_and(weights::are_noise);
        line.right(cells, 1)
            .write(&look.bar(Bar::Share(bar), cells), if trusted { theme.accent } else { theme.faint });
        let kind = words::kind(column, state);
        // Where room is short, only a kind other than the usual one is worth its cells.
        if roomy || kind != "num" {
            line.write_right(&format!("{kind:4}"), theme.faint);
        }
        if column.profile.missing > 0 {
            let missing = percent(column.profile.missing as f64 / table.rows() as f64);
            line.write_right(&format!("{missing} NA"), theme.warning);
        }
    }
    let style = if pointed && app.focus != Focus::Screen { theme.cursor } else { style };
    line.paint(style);
    line.write(
        &format!("{tick} {}", look.clip_name(&column.name, line.width().saturating_sub(tick.len() + 1))),
        style,
    );
}
