//! The fit behind a diagnosis, from which later stages, exports and screens take what they need.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatRef};

use crate::budget::make_room_for;
use crate::dataset::{ColumnState, Dataset};
use crate::fisher::{
    Axis, Discriminants, FitSettings, FoldMoments, LambdaIndex, NestedFits, NestedScores, OuterFit,
    QuickFigures, Reduction, RidgePath, TestedFit,
};
use crate::matrix::{Assignment, EXACT_ROWS, RowSource, Sample, consecutive, stratified_sample};
use crate::metrics::{Calibration, FoldAuc};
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

/// The rows that the later stages look at.
pub(super) fn sample_size(assignment: &Assignment, features: usize) -> usize {
    match assignment.rows_used() {
        rows @ ..=EXACT_ROWS => rows,
        _ => (SAMPLE_CELLS / features)
            .clamp(LEAST_SAMPLE_ROWS, MOST_SAMPLE_ROWS)
            .max(SAMPLE_ROWS_PER_CLASS * assignment.classes),
    }
}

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
    pub(super) calibration: OnceLock<Calibration>,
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

impl SampleFold<'_> {
    pub fn testing<'a>(&'a self, path: &'a RidgePath, lambda: LambdaIndex) -> TestedFit<'a> {
        TestedFit { path, lambda, x: self.x, runs: &self.runs }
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
        let (calibration, sample, viewed_rows) = Default::default();
        Ok(Self {
            dataset,
            states: states.into(),
            moments,
            fits,
            scores,
            discriminants,
            seed,
            calibration,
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

    /// Of a weight for every feature, those of the columns that selection kept whole or in part.
    pub(super) fn of_kept_columns(&self, weights: &[f64]) -> Vec<f64> {
        let features =
            self.kept_columns().into_iter().flat_map(|column| self.dataset.features.columns[column].clone());
        features.map(|feature| weights[feature]).collect()
    }

    pub(super) fn sample_size(&self) -> usize {
        sample_size(self.assignment(), self.dataset.features())
    }

    /// Every row, or a seeded sample when they are many.
    pub(super) fn sample(&self) -> Result<&Sample> {
        if let Some(sample) = self.sample.get() {
            return Ok(sample);
        }
        make_room_for(size_of::<f64>() * self.sample_size() * self.dataset.features());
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

    /// How the fits of the held-out splits do on the sample, each at the λ that `lambda_of` gives it.
    pub(super) fn quick_figures(
        &self,
        fits: &NestedFits,
        lambda_of: impl Fn(&OuterFit) -> LambdaIndex,
    ) -> Result<Option<QuickFigures>> {
        let folds = self.sample_folds()?;
        let tested = |outer: &OuterFit| {
            folds[outer.split.test].testing(fits.path(outer.split.train), lambda_of(outer))
        };
        Ok(self.figures_of(&self.fits.nested.iter().map(tested).collect::<Vec<_>>()))
    }

    pub(super) fn figures_of(&self, folds: &[TestedFit<'_>]) -> Option<QuickFigures> {
        QuickFigures::of(folds, FoldAuc::of(self.assignment()))
    }

    /// What a sample adds to or takes from the held-out AUC. Taking it off a figure of the sample makes that
    /// comparable with the headline, and more precise too.
    pub(super) fn sampling_error(&self) -> Result<f64> {
        let Some(held_out) = &self.scores.held_out else { return Ok(0.0) };
        if self.sample()?.is_whole {
            return Ok(0.0);
        }
        Ok(self.quick_figures(&self.fits, |outer| outer.lambda)?.map_or(0.0, |own| own.auc - held_out.auc))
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

    /// The table's rows that are in use, each with its class.
    pub fn used_rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = self.assignment().used().map(|(row, class, _)| (row, class));
        rows.filter(|&(row, _)| row < self.table().rows())
    }

    /// The table that holds a scored row, which may be the test file's, and the row's position in it.
    pub fn locate(&self, index: usize) -> (&Table, usize) {
        self.dataset.cohort.locate(index)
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
