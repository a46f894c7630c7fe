//! Which features a training set keeps, and how automatic selection chooses their number.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::moments::{FoldMoments, Moments};
use super::path::RidgePath;
use super::selection::ForwardSelection;
use super::separation::{TestedPath, separation};
use super::settings::{CONDITION_LIMIT, FitSettings, Reduction};
use super::training::{Marginals, TrainingSet};
use crate::matrix::{FoldSet, Split};
use crate::spec::Select;
use crate::{Result, Task};

/// Added to each feature's deviation within classes, as a share of its total deviation, so that a feature that is
/// tight by luck does not come first.
const SHRINKAGE: f64 = 1.0;
/// Automatic selection tries this many features, twice as many, and so on, and then all of them.
const FEWEST_KEPT: usize = 4;
/// Past this many features, dropping the rest changes little and trying it costs much.
const MOST_KEPT: usize = 1024;

/// The training set that a reduction leaves to the fit. `kept` is the number that automatic selection chose.
pub(super) fn reduced(
    moments: &FoldMoments,
    marginals: &Marginals,
    reduction: &Reduction,
    kept: Option<usize>,
) -> TrainingSet {
    let mut features = match (reduction, kept) {
        (Reduction::Select(Select::Count(count), columns), _) => {
            ForwardSelection::run(moments, marginals, columns, *count).features(columns, *count)
        }
        (_, Some(kept)) if kept < moments.features() => strongest(marginals, kept),
        _ => return TrainingSet::whole(moments, marginals),
    };
    features.sort_unstable();
    TrainingSet::of(moments, marginals, features)
}

/// `count` features, as the classes take turns to name the one with the largest shrunken t-score that is left.
fn strongest(marginals: &Marginals, count: usize) -> Vec<usize> {
    let features = marginals.mean.len();
    let ranked = |class: usize| {
        let sizes: Vec<f64> =
            (0..features).map(|feature| marginals.t_score(feature, class, SHRINKAGE).abs()).collect();
        let order = |a: &usize, b: &usize| sizes[*b].total_cmp(&sizes[*a]).then(a.cmp(b));
        let mut ranked: Vec<usize> = (0..features).collect();
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
        ranked.sort_unstable_by(order);
        ranked.into_iter()
    };
    let present = (0..marginals.counts.len()).filter(|&class| marginals.counts[class] > 0);
    let mut by_class: Vec<_> = present.map(ranked).collect();
    let (mut is_taken, mut taken) = (vec![false; features], Vec::new());
    for turn in (0..by_class.len()).cycle().take(count) {
        if let Some(feature) = by_class[turn].find(|&feature| !is_taken[feature]) {
            is_taken[feature] = true;
            taken.push(feature);
        }
    }
    taken
}

/// A fit on some of the features.
struct NarrowFit<'a> {
    path: RidgePath,
    /// By fold, those features' moments, kept only for the folds that can test the fit.
    left_out: BTreeMap<usize, Cow<'a, Moments>>,
}

/// For each list of splits, the number of features whose d′ is highest at its best λ. Ties go to more features.
pub(super) fn best_counts(
    moments: &FoldMoments,
    choosers: &[Vec<Split>],
    settings: &FitSettings,
    task: &Task,
) -> Result<Vec<usize>> {
    let all = moments.features();
    let counts = std::iter::successors(Some(FEWEST_KEPT), |count| Some(2 * count));
    let most = all.min(settings.most_selected);
    let counts: Vec<usize> =
        counts.take_while(|&count| count < all && count <= MOST_KEPT.min(most)).collect();
    let candidates = settings.indices().filter(|&lambda| settings.candidates[lambda]);
    let lambdas: Vec<f64> = candidates.map(|lambda| settings.lambdas[lambda]).collect();
    let sets: BTreeSet<FoldSet> = choosers.iter().flatten().map(|split| split.train).collect();
    let rank = |set| (set, strongest(&Marginals::of(moments, set), counts.last().copied().unwrap_or(0)));
    let ranked: BTreeMap<FoldSet, Vec<usize>> = sets.into_par_iter().map(rank).collect();

    let (mut best_counts, mut best_d_primes) =
        (vec![most; choosers.len()], vec![f64::NEG_INFINITY; choosers.len()]);
    for count in counts.into_iter().chain((most == all).then_some(all)) {
        let fit = |(&set, ranked): (&FoldSet, &Vec<usize>)| {
            task.check()?;
            let narrowed = (count < all).then(|| moments.subset(&ranked[..count]));
            let own = narrowed.as_ref().unwrap_or(moments);
            let marginals = Marginals::of(own, set);
            let training = TrainingSet::whole(own, &marginals);
            let path = RidgePath::fit(marginals, training, &lambdas, None)?;
            let folds: Vec<_> = match narrowed {
                Some(narrowed) => narrowed.folds.into_iter().map(Cow::Owned).collect(),
                None => moments.folds.iter().map(Cow::Borrowed).collect(),
            };
            let left_out = folds.into_iter().enumerate().filter(|&(fold, _)| !set.contains(fold)).collect();
            Ok((set, NarrowFit { path, left_out }))
        };
        let fits: BTreeMap<_, _> = ranked.par_iter().map(fit).collect::<Result<_>>()?;
        for (chooser, splits) in choosers.iter().enumerate() {
            let tested = |split: &Split| {
                let NarrowFit { path, left_out } = &fits[&split.train];
                TestedPath { path, fold: &left_out[&split.test] }
            };
            let folds: Vec<_> = splits.iter().map(tested).collect();
            for at in separation(&folds, 0..lambdas.len()).unwrap_or_default() {
                let condition = |split: &Split| fits[&split.train].path.condition(lambdas[at.lambda]);
                if at.d_prime >= best_d_primes[chooser]
                    && splits.iter().all(|split| condition(split) <= CONDITION_LIMIT)
                {
                    (best_counts[chooser], best_d_primes[chooser]) = (count, at.d_prime);
                }
            }
        }
    }
    Ok(best_counts)
}
