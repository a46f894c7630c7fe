//! Fisher's discriminant on the probes' rows: the line to beat.

use faer::Mat;

use super::held_out::{HeldOutScores, ScoredFits};
use super::skip::ProbeResult;
use super::split::SplitRows;
use crate::fisher::{FitSettings, NestedFits, NestedScores, OuterFit};
use crate::linear::product;
use crate::matrix::Sample;
use crate::metrics::Decision;
use crate::spec::Metric;
use crate::{Result, Task};

/// Screened probes are offered this many of Fisher's axes at most. Later axes part the classes very little.
const MOST_AXES: usize = 32;

/// On fewer rows for each feature, Fisher's axes part the training rows far better than new ones, and mislead a
/// model that is trained on them.
const ROWS_PER_FEATURE_FOR_AXES: usize = 4;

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
    /// Takes over the `headline`, the fit to the whole table, if it would only repeat that.
    pub fn of(sample: &Sample, headline: ScoredFits<'_>, task: &Task) -> ProbeResult<Self> {
        let (assignment, settings) = (&sample.assignment, &headline.fits.settings);
        let splits = SplitRows::outer(assignment, 0);
        let is_the_headlines = |split: &SplitRows<'_>| {
            headline.holding_out(sample.rows[split.test[0]]).is_some_and(|outer| {
                headline.assignment.counts[outer.split.test] == assignment.counts[split.folds.test]
                    && headline.assignment.class_counts(outer.split.train) == split.counts
            })
        };
        if settings.decision == Decision::default() && splits.iter().all(is_the_headlines) {
            return Self::from_fits(sample, headline, |row| sample.rows[row]);
        }
        let fits = NestedFits::of(&sample.versioned(), &balanced(settings), task)?.without_sweep();
        let scores = &NestedScores::of(&sample.versioned(), &fits, task)?;
        Self::from_fits(sample, ScoredFits { assignment, fits: &fits, scores }, |row| row)
    }

    fn from_fits(
        sample: &Sample,
        fisher: ScoredFits<'_>,
        position: impl Fn(usize) -> usize + Sync,
    ) -> ProbeResult<Self> {
        let (rows, features) = sample.x.shape();
        let mut axes = Vec::new();
        if rows >= ROWS_PER_FEATURE_FOR_AXES * features {
            axes.resize(sample.assignment.counts.len(), Mat::zeros(features, 0));
            for split in SplitRows::outer(&sample.assignment, 0) {
                if let Some(outer) = fisher.holding_out(position(split.test[0])) {
                    axes[split.folds.test] = leading_axes(fisher.fits, outer, features)?;
                }
            }
        }
        let held_out = HeldOutScores::of_fisher(&sample.matrix(), fisher, position)?;
        Ok(Self { held_out, training: training_accuracy(fisher.scores), axes })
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

/// Features by axes.
fn leading_axes(fits: &NestedFits, outer: &OuterFit, features: usize) -> Result<Mat<f64>> {
    let path = fits.path(outer.split.train);
    let contrasts = path.discriminants(outer.lambda)?.contrasts;
    let axes: Vec<_> = contrasts.iter().take(MOST_AXES).map(|own| path.axis(outer.lambda, own)).collect();
    Ok(Mat::from_fn(features, axes.len(), |feature, axis| axes[axis].weights[feature]))
}

/// The final fit's balanced accuracy on its own rows; for two classes, at their best threshold.
pub fn training_accuracy(scored: &NestedScores) -> f64 {
    let ranking = &scored.training_ranking;
    match scored.threshold {
        Some(_) => ranking.confusion(ranking.best_cut(Metric::Balanced)).balanced_accuracy(),
        None => scored.training_confusion.balanced_accuracy(),
    }
}
