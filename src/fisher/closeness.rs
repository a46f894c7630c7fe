//! What follows from rows' closeness to the classes: the nearest class, the confusion and each pair's AUC.
//!
//! Here closeness has a column for each class but the first, whose closeness is 0.

use std::ops::Range;

use faer::MatRef;

use super::path::RidgePath;
use super::settings::LambdaIndex;
use crate::linear::vectorised;
use crate::matrix::column;
use crate::metrics::{Confusion, exact_auc, pair_aucs_by, quick_auc, round_for_ties};
use crate::spec::Priors;

/// Closeness within this is a tie, which goes to the earlier class.
const TIE: f64 = 1e-11;

/// How one fit does on one fold.
#[derive(Debug, Clone)]
pub struct Assessment {
    /// In the order of [`pairs`](crate::metrics::pairs).
    pub pair_aucs: Vec<Option<f64>>,
    pub confusion: Confusion,
}

impl Assessment {
    /// On rows `x`, which are sorted into one run for each class, with equal priors.
    pub fn of(path: &RidgePath, lambda: LambdaIndex, x: MatRef<'_, f64>, runs: &[Range<usize>]) -> Self {
        let (closeness, mut confusion) = (path.closeness(lambda, x), Confusion::new(runs.len()));
        let closeness = closeness.subcols(1, runs.len() - 1);
        add_to_confusion(&mut confusion, &nearest(closeness, &path.log_priors(Priors::Equal)), runs);
        Self { pair_aucs: aucs(path, lambda, &[SortedRows { closeness, runs }], AucMethod::Exact), confusion }
    }
}

/// The closeness of rows that are sorted into one run for each class.
pub(super) struct SortedRows<'a> {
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
pub(super) fn aucs(
    path: &RidgePath,
    lambda: LambdaIndex,
    blocks: &[SortedRows<'_>],
    method: AucMethod,
) -> Vec<Option<f64>> {
    let auc = if method == AucMethod::Exact { exact_auc } else { quick_auc };
    pair_aucs_by(path.classes(), auc, |(a, b), class, scores| {
        if !path.knows(class) {
            return;
        }
        let scale = path.score_scale(lambda, a, b);
        for block in blocks {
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
