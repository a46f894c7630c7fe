//! A random forest with even class weights.

use faer::Mat;

use super::gini_tree::{Tree, TreeSettings};
use super::{ProbeResult, SplitRows, SplitScores};
use crate::Task;
use crate::probes::split::subsample;

/// More rows than this slow a tree more than they improve it.
const ROWS_PER_TREE: usize = 6000;

/// Rows × features tried × trees that a forest may spend. Few rows can afford many trees, and need them.
const BUDGET: usize = 1_000_000;
const LEAST_TREES: usize = 32;
const MOST_TREES: usize = 160;

/// Each tree leaves out one part of the training rows, and those rows' votes settle the classes' weights.
const PARTS: usize = 4;

/// Added to a share of the votes, to keep its logarithm finite.
const FLOOR: f64 = 0.005;

/// The smallest leaf grows by a row for every this many training rows, which keeps large trees quick.
const ROWS_PER_LEAF_ROW: usize = 3000;

/// Steps of iterative scaling, which is enough to even the classes' shares.
const EVENING_STEPS: usize = 12;

pub fn score_split(columns: &[&[u8]], split: &SplitRows<'_>, task: &Task) -> ProbeResult<SplitScores> {
    let rows = split.assignment.class.len().min(ROWS_PER_TREE);
    // More than the usual √p features, where the budget allows, lets a few strong ones through a crowd of weak.
    let tried = (columns.len() / 3).min(BUDGET / (rows * LEAST_TREES)).max(columns.len().isqrt() + 1);
    let trees = (BUDGET / (rows * tried)).clamp(LEAST_TREES, MOST_TREES).next_multiple_of(PARTS);
    let settings =
        TreeSettings { tried, least_leaf: 1 + rows / ROWS_PER_LEAF_ROW, classes: split.counts.len() };
    let (mut rng, mut votes) = (split.rng(), Mat::zeros(settings.classes, split.assignment.class.len()));
    for left_out in parts(split) {
        let mut bag =
            split.by_class(split.train.iter().copied().filter(|row| left_out.binary_search(row).is_err()));
        for _ in 0..trees / PARTS {
            task.check()?;
            let rows = subsample(&mut bag, ROWS_PER_TREE, &mut rng);
            let tree = Tree::grow(columns, &split.assignment.class, &rows, settings, &mut rng);
            tree.vote(columns, &left_out, PARTS as f64 / trees as f64, &mut votes);
            tree.vote(columns, &split.test, 1.0 / trees as f64, &mut votes);
        }
    }
    let (weights, mut scores) = (evening_weights(split, &votes), split.empty_scores());
    for class in split.trained_classes() {
        for (score, &row) in scores.col_as_slice_mut(class).iter_mut().zip(&split.test) {
            *score = ((votes[(class, row)] + FLOOR) * weights[class]).ln();
        }
    }
    Ok(SplitScores { scores, detail: format!("a random forest of {trees}") })
}

/// Whole folds where there are enough, which keeps a group's rows together.
fn parts(split: &SplitRows<'_>) -> [Vec<usize>; PARTS] {
    let folds: Vec<usize> = split.folds.train.folds().collect();
    let mut parts = [const { Vec::new() }; PARTS];
    for (at, row) in split.by_class(split.train.iter().copied()).concat().into_iter().enumerate() {
        let fold = folds.partition_point(|&fold| fold < usize::from(split.assignment.fold[row]));
        parts[if folds.len() >= PARTS { fold } else { at } % PARTS].push(row);
    }
    parts.iter_mut().for_each(|rows| rows.sort_unstable());
    parts
}

/// Pure leaves favour common classes whatever the rows' weights. These factors undo that: under them, and with the
/// classes counted alike, the left-out rows give each class the same share of the votes.
fn evening_weights(split: &SplitRows<'_>, votes: &Mat<f64>) -> Vec<f64> {
    let rows = subsample(&mut split.by_class(split.train.iter().copied()), ROWS_PER_TREE, &mut split.rng());
    let classes = split.by_class(rows);
    let mut weights: Vec<f64> = split.counts.iter().map(|&rows| f64::from(rows > 0)).collect();
    for _ in 0..EVENING_STEPS {
        let mut shares = vec![0.0; weights.len()];
        for (&row, size) in classes.iter().flat_map(|rows| rows.iter().map(|row| (row, rows.len() as f64))) {
            let weighted =
                votes.col_as_slice(row).iter().zip(&weights).map(|(vote, weight)| (vote + FLOOR) * weight);
            let scale = (weighted.clone().sum::<f64>() * size).recip();
            shares.iter_mut().zip(weighted).for_each(|(share, vote)| *share += vote * scale);
        }
        split.trained_classes().for_each(|class| weights[class] /= shares[class]);
    }
    weights
}
