//! Scoring three or more classes: the nearest centroid, and the AUC of every pair.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::path::RidgePath;
use super::scoring::{FitKey, NestedScores, Scorer, Stripe, SweepScore, extend_with_gaps, own_models};
use super::solved::NestedFits;
use super::tallies::{Binnings, PairTallies};
use crate::linear::{argmax, vectorised};
use crate::matrix::{Assignment, Class, EXACT_ROWS, FoldBlock, RowSource, column};
use crate::metrics::{
    Confusion, PairAucs, ScoreTally, exact_auc, pair_aucs_by, pairs, quick_auc, round_for_ties,
};
use crate::spec::Priors;
use crate::{Result, Task};

/// Closeness within this is a tie, which goes to the earlier class.
const TIE: f64 = 1e-11;

/// Each pair's AUC, and the confusion matrix.
type Assessment = (Vec<Option<f64>>, Confusion);

/// One fold's rows within a block, under every model of the round.
struct Piece {
    fold: usize,
    runs: Vec<Range<usize>>,
    closeness: Mat<f64>,
}

/// What a pass gathered: pieces, or else tallies.
#[derive(Default)]
struct Gathered {
    pieces: Vec<Piece>,
    tallies: Vec<PairTallies>,
    /// By stripe, fold and model.
    confusions: Vec<Vec<Vec<Confusion>>>,
}

/// Whether scores go into bins, which pays once a fold has more rows of a class than there are bins,
/// and the bytes that one λ then takes.
pub fn score_bytes(assignment: &Assignment) -> (bool, usize) {
    let (classes, folds, rows) = (assignment.classes, assignment.counts.len(), assignment.rows_used());
    let (kept, binned) = (8 * (classes - 1) * rows, ScoreTally::BYTES * classes * (classes - 1) * folds);
    if rows > EXACT_ROWS && 2 * binned < kept { (true, 2 * binned) } else { (false, kept) }
}

pub(super) fn score(
    rows: &dyn RowSource,
    solved: &NestedFits,
    mut scored: NestedScores,
    task: &Task,
) -> Result<NestedScores> {
    let (assignment, settings) = (rows.assignment(), &solved.settings);
    let swept = if solved.tuning.is_empty() { 0 } else { settings.lambdas.len() };
    let (binned, bytes) = score_bytes(assignment);
    let per_round = (settings.score_memory / bytes).saturating_sub(2).max(1);
    let pilot = binned.then(|| Binnings::pilot(rows)).transpose()?;

    // The first round also gives each fold its own models.
    for first in (0..swept.max(1)).step_by(per_round) {
        let (lambdas, folds) = (first..swept.min(first + per_round), 0..assignment.counts.len());
        let own = |fold: usize| own_models(solved, fold).map(|model| model.filter(|_| first == 0));
        let scorer = |fold| Scorer::new(solved, fold, lambdas.clone(), own(fold).into_iter().flatten());
        let scorers: Vec<_> = folds.clone().map(scorer).collect();
        let binnings = pilot.as_ref().map(|pilot| Binnings::around(pilot, &scorers));
        let held: Vec<_> = folds.map(|fold| own(fold)[0]).collect();
        let gathered = pass(rows, solved, &scorers, &held, binnings.as_ref(), &mut scored, task)?;

        let confusion = |fold: usize, model: FitKey| {
            let (slot, mut sum) =
                (scorers[fold].slot(model).unwrap_or(0), Confusion::new(assignment.classes));
            gathered.confusions.iter().for_each(|stripe| sum.add(&stripe[fold][slot]));
            sum
        };
        let assess_fold = |fold: usize, model: FitKey| -> Result<Assessment> {
            task.check()?;
            Ok((gathered.areas(assignment, solved, &scorers[fold], fold, model), confusion(fold, model)))
        };
        let sweep = lambdas.into_par_iter().map(|at| {
            let folds = solved.tuning.par_iter().map(|split| assess_fold(split.test, (split.train, at)));
            let (areas, confusion) = over_folds(assignment.classes, folds.collect::<Result<_>>()?);
            Ok(SweepScore { auc: areas.mean(), confusion, ..SweepScore::default() })
        });
        scored.sweep.extend(sweep.collect::<Result<Vec<_>>>()?);
        if first == 0 {
            let folds = solved
                .nested
                .par_iter()
                .map(|&super::OuterFit { split, lambda: at }| assess_fold(split.test, (split.train, at)));
            scored.hold_out(
                assignment,
                over_folds(assignment.classes, folds.collect::<Result<_>>()?).0,
                None,
            );
            let trained = solved
                .training
                .folds()
                .map(|fold| (Vec::new(), confusion(fold, (solved.training, solved.chosen))));
            scored.training_confusion = over_folds(assignment.classes, trained.collect()).1;
        }
    }
    Ok(scored)
}

pub fn over_folds(classes: usize, folds: Vec<Assessment>) -> (PairAucs, Confusion) {
    let mut confusion = Confusion::new(classes);
    folds.iter().for_each(|fold| confusion.add(&fold.1));
    (PairAucs::over_folds(folds.into_iter().map(|fold| fold.0)), confusion)
}

