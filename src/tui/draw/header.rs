//! The three lines that stay on every screen: the table, the verdict and the screens.

use ratatui::style::Style;

use super::{Pane, words};
use crate::diagnosis::{Diagnosis, Stage};
use crate::present::{self, verdict};
use crate::table::Source;
use crate::text::{count, counted, list, percent};
use crate::tui::app::App;
use crate::tui::bench::Work;
use crate::tui::screens::SCREENS;

pub fn draw(pane: &mut Pane, app: &App) {
    table_line(&mut pane.top(1), app);
    let (bench, theme) = (&app.bench, app.look.theme);
    match (app.diagnosis(), bench.work) {
        (Some(diagnosis), _) => verdict_line(pane, diagnosis, bench.work),
        _ if bench.sources.is_empty() => {
            pane.aside("Do the classes separate, by which columns, and can you trust it?")
        }
        (None, Work::Reading) => pane.aside("Reading…"),
        (None, Work::Fitting) => pane.aside("Fitting…"),
        _ if bench.failure.is_none() => pane.aside("No verdict yet"),
        _ => pane.line("No verdict", theme.warning),
    }
}

fn table_line(line: &mut Pane, app: &App) {
    let (bench, theme) = (&app.bench, app.look.theme);
    if let Some(lambda) = bench.lambda() {
        let fixed = if bench.spec.lambda.len() == 1 { " fixed" } else { "" };
        line.write_right(&format!("λ {}{fixed}", words::lambda(lambda)), theme.accent);
    }
    if line.width() >= 100 || app.table().is_none() {
        line.write("sepscope  ", theme.accent);
    }
    let Some(table) = app.table() else {
        return line.write(&list(bench.sources.iter().map(Source::name), 1), theme.strong);
    };
    let parts = if bench.spec.against.is_some() { 2 } else { 3 };
    line.write(&app.look.clip_name(&table.name, line.width() / parts), theme.strong);
    let data = app.diagnosis().map(|diagnosis| &diagnosis.data);
    let tested = data.map_or(0, |data| data.test_rows);
    let used = data.map(|data| data.rows_used - tested).filter(|&used| used < table.rows());
    let of = used.map_or(String::new(), |used| format!("{} of ", count(used)));
    line.write(&format!(" · {of}{}", counted(table.rows(), "row")), theme.plain);
    if tested > 0 {
        line.write(&format!(" + {} test", count(tested)), theme.plain);
    }
    if let Some(rows) = data.map(|data| data.rows_set_aside).filter(|&rows| rows > 0) {
        line.write(&format!(" · {} set aside", count(rows)), theme.warning);
    }
    if let Some(data) = data {
        let guessed = if bench.label_is_guessed() { " (guessed)" } else { "" };
        let names: Vec<_> = data.classes.iter().map(|class| &*class.name).collect();
        let lead = format!(" · {}{guessed}: ", data.label);
        let fits = |classes: &String| line.measure(&lead) + line.measure(classes) <= line.width();
        if let (Some(_), [old, new]) = (&bench.spec.against, &data.classes[..]) {
            return line.write(&format!(": {} old, {} new", count(old.count), count(new.count)), theme.plain);
        }
        let task = match &data.classes[..] {
            [_, positive] => {
                vec![
                    words::task(data),
                    format!("finding {} ({})", words::class(&positive.name), count(positive.count)),
                ]
            }
            _ => vec![words::classes(data), names.join(", ")],
        };
        let shortest = if let [_, positive] = &names[..] {
            format!("finding {}", words::class(positive))
        } else {
            counted(names.len(), "class")
        };
        let classes = task.into_iter().find(fits);
        line.write(&(lead + &classes.unwrap_or(shortest)), theme.plain);
    }
}

