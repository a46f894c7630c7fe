//! A Fisher discriminant for each class against all the others together.

use faer::Mat;

use super::class_moments::{self, ClassMoments, Shrinkage, affordable, log_odds};
use super::{HeldOutScores, ProbeData, ProbeResult, SplitRows};
use crate::linear::{apply, gram};

const SHRINKAGES: [Shrinkage; 3] =
    [Shrinkage::new(0.5, 0.3), Shrinkage::new(0.5, 0.01), Shrinkage::new(0.0, 0.001)];

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    // A line is far cheaper to score than a quadratic form, so this affords twice QDA's features.
    class_moments::held_out(data, 2 * affordable(data.assignment.classes), &SHRINKAGES, scores)
}

/// Each class's log odds against the rest, under the mean of the two sides' covariances.
fn scores(
    moments: &ClassMoments,
    shrinkage: Shrinkage,
    split: &SplitRows<'_>,
    test: &Mat<f64>,
) -> ProbeResult<Mat<f64>> {
    let (ClassMoments { means, covariances, .. }, features) = (moments, test.ncols());
    let others = (split.trained_classes().count() - 1).max(1) as f64;
    let all =
        split.trained_classes().fold(Mat::zeros(features, features), |sum, class| sum + &covariances[class]);
    let mut scores = split.empty_scores();
    for class in split.trained_classes() {
        let rest: Vec<usize> = split.trained_classes().filter(|&other| other != class).collect();
        let centre: Vec<f64> =
            (0..features).map(|j| rest.iter().map(|&other| means[other][j]).sum::<f64>() / others).collect();
        let between = gram(Mat::from_fn(rest.len(), features, |i, j| means[rest[i]][j] - centre[j]).as_ref());
        let within = (&covariances[class] + (&all - &covariances[class]) / others) / 2.0;
        let covariance = moments.shrunk(&within, shrinkage) + between / (2.0 * others);
        let (weights, offset) = log_odds(covariance, &centre, &means[class])?;
        let own = scores.col_as_slice_mut(class).iter_mut().zip(apply(test.as_ref(), &weights));
        own.for_each(|(score, projected)| *score = projected + offset);
    }
    Ok(scores)
}
