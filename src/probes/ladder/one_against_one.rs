//! A Fisher discriminant for each pair of classes, under that pair's own covariance.

use faer::Mat;

use super::class_moments::{self, ClassMoments, Shrinkage, affordable, log_odds};
use super::{HeldOutScores, ProbeData, ProbeResult, SplitRows};
use crate::linear::product;

/// There are classes² / 2 pairs, and one costs about a fifth of what a class costs QDA.
const PAIR_DISCOUNT: usize = 10;

/// This many classes make 5,000 pairs, which already take as long as all the other probes.
const MOST_CLASSES: usize = 100;

const SHRINKAGES: [Shrinkage; 3] =
    [Shrinkage::new(0.5, 0.3), Shrinkage::new(0.5, 0.01), Shrinkage::new(0.02, 0.001)];

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let classes = data.assignment.classes;
    let most = affordable(classes.max(classes * classes / PAIR_DISCOUNT));
    // K classes may differ in K − 1 directions. On fewer, a loss to Fisher would say nothing about the model.
    if classes > MOST_CLASSES || most < data.width().min(classes - 1) {
        return Err(super::SkipReason::TooManyClasses.into());
    }
    class_moments::held_out(data, most, &SHRINKAGES, scores)
}

/// A class scores its worst log odds against any other, so one that wins every duel comes first.
fn scores(
    moments: &ClassMoments,
    shrinkage: Shrinkage,
    split: &SplitRows<'_>,
    test: &Mat<f64>,
) -> ProbeResult<Mat<f64>> {
    let ClassMoments { means, covariances, .. } = moments;
    let halves: Vec<_> = covariances.iter().map(|own| moments.shrunk(own, shrinkage) / 2.0).collect();
    let mut scores = split.empty_scores();
    split.trained_classes().for_each(|class| scores.col_as_slice_mut(class).fill(f64::MAX));
    for class in split.trained_classes() {
        let rivals: Vec<usize> = split.trained_classes().filter(|&rival| rival > class).collect();
        let duel = |&rival: &usize| log_odds(&halves[class] + &halves[rival], &means[rival], &means[class]);
        let (weights, offsets): (Vec<_>, Vec<_>) = rivals.iter().map(duel).collect::<ProbeResult<_>>()?;
        let weights = Mat::from_fn(test.ncols(), rivals.len(), |feature, duel| weights[duel][feature]);
        let projected = product(test.as_ref(), weights.as_ref());
        for (duel, &rival) in rivals.iter().enumerate() {
            for (side, sign) in [(class, 1.0), (rival, -1.0)] {
                let odds = projected.col_as_slice(duel).iter().map(|value| sign * (value + offsets[duel]));
                let own = scores.col_as_slice_mut(side).iter_mut().zip(odds);
                own.for_each(|(worst, odds)| *worst = if odds < *worst { odds } else { *worst });
            }
        }
    }
    Ok(scores)
}
