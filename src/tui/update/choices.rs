//! Opening a table and changing the choices for it. Every change can be undone, is saved, and starts a fit.

use std::mem;

use crate::spec::{Remedy, Spec, ThresholdRule};
use crate::store::{Restored, Workspace};
use crate::table::Source;
use crate::text::number;
use crate::tui::app::{App, Tone};
use crate::tui::bench::{OpenTable, Work};
use crate::tui::history::Rewind;
use crate::tui::keys::Action;
use crate::tui::worker::{Request, WorkerJob};
use crate::{dataset, fisher, samples};

impl App {
    /// The choices that a table starts with, without a workspace.
    pub fn fresh_spec(&self) -> Spec {
        let mut spec = self.launch.config.defaults.clone();
        spec.label = self.bench.sources.first().and_then(samples::behind).map(|sample| sample.label.into());
        self.overridden(spec)
    }

    /// The command line wins, for the files that were named on it.
    fn overridden(&self, mut spec: Spec) -> Spec {
        if self.launch.sources.is_empty() || self.launch.sources == self.bench.sources {
            self.launch.overrides.apply(&mut spec);
        }
        spec
    }

    pub fn open(&mut self, sources: Vec<Source>) {
        let workspace = self.folder.as_ref().and_then(|folder| Workspace::of(folder, &sources));
        let restored = workspace.as_ref().map_or(Restored::Nothing, Workspace::restore);
        self.bench = OpenTable { sources, workspace, ..OpenTable::default() };
        self.bench.spec = self.fresh_spec();
        self.notice = None;
        self.show_screen(0);
        match restored {
            Restored::Nothing => {}
            Restored::Unreadable => {
                self.complain("The choices saved for this table cannot be read; starting afresh")
            }
            Restored::Choices { spec, changed } => self.restore(self.overridden(*spec), changed),
        }
        self.request();
    }

    fn restore(&mut self, spec: Spec, changed: bool) {
        if spec != self.bench.spec {
            let fresh = mem::replace(&mut self.bench.spec, spec);
            self.bench.history.leave(fresh, "restore earlier choices".into());
            self.bench.on_trial = true;
            let since = if changed { ", though the file has changed" } else { "" };
            let undo = self.keymap.key(Action::Undo);
            self.notice = Some((
                Tone::Outcome,
                format!("Your earlier choices were restored{since}; {undo} starts afresh"),
            ));
        }
    }

    /// Asks for a diagnosis of the current choices, in place of any that is under way.
    pub fn request(&mut self) {
        let bench = &mut self.bench;
        if let Some(table) = &bench.table {
            bench.columns.follow(table, &bench.spec);
        }
        bench.work = if bench.session.is_some() { Work::Fitting } else { Work::Reading };
        bench.failure = None;
        self.stamp += 1;
        self.jobs.retain(|job| !matches!(job, WorkerJob::Diagnose(_)));
        self.jobs.push(WorkerJob::Diagnose(Box::new(Request {
            stamp: self.stamp,
            sources: bench.sources.clone(),
            session: bench.session.clone(),
            spec: bench.spec.clone(),
            memory: self.launch.memory,
            compare: self.launch.compare,
        })));
    }

    /// `what` is in the imperative: `drop age`.
    pub fn change(&mut self, what: impl ToString, edit: impl FnOnce(&mut Spec)) {
        let before = self.bench.spec.clone();
        edit(&mut self.bench.spec);
        if self.bench.spec != before {
            self.bench.history.leave(before, what.to_string());
            self.changed();
        }
    }

    fn changed(&mut self) {
        (self.notice, self.bench.on_trial, self.bench.put_aside) = (None, false, None);
        if let Some(workspace) = self.bench.workspace.clone() {
            let spec = self.bench.spec.clone();
            self.jobs.push(WorkerJob::Store(Box::new(move |_| workspace.save(spec))));
        }
        self.request();
    }

    pub fn step(&mut self, way: Rewind) {
        if self.bench.history.step(&mut self.bench.spec, way) {
            self.changed();
        } else {
            self.say(if way == Rewind::Undo { "Nothing to undo" } else { "Nothing to redo" });
        }
    }

    pub fn apply(&mut self, remedy: &Remedy) {
        let mut spec = self.bench.spec.clone();
        if let (Remedy::Treat(..), Some(table)) = (remedy, self.table())
            && let Err(error) = dataset::spell_out_treatments(table, &mut spec)
        {
            return self.complain(error);
        }
        self.change(remedy, |chosen| *chosen = spec.with(remedy));
    }

    /// Where only the user can know which of two figures holds, the choices that give the one not in view.
    pub fn other_figure(&self) -> Option<(String, Spec)> {
        if let Some([first, second]) = &self.bench.two_figures
            && *second == self.bench.spec
        {
            return Some(("return to the first figure".into(), first.clone()));
        }
        let diagnosis = self.diagnosis().filter(|_| self.bench.work != Work::Fitting)?;
        let in_verdict = diagnosis.findings.iter().filter(|finding| finding.caveat.is_some());
        let remedy = in_verdict.filter_map(|finding| finding.remedy.as_ref()).next()?;
        Some((remedy.to_string(), self.bench.spec.with(remedy)))
    }

    pub(super) fn show_other_figure(&mut self) {
        let Some((what, other)) = self.other_figure() else {
            return self.say("The verdict has only one figure");
        };
        let is_return = self.bench.two_figures.take().is_some_and(|[first, _]| first == other);
        if !is_return {
            self.bench.two_figures = Some([self.bench.spec.clone(), other.clone()]);
        }
        self.change(what, |spec| *spec = other);
    }

    pub(super) fn step_lambda(&mut self, up: bool) {
        let fixed = <[f64; 1]>::try_from(&self.bench.spec.lambda[..]).ok().map(|[lambda]| lambda);
        let Some(now) = fixed.or(self.bench.lambda()) else { return };
        let mut grid = fisher::grid().into_iter();
        match if up { grid.find(|&next| next > now) } else { grid.rfind(|&next| next < now) } {
            Some(next) => self.apply(&Remedy::Lambda(vec![next])),
            None => self.say(format!("λ = {} is the end of the grid", number(now))),
        }
    }

    pub(super) fn automatic(&mut self) {
        self.bench.cut = None;
        self.change("let λ and the threshold be chosen", |spec| {
            (spec.lambda, spec.threshold) = (Vec::new(), ThresholdRule::Search);
        });
    }

    pub(super) fn stop_or_resume(&mut self) {
        match self.bench.work {
            Work::Stopped => self.request(),
            Work::Completing => {
                (self.bench.work, self.stamp) = (Work::Stopped, self.stamp + 1);
                self.jobs.push(WorkerJob::Cancel);
            }
            Work::Idle => self.say("Nothing is running"),
            Work::Reading | Work::Fitting => {
                self.say("The first answer is still on its way; any change replaces it")
            }
        }
    }
}
