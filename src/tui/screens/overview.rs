//! Overview: the four answers, and a cursor among the findings whose remedies one key applies.

use super::{List, View, absent, unanswered};
use crate::diagnosis::{Finding, Severity, Stage};
use crate::message::Message;
use crate::present::{Element, Emphasis, Listing, answers, overview};
use crate::tui::app::App;
use crate::tui::draw::{Pane, elements};
use crate::tui::keys::{Action, Hint};

pub const FINDINGS: List = List { name: "findings", len: |app| Some(app.diagnosis()?.findings.len()) };
pub const DOUBTS: List = List { name: "doubts", len: |app| Some(answers::doubts(app.diagnosis()?).len()) };
const HINTS: &[Hint] = &[
    (&[Action::Up, Action::Down], "finding"),
    (&[Action::Confirm], "remedy"),
    (&[Action::OtherFigure], "other figure"),
];

pub const VIEWS: &[View] = &[
    View {
        hints: HINTS,
        usable,
        list: DOUBTS,
        act: remedy,
        ..View::new("Answers", answers::EXPLANATION, four_answers)
    },
    View {
        hints: HINTS,
        usable,
        list: FINDINGS,
        act: remedy,
        ..View::new(
            "Findings",
            "A warning is a reason to doubt the verdict or to change something, and a note is worth knowing. Where the \
             remedy is a setting, one key applies it and shows the figures before and after.",
            findings,
        )
    },
    View::of(&overview::FIGURES),
    View {
        list: List { name: "terms", len: |app| Some(app.diagnosis()?.importance.len()) },
        ..View::of(&overview::RULE)
    },
];

fn pointed(app: &App) -> Option<&Finding> {
    if app.view().list.name == DOUBTS.name {
        return answers::doubts(app.diagnosis()?).get(app.cursor()).copied();
    }
    app.diagnosis()?.findings.get(app.cursor())
}

fn usable(app: &App, action: Action) -> bool {
    match action {
        Action::Confirm => pointed(app).is_some_and(|finding| finding.remedy.is_some()),
        Action::OtherFigure => app.other_figure().is_some(),
        _ => app.view().list.rows(app) > 1,
    }
}

fn remedy(app: &mut App, action: Action) {
    match pointed(app).filter(|_| action == Action::Confirm).map(|finding| finding.remedy.clone()) {
        Some(Some(remedy)) => app.apply(&remedy),
        Some(None) => app.say("No setting mends this finding; its advice says what would"),
        None => {}
    }
}

fn offer(app: &App, finding: &Finding) -> Option<Message> {
    Some(format!("Press {} to {}.", app.keymap.key(Action::Confirm), finding.remedy.as_ref()?).into())
}

fn four_answers(pane: &mut Pane, app: &App) {
    let Some(diagnosis) = app.diagnosis() else { return unanswered(pane, app) };
    let mut shown = answers::all(diagnosis, app.pointer());
    shown.extend(answers::next_step(diagnosis, app.pointer(), |warning| {
        offer(app, warning).unwrap_or(warning.advice.clone())
    }));
    elements::draw(pane, app, &shown);
}

fn findings(pane: &mut Pane, app: &App) {
    let Some(diagnosis) = app.diagnosis() else { return unanswered(pane, app) };
    let Some(finding) = pointed(app) else {
        return absent(
            pane,
            app,
            Some(Stage::Findings),
            &answers::found_sound(diagnosis).unwrap_or_default(),
        );
    };
    let listing = Listing::of(&diagnosis.findings)
        .words("", |finding| match finding.severity {
            Severity::Warning => Emphasis::Warning.on(format!("warning: {}", finding.code.name())),
            Severity::Note => format!("note: {}", finding.code.name()).into(),
        })
        .sentences("", |finding| &*finding.brief);
    let mut shown = vec![
        listing.with_cursor().done(),
        Element::plain(&*finding.message),
        Element::plain(finding.advice.clone()),
    ];
    shown.extend(offer(app, finding).map(Element::strong));
    shown.extend(answers::found_sound(diagnosis).map(Element::aside));
    elements::draw(pane, app, &shown);
}
