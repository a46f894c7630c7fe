//! Keys in a menu, a prompt or the filter.

use super::moved;
use crate::Result;
use crate::text::list;
use crate::tui::app::{App, Focus};
use crate::tui::dialog::{Dialog, Field, Menu};
use crate::tui::keys::{Action, Key};
use crate::tui::menus::help;
use crate::tui::screens::SCREENS;

/// The header, the footer, and the menu's own border and introduction.
const LINES_AROUND_A_MENU: usize = 10;

/// About as many names as the line of notices holds.
const NAMES_OFFERED: usize = 6;

impl App {
    /// Edits the field that has the keys, if there is one, and returns whether `edit` took effect.
    fn edit_field(&mut self, edit: impl FnOnce(&mut Field) -> bool) -> bool {
        match &mut self.dialog {
            Some(Dialog::Prompt(prompt)) => edit(&mut prompt.field).then(|| prompt.error = None),
            Some(Dialog::Menu(menu)) if menu.searching => edit(&mut menu.search).then(|| menu.apply_search()),
            None if self.focus == Focus::Filter => {
                edit(&mut self.bench.columns.filter).then(|| self.refilter())
            }
            _ => None,
        }
        .is_some()
    }

    /// Returns whether the key went into a field.
    pub(super) fn type_key(&mut self, key: &Key) -> bool {
        if let (Some(Dialog::Prompt(prompt)), Some(table), "tab") =
            (&mut self.dialog, &self.bench.table, key.name())
        {
            let candidates = prompt.field.complete(table.names());
            prompt.error = None;
            if candidates.len() > 1 {
                self.say(list(candidates, NAMES_OFFERED));
            }
            return true;
        }
        if self.edit_field(|field| field.edit(key)) {
            return true;
        }
        let ends_filter =
            self.dialog.is_none() && self.focus == Focus::Filter && matches!(key.name(), "enter" | "esc");
        if ends_filter {
            self.focus = Focus::Columns;
            if key.name() == "esc" {
                self.clear_filter();
            }
        }
        ends_filter
    }

    /// Pasted text never acts as keys.
    pub(super) fn paste(&mut self, text: &str) {
        self.edit_field(|field| {
            field.insert(text);
            true
        });
    }

    pub(super) fn act_in_dialog(&mut self, action: Action) {
        let page = usize::from(self.size.height).saturating_sub(LINES_AROUND_A_MENU).max(1);
        match (self.dialog.take(), action) {
            (Some(Dialog::Menu(mut menu)), Action::Back) if menu.searching => {
                (menu.searching, menu.search) = Default::default();
                menu.apply_search();
                menu.show(self);
            }
            (_, Action::Back) | (Some(Dialog::Note { .. }), Action::Explain | Action::Confirm) => {}
            // A note is in nothing's way, and a menu not in that of a screen.
            (None | Some(Dialog::Note { .. }), _) => self.act(action),
            (Some(Dialog::Menu(_)), _) if SCREENS.iter().any(|screen| screen.action == action) => {
                self.act(action)
            }
            (Some(Dialog::Menu(menu)), Action::Help) if menu.title == help::TITLE => {}
            (Some(Dialog::Menu(_)), Action::Help) => help::keys(self),
            (Some(Dialog::Menu(menu)), Action::Confirm) if !menu.shown.is_empty() => {
                (menu.items[menu.shown[menu.cursor]].choose)(self);
            }
            (Some(Dialog::Menu(mut menu)), _) => {
                menu.searching |= action == Action::Filter;
                menu.cursor = moved(action, menu.cursor, menu.shown.len(), page).unwrap_or(menu.cursor);
                menu.show(self);
            }
            (Some(Dialog::Prompt(mut prompt)), Action::Confirm) => {
                if let Err(error) = (prompt.accept)(self, prompt.field.text.trim()) {
                    prompt.error = Some(error);
                    self.dialog = Some(Dialog::Prompt(prompt));
                }
            }
            (prompt, _) => self.dialog = prompt,
        }
    }

    /// Shows an empty menu at once, and has the worker fill it.
    pub fn menu_later(&mut self, title: &str, fill: impl FnOnce() -> Result<Menu> + Send + 'static) {
        Menu { waiting: true, ..Menu::new(title, "") }.show(self);
        let title = title.to_owned();
        self.fetch(fill, move |app, filled| app.fill_menu(&title, filled));
    }

    fn fill_menu(&mut self, title: &str, filled: Result<Menu>) {
        let awaited =
            |dialog: &mut Dialog| matches!(dialog, Dialog::Menu(menu) if menu.waiting && menu.title == title);
        let Some(Dialog::Menu(Menu { search, searching, .. })) = self.dialog.take_if(awaited) else { return };
        match filled {
            Ok(menu) => {
                let mut menu = Menu { search, searching, ..menu };
                if searching {
                    menu.apply_search();
                }
                menu.show(self);
            }
            Err(error) => {
                self.dialog = Some(Dialog::Note { title: title.into(), text: self.worded(&error.message()) })
            }
        }
    }
}
