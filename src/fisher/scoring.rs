//! The second pass over the rows: every score that a fold needs, in one matrix product per block.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::path::RidgePath;
use super::solved::NestedFits;
use super::{many_classes, two_classes};
use crate::error::refuse;
use crate::linear::{vectorised, write_product};
use crate::matrix::{
    Assignment, Class, FoldBlock, FoldSet, NO_CLASS, RowSource, column, count_rows, scan, stripes,
};
use crate::metrics::{Confusion, HeldOut, PairAucs, Ranking};
use crate::spec::ThresholdRule;
use crate::{Result, Task};

#[derive(Debug, Clone, Default)]
pub struct NestedScores {
    /// At each λ; empty without a split.
    pub sweep: Vec<SweepScore>,
    /// The final fit's, for two classes.
    pub threshold: Option<f64>,
    pub training_confusion: Confusion,
    /// For two classes.
    pub training_ranking: Ranking,
    pub held_out: Option<HeldOut>,
    pub pair_aucs: PairAucs,
    /// By row, nested. For two classes the score; for more, the true class's lead over the best other.
    pub by_row: Vec<f64>,
    /// By row, nested; [`NO_CLASS`] for a row that was never held out.
    pub predicted: Vec<Class>,
    /// For two classes, each rule's final threshold and its nested confusion.
    pub rules: Vec<RuleOutcome>,
}

/// What one rule for the threshold gives.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct RuleOutcome {
    pub rule: ThresholdRule,
    pub threshold: f64,
    /// Nested, like the held-out figures.
    pub confusion: Confusion,
}

/// Out of fold at one λ.
#[derive(Debug, Clone, Default)]
pub struct SweepScore {
    pub auc: Option<f64>,
    /// For two classes, the best cut by the metric.
    pub threshold: Option<f64>,
    pub confusion: Confusion,
    /// For two classes, all folds' scores.
    pub ranking: Ranking,
}

impl NestedScores {
    pub fn of(rows: &dyn RowSource, solved: &NestedFits, task: &Task) -> Result<Self> {
        let assignment = rows.assignment();
        let length = assignment.class.len();
        let blank = Self { by_row: vec![0.0; length], predicted: vec![NO_CLASS; length], ..Self::default() };
        let score = if assignment.classes == 2 { two_classes::score } else { many_classes::score };
        let scored = score(rows, solved, blank, task)?;
        if assignment.plan.test_set && scored.held_out.is_none() {
            refuse!(
                Data,
                "the test rows hold fewer than two of the classes, so they cannot show a separation"
            );
        }
        Ok(scored)
    }

    /// Each held-out row with its true and predicted class.
    pub fn held_rows<'a>(
        &'a self,
        assignment: &'a Assignment,
    ) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
        let rows =
            assignment.class.iter().zip(&self.predicted).enumerate().filter(|(_, row)| *row.1 != NO_CLASS);
        rows.map(|(row, (&class, &predicted))| (row, usize::from(class), usize::from(predicted)))
    }

    pub(super) fn hold_out(
        &mut self,
        assignment: &Assignment,
        areas: PairAucs,
        average_precision: Option<f64>,
    ) {
        let (classes, predicted) = (assignment.classes, &self.predicted);
        let cell = |row: usize| match predicted[row] {
            NO_CLASS => usize::MAX,
            predicted => usize::from(assignment.class[row]) * classes + usize::from(predicted),
        };
        let confusion = Confusion(
            count_rows(predicted.len(), classes * classes, cell).chunks(classes).map(Vec::from).collect(),
        );
        self.held_out = areas
            .mean()
            .map(|auc| HeldOut::new(auc, average_precision, confusion, assignment.independent.as_deref()));
        self.pair_aucs = areas;
    }
}

/// A training set at one λ.
pub(super) type FitKey = (FoldSet, usize);

/// The models that score one fold, side by side. Two classes get their score, and more their closeness.
pub(super) struct Scorer<'a> {
    pub models: Vec<FitKey>,
    paths: Vec<&'a RidgePath>,
    /// The sweep's weights, which lie side by side already, and a copy of the others'.
    swept: MatRef<'a, f64>,
    others: Mat<f64>,
    /// For each column, an offset and then a scale.
    finish: Vec<[f64; 2]>,
}

