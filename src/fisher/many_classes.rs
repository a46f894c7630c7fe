//! Scoring three or more classes: the nearest centroid, and the AUC of every pair.

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use super::closeness::{AucMethod, Closeness, SortedRows, add_to_confusion, aucs};
use super::nested::NestedFits;
use super::path::RidgePath;
use super::rounds::{self, RoundPlan};
use super::scorer::{BlockScores, FitKey, Scorer, Stripe};
use super::scores::{NestedScores, SweepScore};
use super::settings::LambdaIndex;
use super::tallies::{Binnings, PairTallies};
use crate::linear::argmax;
use crate::matrix::{Assignment, Class, EXACT_ROWS, RowSource};
use crate::metrics::{Confusion, FoldAuc, PairAucs, Ranking, pairs};
use crate::{Result, Task};

/// What the rounds so far have found of one fit of each fold.
#[derive(Clone)]
struct Totals {
    aucs: PairAucs,
    confusion: Confusion,
}

pub(super) fn score(rows: &dyn RowSource, fits: &NestedFits, task: &Task) -> Result<NestedScores> {
    let (assignment, classes) = (rows.assignment(), rows.assignment().classes);
    let swept = if fits.tuning.is_empty() { 0 } else { fits.settings.lambdas.len() };
    let pilot = rounds::is_binned(assignment).then(|| Binnings::pilot(rows)).transpose()?;
    let mut scores = NestedScores::blank(assignment.class.len());
    scores.training_confusion = Confusion::new(classes);
    let mut sweep = vec![Totals { aucs: PairAucs::default(), confusion: Confusion::new(classes) }; swept];
    let mut held_aucs = PairAucs::default();

    for RoundPlan { folds, lambdas } in rounds::plan(assignment, swept, fits.settings.score_memory) {
        let is_first = lambdas.start == 0;
        let scorer = |fold| {
            let own = [FitKey::held_out(fits, fold), FitKey::trained_on(fits, fold)];
            let own = own.into_iter().flatten().filter(|_| is_first && folds.contains(&fold));
            let lambdas = if folds.contains(&fold) { lambdas.clone() } else { 0..0 };
            Scorer::new(fits, rows, fold, lambdas, own)
        };
        let scorers: Vec<_> = (0..assignment.counts.len()).map(scorer).collect();
        let binnings = pilot.as_ref().map(|pilot| Binnings::around(pilot, &scorers));
        let stripes = Stripe::of_folds(rows, folds.clone());
        let round = Round::gather(rows, &stripes, fits, &scorers, binnings.as_ref(), &mut scores, task)?;

        let add_lambda = |(totals, lambda): (&mut Totals, usize)| {
            let splits = fits.tuning.iter().filter(|split| folds.contains(&split.test));
            // The sweep's fits take the first slots.
            let tested: Vec<_> = splits.map(|split| (split.test, lambda - lambdas.start)).collect();
            tested.iter().for_each(|&(fold, slot)| round.count(fold, slot, &mut totals.confusion));
            round.add_aucs(&tested, &mut totals.aucs, task)
        };
        let add_own = || {
            let slots = |key_of: fn(&NestedFits, usize) -> Option<FitKey>| {
                let scorers = &scorers;
                folds.clone().filter_map(move |fold| Some((fold, scorers[fold].slot(key_of(fits, fold)?)?)))
            };
            slots(FitKey::trained_on)
                .for_each(|(fold, slot)| round.count(fold, slot, &mut scores.training_confusion));
            let held: Vec<_> = slots(FitKey::held_out).collect();
            round.add_aucs(&held, &mut held_aucs, task)
        };
        let (of_sweep, of_own) = rayon::join(
            || sweep[lambdas.clone()].par_iter_mut().zip(lambdas.clone()).try_for_each(add_lambda),
            || is_first.then(add_own).transpose(),
        );
        of_sweep.and(of_own)?;
    }
    let of_lambda =
        |Totals { aucs, confusion }| SweepScore { auc: aucs.mean(), confusion, ..SweepScore::default() };
    scores.sweep = sweep.into_iter().map(of_lambda).collect();
    scores.hold_out(assignment, held_aucs, None);
    Ok(scores)
}

/// One fold's rows within a block, under every fit of the round.
struct ScoredBlock {
    fold: usize,
    runs: Vec<Range<usize>>,
    closeness: BlockScores,
}

/// What one pass over the rows gathered: whole blocks of scores, or else each stripe's tallies.
struct Round<'a> {
    assignment: &'a Assignment,
    scorers: &'a [Scorer<'a>],
    blocks: Vec<ScoredBlock>,
    tallies: Vec<PairTallies>,
    /// By stripe, fold and slot.
    confusions: Vec<Vec<Vec<Confusion>>>,
}

