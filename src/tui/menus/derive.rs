//! Adding, changing and removing derived columns, with a preview of the values as they are typed.

use crate::Result;
use crate::expression::{Mistake, Strictness};
use crate::spec::Derived;
use crate::table::Table;
use crate::text::{count, number};
use crate::tui::app::App;
use crate::tui::dialog::{Dialog, Menu};
use crate::tui::screens::fetched::Fetched;

const TITLE: &str = "Derive a column";
const ABOUT: &str = "A name, = and an expression, as in ratio = paid / owed or wait = seen - booked. \
    Tab completes a column's name.";
/// These fit on one line of the prompt.
const VALUES_SHOWN: usize = 6;

/// What the text in the prompt would give.
pub type DerivePreview = Fetched<Table, String, Result<String, Mistake>>;

pub fn menu(app: &mut App) {
    if app.bench.spec.derive.is_empty() {
        return ask(app, None);
    }
    let mut menu = Menu::new("Derived columns", "Choose one to change it. To remove it, leave it blank.");
    menu.add("a new column…", "", |app| ask(app, None));
    for derived in &app.bench.spec.derive {
        let old = derived.clone();
        menu.add(derived.name(), derived, move |app| ask(app, Some(old.clone())));
    }
    menu.show(app);
}

fn ask(app: &mut App, old: Option<Derived>) {
    let text = old.as_ref().map(Derived::to_string).unwrap_or_default();
    app.bench.changing_derived = old.as_ref().map(|old| old.name().to_owned());
    app.bench.derive_preview = Default::default();
    app.ask(TITLE, ABOUT, text, move |app, text| {
        let new = if text.is_empty() { None } else { Some(text.parse::<Derived>()?) };
        if let Some((previewed, Ok(Err(mistake)))) = app.bench.derive_preview.latest()
            && previewed.trim() == text
            && new.is_some()
        {
            return Err(app.worded(&mistake.error.message()));
        }
        let what = match (&new, &old) {
            (Some(new), _) => format!("derive {}", new.name()),
            (None, Some(old)) => format!("remove {}", old.name()),
            (None, None) => return Ok(()),
        };
        app.change(what, |spec| spec.replace_derived(old.as_ref(), new));
        Ok(())
    });
}

/// Has the worker try the text that is being typed, and puts its latest answer in the prompt.
pub fn prepare(app: &mut App) {
    let (Some(Dialog::Prompt(prompt)), Some(table)) = (&app.dialog, app.table().cloned()) else { return };
    if prompt.title != TITLE {
        return;
    }
    let (text, old_name) = (prompt.field.text.clone(), app.bench.changing_derived.clone());
    let work = move |table: &Table, text: &String| Ok(preview(table, text, old_name.as_deref()));
    Fetched::want(app, |app| &mut app.bench.derive_preview, table, text.clone(), work);
    let (remark, mistake_at) = match app.bench.derive_preview.latest() {
        _ if text.trim().is_empty() => (String::new(), None),
        Some((_, Ok(Ok(values)))) => (values.clone(), None),
        Some((tried, Ok(Err(mistake)))) => {
            (app.worded(&mistake.error.message()), (*tried == text).then_some(mistake.at))
        }
        _ => (String::new(), None),
    };
    if let Some(Dialog::Prompt(prompt)) = &mut app.dialog {
        (prompt.remark, prompt.mistake_at) = (remark, mistake_at);
    }
}

fn preview(table: &Table, text: &str, old_name: Option<&str>) -> Result<String, Mistake> {
    let derived = Derived::parse(text)?;
    // The table still has the column that is being changed.
    let strictness =
        if old_name == Some(derived.name()) { Strictness::NewRows } else { Strictness::Training };
    let values = derived.values(table, strictness)?;
    let first: Vec<String> = values.iter().take(VALUES_SHOWN).map(|&value| number(value)).collect();
    let missing = values.iter().filter(|value| value.is_nan()).count();
    Ok(format!("{}, … ({} of {} missing)", first.join(", "), count(missing), count(values.len())))
}
