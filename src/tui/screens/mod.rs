//! The nine screens. Each has a file, which declares its views: their drawing, keys and explanation.

pub mod classes;
mod conditioning;
pub mod data;
pub mod importance;
mod models;
mod one_column;
mod overview;
mod projection;
pub mod rows;
mod selection;
mod sweep;

use bytesize::ByteSize;

use super::app::{App, Focus};
use super::bench::Work;
use super::draw::{Pane, activity};
use super::keys::{Action, Hint};
use crate::diagnosis::{Diagnosis, Stage};
use crate::text::{count, percent};

pub struct Screen {
    pub title: &'static str,
    pub short: &'static str,
    pub action: Action,
    pub views: &'static [View],
}

const fn screen(title: &'static str, short: &'static str, action: Action, views: &'static [View]) -> Screen {
    Screen { title, short, action, views }
}

pub const SCREENS: [Screen; 9] = [
    screen("Overview", "Overview", Action::ShowOverview, overview::VIEWS),
    screen("Importance", "Imp", Action::ShowImportance, importance::VIEWS),
    screen("Projection", "Proj", Action::ShowProjection, projection::VIEWS),
    screen("Conditioning", "Cond", Action::ShowConditioning, conditioning::VIEWS),
    screen("Sweep", "Sweep", Action::ShowSweep, sweep::VIEWS),
    screen("Classes", "Class", Action::ShowClasses, classes::VIEWS),
    screen("Models", "Models", Action::ShowModels, models::VIEWS),
    screen("Rows", "Rows", Action::ShowRows, rows::VIEWS),
    screen("Data", "Data", Action::ShowData, data::VIEWS),
];

pub struct View {
    pub title: &'static str,
    /// Two plain sentences.
    pub explanation: &'static str,
    pub hints: &'static [Hint],
    /// Whether a hint's first action would do something just now.
    pub usable: fn(&App, Action) -> bool,
    pub suits: fn(&Diagnosis) -> bool,
    /// What its cursor moves through.
    pub list: List,
    pub draw: Draw,
    /// Takes the actions that mean something here only.
    pub act: fn(&mut App, Action),
    /// The table's column that it points at.
    pub column: fn(&App) -> Option<usize>,
}

pub enum Draw {
    Fitted(fn(&mut Pane, &App, &Diagnosis)),
    /// It has something to show before there is a diagnosis.
    Early(fn(&mut Pane, &App)),
}

impl View {
    const PLAIN: Self = Self {
        title: "",
        explanation: "",
        hints: &[],
        usable: |app, action| {
            !matches!(action, Action::Up | Action::Right | Action::Confirm) || app.view().list.rows(app) > 0
        },
        suits: |_| true,
        list: List::NONE,
        draw: Draw::Early(|_, _| {}),
        act: |_, _| {},
        column: |_| None,
    };
}

/// Views that name the same list share a cursor.
#[derive(Clone, Copy)]
pub struct List {
    pub name: &'static str,
    pub len: fn(&App) -> Option<usize>,
}

impl List {
    const NONE: Self = Self { name: "", len: |_| None };

    pub fn rows(&self, app: &App) -> usize {
        (self.len)(app).unwrap_or(0)
    }
}

impl App {
    /// The cursor as a table takes it.
    fn pointer(&self) -> Option<(usize, bool)> {
        Some((self.cursor(), self.focus == Focus::Screen))
    }

    /// Puts the cursors where a new answer wants them.
    pub fn home_cursors(&mut self) {
        let in_use = self.bench.sweep().iter().position(|row| Some(row.lambda) == self.bench.lambda());
        self.bench.cursors.extend([(sweep::LAMBDAS.name, in_use.unwrap_or(0)), (overview::FINDINGS.name, 0)]);
    }

    fn show_view(&mut self, screen: Action, title: &str) {
        self.act(screen);
        self.views[self.screen] =
            SCREENS[self.screen].views.iter().position(|view| view.title == title).unwrap_or(0);
    }
}

fn has_two_classes(diagnosis: &Diagnosis) -> bool {
    diagnosis.data.classes.len() == 2
}

