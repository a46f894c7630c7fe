//! One loaded table, and what can be kept from one spec to the next.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::fitted::Fitted;
use super::result::{Diagnosis, Preview};
use super::{first_answer, sweep, weights};
use crate::dataset::{Cohort, Dataset, FeatureKey, code_columns, column_states, guess_label};
use crate::error::refuse;
use crate::fisher::{
    FitSettings, FoldMoments, NestedFits, NestedScores, Reduction, SCORE_MEMORY, grid, score_bytes,
};
use crate::matrix::RowSource;
use crate::metrics::Decision;
use crate::spec::{Spec, TestSet};
use crate::table::{self, Kind, ReadAs, ReadOptions, ReadSchema, Source, Table};
use crate::text::count;
use crate::{Error, Result, Task};

#[derive(Debug)]
pub struct Session {
    table: Arc<Table>,
    options: ReadOptions,
    memory: u64,
    cache: Mutex<Cache>,
}

#[derive(Debug, Default)]
struct Cache {
    test: Option<(PathBuf, ReadSchema, Arc<Table>)>,
    cohort: Option<Arc<Cohort>>,
    /// Of that cohort. Any subset of these features needs no pass over the rows.
    moments: Option<(HashMap<FeatureKey, usize>, Arc<FoldMoments>)>,
}

/// Whether a run is the user's own, or a trial that must not push theirs out of the cache.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    Asked,
    Trial,
}

impl Session {
    /// Reads the table. Past `memory` bytes its chunks spill to disk.
    pub fn open(sources: &[Source], spec: &Spec, memory: u64, task: &Task) -> Result<Self> {
        crate::linear::warm_up();
        let options = spec.read_options();
        let table = Arc::new(table::read_with_codes(sources, &options, memory, task, |table| {
            code_columns(table, spec)
        })?);
        Ok(Self { table, options, memory, cache: Mutex::default() })
    }

    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    /// False when `spec` would have the table read another way, which takes a new session.
    pub fn is_read_as(&self, spec: &Spec) -> bool {
        let columns = &self.table.columns;
        let codes = (0..columns.len()).filter(|&at| columns[at].read_as == ReadAs::Codes);
        self.options == spec.read_options() && codes.eq(code_columns(&self.table, spec))
    }

    /// The first answer. `preview` gets the weights and the sweep before any row is scored.
    pub fn diagnose(&self, spec: &Spec, task: &Task, preview: &mut dyn FnMut(Preview)) -> Result<Diagnosis> {
        let guessed = spec.label.is_none();
        let label = spec.label.clone().map_or_else(|| guess_label(&self.table), Ok)?;
        let spec = Spec { label: Some(label), ..spec.clone() };
        let mut importance = Vec::new();
        let fitted = self.fit(&spec, Run::Asked, task, &mut |dataset, fits| {
            importance = weights::importance(dataset, fits)?;
            preview(Preview {
                lambda: fits.chosen_lambda(),
                importance: importance.clone(),
                sweep: sweep::unscored(fits),
            });
            Ok(())
        })?;
        Ok(first_answer::assemble(spec, guessed, importance, Arc::new(fitted)))
    }

