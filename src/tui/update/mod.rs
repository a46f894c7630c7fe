//! Everything that changes the state. Work and output are left in the app's queues for the runner.

mod choices;
mod columns;
mod dialogs;
mod replies;

use ratatui::layout::Position;

use super::app::{App, Effect, Event, Focus, Tone};
use super::bench::Work;
use super::draw::{self, Regions};
use super::history::Rewind;
use super::keys::{Action, Key};
use super::menus::{derive, export, help, history, label, open, options, reading};
use super::screens::{self, SCREENS};
use crate::present::one_column;
use crate::setting::Setting;

/// A view's title, its introduction and its table's heading. A page is what is left.
const LINES_AROUND_A_LIST: usize = 4;

/// Where a movement leaves a cursor among `len` rows; `None` for any other action.
fn moved(action: Action, cursor: usize, len: usize, page: usize) -> Option<usize> {
    let wanted = match action {
        Action::Up => cursor.saturating_sub(1),
        Action::Down => cursor + 1,
        Action::PageUp => cursor.saturating_sub(page),
        Action::PageDown => cursor + page,
        Action::First => 0,
        Action::Last => len,
        _ => return None,
    };
    Some(wanted.min(len.saturating_sub(1)))
}

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) => self.press(&key),
            Event::Action(action) => self.act(action),
            Event::Paste(text) => self.paste(&text),
            Event::Click(at) => self.click(at),
            Event::Resized => {}
            Event::Signal(signal) => (self.leaving, self.signal) = (true, Some(signal)),
            Event::Reply(stamp, reply) if stamp == self.stamp => self.take_reply(reply),
            Event::Reply(..) => {}
            Event::Fetched(deliver) => {
                self.fetching -= 1;
                deliver(self);
            }
            Event::Exported(Ok(done)) => self.say(done),
            Event::Exported(Err(error)) => self.complain(self.worded(&error.message())),
            Event::Unsaved(error) => {
                // Said once: without a workspace nothing more is written.
                if self.bench.workspace.take().is_some() {
                    self.complain(format!("Your choices will not be remembered: {error}"));
                }
            }
        }
    }

    /// Fetches what the next frame needs, once for all the events since the last.
    pub fn prepare(&mut self) {
        screens::importance::prepare(self);
        screens::labels::prepare(self);
        screens::data::prepare(self);
        derive::prepare(self);
        if self.focus == Focus::Screen {
            self.follow_view();
        }
    }

    fn press(&mut self, key: &Key) {
        // Keys that arrive together must each find the state that the one before left.
        screens::importance::prepare_rows(self);
        self.notice.take_if(|(tone, _)| *tone != Tone::Outcome);
        if !self.type_key(key)
            && let Some(action) = self.keymap.action(key)
        {
            self.act(action);
        }
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Quit => self.leaving = true,
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Redraw => self.effects.push(Effect::Redraw),
            _ if self.dialog.is_some() => self.act_in_dialog(action),
            Action::Help => help::keys(self),
            Action::Open => open::picker(self),
            Action::Reading => reading::menu(self),
            Action::Explain => help::explain(self),
            Action::Undo => self.step(Rewind::Undo),
            Action::Redo => self.step(Rewind::Redo),
            Action::NextScreen => self.show_screen((self.screen + 1) % SCREENS.len()),
            Action::PreviousScreen => self.show_screen((self.screen + SCREENS.len() - 1) % SCREENS.len()),
            _ => match SCREENS.iter().position(|screen| screen.action == action) {
                Some(screen) => self.show_screen(screen),
                None if self.table().is_some() => self.act_on_table(action),
                None => {}
            },
        }
        if self.dialog.is_none() && self.bench.sources.is_empty() {
            open::picker(self);
        }
    }

    fn act_on_table(&mut self, action: Action) {
        match action {
            Action::Label => label::chooser(self),
            Action::Classes => label::classes(self),
            Action::Metric => options::edit(self, Setting::Metric),
            Action::Where => options::edit(self, Setting::Where),
            Action::Segments => options::edit(self, Setting::By),
            Action::Options => options::menu(self),
            Action::Derive => derive::menu(self),
            Action::OtherFigure => self.show_other_figure(),
            Action::History => history::menu(self),
            Action::Export => export::menu(self),
            Action::Copy => export::copy_command(self),
            Action::Pin => history::pin(self),
            Action::LessLambda | Action::MoreLambda => self.step_lambda(action == Action::MoreLambda),
            Action::Automatic => self.automatic(),
            Action::Stop => self.stop_or_resume(),
            Action::NextView | Action::PreviousView => self.turn_view(action == Action::NextView),
            Action::Columns if self.focus == Focus::Screen => self.focus_columns(Focus::Columns),
            Action::Columns => self.focus = Focus::Screen,
            Action::Filter => self.focus_columns(Focus::Filter),
            Action::All | Action::Nothing | Action::Invert => self.switch_shown(action),
            Action::Toggle
            | Action::Treat
            | Action::Log
            | Action::Rank
            | Action::Categorical
            | Action::Missing => self.act_on_column(action),
            Action::Confirm if self.focus != Focus::Screen => self.act_on_column(Action::Toggle),
            Action::Back => self.back(),
            _ => self.act_in_view(action),
        }
    }

    fn act_in_view(&mut self, action: Action) {
        let (view, regions) = (self.view(), Regions::of(self));
        let (len, page) = (
            view.list.rows(self),
            usize::from(regions.screen.height).saturating_sub(LINES_AROUND_A_LIST).max(1),
        );
        // Where the view has nothing to move through, the arrows serve the column list.
        let in_columns = self.focus != Focus::Screen || (len == 0 && !regions.columns.is_empty());
        let columns = &self.bench.columns;
        match moved(action, columns.cursor, columns.shown.len(), page) {
            Some(cursor) if in_columns => self.bench.columns.cursor = cursor,
            Some(_) => {
                if let Some(cursor) = moved(action, self.cursor(), len, page) {
                    self.bench.cursors.insert(view.list.name, cursor);
                }
                self.bench.weights.anchor = None;
            }
            // What is under the cursor belongs to choices that have since changed.
            None if action == Action::Confirm && self.bench.work == Work::Fitting => {}
            None => (view.act)(self, action),
        }
    }

    pub fn show_screen(&mut self, screen: usize) {
        (self.screen, self.focus) = (screen, Focus::Screen);
    }

    fn turn_view(&mut self, forward: bool) {
        let views: Vec<_> = self.open_views().collect();
        let now = views.iter().position(|(_, view)| view.title == self.view().title).unwrap_or(0);
        let next = (now + if forward { 1 } else { views.len() - 1 }) % views.len();
        self.views[self.screen] = views[next].0;
    }

    fn back(&mut self) {
        if !self.bench.columns.filter.text.is_empty() {
            self.clear_filter();
        } else if self.focus != Focus::Screen {
            self.focus = Focus::Screen;
        } else if self.view().title == one_column::INSIDE.title {
            (self.view().act)(self, Action::Back);
        } else if self.bench.cut.take().is_none() {
            screens::classes::come_back(self);
        }
    }

    fn click(&mut self, at: Position) {
        let regions = Regions::of(self);
        if self.dialog.is_some() {
            return;
        }
        if let Some(screen) = draw::tab_at(self, at.x).filter(|_| regions.tabs.contains(at)) {
            self.show_screen(screen);
        } else if regions.screen.contains(at) {
            self.focus = Focus::Screen;
        } else if let Some(cursor) = draw::column_at(self, regions.columns, at) {
            let again = self.focus == Focus::Columns && cursor == self.bench.columns.cursor;
            (self.focus, self.bench.columns.cursor) = (Focus::Columns, cursor);
            if again {
                self.act_on_column(Action::Toggle);
            }
        }
    }
}
