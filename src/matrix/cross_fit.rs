//! Cross-fitting: which rows may train the scorer that gives a row its learned score.
//!
//! A score is learned from labels, so a row's own fold never trains its scorer. That is enough for the final fit
//! and for held-out rows. While a fold is held out, though, the training rows' scores must not carry its labels
//! either. So a score has a further *version* for each test fold, from scorers trained without both folds.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use faer::MatMut;

use super::assignment::{Assignment, Class, FoldPlan, FoldSet, NO_CLASS};
use super::block::column_mut;
use super::version_column::VersionColumn;
use crate::{Result, Task};

/// More folds than this share scorers, in this many blocks, so that there are never more than 16 training sets.
const MOST_BLOCKS: usize = 5;
/// The first period has no past and is never held out, so it is cut into slices that score each other.
const FIRST_PERIOD_SLICES: usize = 4;

/// The training sets of a score. Rows are dealt into *parts*, and a training set is some of the parts.
#[derive(Debug)]
pub struct ScorePlan<'a> {
    assignment: &'a Assignment,
    /// Where each row stands in the whole data, if the rows are a sample.
    sampled: Option<&'a [usize]>,
    part: Vec<u8>,
    /// The first holds every training row, and is the saved model's.
    pub sets: Vec<FoldSet>,
    /// By part, the set behind each value that [`Scores`] keeps for a row.
    sets_of_part: Vec<Vec<usize>>,
}

/// Which of a row's scores is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    /// By a scorer trained without the row's own fold.
    CrossFitted,
    /// By the scorer trained on all training rows.
    Saved,
}

/// A row's values are the cross-fitted one, the saved one, and from here on the versions.
const FIRST_VERSION: usize = 2;

fn version_count(plan: FoldPlan) -> usize {
    if plan.forward_only || plan.test_set || plan.folds < 2 { 0 } else { plan.folds.min(MOST_BLOCKS) }
}

impl<'a> ScorePlan<'a> {
    pub fn new(assignment: &'a Assignment, sampled: Option<&'a [usize]>) -> Self {
        let (part, training_sets) =
            if assignment.plan.forward_only { in_time_order(assignment) } else { in_blocks(assignment) };
        let mut sets = vec![training_sets[0][Scoring::Saved as usize]];
        let mut position = |set: FoldSet| {
            sets.iter().position(|&known| known == set).unwrap_or_else(|| {
                sets.push(set);
                sets.len() - 1
            })
        };
        let sets_of_part =
            training_sets.into_iter().map(|own| own.into_iter().map(&mut position).collect()).collect();
        Self { assignment, sampled, part, sets, sets_of_part }
    }

    pub fn rows(&self) -> usize {
        self.part.len()
    }

    pub fn classes(&self) -> usize {
        self.assignment.classes
    }

    pub fn parts(&self) -> usize {
        self.sets_of_part.len()
    }

    #[inline]
    pub fn data_row(&self, row: usize) -> usize {
        self.sampled.map_or(row, |rows| rows[row])
    }

    #[inline]
    pub fn part(&self, row: usize) -> usize {
        usize::from(self.part[row])
    }

    /// `None` for a row that trains no scorer.
    #[inline]
    pub fn training_class(&self, row: usize) -> Option<usize> {
        let class: Class = self.assignment.class[row];
        (class != NO_CLASS && self.sets[0].contains(self.part(row))).then_some(usize::from(class))
    }

    /// For each set, its rows by class.
    pub fn class_counts(&self) -> Vec<Vec<usize>> {
        let mut by_part = vec![vec![0; self.classes()]; self.parts()];
        for row in 0..self.rows() {
            if let Some(class) = self.training_class(row) {
                by_part[self.part(row)][class] += 1;
            }
        }
        let of_set = |set: &FoldSet| {
            (0..self.classes()).map(|class| set.folds().map(|part| by_part[part][class]).sum()).collect()
        };
        self.sets.iter().map(of_set).collect()
    }

    /// How many values each row gets of each score.
    pub fn values_per_row(&self) -> usize {
        self.sets_of_part[0].len()
    }

