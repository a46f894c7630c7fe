//! Scoring two classes: a ranking for each fold and model, and the thresholds that follow from them.

use rayon::prelude::*;

use super::scoring::{FitKey, NestedScores, Scorer, Stripe, SweepScore, own_models};
use super::solved::NestedFits;
use super::tallies::{Binnings, PairTallies};
use crate::linear::vectorised;
use crate::matrix::{Assignment, Class, EXACT_ROWS, RowSource, Split};
use crate::metrics::{Confusion, Decision, PairAucs, Ranking, round_for_ties};
use crate::spec::ThresholdRule;
use crate::{Result, Task};

/// The ranking of each fold under each of its models.
struct Rankings<'a> {
    scorers: Vec<Scorer<'a>>,
    by_fold: Vec<Vec<Ranking>>,
}

impl Rankings<'_> {
    fn get(&self, fold: usize, model: FitKey) -> Option<&Ranking> {
        Some(&self.by_fold[fold][self.scorers[fold].slot(model)?])
    }

    fn of_splits<'a>(&'a self, splits: &'a [Split], at: usize) -> impl Iterator<Item = &'a Ranking> + Clone {
        splits.iter().filter_map(move |split| self.get(split.test, (split.train, at)))
    }
}

fn areas<'a>(folds: impl Iterator<Item = &'a Ranking>) -> PairAucs {
    PairAucs::over_folds(folds.map(|ranking| [ranking.auc()]))
}

pub(super) fn score(
    rows: &dyn RowSource,
    solved: &NestedFits,
    mut scored: NestedScores,
    task: &Task,
) -> Result<NestedScores> {
    let (assignment, decision) = (rows.assignment(), solved.settings.decision);
    let mut training_scores = vec![0.0; assignment.class.len()];
    let rankings = rank(rows, solved, [&mut scored.by_row, &mut training_scores], task)?;

    let swept = if solved.tuning.is_empty() { 0 } else { solved.settings.lambdas.len() };
    let sweep = (0..swept).into_par_iter().map(|at| {
        let folds = rankings.of_splits(&solved.tuning, at);
        let ranking = Ranking::pooled(folds.clone());
        let threshold = ranking.best_cut(decision.metric);
        SweepScore {
            auc: areas(folds).mean(),
            threshold: Some(threshold),
            confusion: ranking.confusion(threshold),
            ranking,
        }
    });
    let decide = || decide(assignment, solved, &rankings, &training_scores, scored);
    let (sweep, scored) = rayon::join(|| sweep.collect(), decide);
    Ok(NestedScores { sweep, ..scored })
}

/// Chooses each model's threshold, and counts what it makes of the training and the held-out rows.
fn decide(
    assignment: &Assignment,
    solved: &NestedFits,
    rankings: &Rankings<'_>,
    training_scores: &[f64],
    mut scored: NestedScores,
) -> NestedScores {
    let decision = solved.settings.decision;

    // The rule in use comes first, and then the three to compare.
    let rules = [decision.rule, ThresholdRule::Search, ThresholdRule::Midpoint, ThresholdRule::Bayes];
    let thresholds = |(set, at): FitKey| {
        let out_of_fold = Ranking::pooled(rankings.of_splits(&assignment.tuning(set), at));
        let midpoint = solved.path(set).midpoint(at, decision.priors);
        rules.map(|rule| Decision { rule, ..decision }.threshold(&out_of_fold, midpoint))
    };
    let final_model = (solved.training, solved.chosen);
    let models: Vec<FitKey> = solved
        .nested
        .iter()
        .map(|&super::OuterFit { split, lambda: at }| (split.train, at))
        .chain([final_model])
        .collect();
    let cuts: Vec<[f64; 4]> = models.into_par_iter().map(thresholds).collect();
    let final_cuts = cuts[solved.nested.len()];

    let mut fold_cuts = vec![None; assignment.counts.len()];
    solved.nested.iter().zip(&cuts).for_each(|(outer, cuts)| fold_cuts[outer.split.test] = Some(cuts[0]));
    let mut training = [[0; 2]; 2];
    for (row, class, fold) in assignment.used() {
        training[class][usize::from(training_scores[row] > final_cuts[0])] +=
            usize::from(solved.training.contains(fold));
        if let Some(cut) = fold_cuts[fold] {
            scored.predicted[row] = Class::from(scored.by_row[row] > cut);
        }
    }
    scored.threshold = Some(final_cuts[0]);
    scored.training_confusion = Confusion(training.map(Vec::from).into());
    scored.training_ranking =
        Ranking::pooled(solved.training.folds().filter_map(|fold| rankings.get(fold, final_model)));

    let held = solved
        .nested
        .iter()
        .filter_map(|&super::OuterFit { split, lambda: at }| rankings.get(split.test, (split.train, at)));
    scored.hold_out(assignment, areas(held.clone()), Ranking::pooled(held.clone()).average_precision(1.0));
    if let Some(held_out) = &scored.held_out {
        for (at, &rule) in rules.iter().enumerate().skip(1) {
            let mut confusion = Confusion::new(2);
            held.clone().zip(&cuts).for_each(|(ranking, cuts)| confusion.add(&ranking.confusion(cuts[at])));
            let exact = (rule == decision.rule).then(|| held_out.confusion.clone());
            scored.rules.push(super::RuleOutcome {
                rule,
                threshold: final_cuts[at],
                confusion: exact.unwrap_or(confusion),
            });
        }
    }
    scored
}

