//! The loop: takes events from one channel, carries out their effects, and draws when something changed.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, mem};

use super::app::{App, Effect, Event};
use super::bench::Work;
use super::terminal::Terminal;
use super::worker::Worker;
use super::{draw, input};
use crate::Result;

/// Held keys share a frame, and so do results that come in a burst.
const BETWEEN_FRAMES: Duration = Duration::from_millis(8);
const RESULTS_SETTLE: Duration = Duration::from_millis(25);
/// The reader sends no events, so its progress is looked at this often.
const PROGRESS_STEP: Duration = Duration::from_millis(100);

pub struct Runner {
    pub app: App,
    worker: Worker,
    sender: Sender<Event>,
    pub events: Receiver<Event>,
}

impl Runner {
    pub fn new(app: App) -> Self {
        let (sender, events) = mpsc::channel();
        Self { app, worker: Worker::new(sender.clone()), sender, events }
    }

    pub fn run(&mut self, mouse: bool) -> io::Result<()> {
        input::watch_signals(self.sender.clone())?;
        let mut terminal = Terminal::take(mouse)?;
        input::listen(self.sender.clone());
        while !self.app.leaving {
            self.app.size = terminal.size()?;
            self.app.prepare();
            terminal.show(draw::frame(&self.app))?;
            self.start_jobs();
            self.gather();
            for effect in mem::take(&mut self.app.effects) {
                match effect {
                    Effect::Copy(text) => terminal.copy(&text)?,
                    Effect::Suspend => terminal.suspend()?,
                    Effect::Redraw => terminal.enter()?,
                }
            }
        }
        Ok(())
    }

    pub fn start_jobs(&mut self) {
        self.app.jobs.drain(..).for_each(|job| self.worker.start(job));
    }

    /// Sleeps until an event comes, then takes in all that are due before the next frame.
    fn gather(&mut self) {
        let drawn = Instant::now();
        let mut due = (self.app.bench.work == Work::Reading).then(|| drawn + PROGRESS_STEP);
        while !self.app.leaving {
            let event = match due {
                Some(due) => self.events.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
                None => self.events.recv().ok(),
            };
            let Some(event) = event else { break };
            let wanted = match event {
                Event::Reply(..) => Instant::now() + RESULTS_SETTLE,
                _ => drawn + BETWEEN_FRAMES,
            };
            due = Some(due.map_or(wanted, |due| due.min(wanted)));
            self.app.handle(event);
        }
        self.app.bench.progress = self.worker.progress();
    }

    /// Waits for the last save and, unless a signal ended the run, for exports. A further signal ends the wait.
    pub fn finish(mut self) -> (App, Result<()>) {
        self.start_jobs();
        let unseen = self
            .events
            .try_iter()
            .find_map(|event| if let Event::Exported(outcome) = event { outcome.err() } else { None });
        drop(self.events);
        let exports = self.worker.finish(self.app.signal.is_some());
        (self.app, unseen.map_or(exports, Err))
    }
}
