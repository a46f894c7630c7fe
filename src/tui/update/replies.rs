//! Taking in what the worker sends.

use std::sync::Arc;

use crate::diagnosis::{Diagnosis, Session};
use crate::spec::Spec;
use crate::table::Table;
use crate::tui::app::{App, Tone};
use crate::tui::bench::Work;
use crate::tui::columns::ColumnList;
use crate::tui::history::Rewind;
use crate::tui::menus::label;
use crate::tui::worker::{Reply, WorkerJob};
use crate::{Error, store};

impl App {
    pub(super) fn take_reply(&mut self, reply: Reply) {
        let bench = &mut self.bench;
        match reply {
            Reply::Reading => {
                (bench.session, bench.table, bench.diagnosis, bench.preview) = (None, None, None, None);
                (bench.work, bench.progress) = (Work::Reading, (0, None));
                bench.weights.invalidate();
            }
            Reply::Opened(session) => self.opened(session),
            Reply::Table(table) => self.show_table(table),
            Reply::Guessed(label) => {
                (bench.spec.label, bench.guess) = (Some(label.clone()), Some(label));
                if let Some(table) = &bench.table {
                    bench.columns.follow(table, &bench.spec);
                }
            }
            Reply::Unclear(candidates) => {
                (bench.work, bench.diagnosis, bench.preview) = (Work::Idle, None, None);
                self.reweigh();
                label::offer(self, &candidates);
            }
            Reply::Preview(preview) => {
                bench.preview = Some(preview);
                self.reweigh();
            }
            Reply::First(diagnosis) => self.answered(diagnosis),
            Reply::More(diagnosis) => {
                bench.diagnosis = Some(diagnosis);
                bench.weights.invalidate();
            }
            Reply::Done => bench.work = Work::Idle,
            Reply::Failed(error) => self.failed(error),
        }
    }

    fn reweigh(&mut self) {
        let mut columns = std::mem::take(&mut self.bench.columns);
        columns.take_shares(self.bench.newest_weights().map_or(&[], |weights| weights.columns));
        self.bench.columns = columns;
        self.bench.weights.invalidate();
    }

    fn opened(&mut self, session: Arc<Session>) {
        let bench = &mut self.bench;
        (bench.session, bench.work) = (Some(session), Work::Fitting);
        if let (Some(folder), Some(workspace)) = (self.folder.clone(), bench.workspace.clone()) {
            self.jobs.push(WorkerJob::Store(Box::new(move |_| store::remember(&folder, workspace.files()))));
        }
    }

    fn show_table(&mut self, table: Arc<Table>) {
        let bench = &mut self.bench;
        if !bench.table.as_ref().is_some_and(|shown| shown.names().eq(table.names())) {
            // Figures and cursors point at columns by their places.
            bench.columns = ColumnList::new(&table, &bench.spec);
            (bench.diagnosis, bench.preview, bench.grid, bench.weights) = Default::default();
        }
        bench.table = Some(table);
    }

    fn answered(&mut self, diagnosis: Arc<Diagnosis>) {
        let bench = &mut self.bench;
        if let Some(outcome) = bench.history.answer(&diagnosis) {
            self.notice = Some((Tone::Outcome, outcome));
        }
        bench.columns.take_roles(&diagnosis);
        (bench.diagnosis, bench.preview, bench.work) = (Some(diagnosis), None, Work::Completing);
        (bench.on_trial, bench.cut, bench.map_column) = (false, None, None);
        self.home_cursors();
        self.reweigh();
    }

    /// The config's threshold and metric may need two classes, and must not keep a table with more from opening.
    fn drop_two_class_defaults(&mut self) -> bool {
        let (defaults, spec) = (&self.launch.config.defaults, &mut self.bench.spec);
        let rule = |spec: &Spec| (spec.threshold, spec.metric);
        if rule(spec) != rule(defaults) || !self.bench.history.tries.is_empty() {
            return false;
        }
        spec.forget_two_class_choices();
        rule(spec) != rule(defaults)
    }

    fn failed(&mut self, error: Error) {
        let cause = self.worded(&error.message());
        let bench = &mut self.bench;
        if bench.work == Work::Completing {
            // The first answer stands.
            bench.work = Work::Stopped;
            return self.complain(cause);
        }
        if matches!(error, Error::Usage(_)) && self.drop_two_class_defaults() {
            return self.request();
        }
        let bench = &mut self.bench;
        if std::mem::take(&mut bench.on_trial) && bench.history.step(&mut bench.spec, Rewind::Undo) {
            bench.put_aside = Some(error.clone());
            self.complain(format!("Your earlier choices no longer fit and were put aside: {cause}"));
            return self.request();
        }
        // Fresh choices fail alike, so the fault is in the command line or the file.
        if bench.put_aside.take().as_ref() == Some(&error)
            && bench.history.step(&mut bench.spec, Rewind::Redo)
        {
            self.notice = None;
        }
        (bench.work, bench.diagnosis, bench.preview, bench.failure) = (Work::Idle, None, None, Some(error));
        self.reweigh();
        if let (Some(Error::ContinuousLabel { split, .. }), None) = (self.bench.failure.clone(), &self.dialog)
        {
            label::split(self, split);
        }
    }
}
