//! From the columns' roles to the encodings of a fit: each column's recipes, less what gives nothing new.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::cohort::Cohort;
use super::encodings::EncodingKey;
use super::roles::{ColumnState, Role};
use crate::budget::Budget;
use crate::error::refuse;
use crate::features::{Clock, ColumnKind, FittedEncoding, Recipe, Respelling, Signature, TrainingRows};
use crate::linear::argmax;
use crate::setting::Setting;
use crate::spec::DatePart;
use crate::table::Table;
use crate::text::list;
use crate::{Result, Task};

/// A date counts the days from at most this many of the dates before it, or their number would grow as a square.
const MOST_INTERVALS: usize = 8;

/// Equal for features of one cohort that have the same values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FeatureKey(u64);

impl FeatureKey {
    pub(super) fn of(identity: impl Hash) -> Self {
        Self(FixedState::default().hash_one(identity))
    }
}

/// A chosen column that gave no feature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unusable {
    pub column: usize,
    pub reason: String,
}

/// A 0/1 feature that was left out because another column gives the same.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Twin {
    pub dropped: String,
    pub dropped_column: String,
    pub kept: String,
    pub kept_column: String,
}

#[derive(Default)]
pub(super) struct Chosen {
    /// The table's columns that gave features, and the encodings of each.
    pub columns: Vec<usize>,
    pub encodings: Vec<Vec<Arc<FittedEncoding>>>,
    pub keys: Vec<FeatureKey>,
    pub unusable: Vec<Unusable>,
    pub twins: Vec<Twin>,
    pub respellings: Vec<Respelling>,
}

/// The first feature with each signature, and its column.
type FirstWith<'a> = HashMap<Signature, (&'a str, &'a str)>;

impl Chosen {
    pub fn of(cohort: &Cohort, states: &[ColumnState], keys: &[EncodingKey], task: &Task) -> Result<Self> {
        let cache = &cohort.encodings;
        let test = cohort.test_table.as_ref().map(|test| cache.test_input(test));
        let training =
            || TrainingRows::new(cache.input(&cohort.table), test, &cohort.assignment, &cohort.classes);
        let fitted: Vec<_> = keys.iter().zip(cache.fitted(keys, training, task)?).collect();

        let (mut chosen, mut first_with) = (Self::default(), FirstWith::default());
        for of_column in fitted.chunk_by(|(a, _), (b, _)| a.column == b.column) {
            let (column, twins_before) = (of_column[0].0.column, chosen.twins.len());
            let mut encodings = Vec::new();
            for (key, encoding) in of_column {
                chosen.respellings.extend_from_slice(&encoding.facts.respellings);
                // A column that starts off, as a constant does, is only here because it was named.
                if encoding.facts.varies || states[column].starts_off.is_some() {
                    encodings.extend(chosen.without_twins(cohort, key, encoding, &mut first_with)?);
                }
            }
            if encodings.is_empty() {
                let reason = match (chosen.twins[twins_before..].last(), states[column].kind) {
                    (Some(twin), _) => format!("the same as {}", twin.kept_column),
                    (None, ColumnKind::Words) => "no word repeats".into(),
                    (None, ColumnKind::LevelScore) => "too few repeats in the rows used".into(),
                    (None, _) => "constant in the rows used".into(),
                };
                chosen.unusable.push(Unusable { column, reason });
            } else {
                chosen.columns.push(column);
                chosen.encodings.push(encodings);
            }
        }
        if chosen.columns.is_empty() {
            return refuse_without_features(&cohort.table, states, &chosen.unusable);
        }
        Ok(chosen)
    }

    /// The encoding less the features that an earlier column gives; `None` if that leaves it none.
    fn without_twins<'a>(
        &mut self,
        cohort: &Cohort,
        key: &EncodingKey,
        fitted: &'a Arc<FittedEncoding>,
        first_with: &mut FirstWith<'a>,
    ) -> Result<Option<Arc<FittedEncoding>>> {
        let (column, mut dropped) = (fitted.encoding.column.as_str(), Vec::new());
        for (position, feature) in fitted.features.iter().enumerate() {
            let signature = fitted.facts.signatures.get(position).copied().flatten();
            match signature.map(|signature| *first_with.entry(signature).or_insert((&feature.name, column))) {
                Some((kept, kept_column)) if kept_column != column => {
                    dropped.push(position);
                    self.twins.push(Twin {
                        dropped: feature.name.clone(),
                        dropped_column: column.into(),
                        kept: kept.into(),
                        kept_column: kept_column.into(),
                    });
                }
                _ => self.keys.push(FeatureKey::of((key, position))),
            }
        }
        Ok(match dropped.len() {
            all if all == fitted.features.len() => None,
            0 => Some(fitted.clone()),
            _ => Some(fitted.without(&dropped, cohort.encodings.input(&cohort.table))?.into()),
        })
    }
}

pub(super) fn encoding_keys(cohort: &Cohort, states: &[ColumnState]) -> Vec<EncodingKey> {
    let (mut keys, mut dates) = (Vec::new(), Vec::new());
    for (column, state) in states.iter().enumerate().filter(|(_, state)| state.role == Role::Feature) {
        let own = &cohort.table.columns[column];
        let earlier = &dates[dates.len().saturating_sub(MOST_INTERVALS)..];
        let recipes = Recipe::for_column(own, state.kind, state.treatment, cohort.classes.len(), earlier);
        let wanted =
            recipes.into_iter().filter(|recipe| recipe.date_part().is_none_or(|part| state.uses(part)));
        keys.extend(wanted.map(|recipe| EncodingKey { column, recipe }));
        if state.kind == ColumnKind::Date && state.uses(DatePart::Intervals) {
            dates.extend(Clock::of(own).map(|clock| (column, clock)));
        }
    }
    keys
}

/// What is left of the memory once these encodings are fitted.
pub(super) fn budget_after(cohort: &Cohort, keys: &[EncodingKey]) -> Result<Budget> {
    let (rows, classes) = (cohort.assignment.class.len(), cohort.classes.len());
    let bytes = |key: &EncodingKey| key.recipe.bytes(&cohort.table, key.column, rows, classes);
    let sizes: Vec<usize> = keys.iter().map(bytes).collect::<Result<_>>()?;
    let work = || {
        let largest = &cohort.table.columns[keys[argmax(sizes.iter().map(|&bytes| bytes as f64))].column];
        format!("encoding the columns, of which '{}' takes most,", largest.name)
    };
    cohort.budget.take(sizes.iter().sum(), work, "columns or rows")
}

fn refuse_without_features<T>(table: &Table, states: &[ColumnState], unusable: &[Unusable]) -> Result<T> {
    let off = states.iter().enumerate().filter(|(_, state)| state.role == Role::Off);
    let off =
        off.filter_map(|(column, state)| Some(Unusable { column, reason: state.starts_off?.to_string() }));
    let with_reason = |Unusable { column, reason }| format!("{} ({reason})", table.columns[column].name);
    let reasons = list(off.chain(unusable.iter().cloned()).map(with_reason), 4);
    if reasons.is_empty() {
        refuse!(Data, "no column is left as a feature; switch at least one on");
    }
    refuse!(
        Data,
        [
            "no usable feature is left; off by default: {reasons}. Name a column in ",
            Setting::Features,
            " to switch it on"
        ]
    )
}
