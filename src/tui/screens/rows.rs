//! Rows: likely wrong labels, outliers, the rows set aside, and for whom the fit fails.

use super::{Draw, List, NOTHING_HELD_OUT, View, absent};
use crate::diagnosis::{Diagnosis, OddRow, RowView, Stage};
use crate::spec::Remedy;
use crate::text::{count, counted, number};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, words};
use crate::tui::keys::{Action, Hint};

const HINTS: &[Hint] = &[(&[Action::Confirm], "set aside"), (&[Action::Right], "see in the table")];

pub const VIEWS: &[View] = &[
    View {
        title: "Misclassified",
        explanation: "These rows were called wrongly, and most confidently, by a fit that never saw them, so check \
            their labels. Setting hard rows aside always raises the figures, and is fair only for true errors.",
        hints: HINTS,
        list: List { name: "misclassified", len: |app| Some(view(app)?.misclassified.len()) },
        draw: Draw::Fitted(misclassified),
        act: |app, action| on_row(app, action, |view| &view.misclassified),
        ..View::PLAIN
    },
    View {
        title: "Outliers",
        explanation: "These rows lie far from their own class, by a distance that outliers cannot stretch. The cells \
            named put them there, and are often typing slips or codes for a missing value.",
        hints: HINTS,
        list: List { name: "outliers", len: |app| Some(view(app)?.outliers.len()) },
        draw: Draw::Fitted(outliers),
        act: |app, action| on_row(app, action, |view| &view.outliers),
        ..View::PLAIN
    },
    View {
        title: "Set aside",
        explanation: "These rows are left out of every fit and figure. The file itself is never changed.",
        hints: &[(&[Action::Confirm], "bring back")],
        list: List {
            name: "aside",
            len: |app| Some(app.bench.spec.set_aside.len()).filter(|&rows| rows > 0).map(|rows| rows + 1),
        },
        draw: Draw::Early(set_aside),
        act: bring_back,
        ..View::PLAIN
    },
    View {
        title: "Segments",
        explanation: "The same held-out scores are split by a column, without refitting. A fit that is good overall \
            can miss nearly every case in one group.",
        hints: &[(&[Action::Segments], "split by")],
        list: List { name: "segments", len: |app| Some(app.diagnosis()?.segments.as_ref()?.segments.len()) },
        draw: Draw::Fitted(segments),
        ..View::PLAIN
    },
];

pub fn show_segments(app: &mut App) {
    app.show_view(Action::ShowRows, "Segments");
}

fn view(app: &App) -> Option<&RowView> {
    app.diagnosis()?.rows.as_deref()
}

fn on_row(app: &mut App, action: Action, list: fn(&RowView) -> &[OddRow]) {
    match (action, view(app).and_then(|view| list(view).get(app.cursor())).map(|odd| odd.row)) {
        (Action::Confirm, Some(Some(row))) => toggle(app, row),
        (Action::Right, Some(Some(row))) => super::data::show_row(app, row),
        (Action::Confirm | Action::Right, Some(None)) => app.say("That row is in the test file"),
        _ => {}
    }
}

/// Sets a row aside, or brings it back.
pub fn toggle(app: &mut App, row: usize) {
    let line = app.table().filter(|table| row < table.rows()).map_or(row + 1, |table| table.line(row));
    if app.bench.spec.set_aside.contains(&row) {
        app.change(format!("bring back line {line}"), |spec| spec.set_aside.retain(|&other| other != row));
    } else {
        app.change(format!("set aside line {line}"), |spec| *spec = spec.with(&Remedy::SetAside(vec![row])));
    }
}

fn bring_back(app: &mut App, action: Action) {
    match (action, app.bench.spec.set_aside.get(app.cursor())) {
        (Action::Confirm, Some(&row)) => toggle(app, row),
        (Action::Confirm, None) => app.change("bring back every row", |spec| spec.set_aside.clear()),
        _ => {}
    }
}

fn misclassified(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(view) = diagnosis.rows.as_ref().filter(|view| !view.misclassified.is_empty()) else {
        let why = if diagnosis.held_out.is_some() {
            "No held-out row was misclassified."
        } else {
            NOTHING_HELD_OUT
        };
        return absent(pane, app, Stage::Rows, why);
    };
    pane.say(&format!(
        "{} called wrongly out of fold, surest first.",
        counted(view.misclassified_count, "row")
    ));
    odd_rows(pane, app, diagnosis, &view.misclassified, "margin");
}

