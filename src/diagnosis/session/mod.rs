//! One loaded table, and what can be kept from one spec to the next.

mod memory;
mod prepared;
mod settings;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use self::prepared::Prepared;
use super::fitted::Fitted;
use super::result::{Diagnosis, Preview, SweepRow};
use super::{first_answer, sweep, weights};
use crate::budget::Budget;
use crate::dataset::{
    Cohort, ColumnState, Dataset, FeatureKey, Role, code_columns, column_states, guess_label,
};
use crate::error::refuse;
use crate::expression::{Strictness, with_derived};
use crate::features::ColumnKind;
use crate::fisher::{FoldMoments, NestedFits};
use crate::matrix::RowSource;
use crate::setting::Setting;
use crate::spec::{Condition, Derived, Spec, TestSet};
use crate::table::{self, Kind, NaRule, ReadAs, ReadOptions, ReadSchema, Source, Table};
use crate::{Result, Task, probes};

/// A table that has been read, on which any number of specs can be tried.
#[derive(Debug)]
pub struct Session {
    table: Arc<Table>,
    options: ReadOptions,
    /// The label and the second table that it was read for.
    label: Option<String>,
    against: Option<PathBuf>,
    memory: u64,
    needs_probes: bool,
    cache: Mutex<Cache>,
}

#[derive(Debug, Default)]
struct Cache {
    view: Option<View>,
    test: Option<TestFile>,
    cohort: Option<Arc<Cohort>>,
    /// Of that cohort.
    moments: Option<KnownMoments>,
    last_sweep: Option<LastSweep>,
}

/// What the user's last fit made of λ, which stands in until the next has made its own choice.
#[derive(Debug, Clone)]
struct LastSweep {
    lambda: f64,
    rows: Vec<SweepRow>,
}

/// The table under these derived columns and missing codes.
#[derive(Debug)]
struct View {
    derive: Vec<Derived>,
    na: Vec<NaRule>,
    table: Arc<Table>,
}

#[derive(Debug)]
struct TestFile {
    path: PathBuf,
    schema: ReadSchema,
    table: Arc<Table>,
}

/// Any subset of these features needs no pass over the rows.
#[derive(Debug, Clone)]
struct KnownMoments {
    places: Arc<HashMap<FeatureKey, usize>>,
    moments: Arc<FoldMoments>,
}

impl Cache {
    fn is_for(&self, dataset: &Dataset) -> bool {
        self.cohort.as_ref().is_some_and(|cohort| Arc::ptr_eq(cohort, &dataset.cohort))
    }

    fn moments_for(&self, dataset: &Dataset) -> Option<KnownMoments> {
        self.moments.clone().filter(|_| self.is_for(dataset))
    }
}

