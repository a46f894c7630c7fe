//! Changing any declared option: by a prompt, a list of its usual values or of the columns, or a switch.

use super::typed_path;
use crate::options::{Declaration, Given, Takes};
use crate::present::words;
use crate::setting::Setting;
use crate::spec::{Spec, ThresholdRule};
use crate::tui::app::App;
use crate::tui::dialog::Menu;
use crate::tui::screens::rows;

/// Stands in a prompt between the values of an option that may be repeated.
const JOINT: &str = "&&";

/// The option's values as they are typed in a prompt.
pub fn typed(option: &Declaration, spec: &Spec) -> String {
    let given = (option.get)(spec);
    if option.takes == Takes::Nothing && given.is_on() {
        return "yes".into();
    }
    given.0.iter().map(|value| value.to_string_lossy()).collect::<Vec<_>>().join(&format!(" {JOINT} "))
}

/// The option's values, or what holds without any.
pub fn shown(option: &Declaration, spec: &Spec) -> String {
    if option.is_set(spec) { typed(option, spec) } else { default(option).into() }
}

fn default(option: &Declaration) -> &'static str {
    match (option.default, option.takes) {
        ("", Takes::Nothing) => "no",
        ("", _) => "none",
        (default, _) => default,
    }
}

pub fn edit(app: &mut App, option: &'static Declaration) {
    match option.takes {
        Takes::Nothing => choose(app, option, &Given::switch(!option.is_set(&app.bench.spec))),
        Takes::Column => pick_column(app, option),
        _ if option.choices.is_empty() => ask(app, option, &typed(option, &app.bench.spec)),
        _ => offer(app, option, option.choices.iter().copied()),
    }
}

/// A recall or a cost means nothing until the reader knows which class is the positive one.
fn about(app: &App, option: &Declaration) -> String {
    match (option.setting, app.diagnosis().map(|diagnosis| &diagnosis.data.classes[..])) {
        (Setting::Metric, Some([negative, positive])) => format!(
            "The positive class is '{0}'. Recall is the share of '{0}' that is found. In cost:FN:FP, FN is the cost \
             of missing a '{0}' and FP that of flagging a '{1}'.",
            positive.name, negative.name
        ),
        _ => format!("{}.", option.help),
    }
}

fn ask(app: &mut App, option: &'static Declaration, text: &str) {
    let about = format!("{} Leave it blank for the default.", about(app, option));
    app.ask(option.title, about, text, move |app, text| {
        let given = match option.takes {
            _ if text.is_empty() => Given::default(),
            Takes::File if !typed_path(text).exists() => return Err("there is no such file".into()),
            Takes::File => Given(vec![typed_path(text).into()]),
            Takes::Several(_) => Given::each(text.split(JOINT).map(str::trim)),
            _ => Given::each([text]),
        };
        enter(app, option, &given)
    });
}

/// A menu of values, each with what it means. One that ends in `…` has more to type.
pub fn offer<'a>(
    app: &mut App,
    option: &'static Declaration,
    values: impl Iterator<Item = (&'a str, &'a str)>,
) {
    let (mut menu, now) = (Menu::new(option.title, about(app, option)), shown(option, &app.bench.spec));
    for (value, meaning) in values {
        let text = value.to_owned();
        menu.add(value, meaning, move |app| match text.strip_suffix('…') {
            Some(start) => ask(app, option, start),
            None => choose(app, option, &Given::each([&text])),
        });
        menu.prefer_last_if(value == now);
    }
    menu.show(app);
}

fn pick_column(app: &mut App, option: &'static Declaration) {
    let Some(table) = app.table().cloned() else { return };
    let mut menu = Menu::new(option.title, about(app, option));
    menu.add(default(option), "", |app| choose(app, option, &Given::default()));
    let (label, now) = (app.bench.spec.label.clone(), typed(option, &app.bench.spec));
    app.menu_later(option.title, move || {
        for column in table.columns.iter().filter(|column| Some(&column.name) != label.as_ref()) {
            let given = Given::each([&column.name]);
            menu.add(&column.name, words::profile(column), move |app| choose(app, option, &given));
            menu.prefer_last_if(column.name == now);
        }
        Ok(menu)
    });
}

fn choose(app: &mut App, option: &Declaration, given: &Given) {
    enter(app, option, given).unwrap_or_else(|why| app.complain(why));
}

fn enter(app: &mut App, option: &Declaration, given: &Given) -> Result<(), String> {
    let mut spec = app.bench.spec.clone();
    option.replace(&mut spec, given)?;
    // A table that is read another way may have other columns and other rows.
    if spec.read_options() != app.bench.spec.read_options() {
        spec.label.take_if(|_| app.bench.label_is_guessed());
        spec.set_aside.clear();
    }
    if spec.against != app.bench.spec.against {
        spec.label = None;
        spec.set_classes(Vec::new(), None);
    }
    // A choice should show its effect.
    match option.setting {
        Setting::Metric => spec.threshold = ThresholdRule::Search,
        Setting::By => rows::show_segments(app),
        _ => {}
    }
    app.change(format!("{} = {}", option.title, shown(option, &spec)), |chosen| *chosen = spec);
    Ok(())
}
