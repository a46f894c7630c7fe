//! Classes: where they lie, which ones get confused, and a way into any pair or class.

use super::{List, View};
use crate::diagnosis::Diagnosis;
use crate::present::classes;
use crate::tui::app::App;
use crate::tui::keys::{Action, Hint};

const PAIRS: List = List { name: "pairs", len: |app| Some(app.diagnosis()?.classes.as_ref()?.pairs.len()) };
/// Of many classes a plot shows a few, which the cursor among the pairs picks.
pub const FEATURED: List =
    List { len: |app| (PAIRS.len)(app).filter(|_| app.diagnosis().is_some_and(classes::are_many)), ..PAIRS };
const FEATURE: &[Hint] = &[(&[Action::Up, Action::Down], "other classes")];

pub const VIEWS: &[View] = &[
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::DISCRIMINANTS) },
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::COMPONENTS) },
    View {
        hints: &[(&[Action::Up, Action::Down], "pair"), (&[Action::Confirm], "open it")],
        suits: several,
        list: PAIRS,
        act: open_pair,
        ..View::of(&classes::PAIRS)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "class"), (&[Action::Confirm], "against the rest")],
        suits: several,
        list: List { name: "classes", len: |app| Some(classes::listed(app.diagnosis()?).len()) },
        act: open_class,
        ..View::of(&classes::EACH_CLASS)
    },
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::CONFUSION) },
];

fn several(diagnosis: &Diagnosis) -> bool {
    diagnosis.data.classes.len() > 2
}

fn open_pair(app: &mut App, action: Action) {
    if let (Action::Confirm, Some(diagnosis)) = (action, app.diagnosis())
        && let Some(pair) = diagnosis.classes.as_ref().and_then(|view| view.pairs.get(app.cursor()))
    {
        let [a, b] = pair.classes.map(|class| diagnosis.data.classes[class].name.clone());
        open(app, format!("{a} against {b}"), vec![a, b], None);
    }
}

fn open_class(app: &mut App, action: Action) {
    if let (Action::Confirm, Some(diagnosis)) = (action, app.diagnosis()) {
        let name = diagnosis.data.classes[classes::listed(diagnosis)[app.cursor()]].name.clone();
        open(app, format!("{name} against the rest"), app.bench.spec.classes.clone(), Some(name));
    }
}

fn open(app: &mut App, what: String, classes: Vec<String>, positive: Option<String>) {
    app.bench.parent = Some(app.bench.spec.clone());
    app.change(what, |spec| spec.set_classes(classes, positive));
    app.act(Action::ShowOverview);
}

/// Other choices made meanwhile are kept.
pub fn come_back(app: &mut App) {
    if let Some(parent) = app.bench.way_back().cloned() {
        app.bench.parent = None;
        app.change("back to all classes", |spec| spec.set_classes(parent.classes, parent.positive));
        app.act(Action::ShowClasses);
    }
}
