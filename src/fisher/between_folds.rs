//! How a pair's score varies between the folds within each class, for many classes on few features.
//!
//! The sum over all classes is a quadratic form in the folds' weights, whose matrices are only as large as the
//! features. So it is made once, and not again for every pair.

use faer::{Mat, MatRef};

use super::separation::TestedPath;
use super::settings::LambdaIndex;
use crate::linear::{add_lower_product, product};

/// This way is the quicker from this many classes for each feature, and for each fold.
const CLASSES_PER_FEATURE: usize = 2;
const CLASSES_PER_FOLD: usize = 12;

/// What two folds, or one with itself, add.
pub(super) struct FoldPair {
    folds: [usize; 2],
    /// Over the features and a constant, or at one λ, the lower triangle over each class but the first.
    form: Mat<f64>,
}

/// Σ n·m² − (Σ n·m)² / Σ n over the folds, summed over the classes, where m is a fold's mean score in a class.
pub(super) struct BetweenFolds(Vec<FoldPair>);

impl BetweenFolds {
    /// Over the features. `None` where it would not pay, or would lose too many digits.
    pub fn of(folds: &[TestedPath<'_>]) -> Option<Self> {
        let (features, classes) = (folds[0].path.weights.nrows(), folds[0].path.classes());
        let pays = classes >= CLASSES_PER_FEATURE * features && classes >= CLASSES_PER_FOLD * folds.len();
        (pays && folds.iter().all(|own| own.path.has_like_distances())).then(|| Self::over_features(folds))
    }

    pub(super) fn over_features(folds: &[TestedPath<'_>]) -> Self {
        let (features, classes) = (folds[0].path.weights.nrows(), folds[0].path.classes());
        let rows = |fold: usize, class: usize| folds[fold].fold.counts[class] as f64;
        let totals: Vec<f64> =
            (0..classes).map(|class| (0..folds.len()).map(|fold| rows(fold, class)).sum()).collect();
        let means = |fold: usize, weight: &dyn Fn(usize) -> f64| {
            Mat::from_fn(features + 1, classes, |feature, class| {
                weight(class)
                    * if feature < features { folds[fold].fold.means[(feature, class)] } else { 1.0 }
            })
        };
        let of_pair = |[f, g]: [usize; 2]| {
            let weight =
                |class| rows(f, class) * (f64::from(f == g) - rows(g, class) / totals[class].max(1.0));
            FoldPair {
                folds: [f, g],
                form: product(means(f, &weight).as_ref(), means(g, &|_| 1.0).transpose()),
            }
        };
        Self((0..folds.len()).flat_map(|f| (f..folds.len()).map(move |g| [f, g])).map(of_pair).collect())
    }

    /// The same over the closeness to each class at one λ.
    pub fn at(&self, folds: &[TestedPath<'_>], lambda: LambdaIndex) -> Self {
        let with_offsets = |own: &TestedPath<'_>| {
            let (weights, offsets) = own.path.linear(lambda);
            faer::concat![[weights], [MatRef::from_row_major_slice(offsets, 1, offsets.len())]]
        };
        let weights: Vec<Mat<f64>> = folds.iter().map(with_offsets).collect();
        let of_pair = |&FoldPair { folds: [f, g], ref form }: &FoldPair| {
            let (own, turned) = (&weights[f], product(form.as_ref(), weights[g].as_ref()));
            let mut form = Mat::zeros(own.ncols(), own.ncols());
            add_lower_product(form.as_mut(), own.transpose(), turned.as_ref(), 1.0);
            if f != g {
                add_lower_product(form.as_mut(), turned.transpose(), own.as_ref(), 1.0);
            }
            FoldPair { folds: [f, g], form }
        };
        Self(self.0.iter().map(of_pair).collect())
    }

    /// After [`BetweenFolds::at`], for a pair whose closeness `scales` turn into its score in each fold.
    #[inline(always)]
    pub fn scatter(&self, pair: (usize, usize), scales: &[f64]) -> f64 {
        let mut sum = 0.0;
        for FoldPair { folds: [f, g], form } in &self.0 {
            sum += scales[*f] * scales[*g] * of_difference(form, pair);
        }
        sum.max(0.0)
    }
}

/// A symmetric form over the closeness to each class but the first, on the difference of a pair's.
#[inline(always)]
pub(super) fn of_difference(form: &Mat<f64>, (a, b): (usize, usize)) -> f64 {
    let own = form[(b - 1, b - 1)];
    if a > 0 { own + (form[(a - 1, a - 1)] - 2.0 * form[(b - 1, a - 1)]) } else { own }
}
