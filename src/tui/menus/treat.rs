//! How one column becomes features: its treatment or, for a date, its parts.

use crate::features::ColumnKind;
use crate::spec::{DatePart, Remedy, SkippedPart, Treatment};
use crate::table::Kind;
use crate::tui::app::App;
use crate::tui::dialog::{Dialog, Menu};

pub fn menu(app: &mut App, column: usize) {
    let Some(table) = app.table() else { return };
    let (own, state) = (&table.columns[column], &app.bench.columns.states[column]);
    let mut menu = Menu::new(format!("How should {} count?", own.name), "");
    if state.kind == ColumnKind::Date {
        DatePart::ALL.into_iter().for_each(|part| add_part(&mut menu, app, column, &own.name, part));
    }
    let treatments: &[Treatment] = match own.kind {
        _ if own.is_numeric() => {
            &[Treatment::Plain, Treatment::Numeric, Treatment::Log, Treatment::Rank, Treatment::Categorical]
        }
        Kind::Text => &[Treatment::Plain, Treatment::Categorical, Treatment::Words],
        _ => &[],
    };
    for &treatment in treatments {
        let (name, meaning) = match treatment {
            Treatment::Plain => ("automatic", "as suits its name and its values"),
            Treatment::Numeric => ("number", "an amount, even if it looks like a code or a timestamp"),
            Treatment::Log => ("log", "for a long tail; safe for zeros and negatives"),
            Treatment::Rank => ("ranks", "only the order of the values counts"),
            Treatment::Categorical => ("levels", "each value is a category of its own"),
            Treatment::Words => ("words", "each cell is read word by word"),
        };
        let remedy = Remedy::Treat(vec![own.name.clone()], treatment);
        menu.add(name, meaning, move |app| app.apply(&remedy));
        menu.prefer_last_if(treatment == state.treatment);
    }
    if menu.items.is_empty() {
        return app.say(format!("{} can only be switched on or off", own.name));
    }
    menu.show(app);
}

/// The menu stays open, so that several parts can be switched in a row.
fn add_part(menu: &mut Menu, app: &App, column: usize, name: &str, part: DatePart) {
    let meaning = match part {
        DatePart::Trend => "how late the date is",
        DatePart::Month => "the month of the year",
        DatePart::Weekday => "the day of the week",
        DatePart::Hour => "the hour of the day",
        DatePart::Day => "each calendar day as a level",
        DatePart::Intervals => "the time to each other date column",
    };
    let skipped = SkippedPart { column: name.into(), part };
    let (is_off, place) = (app.bench.spec.skip_parts.contains(&skipped), menu.items.len());
    menu.add(format!("[{}] {}", if is_off { ' ' } else { 'x' }, part.name()), meaning, move |app| {
        let what =
            format!("{} the {} of {}", if is_off { "add" } else { "drop" }, part.name(), skipped.column);
        app.change(what, |spec| {
            spec.skip_parts.retain(|other| *other != skipped);
            if !is_off {
                spec.skip_parts.push(skipped.clone());
            }
        });
        self::menu(app, column);
        if let Some(Dialog::Menu(menu)) = &mut app.dialog {
            menu.cursor = place;
        }
    });
}
