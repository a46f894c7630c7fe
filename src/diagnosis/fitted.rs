//! The fit behind a diagnosis, from which later stages, exports and screens take what they need.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::explored::{ColumnView, ScoredRow};
use crate::dataset::{ColumnState, Dataset};
use crate::features::Level;
use crate::fisher::{
    Axis, Discriminants, FitSettings, FoldMoments, NestedFits, NestedScores, Reduction, RidgePath, assess,
    over_folds,
};
use crate::matrix::{Assignment, EXACT_ROWS, RowSource, Sample, Split, consecutive, stratified_sample};
use crate::metrics::{Confusion, Distribution};
use crate::spec::{Priors, Treatment};
use crate::table::{Kind, Table, numbers_at, texts_at};
use crate::{Result, Task};

/// Past [`EXACT_ROWS`], about this many cells go into the sample.
const SAMPLE_CELLS: usize = 120_000;
const LEVELS_SHOWN: usize = 20;

#[derive(Debug)]
pub struct Fitted {
    pub(super) dataset: Dataset,
    pub(super) states: Arc<[ColumnState]>,
    pub(super) moments: Arc<FoldMoments>,
    pub(super) fits: NestedFits,
    pub(super) scores: NestedScores,
    pub(super) discriminants: Discriminants,
    pub(super) seed: u64,
    sample: OnceLock<Sample>,

    viewed_rows: OnceLock<Vec<usize>>,
}

/// One fold's rows of the sample, in class order.
#[derive(Debug, Clone)]
pub(super) struct SampleFold<'a> {
    pub x: MatRef<'a, f64>,
    /// The position of its first row in the sample.
    pub first: usize,
    pub runs: Vec<Range<usize>>,
}

/// Out-of-fold figures on the sample, at the midpoint threshold.
#[derive(Debug, Clone, Copy)]
pub(super) struct QuickFigures {
    pub auc: f64,
    pub balanced_accuracy: f64,
}

impl QuickFigures {
    /// From each fold's pair areas and confusion.
    pub fn over(folds: Vec<(Vec<Option<f64>>, Confusion)>) -> Option<Self> {
        let (areas, confusion) = over_folds(folds.first()?.1.0.len(), folds);
        let auc = areas.mean()?;
        Some(Self { auc, balanced_accuracy: confusion.balanced_accuracy() })
    }
}

impl Fitted {
    pub(super) fn new(
        dataset: Dataset,
        states: Vec<ColumnState>,
        moments: Arc<FoldMoments>,
        fits: NestedFits,
        scores: NestedScores,
        seed: u64,
    ) -> Result<Self> {
        let discriminants = fits.final_path().discriminants(fits.chosen)?;
        let (sample, viewed_rows) = Default::default();
        Ok(Self {
            dataset,
            states: states.into(),
            moments,
            fits,
            scores,
            discriminants,
            seed,
            sample,
            viewed_rows,
        })
    }

    pub fn table(&self) -> &Arc<Table> {
        &self.dataset.cohort.table
    }

    pub(super) fn assignment(&self) -> &Assignment {
        self.dataset.assignment()
    }

    pub(super) fn path(&self) -> &RidgePath {
        self.fits.final_path()
    }

    /// The final fit's discriminants, the strongest first.
    pub(super) fn axes(&self) -> Vec<Axis> {
        self.discriminants
            .contrasts
            .iter()
            .map(|contrast| self.path().axis(self.fits.chosen, contrast))
            .collect()
    }

    /// Of a figure for every feature, those of the features that selection kept.
    pub(super) fn kept<T: Clone>(&self, by_feature: &[T]) -> Vec<T> {
        self.path().features.iter().map(|&feature| by_feature[feature].clone()).collect()
    }

    /// The encoded columns that selection kept.
    pub(super) fn kept_columns(&self) -> Vec<usize> {
        let mut columns: Vec<usize> =
            self.path().features.iter().map(|&feature| self.dataset.features.column_of(feature)).collect();
        columns.dedup();
        columns
    }

    pub(super) fn sample_size(&self) -> usize {
        match self.assignment().rows_used() {
            rows @ ..=EXACT_ROWS => rows,
            _ => (SAMPLE_CELLS / self.dataset.features())
                .clamp(2000, 10_000)
                .max(60 * self.assignment().classes),
        }
    }

    /// Every row, or a seeded sample when they are many.
    pub(super) fn sample(&self) -> Result<&Sample> {
        if let Some(sample) = self.sample.get() {
            return Ok(sample);
        }
        let sample = Sample::sorted(&self.dataset, self.sample_size(), self.seed)?;
        Ok(self.sample.get_or_init(|| sample))
    }

