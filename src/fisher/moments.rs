//! One pass over the rows: class counts, class means and the centred scatter of each fold.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::covariance::row_squares;
use crate::linear::{LowerTriangle, gram, product, vectorised};
use crate::matrix::{FoldBlock, RowSource, Versions, column_mut, scan, stripes};
use crate::{Result, Task};

/// Bytes of partial scatters that the stripes of a pass may hold.
const STRIPE_MEMORY: usize = 48 << 20;
/// Nor may they hold more than one number for this many cells of the data, or merging would rival the pass itself.
const CELLS_PER_PARTIAL_SUM: usize = 4;
/// Sums of squares and means beyond these would overflow once folds are merged.
const LARGEST_SQUARES: f64 = 1e300;
const LARGEST_MEAN: f64 = 1e145;
/// Features that are transposed at a time, so that they stay in cache.
const SLAB: usize = 64;

/// A fold's scatter S, whole or as its factor.
#[derive(Debug, Clone)]
pub(super) enum Scatter {
    Matrix(LowerTriangle),
    /// S = R·Rᵀ, with a column of R for each row of the table. Smaller when features outnumber rows.
    Residuals(Arc<Mat<f64>>),
}

impl Scatter {
    /// CᵀSC for each block C of `width` columns, over as many features as C has rows.
    pub fn quadratic(&self, blocks: MatRef<'_, f64>, width: usize) -> Vec<Mat<f64>> {
        match self {
            Self::Matrix(matrix) => matrix.quadratic(blocks, width),
            Self::Residuals(rows) => {
                let projected = product(rows.get(..blocks.nrows(), ..).transpose(), blocks);
                (0..blocks.ncols())
                    .step_by(width)
                    .map(|first| gram(projected.subcols(first, width)))
                    .collect()
            }
        }
    }

    fn diagonal(&self) -> Vec<f64> {
        match self {
            Self::Matrix(matrix) => matrix.diagonal(),
            Self::Residuals(rows) => row_squares(rows.as_ref().as_ref()),
        }
    }

    fn subset(&self, features: &[usize]) -> Self {
        match self {
            Self::Residuals(rows) => Self::Residuals(pick_rows(rows, features).into()),
            Self::Matrix(matrix) => Self::Matrix(matrix.subset(features)),
        }
    }
}

pub(super) fn pick_rows(matrix: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
}

#[derive(Debug, Clone)]
pub(super) struct Moments {
    pub counts: Vec<usize>,
    /// Features by classes.
    pub means: Mat<f64>,
    /// About the class means, pooled. Residuals are in class order.
    pub scatter: Scatter,
    pub diagonal: Vec<f64>,
}

/// The moments of every training fold. Any training set is a merge of them.
#[derive(Debug, Clone)]
pub struct FoldMoments {
    /// They hold the features, and after those the versions of any learned scores.
    pub(super) folds: Vec<Moments>,
    features: usize,
    pub(super) versions: Versions,
}

impl FoldMoments {
    pub fn of(rows: &dyn RowSource, task: &Task) -> Result<Self> {
        let assignment = rows.assignment();
        let folds = if Self::is_dual(
            rows.stored_width(),
            assignment.class_counts(assignment.training()).iter().sum(),
        ) {
            let folds = (0..assignment.plan.folds).into_par_iter();
            folds.map(|fold| residuals(rows, fold, task)).collect::<Result<_>>()?
        } else {
            scatters(rows, task)?
        };
        Ok(Self { folds, features: rows.features(), versions: rows.versions().clone() })
    }

    /// Whether the moments are kept as rows and not as a matrix.
    pub fn is_dual(features: usize, rows: usize) -> bool {
        features > rows
    }

    pub fn features(&self) -> usize {
        self.features
    }

    /// The features and the versions of the learned ones.
    pub fn stored_width(&self) -> usize {
        self.folds[0].means.nrows()
    }

