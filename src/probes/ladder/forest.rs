//! A random forest with even class weights.

use faer::Mat;

use super::tree::{Growth, Tree};
use super::{Guess, Trial};
use crate::probes::trial::thin;
use crate::{Result, Task};

const ROWS_PER_TREE: usize = 6000;

/// Rows × features tried × trees that a forest may spend. Few rows can afford many trees, and need them.
const BUDGET: usize = 1_000_000;
const LEAST_TREES: usize = 32;
const MOST_TREES: usize = 160;

/// Each tree leaves out one part of the training rows, and those rows' votes settle the classes' weights.
const PARTS: usize = 4;

/// Added to a share of the votes, to keep its logarithm finite.
const FLOOR: f64 = 0.005;

pub fn guess(columns: &[&[u8]], trial: &Trial<'_>, task: &Task) -> Result<Guess> {
    let rows = trial.assignment.class.len().min(ROWS_PER_TREE);
    // More than the usual √p features, where the budget allows, lets a few strong ones through a crowd of weak.
    let tried = (columns.len() / 3).min(BUDGET / (rows * LEAST_TREES)).max(columns.len().isqrt() + 1);
    let trees = (BUDGET / (rows * tried)).clamp(LEAST_TREES, MOST_TREES).next_multiple_of(PARTS);
    let growth = Growth { tried, least_leaf: 1 + rows / 3000, classes: trial.counts.len() };
    let (mut rng, mut votes) = (trial.rng(), Mat::zeros(growth.classes, trial.assignment.class.len()));
    for left_out in parts(trial) {
        let mut bag =
            trial.by_class(trial.train.iter().copied().filter(|row| left_out.binary_search(row).is_err()));
        for _ in 0..trees / PARTS {
            task.check()?;
            let rows = thin(&mut bag, ROWS_PER_TREE, &mut rng);
            let tree = Tree::grow(columns, &trial.assignment.class, &rows, growth, &mut rng);
            tree.vote(columns, &left_out, PARTS as f64 / trees as f64, &mut votes);
            tree.vote(columns, &trial.test, 1.0 / trees as f64, &mut votes);
        }
    }
    let (weights, mut scores) = (evening_weights(trial, &votes), trial.blank_scores());
    for class in trial.known() {
        for (score, &row) in scores.col_as_slice_mut(class).iter_mut().zip(&trial.test) {
            *score = ((votes[(class, row)] + FLOOR) * weights[class]).ln();
        }
    }
    Ok(Guess { scores, detail: format!("a random forest of {trees}") })
}

/// Whole folds where there are enough, which keeps a group's rows together.
fn parts(trial: &Trial<'_>) -> [Vec<usize>; PARTS] {
    let folds: Vec<usize> = trial.split.train.folds().collect();
    let mut parts = [const { Vec::new() }; PARTS];
    for (at, row) in trial.by_class(trial.train.iter().copied()).concat().into_iter().enumerate() {
        let fold = folds.partition_point(|&fold| fold < usize::from(trial.assignment.fold[row]));
        parts[if folds.len() >= PARTS { fold } else { at } % PARTS].push(row);
    }
    parts.iter_mut().for_each(|rows| rows.sort_unstable());
    parts
}

/// Pure leaves favour common classes whatever the rows' weights. These factors undo that: under them, and with the
/// classes counted alike, the left-out rows give each class the same share of the votes.
fn evening_weights(trial: &Trial<'_>, votes: &Mat<f64>) -> Vec<f64> {
    let rows = thin(&mut trial.by_class(trial.train.iter().copied()), ROWS_PER_TREE, &mut trial.rng());
    let classes = trial.by_class(rows);
    let mut weights: Vec<f64> = trial.counts.iter().map(|&rows| f64::from(rows > 0)).collect();
    for _ in 0..12 {
        let mut shares = vec![0.0; weights.len()];
        for (&row, size) in classes.iter().flat_map(|rows| rows.iter().map(|row| (row, rows.len() as f64))) {
            let weighted =
                votes.col_as_slice(row).iter().zip(&weights).map(|(vote, weight)| (vote + FLOOR) * weight);
            let scale = (weighted.clone().sum::<f64>() * size).recip();
            shares.iter_mut().zip(weighted).for_each(|(share, vote)| *share += vote * scale);
        }
        trial.known().for_each(|class| weights[class] /= shares[class]);
    }
    weights
}
