//! The nine screens. Each has a file, which declares its views: a topic of `present`, with a cursor and keys.

pub mod classes;
mod conditioning;
pub mod data;
pub mod fetched;
pub mod importance;
pub mod labels;
mod overview;
mod projection;
pub mod rows;
mod sweep;

use bytesize::ByteSize;
use fetched::Fetched;

use super::app::{App, Focus};
use super::bench::Work;
use super::draw::{Pane, activity, elements};
use super::keys::{Action, Hint};
use crate::diagnosis::{Diagnosis, Stage};
use crate::present::{Bar, Pointer, Topic, models};
use crate::text::{count, percent};

/// Under this width the line of screens has only short names, so the view's line repeats the full one.
const ROOM_FOR_TITLES: u16 = 102;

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
    screen("Models", "Models", Action::ShowModels, MODELS),
    screen("Rows", "Rows", Action::ShowRows, rows::VIEWS),
    screen("Data", "Data", Action::ShowData, data::VIEWS),
];

const MODELS: &[View] = &[
    View {
        hints: &[(&[Action::Up, Action::Down], "probe")],
        list: List { name: "probes", len: |app| Some(app.diagnosis()?.comparison.as_ref()?.probes.len()) },
        ..View::of(&models::PROBES)
    },
    View::of(&models::LEARNING),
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
    topic: Option<&'static Topic>,
    draw: fn(&mut Pane, &App),
    /// Takes the actions that mean something here only.
    pub act: fn(&mut App, Action),
    /// The table's column that it points at.
    pub column: fn(&App) -> Option<usize>,
}

impl View {
    const fn new(title: &'static str, explanation: &'static str, draw: fn(&mut Pane, &App)) -> Self {
        Self {
            title,
            explanation,
            hints: &[],
            usable: |app, action| {
                !matches!(action, Action::Up | Action::Right | Action::Confirm)
                    || app.view().list.rows(app) > 0
            },
            suits: |_| true,
            list: List { name: "", len: |_| None },
            topic: None,
            draw,
            act: |_, _| {},
            column: |_| None,
        }
    }

    const fn of(shown: &'static Topic) -> Self {
        Self { topic: Some(shown), ..Self::new(shown.title, shown.explanation, topic) }
    }
}

/// Views that name the same list share a cursor.
#[derive(Clone, Copy)]
pub struct List {
    pub name: &'static str,
    pub len: fn(&App) -> Option<usize>,
}

impl List {
    pub fn rows(&self, app: &App) -> usize {
        (self.len)(app).unwrap_or(0)
    }
}

impl App {
    fn pointer(&self) -> Pointer {
        let (column, threshold) = (self.bench.map_column, self.bench.cut);
        Pointer { row: Some(self.cursor()), column, threshold, class: None }
    }

    /// Puts the cursors where a new answer wants them.
    pub fn home_cursors(&mut self) {
        let in_use = self.bench.sweep().iter().position(|row| Some(row.lambda) == self.bench.lambda());
        self.bench.cursors.extend([
            (sweep::LAMBDAS.name, in_use.unwrap_or(0)),
            (overview::FINDINGS.name, 0),
            (overview::DOUBTS.name, 0),
        ]);
    }

    fn show_view(&mut self, screen: Action, title: &str) {
        self.act(screen);
        self.views[self.screen] =
            SCREENS[self.screen].views.iter().position(|view| view.title == title).unwrap_or(0);
    }
}

pub fn draw(pane: &mut Pane, app: &App) {
    title(&mut pane.top(1), app);
    (app.view().draw)(pane, app);
}

/// Draws the topic of the view in front.
fn topic(pane: &mut Pane, app: &App) {
    let (Some(topic), Some(diagnosis)) = (app.view().topic, app.diagnosis()) else {
        return unanswered(pane, app);
    };
    match &(topic.build)(diagnosis, app.pointer())[..] {
        [] => absent(pane, app, topic.stage, topic.when_empty),
        built => elements::draw(pane, app, built),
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
    let screen = SCREENS[app.screen].title;
    if app.size.width < ROOM_FOR_TITLES && needed + screen.len() < line.width() {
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
            pane.text(&app.worded(&failure.message()), theme.bad.bold());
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
            line.write(app.look.bar(Bar::Share(share), line.width()).trim_end(), app.look.theme.accent);
        }
        (0, None) => pane.say("Waiting for data…"),
        (done, None) => pane.say(&format!("Reading: {} so far", ByteSize(done))),
    }
}

/// Says why the figures of a stage are not there.
fn absent(pane: &mut Pane, app: &App, stage: Option<Stage>, otherwise: &str) {
    let pending =
        app.diagnosis().zip(stage).is_some_and(|(diagnosis, stage)| diagnosis.pending.contains(&stage));
    match app.bench.work {
        Work::Stopped if pending => {
            pane.aside(&format!("Stopped. Press {} to go on.", app.keymap.key(Action::Stop)))
        }
        _ if pending => pane.aside("Working…"),
        _ => pane.say(otherwise),
    }
}
