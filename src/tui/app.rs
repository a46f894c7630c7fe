//! The whole state of the workbench, and what flows in and out of it.

use std::path::PathBuf;
use std::sync::Arc;

use ratatui::layout::{Position, Size};

use super::Launch;
use super::bench::OpenTable;
use super::dialog::Dialog;
use super::keys::{Action, Key, Keymap};
use super::screens::{SCREENS, View};
use super::worker::{Delivery, Reply, WorkerJob, guarded};
use crate::chart::{Look, ThemeName, wrap};
use crate::diagnosis::{Diagnosis, Stage};
use crate::message::Message;
use crate::table::Table;
use crate::{Error, Result, options};

pub enum Event {
    Key(Key),
    Action(Action),
    Paste(String),
    Click(Position),
    Resized,
    /// A signal that ends the process.
    Signal(i32),
    Reply(u64, Reply),
    /// Work asked for by [`App::fetch`] has ended.
    Fetched(Delivery),
    Exported(Result<String>),
    Unsaved(Error),
}

/// What only the owner of the terminal can do.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Copy(String),
    Suspend,
    Redraw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// Goes with the next key, like a problem.
    Remark,
    Problem,
    /// What a change did. It stays until the next one.
    Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Screen,
    Columns,
    /// The column list, with keys going to its filter.
    Filter,
}

pub struct App {
    pub launch: Launch,
    /// For workspaces and recent files.
    pub folder: Option<PathBuf>,
    pub look: Look,
    pub keymap: Keymap,
    pub size: Size,

    pub bench: OpenTable,
    pub screen: usize,
    /// For each screen, its view in front.
    pub views: [usize; SCREENS.len()],
    pub focus: Focus,
    pub dialog: Option<Dialog>,
    pub notice: Option<(Tone, String)>,

    /// Of the latest request; replies with another are dropped.
    pub stamp: u64,
    pub jobs: Vec<WorkerJob>,
    /// The number of fetches that have not come back.
    pub fetching: usize,
    pub effects: Vec<Effect>,
    pub leaving: bool,
    pub signal: Option<i32>,
}

impl App {
    pub fn new(launch: Launch, folder: Option<PathBuf>) -> Result<Self> {
        let theme = if launch.color { launch.theme.or(launch.config.theme) } else { Some(ThemeName::Mono) };
        let mut app = Self {
            folder,
            look: Look::new(launch.ascii, theme.unwrap_or_default()),
            keymap: Keymap::new(&launch.config.keys, launch.ascii)?,
            launch,
            size: Size::new(80, 24),
            bench: OpenTable::default(),
            screen: 0,
            views: Default::default(),
            focus: Focus::Screen,
            dialog: None,
            notice: None,
            stamp: 0,
            jobs: Vec::new(),
            fetching: 0,
            effects: Vec::new(),
            leaving: false,
            signal: None,
        };
        match app.launch.sources.clone() {
            sources if sources.is_empty() => super::menus::open::picker(&mut app),
            sources => app.open(sources),
        }
        Ok(app)
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.bench.diagnosis.as_deref()
    }

    pub fn table(&self) -> Option<&Arc<Table>> {
        self.bench.table.as_ref()
    }

    /// The views of this screen that suit the diagnosis, with their places among all its views.
    pub fn open_views(&self) -> impl Iterator<Item = (usize, &'static View)> {
        let views = SCREENS[self.screen].views.iter().enumerate();
        views.filter(|(_, view)| self.diagnosis().is_none_or(view.suits))
    }

    pub fn view(&self) -> &'static View {
        let chosen = self.open_views().find(|(at, _)| *at == self.views[self.screen]);
        chosen.or(self.open_views().next()).map_or(&SCREENS[self.screen].views[0], |(_, view)| view)
    }

    /// The place of the cursor in the view's list.
    pub fn cursor(&self) -> usize {
        let list = self.view().list;
        self.bench.cursors.get(list.name).map_or(0, |&at| at.min(list.rows(self).saturating_sub(1)))
    }

    /// Runs `work` off the drawing thread, which reads no rows, and hands its result to `then`.
    pub fn fetch<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) + Send + 'static,
    ) {
        self.fetching += 1;
        self.jobs.push(WorkerJob::Fetch(Box::new(|| {
            let result = guarded(work);
            Box::new(|app| then(app, result))
        })));
    }

    /// A message with each setting named by its key or its menu entry.
    pub fn worded(&self, message: &Message) -> String {
        message.worded(|mention| self.keymap.word(mention))
    }

    pub fn say(&mut self, text: impl ToString) {
        self.notice = Some((Tone::Remark, text.to_string()));
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.notice = Some((Tone::Problem, text.to_string()));
    }

    /// The command that reproduces the figures in view.
    pub fn command(&self) -> Option<String> {
        self.diagnosis().map(|diagnosis| options::command_line(&self.bench.sources, &diagnosis.spec))
    }

    pub fn farewell(&self) -> String {
        let (Some(diagnosis), Some(command)) = (self.diagnosis(), self.command()) else {
            return String::new();
        };
        let unchecked = diagnosis.pending.contains(&Stage::Findings);
        let caution = if unchecked { " The checks for leaks and other faults had not finished." } else { "" };
        let summary = crate::present::summary(diagnosis) + caution;
        let summary = wrap(&self.look, &summary, self.size.width.max(40).into()).join("\n");
        // Respelling the command in ASCII would make it name other columns.
        format!("{summary}\n\n{}\n", crate::text::harmless(&command))
    }
}
