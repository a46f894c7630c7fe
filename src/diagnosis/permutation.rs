//! A p-value from shuffled labels.

use fastrand::Rng;
use rayon::prelude::*;

use super::explored::Permutation;
use super::fitted::Fitted;
use crate::fisher::PermutationTest;
use crate::matrix::Class;
use crate::metrics::{Distribution, FoldAuc};
use crate::{Result, Task};

/// The AUC "by chance" is the one that this share of the shuffles stay under.
const CHANCE_LEVEL: f64 = 0.95;
/// A shuffle whose AUC falls short of the true one by no more than rounding error is as good.
const TIED_AUC: f64 = 1e-12;

pub(super) fn test(fitted: &Fitted, permutations: usize, task: &Task) -> Result<Option<Permutation>> {
    let sample = fitted.sample()?;
    let (test, labels) = (PermutationTest::prepare(sample, task)?, &sample.assignment.class);
    let Some(auc) = test.auc(labels, task)? else { return Ok(None) };

    // Labels move only within a fold. Groups of one class move whole; in mixed groups they move within the group.
    // Folds of one class would never change in that way, so they move whole too.
    let group = |at: usize| {
        fitted.dataset.cohort.groups.as_ref().and_then(|groups| groups.get(sample.rows[at]).copied())
    };
    let (fold, mut rows) = (&sample.assignment.fold, (0..labels.len()).collect::<Vec<_>>());
    rows.sort_by_key(|&at| (fold[at], group(at)));
    let same_group = |a: usize, b: usize| (fold[a], group(a)) == (fold[b], group(b));
    let whole_folds = FoldAuc::of(&sample.assignment) == FoldAuc::Pooled;
    let whole_groups = whole_folds || fitted.assignment().independent.is_some();
    let units: Vec<&[usize]> =
        rows.chunk_by(|&a, &b| whole_groups && same_group(a, b) && labels[a] == labels[b]).collect();
    let exchangeable = |a: &&[usize], b: &&[usize]| {
        whole_folds || if whole_groups { fold[a[0]] == fold[b[0]] } else { same_group(a[0], b[0]) }
    };

    let shuffled_auc = |round: usize| {
        task.check()?;
        let (mut rng, mut shuffled) =
            (Rng::with_seed(fitted.seed ^ (round as u64 + 1) << 32), labels.clone());
        for units in units.chunk_by(exchangeable) {
            let mut classes: Vec<Class> = units.iter().map(|unit| labels[unit[0]]).collect();
            rng.shuffle(&mut classes);
            for (unit, class) in units.iter().zip(classes) {
                unit.iter().for_each(|&row| shuffled[row] = class);
            }
        }
        Ok(test.auc(&shuffled, task)?.unwrap_or(0.5))
    };
    let chance =
        Distribution::of((0..permutations).into_par_iter().map(shuffled_auc).collect::<Result<_>>()?);
    let p_value = (1 + chance.above(auc - TIED_AUC)) as f64 / (1 + permutations) as f64;
    Ok(Some(Permutation { permutations, auc, chance_auc: chance.quantile(CHANCE_LEVEL), p_value }))
}
