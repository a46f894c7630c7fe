//! All work off the drawing thread. The latest request wins, and its replies carry its stamp.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::app::Event;
use super::dialog::Menu;
use crate::dataset::{self, LabelCandidate};
use crate::diagnosis::{Diagnosis, Preview, Session, Stage};
use crate::spec::{Condition, Spec};
use crate::table::{Source, Table};
use crate::{Error, Result, Task};

type Errand<T> = Box<dyn FnOnce(&Task) -> Result<T> + Send>;

pub enum Job {
    Diagnose(Box<Request>),
    Cancel,
    /// Fills the menu that waits under this title.
    Menu(String, Errand<Menu>),
    /// Returns what to tell the user.
    Export(Errand<String>),
    /// Writes the program's own state, in the order asked.
    Store(Errand<()>),
}

pub struct Request {
    pub stamp: u64,
    pub sources: Vec<Source>,
    /// `None` to read the table first.
    pub session: Option<Arc<Session>>,
    pub spec: Spec,
    pub memory: u64,
    pub compare: bool,
}

pub enum Reply {
    Opened(Arc<Session>),
    Guessed(String),
    /// No column is clearly the label, so the work ends here.
    Unclear(Vec<LabelCandidate>),
    Preview(Preview),
    First(Arc<Diagnosis>),
    More(Arc<Diagnosis>),
    Done,
    /// With a split to offer, if the label is continuous.
    Failed(Error, Option<Condition>),
}

pub struct Worker {
    events: Sender<Event>,
    task: Task,
    /// Held during a first answer, so that cancelled fits do not pile up in memory.
    turn: Arc<Mutex<()>>,
    exports: Vec<(Task, JoinHandle<Result<()>>)>,
    stores: Sender<Errand<()>>,
    storing: JoinHandle<()>,
}

/// Turns a panic into an error, so that a fault in a computation is a message.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::File(
            format!("a fault in sepscope stopped this work: {}", cause.unwrap_or("no detail")).into(),
        ))
    })
}

impl Worker {
    pub fn new(events: Sender<Event>) -> Self {
        let (stores, queue) = mpsc::channel::<Errand<()>>();
        let failures = events.clone();
        let storing = thread::spawn(move || {
            for error in queue.into_iter().filter_map(|store| store(&Task::default()).err()) {
                let _ = failures.send(Event::Unsaved(error));
            }
        });
        Self { events, task: Task::default(), turn: Arc::default(), exports: Vec::new(), stores, storing }
    }

    /// Each job has its own thread, since one that waits on a pipe cannot be cancelled.
    pub fn start(&mut self, job: Job) {
        let events = self.events.clone();
        match job {
            Job::Cancel => self.task.cancel(),
            Job::Diagnose(request) => {
                std::mem::take(&mut self.task).cancel();
                let (task, turn, stamp) = (self.task.clone(), self.turn.clone(), request.stamp);
                thread::spawn(move || {
                    let reply = |reply| drop(events.send(Event::Reply(stamp, reply)));
                    let last = guarded(|| diagnose(*request, &task, &turn, &reply));
                    reply(last.unwrap_or_else(|error| Reply::Failed(error, None)));
                });
            }
            Job::Menu(title, fill) => {
                thread::spawn(move || {
                    drop(events.send(Event::Menu(title, guarded(|| fill(&Task::default())))))
                });
            }
            Job::Export(write) => {
                let task = Task::default();
                let watched = task.clone();
                let thread = thread::spawn(move || {
                    let outcome = guarded(|| write(&task));
                    // Once the screen is gone, the caller of `finish` has to tell of a failure.
                    events.send(Event::Exported(outcome.clone())).or(outcome.map(drop))
                });
                self.exports.push((watched, thread));
            }
            Job::Store(store) => drop(self.stores.send(store)),
        }
    }

    pub fn progress(&self) -> (u64, Option<u64>) {
        self.task.progress()
    }

    pub fn finish(self, hurry: bool) -> Result<()> {
        self.task.cancel();
        drop(self.stores);
        let _ = self.storing.join();
        self.exports.iter().filter(|_| hurry).for_each(|(task, _)| task.cancel());
        let outcomes: Vec<_> =
            self.exports.into_iter().filter_map(|(_, thread)| thread.join().ok()).collect();
        outcomes.into_iter().collect()
    }
}

/// Returns the last reply.
fn diagnose(
    request: Request,
    task: &Task,
    turn: &Mutex<()>,
    reply: &(dyn Fn(Reply) + Sync),
) -> Result<Reply> {
    let Request { sources, session, mut spec, memory, compare, .. } = request;
    let session = match session {
        Some(session) => session,
        None => {
            let session = Arc::new(Session::open(&sources, &spec, memory, task)?);
            reply(Reply::Opened(session.clone()));
            session
        }
    };
    let table = session.table();
    if spec.label.is_none() {
        let candidates = dataset::label_candidates(table)?;
        let Some(clear) = candidates.first().filter(|first| first.clear) else {
            return Ok(Reply::Unclear(candidates));
        };
        reply(Reply::Guessed(spec.label.insert(table.columns[clear.column].name.clone()).clone()));
    }
    let first = {
        let _turn = turn.lock();
        task.check()?;
        session.diagnose(&spec, task, &mut |preview| reply(Reply::Preview(preview)))
    };
    let mut diagnosis = match first {
        Ok(diagnosis) => diagnosis,
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(error) => return Ok(Reply::Failed(error, split_offer(table, &spec))),
    };
    plan_stages(&mut diagnosis, compare);
    reply(Reply::First(Arc::new(diagnosis.clone())));
    session.complete(&mut diagnosis, task, &mut |more| reply(Reply::More(Arc::new(more.clone()))))?;
    reply(Reply::More(Arc::new(diagnosis)));
    Ok(Reply::Done)
}

pub fn plan_stages(diagnosis: &mut Diagnosis, compare: bool) {
    diagnosis.pending.retain(|&stage| compare || stage != Stage::Models);
}

fn split_offer(table: &Table, spec: &Spec) -> Option<Condition> {
    let label = spec.label.as_deref()?;
    dataset::label_classes(table, label).err()?;
    dataset::split_offer(table, table.column(label).ok()?).ok()?
}
