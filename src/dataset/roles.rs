//! What each column is used for, and why some start switched off.

use std::fmt::{self, Display};

use super::label::LabelSource;
use super::patterns::{Match, resolve};
use crate::metrics::Distribution;
use crate::spec::{Spec, TestSet, Treatment};
use crate::table::{Kind, Table, numbers_at};
use crate::{Error, Result};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OffReason {
    Identifier,
    Date,
    FreeText,
    Constant,
    Empty,
}

impl Display for OffReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identifier => "identifier",
            Self::Date => "date",
            Self::FreeText => "free text",
            Self::Constant => "constant",
            Self::Empty => "empty",
        })
    }
}

/// Things whose "number" names one of them, and is not an amount.
const NUMBERED: [&str; 14] = [
    "account", "case", "code", "customer", "employee", "hospital", "invoice", "order", "patient", "phone",
    "record", "row", "sample", "serial",
];

fn is_named_like_an_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = words.concat();
    let numbers_a_thing = |ending: &&str| {
        joined.strip_suffix(*ending).is_some_and(|rest| NUMBERED.iter().any(|thing| rest.ends_with(thing)))
    };
    match words[..] {
        // "NO" is a gas, and "price index" a measurement.
        ["no"] => name != "NO",
        ["nr" | "index" | "rownames"]
        | ["id" | "row" | "unnamed", ..]
        | [.., "id" | "idx" | "key" | "uid"] => true,
        _ => {
            name.ends_with("Id") || name.ends_with("ID") || ["number", "no", "nr"].iter().any(numbers_a_thing)
        }
    }
}

fn off_reason(table: &Table, at: usize) -> Option<OffReason> {
    let (column, profile) = (&table.columns[at], &table.columns[at].profile);
    let few_gaps = profile.missing < (table.rows() / 200).max(5);
    let filled = profile.filled as f64;
    let distinct_integers = || {
        let first: Vec<usize> = (0..table.rows().min(1000)).collect();
        let values = Distribution::of(numbers_at(table, at, &first).unwrap_or_default());
        values.distinct().len() as f64 >= 0.9 * values.rows() as f64
    };
    match column.kind {
        _ if profile.filled == 0 => Some(OffReason::Empty),
        Kind::Empty => Some(OffReason::Empty),
        Kind::Date => Some(OffReason::Date),
        Kind::Number if profile.min == profile.max => few_gaps.then_some(OffReason::Constant),
        Kind::Number if profile.whole && profile.filled > 2 => {
            let counts_rows = profile.unit_steps as f64 >= 0.99 * (filled - 1.0);
            let named = || (column.unnamed || is_named_like_an_id(&column.name)) && distinct_integers();
            (counts_rows || named()).then_some(OffReason::Identifier)
        }
        Kind::Number => None,
        Kind::Text if profile.distinct == 1 => (profile.missing == 0).then_some(OffReason::Constant),
        Kind::Text => {
            let (distinct, wordy) = (profile.distinct as f64 / filled, profile.mean_words >= 3.0);
            let mostly_once = profile.distinct > 100 && 10 * profile.distinct >= 7 * table.rows();
            let all_distinct = mostly_once || (profile.filled >= 5 && distinct >= 0.9);
            match wordy {
                true => (all_distinct || (profile.distinct > 50 && distinct >= 0.5))
                    .then_some(OffReason::FreeText),
                false => all_distinct.then_some(OffReason::Identifier),
            }
        }
    }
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
                return Err(Error::Data(
                    format!("column '{name}' does not hold numbers, so it has no log or rank").into(),
                ));
            }
            if found == Match::Name && chosen[at].0 == Match::Name {
                return Err(Error::Usage(
                    format!("column '{name}' can take only one of --categorical, --log and --rank").into(),
                ));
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

    let test_column =
        if let Some(TestSet::Where(condition)) = &spec.test { Some(condition.column.as_str()) } else { None };
    for name in [spec.folding.column(), test_column].into_iter().flatten() {
        states[table.column(name)?].role = Role::Validation;
    }
    if let Some(label) = &spec.label {
        states[LabelSource::of(table, label)?.column()].role = Role::Label;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_identifiers_are_told_from_names_of_measurements() {
        for name in
            ["id", "PassengerId", "customerID", "patient_id", "Unnamed: 0", "Sample code number", "row.names"]
        {
            assert!(is_named_like_an_id(name), "{name}");
        }
        for name in ["paid", "no_of_rooms", "price index", "lipid", "NO", "platelet_number"] {
            assert!(!is_named_like_an_id(name), "{name}");
        }
    }
}
