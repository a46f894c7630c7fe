//! Classes: where they lie, which ones get confused, and a way into any pair or class.

use super::{List, View, topic};
use crate::diagnosis::Diagnosis;
use crate::present::{Pointer, classes};
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

const PAIRS: List = List { name: "pairs", len: |app| Some(app.diagnosis()?.classes.as_ref()?.pairs.len()) };
/// Of many classes a plot shows a few, which the cursor among the pairs picks.
pub const FEATURED: List =
    List { len: |app| (PAIRS.len)(app).filter(|_| app.diagnosis().is_some_and(classes::are_many)), ..PAIRS };
const FEATURE: &[Hint] = &[(&[Action::Up, Action::Down], "other classes")];

pub const VIEWS: &[View] = &[
    View {
        hints: &[
            (&[Action::Up, Action::Down], "class"),
            (&[Action::Confirm], "against the rest"),
            (&[Action::Right], "scatter with its rivals"),
        ],
        usable: |app, action| match action {
            Action::Right => app.diagnosis().is_some_and(classes::are_many),
            _ => app.diagnosis().is_some_and(several),
        },
        list: List { name: "classes", len: |app| Some(classes::listed(app.diagnosis()?).len()) },
        draw: each_class,
        act: open_class,
        ..View::of(&classes::EACH_CLASS)
    },
    View {
        hints: &[(&[Action::Up, Action::Down], "pair"), (&[Action::Confirm], "open it")],
        suits: several,
        list: PAIRS,
        act: open_pair,
        ..View::of(&classes::PAIRS)
    },
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::CONFUSION) },
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::DISCRIMINANTS) },
    View { hints: FEATURE, list: FEATURED, ..View::of(&classes::COMPONENTS) },
];

/// A few classes leave room for their scatter.
fn each_class(pane: &mut Pane, app: &App) {
    let Some(diagnosis) = app.diagnosis().filter(|diagnosis| !classes::are_many(diagnosis)) else {
        return topic(pane, app);
    };
    let topics = [&classes::EACH_CLASS, &classes::DISCRIMINANTS];
    let shown: Vec<_> =
        topics.iter().flat_map(|topic| (topic.build)(diagnosis, Pointer::default())).collect();
    elements::draw(pane, app, &shown);
}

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
    let Some(diagnosis) = app.diagnosis().filter(|diagnosis| several(diagnosis)) else { return };
    let (class, name) =
        (classes::listed(diagnosis)[app.cursor()], |class: usize| diagnosis.data.classes[class].name.clone());
    match action {
        Action::Confirm => open(
            app,
            format!("{} against the rest", name(class)),
            app.bench.spec.classes.clone(),
            Some(name(class)),
        ),
        Action::Right if classes::are_many(diagnosis) => {
            let few = classes::with_rivals(diagnosis, class).into_iter().map(name).collect();
            open(app, format!("{} and its rivals", name(class)), few, None);
            app.act(Action::ShowClasses);
        }
        _ => {}
    }
}

fn open(app: &mut App, what: String, classes: Vec<String>, positive: Option<String>) {
    // From a pair within a few, the way back still leads to all.
    app.bench.parent = Some(app.bench.way_back().unwrap_or(&app.bench.spec).clone());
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
