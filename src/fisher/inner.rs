//! What lies inside a held-out split: the splits by which it chooses its settings, and the features it trains on.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::moments::FoldMoments;
use super::reduction::best_counts;
use super::settings::{FitSettings, Reduction};
use crate::matrix::{Assignment, FoldPlan, FoldSet, Split};
use crate::spec::Select;
use crate::{Result, Task};

/// Leaving out every pair of folds takes a number of fits that grows with their square. So more folds than this
/// are dealt into this many blocks, and an inner fit leaves out two whole blocks.
const MOST_BLOCKS: usize = 10;

/// How many inner fits there are at most, when all held-out splits train on the same features.
pub fn inner_fit_count(plan: FoldPlan) -> usize {
    let blocks = plan.folds.min(MOST_BLOCKS);
    if plan.forward_only || plan.test_set { 0 } else { blocks * blocks.saturating_sub(1) / 2 }
}

/// The splits inside the training folds of `outer`.
pub(super) fn inner_splits(assignment: &Assignment, outer: Split) -> Vec<Split> {
    let plan = assignment.plan;
    if plan.folds <= MOST_BLOCKS || plan.forward_only || plan.test_set {
        return assignment.tuning(outer.train);
    }
    let without_block = |set: FoldSet, of: usize| {
        (of % MOST_BLOCKS..plan.folds).step_by(MOST_BLOCKS).fold(set, FoldSet::without)
    };
    let mut splits = assignment.tuning(without_block(outer.train, outer.test));
    splits.iter_mut().for_each(|split| split.train = without_block(split.train, split.test));
    splits.retain(|split| assignment.class_counts(split.train).iter().filter(|&&rows| rows > 0).count() >= 2);
    splits
}

/// What sets two fits on the same folds apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variant {
    /// The first test fold that has this version of the learned scores; `None` for the features as they are.
    pub version: Option<usize>,
    /// How many features automatic selection keeps.
    pub kept: Option<usize>,
}

impl Variant {
    /// Of the final fit and of each fit of the sweep, by their training folds.
    pub fn of_each(
        moments: &FoldMoments,
        assignment: &Assignment,
        settings: &FitSettings,
        task: &Task,
    ) -> Result<BTreeMap<FoldSet, Self>> {
        let (training, versions) = (assignment.training(), &moments.versions);
        let tuning = assignment.tuning(training);
        let mut variants = BTreeMap::from([(training, Self::default())]);
        for split in &tuning {
            let columns = versions.columns(split.test);
            let version =
                (0..=split.test).find(|&fold| columns.is_some() && versions.columns(fold) == columns);
            variants.insert(split.train, Self { version, kept: None });
        }
        if !matches!(settings.reduction, Reduction::Select(Select::Auto, _)) {
            return Ok(variants);
        }

        // Each fit chooses how many features to keep by the splits inside it.
        let mut choosers = BTreeMap::<Self, Vec<(FoldSet, Vec<Split>)>>::new();
        for &split in &tuning {
            choosers
                .entry(variants[&split.train])
                .or_default()
                .push((split.train, inner_splits(assignment, split)));
        }
        choosers.entry(Self::default()).or_default().push((training, tuning));
        let choose = |(variant, choosers): (Self, Vec<_>)| {
            let (sets, splits): (Vec<FoldSet>, Vec<_>) = choosers.into_iter().unzip();
            let counts = best_counts(&variant.moments(moments), &splits, settings, task)?;
            Ok(sets
                .into_iter()
                .zip(counts)
                .map(move |(set, kept)| (set, Self { kept: Some(kept), ..variant })))
        };
        let chosen: Vec<_> = choosers.into_par_iter().map(choose).collect::<Result<_>>()?;
        Ok(chosen.into_iter().flatten().collect())
    }

    pub fn moments(self, all: &FoldMoments) -> Cow<'_, FoldMoments> {
        self.version.map_or(Cow::Borrowed(all), |test_fold| all.for_test_fold(test_fold))
    }
}
