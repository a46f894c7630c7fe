//! Quadratic discriminant analysis, regularised between each class's own covariance and the pooled one.

use faer::Mat;

use super::class_moments::{self, ClassMoments, Shrinkage, affordable, factor};
use super::{HeldOutScores, ProbeData, ProbeError, ProbeResult, SkipReason, SplitRows, SplitScores};
use crate::linear::{argmax, whiten};
use crate::probes::data::select_rows;
use crate::text::count;

/// From nearly pooled, which suits few rows, to nearly the textbook rule.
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

pub fn held_out(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    let most = affordable(data.assignment.classes);
    // A user who asks for no regularisation gets none, unless a class is too flat for that.
    if data.fisher.lambdas == [0.0] && data.width() <= most {
        match unregularised(data) {
            Err(ProbeError::Skip(SkipReason::FlatClass)) => {}
            done => return done,
        }
    }
    class_moments::held_out(data, most, &SHRINKAGES, log_densities)
}

/// −((x − mₖ)ᵀΣₖ⁻¹(x − mₖ) + ln |Σₖ|) / 2, for each of `rows` and each class.
fn log_densities(
    moments: &ClassMoments,
    shrinkage: Shrinkage,
    split: &SplitRows<'_>,
    rows: &Mat<f64>,
) -> ProbeResult<Mat<f64>> {
    let mut scores = Mat::full(rows.nrows(), split.counts.len(), f64::NEG_INFINITY);
    let mut residuals = rows.clone();
    for class in split.trained_classes() {
        let factor = factor(moments.shrunk(&moments.covariances[class], shrinkage))?;
        let pivots = (0..factor.ncols()).map(|feature| factor[(feature, feature)]);
        if pivots.clone().any(|pivot| pivot < FLAT) {
            return Err(SkipReason::FlatClass.into());
        }
        for (feature, mean) in moments.means[class].iter().enumerate() {
            let both = residuals.col_as_slice_mut(feature).iter_mut().zip(rows.col_as_slice(feature));
            both.for_each(|(residual, value)| *residual = value - mean);
        }
        whiten(factor.as_ref(), residuals.as_mut().transpose_mut());
        let own = scores.col_as_slice_mut(class);
        own.fill(-pivots.map(f64::ln).sum::<f64>());
        for feature in 0..residuals.ncols() {
            own.iter_mut()
                .zip(residuals.col_as_slice(feature))
                .for_each(|(score, residual)| *score -= residual * residual / 2.0);
        }
    }
    Ok(scores)
}

/// The figures use equal priors like every probe's. With a test set, the detail adds the textbook's counts.
fn unregularised(data: &ProbeData<'_>) -> ProbeResult<HeldOutScores> {
    const NONE: Shrinkage = Shrinkage::new(0.0, 0.0);
    data.score_splits(|split| {
        let z = data.z_scores(split, &data.screened(split, usize::MAX));
        let (_, scores) = split.tuned(&[NONE], |split, _| {
            Ok(vec![log_densities(&ClassMoments::of(&z, split), NONE, split, &select_rows(&z, &split.test))?])
        })?;
        let mut detail = String::from("unregularised");
        if data.assignment.plan.test_set {
            let moments = ClassMoments::of(&z, split);
            let errors = |rows: &[usize]| -> ProbeResult<String> {
                let densities = log_densities(&moments, NONE, split, &select_rows(&z, rows))?;
                let priors = split.counts.iter().map(|&rows| (rows as f64).ln());
                let predict = |i| argmax(densities.row(i).iter().zip(priors.clone()).map(|(a, b)| a + b));
                let wrong = rows.iter().enumerate().filter(|&(i, &row)| predict(i) != split.class(row));
                Ok(format!("{} of {}", count(wrong.count()), count(rows.len())))
            };
            let (training, test) = (errors(&split.train)?, errors(&split.test)?);
            detail += &format!("; with the data's priors it misses {training} training and {test} test rows");
        }
        Ok(SplitScores { scores, detail })
    })
}
