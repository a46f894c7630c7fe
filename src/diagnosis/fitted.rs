//! The fit behind a diagnosis, from which later stages, exports and screens take what they need.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::explored::ScoredRow;
use crate::dataset::{ColumnState, Dataset};
use crate::fisher::{
    Assessment, Axis, Discriminants, FitSettings, FoldMoments, LambdaIndex, NestedFits, NestedScores,
    Reduction, RidgePath,
};
use crate::matrix::{Assignment, EXACT_ROWS, RowSource, Sample, Split, consecutive, stratified_sample};
use crate::metrics::{Confusion, PairAucs};
use crate::spec::Priors;
use crate::table::Table;
use crate::{Result, Task};

/// Past [`EXACT_ROWS`], about this many cells go into the sample.
const SAMPLE_CELLS: usize = 120_000;
/// Fewer rows would leave an AUC uncertain in its second digit, and more would slow the later stages.
const LEAST_SAMPLE_ROWS: usize = 2000;
const MOST_SAMPLE_ROWS: usize = 10_000;
/// With many classes the sample grows, so that each keeps about a dozen rows in each fold.
const SAMPLE_ROWS_PER_CLASS: usize = 60;
/// The closeness to a class that the training rows lacked. It is finite, so that differences are too.
const UNREACHABLE: f64 = -1e300;

/// The fit behind a diagnosis, with its table and its held-out scores.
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
    pub fn over<'a>(folds: impl Iterator<Item = &'a Assessment> + Clone) -> Option<Self> {
        let auc = PairAucs::over_folds(folds.clone().map(|fold| fold.pair_aucs.iter().copied())).mean()?;
        let classes = folds.clone().next()?.confusion.0.len();
        let confusion = Confusion::sum(classes, folds.map(|fold| &fold.confusion));
        Some(Self { auc, balanced_accuracy: confusion.balanced_accuracy() })
    }
}

/// A held-out row of the sample.
pub(super) struct RowCloseness {
    /// Its position in the whole data.
    pub row: usize,
    pub class: usize,
    /// To each class.
    pub closeness: Vec<f64>,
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

    /// The table that was fitted.
    pub fn table(&self) -> &Arc<Table> {
        &self.dataset.cohort.table
    }

    /// The test file's table, if there is one.
    pub fn test_table(&self) -> Option<&Arc<Table>> {
        self.dataset.cohort.test_table.as_ref()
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
                .clamp(LEAST_SAMPLE_ROWS, MOST_SAMPLE_ROWS)
                .max(SAMPLE_ROWS_PER_CLASS * self.assignment().classes),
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

    /// The rows behind the view of one column.
    pub(super) fn viewed_rows(&self) -> &[usize] {
        self.viewed_rows.get_or_init(|| stratified_sample(self.assignment(), EXACT_ROWS, self.seed))
    }

    pub(super) fn sample_folds(&self) -> Result<Vec<SampleFold<'_>>> {
        let sample = self.sample()?;
        let counts = &sample.assignment.counts;
        let of_fold = |(rows, counts): (Range<usize>, &Vec<usize>)| SampleFold {
            x: sample.x.subrows(rows.start, rows.len()),
            first: rows.start,
            runs: consecutive(counts.iter().copied()).collect(),
        };
        Ok(consecutive(counts.iter().map(|counts| counts.iter().sum())).zip(counts).map(of_fold).collect())
    }

    /// How the sweep of `fits` does at one λ.
    pub(super) fn quick_figures(
        &self,
        fits: &NestedFits,
        lambda: LambdaIndex,
    ) -> Result<Option<QuickFigures>> {
        let folds = self.sample_folds()?;
        let of_split = |split: &Split| {
            Assessment::of(fits.path(split.train), lambda, folds[split.test].x, &folds[split.test].runs)
        };
        Ok(QuickFigures::over(fits.tuning.par_iter().map(of_split).collect::<Vec<_>>().iter()))
    }

    /// The sweep on all features as they are, without selection or PCA.
    pub(super) fn unreduced(&self, task: &Task) -> Result<Cow<'_, NestedFits>> {
        if self.fits.settings.reduction == Reduction::None {
            return Ok(Cow::Borrowed(&self.fits));
        }
        let settings = FitSettings { reduction: Reduction::None, ..self.fits.settings.clone() };
        NestedFits::outer(&self.moments, self.assignment(), &settings, task).map(Cow::Owned)
    }

    /// Each held-out row of the sample, under the fit that never saw it.
    pub(super) fn held_closeness(&self) -> Result<Vec<RowCloseness>> {
        let (sample, folds, mut rows) = (self.sample()?, self.sample_folds()?, Vec::new());
        for outer in &self.fits.nested {
            let (path, fold) = (self.fits.path(outer.split.train), &folds[outer.split.test]);
            let (closeness, priors) = (path.closeness(outer.lambda, fold.x), path.log_priors(Priors::Equal));
            for (at, own) in (fold.first..).zip(closeness.row_iter()) {
                rows.push(RowCloseness {
                    row: sample.rows[at],
                    class: usize::from(sample.assignment.class[at]),
                    closeness: own
                        .iter()
                        .zip(&priors)
                        .map(|(to, prior)| (to + prior).max(UNREACHABLE))
                        .collect(),
                });
            }
        }
        Ok(rows)
    }

    /// The nested held-out scores, in the order of the file.
    pub fn scored_rows(&self) -> impl Iterator<Item = ScoredRow<'_>> {
        self.scores.held_rows().map(|row| {
            let place = self.place(row);
            ScoredRow {
                line: place.line,
                file: place.file,
                row: place.row,
                own_row: self.dataset.cohort.locate(row).1,
                fold: usize::from(self.assignment().fold[row]),
                class: usize::from(self.assignment().class[row]),
                predicted: usize::from(self.scores.predicted[row]),
                score: self.scores.by_row[row],
            }
        })
    }

    /// The table's rows that are in use, each with its class.
    pub fn used_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.assignment().used().map(|(row, class, _)| (row, class));
        rows.filter(|&(row, _)| row < self.table().rows())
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