    /// The position in `sets` behind each of a row's values.
    #[inline]
    pub fn sets_of(&self, row: usize) -> &[usize] {
        &self.sets_of_part[self.part(row)]
    }
}

/// Each row's part, and each part's training sets in the order of a row's values.
type Parts = (Vec<u8>, Vec<Vec<FoldSet>>);

fn in_blocks(assignment: &Assignment) -> Parts {
    let folds = assignment.plan.folds;
    // Leaving out two of two folds would leave nothing, so each is then cut in half.
    let (blocks, slices) = (folds.min(MOST_BLOCKS), if folds == 2 { 2 } else { 1 });
    let (test_part, all) = (blocks * slices, FoldSet::first(blocks * slices));
    let part = |(row, &fold): (usize, &u8)| match usize::from(fold) {
        fold if fold < folds => (fold % blocks + blocks * (row % slices)) as u8,
        _ => test_part as u8,
    };
    let without_block =
        |block: usize| (0..slices).fold(all, |set, slice| set.without(block + blocks * slice));
    let sets = |part: usize| {
        let cross_fitted = if part == test_part { all } else { without_block(part % blocks) };
        let versions = (0..version_count(assignment.plan)).map(|block| without_block(block).without(part));
        [cross_fitted, all].into_iter().chain(versions).collect()
    };
    (assignment.fold.iter().enumerate().map(part).collect(), (0..=test_part).map(sets).collect())
}

fn in_time_order(assignment: &Assignment) -> Parts {
    let training_parts = assignment.plan.folds + FIRST_PERIOD_SLICES - 1;
    let part = |(row, &fold): (usize, &u8)| match usize::from(fold) {
        0 => (row % FIRST_PERIOD_SLICES) as u8,
        period => (period + FIRST_PERIOD_SLICES - 1) as u8,
    };
    let sets = |part: usize| {
        vec![FoldSet::first(part.max(FIRST_PERIOD_SLICES)).without(part), FoldSet::first(training_parts)]
    };
    (assignment.fold.iter().enumerate().map(part).collect(), (0..=training_parts).map(sets).collect())
}

/// One column's learned scores: a feature for each class but the first.
#[derive(Debug)]
pub struct Scores {
    /// By feature; in each, the values of one row lie together.
    pub by_feature: Vec<Vec<f32>>,
    pub values_per_row: usize,
}

impl Scores {
    /// The most that those of one column take.
    pub fn bytes(rows: usize, classes: usize) -> usize {
        size_of::<f32>() * rows * (classes - 1) * (FIRST_VERSION + MOST_BLOCKS)
    }
}