/// Besides the sweep's models: those by which other folds choose their thresholds, and the fold's own.
fn scorer<'a>(rows: &dyn RowSource, solved: &'a NestedFits, fold: usize) -> Scorer<'a> {
    let inner = solved.nested.iter().filter_map(|&super::OuterFit { split: outer, lambda: at }| {
        rows.assignment()
            .tuning(outer.train)
            .iter()
            .find(|split| split.test == fold)
            .map(|split| (split.train, at))
    });
    Scorer::new(
        solved,
        fold,
        0..solved.settings.lambdas.len(),
        inner.chain(own_models(solved, fold).into_iter().flatten()),
    )
}

/// The pass. Each row's held-out and training score go to `by_row`, in the order of [`own_models`].
fn rank<'a>(
    rows: &dyn RowSource,
    solved: &'a NestedFits,
    by_row: [&mut [f64]; 2],
    task: &Task,
) -> Result<Rankings<'a>> {
    let folds = 0..rows.assignment().counts.len();
    let scorers: Vec<_> = folds.clone().map(|fold| scorer(rows, solved, fold)).collect();
    let own: Vec<_> =
        folds.clone().map(|fold| own_models(solved, fold).map(|model| scorers[fold].slot(model?))).collect();
    let binnings = match rows.assignment().rows_used() {
        ..=EXACT_ROWS => Binnings::whole(2, &scorers),
        _ => Binnings::around(&Binnings::pilot(rows)?, &scorers),
    };

    let stripes = Stripe::all(rows);
    let [held, training] = by_row.map(|scores| Stripe::share(&stripes, scores));
    let tallies = stripes.par_iter().zip(held.zip(training)).map(|(stripe, (held, training))| {
        let mut tallies = binnings.tallies();
        stripe.score(rows, &scorers, task, |part, scores| {
            tallies.add(&scorers[part.fold], part, &scores);
            vectorised(
                #[inline(always)]
                || {
                    for (out, slot) in [&mut *held, &mut *training].into_iter().zip(own[part.fold]) {
                        let scores = slot.map_or(&[][..], |slot| scores.col_as_slice(slot));
                        for (&row, &score) in part.rows.iter().zip(scores) {
                            out[row as usize - stripe.rows.start] = round_for_ties(score);
                        }
                    }
                },
            );
        })?;
        Ok(tallies)
    });
    let tallies = tallies.collect::<Result<Vec<_>>>()?;

    let of_fold = |fold: usize| {
        (0..scorers[fold].models.len())
            .into_par_iter()
            .map(|model| PairTallies::ranking(&tallies, fold, model, 0))
            .collect()
    };
    Ok(Rankings { by_fold: folds.into_par_iter().map(of_fold).collect(), scorers })
}
