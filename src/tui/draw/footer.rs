//! The lines at the bottom: what just happened, what is running, and the keys that apply here.

use ratatui::style::Style;

use super::{Pane, wrap};
use crate::diagnosis::Stage;
use crate::tui::app::{App, Focus, Tone};
use crate::tui::bench::Work;
use crate::tui::dialog::Dialog;
use crate::tui::keys::{Action, COLUMN_HINTS, COMMON_HINTS, Hint};

const MOST_LINES: usize = 3;

pub fn status(app: &App, cells: usize) -> Vec<(String, Style)> {
    let (theme, history) = (app.look.theme, &app.bench.history);
    let notice = app
        .notice
        .as_ref()
        .map(|(tone, text)| (text.clone(), if *tone == Tone::Problem { theme.bad } else { theme.strong }));
    let texts = [
        history.reminder().map(|text| (text, theme.warning)),
        history.against_pin().map(|text| (text, theme.accent)),
        notice,
    ];
    let lines = |(text, style): (String, Style)| {
        wrap(&app.look, &text, cells).into_iter().take(MOST_LINES).map(move |line| (line, style))
    };
    texts.into_iter().flatten().flat_map(lines).collect()
}

pub fn draw_status(pane: &mut Pane, app: &App) {
    status(app, pane.width()).iter().for_each(|(line, style)| pane.line(line, *style));
}

pub fn activity(app: &App) -> String {
    match (app.bench.work, app.diagnosis().and_then(|diagnosis| diagnosis.pending.first())) {
        (Work::Stopped, _) => return format!("stopped; {} resumes", app.keymap.key(Action::Stop)),
        (Work::Fitting, _) if app.bench.preview.is_some() => "provisional…",
        (Work::Completing, Some(stage)) => match stage {
            Stage::Findings => "checking…",
            Stage::Classes => "classes…",
            Stage::Segments => "segments…",
            Stage::Rows => "rows…",
            Stage::Selection => "selecting…",
            Stage::Remedies => "remedies…",
            Stage::Permutation => "shuffling…",
            Stage::Models => "probing…",
        },
        _ => "",
    }
    .into()
}

/// The hints in order of need, and those that keep their place at the right end.
fn hints(app: &App) -> (Vec<Hint>, &'static [Hint]) {
    const TYPING: &[Hint] = &[(&[Action::Back], "cancel")];
    const ALWAYS: &[Hint] = &[(&[Action::Help], "help"), (&[Action::Quit], "quit")];
    const MOVE: Hint = (&[Action::Up, Action::Down], "move");
    const CHOOSE: Hint = (&[Action::Confirm], "choose");
    match &app.dialog {
        Some(Dialog::Prompt(_)) => (vec![(&[Action::Confirm], "accept")], TYPING),
        Some(Dialog::Menu(menu)) if menu.searching => (vec![CHOOSE], TYPING),
        Some(Dialog::Menu(_)) => {
            (vec![MOVE, CHOOSE, (&[Action::Filter], "search"), (&[Action::Back], "close")], ALWAYS)
        }
        Some(Dialog::Note { .. }) => (vec![(&[Action::Back], "close")], &ALWAYS[1..]),
        None if app.focus == Focus::Filter => (vec![(&[Action::Confirm], "keep the filter")], TYPING),
        None if app.table().is_none() => {
            (vec![(&[Action::Reading], "reading"), (&[Action::Open], "open")], ALWAYS)
        }
        None if app.focus == Focus::Columns => (COLUMN_HINTS.to_vec(), ALWAYS),
        None => {
            let mut hints: Vec<Hint> = Vec::new();
            hints.extend(app.bench.way_back().map(|_| (&[Action::Back][..], "all classes")));
            hints.extend(app.view().hints.iter().filter(|hint| (app.view().usable)(app, hint.0[0])));
            hints.extend(app.open_views().nth(1).map(|_| (&[Action::NextView][..], "view")));
            hints.extend(COMMON_HINTS);
            (hints, ALWAYS)
        }
    }
}

pub fn draw_keys(line: &mut Pane, app: &App) {
    let theme = app.look.theme;
    let (hints, last) = hints(app);
    for (actions, word) in last.iter().rev() {
        line.write_right(word, theme.faint);
        line.write_right(&format!(" {}", app.keymap.label(actions)), theme.accent);
    }
    for (actions, word) in hints {
        let keys = app.keymap.label(actions);
        if !keys.is_empty() && line.measure(&keys) + line.measure(word) < line.width() {
            line.write(&keys, theme.accent);
            line.write(&format!(" {word}"), theme.faint);
            line.left(2, 0);
        }
    }
}