impl Gathered {
    fn areas(
        &self,
        assignment: &Assignment,
        solved: &NestedFits,
        scorer: &Scorer<'_>,
        fold: usize,
        model: FitKey,
    ) -> Vec<Option<f64>> {
        let (path, slot, width) =
            (solved.path(model.0), scorer.slot(model).unwrap_or(0), assignment.classes - 1);
        if !self.tallies.is_empty() {
            let area = |(pair, (a, b))| {
                PairTallies::ranking(&self.tallies, fold, slot, pair)
                    .auc()
                    .filter(|_| path.knows(a) && path.knows(b))
            };
            return pairs(assignment.classes).enumerate().map(area).collect();
        }
        let own = self.pieces.iter().filter(|piece| piece.fold == fold);
        let own: Vec<_> =
            own.map(|piece| (piece.closeness.subcols(slot * width, width), &piece.runs[..])).collect();
        areas(path, model.1, &own, assignment.rows_used() <= EXACT_ROWS)
    }
}

/// Scores every row. Where `held` names a fold's held-out model, its rows' classes go to `scored`.
fn pass(
    rows: &dyn RowSource,
    solved: &NestedFits,
    scorers: &[Scorer<'_>],
    held: &[Option<FitKey>],
    binnings: Option<&Binnings>,
    scored: &mut NestedScores,
    task: &Task,
) -> Result<Gathered> {
    let (classes, priors) = (rows.assignment().classes, solved.settings.decision.priors);
    let stripes = Stripe::all(rows);
    let outputs =
        Stripe::share(&stripes, &mut scored.by_row).zip(Stripe::share(&stripes, &mut scored.predicted));
    let by_stripe = stripes.par_iter().zip(outputs).map(|(stripe, (leads, predicted))| {
        let (mut pieces, mut tallies) = (Vec::new(), binnings.map(Binnings::tallies));
        let mut confusions: Vec<_> =
            scorers.iter().map(|scorer| vec![Confusion::new(classes); scorer.models.len()]).collect();
        stripe.score(rows, scorers, task, |part, closeness| {
            for (slot, &(set, at)) in scorers[part.fold].models.iter().enumerate() {
                let (path, own) = (solved.path(set), closeness.subcols(slot * (classes - 1), classes - 1));
                let priors = path.log_priors(priors);
                let nearest = nearest(own, &priors);
                count(&mut confusions[part.fold][slot], &nearest, &part.runs);
                if held[part.fold] == Some((set, at)) {
                    for ((&row, lead), nearest) in
                        part.rows.iter().zip(self::leads(path, at, &priors, own, part)).zip(nearest)
                    {
                        let row = row as usize - stripe.rows.start;
                        (leads[row], predicted[row]) = (lead, nearest as Class);
                    }
                }
            }
            match &mut tallies {
                Some(tallies) => tallies.add(&scorers[part.fold], part, &closeness),
                None => pieces.push(Piece { fold: part.fold, runs: part.runs.clone(), closeness }),
            }
        })?;
        Ok((pieces, tallies, confusions))
    });
    let mut gathered = Gathered::default();
    for (pieces, tallies, confusions) in by_stripe.collect::<Result<Vec<_>>>()? {
        gathered.pieces.extend(pieces);
        gathered.tallies.extend(tallies);
        gathered.confusions.push(confusions);
    }
    Ok(gathered)
}

/// Each row's lead over the best other class, where the two centroids lie 1 from their boundary.
fn leads(
    path: &RidgePath,
    at: usize,
    log_priors: &[f64],
    closeness: MatRef<'_, f64>,
    part: &FoldBlock<'_>,
) -> Vec<f64> {
    let lead = |row: usize, class: usize| {
        let to = |k: usize| log_priors[k] + if k == 0 { 0.0 } else { closeness[(row, k - 1)] };
        let rival = argmax((0..path.classes()).map(|k| if k == class { f64::NEG_INFINITY } else { to(k) }));
        Some((to(class) - to(rival)) * path.score_scale(at, class, rival))
            .filter(|lead| lead.is_finite())
            .unwrap_or(0.0)
    };
    let rows = part.runs.iter().enumerate().flat_map(|(class, run)| run.clone().map(move |row| (row, class)));
    rows.map(|(row, class)| lead(row, class)).collect()
}

fn count(confusion: &mut Confusion, nearest: &[usize], runs: &[Range<usize>]) {
    for (counts, run) in confusion.0.iter_mut().zip(runs) {
        nearest[run.clone()].iter().for_each(|&class| counts[class] += 1);
    }
}

/// Each row's nearest class, from its closeness to each class but the first.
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

/// How one model does on rows `x`, which are sorted into one run for each class. Two classes are cut at the midpoint.
pub fn assess(
    path: &RidgePath,
    at: usize,
    priors: Priors,
    x: MatRef<'_, f64>,
    runs: &[Range<usize>],
) -> Assessment {
    let (closeness, mut confusion) = (path.closeness(at, x), Confusion::new(runs.len()));
    let closeness = closeness.subcols(1, runs.len() - 1);
    count(&mut confusion, &nearest(closeness, &path.log_priors(priors)), runs);
    (areas(path, at, &[(closeness, runs)], true), confusion)
}

fn areas(
    path: &RidgePath,
    at: usize,
    pieces: &[(MatRef<'_, f64>, &[Range<usize>])],
    exact: bool,
) -> Vec<Option<f64>> {
    pair_aucs_by(path.classes(), if exact { exact_auc } else { quick_auc }, |(a, b), class, scores| {
        if !path.knows(class) {
            return;
        }
        let scale = path.score_scale(at, a, b);
        for (closeness, runs) in pieces {
            extend_with_gaps(scores, *closeness, (a, b), runs[class].clone(), scale);
        }
        if exact {
            vectorised(
                #[inline(always)]
                || scores.iter_mut().for_each(|score| *score = round_for_ties(*score)),
            );
        }
    })
}
