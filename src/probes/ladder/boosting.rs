//! Gradient boosting with even class weights. Each round grows one tree, whose leaves move every class's score.

use faer::Mat;

use super::gradient_tree::{Bag, Cell, Column, Leaf, grow};
use super::softmax::softmax;
use super::{Guess, Trial};
use crate::probes::bench::pick;
use crate::probes::trial::thin;
use crate::{Result, Task};

/// What the widest [`Cell`] has room for.
pub const MOST_CLASSES: usize = 6;

const ROUNDS: usize = 70;
const LEARNING_RATE: f64 = 0.15;
const ROWS_PER_TREE: usize = 6000;
/// A tree sees half of the features, but within these bounds.
const LEAST_FEATURES: usize = 16;
const MOST_FEATURES: usize = 48;
/// Added to a leaf's curvature, in rows.
const RIDGE: f64 = 1.0;

pub fn guess(columns: &[&[u8]], trial: &Trial<'_>, task: &Task) -> Result<Guess> {
    let boost = if trial.counts.len() == 2 { boost::<4> } else { boost::<{ MOST_CLASSES + 2 }> };
    Ok(Guess { scores: boost(columns, trial, task)?, detail: format!("{ROUNDS} boosted trees") })
}

fn boost<const LANES: usize>(columns: &[&[u8]], trial: &Trial<'_>, task: &Task) -> Result<Mat<f64>> {
    let (mut rng, classes) = (trial.rng(), trial.counts.len());
    let start = |_, class: usize| if trial.counts[class] > 0 { 0.0 } else { f64::NEG_INFINITY };
    let mut scores = Mat::from_fn(trial.assignment.class.len(), classes, start);
    let mut members = trial.by_class(trial.train.iter().copied());
    let mut everyone: Vec<u32> = trial.train.iter().chain(&trial.test).map(|&row| row as u32).collect();
    let mut columns: Vec<Column<'_>> = columns.iter().map(|codes| Column::of(codes)).collect();
    let seen = (columns.len() / 2).clamp(LEAST_FEATURES, MOST_FEATURES).min(columns.len());
    // Newton's step for one class overshoots by K / (K − 1) when all classes move at once (Friedman 2001).
    let rate = LEARNING_RATE * (1.0 - 1.0 / classes as f64);
    let mut kept = 0;

    for _ in 0..ROUNDS {
        task.check()?;
        let rows = thin(&mut members, ROWS_PER_TREE.min(trial.train.len() * 3 / 4), &mut rng);
        let mut chances = pick(&scores, &rows);
        softmax(&mut chances);
        let weights = even_weights(trial, &rows);
        let cell = |(i, &row): (usize, &usize)| {
            let (own, weight) = (trial.class(row), weights[trial.class(row)]);
            let gradients =
                (0..classes).map(|class| weight * (f64::from(class == own) - chances[(i, class)]));
            let curvature: f64 = chances.row(i).iter().map(|chance| weight * chance * (1.0 - chance)).sum();
            Cell::<LANES>::of_row(gradients, curvature / classes as f64)
        };
        let bag = Bag { cells: rows.iter().enumerate().map(cell).collect(), rows: &rows };

        rng.shuffle(&mut columns[kept..]);
        columns.iter_mut().for_each(|column| column.move_cuts(&mut rng));
        let mut used = grow(&columns[..seen], &bag, &mut everyone, |Leaf { fitted, rows: reached }| {
            for class in trial.known() {
                let (chances, mut gradient, mut curvature) = (chances.col_as_slice(class), 0.0, RIDGE);
                for i in fitted.iter().map(|&i| i as usize) {
                    gradient += bag.cells[i].gradient(class);
                    curvature += weights[trial.class(rows[i])] * chances[i] * (1.0 - chances[i]);
                }
                let (scores, step) =
                    (scores.col_as_slice_mut(class), rate * (gradient / curvature).clamp(-4.0, 4.0));
                reached.iter().for_each(|&row| scores[row as usize] += step);
            }
        });
        // The columns that served this tree best stay for the next, so a few strong ones are not lost in a crowd.
        used.truncate(seen / 3);
        used.sort_unstable();
        used.iter().enumerate().for_each(|(place, &column)| columns.swap(place, column));
        kept = used.len();
    }
    Ok(pick(&scores, &trial.test))
}

/// By class, what each of `rows` must weigh for the classes to weigh alike and a row 1 on average.
fn even_weights(trial: &Trial<'_>, rows: &[usize]) -> Vec<f64> {
    let mut sizes = vec![0usize; trial.counts.len()];
    rows.iter().for_each(|&row| sizes[trial.class(row)] += 1);
    let each = rows.len() as f64 / trial.known().count() as f64;
    sizes.iter().map(|&size| each / size.max(1) as f64).collect()
}
