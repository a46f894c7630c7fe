//! What follows from rows' closeness to the classes: the nearest class, the confusion and each pair's AUC.
//!
//! Here closeness has a column for each class but the first, whose closeness is 0.

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use super::path::RidgePath;
use super::settings::LambdaIndex;
use crate::linear::vectorised;
use crate::matrix::column;
use crate::metrics::{Confusion, FoldAuc, PairAucs, exact_auc, pair_aucs_by, quick_auc, round_for_ties};
use crate::spec::Priors;

/// Closeness within this is a tie, which goes to the earlier class.
const TIE: f64 = 1e-11;

/// A fit with the rows that test it, which are sorted into one run for each class.
pub struct TestedFit<'a> {
    pub path: &'a RidgePath,
    pub lambda: LambdaIndex,
    pub x: MatRef<'a, f64>,
    pub runs: &'a [Range<usize>],
}

/// Held-out figures with equal priors, at the midpoint threshold.
#[derive(Debug, Clone, Copy)]
pub struct QuickFigures {
    pub auc: f64,
    pub balanced_accuracy: f64,
}

impl QuickFigures {
    /// `None` if no two classes are tested.
    pub fn of(folds: &[TestedFit<'_>], combined: FoldAuc) -> Option<Self> {
        let closeness: Vec<_> =
            folds.par_iter().map(|fold| fold.path.closeness(fold.lambda, fold.x)).collect();
        let (mut confusion, mut blocks) = (Confusion::new(folds.first()?.runs.len()), Vec::new());
        for (&TestedFit { path, lambda, runs, .. }, closeness) in folds.iter().zip(&closeness) {
            let closeness = closeness.get(.., 1..);
            add_to_confusion(&mut confusion, &nearest(closeness, &path.log_priors(Priors::Equal)), runs);
            blocks.push(SortedRows { path, lambda, closeness, runs });
        }
        let of_folds = |blocks| aucs(folds[0].runs.len(), blocks, AucMethod::Exact);
        let auc = PairAucs::over_folds(combined.batches(&blocks).map(of_folds).collect::<Vec<_>>()).mean()?;
        Some(Self { auc, balanced_accuracy: confusion.balanced_accuracy() })
    }
}

/// One fit's closeness of rows that are sorted into one run for each class.
pub(super) struct SortedRows<'a> {
    pub path: &'a RidgePath,
    pub lambda: LambdaIndex,
    pub closeness: MatRef<'a, f64>,
    pub runs: &'a [Range<usize>],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AucMethod {
    Exact,
    /// Within 0.0005, for large tables.
    Quick,
}

/// Each pair's AUC over the rows of all `blocks`.
pub(super) fn aucs(classes: usize, blocks: &[SortedRows<'_>], method: AucMethod) -> Vec<Option<f64>> {
    let auc = if method == AucMethod::Exact { exact_auc } else { quick_auc };
    pair_aucs_by(classes, auc, |(a, b), class, scores| {
        for block in blocks.iter().filter(|block| block.path.knows(a) && block.path.knows(b)) {
            let scale = block.path.score_scale(block.lambda, a, b);
            extend_with_pair_scores(scores, block.closeness, (a, b), block.runs[class].clone(), scale);
        }
        if method == AucMethod::Exact {
            vectorised(
                #[inline(always)]
                || scores.iter_mut().for_each(|score| *score = round_for_ties(*score)),
            );
        }
    })
}

/// Appends scale × (closeness to b − closeness to a) for some rows.
#[inline(always)]
pub(super) fn extend_with_pair_scores(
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

/// Each row's nearest class.
pub fn nearest(closeness: MatRef<'_, f64>, log_priors: &[f64]) -> Vec<usize> {
    let (mut best, mut class) = (vec![log_priors[0]; closeness.nrows()], vec![0; closeness.nrows()]);
    vectorised(
        #[inline(always)]
        || {
            for (k, prior) in log_priors.iter().enumerate().skip(1) {
                for ((best, class), value) in best.iter_mut().zip(&mut class).zip(column(closeness, k - 1)) {
                    let nearer = value + prior > *best + TIE;
                    (*best, *class) = if nearer { (value + prior, k) } else { (*best, *class) };
                }
            }
        },
    );
    class
}

pub(super) fn add_to_confusion(confusion: &mut Confusion, predicted: &[usize], runs: &[Range<usize>]) {
    for (counts, run) in confusion.0.iter_mut().zip(runs) {
        predicted[run.clone()].iter().for_each(|&class| counts[class] += 1);
    }
}