    pub(super) fn sample_folds(&self) -> Result<Vec<SampleFold<'_>>> {
        let sample = self.sample()?;
        let of_fold = |next: &mut usize, counts: &Vec<usize>| {
            let rows: usize = counts.iter().sum();
            let first = std::mem::replace(next, *next + rows);
            Some(SampleFold {
                x: sample.x.subrows(first, rows),
                first,
                runs: consecutive(counts.iter().copied()).collect(),
            })
        };
        Ok(sample.assignment.counts.iter().scan(0, of_fold).collect())
    }

    /// How the paths of `fits` do at one λ.
    pub(super) fn quick_figures(&self, fits: &NestedFits, at: usize) -> Result<Option<QuickFigures>> {
        let folds = self.sample_folds()?;
        let of_split = |split: &Split| {
            assess(fits.path(split.train), at, Priors::Equal, folds[split.test].x, &folds[split.test].runs)
        };
        Ok(QuickFigures::over(fits.tuning.par_iter().map(of_split).collect()))
    }

    /// The sweep on all features as they are, without selection or PCA.
    pub(super) fn unreduced(&self, task: &Task) -> Result<Cow<'_, NestedFits>> {
        if self.fits.settings.reduction == Reduction::None {
            return Ok(Cow::Borrowed(&self.fits));
        }
        let settings = FitSettings { reduction: Reduction::None, ..self.fits.settings.clone() };
        NestedFits::outer(&self.moments, self.assignment(), &settings, task).map(Cow::Owned)
    }

    /// For each held-out row of the sample, its position there and its closeness to each class.
    pub(super) fn held_closeness(&self) -> Result<Vec<(usize, Vec<f64>)>> {
        let folds = self.sample_folds()?;
        let of_split = |&crate::fisher::OuterFit { split, lambda: at }: &_| {
            let (path, fold) = (self.fits.path(split.train), &folds[split.test]);
            let (closeness, priors) = (path.closeness(at, fold.x), path.log_priors(Priors::Equal));
            let of_row = move |i: usize| {
                priors.iter().enumerate().map(|(k, prior)| (closeness[(i, k)] + prior).max(-1e300)).collect()
            };
            (0..fold.x.nrows()).map(move |i| (fold.first + i, of_row(i)))
        };
        Ok(self.fits.nested.iter().flat_map(of_split).collect())
    }

    /// A column's values by class, on at most 20,000 of the rows in use.
    pub fn column_view(&self, column: usize) -> Result<ColumnView> {
        let (cohort, assignment) = (&self.dataset.cohort, self.assignment());
        let rows = self.viewed_rows.get_or_init(|| stratified_sample(assignment, EXACT_ROWS, self.seed));
        let classes = rows.iter().map(|&row| usize::from(assignment.class[row]));
        if self.table().columns[column].kind == Kind::Number
            && self.states[column].treatment != Treatment::Categorical
        {
            let mut values = vec![Vec::new(); assignment.classes];
            for (class, value) in classes.zip(cohort.read_at(column, rows, f64::NAN, numbers_at)?) {
                values[class].push(value);
            }
            return Ok(ColumnView::Numbers(values.into_iter().map(Distribution::of).collect()));
        }
        let mut counts = HashMap::<String, Vec<usize>>::new();
        for (class, cell) in classes.zip(cohort.read_at(column, rows, String::new(), texts_at)?) {
            let level = if cell.is_empty() { Level::Missing.name().into() } else { cell };
            counts.entry(level).or_insert_with(|| vec![0; assignment.classes])[class] += 1;
        }
        let mut levels: Vec<_> = counts.into_iter().collect();
        levels
            .sort_by_cached_key(|level| (std::cmp::Reverse(level.1.iter().sum::<usize>()), level.0.clone()));
        levels.truncate(LEVELS_SHOWN);
        Ok(ColumnView::Levels(levels))
    }

    /// The nested held-out scores, in the order of the file.
    pub fn scored_rows(&self) -> impl Iterator<Item = ScoredRow<'_>> {
        self.scores.held_rows(self.assignment()).map(|(row, class, predicted)| {
            let RowPlace { line, file, row: own } = self.place(row);
            let (fold, score) = (usize::from(self.assignment().fold[row]), self.scores.by_row[row]);
            ScoredRow { line, file, row: own, fold, class, predicted, score }
        })
    }

    /// The table's rows that are in use, each with its class.
    pub fn used_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.assignment().used().map(|row| (row.0, row.1)).filter(|row| row.0 < self.table().rows())
    }

    /// Where a row came from.
    pub(super) fn place(&self, row: usize) -> RowPlace<'_> {
        let (table, at) = self.dataset.cohort.locate(row);
        let row = (row < self.table().rows()).then_some(row);
        let test_file = row.is_none().then_some(table.name.as_str());
        RowPlace { line: table.line(at), file: table.part(at).or(test_file), row }
    }
}

/// Where a row came from.
pub(super) struct RowPlace<'a> {
    pub line: usize,
    /// Its file, when there are several.
    pub file: Option<&'a str>,
    /// Its position among the table's data rows; `None` in a test file.
    pub row: Option<usize>,
}

/// Some columns of a matrix.
pub(super) fn pick_columns(x: MatRef<'_, f64>, columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(x.nrows(), columns.len(), |row, at| x[(row, columns[at])])
}
