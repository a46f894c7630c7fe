//! What each column is used for.

use super::label::LabelSource;
use super::patterns::{Match, resolve};
use crate::Result;
use crate::error::refuse;
use crate::expression::needed_for;
use crate::features::{Clock, ColumnKind, OffReason, Routing, route};
use crate::setting::Setting;
use crate::spec::{DatePart, Folding, SkippedPart, Spec, TestSet, Treatment};
use crate::table::{Kind, Table};

/// How one column of the table is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ColumnState {
    pub role: Role,
    pub treatment: Treatment,
    pub kind: ColumnKind,
    pub starts_off: Option<OffReason>,
    /// A bit for each part of a date that is switched off.
    skipped_parts: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Feature,
    Label,
    Validation,
    Off,
}

impl ColumnState {
    pub fn uses(&self, part: DatePart) -> bool {
        self.skipped_parts & 1 << part as u8 == 0
    }

    fn skip(&mut self, part: DatePart) {
        self.skipped_parts |= 1 << part as u8;
    }
}

/// A treatment that names a column in full wins over a glob, and a glob passes over columns that it does not suit.
fn treatments(table: &Table, names: &[&str], spec: &Spec) -> Result<Vec<Treatment>> {
    let mut chosen = vec![(Match::No, Treatment::Plain); names.len()];
    for (entries, treatment) in [
        (&spec.categorical, Treatment::Categorical),
        (&spec.log, Treatment::Log),
        (&spec.rank, Treatment::Rank),
        (&spec.numeric, Treatment::Numeric),
        (&spec.words, Treatment::Words),
    ] {
        for (at, found) in resolve(names, entries, "column")?.into_iter().enumerate() {
            let (name, column) = (names[at], &table.columns[at]);
            let suits = match (treatment, found) {
                (Treatment::Words, _) => column.kind == Kind::Text,
                (Treatment::Categorical, Match::Name) => column.kind != Kind::Vector,
                (Treatment::Numeric, Match::Name) => column.is_numeric() || column.kind == Kind::Date,
                _ => column.is_numeric(),
            };
            if found == Match::Name && !suits {
                let (needed, lacking) = match treatment {
                    Treatment::Words => ("text", "words"),
                    Treatment::Categorical => ("single values", "levels"),
                    Treatment::Numeric => ("numbers", "size"),
                    _ => ("numbers", "log or rank"),
                };
                refuse!(Data, "column '{name}' does not hold {needed}, so it has no {lacking}");
            }
            if found == Match::Name && chosen[at].0 == Match::Name {
                refuse!(
                    Usage,
                    [
                        "column '{name}' can take only one of ",
                        Setting::Categorical,
                        ", ",
                        Setting::Log,
                        ", ",
                        Setting::Rank,
                        ", ",
                        Setting::Numeric,
                        " and ",
                        Setting::Words
                    ]
                );
            }
            if found > chosen[at].0 && suits {
                chosen[at] = (found, treatment);
            }
        }
    }
    Ok(chosen.into_iter().map(|(_, treatment)| treatment).collect())
}

/// Each column's state under `spec`, which may lack a label. Only the first call on a table can read any rows.
pub fn column_states(table: &Table, spec: &Spec) -> Result<Vec<ColumnState>> {
    let names: Vec<&str> = table.names().collect();
    let (wanted, excluded) =
        (resolve(&names, &spec.features, "column")?, resolve(&names, &spec.exclude, "column")?);
    let treatments = treatments(table, &names, spec)?;
    let state = |(at, Routing { kind, starts_off }): (usize, Routing)| {
        let usable = starts_off.is_none() && (spec.features.is_empty() || wanted[at] == Match::Glob);
        let on = excluded[at] == Match::No && (usable || wanted[at] == Match::Name);
        let role = if on { Role::Feature } else { Role::Off };
        ColumnState { role, treatment: treatments[at], kind, starts_off, skipped_parts: 0 }
    };
    let mut states: Vec<_> = route(table, &treatments)?.into_iter().enumerate().map(state).collect();
    for SkippedPart { column, part } in &spec.skip_parts {
        for (at, found) in resolve(&names, std::slice::from_ref(column), "column")?.into_iter().enumerate() {
            if found == Match::Name && Clock::of(&table.columns[at]).is_none() {
                refuse!(Data, "column '{}' does not hold dates, so it has no {}", names[at], part.name());
            }
            if found != Match::No {
                states[at].skip(*part);
            }
        }
    }

    if let Some(name) = spec.folding.column() {
        let state = &mut states[table.column(name)?];
        let orders_time = matches!(spec.folding, Folding::Time(_)) && state.kind == ColumnKind::Date;
        if orders_time {
            // Weekdays and hours come round again, but the past says nothing of a future day.
            state.skip(DatePart::Trend);
            state.skip(DatePart::Day);
        } else {
            state.role = Role::Validation;
        }
    }
    if let Some(TestSet::Where(condition)) = &spec.test {
        condition.columns(table)?.into_iter().for_each(|column| states[column].role = Role::Validation);
    }
    if let Some(label) = &spec.label {
        for column in LabelSource::of(table, label)?.columns(table)? {
            states[column].role = Role::Label;
            // What a derived label is made of would give it away.
            for derived in needed_for(&spec.derive, [names[column]]) {
                for input in derived.inputs() {
                    states[table.column(input)?].role = Role::Label;
                }
            }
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
    (spec.numeric, spec.words) = (with(Treatment::Numeric), with(Treatment::Words));
    Ok(())
}