impl<'a> Scorer<'a> {
    /// The sweep's models at `lambdas`, if the sweep tests this fold, and then `others`.
    pub fn new(
        solved: &'a NestedFits,
        fold: usize,
        lambdas: Range<usize>,
        others: impl Iterator<Item = FitKey>,
    ) -> Self {
        let width = solved.final_path().classes() - 1;
        let tested = solved.tuning.iter().find(|split| split.test == fold);
        let (set, lambdas) = tested.map_or((solved.training, 0..0), |split| (split.train, lambdas));
        let swept = solved.path(set).weights.subcols(lambdas.start * width, lambdas.len() * width);
        let mut models: Vec<FitKey> = lambdas.clone().map(|at| (set, at)).collect();
        others.for_each(|model| models.extend((!models.contains(&model)).then_some(model)));

        let mut others = Mat::zeros(swept.nrows(), (models.len() - lambdas.len()) * width);
        for (slot, &(set, at)) in models[lambdas.len()..].iter().enumerate() {
            others.subcols_mut(slot * width, width).copy_from(solved.path(set).linear(at).0);
        }
        let finish = models.iter().flat_map(|&(set, at)| {
            let path: &RidgePath = solved.path(set);
            let scale = if width == 1 { path.score_scale(at, 0, 1) } else { 1.0 };
            path.linear(at).1.iter().map(move |&offset| [offset, scale])
        });
        let paths = models.iter().map(|model| solved.path(model.0)).collect();
        Self { finish: finish.collect(), paths, models, swept, others }
    }

    pub fn slot(&self, model: FitKey) -> Option<usize> {
        self.models.iter().position(|&own| own == model)
    }

    /// Appends a pair's score under one model, for some rows of what [`Scorer::scores`] gave.
    #[inline(always)]
    pub fn pair_scores(
        &self,
        scores: &Mat<f64>,
        slot: usize,
        (a, b): (usize, usize),
        rows: Range<usize>,
        out: &mut Vec<f64>,
    ) {
        let (path, width) = (self.paths[slot], self.paths[slot].classes() - 1);
        let scale = if width == 1 { 1.0 } else { path.score_scale(self.models[slot].1, a, b) };
        extend_with_gaps(out, scores.subcols(slot * width, width), (a, b), rows, scale);
    }

    pub fn scores(&self, x: MatRef<'_, f64>) -> Mat<f64> {
        let mut scores = Mat::zeros(x.nrows(), self.finish.len());
        let (swept, others) = scores.split_at_col_mut(self.swept.ncols());
        write_product(swept, x, self.swept);
        write_product(others, x, self.others.as_ref());
        vectorised(
            #[inline(always)]
            || {
                for (column, &[offset, scale]) in self.finish.iter().enumerate() {
                    scores
                        .col_as_slice_mut(column)
                        .iter_mut()
                        .for_each(|score| *score = (*score + offset) * scale);
                }
            },
        );
        scores
    }
}

/// Appends scale × (closeness to b − closeness to a), from a column for each class but the first.
#[inline(always)]
pub(super) fn extend_with_gaps(
    out: &mut Vec<f64>,
    closeness: MatRef<'_, f64>,
    (a, b): (usize, usize),
    rows: Range<usize>,
    scale: f64,
) {
    let to = |class: usize| &column(closeness, class - 1)[rows.clone()];
    match a {
        0 => out.extend(to(b).iter().map(|to_b| to_b * scale)),
        _ => out.extend(to(b).iter().zip(to(a)).map(|(to_b, to_a)| (to_b - to_a) * scale)),
    }
}

/// A thread's share of a pass over the rows.
pub(super) struct Stripe {
    pub rows: Range<usize>,
    block: usize,
}

impl Stripe {
    /// What a scoring pass gathers does not depend on how it is shared out, so there is a stripe to a thread.
    pub fn all(rows: &dyn RowSource) -> Vec<Self> {
        let block = ((1 << 19) / rows.features().max(1)).clamp(32, 1024);
        let stripes = stripes(rows.assignment().class.len(), block, rayon::current_num_threads().min(16));
        stripes.into_iter().map(|rows| Self { rows, block }).collect()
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

    pub fn score(
        &self,
        rows: &dyn RowSource,
        scorers: &[Scorer<'_>],
        task: &Task,
        mut visit: impl FnMut(&FoldBlock<'_>, Mat<f64>),
    ) -> Result<()> {
        scan(rows, self.rows.clone(), self.block, 0..scorers.len(), task, |part| {
            visit(&part, scorers[part.fold].scores(part.x.as_ref()));
        })
    }
}

/// The model that gives a fold its held-out scores, and the final model if the fold trains it.
pub(super) fn own_models(solved: &NestedFits, fold: usize) -> [Option<FitKey>; 2] {
    let nested = solved
        .nested
        .iter()
        .find(|outer| outer.split.test == fold)
        .map(|&super::OuterFit { split, lambda: at }| (split.train, at));
    [nested, solved.training.contains(fold).then_some((solved.training, solved.chosen))]
}
