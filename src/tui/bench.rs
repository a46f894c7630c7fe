//! One open table: the choices made for it, the answers so far, and the cursors within them.

use std::collections::HashMap;
use std::sync::Arc;

use super::columns::ColumnList;
use super::history::History;
use super::menus::derive::DerivePreview;
use super::screens::{data, importance, labels};
use crate::Error;
use crate::diagnosis::{Diagnosis, Preview, Session, SweepRow};
use crate::present::weights::Weights;
use crate::spec::Spec;
use crate::store::Workspace;
use crate::table::{Source, Table};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Work {
    #[default]
    Idle,
    Reading,
    /// The diagnosis in view, if any, is for earlier choices.
    Fitting,
    Completing,
    /// The user stopped the later stages.
    Stopped,
}

#[derive(Default)]
pub struct OpenTable {
    pub sources: Vec<Source>,
    pub workspace: Option<Workspace>,
    pub spec: Spec,
    pub history: History,
    /// The label, if it was guessed.
    pub guess: Option<String>,
    /// The choices were restored from a workspace and have not yet given an answer.
    pub on_trial: bool,
    /// Why restored choices were put aside for fresh ones.
    pub put_aside: Option<Error>,
    /// The choices from which a pair or a class was opened.
    pub parent: Option<Spec>,
    /// The choices behind the verdict's two figures, once the user has moved from the first to the second.
    pub two_figures: Option<[Spec; 2]>,

    pub work: Work,
    pub progress: (u64, Option<u64>),
    pub session: Option<Arc<Session>>,
    /// The session's table, with its missing codes applied and its derived columns.
    pub table: Option<Arc<Table>>,
    pub preview: Option<Preview>,
    pub diagnosis: Option<Arc<Diagnosis>>,
    pub failure: Option<Error>,

    pub columns: ColumnList,
    /// By the name of their list.
    pub cursors: HashMap<&'static str, usize>,
    /// A threshold that is being tried and has not been adopted.
    pub cut: Option<f64>,
    /// The heat map's column under the cursor.
    pub map_column: Option<usize>,
    pub weights: importance::WeightsState,
    pub labels: labels::LabelsState,
    pub grid: data::GridState,
    /// The names and globs of the columns that exported rows carry along.
    pub keep: String,
    pub derive_preview: DerivePreview,
    /// The name of the derived column whose definition is in the prompt.
    pub changing_derived: Option<String>,
}

impl OpenTable {
    /// The newest weights, provisional or not.
    pub fn newest_weights(&self) -> Option<Weights<'_>> {
        match &self.preview {
            Some(preview) => Some(Weights { features: &preview.importance, columns: &preview.columns }),
            None => self.diagnosis.as_deref().map(Weights::of),
        }
    }

    /// The newest sweep, provisional or not.
    pub fn sweep(&self) -> &[SweepRow] {
        let exact = self.diagnosis.as_ref().map(|diagnosis| &diagnosis.sweep);
        self.preview.as_ref().map(|preview| &preview.sweep).or(exact).map_or(&[], Vec::as_slice)
    }

    /// The λ that goes with them.
    pub fn lambda(&self) -> Option<f64> {
        let exact = self.diagnosis.as_ref().map(|diagnosis| diagnosis.fit.lambda);
        self.preview.as_ref().map(|preview| preview.lambda).or(exact)
    }

    /// The diagnosis, unless a preview has overtaken it.
    pub fn exact(&self) -> Option<&Diagnosis> {
        self.diagnosis.as_deref().filter(|_| self.preview.is_none())
    }

    pub fn label_is_guessed(&self) -> bool {
        self.guess.is_some() && self.guess == self.spec.label
    }

    /// The choices to go back to, while a pair or a class is open.
    pub fn way_back(&self) -> Option<&Spec> {
        let spec = &self.spec;
        let differs = |parent: &&Spec| (&parent.classes, &parent.positive) != (&spec.classes, &spec.positive);
        self.parent.as_ref().filter(|parent| parent.label == spec.label).filter(differs)
    }
}
