//! Rows: likely wrong labels, outliers, the rows set aside, and for whom the fit fails.

use super::{List, View, labels, topic};
use crate::diagnosis::RowView;
use crate::present::rows::{OUTLIERS, SEGMENTS};
use crate::present::{Listing, words};
use crate::spec::Remedy;
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

const HINTS: &[Hint] = &[(&[Action::Confirm], "set aside"), (&[Action::Right], "in the table")];

pub const VIEWS: &[View] = &[
    labels::VIEW,
    View {
        hints: HINTS,
        list: List { name: "outliers", len: |app| Some(view(app)?.outliers.len()) },
        act: |app, action| {
            if let Some(outlier) = view(app).and_then(|view| view.outliers.get(app.cursor())) {
                on_row(app, action, outlier.row);
            }
        },
        ..View::of(&OUTLIERS)
    },
    View {
        hints: &[(&[Action::Confirm], "bring back")],
        // The last entry brings back all.
        list: List {
            name: "aside",
            len: |app| app.bench.spec.set_aside.first().map(|_| app.bench.spec.set_aside.len() + 1),
        },
        act: bring_back,
        ..View::new(
            "Set aside",
            "These rows are left out of every fit and figure. The file itself is never changed.",
            set_aside,
        )
    },
    View {
        hints: &[(&[Action::Segments], "split by")],
        list: List { name: "segments", len: |app| Some(app.diagnosis()?.segments.as_ref()?.segments.len()) },
        draw: segments,
        ..View::of(&SEGMENTS)
    },
];

pub fn show_segments(app: &mut App) {
    app.show_view(Action::ShowRows, "Segments");
}

fn view(app: &App) -> Option<&RowView> {
    app.diagnosis()?.rows.as_deref()
}

/// `row` is `None` for one of a test file.
pub(super) fn on_row(app: &mut App, action: Action, row: Option<usize>) {
    match (action, row) {
        (Action::Confirm, Some(row)) => toggle(app, row),
        (Action::Right, Some(row)) => super::data::show_row(app, row),
        (Action::Confirm | Action::Right, None) => app.say("That row is in the test file"),
        _ => {}
    }
}

/// Sets a row aside, or brings it back.
pub fn toggle(app: &mut App, row: usize) {
    let line = app.table().filter(|table| row < table.rows()).map_or(row + 1, |table| table.line(row));
    let place = app.table().map_or("line", |table| words::place(table));
    if app.bench.spec.set_aside.contains(&row) {
        app.change(format!("bring back {place} {line}"), |spec| spec.set_aside.retain(|&other| other != row));
    } else {
        app.change(format!("set aside {place} {line}"), |spec| {
            *spec = spec.with(&Remedy::SetAside(vec![row]))
        });
    }
}

fn bring_back(app: &mut App, action: Action) {
    match (action, app.bench.spec.set_aside.get(app.cursor())) {
        (Action::Confirm, Some(&row)) => toggle(app, row),
        (Action::Confirm, None) => app.change("bring back every row", |spec| spec.set_aside.clear()),
        _ => {}
    }
}

fn set_aside(pane: &mut Pane, app: &App) {
    let rows = &app.bench.spec.set_aside;
    let Some(table) = app.table().filter(|_| !rows.is_empty()) else {
        let key = app.keymap.key(Action::Confirm);
        return pane.say(&format!(
            "No row is set aside. Press {key} on one in the views before this, or on the Data screen."
        ));
    };
    let entries = Listing::of(rows.iter().map(Some).chain([None])).words("bring back", |entry| match entry {
        Some(&row) if row < table.rows() => {
            format!("{} {}  {}", words::place(table), table.line(row), table.part(row).unwrap_or(""))
        }
        Some(_) => "a row past the end".into(),
        None => "all of them".into(),
    });
    elements::draw(pane, app, &[entries.with_cursor().done()]);
}

fn segments(pane: &mut Pane, app: &App) {
    if app.bench.spec.by.is_some() {
        return topic(pane, app);
    }
    let key = app.keymap.key(Action::Segments);
    pane.say(&format!("For whom does the fit fail? Press {key} to split its scores by a column."));
}