fn outliers(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(view) = diagnosis.rows.as_ref().filter(|view| !view.outliers.is_empty()) else {
        return absent(pane, app, Stage::Rows, "No row lies far from its class.");
    };
    let sample =
        diagnosis.data.sample_rows.map_or(String::new(), |rows| format!(", in a sample of {}", count(rows)));
    let (rows, limit) = (counted(view.outlier_count, "row"), number(view.outlier_limit));
    pane.say(&format!("{rows} beyond a distance of {limit} from their class{sample}."));
    odd_rows(pane, app, diagnosis, &view.outliers, "distance");
}

fn odd_rows(pane: &mut Pane, app: &App, diagnosis: &Diagnosis, rows: &[OddRow], measure: &str) {
    let theme = app.look.theme;
    let causes = |row: &OddRow| {
        row.causes
            .iter()
            .map(|cause| format!("{} = {}", cause.column, cause.value))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let pointed = &rows[app.cursor()];
    let file = pointed.file.as_ref().map_or(String::new(), |file| format!(" of {file}"));
    pane.bottom(2).text(&format!("Line {}{file}: {}", pointed.line, causes(pointed)), theme.strong);
    let class = |class: Option<usize>| match class {
        Some(class) => Cell::Text(diagnosis.data.classes[class].name.clone(), theme.class(class)),
        None => Cell::plain("-"),
    };
    let heads = [
        Head::Figure("line"),
        Head::Name("class"),
        Head::Name("called"),
        Head::Figure(measure),
        Head::Rest("because of"),
    ];
    pane.table(&heads, rows.len(), app.pointer(), |at| {
        let row = &rows[at];
        let (distance, why) =
            (Cell::plain(format!("{:.2}", row.distance)), Cell::Text(causes(row), theme.faint));
        vec![Cell::plain(row.line), class(Some(row.class)), class(row.predicted), distance, why]
    });
}

fn set_aside(pane: &mut Pane, app: &App) {
    let rows = &app.bench.spec.set_aside;
    let Some(table) = app.table().filter(|_| !rows.is_empty()) else {
        let key = app.keymap.key(Action::Confirm);
        return pane.say(&format!(
            "No row is set aside. Press {key} on one in the views before this, or on the Data screen."
        ));
    };
    pane.table(&[Head::Name("bring back"), Head::Rest("")], rows.len() + 1, app.pointer(), |at| {
        match rows.get(at) {
            Some(&row) if row < table.rows() => vec![
                Cell::plain(format!("line {}", table.line(row))),
                Cell::plain(table.part(row).unwrap_or("")),
            ],
            Some(_) => vec![Cell::plain("a row past the end")],
            None => vec![Cell::plain("all of them")],
        }
    });
}

fn segments(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let Some(split) = &diagnosis.segments else {
        let key = app.keymap.key(Action::Segments);
        return match diagnosis.spec.by {
            Some(_) => absent(pane, app, Stage::Segments, NOTHING_HELD_OUT),
            None => {
                pane.say(&format!("For whom does the fit fail? Press {key} to split its scores by a column."))
            }
        };
    };
    let (look, classes) = (&app.look, &diagnosis.data.classes);
    pane.say(&format!("Held-out AUC and the recall of each class, by {}.", split.column));
    let titles: Vec<_> = classes.iter().map(|class| look.clip(&class.name, 10)).collect();
    let mut heads = vec![Head::Name(&split.column), Head::Figure("rows"), Head::Figure("AUC")];
    heads.extend(
        titles.iter().map(|title| Head::Figure(title)).chain((classes.len() == 2).then_some(Head::Rest(""))),
    );
    pane.table(&heads, split.segments.len(), app.pointer(), |at| {
        let segment = &split.segments[at];
        let mut cells = Vec::from(
            [segment.name.clone(), count(segment.rows), words::figure(segment.auc)].map(Cell::plain),
        );
        cells.extend(
            segment
                .recall
                .iter()
                .enumerate()
                .map(|(class, &recall)| Cell::Text(words::share(recall), look.theme.class(class))),
        );
        cells.push(Cell::bar(look.theme.class(1), |cells| look.bar(segment.recall[1].unwrap_or(0.0), cells)));
        cells
    });
}
