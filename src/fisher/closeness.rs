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
            let closeness = Closeness::Double(closeness.get(.., 1..));
            add_to_confusion(&mut confusion, &closeness.nearest(&path.log_priors(Priors::Equal)), runs);
            blocks.push(SortedRows { path, lambda, closeness, runs });
        }
        let of_folds = |blocks| aucs(folds[0].runs.len(), blocks, AucMethod::Exact);
        let auc = PairAucs::over_folds(combined.batches(&blocks).map(of_folds).collect::<Vec<_>>()).mean()?;
        Some(Self { auc, balanced_accuracy: confusion.balanced_accuracy() })
    }
}

/// One fit's closeness, in the precision that it was scored in.
#[derive(Clone, Copy)]
pub(super) enum Closeness<'a> {
    Single(MatRef<'a, f32>),
    Double(MatRef<'a, f64>),
}

impl Closeness<'_> {
    pub fn nearest(self, log_priors: &[f64]) -> Vec<usize> {
        match self {
            Self::Single(own) => nearest(own, log_priors),
            Self::Double(own) => nearest(own, log_priors),
        }
    }

    /// Appends scale × (closeness to b − closeness to a) for some rows.
    #[inline(always)]
    pub fn pair_scores(self, pair: (usize, usize), rows: Range<usize>, scale: f64, out: &mut Vec<f64>) {
        match self {
            Self::Single(own) => extend_with_pair_scores(out, own, pair, rows, scale),
            Self::Double(own) => extend_with_pair_scores(out, own, pair, rows, scale),
        }
    }
}

/// One fit's closeness of rows that are sorted into one run for each class.
pub(super) struct SortedRows<'a> {
    pub path: &'a RidgePath,
    pub lambda: LambdaIndex,
    pub closeness: Closeness<'a>,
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
        vectorised(
            #[inline(always)]
            || {
                for block in blocks.iter().filter(|block| block.path.knows(a) && block.path.knows(b)) {
                    let scale = block.path.score_scale(block.lambda, a, b);
                    block.closeness.pair_scores((a, b), block.runs[class].clone(), scale, scores);
                }
                if method == AucMethod::Exact {
                    scores.iter_mut().for_each(|score| *score = round_for_ties(*score));
                }
            },
        );
    })
}

#[inline(always)]
fn extend_with_pair_scores<T: Copy + Into<f64>>(
    out: &mut Vec<f64>,
    closeness: MatRef<'_, T>,
    (a, b): (usize, usize),
    rows: Range<usize>,
    scale: f64,
) {
    let to = |class: usize| column(closeness, class - 1)[rows.clone()].iter().map(|&own| own.into());
    match a {
        0 => out.extend(to(b).map(|to_b: f64| to_b * scale)),
        _ => out.extend(to(b).zip(to(a)).map(|(to_b, to_a)| (to_b - to_a) * scale)),
    }
}

/// Each row's nearest class.
pub fn nearest<T: Copy + Into<f64>>(closeness: MatRef<'_, T>, log_priors: &[f64]) -> Vec<usize> {
    let (mut best, mut class) = (vec![log_priors[0]; closeness.nrows()], vec![0; closeness.nrows()]);
    vectorised(
        #[inline(always)]
        || {
            for (k, prior) in log_priors.iter().enumerate().skip(1) {
                for ((best, class), &value) in best.iter_mut().zip(&mut class).zip(column(closeness, k - 1)) {
                    let value: f64 = value.into();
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
