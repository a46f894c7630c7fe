//! Scoring two classes: a ranking for each fold and fit, and the thresholds that follow from them.

use rayon::prelude::*;

use super::nested::{NestedFits, OuterFit};
use super::scorer::{FitKey, Scorer, Stripe};
use super::scores::{NestedScores, RuleOutcome, SweepScore};
use super::settings::LambdaIndex;
use super::tallies::{Binnings, PairTallies};
use crate::linear::vectorised;
use crate::matrix::{Assignment, Class, EXACT_ROWS, FoldSet, RowSource, Split};
use crate::metrics::{Confusion, Decision, FoldAuc, PairAucs, Ranking, round_for_ties};
use crate::spec::{Metric, ThresholdRule};
use crate::{Result, Task};

/// The rules whose outcomes are shown side by side.
const COMPARED_RULES: [ThresholdRule; 3] =
    [ThresholdRule::Search, ThresholdRule::Midpoint, ThresholdRule::Bayes];

/// The ranking of each fold under each of its fits.
struct Rankings<'a> {
    scorers: Vec<Scorer<'a>>,
    by_fold: Vec<Vec<Ranking>>,
}

impl Rankings<'_> {
    fn get(&self, fold: usize, key: FitKey) -> Option<&Ranking> {
        Some(&self.by_fold[fold][self.scorers[fold].slot(key)?])
    }

    /// Each split's test fold, under the fit that `key` gives for its training folds.
    fn of_splits(&self, splits: &[Split], key: impl Fn(FoldSet) -> FitKey) -> Vec<&Ranking> {
        splits.iter().filter_map(|split| self.get(split.test, key(split.train))).collect()
    }

    /// A fit's scores of its own training rows.
    fn in_training(&self, key: FitKey) -> Ranking {
        Ranking::pooled(key.train.folds().filter_map(|fold| self.get(fold, key)))
    }
}

/// One fit's threshold under the rule in use, and under each of [`COMPARED_RULES`].
struct Cuts {
    in_use: f64,
    compared: [f64; 3],
}

fn mean_auc(assignment: &Assignment, folds: &[&Ranking]) -> PairAucs {
    let batches = FoldAuc::of(assignment).batches(folds);
    PairAucs::over_folds(batches.map(|batch| [Ranking::pooled_auc(batch)]).collect::<Vec<_>>())
}

pub(super) fn score(rows: &dyn RowSource, fits: &NestedFits, task: &Task) -> Result<NestedScores> {
    let assignment = rows.assignment();
    let mut scores = NestedScores::blank(assignment.class.len());
    let mut training_scores = vec![0.0; assignment.class.len()];
    let rankings = rank(rows, fits, &mut scores.by_row, &mut training_scores, task)?;

    let swept = if fits.tuning.is_empty() { 0 } else { fits.settings.lambdas.len() };
    let sweep = (0..swept).into_par_iter().map(LambdaIndex).map(|lambda| {
        let folds = rankings.of_splits(&fits.tuning, |train| FitKey::swept(fits, train, lambda));
        let ranking = Ranking::pooled(folds.iter().copied());
        let threshold = ranking.best_cut(fits.settings.decision.metric);
        let (auc, confusion) = (mean_auc(assignment, &folds).mean(), ranking.confusion(threshold));
        SweepScore { auc, threshold: Some(threshold), confusion, ranking }
    });
    let (sweep, ()) = rayon::join(
        || sweep.collect(),
        || decide(assignment, fits, &rankings, &training_scores, &mut scores),
    );
    Ok(NestedScores { sweep, ..scores })
}

