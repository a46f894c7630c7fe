//! The rows in use, seen through the encoder of the chosen columns.

use std::hash::BuildHasher;
use std::sync::{Arc, PoisonError};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::binding::Binding;
use super::cohort::Cohort;
use super::encoder::Encoder;
use super::fitting::{ColumnKey, FittedColumn, TrainingRows};
use super::label::gap_values;
use super::roles::{ColumnState, Role};
use crate::error::refuse;
use crate::matrix::{Assignment, BlockReader, Features, RowSource};
use crate::spec::Spec;
use crate::text::list;
use crate::{Result, Task};

/// Equal for features of one cohort that have the same values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FeatureKey(u64, usize);

#[derive(Debug)]
pub struct Dataset {
    pub cohort: Arc<Cohort>,
    pub encoder: Encoder,
    pub features: Features,
    pub keys: Vec<FeatureKey>,
    /// For each encoded column, its training rows without a value.
    pub gaps: Vec<usize>,
    /// Chosen columns that gave no feature, with the reason.
    pub unusable: Vec<(usize, String)>,
    /// 0/1 features that were left out, each with the one it equals, and then their two columns.
    pub twins: Vec<[String; 4]>,
    /// Spellings that were taken for another: the two, and then their column.
    pub respelled: Vec<[String; 3]>,
    binding: Binding,
    test_binding: Option<Binding>,
}

impl Cohort {
    fn fitted(&self, keys: &[ColumnKey], task: &Task) -> Result<Vec<Arc<FittedColumn>>> {
        let cache = || self.fitted.lock().unwrap_or_else(PoisonError::into_inner);
        let known: Vec<_> =
            Some(cache()).iter().flat_map(|cache| keys.iter().map(|key| cache.get(key).cloned())).collect();
        if known.iter().all(Option::is_some) {
            return Ok(known.into_iter().flatten().collect());
        }
        let training = TrainingRows::new(&self.table, &self.assignment);
        let fit = |(key, known): (&ColumnKey, Option<_>)| {
            task.check()?;
            known.map_or_else(|| training.fit(key).map(Arc::new), Ok)
        };
        let fitted = keys.par_iter().zip(known).map(fit).collect::<Result<Vec<_>>>()?;
        cache().extend(keys.iter().cloned().zip(fitted.iter().cloned()));
        Ok(fitted)
    }
}

impl Dataset {
    pub fn new(cohort: Arc<Cohort>, states: &[ColumnState], spec: &Spec, task: &Task) -> Result<Self> {
        let table = &cohort.table;
        let with_rules: Vec<_> =
            spec.reading.na.iter().filter_map(|rule| table.column(rule.column.as_ref()?).ok()).collect();
        let key = |(column, state): (usize, &ColumnState)| {
            let gaps = if with_rules.contains(&column) {
                gap_values(&spec.reading.na, table, column)
            } else {
                Vec::new()
            };
            ColumnKey {
                column,
                treatment: state.treatment,
                gaps: gaps.iter().map(|value| value.to_bits()).collect(),
            }
        };
        let chosen: Vec<ColumnKey> =
            states.iter().enumerate().filter(|state| state.1.role == Role::Feature).map(key).collect();

        let (mut encoder, mut columns, mut keys, mut gaps) =
            (Encoder::default(), Vec::new(), Vec::new(), Vec::new());
        let (mut unusable, mut twins, mut first_with) = (Vec::new(), Vec::new(), HashMap::new());
        let fitted = cohort.fitted(&chosen, task)?;
        for (key, fitted) in chosen.iter().zip(&fitted) {
            let (whole, mut encoding) = (&fitted.encoding, fitted.encoding.clone());
            // A column that starts off as a constant is only here because it was named.
            if encoding.width() == 0 || (fitted.constant && states[key.column].starts_off.is_none()) {
                unusable.push((key.column, "constant in the rows used".into()));
                continue;
            }
            let (identity, mut kept) = (FixedState::default().hash_one(key), 0);
            for slot in 0..whole.width() {
                let first = whole
                    .is_indicator(slot)
                    .then(|| *first_with.entry(fitted.signatures[slot]).or_insert((whole, slot)));
                match first.filter(|first| !std::ptr::eq(first.0, whole)) {
                    Some((other, at)) => {
                        twins.push([
                            whole.name(slot),
                            other.name(at),
                            whole.column.clone(),
                            other.column.clone(),
                        ]);
                        encoding.remove(kept);
                    }
                    None => {
                        keys.push(FeatureKey(identity, slot));
                        kept += 1;
                    }
                }
            }
            if let (0, Some([.., other])) = (kept, twins.last()) {
                unusable.push((key.column, format!("the same as {other}")));
            } else {
                encoder.columns.push(encoding);
                columns.push(key.column);
                gaps.push(fitted.gaps);
            }
        }
        if keys.is_empty() {
            let off = states.iter().enumerate().filter(|state| state.1.role == Role::Off);
            let off = off
                .filter_map(|(column, state)| Some((column, state.starts_off?.to_string())))
                .chain(unusable);
            match list(off.map(|(column, reason)| format!("{} ({reason})", table.columns[column].name)), 4) {
                reasons if reasons.is_empty() => {
                    refuse!(Data, "no column is left as a feature; switch at least one on")
                }
                reasons => refuse!(
                    Data,
                    "no usable feature is left; off by default: {reasons}. Name a column in --features to switch it on"
                ),
            }
        }

        let respellings = |own: &Arc<FittedColumn>| -> Vec<_> {
            own.respelled.iter().cloned().map(|[from, to]| [from, to, own.encoding.column.clone()]).collect()
        };
        let respelled = fitted.iter().flat_map(respellings).collect();
        let test_binding = cohort.test_table.as_ref().map(|test| Binding::new(&encoder, test)).transpose()?;
        let (features, binding) = (encoder.describe(), Binding::at(&encoder, columns));
        Ok(Self { cohort, encoder, features, keys, gaps, unusable, twins, respelled, binding, test_binding })
    }

    /// The table's column behind each of `features.columns`.
    pub fn columns(&self) -> &[usize] {
        &self.binding.columns
    }
}

impl RowSource for Dataset {
    fn assignment(&self) -> &Assignment {
        &self.cohort.assignment
    }

    fn features(&self) -> usize {
        self.keys.len()
    }

    fn reader(&self) -> BlockReader<'_> {
        let (table, mut open) = (&*self.cohort.table, [None, None]);
        Box::new(move |moves, mut out| {
            let (own, tested) =
                moves.split_at(moves.partition_point(|step| (step.from as usize) < table.rows()));
            self.binding.clear(moves.len(), &mut out);
            self.binding.fill((&self.encoder, table), own, 0, &mut open[0], &mut out)?;
            if let (Some(binding), Some(test)) = (&self.test_binding, &self.cohort.test_table) {
                binding.fill((&self.encoder, test), tested, table.rows(), &mut open[1], &mut out)?;
            }
            Ok(())
        })
    }
}
