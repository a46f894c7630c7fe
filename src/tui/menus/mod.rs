//! What each menu and prompt offers, and what choosing it does.

pub mod export;
pub mod help;
pub mod history;
pub mod label;
pub mod open;
pub mod options;
pub mod reading;

use std::path::{Path, PathBuf};

use super::app::App;
use super::dialog::Menu;
use crate::spec::Spec;

/// A typed path; `~` is the home folder, as in a shell.
fn typed_path(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

fn or_else(value: Option<impl ToString>, otherwise: &str) -> String {
    value.map_or_else(|| otherwise.into(), |value| value.to_string())
}

/// `None` for a blank.
fn whole_number(text: &str, least: usize, most: usize) -> Result<Option<usize>, String> {
    match text.parse() {
        _ if text.is_empty() => Ok(None),
        Ok(number) if (least..=most).contains(&number) => Ok(Some(number)),
        _ if most == usize::MAX => Err(format!("expected a whole number from {least}")),
        _ => Err(format!("expected a whole number from {least} to {most}")),
    }
}

/// A choice that is typed as on the command line.
#[derive(Clone, Copy)]
struct Setting {
    name: &'static str,
    about: &'static str,
    /// What a blank stands for.
    blank: &'static str,
    get: fn(&Spec) -> String,
    set: fn(&mut Spec, &str) -> Result<(), String>,
}

impl Setting {
    fn shown(&self, spec: &Spec) -> String {
        or_else(Some((self.get)(spec)).filter(|text| !text.is_empty()), self.blank)
    }

    fn ask(self, app: &mut App, text: &str) {
        let about = format!("{} Leave blank for {}.", self.about, self.blank);
        app.ask(self.name, about, text, move |app, text| self.enter(app, text));
    }

    fn edit(self, app: &mut App) {
        self.ask(app, &(self.get)(&app.bench.spec));
    }

    fn enter(self, app: &mut App, text: &str) -> Result<(), String> {
        let mut spec = app.bench.spec.clone();
        (self.set)(&mut spec, text)?;
        // A table that is read another way may have other columns and other rows.
        if spec.read_options() != app.bench.spec.read_options() {
            spec.label.take_if(|_| app.bench.label_is_guessed());
            spec.set_aside.clear();
        }
        app.change(format!("{} = {}", self.name, self.shown(&spec)), |chosen| *chosen = spec);
        Ok(())
    }

    fn list(self, menu: &mut Menu, spec: &Spec) {
        menu.add(self.name, self.shown(spec), move |app| self.edit(app));
    }

    /// A menu of its usual values, each with what it means. One that ends in `…` has more to type.
    fn offer<'a>(self, app: &mut App, values: impl IntoIterator<Item = (&'a str, &'a str)>) {
        let (mut menu, now) = (Menu::new(self.name, self.about), self.shown(&app.bench.spec));
        for (value, meaning) in values {
            let text = if value == self.blank { "" } else { value }.to_owned();
            menu.add(value, meaning, move |app| match text.strip_suffix('…') {
                Some(start) => self.ask(app, start),
                None => self.enter(app, &text).unwrap_or_else(|error| app.complain(error)),
            });
            menu.prefer_last_if(value == now);
        }
        menu.show(app);
    }
}