pub fn draw(pane: &mut Pane, app: &App) {
    title(&mut pane.top(1), app);
    match (&app.view().draw, app.diagnosis()) {
        (Draw::Early(draw), _) => draw(pane, app),
        (Draw::Fitted(draw), Some(diagnosis)) => draw(pane, app, diagnosis),
        (Draw::Fitted(_), None) => unanswered(pane, app),
    }
}

fn title(line: &mut Pane, app: &App) {
    let (theme, front) = (app.look.theme, app.view());
    let (activity, len) = (activity(app), front.list.rows(app));
    if !activity.is_empty() {
        line.write_right(&activity, theme.accent);
    } else if len > 1 {
        line.write_right(&format!("{}/{}", count(app.cursor() + 1), count(len)), theme.faint);
    }
    let needed: usize = app.open_views().map(|(_, view)| line.measure(view.title) + 2).sum();
    // The line of screens has room only for short names.
    let screen = SCREENS[app.screen].title;
    if app.size.width < 102 && needed + screen.len() < line.width() {
        line.write(&format!("{screen} "), theme.strong);
    }
    let all_fit = needed <= line.width();
    for (_, view) in app.open_views() {
        if view.title == front.title {
            line.write(
                &format!("[{}]", view.title),
                if app.focus == Focus::Screen { theme.accent.bold() } else { theme.plain },
            );
        } else if all_fit {
            line.write(&format!(" {} ", view.title), theme.faint);
        }
    }
    line.left(1, 0);
    line.rule();
}

/// Why there is no diagnosis, and what to do about it.
fn unanswered(pane: &mut Pane, app: &App) {
    let (bench, theme, key) = (&app.bench, app.look.theme, |action| app.keymap.key(action));
    pane.skip();
    match (&bench.failure, bench.work) {
        (_, Work::Reading) => progress(pane, app),
        (_, Work::Fitting) => pane.say("Fitting…"),
        (Some(failure), _) => {
            pane.text(&failure.to_string(), theme.bad.bold());
            pane.skip();
            let ways: &[_] = match app.table() {
                Some(_) => &[
                    (Action::Label, "choose the label"),
                    (Action::Columns, "choose columns"),
                    (Action::Options, "change the options"),
                ],
                None => &[(Action::Open, "open another table")],
            };
            let undo = bench.history.can_undo().then_some(&(Action::Undo, "undo the last change"));
            for (action, what) in
                undo.into_iter().chain(ways).chain(&[(Action::Reading, "correct how the file is read")])
            {
                let mut line = pane.top(1);
                line.write(&key(*action), theme.accent);
                line.write(&format!("  {what}"), theme.plain);
            }
        }
        (None, _) => {
            pane.say(&format!("No column is clearly the label. Press {} to choose one.", key(Action::Label)))
        }
    }
}

fn progress(pane: &mut Pane, app: &App) {
    match app.bench.progress {
        (done, Some(total)) => {
            let share = (done as f64 / total as f64).min(1.0);
            pane.say(&format!("Reading: {}", percent(share)));
            let mut line = pane.top(1).left(60, 0);
            line.clone().rule();
            line.write(app.look.bar(share, line.width()).trim_end(), app.look.theme.accent);
        }
        (0, None) => pane.say("Waiting for data…"),
        (done, None) => pane.say(&format!("Reading: {} so far", ByteSize(done))),
    }
}

/// Says why the figures of a stage are not there.
fn absent(pane: &mut Pane, app: &App, stage: Stage, otherwise: &str) {
    let pending = app.diagnosis().is_some_and(|diagnosis| diagnosis.pending.contains(&stage));
    match app.bench.work {
        Work::Stopped if pending => {
            pane.aside(&format!("Stopped. Press {} to go on.", app.keymap.key(Action::Stop)))
        }
        _ if pending => pane.aside("Working…"),
        _ => pane.say(otherwise),
    }
}

const NOTHING_HELD_OUT: &str = "Nothing could be held out, so there is nothing to show here.";

/// The key and what it would do, for a line of its own.
fn offer(app: &App, what: impl std::fmt::Display) -> String {
    format!("{}: {what}", app.keymap.key(Action::Confirm))
}
