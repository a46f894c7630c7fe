//! The rows in use, seen through the encodings of the chosen columns.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::cohort::Cohort;
use super::encodings::EncodingKey;
use super::roles::{ColumnState, Role};
use crate::error::refuse;
use crate::features::{
    Binding, Encoder, FittedEncoding, OpenChunk, Recipe, Respelling, Signature, TrainingFacts,
};
use crate::matrix::{Assignment, BlockReader, Features, RowSource};
use crate::setting::Setting;
use crate::table::Table;
use crate::text::list;
use crate::{Result, Task};

/// Equal for features of one cohort that have the same values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FeatureKey(u64);

#[derive(Debug)]
pub struct Dataset {
    pub cohort: Arc<Cohort>,
    pub features: Features,
    pub keys: Vec<FeatureKey>,
    pub unusable: Vec<Unusable>,
    pub twins: Vec<Twin>,
    pub respellings: Vec<Respelling>,
    /// The table's column behind each of `features.columns`, and its encoding.
    columns: Vec<usize>,
    encodings: Vec<Arc<FittedEncoding>>,
    binding: Binding,
    test_binding: Option<Binding>,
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

impl Dataset {
    pub fn new(cohort: Arc<Cohort>, states: &[ColumnState], task: &Task) -> Result<Self> {
        let table = cohort.table.clone();
        let chosen = states.iter().enumerate().filter(|(_, state)| state.role == Role::Feature);
        let key = |(column, state): (usize, &ColumnState)| EncodingKey {
            column,
            recipe: Recipe::for_column(&table.columns[column], state.treatment),
        };
        let keys: Vec<EncodingKey> = chosen.map(key).collect();
        let fitted = cohort.encodings.fitted(&keys, &table, &cohort.assignment, task)?;

        let mut dataset = Self {
            cohort,
            features: Features::default(),
            keys: Vec::new(),
            unusable: Vec::new(),
            twins: Vec::new(),
            respellings: fitted.iter().flat_map(|own| own.facts.respellings.clone()).collect(),
            columns: Vec::new(),
            encodings: Vec::new(),
            binding: Binding::default(),
            test_binding: None,
        };
        let mut first_with = HashMap::default();
        for (key, encoding) in keys.iter().zip(&fitted) {
            // A column that starts off as a constant is only here because it was named.
            let is_wanted = encoding.facts.varies || states[key.column].starts_off.is_some();
            if is_wanted && !encoding.features.is_empty() {
                dataset.add(key, encoding, &mut first_with)?;
            } else {
                dataset
                    .unusable
                    .push(Unusable { column: key.column, reason: "constant in the rows used".into() });
            }
        }
        if dataset.keys.is_empty() {
            return refuse_without_features(&table, states, &dataset.unusable);
        }

        let described =
            dataset.encodings.iter().map(|own| (own.encoding.column.clone(), own.features.clone()));
        dataset.features = Features::of(described.collect());
        dataset.binding = Binding::of_fitted(dataset.encodings.iter().map(Arc::as_ref));
        if let Some(test) = &dataset.cohort.test_table {
            dataset.test_binding = Some(Binding::by_name(&dataset.encoder(0..dataset.columns.len()), test)?);
        }
        Ok(dataset)
    }

    /// Adds a column's features, but for those that `first_with` already has under the same signature.
    fn add<'a>(
        &mut self,
        key: &EncodingKey,
        fitted: &'a Arc<FittedEncoding>,
        first_with: &mut HashMap<Signature, (&'a str, &'a str)>,
    ) -> Result<()> {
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
                _ => self.keys.push(FeatureKey(FixedState::default().hash_one((key, position)))),
            }
        }
        if let Some(twin) = self.twins.last().filter(|_| dropped.len() == fitted.features.len()) {
            let reason = format!("the same as {}", twin.kept_column);
            self.unusable.push(Unusable { column: key.column, reason });
            return Ok(());
        }
        let encoding = if dropped.is_empty() {
            fitted.clone()
        } else {
            fitted.without(&dropped, &self.cohort.table)?.into()
        };
        self.columns.push(key.column);
        self.encodings.push(encoding);
        Ok(())
    }

    /// The table's column behind each of `features.columns`.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// What fitting found of one of `features.columns`.
    pub fn facts(&self, column: usize) -> &TrainingFacts {
        &self.encodings[column].facts
    }

    /// The encoder of some of `features.columns`.
    pub fn encoder(&self, columns: impl Iterator<Item = usize>) -> Encoder {
        Encoder { columns: columns.map(|column| self.encodings[column].encoding.clone()).collect() }
    }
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

impl RowSource for Dataset {
    fn assignment(&self) -> &Assignment {
        &self.cohort.assignment
    }

    fn features(&self) -> usize {
        self.keys.len()
    }

    fn reader(&self) -> BlockReader<'_> {
        let table = &*self.cohort.table;
        let (mut open, mut open_test) = (OpenChunk::default(), OpenChunk::default());
        Box::new(move |moves, mut out| {
            let (own, tested) =
                moves.split_at(moves.partition_point(|step| (step.from as usize) < table.rows()));
            self.binding.clear(moves.len(), &mut out);
            self.binding.fill(table, own, 0, &mut open, &mut out)?;
            if let (Some(binding), Some(test)) = (&self.test_binding, &self.cohort.test_table) {
                binding.fill(test, tested, table.rows(), &mut open_test, &mut out)?;
            }
            Ok(())
        })
    }
}
