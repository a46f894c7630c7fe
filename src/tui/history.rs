//! Undo and redo, the states that were tried, and what each change did to the held-out figures.

use std::mem;

use crate::diagnosis::Diagnosis;
use crate::metrics::HeldOut;
use crate::present::words;
use crate::spec::{Metric, Spec};
use crate::text::counted;

/// From this many tries on, the best of them owes something to luck.
const MANY_TRIES: usize = 10;

#[derive(Debug, Clone)]
pub struct Try {
    /// The change that first led here.
    pub what: String,
    pub spec: Spec,
    pub held_out: Option<HeldOut>,
    /// Figures compare only between tries with the same classes.
    classes: Vec<String>,
}

/// Choices that were left, and the change that left them.
#[derive(Debug)]
struct Departure {
    spec: Spec,
    what: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rewind {
    Undo,
    Redo,
}

#[derive(Debug, Default)]
pub struct History {
    past: Vec<Departure>,
    future: Vec<Departure>,
    /// The changes since the last answer.
    unanswered: Vec<String>,
    pub tries: Vec<Try>,
    /// Positions in `tries`.
    pub current: Option<usize>,
    pub pinned: Option<usize>,
}

impl Try {
    /// `AUC 0.912 → 0.950 · balanced accuracy 84.0% → 88.1%`, and the metric if it is another.
    pub fn against(&self, before: &Self) -> String {
        let Some(now) = &self.held_out else { return "nothing is held out".into() };
        let same = self.spec.label == before.spec.label && self.classes == before.classes;
        let before = before.held_out.as_ref().filter(|_| same);
        let both = |name: &str, figure: &dyn Fn(&HeldOut) -> String| match before {
            Some(before) => format!("{name} {} → {}", figure(before), figure(now)),
            None => format!("{name} {}", figure(now)),
        };
        let mut parts = vec![
            both("AUC", &|figures| words::figure(figures.auc)),
            both("balanced accuracy", &|figures| words::fine_percent(figures.balanced_accuracy)),
        ];
        let metric = self.spec.metric;
        if metric != Metric::Balanced {
            parts.push(both(&metric.title(), &|figures| format!("{:.3}", figures.confusion.metric(metric))));
        }
        parts.join(" · ")
    }
}

impl History {
    pub fn leave(&mut self, spec: Spec, what: String) {
        self.future.clear();
        self.past.push(Departure { spec, what: what.clone() });
        self.unanswered.push(what);
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Undoes or redoes one change of `spec`; false if there is none.
    pub fn step(&mut self, spec: &mut Spec, way: Rewind) -> bool {
        let (from, to, verb) = match way {
            Rewind::Undo => (&mut self.past, &mut self.future, "undo"),
            Rewind::Redo => (&mut self.future, &mut self.past, "redo"),
        };
        let Some(Departure { spec: other, what }) = from.pop() else { return false };
        self.unanswered.push(format!("{verb} ({what})"));
        to.push(Departure { spec: mem::replace(spec, other), what });
        true
    }

    /// Records an answer, and says what the changes since the last one did.
    pub fn answer(&mut self, diagnosis: &Diagnosis) -> Option<String> {
        let what = match mem::take(&mut self.unanswered).as_slice() {
            [] => "as opened".into(),
            [only] => only.clone(),
            several => counted(several.len(), "change"),
        };
        let mut classes: Vec<_> = diagnosis.data.classes.iter().map(|class| class.name.clone()).collect();
        classes.sort();
        let now = Try { what, spec: diagnosis.spec.clone(), held_out: diagnosis.held_out.clone(), classes };
        let before = self.current.map(|at| &self.tries[at]).filter(|before| before.spec != now.spec);
        let outcome = before.map(|before| format!("{}: {}", now.what, now.against(before)));
        let known = self.tries.iter().position(|tried| tried.spec == now.spec);
        self.current = known.or(Some(self.tries.len()));
        if known.is_none() {
            self.tries.push(now);
        }
        outcome
    }

    pub fn against_pin(&self) -> Option<String> {
        let (pinned, current) = (self.pinned?, self.current?);
        Some(match pinned == current {
            true => "This state is pinned; other states will be compared with it".into(),
            false => format!("pinned → now: {}", self.tries[current].against(&self.tries[pinned])),
        })
    }

    pub fn reminder(&self) -> Option<String> {
        let tries = self.tries.len();
        (tries >= MANY_TRIES)
            .then(|| format!("{tries} tries on the same rows: the best of them is optimistic"))
    }
}
