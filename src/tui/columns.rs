//! The column list: each column's role and share, the filter, and the cursor.

use crate::dataset::{self, ColumnState, Role};
use crate::diagnosis::{ColumnImportance, Diagnosis};
use crate::spec::Spec;
use crate::table::Table;

use super::dialog::Field;

#[derive(Debug, Default)]
pub struct ColumnList {
    /// By column of the table.
    pub states: Vec<ColumnState>,
    /// Each column's share of the separation, over the largest share.
    pub bars: Vec<f64>,
    lower_names: Vec<String>,
    /// Of the longest name, in cells.
    pub widest: usize,
    pub filter: Field,
    /// The columns that the filter lets through, ascending.
    pub shown: Vec<usize>,
    /// A position in `shown`.
    pub cursor: usize,
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

impl ColumnList {
    pub fn new(table: &Table, spec: &Spec) -> Self {
        let mut list =
            Self { lower_names: table.names().map(str::to_lowercase).collect(), ..Self::default() };
        list.widest = table.names().map(crate::chart::width).max().unwrap_or(0);
        list.follow(table, spec);
        list.apply_filter();
        list
    }

    /// Choices that name a missing column still leave a list to choose from. This reads no rows.
    pub fn follow(&mut self, table: &Table, spec: &Spec) {
        let states = dataset::column_states(table, spec);
        self.states = states.or_else(|_| dataset::column_states(table, &Spec::default())).unwrap_or_default();
    }

    /// `columns` come largest first.
    pub fn take_shares(&mut self, columns: &[ColumnImportance]) {
        self.bars = vec![0.0; self.states.len()];
        for column in columns {
            if let Some(bar) = self.bars.get_mut(column.column) {
                *bar = column.share / columns[0].share;
            }
        }
    }

    /// Shows the names that hold the filter's text; `*` and `?` make it a glob. The cursor keeps its column.
    pub fn apply_filter(&mut self) {
        let (current, wanted) = (self.current(), self.filter.text.to_lowercase());
        let glob = is_glob(&wanted).then(|| wildmatch::WildMatch::new(&wanted));
        let passes =
            |name: &String| glob.as_ref().map_or_else(|| name.contains(&wanted), |glob| glob.matches(name));
        self.shown = (0..self.states.len()).filter(|&column| passes(&self.lower_names[column])).collect();
        self.cursor = current.and_then(|column| self.shown.binary_search(&column).ok()).unwrap_or(0);
    }

    pub fn current(&self) -> Option<usize> {
        self.shown.get(self.cursor).copied()
    }

    pub fn point_at(&mut self, column: usize) {
        self.cursor = self.shown.binary_search(&column).unwrap_or(self.cursor);
    }

    /// Takes over the roles that only a fit can give, such as that of a column found to name the subjects.
    pub fn take_roles(&mut self, diagnosis: &Diagnosis) {
        for (state, fitted) in self.states.iter_mut().zip(diagnosis.data.columns.iter()) {
            if state.role == Role::Feature && matches!(fitted.role, Role::Label | Role::Validation) {
                state.role = fitted.role;
            }
        }
    }

    /// Whether each column is in use, in any role.
    pub fn switches(&self) -> Vec<bool> {
        self.states.iter().map(|state| state.role != Role::Off).collect()
    }

    /// It is neither the label nor used for validation.
    pub fn is_free(&self, column: usize) -> bool {
        self.states.get(column).is_some_and(|state| matches!(state.role, Role::Feature | Role::Off))
    }
}
