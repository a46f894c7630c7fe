//! Gradient boosting with even class weights. Each round grows one tree, whose leaves move every class's score.

use faer::Mat;

use super::gradient_tree::{Bag, BucketedFeature, GradientSums, Leaf, grow};
use super::softmax::softmax;
use super::{ProbeResult, SplitRows, SplitScores};
use crate::Task;
use crate::probes::data::select_rows;
use crate::probes::points::{narrowed, widened};
use crate::probes::split::subsample;

/// What the widest [`GradientSums`] has room for.
pub const MOST_CLASSES: usize = 6;

/// Rounds × rate is about 10, as in the defaults of LightGBM and scikit-learn.
const ROUNDS: usize = 70;
const LEARNING_RATE: f64 = 0.15;
/// A tree draws three quarters of the training rows, up to this many.
const ROWS_PER_TREE: usize = 6000;
/// A tree sees half of the features, but within these bounds.
const LEAST_FEATURES: usize = 16;
const MOST_FEATURES: usize = 48;
/// Added to a leaf's curvature, in rows.
const RIDGE: f64 = 1.0;
/// In log odds. Newton's step runs away in a leaf that is sure of the wrong class.
const LONGEST_STEP: f64 = 4.0;

pub fn score_split(columns: &[&[u8]], split: &SplitRows<'_>, task: &Task) -> ProbeResult<SplitScores> {
    let boost = if split.counts.len() == 2 { boost::<4> } else { boost::<{ MOST_CLASSES + 2 }> };
    Ok(SplitScores { scores: boost(columns, split, task)?, detail: format!("{ROUNDS} boosted trees") })
}

fn boost<const LANES: usize>(columns: &[&[u8]], split: &SplitRows<'_>, task: &Task) -> ProbeResult<Mat<f64>> {
    let (mut rng, classes) = (split.rng(), split.counts.len());
    let start = |_, class: usize| if split.counts[class] > 0 { 0.0 } else { f64::NEG_INFINITY };
    let mut scores = Mat::from_fn(split.assignment.class.len(), classes, start);
    let mut members = split.by_class(split.train.iter().copied());
    let mut all_rows: Vec<u32> = split.train.iter().chain(&split.test).map(|&row| row as u32).collect();
    let mut columns: Vec<BucketedFeature<'_>> =
        columns.iter().map(|codes| BucketedFeature::of(codes)).collect();
    let seen = (columns.len() / 2).clamp(LEAST_FEATURES, MOST_FEATURES).min(columns.len());
    // Newton's step for one class overshoots by K / (K − 1) when all classes move at once (Friedman 2001).
    let rate = LEARNING_RATE * (1.0 - 1.0 / classes as f64);
    let mut kept = 0;

    for _ in 0..ROUNDS {
        task.check()?;
        let rows = subsample(&mut members, ROWS_PER_TREE.min(split.train.len() * 3 / 4), &mut rng);
        let mut probabilities = narrowed(select_rows(&scores, &rows).as_ref());
        softmax(&mut probabilities);
        let probabilities = widened(probabilities.as_ref());
        let weights = even_weights(split, &rows);
        let row_sums = |(i, &row): (usize, &usize)| {
            let (own, weight) = (split.class(row), weights[split.class(row)]);
            let gradients =
                (0..classes).map(|class| weight * (f64::from(class == own) - probabilities[(i, class)]));
            let curvature: f64 = probabilities.row(i).iter().map(|p| weight * p * (1.0 - p)).sum();
            GradientSums::<LANES>::of_row(gradients, curvature / classes as f64)
        };
        let bag = Bag { sums: rows.iter().enumerate().map(row_sums).collect(), rows: &rows };

        rng.shuffle(&mut columns[kept..]);
        columns.iter_mut().for_each(|column| column.move_cuts(&mut rng));
        let mut used = grow(&columns[..seen], &bag, &mut all_rows, |Leaf { fitted, rows: reached }| {
            for class in split.trained_classes() {
                let (probabilities, mut gradient, mut curvature) =
                    (probabilities.col_as_slice(class), 0.0, RIDGE);
                for i in fitted.iter().map(|&i| i as usize) {
                    gradient += bag.sums[i].gradient(class);
                    curvature += weights[split.class(rows[i])] * probabilities[i] * (1.0 - probabilities[i]);
                }
                let (scores, step) = (
                    scores.col_as_slice_mut(class),
                    rate * (gradient / curvature).clamp(-LONGEST_STEP, LONGEST_STEP),
                );
                reached.iter().for_each(|&row| scores[row as usize] += step);
            }
        });
        // The columns that served this tree best stay for the next, so a few strong ones are not lost in a crowd.
        used.truncate(seen / 3);
        used.sort_unstable();
        used.iter().enumerate().for_each(|(place, &column)| columns.swap(place, column));
        kept = used.len();
    }
    Ok(select_rows(&scores, &split.test))
}

/// By class, what each of `rows` must weigh for the classes to weigh alike and a row 1 on average.
fn even_weights(split: &SplitRows<'_>, rows: &[usize]) -> Vec<f64> {
    let mut sizes = vec![0usize; split.counts.len()];
    rows.iter().for_each(|&row| sizes[split.class(row)] += 1);
    let each = rows.len() as f64 / split.trained_classes().count() as f64;
    sizes.iter().map(|&size| each / size.max(1) as f64).collect()
}
