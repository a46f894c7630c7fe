//! Correcting how the file is read.

use super::editor;
use crate::options::Section;
use crate::setting::Setting;
use crate::spec::{Remedy, Spec};
use crate::table::NaRule;
use crate::tui::app::App;
use crate::tui::dialog::Menu;

pub fn menu(app: &mut App) {
    let spec = &app.bench.spec;
    let reading = app.table().map(|table| table.reading.clone());
    let sheets = reading.as_ref().map(|reading| reading.sheets.clone());
    let guessed = Spec { reading: reading.unwrap_or_default().resolved, ..Spec::default() };
    let mut menu = Menu::new("Reading", "A change reads the file again.");
    for option in Section::Reading.options().iter().filter(|option| !option.title.is_empty()) {
        let shown = match (option.is_set(spec), option.is_set(&guessed)) {
            (true, _) => editor::typed(option, spec),
            (false, true) => format!("{} (guessed)", editor::typed(option, &guessed)),
            (false, false) => String::new(),
        };
        // Without a table every option is listed, since any of them may be the cause.
        match (option.setting, sheets.clone()) {
            (Setting::Sheet, Some(sheets)) if sheets.is_empty() => {}
            (Setting::Sheet, Some(sheets)) => menu.add(option.title, shown, move |app| {
                editor::offer(app, option, sheets.iter().map(|sheet| (sheet.as_str(), "")));
            }),
            (Setting::Separator | Setting::Encoding, Some(sheets)) if !sheets.is_empty() => {}
            _ => menu.add(option.title, shown, |app| editor::edit(app, option)),
        }
    }
    menu.add("missing value", "read a value as missing in every column", |app| ask_missing(app, None));
    for rule in spec.reading.na.iter().cloned() {
        let what = format!("stop reading {} as missing", rule.value);
        let place = format!("in {}", rule.column.as_deref().unwrap_or("every column"));
        menu.add(what.clone(), place, move |app| {
            app.change(&what, |spec| spec.reading.na.retain(|kept| *kept != rule))
        });
    }
    menu.show(app);
}

pub fn ask_missing(app: &mut App, column: Option<String>) {
    let title = format!("Missing value in {}", column.as_deref().unwrap_or("every column"));
    let about = "The value that stands for a missing one, such as 999, -1 or unknown.";
    app.ask(title, about, "", move |app, value| {
        if value.is_empty() {
            return Err("type a value".into());
        }
        app.apply(&Remedy::Missing(vec![NaRule { column: column.clone(), value: value.into() }]));
        Ok(())
    });
}
