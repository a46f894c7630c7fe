//! A Fisher discriminant for each class against all the others together.

use faer::Mat;

use super::gaussians::{self, Gaussians, Shrinkage, affordable, log_odds};
use super::{Bench, Classifier, Held, ProbeKind, Trial};
use crate::Result;
use crate::linear::{apply, gram};

const SHRINKAGES: [Shrinkage; 3] =
    [Shrinkage::new(0.5, 0.3), Shrinkage::new(0.5, 0.01), Shrinkage::new(0.0, 0.001)];

pub struct OneAgainstRest;

impl Classifier for OneAgainstRest {
    fn kind(&self) -> ProbeKind {
        ProbeKind::OneAgainstRest
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        // A line is far cheaper to score than a quadratic form, so this affords twice QDA's features.
        gaussians::held_out(bench, 2 * affordable(bench.assignment.classes), &SHRINKAGES, scores)
    }
}

/// Each class's log odds against the rest, under the mean of the two sides' covariances.
fn scores(
    gaussians: &Gaussians,
    shrinkage: Shrinkage,
    trial: &Trial<'_>,
    test: &Mat<f64>,
) -> Result<Mat<f64>> {
    let (Gaussians { means, covariances, .. }, features) = (gaussians, test.ncols());
    let others = (trial.known().count() - 1).max(1) as f64;
    let all = trial.known().fold(Mat::zeros(features, features), |sum, class| sum + &covariances[class]);
    let mut scores = trial.blank_scores();
    for class in trial.known() {
        let rest: Vec<usize> = trial.known().filter(|&other| other != class).collect();
        let centre: Vec<f64> =
            (0..features).map(|j| rest.iter().map(|&other| means[other][j]).sum::<f64>() / others).collect();
        let between = gram(Mat::from_fn(rest.len(), features, |i, j| means[rest[i]][j] - centre[j]).as_ref());
        let within = (&covariances[class] + (&all - &covariances[class]) / others) / 2.0;
        let covariance = gaussians.shrunk(&within, shrinkage) + between / (2.0 * others);
        let (weights, offset) = log_odds(covariance, &centre, &means[class])?;
        let own = scores.col_as_slice_mut(class).iter_mut().zip(apply(test.as_ref(), &weights));
        own.for_each(|(score, projected)| *score = projected + offset);
    }
    Ok(scores)
}
