//! Drawing. It reads the state and changes nothing.

mod column_list;
mod dialog;
pub mod elements;
mod footer;
mod header;
mod pane;
mod table;

use std::cell::RefCell;

pub use column_list::column_at;
pub use footer::activity;
pub use header::tab_at;
pub use pane::Pane;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::style::Style;
pub use table::RowCursor;

use super::app::{App, Focus};
use super::screens;
pub use crate::chart::wrap;
pub use crate::present::words;

const SMALLEST: (u16, u16) = (40, 12);
/// From this width on, the column list stays in view.
const ROOM_FOR_COLUMNS: u16 = 100;

/// Where things are on the terminal.
pub struct Regions {
    header: Rect,
    pub tabs: Rect,
    /// Empty when the list is folded away.
    pub columns: Rect,
    divider: Rect,
    /// With the line that names its views.
    pub screen: Rect,
    status: Rect,
    keys: Rect,
}

impl Regions {
    pub fn of(app: &App) -> Self {
        use Constraint::{Fill, Length};
        let all = Rect::from((Position::ORIGIN, app.size));
        let inner = all.inner(Margin::new(1, 0));
        let status = footer::status(app, inner.width.into()).len().max(1) as u16;
        let [header, tabs, body, status, keys] =
            Layout::vertical([Length(2), Length(1), Fill(1), Length(status), Length(1)]).areas(inner);
        let listed = app.table().is_some() && (all.width >= ROOM_FOR_COLUMNS || app.focus != Focus::Screen);
        let wanted = usize::from(all.width * 3 / 10).min(app.bench.columns.widest + 22).clamp(28, 44);
        let [list, gap] = if listed { [wanted as u16, 3] } else { [0, 0] };
        let [columns, divider, screen] = Layout::horizontal([Length(list), Length(gap), Fill(1)]).areas(body);
        Self { header, tabs: Rect { x: 0, width: all.width, ..tabs }, columns, divider, screen, status, keys }
    }
}

pub fn frame(app: &App) -> Buffer {
    let all = Rect::from((Position::ORIGIN, app.size));
    let buffer = RefCell::new(Buffer::empty(all));
    let pane = |area| Pane::new(&app.look, &buffer, area);
    if all.width < SMALLEST.0 || all.height < SMALLEST.1 {
        pane(all)
            .text("Please make this window larger: sepscope is at home in 80 by 24.", app.look.theme.plain);
        return buffer.into_inner();
    }
    let regions = Regions::of(app);
    header::draw(&mut pane(regions.header), app);
    if !app.bench.sources.is_empty() {
        header::tabs(&mut pane(regions.tabs), app);
        screens::draw(&mut pane(regions.screen), app);
    }
    if !regions.columns.is_empty() {
        column_list::draw(&mut pane(regions.columns), app);
        let (mut divider, bar) = (pane(regions.divider), format!(" {}", app.look.glyphs.vertical));
        (0..divider.height()).for_each(|_| divider.line(&bar, app.look.theme.faint));
    }
    footer::draw_status(&mut pane(regions.status), app);
    footer::draw_keys(&mut pane(regions.keys), app);
    if let Some(dialog) = &app.dialog {
        let behind = pane(Rect { y: 2, height: all.height - 3, ..all });
        behind.paint(Style::reset().patch(app.look.theme.faint));
        dialog::draw(&behind, app, dialog);
    }
    buffer.into_inner()
}
