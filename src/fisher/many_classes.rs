//! Scoring three or more classes: the nearest centroid, and the AUC of every pair.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::path::Path;
use super::scoring::{Model, Scored, Scorer, Stripe, SweepScore, own_models};
use super::solved::Solved;
use crate::dataset::{Rows, column};
use crate::linear::{argmax, vectorised};
use crate::spec::Priors;
use crate::validate::{Class, Confusion, EXACT_ROWS, PairAreas, exact_auc, pairs, quick_auc, settled};
use crate::{Result, Task};

/// Closeness within this is a tie, which goes to the earlier class.
const TIE: f64 = 1e-11;

/// One fold's rows within a block, under every model of the round.
struct Piece {
    fold: usize,
    runs: Vec<Range<usize>>,
    closeness: Mat<f64>,
}

/// Each pair's AUC, and the confusion matrix.
type Assessment = (Vec<Option<f64>>, Confusion);

pub(super) fn score(rows: &dyn Rows, solved: &Solved, mut scored: Scored, task: &Task) -> Result<Scored> {
    let (layout, settings) = (rows.layout(), &solved.settings);
    let width = layout.classes - 1;
    let swept = if solved.tuning.is_empty() { 0 } else { settings.lambdas.len() };
    let per_round = (settings.score_memory / (8 * width * layout.rows_used())).saturating_sub(2).max(1);

    // The first round also gives each fold its own models.
    for first in (0..swept.max(1)).step_by(per_round) {
        let lambdas = first..swept.min(first + per_round);
        let own = |fold: usize| own_models(solved, fold).into_iter().flatten().filter(|_| first == 0);
        let scorers: Vec<_> = (0..layout.counts.len())
            .map(|fold| Scorer::new(solved, fold, lambdas.clone(), own(fold)))
            .collect();
        let pieces = pass(rows, solved, &scorers, (first == 0).then_some(&mut scored), task)?;

        let assess_fold = |fold: usize, model @ (set, at): Model| -> Result<Assessment> {
            task.check()?;
            let first_column = scorers[fold].slot(model).unwrap_or(0) * width;
            let own = pieces.iter().filter(|piece| piece.fold == fold);
            let own: Vec<_> =
                own.map(|piece| (piece.closeness.subcols(first_column, width), &piece.runs[..])).collect();
            Ok(assess_runs(
                solved.path(set),
                at,
                settings.decision.priors,
                &own,
                layout.rows_used() <= EXACT_ROWS,
            ))
        };
        let sweep = lambdas.into_par_iter().map(|at| {
            let folds = solved.tuning.iter().map(|split| assess_fold(split.test, (split.train, at)));
            let (areas, confusion) = over_folds(layout.classes, folds.collect::<Result<_>>()?);
            Ok(SweepScore { auc: areas.mean(), confusion, ..SweepScore::default() })
        });
        scored.sweep.extend(sweep.collect::<Result<Vec<_>>>()?);
        if first == 0 {
            let folds =
                solved.nested.par_iter().map(|&(split, at)| assess_fold(split.test, (split.train, at)));
            scored.hold_out(layout, over_folds(layout.classes, folds.collect::<Result<_>>()?).0, None);
        }
    }
    Ok(scored)
}

fn over_folds(classes: usize, folds: Vec<Assessment>) -> (PairAreas, Confusion) {
    let mut confusion = Confusion::new(classes);
    folds.iter().for_each(|fold| confusion.add(&fold.1));
    (PairAreas::over_folds(folds.into_iter().map(|fold| fold.0)), confusion)
}