    /// The moments to train on while `test_fold` is held out. Without this, learned scores would leak its labels.
    pub fn for_test_fold(&self, test_fold: usize) -> Cow<'_, Self> {
        match self.versions.columns(test_fold) {
            Some(columns) => Cow::Owned(self.subset(&columns)),
            None => Cow::Borrowed(self),
        }
    }

    /// The moments of `rows`, each of whose stored columns is one of these.
    pub fn narrowed_to(&self, rows: &dyn RowSource, stored: &[usize]) -> Self {
        Self { features: rows.features(), versions: rows.versions().clone(), ..self.subset(stored) }
    }

    /// Some stored columns as plain features, without versions.
    pub fn subset(&self, features: &[usize]) -> Self {
        let narrowed = self.folds.par_iter().map(|fold| Moments {
            counts: fold.counts.clone(),
            means: pick_rows(&fold.means, features),
            scatter: fold.scatter.subset(features),
            diagonal: features.iter().map(|&feature| fold.diagonal[feature]).collect(),
        });
        Self { folds: narrowed.collect(), features: features.len(), versions: Versions::default() }
    }

    /// A feature whose values are too large to square.
    pub fn overflow(&self) -> Option<usize> {
        let too_large = |fold: &Moments, j: usize| {
            !(fold.diagonal[j] < LARGEST_SQUARES && fold.means.row(j).iter().all(|m| m.abs() < LARGEST_MEAN))
        };
        (0..self.features()).find(|&feature| self.folds.iter().any(|fold| too_large(fold, feature)))
    }
}

/// Counts and means so far, with the lower triangle of the scatter.
struct RunningMoments {
    counts: Vec<usize>,
    means: Mat<f64>,
    lower: LowerTriangle,
}

impl RunningMoments {
    fn new(features: usize, classes: usize, side: usize) -> Self {
        Self {
            counts: vec![0; classes],
            means: Mat::zeros(features, classes),
            lower: LowerTriangle::zeros(side),
        }
    }

    /// Takes the block into the means and centres it in place, so that its Gram matrix is what the scatter gains.
    ///
    /// Merging b rows into a rows adds S_b + ab/(a + b)·δδᵀ, with δ the difference of their means. Centring the
    /// new rows √(a/(a + b))·δ short of their own mean folds that second term into the first.
    fn centre(&mut self, block: &mut FoldBlock<'_>) {
        let weights = |(run, &before): (&Range<usize>, &usize)| {
            let share = run.len() as f64 / (before + run.len()) as f64;
            (share, (1.0 - share).sqrt())
        };
        let weights: Vec<(f64, f64)> = block.runs.iter().zip(&self.counts).map(weights).collect();
        vectorised(
            #[inline(always)]
            || {
                for feature in 0..block.x.ncols() {
                    let column = column_mut(&mut block.x, feature);
                    for (class, run) in block.runs.iter().enumerate().filter(|(_, run)| !run.is_empty()) {
                        let (values, (share, shortfall)) = (&mut column[run.clone()], weights[class]);
                        let mean = mean(values);
                        let shift = mean - self.means[(feature, class)];
                        self.means[(feature, class)] += share * shift;
                        let centre = mean - shortfall * shift;
                        values.iter_mut().for_each(|value| *value -= centre);
                    }
                }
            },
        );
        self.counts.iter_mut().zip(&block.runs).for_each(|(count, run)| *count += run.len());
    }

    fn merge(mut self, other: Self) -> Self {
        let mut shifts = Mat::zeros(self.counts.len(), self.means.nrows());
        for (class, &added) in other.counts.iter().enumerate().filter(|&(_, &added)| added > 0) {
            let share = added as f64 / (self.counts[class] + added) as f64;
            let weight = (self.counts[class] as f64 * share).sqrt();
            for feature in 0..self.means.nrows() {
                let shift = other.means[(feature, class)] - self.means[(feature, class)];
                self.means[(feature, class)] += share * shift;
                shifts[(class, feature)] = weight * shift;
            }
            self.counts[class] += added;
        }
        self.lower.add(&other.lower);
        self.lower.add_gram(shifts.as_ref());
        self
    }

