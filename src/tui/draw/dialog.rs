//! Menus, prompts and notes, in a box over the screen.

use ratatui::layout::{Margin, Rect};
use ratatui::symbols::border;
use ratatui::widgets::{Block, Clear};

use super::{Pane, RowCursor, wrap};
use crate::present::{Emphasis, Listing};
use crate::text::count;
use crate::tui::app::App;
use crate::tui::dialog::{Dialog, Field, Menu};

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

pub fn draw(room: &Pane, app: &App, dialog: &Dialog) {
    let theme = app.look.theme;
    let cells = room.width().saturating_sub(6).min(if matches!(dialog, Dialog::Menu(_)) { 88 } else { 68 });
    let lines = |text: &str| if text.is_empty() { 0 } else { wrap(&app.look, text, cells).len() };
    match dialog {
        Dialog::Note { title, text } => boxed(room, title, "", cells, lines(text)).say(text),
        Dialog::Prompt(prompt) => {
            let remark = prompt.error.as_deref().unwrap_or(&prompt.remark);
            let below = if remark.is_empty() { 0 } else { 1 + lines(remark) };
            let mut pane = boxed(room, &prompt.title, "", cells, lines(&prompt.about) + 2 + below);
            pane.say(&prompt.about);
            pane.skip();
            let start = field(&mut pane.top(1), "> ", &prompt.field, true);
            let mut pointer = pane.top(1);
            if let Some(at) = prompt.mistake_at {
                let before: String = prompt.field.text.chars().take(at).collect();
                let indent = pointer.measure("> ") + pointer.measure(before.get(start..).unwrap_or_default());
                pointer.write(&format!("{:indent$}^", ""), theme.bad);
            }
            pane.text(remark, if prompt.error.is_some() { theme.bad } else { theme.faint });
        }
        Dialog::Menu(menu) => {
            let rows = lines(&menu.about) + usize::from(menu.searching) + menu.items.len().max(1);
            let scrolls = rows + 2 > room.height() && !menu.shown.is_empty();
            let place = if scrolls {
                format!(" {}/{} ", count(menu.cursor + 1), count(menu.shown.len()))
            } else {
                String::new()
            };
            items(&mut boxed(room, &menu.title, &place, cells, rows), menu);
        }
    }
}

fn items(pane: &mut Pane, menu: &Menu) {
    if !menu.about.is_empty() {
        pane.aside(&menu.about);
    }
    if menu.searching {
        field(&mut pane.top(1), "/", &menu.search, true);
    }
    if menu.shown.is_empty() {
        return pane.aside(if menu.waiting { "Looking…" } else { "Nothing matches." });
    }
    let items = Listing::of(menu.shown.iter().map(|&at| &menu.items[at]))
        .words("", |item| Emphasis::Accent.on(&*item.name))
        .sentences("", |item| &*item.detail);
    pane.listing(&items.listing, Some(RowCursor { row: menu.cursor, active: true }));
}

/// Clears and frames a box, and returns its inside.
fn boxed<'a>(room: &Pane<'a>, title: &str, corner: &str, cells: usize, rows: usize) -> Pane<'a> {
    let (look, free) = (room.look, room.area);
    let (width, height) = (cells as u16 + 4, (rows + 2).min(room.height()) as u16);
    let area = Rect::new(
        free.x + (free.width - width) / 2,
        free.y + (free.height - height).div_ceil(3),
        width,
        height,
    );
    // The margin also clears a wide character that the border would cut in two.
    room.within(area.outer(Margin::new(1, 0)).intersection(free)).widget(Clear);
    let set = if look.ascii { ASCII_BORDER } else { border::ROUNDED };
    room.within(area).widget(Block::bordered().border_set(set).border_style(look.theme.accent));
    let mut top = room.within(area.inner(Margin::new(1, 0)));
    top.write_right(corner, look.theme.faint);
    top.write(&format!(" {title} "), look.theme.strong);
    room.within(area.inner(Margin::new(2, 1)))
}

/// Scrolls to keep the caret in view, and returns the first byte shown.
pub fn field(line: &mut Pane, lead: &str, field: &Field, active: bool) -> usize {
    let theme = line.look.theme;
    line.write(lead, theme.accent);
    let (head, tail) = field.text.split_at(field.caret);
    let starts = head.char_indices().rev().map(|(at, _)| at);
    let start =
        starts.take_while(|&at| line.measure(&head[at..]) + 2 < line.width()).last().unwrap_or(head.len());
    line.write(&head[start..], theme.strong);
    let mut rest = tail.chars();
    line.write(&rest.next().unwrap_or(' ').to_string(), if active { theme.cursor } else { theme.strong });
    line.write(rest.as_str(), theme.strong);
    start
}
