//! Choosing the label and its classes.

use crate::dataset::{self, LabelCandidate};
use crate::present::words;
use crate::spec::Condition;
use crate::table::Table;
use crate::text::{count, counted, list};
use crate::tui::app::App;
use crate::tui::dialog::Menu;

const TITLE: &str = "Which column holds the classes?";

pub fn chooser(app: &mut App) {
    let Some(table) = app.table().cloned() else { return };
    let now = app.bench.spec.label.clone();
    app.menu_later(TITLE, move || {
        Ok(candidates_menu(&table, &dataset::label_candidates(&table)?, now.as_deref()))
    });
}

/// For a table whose label is not clear.
pub fn offer(app: &mut App, candidates: &[LabelCandidate]) {
    if let (Some(table), None) = (app.table(), &app.dialog) {
        candidates_menu(table, candidates, None).show(app);
    }
}

fn candidates_menu(table: &Table, candidates: &[LabelCandidate], now: Option<&str>) -> Menu {
    let mut menu = Menu::new(TITLE, "Likeliest first. A number with many values can be split in two.");
    let add = |menu: &mut Menu, name: &str, detail: String| {
        let label = name.to_owned();
        menu.add(name, detail, move |app| choose(app, &label));
        menu.prefer_last_if(now == Some(name));
    };
    let mut listed = vec![false; table.columns.len()];
    for LabelCandidate { column, classes, .. } in candidates {
        let counts = list(classes.iter().map(|(name, rows)| format!("{name} ({})", count(*rows))), 6);
        add(
            &mut menu,
            &table.columns[*column].name,
            format!("{}: {counts}", counted(classes.len(), "class")),
        );
        listed[*column] = true;
    }
    menu.add("a condition…", "such as quality>=7, or status in ('late', 'lost')", |app| {
        ask_condition(app, "Label by a condition", String::new())
    });
    for (column, _) in table.columns.iter().zip(listed).filter(|(_, listed)| !listed) {
        add(&mut menu, &column.name, words::profile(column));
    }
    menu
}

fn choose(app: &mut App, label: &str) {
    if app.bench.spec.label.as_deref() != Some(label) {
        app.change(format!("label by {label}"), |spec| spec.set_label(label.into()));
    }
}

pub fn split(app: &mut App, offer: String) {
    let label = app.bench.spec.label.clone().unwrap_or_default();
    ask_condition(app, &format!("{label} has too many values to be classes"), offer);
}

fn ask_condition(app: &mut App, title: &str, text: String) {
    let about = "The rows that meet this condition become the positive class, and the rest the other class.";
    app.ask(title, about, text, |app, text| {
        let condition: Condition = text.parse()?;
        if let Some(table) = app.table() {
            condition.columns(table).map_err(|mistake| mistake.to_string())?;
        }
        choose(app, &condition.to_string());
        Ok(())
    });
}

pub fn classes(app: &mut App) {
    let (Some(table), Some(label)) = (app.table().cloned(), app.bench.spec.label.clone()) else {
        return chooser(app);
    };
    let spec = app.bench.spec.clone();
    app.menu_later("Classes", move || {
        let all = dataset::label_classes(&table, &label)?;
        let kept = dataset::asked_for(&all.iter().map(|class| class.0.clone()).collect::<Vec<_>>(), &spec)?;
        let names = |kept: &[bool]| -> Vec<String> {
            let chosen = all.iter().zip(kept).filter(|(_, kept)| **kept).map(|(class, _)| class.0.clone());
            chosen.filter(|_| kept.contains(&false)).collect()
        };
        let several = kept.iter().filter(|&&kept| kept).count() > 2;
        let mut menu = Menu::new("Classes", "");
        let mut add = |what: String, rows: usize, classes: Vec<String>, positive: Option<String>| {
            let detail = counted(rows, "row");
            menu.add(what.clone(), detail, move |app| {
                app.change(&what, |spec| spec.set_classes(classes.clone(), positive.clone()));
            });
        };
        if !spec.classes.is_empty() || spec.positive.is_some() {
            add("use every class".into(), all.iter().map(|class| class.1).sum(), Vec::new(), None);
        }
        for ((name, rows), _) in all.iter().zip(&kept).filter(|(_, kept)| **kept) {
            let what = if several {
                format!("set {name} against the rest")
            } else {
                format!("make {name} positive")
            };
            add(what, *rows, spec.classes.clone(), Some(name.clone()));
        }
        for (at, (name, rows)) in all.iter().enumerate().filter(|(at, _)| several || !kept[*at]) {
            let mut then = kept.clone();
            then[at] = !then[at];
            let verb = if then[at] { "bring back" } else { "leave out" };
            add(
                format!("{verb} {name}"),
                *rows,
                names(&then),
                spec.positive.clone().filter(|positive| positive != name),
            );
        }
        Ok(menu)
    });
}