/// Chooses each fit's threshold, and counts what it makes of the training and the held-out rows.
fn decide(
    assignment: &Assignment,
    fits: &NestedFits,
    rankings: &Rankings<'_>,
    training_scores: &[f64],
    scores: &mut NestedScores,
) {
    let (decision, final_fit) = (fits.settings.decision, FitKey::final_fit(fits));
    let cuts_of = |key: FitKey, out_of_fold: Vec<&Ranking>| {
        let out_of_fold = Ranking::pooled(out_of_fold.into_iter());
        let midpoint = fits.path(key.train).midpoint(key.lambda, decision.priors);
        let cut = |rule| {
            let decision = Decision { rule, ..decision };
            let cut = decision.threshold(&out_of_fold, midpoint);
            decision.recall_floor().map_or(cut, |floor| rankings.in_training(key).cut_that_holds(cut, floor))
        };
        Cuts { in_use: cut(decision.rule), compared: COMPARED_RULES.map(cut) }
    };
    let folds = 0..assignment.counts.len();
    let of_fold = |fold| {
        let outer = fits.nested.iter().find(|outer| outer.split.test == fold)?;
        let out_of_fold = rankings.of_splits(&outer.inner, |train| FitKey::within(outer, train));
        Some(cuts_of(FitKey::within(outer, outer.split.train), out_of_fold))
    };
    let swept = rankings.of_splits(&fits.tuning, |train| FitKey::swept(fits, train, fits.chosen));
    let (final_cuts, fold_cuts): (_, Vec<_>) =
        rayon::join(|| cuts_of(final_fit, swept), || folds.clone().into_par_iter().map(of_fold).collect());

    let mut training = [[0; 2]; 2];
    for (row, class, fold) in assignment.used() {
        if fits.training.contains(fold) {
            training[class][usize::from(training_scores[row] > final_cuts.in_use)] += 1;
        }
        if let Some(cuts) = &fold_cuts[fold] {
            scores.predicted[row] = Class::from(scores.by_row[row] > cuts.in_use);
        }
    }
    scores.threshold = Some(final_cuts.in_use);
    scores.training_confusion = Confusion(training.map(Vec::from).into());
    scores.training_ranking = rankings.in_training(final_fit);

    let held: Vec<_> = folds.filter_map(|fold| rankings.get(fold, FitKey::held_out(fits, fold)?)).collect();
    scores.held_ranking = Ranking::pooled(held.iter().copied());
    scores.hold_out(assignment, mean_auc(assignment, &held), scores.held_ranking.average_precision(1.0));
    let Some(held_out) = &scores.held_out else { return };
    for (at, rule) in COMPARED_RULES.into_iter().enumerate() {
        let by_fold = held.iter().zip(fold_cuts.iter().flatten());
        // Rankings of many rows are binned, so the rule in use takes the exact counts.
        let confusion = if rule == decision.rule {
            held_out.confusion.clone()
        } else {
            Confusion::sum(2, by_fold.map(|(ranking, cuts)| ranking.confusion(cuts.compared[at])))
        };
        scores.rules.push(RuleOutcome { rule, threshold: final_cuts.compared[at], confusion });
    }
}

/// A fold is scored by the sweep, by the inner fits that choose other folds' thresholds, and by its own fits.
/// A recall floor is checked on training rows, so with one, the fold is also scored by every fit that it trains.
fn scorer<'a>(rows: &dyn RowSource, fits: &'a NestedFits, fold: usize) -> Scorer<'a> {
    let inner = |outer: &OuterFit| {
        outer.inner.iter().find(|split| split.test == fold).map(|split| FitKey::within(outer, split.train))
    };
    let mut others: Vec<FitKey> = fits.nested.iter().filter_map(inner).collect();
    others.extend([FitKey::held_out(fits, fold), FitKey::trained_on(fits, fold)].into_iter().flatten());
    if matches!(fits.settings.decision.metric, Metric::Recall(_)) {
        let trained = fits.nested.iter().filter(|outer| outer.split.train.contains(fold));
        others.extend(trained.map(|outer| FitKey::within(outer, outer.split.train)));
    }
    Scorer::new(fits, rows, fold, 0..fits.settings.lambdas.len(), others)
}

/// The pass over the rows. It also writes each row's `held_out` and `training` score.
fn rank<'a>(
    rows: &dyn RowSource,
    fits: &'a NestedFits,
    held_out: &mut [f64],
    training: &mut [f64],
    task: &Task,
) -> Result<Rankings<'a>> {
    let folds = 0..rows.assignment().counts.len();
    let scorers: Vec<_> = folds.clone().map(|fold| scorer(rows, fits, fold)).collect();
    let binnings = if rows.assignment().rows_used() <= EXACT_ROWS {
        Binnings::whole(2, &scorers)
    } else {
        Binnings::around(&Binnings::pilot(rows)?, &scorers)
    };

    let stripes = Stripe::all(rows);
    let outputs = Stripe::share(&stripes, held_out).zip(Stripe::share(&stripes, training));
    let tallies = stripes.par_iter().zip(outputs).map(|(stripe, (held_out, training))| {
        let mut tallies = binnings.tallies();
        stripe.score(rows, &scorers, task, |block, scores| {
            let scorer = &scorers[block.fold];
            tallies.add(scorer, block, &scores);
            let keep = |key: Option<FitKey>, out: &mut [f64]| {
                let Some(slot) = key.and_then(|key| scorer.slot(key)) else { return };
                vectorised(
                    #[inline(always)]
                    || {
                        for (&row, &score) in block.rows.iter().zip(scores.double.col_as_slice(slot)) {
                            out[row as usize - stripe.rows.start] = round_for_ties(score);
                        }
                    },
                );
            };
            keep(FitKey::held_out(fits, block.fold), held_out);
            keep(FitKey::trained_on(fits, block.fold), training);
        })?;
        Ok(tallies)
    });
    let tallies = tallies.collect::<Result<Vec<_>>>()?;

    let of_fold = |fold: usize| {
        let slots = (0..scorers[fold].keys.len()).into_par_iter();
        slots.map(|slot| PairTallies::ranking(&tallies, fold, slot, 0)).collect()
    };
    Ok(Rankings { by_fold: folds.into_par_iter().map(of_fold).collect(), scorers })
}