fn verdict_line(line: &mut Pane, diagnosis: &Diagnosis, work: Work) {
    let (theme, verdict::Grade { headline, emphasis, .. }) = (line.look.theme, verdict::grade(diagnosis));
    let caveat = present::caveat(diagnosis).map(|caveat| line.look.clip(&caveat, line.width() * 2 / 5));
    let checks = match present::answers::doubts(diagnosis).len() {
        _ if work == Work::Fitting => ("updating…".into(), theme.accent),
        _ if work == Work::Stopped && diagnosis.pending.contains(&Stage::Findings) => {
            ("not checked".into(), theme.warning)
        }
        _ if diagnosis.pending.contains(&Stage::Findings) => ("checking…".into(), theme.faint),
        0 => ("no warnings".into(), theme.faint),
        warnings => (counted(warnings, "warning"), theme.warning),
    };
    // Each level of brevity gives up the least needed words.
    let phrased = |brevity: usize| {
        let pick = |until: usize, long: &'static str| if brevity < until { long } else { "" };
        let headline = if brevity < 5 { headline } else { headline.trim_end_matches(" separation") };
        let mut parts = vec![(headline.to_owned(), theme.style(emphasis).bold())];
        parts.extend(caveat.clone().map(|caveat| (caveat, theme.warning.bold())));
        match &diagnosis.held_out {
            Some(figures) => {
                let auc = if brevity < 4 {
                    words::with_interval(figures.auc, figures.auc_interval)
                } else {
                    words::figure(figures.auc)
                };
                parts.push((format!("{}AUC {auc}", pick(2, "held-out ")), theme.plain));
                let balanced =
                    format!("{} balanced{}", percent(figures.balanced_accuracy), pick(1, " accuracy"));
                parts.extend((brevity < 3).then_some((balanced, theme.plain)));
            }
            None => parts.push(("too few rows for a held-out AUC".into(), theme.plain)),
        }
        parts.push(checks.clone());
        parts
    };
    let fits = |parts: &Vec<(String, Style)>| {
        parts.iter().map(|part| line.measure(&part.0) + 3).sum::<usize>() <= line.width() + 3
    };
    let parts = (0..5).map(phrased).find(fits).unwrap_or_else(|| phrased(5));
    for (at, (text, style)) in parts.iter().enumerate() {
        let stale = work == Work::Fitting && at + 1 < parts.len();
        line.write(if at > 0 { " · " } else { "" }, theme.faint);
        line.write(text, if stale { theme.faint } else { *style });
    }
}

/// The widest labels that fit. Neighbours share the blank between them, which a bracket takes.
fn tab_labels(app: &App) -> Vec<String> {
    let labels = |brevity: usize| -> Vec<String> {
        let label = |(at, screen): (usize, &crate::tui::screens::Screen)| {
            let key = app.keymap.key(screen.action);
            match brevity {
                0 => format!("{key} {} ", screen.title),
                1 => format!("{key} {} ", screen.title.trim_end_matches("ing")),
                2 => format!("{key} {} ", screen.short),
                _ if at == app.screen => format!("{key} {} ", screen.title),
                _ => format!("{key} "),
            }
        };
        SCREENS.iter().enumerate().map(label).collect()
    };
    let fits = |labels: &Vec<String>| {
        labels.iter().map(|label| label.len() + 1).sum::<usize>() <= app.size.width.into()
    };
    (0..3).map(labels).find(fits).unwrap_or_else(|| labels(3))
}

pub fn tabs(line: &mut Pane, app: &App) {
    let theme = app.look.theme;
    let mut open = true;
    for (at, label) in tab_labels(app).iter().enumerate() {
        let (key, title) = label.split_at(label.find(' ').unwrap_or(label.len()));
        if at == app.screen {
            line.write(&format!("[{}]", label.trim_end()), theme.accent.bold());
            line.left(label.len() - label.trim_end().len(), 0);
        } else {
            line.left(open.into(), 0);
            line.write(key, theme.accent);
            line.write(title, theme.plain);
        }
        open = at != app.screen;
    }
}

pub fn tab_at(app: &App, x: u16) -> Option<usize> {
    let mut end = 0;
    tab_labels(app).iter().position(|label| {
        end += label.len() + 1;
        usize::from(x) < end
    })
}
