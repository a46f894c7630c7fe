//! Overview: the verdict, the held-out figures, the findings and the rule.

use ratatui::style::Style;

use super::{Draw, List, View, absent, importance, offer, selection};
use crate::diagnosis::{Diagnosis, Finding, Severity, Stage};
use crate::text::{count, number, percent, significant};
use crate::tui::app::App;
use crate::tui::draw::{Cell, Head, Pane, plots, words};
use crate::tui::keys::{Action, Hint};

pub const FINDINGS: List = List { name: "findings", len: |app| Some(app.diagnosis()?.findings.len()) };
const HINTS: &[Hint] = &[(&[Action::Up, Action::Down], "finding"), (&[Action::Confirm], "remedy")];

pub const VIEWS: &[View] = &[
    View {
        title: "Summary",
        explanation: "AUC is the chance that a row of one class outscores a row of the other: 0.5 is a coin, 1 is \
            perfect. Every figure here is held out, so no row's label touched the model, λ or threshold that scored it.",
        hints: HINTS,
        usable,
        list: FINDINGS,
        draw: Draw::Fitted(summary),
        act: remedy,
        ..View::PLAIN
    },
    View {
        title: "Findings",
        explanation: "A warning (!) is a reason to doubt the verdict or to change something, and a note is worth \
            knowing. Where the remedy is a setting, one key applies it and shows the figures before and after.",
        hints: HINTS,
        usable,
        list: FINDINGS,
        draw: Draw::Fitted(findings),
        act: remedy,
        ..View::PLAIN
    },
    View {
        title: "Rule",
        explanation: "These are the weights in the columns' own units, so you can apply them by hand. Their sizes \
            depend on those units; to see which columns matter, go to Importance.",
        list: List { name: "terms", len: |app| Some(app.diagnosis()?.data.features.len()) },
        draw: Draw::Fitted(rule),
        ..View::PLAIN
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

fn summary(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (roomy, classes) = (pane.height() >= 24, &diagnosis.data.classes);
    pane.text(&diagnosis.verdict.summary, app.look.theme.strong);
    pane.top((pane.height() > 12).into());
    let facts = facts(diagnosis);
    let matrix =
        diagnosis.held_out.as_ref().map_or(&diagnosis.fit.training_confusion, |figures| &figures.confusion);
    let side = pane.width().saturating_sub(27);
    let with_matrix = classes.len() < (pane.height() / 2).max(4) && side >= 22 + 4 * classes.len();
    let mut block = pane.top(facts.len().max(if with_matrix { classes.len() + 1 } else { 0 }));
    let mut left = block.left(25, 2);
    facts.iter().for_each(|(name, value)| left.top(1).fact(name, 17, value, app.look.theme.plain));
    if with_matrix {
        plots::confusion(&mut block, classes, matrix, None);
        if block.height() > 0 {
            block.bottom(1).line(&diagnosis.data.validation, app.look.theme.faint);
        }
    } else {
        block.aside(&format!("Held out by {}.", diagnosis.data.validation));
    }
    if let Some(enough) = diagnosis
        .selection
        .as_ref()
        .and_then(|all| all.enough.filter(|&few| few < all.all_columns).map(|_| selection::enough(all)))
    {
        pane.say(&enough);
    }
    if let Some(shuffled) = &diagnosis.permutation {
        let (shuffles, chance) = (count(shuffled.permutations), shuffled.chance_auc);
        pane.say(&format!(
            "p = {}: of {shuffles} shuffles of the label, 95% stay under AUC {chance:.3}.",
            significant(shuffled.p_value, 2)
        ));
    }
    pane.top(roomy.into());
    pane.heading("Findings");
    findings(pane, app, diagnosis);
    if !with_matrix && pane.height() >= classes.len() + 2 {
        pane.skip();
        plots::confusion(pane, classes, matrix, None);
    }
    if let Some(formula) = formula(diagnosis).filter(|formula| pane.wrap(formula).len() + 2 <= pane.height())
    {
        pane.skip();
        pane.heading("Rule, in the columns' own units");
        pane.say(&formula);
    }
    if let Some(projection) = diagnosis.projection.as_ref().filter(|_| pane.height() >= classes.len() + 4)
        && !projection.out_of_fold.is_empty()
    {
        pane.skip();
        pane.heading("Scores, out of fold");
        plots::histograms(pane, classes, &projection.out_of_fold, diagnosis.fit.threshold, 0);
    } else if pane.height() >= 6 && !importance::is_noise(app) {
        pane.skip();
        pane.heading("Largest weights");
        largest_weights(pane, diagnosis);
    }
}

fn largest_weights(pane: &mut Pane, diagnosis: &Diagnosis) {
    let (look, columns) = (pane.look, &diagnosis.column_importance);
    let heads = [Head::Name(""), Head::Figure(""), Head::Rest("")];
    pane.table(&heads, columns.len().min(pane.height()), None, |at| {
        let (weight, largest) = (columns[at].weight, columns[0].weight);
        let bar = Cell::bar(look.theme.accent, move |cells| look.bar((weight / largest).abs(), cells));
        vec![Cell::plain(&columns[at].name), Cell::plain(format!("{weight:+.2}")), bar]
    });
}

fn facts(diagnosis: &Diagnosis) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    match &diagnosis.held_out {
        Some(figures) => {
            facts.push(("balanced accuracy", percent(figures.balanced_accuracy)));
            facts.push(("accuracy", percent(figures.accuracy)));
            facts.extend(
                figures.average_precision.map(|precision| ("average precision", words::figure(precision))),
            );
        }
        None => facts.push(("figures from", "training".into())),
    }
    facts.extend(diagnosis.fit.eigenvalues.first().map(|&first| ("Fisher's J(w)", number(first))));
    facts
}

/// Largest weights first, so that a formula cut short keeps what matters.
fn formula(diagnosis: &Diagnosis) -> Option<String> {
    const TERMS: usize = 5;
    let (rule, data) = (diagnosis.fit.rule.as_ref()?, &diagnosis.data);
    let mut formula = format!("{} when {}", data.classes[1].name, significant(rule.intercept, 4));
    for feature in diagnosis.importance.iter().take(TERMS) {
        let at = feature.position;
        let sign = if rule.weights[at] < 0.0 { '-' } else { '+' };
        formula += &format!(" {sign}{}·{}", significant(rule.weights[at].abs(), 4), rule.terms[at]);
    }
    if let more @ 1.. = rule.terms.len().saturating_sub(TERMS) {
        formula += &format!(" + {} more terms", count(more));
    }
    Some(formula + " > 0")
}

/// A row of the list: the mark in the margin, the text and its style.
type Line = (String, String, Style);

fn finding_lines(pane: &Pane, app: &App, finding: &Finding, pointed: bool, whole: bool) -> Vec<Line> {
    let theme = app.look.theme;
    let mut inside = pane.clone();
    inside.left(4, 0);
    let warning = finding.severity == Severity::Warning;
    let headline = format!("{}: {}", finding.code.name(), finding.message);
    let mut parts = vec![(headline, if warning { theme.warning } else { theme.plain })];
    if whole {
        parts.extend(
            (!finding.advice.to_string().is_empty()).then(|| (finding.advice.to_string(), theme.faint)),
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
            Stage::Findings,
            "None: no sign of a leak, a singular matrix or overfitting.",
        );
    }
    let cursor = app.cursor();
    let blocks = |all: bool| -> Vec<Vec<Line>> {
        let lines = |(at, finding)| finding_lines(pane, app, finding, at == cursor, all || at == cursor);
        diagnosis.findings.iter().enumerate().map(lines).collect()
    };
    let fits = |blocks: &Vec<Vec<Line>>| blocks.iter().map(Vec::len).sum::<usize>() < pane.height();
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

fn rule(pane: &mut Pane, app: &App, diagnosis: &Diagnosis) {
    let (fit, data) = (&diagnosis.fit, &diagnosis.data);
    let (terms, weights, titles): (_, Vec<_>, Vec<_>) = match &fit.rule {
        Some(rule) => {
            let (positive, start) = (&data.classes[1].name, significant(rule.intercept, 6));
            pane.say(&format!(
                "Start from {start} and add each weight times its term. Above 0, call the row {positive}."
            ));
            (&rule.terms, vec![&rule.weights], vec!["weight".into()])
        }
        None => {
            pane.say("Project a row on these directions, and call it by the nearest class centroid.");
            let directions: Vec<_> = fit.raw_directions.iter().take(8).collect();
            let titles = (1..=directions.len()).map(|number| format!("LD{number}")).collect();
            (&data.features, directions, titles)
        }
    };
    let criterion = number(fit.eigenvalues.first().copied().unwrap_or(0.0));
    pane.aside(&format!("Fisher's J(w) {criterion} · Wilks' lambda {}", number(fit.wilks_lambda)));
    pane.skip();
    let heads: Vec<_> =
        [Head::Name("term")].into_iter().chain(titles.iter().map(|title| Head::Figure(title))).collect();
    pane.table(&heads, terms.len(), app.pointer(), |at| {
        let figures = weights.iter().map(|weights| Cell::plain(significant(weights[at], 5)));
        [Cell::plain(&terms[at])].into_iter().chain(figures).collect()
    });
}