impl<'a> Round<'a> {
    /// Scores every row. If the round has a fold's held-out fit, its predictions go to `scores`.
    fn gather(
        rows: &'a dyn RowSource,
        stripes: &[Stripe],
        fits: &NestedFits,
        scorers: &'a [Scorer<'a>],
        binnings: Option<&Binnings>,
        scores: &mut NestedScores,
        task: &Task,
    ) -> Result<Self> {
        let assignment = rows.assignment();
        let outputs =
            Stripe::share(stripes, &mut scores.by_row).zip(Stripe::share(stripes, &mut scores.predicted));
        let by_stripe = stripes.par_iter().zip(outputs).map(|(stripe, (row_leads, row_classes))| {
            let (mut blocks, mut tallies) = (Vec::new(), binnings.map(Binnings::tallies));
            let blank = |scorer: &Scorer<'_>| vec![Confusion::new(assignment.classes); scorer.keys.len()];
            let mut confusions: Vec<_> = scorers.iter().map(blank).collect();
            stripe.score(rows, scorers, task, |block, closeness| {
                let scorer = &scorers[block.fold];
                for (slot, (path, &key)) in scorer.paths.iter().zip(&scorer.keys).enumerate() {
                    let own = scorer.of_slot(&closeness, slot);
                    let log_priors = path.log_priors(fits.settings.decision.priors);
                    let predicted = own.nearest(&log_priors);
                    add_to_confusion(&mut confusions[block.fold][slot], &predicted, &block.runs);
                    if FitKey::held_out(fits, block.fold) == Some(key)
                        && let Closeness::Double(own) = own
                    {
                        let leads = leads(path, key.lambda, &log_priors, own, &block.runs);
                        for (at, &row) in block.rows.iter().enumerate() {
                            row_leads[row as usize - stripe.rows.start] = leads[at];
                            row_classes[row as usize - stripe.rows.start] = predicted[at] as Class;
                        }
                    }
                }
                match &mut tallies {
                    Some(tallies) => tallies.add(scorer, block, &closeness),
                    None => {
                        blocks.push(ScoredBlock { fold: block.fold, runs: block.runs.clone(), closeness })
                    }
                }
            })?;
            Ok((blocks, tallies, confusions))
        });
        let mut round =
            Self { assignment, scorers, blocks: Vec::new(), tallies: Vec::new(), confusions: Vec::new() };
        for (blocks, tallies, confusions) in by_stripe.collect::<Result<Vec<_>>>()? {
            round.blocks.extend(blocks);
            round.tallies.extend(tallies);
            round.confusions.push(confusions);
        }
        Ok(round)
    }

    fn count(&self, fold: usize, slot: usize, confusion: &mut Confusion) {
        self.confusions.iter().for_each(|stripe| confusion.add(&stripe[fold][slot]));
    }

    /// Of some folds, each with the slot of the fit that scores it.
    fn add_aucs(&self, tested: &[(usize, usize)], aucs: &mut PairAucs, task: &Task) -> Result<()> {
        let of_batch = |batch| task.check().map(|()| self.pooled_aucs(batch));
        let batches = FoldAuc::of(self.assignment).batches(tested);
        batches.map(of_batch).collect::<Result<Vec<_>>>()?.into_iter().for_each(|batch| aucs.add_fold(batch));
        Ok(())
    }

    fn pooled_aucs(&self, slots: &[(usize, usize)]) -> Vec<Option<f64>> {
        let classes = self.assignment.classes;
        if !self.tallies.is_empty() {
            let of_pair = |(pair, (a, b)): (usize, (usize, usize))| {
                let knows = |path: &RidgePath| path.knows(a) && path.knows(b);
                let known = slots.iter().filter(|&&(fold, slot)| knows(self.scorers[fold].paths[slot]));
                let rankings: Vec<_> = known
                    .map(|&(fold, slot)| PairTallies::ranking(&self.tallies, fold, slot, pair))
                    .collect();
                Ranking::pooled_auc(&Vec::from_iter(&rankings))
            };
            return pairs(classes).enumerate().map(of_pair).collect();
        }
        let mut blocks = Vec::new();
        for &(fold, slot) in slots {
            let scorer = &self.scorers[fold];
            blocks.extend(self.blocks.iter().filter(|block| block.fold == fold).map(|block| SortedRows {
                path: scorer.paths[slot],
                lambda: scorer.keys[slot].lambda,
                closeness: scorer.of_slot(&block.closeness, slot),
                runs: &block.runs,
            }));
        }
        let method =
            if self.assignment.rows_used() <= EXACT_ROWS { AucMethod::Exact } else { AucMethod::Quick };
        aucs(classes, &blocks, method)
    }
}

/// Each row's lead over the best other class, on a scale where the two centroids lie 1 from their boundary.
fn leads(
    path: &RidgePath,
    lambda: LambdaIndex,
    log_priors: &[f64],
    closeness: MatRef<'_, f64>,
    runs: &[Range<usize>],
) -> Vec<f64> {
    let lead = |row: usize, class: usize| {
        let to = |k: usize| log_priors[k] + if k == 0 { 0.0 } else { closeness[(row, k - 1)] };
        let rival = argmax((0..path.classes()).map(|k| if k == class { f64::NEG_INFINITY } else { to(k) }));
        let lead = (to(class) - to(rival)) * path.score_scale(lambda, class, rival);
        if lead.is_finite() { lead } else { 0.0 }
    };
    runs.iter().enumerate().flat_map(|(class, run)| run.clone().map(move |row| lead(row, class))).collect()
}
