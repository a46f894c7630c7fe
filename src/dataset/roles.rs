//! What each column is used for.

use super::label::LabelSource;
use super::patterns::{Match, resolve};
use super::starts_off::{OffReason, off_reason};
use crate::Result;
use crate::error::refuse;
use crate::setting::Setting;
use crate::spec::{Spec, TestSet, Treatment};
use crate::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ColumnState {
    pub role: Role,
    pub treatment: Treatment,
    pub starts_off: Option<OffReason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Feature,
    Label,
    Validation,
    Off,
}

fn treatments(table: &Table, names: &[&str], spec: &Spec) -> Result<Vec<Treatment>> {
    let mut chosen = vec![(Match::No, Treatment::Plain); names.len()];
    for (entries, treatment) in [
        (&spec.categorical, Treatment::Categorical),
        (&spec.log, Treatment::Log),
        (&spec.rank, Treatment::Rank),
    ] {
        for (at, found) in resolve(names, entries, "column")?.into_iter().enumerate() {
            let (name, is_number) = (names[at], table.columns[at].is_numeric());
            if found == Match::Name && !is_number && treatment != Treatment::Categorical {
                refuse!(Data, "column '{name}' does not hold numbers, so it has no log or rank");
            }
            if found == Match::Name && chosen[at].0 == Match::Name {
                refuse!(
                    Usage,
                    [
                        "column '{name}' can take only one of ",
                        Setting::Categorical,
                        ", ",
                        Setting::Log,
                        " and ",
                        Setting::Rank
                    ]
                );
            }
            if found > chosen[at].0 && is_number {
                chosen[at] = (found, treatment);
            }
        }
    }
    Ok(chosen.into_iter().map(|chosen| chosen.1).collect())
}

/// Each column's state under `spec`, which may lack a label. Cheap: it reads profiles, not rows.
pub fn column_states(table: &Table, spec: &Spec) -> Result<Vec<ColumnState>> {
    let names: Vec<&str> = table.names().collect();
    let (wanted, excluded) =
        (resolve(&names, &spec.features, "column")?, resolve(&names, &spec.exclude, "column")?);
    let state = |(at, treatment): (usize, Treatment)| {
        let starts_off = off_reason(table, at);
        let usable = starts_off.is_none() && (spec.features.is_empty() || wanted[at] == Match::Glob);
        let on = excluded[at] == Match::No && (usable || wanted[at] == Match::Name);
        ColumnState { role: if on { Role::Feature } else { Role::Off }, treatment, starts_off }
    };
    let mut states: Vec<_> = treatments(table, &names, spec)?.into_iter().enumerate().map(state).collect();

    if let Some(name) = spec.folding.column() {
        states[table.column(name)?].role = Role::Validation;
    }
    if let Some(TestSet::Where(condition)) = &spec.test {
        condition.columns(table)?.into_iter().for_each(|column| states[column].role = Role::Validation);
    }
    if let Some(label) = &spec.label {
        for column in LabelSource::of(table, label)?.columns(table)? {
            states[column].role = Role::Label;
        }
    }
    for name in spec.reading.na.iter().filter_map(|rule| rule.column.as_ref()).chain(&spec.by) {
        table.column(name)?;
    }
    Ok(states)
}

/// Rewrites `spec.features` and `spec.exclude`, in their shortest form, to make the columns that are `on` the features.
pub fn switch_columns(table: &Table, spec: &mut Spec, on: &[bool]) {
    (spec.features, spec.exclude) = (Vec::new(), Vec::new());
    let Ok(by_default) = column_states(table, spec) else { return };
    let named = |wanted: &dyn Fn(Role, bool) -> bool| -> Vec<String> {
        let columns = table.names().zip(by_default.iter().zip(on));
        columns.filter(|(_, (state, on))| wanted(state.role, **on)).map(|column| column.0.into()).collect()
    };
    let chosen = named(&|role, on| on && matches!(role, Role::Feature | Role::Off));
    let (added, removed) =
        (named(&|role, on| on && role == Role::Off), named(&|role, on| !on && role == Role::Feature));
    // Two stars, should a column be named with one.
    let everything = String::from(if table.names().any(|name| name == "*") { "**" } else { "*" });
    if chosen.is_empty() {
        spec.exclude = vec![everything];
    } else if chosen.len() < added.len() + removed.len() {
        spec.features = chosen;
    } else {
        spec.features = if added.is_empty() { added } else { [vec![everything], added].concat() };
        spec.exclude = removed;
    }
}

/// Replaces globs and comma lists of treatments by full names, so that [`Spec::treat`] can change one.
pub fn spell_out_treatments(table: &Table, spec: &mut Spec) -> Result<()> {
    let names: Vec<&str> = table.names().collect();
    let chosen = treatments(table, &names, spec)?;
    let with = |wanted| {
        names
            .iter()
            .zip(&chosen)
            .filter(|column| *column.1 == wanted)
            .map(|column| column.0.to_string())
            .collect()
    };
    (spec.categorical, spec.log, spec.rank) =
        (with(Treatment::Categorical), with(Treatment::Log), with(Treatment::Rank));
    Ok(())
}
