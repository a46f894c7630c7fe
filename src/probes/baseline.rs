//! Fisher's discriminant on the probes' rows: the line to beat.

use faer::Mat;

use super::held_out::HeldOutScores;
use super::skip::ProbeResult;
use crate::fisher::{FitSettings, NestedFits, NestedScores};
use crate::linear::product;
use crate::matrix::{Assignment, Sample};
use crate::metrics::Decision;
use crate::spec::Metric;
use crate::{Result, Task};

/// Screened probes are offered this many of Fisher's axes at most. Later axes part the classes very little.
const MOST_AXES: usize = 32;

/// On fewer rows for each feature, Fisher's axes part the training rows far better than new ones, and mislead a
/// model that is trained on them.
const ROWS_PER_FEATURE_FOR_AXES: usize = 4;

/// The fit to the whole table, which the probes take over if they would only repeat it.
#[derive(Clone, Copy)]
pub struct Headline<'a> {
    pub assignment: &'a Assignment,
    pub fits: &'a NestedFits,
    pub scores: &'a NestedScores,
}

pub struct Baseline {
    pub held_out: HeldOutScores,
    /// Balanced accuracy on its own training rows.
    pub training: f64,
    /// By test fold, the weights of its leading axes; empty if they would mislead.
    axes: Vec<Mat<f64>>,
}

/// The user's λ and reduction, with equal priors and the threshold of best balanced accuracy.
pub fn balanced(user: &FitSettings) -> FitSettings {
    let chosen = user.lambdas.iter().zip(&user.candidates).filter(|&(_, &chosen)| chosen);
    let lambdas: Vec<f64> = chosen.map(|(&lambda, _)| lambda).collect();
    FitSettings {
        candidates: vec![true; lambdas.len()],
        lambdas,
        decision: Decision::default(),
        ..user.clone()
    }
}

impl Baseline {
    pub fn of(sample: &Sample, headline: Headline<'_>, task: &Task) -> ProbeResult<Self> {
        let settings = &headline.fits.settings;
        if sample.assignment.counts == headline.assignment.counts && settings.decision == Decision::default()
        {
            return Self::from_fits(sample, headline.fits, headline.scores, |row| sample.rows[row]);
        }
        let fits = NestedFits::of(&sample.versioned(), &balanced(settings), task)?.without_sweep();
        Self::from_fits(sample, &fits, &NestedScores::of(&sample.versioned(), &fits, task)?, |row| row)
    }

    fn from_fits(
        sample: &Sample,
        fits: &NestedFits,
        scores: &NestedScores,
        position: impl Fn(usize) -> usize,
    ) -> ProbeResult<Self> {
        Ok(Self {
            held_out: HeldOutScores::of_fisher(&sample.matrix(), fits, scores, position)?,
            training: training_accuracy(scores),
            axes: leading_axes(sample, fits)?,
        })
    }

    /// By test fold, every row's place on the leading axes of that split's fit.
    pub fn projections(&self, sample: &Sample) -> Vec<Mat<f64>> {
        let project = |(fold, axes): (usize, &Mat<f64>)| {
            let mut places = product(sample.x.as_ref(), axes.as_ref());
            // Learned scores are swapped for their versions, without copying the other features.
            let Some(columns) = sample.versions.columns(fold) else { return places };
            for feature in sample.versions.learned() {
                let change =
                    faer::ColRef::from_slice(sample.stored_column(columns[feature])) - sample.x.col(feature);
                crate::linear::add_product(places.as_mut(), change.as_mat(), axes.subrows(feature, 1), 1.0);
            }
            places
        };
        self.axes.iter().enumerate().map(project).collect()
    }
}

fn leading_axes(sample: &Sample, fits: &NestedFits) -> Result<Vec<Mat<f64>>> {
    let (rows, features) = sample.x.shape();
    if rows < ROWS_PER_FEATURE_FOR_AXES * features {
        return Ok(Vec::new());
    }
    let mut axes = vec![Mat::zeros(features, 0); sample.assignment.counts.len()];
    for outer in &fits.nested {
        let path = fits.path(outer.split.train);
        let contrasts = path.discriminants(outer.lambda)?.contrasts;
        let own: Vec<_> = contrasts.iter().take(MOST_AXES).map(|own| path.axis(outer.lambda, own)).collect();
        axes[outer.split.test] =
            Mat::from_fn(features, own.len(), |feature, axis| own[axis].weights[feature]);
    }
    Ok(axes)
}

/// The final fit's balanced accuracy on its own rows; for two classes, at their best threshold.
pub fn training_accuracy(scored: &NestedScores) -> f64 {
    let ranking = &scored.training_ranking;
    match scored.threshold {
        Some(_) => ranking.confusion(ranking.best_cut(Metric::Balanced)).balanced_accuracy(),
        None => scored.training_confusion.balanced_accuracy(),
    }
}
