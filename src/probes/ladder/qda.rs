//! Quadratic discriminant analysis, regularised between each class's own covariance and the pooled one.

use faer::Mat;

use super::gaussians::{self, Gaussians, Shrinkage, affordable, factor};
use super::{Bench, Classifier, Guess, Held, ProbeKind, Trial};
use crate::error::refuse;
use crate::linear::{argmax, whiten};
use crate::probes::bench::pick;
use crate::text::count;
use crate::{Error, Result};

const SHRINKAGES: [Shrinkage; 6] = [
    Shrinkage::new(0.9, 0.3),
    Shrinkage::new(0.6, 0.01),
    Shrinkage::new(0.3, 0.3),
    Shrinkage::new(0.1, 0.03),
    Shrinkage::new(0.1, 0.0001),
    Shrinkage::new(0.0, 0.001),
];

/// A z-score that varies by less than this, given the features before it, is flat.
const FLAT: f64 = 1e-6;

pub struct Qda {
    /// The user asked for no regularisation, so go without it if the classes allow.
    pub textbook: bool,
}

impl Classifier for Qda {
    fn kind(&self) -> ProbeKind {
        ProbeKind::Qda
    }

    fn held_out(&self, bench: &Bench<'_>) -> Result<Held> {
        let most = affordable(bench.assignment.classes);
        if self.textbook && bench.x.ncols() <= most {
            match unregularised(bench) {
                Err(Error::Numerical(_)) => {}
                done => return done,
            }
        }
        gaussians::held_out(bench, most, &SHRINKAGES, log_densities)
    }
}

/// −((x − mₖ)ᵀΣₖ⁻¹(x − mₖ) + ln |Σₖ|) / 2, for each of `rows` and each class.
fn log_densities(
    gaussians: &Gaussians,
    shrinkage: Shrinkage,
    trial: &Trial<'_>,
    rows: &Mat<f64>,
) -> Result<Mat<f64>> {
    let mut scores = Mat::full(rows.nrows(), trial.counts.len(), f64::NEG_INFINITY);
    let mut gaps = rows.clone();
    for class in trial.known() {
        let factor = factor(gaussians.shrunk(&gaussians.covariances[class], shrinkage))?;
        let pivots = (0..factor.ncols()).map(|feature| factor[(feature, feature)]);
        if pivots.clone().any(|pivot| pivot < FLAT) {
            refuse!(Numerical, "a class is flat in some direction");
        }
        for (feature, mean) in gaussians.means[class].iter().enumerate() {
            let both = gaps.col_as_slice_mut(feature).iter_mut().zip(rows.col_as_slice(feature));
            both.for_each(|(gap, value)| *gap = value - mean);
        }
        whiten(factor.as_ref(), gaps.as_mut().transpose_mut());
        let own = scores.col_as_slice_mut(class);
        own.fill(-pivots.map(f64::ln).sum::<f64>());
        for feature in 0..gaps.ncols() {
            own.iter_mut().zip(gaps.col_as_slice(feature)).for_each(|(score, gap)| *score -= gap * gap / 2.0);
        }
    }
    Ok(scores)
}

/// The figures use equal priors like every probe's. With a test set, the detail adds the textbook's counts.
fn unregularised(bench: &Bench<'_>) -> Result<Held> {
    const NONE: Shrinkage = Shrinkage::new(0.0, 0.0);
    bench.each_trial(|trial| {
        let z = bench.z_scores(trial, &bench.screened(trial, usize::MAX));
        let (_, scores) = trial.tuned(&[NONE], |trial, _| {
            Ok(vec![log_densities(&Gaussians::of(&z, trial), NONE, trial, &pick(&z, &trial.test))?])
        })?;
        let mut detail = String::from("unregularised");
        if bench.assignment.plan.test_set {
            let gaussians = Gaussians::of(&z, trial);
            let errors = |rows: &[usize]| -> Result<String> {
                let densities = log_densities(&gaussians, NONE, trial, &pick(&z, rows))?;
                let priors = trial.counts.iter().map(|&rows| (rows as f64).ln());
                let predict = |i| argmax(densities.row(i).iter().zip(priors.clone()).map(|(a, b)| a + b));
                let wrong = rows.iter().enumerate().filter(|&(i, &row)| predict(i) != trial.class(row));
                Ok(format!("{} of {}", count(wrong.count()), count(rows.len())))
            };
            let (training, test) = (errors(&trial.train)?, errors(&trial.test)?);
            detail += &format!("; with the data's priors it misses {training} training and {test} test rows");
        }
        Ok(Guess { scores, detail })
    })
}
