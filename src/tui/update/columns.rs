//! The keys that act on columns, from the list or from a view that points at one.

use crate::dataset::{self, Role};
use crate::spec::{Remedy, Spec, Treatment};
use crate::table::Table;
use crate::text::counted;
use crate::tui::app::{App, Focus};
use crate::tui::columns::is_glob;
use crate::tui::draw::Regions;
use crate::tui::keys::Action;
use crate::tui::menus::{reading, treat};

/// More names than this read better as a glob, in the printed command.
const NAMES_SPELLED_OUT: usize = 8;

/// Makes the columns that are `on` the features. `entry` is the name or the glob of those that change. Globs are
/// kept wherever adding or removing that one entry is enough; otherwise the columns are listed by name.
fn switch(table: &Table, spec: &mut Spec, on: &[bool], entry: &str) {
    let has_glob = spec.features.iter().chain(&spec.exclude).any(|entry| is_glob(entry));
    let with = |list: &[String]| [list, &[entry.into()]].concat();
    let without = |list: &[String]| list.iter().filter(|other| *other != entry).cloned().collect();
    let edits: [(Vec<String>, Vec<String>); 4] = [
        (without(&spec.features), without(&spec.exclude)),
        (spec.features.clone(), with(&spec.exclude)),
        (with(&spec.features), spec.exclude.clone()),
        (with(&[]), Vec::new()),
    ];
    let gives_on = |edited: &Spec| {
        let states = dataset::column_states(table, edited);
        states.is_ok_and(|states| states.iter().map(|state| state.role != Role::Off).eq(on.iter().copied()))
    };
    if is_glob(entry) || (has_glob && !entry.is_empty()) {
        let mut edited =
            edits.into_iter().map(|(features, exclude)| Spec { features, exclude, ..spec.clone() });
        if let Some(edited) = edited.find(gives_on) {
            *spec = edited;
            return;
        }
    }
    dataset::switch_columns(table, spec, on);
}

impl App {
    /// The column under whichever cursor is in sight.
    pub fn current_column(&self) -> Option<usize> {
        let in_view = (self.view().column)(self).filter(|_| self.focus == Focus::Screen);
        in_view.or_else(|| self.bench.columns.current().filter(|_| !Regions::of(self).columns.is_empty()))
    }

    /// Keeps the list's cursor on the column that the view points at.
    pub fn follow_view(&mut self) {
        if let Some(column) = (self.view().column)(self) {
            self.bench.columns.point_at(column);
        }
    }

    pub(super) fn focus_columns(&mut self, focus: Focus) {
        if self.focus == Focus::Screen {
            self.follow_view();
        }
        self.focus = focus;
    }

    pub(super) fn refilter(&mut self) {
        self.bench.columns.apply_filter();
        self.bench.weights.invalidate();
    }

    pub(super) fn clear_filter(&mut self) {
        self.bench.columns.filter = Default::default();
        self.refilter();
    }

    pub(super) fn act_on_column(&mut self, action: Action) {
        let (Some(column), Some(table)) = (self.current_column(), self.table().cloned()) else {
            return self.focus_columns(Focus::Columns);
        };
        self.bench.columns.point_at(column);
        self.bench.weights.anchor = Some(column);
        let (name, state) = (&table.columns[column].name, &self.bench.columns.states[column]);
        let treatment = match action {
            Action::Missing => return reading::ask_missing(self, Some(name.clone())),
            _ if state.role == Role::Label => {
                return self
                    .say(format!("{name} is the label; {} chooses another", self.keymap.key(Action::Label)));
            }
            _ if state.role == Role::Validation => {
                let key = self.keymap.key(Action::Options);
                return self.say(format!("{name} decides which rows are held out; {key} changes that"));
            }
            Action::Treat => return treat::menu(self, column),
            Action::Log => Treatment::Log,
            Action::Rank => Treatment::Rank,
            Action::Categorical => Treatment::Categorical,
            _ => {
                let mut on = self.bench.columns.switches();
                on[column] = !on[column];
                let what = format!("{} {name}", if on[column] { "add" } else { "drop" });
                return self.change(what, |spec| switch(&table, spec, &on, name));
            }
        };
        if !table.columns[column].is_numeric() {
            return self.say(format!("{name} is not a number column"));
        }
        let treatment = if state.treatment == treatment { Treatment::Plain } else { treatment };
        self.apply(&Remedy::Treat(vec![name.clone()], treatment));
    }

    /// Columns that start off, such as identifiers, are only ever switched on one by one.
    pub(super) fn switch_shown(&mut self, action: Action) {
        let Some(table) = self.table().cloned() else { return };
        self.focus_columns(Focus::Columns);
        let list = &self.bench.columns;
        let (mut on, mut switched) = (list.switches(), 0);
        for &column in list.shown.iter().filter(|&&column| list.is_free(column)) {
            let usable = list.states[column].starts_off.is_none();
            let wanted = match action {
                Action::All => usable || on[column],
                Action::Invert => usable && !on[column],
                _ => false,
            };
            switched += usize::from(wanted != on[column]);
            on[column] = wanted;
        }
        let verb = match action {
            _ if switched == 0 => return,
            Action::All => "add",
            Action::Invert => "invert",
            _ => "drop",
        };
        let what = format!("{verb} {}", counted(switched, "column"));
        let filter = &list.filter.text;
        let is_plain_text = !filter.is_empty() && !is_glob(filter);
        let entry = if is_plain_text && switched > NAMES_SPELLED_OUT {
            format!("*{filter}*")
        } else {
            filter.clone()
        };
        self.change(what, |spec| switch(&table, spec, &on, &entry));
    }
}
