//! Overview: the verdict, the held-out figures, the findings and the rule.

use ratatui::style::Style;

use super::{List, View, absent, unanswered};
use crate::diagnosis::{Diagnosis, Finding, Severity, Stage};
use crate::present::{self, overview};
use crate::tui::app::App;
use crate::tui::draw::Pane;
use crate::tui::keys::{Action, Hint};

pub const FINDINGS: List = List { name: "findings", len: |app| Some(app.diagnosis()?.findings.len()) };
const HINTS: &[Hint] = &[(&[Action::Up, Action::Down], "finding"), (&[Action::Confirm], "remedy")];

pub const VIEWS: &[View] = &[
    View {
        hints: HINTS,
        usable,
        list: FINDINGS,
        act: remedy,
        ..View::new(
            "Summary",
            "Every figure here is held out, so no row's label touched the model, λ or threshold that scored it. A warning \
             (!) is a reason to doubt the verdict, and where its remedy is a setting, one key applies it.",
            summary,
        )
    },
    View::of(&overview::FIGURES),
    View {
        list: List { name: "terms", len: |app| Some(app.diagnosis()?.importance.len()) },
        ..View::of(&overview::RULE)
    },
];

fn usable(app: &App, action: Action) -> bool {
    let findings = app.diagnosis().map_or(&[][..], |diagnosis| &diagnosis.findings);
    match action {
        Action::Confirm => findings.get(app.cursor()).is_some_and(|finding| finding.remedy.is_some()),
        _ => findings.len() > 1,
    }
}

fn remedy(app: &mut App, action: Action) {
    let finding = app.diagnosis().and_then(|diagnosis| diagnosis.findings.get(app.cursor()));
    match finding.filter(|_| action == Action::Confirm).map(|finding| finding.remedy.clone()) {
        Some(Some(remedy)) => app.apply(&remedy),
        Some(None) => app.say("No setting mends this finding; its advice says what would"),
        None => {}
    }
}

fn summary(pane: &mut Pane, app: &App) {
    let Some(diagnosis) = app.diagnosis() else { return unanswered(pane, app) };
    pane.text(&present::summary(diagnosis), app.look.theme.strong);
    pane.skip();
    pane.heading("Findings");
    findings(pane, app, diagnosis);
}

fn offer(app: &App, what: impl std::fmt::Display) -> String {
    format!("{}: {what}", app.keymap.key(Action::Confirm))
}

/// A row of the list: the mark in the margin, the text and its style.
type FindingLine = (String, String, Style);

fn finding_lines(pane: &Pane, app: &App, finding: &Finding, pointed: bool, whole: bool) -> Vec<FindingLine> {
    let theme = app.look.theme;
    let mut inside = pane.clone();
    inside.left(4, 0);
    let warning = finding.severity == Severity::Warning;
    let headline = format!("{}: {}", finding.code.name(), finding.message);
    let mut parts = vec![(headline, if warning { theme.warning } else { theme.plain })];
    if whole {
        parts.extend(
            (!app.worded(&finding.advice).is_empty()).then(|| (app.worded(&finding.advice), theme.faint)),
        );
        parts.extend(
            finding.remedy.as_ref().filter(|_| pointed).map(|remedy| (offer(app, remedy), theme.accent)),
        );
    }
    let wrapped = |(text, style): (String, Style)| {
        let lines = if whole { inside.wrap(&text) } else { vec![text] };
        lines.into_iter().map(move |line| (String::new(), line, style))
    };
    let mut lines: Vec<_> = parts.into_iter().flat_map(wrapped).collect();
    lines[0].0 = format!("{} {}", if pointed { '>' } else { ' ' }, if warning { '!' } else { '-' });
    lines
}

/// All in full if there is room, and else the one under the cursor.
fn findings(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    if diagnosis.findings.is_empty() {
        return absent(
            pane,
            app,
            Some(Stage::Findings),
            "None: no sign of a leak, a singular matrix or overfitting.",
        );
    }
    let cursor = app.cursor();
    let blocks = |all: bool| -> Vec<Vec<FindingLine>> {
        let lines = |(at, finding)| finding_lines(pane, app, finding, at == cursor, all || at == cursor);
        diagnosis.findings.iter().enumerate().map(lines).collect()
    };
    let fits = |blocks: &Vec<Vec<FindingLine>>| blocks.iter().map(Vec::len).sum::<usize>() < pane.height();
    let blocks = Some(blocks(true)).filter(fits).unwrap_or_else(|| blocks(false));
    let through_cursor: usize = blocks[..=cursor].iter().map(Vec::len).sum();
    let hidden = through_cursor.saturating_sub(pane.height()).min(through_cursor - blocks[cursor].len());
    if let (true, Some(remedy)) = (blocks[cursor].len() > pane.height(), &diagnosis.findings[cursor].remedy) {
        pane.bottom(1).line(&format!("    {}", offer(app, remedy)), app.look.theme.accent);
    }
    for (mark, text, style) in blocks.iter().flatten().skip(hidden) {
        let mut line = pane.top(1);
        line.left(4, 0).write(mark, style.bold());
        line.write(text, *style);
    }
}