impl KnownMoments {
    fn of(self, dataset: &Dataset) -> Option<Arc<FoldMoments>> {
        let stored: Vec<usize> =
            dataset.keys.iter().map(|key| self.places.get(key).copied()).collect::<Option<_>>()?;
        let is_whole = stored.iter().copied().eq(0..self.moments.stored_width());
        Some(if is_whole { self.moments } else { Arc::new(self.moments.narrowed_to(dataset, &stored)) })
    }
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
        spec.check()?;
        crate::linear::warm_up();
        let options = spec.read_options();
        let (label, against) = (spec.label.clone(), spec.against.clone());
        let table = match &against {
            Some(new) => table::read_pair(sources, new, &options, memory, task)?,
            None => table::read_for_label(sources, &options, label.as_deref(), memory, task, |table| {
                code_columns(table, spec)
            })?,
        };
        Ok(Self {
            table: Arc::new(table),
            options,
            label,
            against,
            memory,
            needs_probes: false,
            cache: Mutex::default(),
        })
    }

    /// For a caller to whom a fit is of no use without the probes. A budget that is too small for them is then
    /// refused before the fit, and not after it.
    pub fn needing_probes(self, needs_probes: bool) -> Self {
        Self { needs_probes, ..self }
    }

    /// The budget that is left for a later stage beside a fit.
    pub(super) fn budget_beside(fitted: &Fitted) -> Result<Budget> {
        Ok(memory::after_fit(&fitted.dataset, fitted.fits.settings.lambdas.len())?.afterwards)
    }

    /// A session on some rows of the table, which ascend.
    pub(super) fn of_rows(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            table: Arc::new(self.table.take(rows, self.memory / 8)?),
            options: self.options.clone(),
            label: self.label.clone(),
            against: self.against.clone(),
            memory: self.memory,
            needs_probes: false,
            cache: Mutex::default(),
        })
    }

    /// The table as it was read.
    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    /// The table as `spec` sees it: with its missing codes applied, and its derived columns at the end.
    pub fn view(&self, spec: &Spec) -> Result<Arc<Table>> {
        self.view_in(spec, Run::Asked)
    }

    fn view_in(&self, spec: &Spec, run: Run) -> Result<Arc<Table>> {
        let (derive, na) = (&spec.derive, &spec.reading.na);
        if let Some(view) = self.cache().view.as_ref().filter(|view| view.derive == *derive && view.na == *na)
        {
            return Ok(view.table.clone());
        }
        let table = with_derived(&self.table, derive, na, Strictness::Training)?;
        if run == Run::Asked {
            self.cache().view = Some(View { derive: derive.clone(), na: na.clone(), table: table.clone() });
        }
        Ok(table)
    }

    /// False when `spec` would have the table read another way, which takes a new session.
    pub fn is_read_as(&self, spec: &Spec) -> bool {
        if self.options != spec.read_options() || self.against != spec.against {
            return false;
        }
        let columns = &self.table.columns;
        let codes = (0..columns.len()).filter(|&at| columns[at].read_as == ReadAs::Codes);
        self.against.is_some() || (codes.eq(code_columns(&self.table, spec)) && !self.may_turn_for(spec))
    }

    /// A new label that is no column may name a row, for which the table would be turned.
    fn may_turn_for(&self, spec: &Spec) -> bool {
        let is_unknown = |label: &String| {
            self.table.column(label).is_err()
                && label.parse::<Condition>().is_err()
                && spec.derive.iter().all(|derived| derived.name() != label)
        };
        spec.label != self.label && spec.label.as_ref().is_some_and(is_unknown)
    }

    /// The first answer. `preview` gets the weights and the sweep before any row is scored, and after a change to a
    /// table of many features, rough weights before that.
    pub fn diagnose(&self, spec: &Spec, task: &Task, preview: &mut dyn FnMut(Preview)) -> Result<Diagnosis> {
        spec.check()?;
        let guessed = spec.label.is_none() && self.against.is_none();
        // The last column of two stacked tables tells which of them a row is from.
        let origin = self.against.as_ref().and(self.table.names().last()).map(String::from);
        let label = origin.or(spec.label.clone()).map_or_else(|| guess_label(&self.table), Ok)?;
        let spec = Spec { label: Some(label), ..spec.clone() };
        let mut importance = Vec::new();
        let prepared = self.prepare(&spec, Run::Asked, task)?;
        if let Some(rough) = self.rough_preview(&prepared)? {
            preview(rough);
        }
        let fitted = prepared.fit(spec.seed, task, &mut |dataset, fits| {
            importance = weights::importance(dataset, fits)?;
            let sweep = sweep::unscored(fits);
            self.cache().last_sweep = Some(LastSweep { lambda: fits.chosen_lambda(), rows: sweep.clone() });
            preview(weights::preview(dataset, fits, importance.clone(), sweep));
            Ok(())
        })?;
        Ok(first_answer::assemble(spec, guessed, importance, Arc::new(fitted)))
    }

    /// A fit whose work is kept for the trials that follow.
    pub(super) fn baseline(&self, spec: &Spec, task: &Task) -> Result<Fitted> {
        self.prepare(spec, Run::Asked, task)?.fit(spec.seed, task, &mut |_, _| Ok(()))
    }

    /// What another spec would give.
    pub(super) fn trial(&self, spec: &Spec, task: &Task) -> Result<Fitted> {
        self.prepare(spec, Run::Trial, task)?.fit(spec.seed, task, &mut |_, _| Ok(()))
    }

    /// After a change to a table of many features, weights at the λ that the last fit chose.
    fn rough_preview(
        &self,
        Prepared { dataset, settings, moments, .. }: &Prepared,
    ) -> Result<Option<Preview>> {
        let Some(last) = self.cache().last_sweep.clone() else { return Ok(None) };
        let is_same_grid = last.rows.iter().map(|row| &row.lambda).eq(&settings.lambdas);
        let sketch = || NestedFits::sketch(moments, dataset.assignment(), settings, last.lambda);
        let Some(fits) = is_same_grid.then(sketch).flatten() else { return Ok(None) };
        Ok(Some(weights::preview(dataset, &fits, weights::importance(dataset, &fits)?, last.rows)))
    }

    fn prepare(&self, spec: &Spec, run: Run, task: &Task) -> Result<Prepared> {
        let table = self.view_in(spec, run)?;
        let mut states = column_states(&table, spec)?;
        let cohort = self.cohort(table, &states, spec, run, task)?;
        // A new subject's name says nothing, but the words of its description may, and so may a set's season.
        if let Some(subjects) = cohort.held_out_subjects()
            && states[subjects.key.column].kind != ColumnKind::Words
            && !(subjects.are_matched && states[subjects.key.column].kind == ColumnKind::Date)
        {
            states[subjects.key.column].role = Role::Validation;
        }
        let dataset = Dataset::new(cohort, &states, task)?;
        let settings = settings::of(spec, &dataset)?;
        if self.needs_probes && run == Run::Asked {
            probes::check_room(&dataset, memory::after_fit(&dataset, settings.lambdas.len())?.afterwards)?;
        }
        let moments = self.moments(&dataset, run, task)?;
        Ok(Prepared { dataset, states, settings, moments })
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cohort(
        &self,
        table: Arc<Table>,
        states: &[ColumnState],
        spec: &Spec,
        run: Run,
        task: &Task,
    ) -> Result<Arc<Cohort>> {
        if let Some(cohort) = self.cache().cohort.clone().filter(|cohort| cohort.serves(spec)) {
            return Ok(cohort);
        }
        let label = spec.label.as_deref().unwrap_or_default();
        let test = match &spec.test {
            Some(TestSet::File(path)) => {
                let test = self.test_table(path, label, task)?;
                Some(with_derived(&test, &spec.derive, &spec.reading.na, Strictness::NewRows)?)
            }
            _ => None,
        };
        let cohort = Arc::new(Cohort::new(table, test, states, spec, self.memory)?);
        if run == Run::Asked {
            let mut cache = self.cache();
            (cache.cohort, cache.moments) = (Some(cohort.clone()), None);
        }
        Ok(cohort)
    }

    fn test_table(&self, path: &PathBuf, label: &str, task: &Task) -> Result<Arc<Table>> {
        // A word among a label's numbers must be seen as a class that training lacks, not as missing.
        let free = self.table.column(label).ok().filter(|&at| self.table.columns[at].kind == Kind::Number);
        let columns = (0..self.table.columns.len()).filter(|&at| Some(at) != free);
        let schema = ReadSchema::of(&self.table, columns, label);
        if let Some(test) =
            self.cache().test.as_ref().filter(|test| test.path == *path && test.schema == schema)
        {
            return Ok(test.table.clone());
        }
        let source = [Source::Path(path.clone())];
        let table = Arc::new(table::read_further(&source, &self.options, &schema, self.memory / 4, task)?);
        self.cache().test = Some(TestFile { path: path.clone(), schema, table: table.clone() });
        Ok(table)
    }

    fn moments(&self, dataset: &Dataset, run: Run, task: &Task) -> Result<Arc<FoldMoments>> {
        let known = self.cache().moments_for(dataset);
        if let Some(moments) = known.and_then(|known| known.of(dataset)) {
            return Ok(moments);
        }
        let moments = Arc::new(FoldMoments::of(dataset, task)?);
        if let Some(feature) = moments.overflow() {
            let name = dataset.features.name(feature);
            refuse!(
                Data,
                [
                    "column '{name}' holds numbers too large to square; exclude it, or use ",
                    Setting::Log,
                    " or ",
                    Setting::Rank,
                    " on it"
                ]
            );
        }
        let mut cache = self.cache();
        if run == Run::Asked && cache.is_for(dataset) {
            let places = Arc::new(dataset.keys.iter().copied().zip(0..).collect());
            cache.moments = Some(KnownMoments { places, moments: moments.clone() });
        }
        Ok(moments)
    }
}
