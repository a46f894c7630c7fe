//! Every score that a fold needs, in one matrix product for each block of rows.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::closeness::Closeness;
use super::inner::Variant;
use super::nested::{NestedFits, OuterFit};
use super::path::RidgePath;
use super::settings::LambdaIndex;
use super::single::SingleWeights;
use crate::linear::{add_product, vectorised};
use crate::matrix::{FoldBlock, FoldSet, RowSource, scan, stripes};
use crate::{Result, Task};

/// Cells in a block of rows, which should stay in cache while it is scored.
const BLOCK_CELLS: usize = 1 << 19;
/// A block has this many rows if they fit, or with many classes, enough for runs of this length in each class.
const BLOCK_ROWS: usize = 1024;
const ROWS_PER_RUN: usize = 32;
/// Each stripe has tallies of its own, so more than this would cost more memory than they save time.
const MOST_STRIPES: usize = 16;

/// One training set's fit at one λ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FitKey {
    pub train: FoldSet,
    pub variant: Variant,
    pub lambda: LambdaIndex,
}

impl FitKey {
    /// The final fit or one of the sweep's.
    pub fn swept(fits: &NestedFits, train: FoldSet, lambda: LambdaIndex) -> Self {
        Self { train, variant: fits.variant(train), lambda }
    }

    /// A held-out fit, or one of its inner fits.
    pub fn within(outer: &OuterFit, train: FoldSet) -> Self {
        Self { train, variant: outer.variant, lambda: outer.lambda }
    }

    /// The fit that gives a fold its held-out scores.
    pub fn held_out(fits: &NestedFits, fold: usize) -> Option<Self> {
        let outer = fits.nested.iter().find(|outer| outer.split.test == fold)?;
        Some(Self::within(outer, outer.split.train))
    }

    pub fn final_fit(fits: &NestedFits) -> Self {
        Self::swept(fits, fits.training, fits.chosen)
    }

    /// The final fit, if the fold trains it.
    pub fn trained_on(fits: &NestedFits, fold: usize) -> Option<Self> {
        fits.training.contains(fold).then(|| Self::final_fit(fits))
    }
}

/// Rows by the columns of every fit.
pub(super) struct BlockScores {
    /// The sweep's, where single precision is enough for them. Otherwise it has no columns.
    single: Mat<f32>,
    /// Those of all other fits, and so of every fit of two classes.
    pub double: Mat<f64>,
}

/// The fits that score one fold, side by side. Two classes get their score, and more their closeness.
pub(super) struct Scorer<'a> {
    /// A fit's position here is its *slot*.
    pub keys: Vec<FitKey>,
    pub paths: Vec<&'a RidgePath>,
    /// The columns that each fit has: one fewer than the classes.
    width: usize,
    /// The sweep's weights, which lie side by side already.
    swept: MatRef<'a, f64>,
    /// The same in single precision, where that is enough.
    single: Option<SingleWeights>,
    /// A copy of the other fits' weights, each on the stored columns that it was trained on.
    others: Mat<f64>,
}

impl<'a> Scorer<'a> {
    /// The sweep's fits at `lambdas`, if the sweep tests this fold, and then `others`.
    pub fn new(
        fits: &'a NestedFits,
        rows: &dyn RowSource,
        fold: usize,
        lambdas: Range<usize>,
        others: impl IntoIterator<Item = FitKey>,
    ) -> Self {
        let width = fits.final_path().classes() - 1;
        let tested = fits.tuning.iter().find(|split| split.test == fold);
        let (train, lambdas) = tested.map_or((fits.training, 0..0), |split| (split.train, lambdas));
        let swept = fits.path(train).weights.subcols(lambdas.start * width, lambdas.len() * width);
        let mut keys: Vec<_> =
            lambdas.clone().map(|at| FitKey::swept(fits, train, LambdaIndex(at))).collect();
        let single = SingleWeights::where_enough(swept, fits.path(train), rows.assignment());
        // The other fits are always scored in full precision.
        let first_exact = if single.is_some() { keys.len() } else { 0 };
        for key in others {
            if !keys[first_exact..].contains(&key) {
                keys.push(key);
            }
        }

        let paths: Vec<_> = keys.iter().map(|key| fits.variant_path(key.variant, key.train)).collect();
        let (features, versions) = (swept.nrows(), rows.versions());
        let mut others = Mat::zeros(versions.stored_width(features), (keys.len() - lambdas.len()) * width);
        for (slot, (key, path)) in keys.iter().zip(&paths).skip(lambdas.len()).enumerate() {
            let (weights, _) = path.linear(key.lambda);
            let columns = key.variant.version.and_then(|test_fold| versions.columns(test_fold));
            for (feature, row) in weights.row_iter().enumerate() {
                let stored = columns.as_ref().map_or(feature, |columns| columns[feature]);
                others.get_mut(stored, slot * width..(slot + 1) * width).copy_from(row);
            }
        }
        Self { keys, paths, width, swept, single, others }
    }