    /// With `residuals` in the dual form; otherwise the scatter is the one that was summed.
    fn finish(self, residuals: Option<Mat<f64>>) -> Moments {
        let scatter = residuals.map_or(Scatter::Matrix(self.lower), |rows| Scatter::Residuals(rows.into()));
        Moments { counts: self.counts, means: self.means, diagonal: scatter.diagonal(), scatter }
    }
}

/// Summed about the first value, so that the mean of a constant is exact and its scatter is 0.
#[inline(always)]
fn mean(values: &[f64]) -> f64 {
    let (first, (batches, rest)) = (values[0], values.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for batch in batches {
        lanes.iter_mut().zip(batch).for_each(|(lane, value)| *lane += value - first);
    }
    let total = lanes.iter().sum::<f64>() + rest.iter().map(|value| value - first).sum::<f64>();
    first + total / values.len() as f64
}

/// Stripes depend on the shape of the data alone and merge in order, so threads change nothing.
fn scatters(rows: &dyn RowSource, task: &Task) -> Result<Vec<Moments>> {
    let (assignment, features) = (rows.assignment(), rows.stored_width());
    let folds = assignment.plan.folds;
    // A block has several rows for each feature, or adding to the scatter would cost more than the product.
    let block_rows = (4 * features).clamp(1024, 4096);
    let cells = LowerTriangle::cells(features) + features * assignment.classes;
    let rows_bytes = size_of::<f64>() * assignment.class.len() * features;
    let affordable =
        STRIPE_MEMORY.min(rows_bytes / CELLS_PER_PARTIAL_SUM) / (size_of::<f64>() * folds * cells).max(1);
    let stripes = stripes(assignment.class.len(), block_rows, 1 << affordable.clamp(1, 32).ilog2());
    // With few stripes the folds are shared out too, though each then skims the same rows.
    let together = if stripes.len() < 4 && features > 64 { 1 } else { folds };
    let jobs: Vec<_> = stripes
        .iter()
        .flat_map(|stripe| (0..folds).step_by(together).map(move |first| (stripe, first)))
        .collect();

    let sums = jobs.par_iter().with_max_len(1).map(|&(stripe, first)| {
        let mut sums: Vec<_> =
            (0..together).map(|_| RunningMoments::new(features, assignment.classes, features)).collect();
        scan(rows, stripe.clone(), block_rows, first..first + together, task, |mut block| {
            let sum = &mut sums[block.fold - first];
            sum.centre(&mut block);
            sum.lower.add_gram(block.x.as_ref());
        })?;
        Ok(sums)
    });
    let mut by_fold: Vec<Vec<RunningMoments>> = (0..folds).map(|_| Vec::new()).collect();
    for (at, sum) in sums.collect::<Result<Vec<_>>>()?.into_iter().flatten().enumerate() {
        by_fold[at % folds].push(sum);
    }
    Ok(by_fold
        .into_par_iter()
        .filter_map(|sums| Some(sums.into_iter().reduce(RunningMoments::merge)?.finish(None)))
        .collect())
}

fn residuals(rows: &dyn RowSource, fold: usize, task: &Task) -> Result<Moments> {
    let (assignment, features) = (rows.assignment(), rows.stored_width());
    let (mut sum, mut residuals) =
        (RunningMoments::new(features, assignment.classes, 0), Mat::zeros(features, 0));
    scan(rows, 0..assignment.class.len(), assignment.class.len(), fold..fold + 1, task, |mut block| {
        sum.centre(&mut block);
        residuals = Mat::zeros(features, block.x.nrows());
        for first in (0..features).step_by(SLAB) {
            let slab = first..features.min(first + SLAB);
            residuals.get_mut(slab.clone(), ..).copy_from(block.x.as_ref().get(.., slab).transpose());
        }
    })?;
    Ok(sum.finish(Some(residuals)))
}
