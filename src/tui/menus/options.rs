//! The menu of the options for the rows, the validation and the fit.

use super::{derive, editor, label, reading};
use crate::chart::{Look, ThemeName};
use crate::options::{self, Section};
use crate::present::words;
use crate::setting::Setting;
use crate::spec::Derived;
use crate::text::list;
use crate::tui::app::App;
use crate::tui::dialog::Menu;

pub fn menu(app: &mut App) {
    let spec = &app.bench.spec;
    let mut menu = Menu::new("Options", "");
    menu.add("label", spec.label.as_deref().unwrap_or("none"), label::chooser);
    let classes = app.diagnosis().map(|diagnosis| words::classes(&diagnosis.data));
    menu.add("classes", classes.unwrap_or_default(), label::classes);
    let derived = list(spec.derive.iter().map(Derived::name), spec.derive.len());
    menu.add("derived columns", if derived.is_empty() { "none" } else { &derived }, derive::menu);
    let listed = [Section::Columns, Section::Rows, Section::Validation, Section::Fit].map(Section::options);
    for option in listed.into_iter().flatten().filter(|option| !option.title.is_empty()) {
        menu.add(option.title, editor::shown(option, spec), |app| editor::edit(app, option));
    }
    menu.add("reading", "separator, header, encoding, sheet, missing values", reading::menu);
    if app.launch.color {
        menu.add("theme", "for a dark or a light background", theme);
    }
    menu.add("start afresh", "forget every choice for this table", |app| {
        let fresh = app.fresh_spec();
        app.change("start afresh", |spec| *spec = fresh);
    });
    menu.show(app);
}

/// Goes straight to one option, for those that have a key of their own.
pub fn edit(app: &mut App, setting: Setting) {
    if let Some(option) = options::declaration(setting) {
        editor::edit(app, option);
    }
}

fn theme(app: &mut App) {
    let mut menu = Menu::new("theme", "For this run. To keep it, set theme in the config.");
    for name in [ThemeName::Dark, ThemeName::Light, ThemeName::Mono] {
        menu.add(name, "", move |app| app.look = Look::new(app.look.ascii, name));
    }
    menu.show(app);
}