    /// Of a fit that is also the sweep's, the slot in full precision.
    pub fn slot(&self, key: FitKey) -> Option<usize> {
        self.keys.iter().rposition(|&own| own == key)
    }

    /// `x` has the stored width.
    pub fn scores(&self, x: MatRef<'_, f64>) -> BlockScores {
        let offsets = self.paths.iter().zip(&self.keys).flat_map(|(path, key)| path.linear(key.lambda).1);
        let offsets: Vec<f64> = offsets.copied().collect();
        // In the test fold itself, its version of a learned score equals the feature.
        let features = x.get(.., ..self.swept.nrows());
        let single = self.single.as_ref().map_or(Mat::new(), |single| single.scores(features, &offsets));
        let (offsets, left_of_sweep) = (&offsets[single.ncols()..], self.swept.get(.., single.ncols()..));
        let mut scores = Mat::from_fn(x.nrows(), offsets.len(), |_, column| offsets[column]);
        let (swept, others) = scores.split_at_col_mut(left_of_sweep.ncols());
        add_product(swept, features, left_of_sweep, 1.0);
        add_product(others, x, self.others.as_ref(), 1.0);
        if self.width == 1 {
            vectorised(
                #[inline(always)]
                || {
                    for (slot, (path, key)) in self.paths.iter().zip(&self.keys).enumerate() {
                        let scale = path.score_scale(key.lambda, 0, 1);
                        scores.col_as_slice_mut(slot).iter_mut().for_each(|score| *score *= scale);
                    }
                },
            );
        }
        BlockScores { single, double: scores }
    }

    /// One fit's columns of what [`Scorer::scores`] gave.
    #[inline(always)]
    pub fn of_slot<'b>(&self, scores: &'b BlockScores, slot: usize) -> Closeness<'b> {
        match (slot * self.width).checked_sub(scores.single.ncols()) {
            Some(first) => Closeness::Double(scores.double.subcols(first, self.width)),
            None => Closeness::Single(scores.single.subcols(slot * self.width, self.width)),
        }
    }

    /// Appends a pair's score under one fit, for some rows of what [`Scorer::scores`] gave.
    #[inline(always)]
    pub fn pair_scores(
        &self,
        scores: &BlockScores,
        slot: usize,
        (a, b): (usize, usize),
        rows: Range<usize>,
        out: &mut Vec<f64>,
    ) {
        let scale =
            if self.width == 1 { 1.0 } else { self.paths[slot].score_scale(self.keys[slot].lambda, a, b) };
        self.of_slot(scores, slot).pair_scores((a, b), rows, scale, out);
    }
}

/// A thread's share of a pass over the rows.
pub(super) struct Stripe {
    pub rows: Range<usize>,
    folds: Range<usize>,
    block: usize,
}

impl Stripe {
    pub fn all(rows: &dyn RowSource) -> Vec<Self> {
        Self::of_folds(rows, 0..rows.assignment().counts.len())
    }

    /// What a scoring pass gathers does not depend on how it is shared out, so there is a stripe to a thread.
    pub fn of_folds(rows: &dyn RowSource, folds: Range<usize>) -> Vec<Self> {
        let (assignment, count) = (rows.assignment(), rayon::current_num_threads().min(MOST_STRIPES));
        let wanted = (ROWS_PER_RUN * assignment.classes * folds.len()).max(BLOCK_ROWS);
        let wanted = if assignment.classes == 2 { BLOCK_ROWS } else { wanted };
        let scored = (BLOCK_CELLS / rows.stored_width().max(1)).clamp(32, wanted);
        // A block also spans the rows of the other folds, which are not read.
        let spanned = scored * assignment.counts.len() / folds.len();
        let block = spanned.min(assignment.class.len().div_ceil(count)).max(1);
        let stripes = stripes(assignment.class.len(), block, count).into_iter();
        stripes.map(|rows| Self { rows, folds: folds.clone(), block }).collect()
    }

    /// Each stripe's own slice of an array that has an entry for every row.
    pub fn share<'a, T: Send>(
        stripes: &[Self],
        mut by_row: &'a mut [T],
    ) -> impl IndexedParallelIterator<Item = &'a mut [T]> + use<'a, T> {
        let slices: Vec<_> =
            stripes.iter().filter_map(|stripe| by_row.split_off_mut(..stripe.rows.len())).collect();
        slices.into_par_iter()
    }

    /// Visits each fold's rows, block by block, with what the fold's scorer makes of them.
    pub fn score(
        &self,
        rows: &dyn RowSource,
        scorers: &[Scorer<'_>],
        task: &Task,
        mut visit: impl FnMut(&FoldBlock<'_>, BlockScores),
    ) -> Result<()> {
        scan(rows, self.rows.clone(), self.block, self.folds.clone(), task, |block| {
            visit(&block, scorers[block.fold].scores(block.x.as_ref()));
        })
    }
}
