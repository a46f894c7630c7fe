//! Fewer folds for the probes, where the user's would cost much and add little.

use std::borrow::Cow;

use super::gains::even_rows;
use crate::matrix::{Assignment, Fold, FoldPlan, Sample, Versions};
use crate::{Result, Task};

/// More folds than this are merged. They would cost the probes their square, and tell nothing new.
pub const MOST_FOLDS: usize = 10;

/// Up to this many rows × (features + classes), the probes take a second or two on every fold.
const SMALL_WORK: usize = 2_000_000;

/// On this many test rows, a gain of 0.03 is beyond noise for models that disagree on one row in eight.
const ENOUGH_TEST_ROWS: f64 = 1500.0;

/// A single split deals the folds into at most this many blocks, as the versions of a learned score do.
const BLOCKS: usize = 5;

/// Its folds are the rows to fit to, the rows to choose settings by, and the test rows.
const SINGLE_SPLIT: FoldPlan = FoldPlan { folds: 2, forward_only: true, test_set: true };

/// The folds of a single split, if the work is large and one block of folds is enough to judge the probes by.
pub fn single_split(assignment: &Assignment, features: usize) -> Option<Assignment> {
    let (plan, blocks) = (assignment.plan, assignment.plan.folds.min(BLOCKS));
    let work = assignment.rows_used() * (features + assignment.classes);
    if work <= SMALL_WORK || plan.test_set || blocks <= SINGLE_SPLIT.folds {
        return None;
    }
    let role = |fold| (block_of(fold, plan, blocks) + SINGLE_SPLIT.folds + 1).saturating_sub(blocks);
    let split = regrouped(assignment, SINGLE_SPLIT, role);
    let is_enough = |counts: &Vec<usize>| {
        let evidence =
            |(class, &rows): (usize, &usize)| assignment.units(class, rows * blocks) / blocks as f64;
        even_rows(counts.iter().enumerate().map(evidence)) >= ENOUGH_TEST_ROWS
    };
    split.counts.iter().all(is_enough).then_some(split)
}

/// The sample under the folds that [`single_split`] gave it.
pub fn with_single_split(mut sample: Sample, split: Assignment) -> Sample {
    // The features become the version of the learned scores that knows nothing of the test rows.
    if let Cow::Owned(x) = sample.x_for(sample.assignment.plan.folds.min(BLOCKS) - 1) {
        sample.x = x;
    }
    Sample {
        versions: Versions::new(sample.x.ncols(), split.plan, sample.versions.scored().to_vec()),
        versions_x: Vec::new(),
        assignment: split,
        ..sample
    }
}

/// The sample with its folds merged into [`MOST_FOLDS`], if it has more. A merged fold keeps its groups whole.
pub fn with_few_folds(sample: Sample, task: &Task) -> Result<Sample> {
    let plan = sample.assignment.plan;
    if plan.folds <= MOST_FOLDS {
        return Ok(sample);
    }
    let merge = |fold| if fold == plan.folds { MOST_FOLDS } else { block_of(fold, plan, MOST_FOLDS) };
    let assignment = regrouped(&sample.assignment, FoldPlan { folds: MOST_FOLDS, ..plan }, merge);
    // Folds that lie `MOST_FOLDS` apart share their versions of a learned score, but neighbouring periods do not.
    if plan.forward_only && !sample.versions.scored().is_empty() {
        return sample.relearned(assignment, task);
    }
    Ok(Sample { assignment, ..sample })
}

/// Periods join their neighbours, and other folds are dealt out in turn.
fn block_of(fold: usize, plan: FoldPlan, blocks: usize) -> usize {
    if plan.forward_only { fold * blocks / plan.folds } else { fold % blocks }
}

fn regrouped(assignment: &Assignment, plan: FoldPlan, new_fold: impl Fn(usize) -> usize) -> Assignment {
    let fold = assignment.fold.iter().map(|&fold| new_fold(fold.into()) as Fold).collect();
    let regrouped = Assignment::new(assignment.class.clone(), fold, assignment.classes, plan);
    Assignment { independent: assignment.independent.clone(), ..regrouped }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matrix::Class;

    const FIVE: FoldPlan = FoldPlan { folds: 5, forward_only: false, test_set: false };

    /// One row in `period` is positive, in every fold.
    fn assignment(rows: usize, period: usize, plan: FoldPlan) -> Assignment {
        let class = (0..rows).map(|row| Class::from(row % period == 0)).collect();
        Assignment::new(class, (0..rows).map(|row| (row * plan.folds / rows) as Fold).collect(), 2, plan)
    }

    #[test]
    fn a_single_split_needs_large_work_and_enough_evidence_of_each_class() {
        let is_split = |assignment: &Assignment, features| single_split(assignment, features).is_some();
        let even = assignment(10_000, 2, FIVE);
        assert!(is_split(&even, 199) && !is_split(&even, 198));
        assert!(
            !is_split(&assignment(7000, 2, FIVE), 1000) && !is_split(&assignment(10_000, 10, FIVE), 1000)
        );
        assert!(!is_split(&Assignment { independent: Some(vec![500; 2]), ..even }, 1000));
        assert!(!is_split(&assignment(10_000, 2, FoldPlan { folds: 2, ..FIVE }), 1000));
    }

    #[test]
    fn a_single_split_tests_a_fifth_of_the_folds_and_in_time_order_the_latest() {
        for forward_only in [false, true] {
            let before = assignment(10_000, 2, FoldPlan { folds: 10, forward_only, ..FIVE });
            let split = single_split(&before, 1000).unwrap();
            assert_eq!(split.counts, [[3000; 2], [1000; 2], [1000; 2]]);
            let roles = Vec::from_iter(split.fold.iter().copied().step_by(1000));
            let expected = [[0, 0, 0, 1, 2, 0, 0, 0, 1, 2], [0, 0, 0, 0, 0, 0, 1, 1, 2, 2]];
            assert_eq!(roles, expected[usize::from(forward_only)]);
        }
    }
}
