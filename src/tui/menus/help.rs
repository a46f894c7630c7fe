//! The help, made from the key table, and the explanation of the figure in view.

use crate::tui::app::{App, Focus};
use crate::tui::dialog::{Dialog, Menu};
use crate::tui::keys::{Action, BINDINGS};

pub const TITLE: &str = "Keys";

const COLUMN_LIST: &str = "Ticked columns count in the fit, and a bar is a column's share of the separation. \
    Identifiers and constants start switched off, and NA is the share of values that are missing.";

pub fn keys(app: &mut App) {
    let mut menu = Menu::new(TITLE, "");
    for binding in BINDINGS {
        let keys: Vec<_> = app.keymap.keys(binding.action).collect();
        let here = app.view().hints.iter().find(|hint| hint.0.contains(&binding.action));
        let detail = here.map_or(binding.help.into(), |hint| format!("{} (here: {})", binding.help, hint.1));
        menu.add(keys.join(" "), detail, |app| app.act(binding.action));
        menu.prefer_last_if(binding.action == Action::Explain);
    }
    menu.show(app);
}

pub fn explain(app: &mut App) {
    let view = app.view();
    let (title, text) =
        if app.focus == Focus::Screen { (view.title, view.explanation) } else { ("Columns", COLUMN_LIST) };
    app.dialog = Some(Dialog::Note { title: title.into(), text: text.into() });
}
