//! All work off the drawing thread. The latest request wins, and its replies carry its stamp.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::app::{App, Event};
use crate::dataset::{self, LabelCandidate};
use crate::diagnosis::{Diagnosis, Preview, Session, Stage};
use crate::spec::Spec;
use crate::table::{Source, Table};
use crate::{Error, Result, Task};

type Errand<T> = Box<dyn FnOnce(&Task) -> Result<T> + Send>;

/// Hands the result of a fetch to the app.
pub type Delivery = Box<dyn FnOnce(&mut App) + Send>;

pub enum WorkerJob {
    Diagnose(Box<Request>),
    Cancel,
    Fetch(Box<dyn FnOnce() -> Delivery + Send>),
    /// Returns what to tell the user.
    Export(Errand<String>),
    /// Writes the program's own state, in the order asked.
    Store(Errand<()>),
}

pub struct Request {
    pub stamp: u64,
    pub sources: Vec<Source>,
    /// The table is read first if there is no session, or if `spec` would have it read another way.
    pub session: Option<Arc<Session>>,
    pub spec: Spec,
    pub memory: u64,
    pub compare: bool,
}

pub enum Reply {
    /// The table is being read, and nothing from an earlier reading holds.
    Reading,
    Opened(Arc<Session>),
    /// The table as the choices have it, with its missing codes and derived columns.
    Table(Arc<Table>),
    Guessed(String),
    /// No column is clearly the label, so the work ends here.
    Unclear(Vec<LabelCandidate>),
    Preview(Preview),
    First(Arc<Diagnosis>),
    More(Arc<Diagnosis>),
    Done,
    Failed(Error),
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
        Err(Error::Fault(cause.unwrap_or("no detail").into()))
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
    pub fn start(&mut self, job: WorkerJob) {
        let events = self.events.clone();
        match job {
            WorkerJob::Cancel => self.task.cancel(),
            WorkerJob::Diagnose(request) => {
                std::mem::take(&mut self.task).cancel();
                let (task, turn, stamp) = (self.task.clone(), self.turn.clone(), request.stamp);
                thread::spawn(move || {
                    let reply = |reply| drop(events.send(Event::Reply(stamp, reply)));
                    let last = guarded(|| diagnose(*request, &task, &turn, &reply));
                    reply(last.unwrap_or_else(Reply::Failed));
                });
            }
            WorkerJob::Fetch(fetch) => {
                thread::spawn(move || drop(events.send(Event::Fetched(fetch()))));
            }
            WorkerJob::Export(write) => {
                let task = Task::default();
                let watched = task.clone();
                let thread = thread::spawn(move || {
                    let outcome = guarded(|| write(&task));
                    // Once the screen is gone, the caller of `finish` has to tell of a failure.
                    events.send(Event::Exported(outcome.clone())).or(outcome.map(drop))
                });
                self.exports.push((watched, thread));
            }
            WorkerJob::Store(store) => drop(self.stores.send(store)),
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
    let session = match session.filter(|session| session.is_read_as(&spec)) {
        Some(session) => session,
        None => {
            reply(Reply::Reading);
            let session = Arc::new(Session::open(&sources, &spec, memory, task)?);
            reply(Reply::Opened(session.clone()));
            session
        }
    };
    let table = session.table();
    // Choices that fail must still leave a table to choose other ones from.
    reply(Reply::Table(session.view(&spec).unwrap_or_else(|_| table.clone())));
    if spec.label.is_none() && spec.against.is_none() {
        let candidates = dataset::label_candidates(table)?;
        let Some(clear) = candidates.first().filter(|first| first.clear) else {
            return Ok(Reply::Unclear(candidates));
        };
        reply(Reply::Guessed(spec.label.insert(table.columns[clear.column].name.clone()).clone()));
    }
    let mut diagnosis = {
        let _turn = turn.lock();
        task.check()?;
        session.diagnose(&spec, task, &mut |preview| reply(Reply::Preview(preview)))?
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