/// The part of a scored column that no label touches, from which its scores can be learned under any labels.
pub trait ScoreLearner: Debug + Send + Sync {
    fn learn(&self, plan: &ScorePlan<'_>, task: &Task) -> Result<Scores>;
}

/// Which features are learned scores, and where their versions lie: after all features, version by version.
#[derive(Debug, Clone, Default)]
pub struct Versions {
    features: usize,
    count: usize,
    scored: Vec<ScoredColumn>,
}

#[derive(Debug, Clone)]
pub struct ScoredColumn {
    pub features: Range<usize>,
    pub learner: Arc<dyn ScoreLearner>,
}

/// For rows without a learned score.
pub static NO_VERSIONS: Versions = Versions { features: 0, count: 0, scored: Vec::new() };

impl Versions {
    pub fn new(features: usize, plan: FoldPlan, scored: Vec<ScoredColumn>) -> Self {
        Self { features, count: if scored.is_empty() { 0 } else { version_count(plan) }, scored }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn scored(&self) -> &[ScoredColumn] {
        &self.scored
    }

    /// The features that are learned scores.
    pub fn learned(&self) -> impl Iterator<Item = usize> {
        self.scored.iter().flat_map(|column| column.features.clone())
    }

    /// The columns of a block that holds every version.
    pub fn stored_width(&self, features: usize) -> usize {
        features + self.count * self.learned().count()
    }

    /// The stored column of each feature while `test_fold` is held out; `None` if each has its own.
    pub fn columns(&self, test_fold: usize) -> Option<Vec<usize>> {
        let version = test_fold.checked_rem(self.count)?;
        let mut columns: Vec<usize> = (0..self.features).collect();
        let first = self.features + version * self.learned().count();
        self.learned().zip(first..).for_each(|(feature, stored)| columns[feature] = stored);
        Some(columns)
    }

    /// The versions of the `scores` of each scored column, at `rows`.
    pub fn at(&self, scores: &[Arc<Scores>], rows: &[usize]) -> Vec<VersionColumn> {
        let (rows, mut columns) = (Arc::<[usize]>::from(rows), Vec::new());
        for place in FIRST_VERSION..FIRST_VERSION + self.count {
            for own in scores {
                for feature in 0..own.by_feature.len() {
                    let (own, rows) = (own.clone(), rows.clone());
                    let value = move |row: &usize| {
                        f64::from(own.by_feature[feature][row * own.values_per_row + place])
                    };
                    columns.push(VersionColumn::lazy(move || rows.iter().map(value).collect()));
                }
            }
        }
        columns
    }

    /// Writes the `scores` of each scored column, and their versions too if `out` is wide enough for them.
    /// `steps` are rows of the scores, each with its row in `out`.
    pub fn fill<'a>(
        &self,
        scores: impl Iterator<Item = &'a Scores>,
        scoring: Scoring,
        steps: impl Iterator<Item = (usize, usize)> + Clone,
        out: &mut MatMut<'_, f64>,
    ) {
        let (learned, versions) =
            (self.learned().count(), if out.ncols() > self.features { self.count } else { 0 });
        let by_feature =
            scores.flat_map(|own| own.by_feature.iter().map(|values| (values, own.values_per_row)));
        for (position, (feature, (values, per_row))) in self.learned().zip(by_feature).enumerate() {
            let of_version =
                |version| (self.features + version * learned + position, FIRST_VERSION + version);
            for (stored, place) in (0..versions).map(of_version).chain([(feature, scoring as usize)]) {
                let column = column_mut(out, stored);
                steps.clone().for_each(|(from, to)| column[to] = values[from * per_row + place].into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assignment(plan: FoldPlan) -> Assignment {
        let folds = plan.folds + usize::from(plan.test_set);
        let fold = (0..240).map(|row| (row * folds / 240) as u8).collect();
        Assignment::new((0..240).map(|row| row % 2).collect(), fold, 2, plan)
    }

    /// The folds whose labels reach one of a row's values.
    fn trained_on(plan: &ScorePlan<'_>, row: usize, value: usize) -> Vec<usize> {
        let set = plan.sets[plan.sets_of(row)[value]];
        let rows = (0..plan.rows()).filter(|&other| set.contains(plan.part(other)));
        assert!(value == Scoring::Saved as usize || !set.contains(plan.part(row)));
        rows.map(|other| plan.assignment.fold[other].into()).collect()
    }

    #[test]
    fn no_version_is_trained_on_its_test_fold_or_on_nothing() {
        for folds in [2, 3, 5, 12] {
            let assignment = assignment(FoldPlan { folds, forward_only: false, test_set: false });
            let plan = ScorePlan::new(&assignment, None);
            assert!(plan.sets.len() <= 16);
            for (row, _, own) in assignment.used() {
                assert!(!trained_on(&plan, row, Scoring::CrossFitted as usize).contains(&own));
                for test in 0..folds {
                    let trained =
                        trained_on(&plan, row, FIRST_VERSION + test % version_count(assignment.plan));
                    assert!(!trained.is_empty() && !trained.contains(&test));
                }
            }
        }
    }

    #[test]
    fn in_time_order_only_the_past_scores_a_row_that_can_be_held_out() {
        let assignment = assignment(FoldPlan { folds: 6, forward_only: true, test_set: true });
        let plan = ScorePlan::new(&assignment, None);
        for (row, _, own) in assignment.used() {
            let latest = trained_on(&plan, row, Scoring::CrossFitted as usize).into_iter().max();
            assert_eq!(latest, Some(own.saturating_sub(1)));
            assert!(!trained_on(&plan, row, Scoring::Saved as usize).contains(&6));
        }
    }
}
