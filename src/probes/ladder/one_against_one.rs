//! A Fisher discriminant for each pair of classes, under that pair's own covariance.

use faer::Mat;

use super::gaussians::{self, Gaussians, Shrinkage, affordable, log_odds};
use super::{Bench, Classifier, Held, ProbeKind, Trial};
use crate::Result;
use crate::linear::product;

const SHRINKAGES: [Shrinkage; 3] =
    [Shrinkage::new(0.5, 0.3), Shrinkage::new(0.5, 0.01), Shrinkage::new(0.02, 0.001)];

pub struct OneAgainstOne;

impl Classifier for OneAgainstOne {
    fn kind(&self) -> ProbeKind {
        ProbeKind::OneAgainstOne
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let classes = bench.assignment.classes;
        gaussians::held_out(bench, affordable(classes.max(classes * classes / 10)), &SHRINKAGES, scores)
    }
}

/// A class scores its worst log odds against any other, so one that wins every duel comes first.
fn scores(
    gaussians: &Gaussians,
    shrinkage: Shrinkage,
    trial: &Trial<'_>,
    test: &Mat<f64>,
) -> Result<Mat<f64>> {
    let Gaussians { means, covariances, .. } = gaussians;
    let halves: Vec<_> = covariances.iter().map(|own| gaussians.shrunk(own, shrinkage) / 2.0).collect();
    let mut scores = trial.blank_scores();
    trial.known().for_each(|class| scores.col_as_slice_mut(class).fill(f64::MAX));
    for class in trial.known() {
        let rivals: Vec<usize> = trial.known().filter(|&rival| rival > class).collect();
        let duel = |&rival: &usize| log_odds(&halves[class] + &halves[rival], &means[rival], &means[class]);
        let duels = rivals.iter().map(duel).collect::<Result<Vec<_>>>()?;
        let weights = Mat::from_fn(test.ncols(), duels.len(), |feature, duel| duels[duel].0[feature]);
        let projected = product(test.as_ref(), weights.as_ref());
        for (duel, &rival) in rivals.iter().enumerate() {
            for (side, sign) in [(class, 1.0), (rival, -1.0)] {
                let odds = projected.col_as_slice(duel).iter().map(|value| sign * (value + duels[duel].1));
                let own = scores.col_as_slice_mut(side).iter_mut().zip(odds);
                own.for_each(|(worst, odds)| *worst = if odds < *worst { odds } else { *worst });
            }
        }
    }
    Ok(scores)
}