/// Scores every row. With `own`, also records each row's held-out class and the training confusion.
fn pass(
    rows: &dyn Rows,
    solved: &Solved,
    scorers: &[Scorer<'_>],
    own: Option<&mut Scored>,
    task: &Task,
) -> Result<Vec<Piece>> {
    let (classes, priors) = (rows.layout().classes, solved.settings.decision.priors);
    let stripes = Stripe::all(rows);
    let pieces = stripes.par_iter().map(|stripe| {
        let mut pieces = Vec::new();
        stripe.score(rows, scorers, task, |part, closeness| {
            pieces.push((part.rows.to_vec(), Piece { fold: part.fold, runs: part.runs.clone(), closeness }));
        })?;
        Ok(pieces)
    });
    let pieces = pieces.collect::<Result<Vec<_>>>()?;

    if let Some(scored) = own {
        let outputs =
            Stripe::share(&stripes, &mut scored.scores).zip(Stripe::share(&stripes, &mut scored.predicted));
        let training =
            stripes.par_iter().zip(&pieces).zip(outputs).map(|((stripe, pieces), (leads, predicted))| {
                let mut confusion = Confusion::new(classes);
                for (rows, piece) in pieces {
                    let under = |model: Option<Model>| {
                        let (model @ (set, at), width) = (model?, classes - 1);
                        Some((
                            solved.path(set),
                            at,
                            piece.closeness.subcols(scorers[piece.fold].slot(model)? * width, width),
                        ))
                    };
                    let truth = piece
                        .runs
                        .iter()
                        .enumerate()
                        .flat_map(|(class, run)| run.clone().map(move |_| class));
                    let [held, training] = own_models(solved, piece.fold).map(under);
                    if let Some((path, _, closeness)) = training {
                        truth
                            .clone()
                            .zip(nearest(closeness, &path.log_priors(priors)))
                            .for_each(|(a, b)| confusion.0[a][b] += 1);
                    }
                    if let Some((path, at, closeness)) = held {
                        let priors = path.log_priors(priors);
                        for (i, (class, nearest)) in truth.zip(nearest(closeness, &priors)).enumerate() {
                            let to = |k: usize| priors[k] + if k == 0 { 0.0 } else { closeness[(i, k - 1)] };
                            let rival = argmax(
                                (0..classes).map(|k| if k == class { f64::NEG_INFINITY } else { to(k) }),
                            );
                            let lead = (to(class) - to(rival)) * path.score_scale(at, class, rival);
                            let row = rows[i] as usize - stripe.rows.start;
                            (leads[row], predicted[row]) =
                                (if lead.is_finite() { lead } else { 0.0 }, nearest as Class);
                        }
                    }
                }
                confusion
            });
        scored.training_confusion = Confusion::new(classes);
        training.collect::<Vec<_>>().iter().for_each(|part| scored.training_confusion.add(part));
    }
    Ok(pieces.into_iter().flatten().map(|piece| piece.1).collect())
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
    path: &Path,
    at: usize,
    priors: Priors,
    x: MatRef<'_, f64>,
    runs: &[Range<usize>],
) -> Assessment {
    let closeness = path.closeness(at, x);
    assess_runs(path, at, priors, &[(closeness.subcols(1, runs.len() - 1), runs)], true)
}

fn assess_runs(
    path: &Path,
    at: usize,
    priors: Priors,
    pieces: &[(MatRef<'_, f64>, &[Range<usize>])],
    exact: bool,
) -> Assessment {
    let (classes, priors) = (path.classes(), path.log_priors(priors));
    let mut confusion = Confusion::new(classes);
    for (closeness, runs) in pieces {
        let nearest = nearest(*closeness, &priors);
        for (counts, run) in confusion.0.iter_mut().zip(*runs) {
            nearest[run.clone()].iter().for_each(|&class| counts[class] += 1);
        }
    }

    let mut sides = [Vec::new(), Vec::new()];
    let area = |(a, b): (usize, usize)| {
        let scale = path.score_scale(at, a, b);
        for (scores, class) in sides.iter_mut().zip([a, b]) {
            scores.clear();
            for (closeness, runs) in pieces {
                let to = |k: usize| &column(*closeness, k - 1)[runs[class].clone()];
                match a {
                    0 => scores.extend(to(b).iter().map(|to_b| to_b * scale)),
                    _ => scores.extend(to(b).iter().zip(to(a)).map(|(to_b, to_a)| (to_b - to_a) * scale)),
                }
            }
            if exact {
                vectorised(
                    #[inline(always)]
                    || scores.iter_mut().for_each(|score| *score = settled(*score)),
                );
            }
        }
        let [negative, positive] = &mut sides;
        let held = path.knows(a) && path.knows(b) && !negative.is_empty() && !positive.is_empty();
        held.then(|| if exact { exact_auc(negative, positive) } else { quick_auc(negative, positive) })
    };
    (pairs(classes).map(area).collect(), confusion)
}