    /// What another spec would give; `None` if it would be refused.
    pub(super) fn trial(&self, spec: &Spec, task: &Task) -> Result<Option<Fitted>> {
        match self.fit(spec, Run::Trial, task, &mut |_, _| Ok(())) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            outcome => Ok(outcome.ok()),
        }
    }

    fn fit(
        &self,
        spec: &Spec,
        run: Run,
        task: &Task,
        on_weights: &mut dyn FnMut(&Dataset, &NestedFits) -> Result<()>,
    ) -> Result<Fitted> {
        let states = column_states(&self.table, spec)?;
        let dataset = Dataset::new(self.cohort(spec, run, task)?, &states, task)?;
        let settings = self.settings(spec, &dataset)?;
        let moments = self.moments(&dataset, run, task)?;
        let mut fits = NestedFits::from_moments(&moments, dataset.assignment(), &settings, task, |fits| {
            on_weights(&dataset, fits)
        })?;
        let scores = NestedScores::of(&dataset, &fits, task)?;
        fits.forget_inner();
        Fitted::new(dataset, states, moments, fits, scores, spec.seed)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cohort(&self, spec: &Spec, run: Run, task: &Task) -> Result<Arc<Cohort>> {
        if let Some(cohort) = self.cache().cohort.clone().filter(|cohort| cohort.serves(spec)) {
            return Ok(cohort);
        }
        let test = if let Some(TestSet::File(path)) = &spec.test {
            Some(self.test_table(path, spec.label.as_deref().unwrap_or_default(), task)?)
        } else {
            None
        };
        let cohort =
            Arc::new(Cohort::new(self.table.clone(), test, spec.label.as_deref().unwrap_or_default(), spec)?);
        if run == Run::Asked {
            let mut cache = self.cache();
            (cache.cohort, cache.moments) = (Some(cohort.clone()), None);
        }
        Ok(cohort)
    }

    fn test_table(&self, path: &PathBuf, label: &str, task: &Task) -> Result<Arc<Table>> {
        // A word among a label's numbers must be seen as a class that training lacks, not as a gap.
        let free = self.table.column(label).ok().filter(|&at| self.table.columns[at].kind == Kind::Number);
        let columns = (0..self.table.columns.len()).filter(|&at| Some(at) != free);
        let precedent = ReadSchema::of(&self.table, columns, label);
        if let Some((.., table)) =
            self.cache().test.as_ref().filter(|test| test.0 == *path && test.1 == precedent)
        {
            return Ok(table.clone());
        }
        let table = Arc::new(table::read_further(
            &[Source::Path(path.clone())],
            &self.options,
            &precedent,
            self.memory / 4,
            task,
        )?);
        self.cache().test = Some((path.clone(), precedent, table.clone()));
        Ok(table)
    }

    fn moments(&self, dataset: &Dataset, run: Run, task: &Task) -> Result<Arc<FoldMoments>> {
        let is_current =
            |cache: &Cache| cache.cohort.as_ref().is_some_and(|cohort| Arc::ptr_eq(cohort, &dataset.cohort));
        let known = Some(self.cache()).filter(|cache| is_current(cache)).and_then(|cache| {
            let (places, moments) = cache.moments.as_ref()?;
            Some((
                dataset.keys.iter().map(|key| places.get(key).copied()).collect::<Option<Vec<_>>>()?,
                moments.clone(),
            ))
        });
        if let Some((features, moments)) = known {
            return Ok(if features.len() == moments.features() {
                moments
            } else {
                Arc::new(moments.subset(&features))
            });
        }

        let moments = Arc::new(FoldMoments::of(dataset, task)?);
        if let Some(feature) = moments.overflow() {
            let name = dataset.features.name(feature);
            refuse!(
                Data,
                "column '{name}' holds numbers too large to square; exclude it, or use --log or --rank on it"
            );
        }
        if let Some(mut cache) = Some(self.cache()).filter(|cache| run == Run::Asked && is_current(cache)) {
            cache.moments = Some((dataset.keys.iter().copied().zip(0..).collect(), moments.clone()));
        }
        Ok(moments)
    }

    fn settings(&self, spec: &Spec, dataset: &Dataset) -> Result<FitSettings> {
        let usage = |message: String| Err(Error::Usage(message.into()));
        let classes = dataset.assignment().classes;
        let needs_two = |option: String| {
            usage(format!("{option} needs two classes, not {classes}; choose with --positive or --classes"))
        };
        if classes > 2 && spec.metric.needs_two_classes() {
            return needs_two(format!("--metric {}", spec.metric));
        }
        if classes > 2 && spec.threshold.needs_two_classes() {
            return needs_two(format!("--threshold {}", spec.threshold));
        }
        if let Some(lambda) = spec.lambda.iter().find(|lambda| !(0.0..=1e9).contains(*lambda)) {
            return usage(format!("--lambda must be from 0 to 1e9, not {lambda}"));
        }
        let reduction = match (spec.pca, spec.select) {
            (Some(_), Some(_)) => return usage("--pca and --select cannot be combined; choose one".into()),
            (Some(0), None) => return usage("--pca needs at least one component".into()),
            (Some(components), None) => Reduction::Pca(components),
            (None, Some(select)) => Reduction::Select(select, dataset.features.columns.clone()),
            (None, None) => Reduction::None,
        };

        // The grid is always swept, so that a fixed λ can be seen among the others.
        let replaced = |value: &f64| spec.lambda.iter().any(|asked| (asked - value).abs() <= 1e-9 * value);
        let mut lambdas: Vec<f64> = grid()
            .into_iter()
            .filter(|value| !replaced(value))
            .chain(spec.lambda.iter().map(|asked| asked + 0.0))
            .collect();
        lambdas.sort_by(f64::total_cmp);
        lambdas.dedup();
        let candidates =
            lambdas.iter().map(|lambda| spec.lambda.is_empty() || spec.lambda.contains(lambda)).collect();
        self.check_memory(dataset, lambdas.len())?;
        let decision = Decision { rule: spec.threshold, metric: spec.metric, priors: spec.priors };
        Ok(FitSettings {
            lambdas,
            candidates,
            reduction,
            decision,
            score_memory: (self.memory / 4).min(SCORE_MEMORY as u64) as usize,
        })
    }

    /// A refusal now is better than an out-of-memory kill later.
    fn check_memory(&self, dataset: &Dataset, lambdas: usize) -> Result<()> {
        let (assignment, features) = (dataset.assignment(), dataset.features());
        let (folds, side) = (assignment.plan.folds, features.min(assignment.rows_used()));
        let (kept, working) = if FoldMoments::is_dual(features, side) { (2, 4) } else { (folds + 2, 8) };
        let fits =
            (1 + folds * (folds + 1) / 2) * lambdas * assignment.classes * (features + assignment.classes);
        let scores = if assignment.classes > 2 { 3 * score_bytes(assignment).1 } else { 0 };
        let needed = (8 * ((kept + working) * features * side + fits) + scores) as u64;
        if needed > self.memory {
            refuse!(
                Data,
                "{} features, {} rows and {} classes need about {} MB of matrices and scores, over the budget of {} MB; use fewer columns, classes or folds, or raise --memory",
                count(features),
                count(assignment.rows_used()),
                assignment.classes,
                count((needed >> 20) as usize + 1),
                count((self.memory >> 20) as usize)
            );
        }
        Ok(())
    }
}
