//! A training set: the merged moments of some folds, in that set's own z-scores.

use faer::Mat;

use super::covariance::{Covariance, ResidualRun, Residuals};
use super::moments::{FoldMoments, Moments, Scatter, pick_rows};
use super::spectrum::Spectrum;
use crate::Result;
use crate::linear::{LowerTriangle, gram, vectorised};
use crate::matrix::FoldSet;

/// All that a training set knows of each feature by itself.
#[derive(Debug, Clone)]
pub struct Marginals {
    set: FoldSet,
    pub counts: Vec<usize>,
    /// Features by classes, in original units.
    pub class_means: Mat<f64>,
    pub mean: Vec<f64>,
    /// The population deviation; 0 for a constant.
    pub deviation: Vec<f64>,
    /// The share of the variance that lies between the classes.
    pub between_share: Vec<f64>,
}

/// Moves `mean` towards `other`. Equal means stay exact, which keeps a constant's variance at 0.
fn blend(mean: &mut [f64], other: &[f64], share: f64) {
    mean.iter_mut().zip(other).for_each(|(mean, other)| *mean += share * (other - *mean));
}

fn add_squared_differences(sums: &mut [f64], a: &[f64], b: &[f64], rows: usize) {
    sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += rows as f64 * (a - b) * (a - b));
}

/// Each class that has rows in each fold of the set.
fn cells(moments: &FoldMoments, set: FoldSet) -> impl Iterator<Item = (&Moments, usize)> {
    let folds = set.folds().map(|fold| &moments.folds[fold]);
    folds.flat_map(|fold| {
        (0..fold.counts.len()).filter(|&class| fold.counts[class] > 0).map(move |class| (fold, class))
    })
}

impl Marginals {
    pub fn of(moments: &FoldMoments, set: FoldSet) -> Self {
        let (features, classes) = (moments.features(), moments.folds[0].counts.len());
        let (mut counts, mut class_means) = (vec![0; classes], Mat::zeros(features, classes));
        for (fold, class) in cells(moments, set) {
            counts[class] += fold.counts[class];
            let share = fold.counts[class] as f64 / counts[class] as f64;
            blend(class_means.col_as_slice_mut(class), fold.means.col_as_slice(class), share);
        }
        let (mut rows, mut mean) = (0, vec![0.0; features]);
        for class in (0..classes).filter(|&class| counts[class] > 0) {
            rows += counts[class];
            blend(&mut mean, class_means.col_as_slice(class), counts[class] as f64 / rows as f64);
        }

        let mut between = vec![0.0; features];
        for (class, &rows) in counts.iter().enumerate() {
            add_squared_differences(&mut between, class_means.col_as_slice(class), &mean, rows);
        }
        let mut total = between.clone();
        for fold in set.folds() {
            total.iter_mut().zip(&moments.folds[fold].diagonal).for_each(|(sum, square)| *sum += square);
        }
        for (fold, class) in cells(moments, set) {
            add_squared_differences(
                &mut total,
                fold.means.col_as_slice(class),
                class_means.col_as_slice(class),
                fold.counts[class],
            );
        }
        let deviation = total.iter().map(|total| (total / rows as f64).sqrt()).collect();
        let between_share =
            between.iter().zip(&total).map(|(part, total)| part / total.max(f64::MIN_POSITIVE)).collect();
        Self { set, counts, class_means, mean, deviation, between_share }
    }

    pub fn rows(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Frees all but the counts.
    pub(super) fn counts_only(self) -> Self {
        let (mean, deviation, between_share) = Default::default();
        Self { class_means: Mat::new(), mean, deviation, between_share, ..self }
    }

    /// The degrees of freedom within classes, n − K.
    pub fn freedom(&self) -> usize {
        (self.rows() - self.counts.iter().filter(|&&rows| rows > 0).count()).max(1)
    }

    /// How far a class's mean lies from that of all other rows, in standard errors within classes.
    pub fn t_score(&self, feature: usize, class: usize, shrinkage: f64) -> f64 {
        let (own, all) = (self.counts[class] as f64, self.rows() as f64);
        if own == 0.0 || own == all {
            return 0.0;
        }
        let shift = (self.class_means[(feature, class)] - self.mean[feature]) * self.scale(feature);
        shift / ((self.within_deviation(feature) + shrinkage) * (1.0 / own - 1.0 / all).sqrt())
    }

    /// The deviation of a feature's z-score within classes.
    pub fn within_deviation(&self, feature: usize) -> f64 {
        (1.0 - self.between_share[feature]).max(f64::EPSILON).sqrt()
    }

    /// What turns a feature into its z-score; 0 for a constant.
    pub fn scale(&self, feature: usize) -> f64 {
        if self.deviation[feature] > 0.0 { self.deviation[feature].recip() } else { 0.0 }
    }
}

/// Some or all features of a training set, as z-scores.
#[derive(Debug, Clone)]
pub struct TrainingSet {
    /// Ascending positions among all features.
    pub features: Vec<usize>,
    pub counts: Vec<usize>,
    pub freedom: usize,
    /// Features by classes; 0 for an absent class.
    pub centroids: Mat<f64>,
    /// Σ, the pooled within-class covariance.
    pub(super) covariance: Covariance,
}

impl TrainingSet {
    pub fn whole(moments: &FoldMoments, marginals: &Marginals) -> Self {
        Self::of(moments, marginals, (0..moments.features()).collect())
    }

    /// `features` must ascend.
    pub fn of(moments: &FoldMoments, marginals: &Marginals, features: Vec<usize>) -> Self {
        let means = pick_rows(&marginals.class_means, &features);
        let centroids =
            Mat::from_fn(features.len(), marginals.counts.len(), |i, class| match marginals.counts[class] {
                0 => 0.0,
                _ => (means[(i, class)] - marginals.mean[features[i]]) * marginals.scale(features[i]),
            });
        let freedom = marginals.freedom();
        let scales: Vec<f64> =
            features.iter().map(|&feature| marginals.scale(feature) / (freedom as f64).sqrt()).collect();
        let covariance = match moments.folds[0].scatter {
            Scatter::Matrix(_) => {
                Covariance::Matrix(merged_matrix(moments, marginals.set, &features, &means, &scales))
            }
            Scatter::Residuals(_) => {
                match Residuals::new(runs(moments, marginals.set, &features, &means), scales) {
                    all if FoldMoments::is_dual(all.features(), all.rows()) => Covariance::Residuals(all),
                    all => Covariance::of(gram(all.of_features(0..all.features()).transpose()).as_ref()),
                }
            }
        };
        Self { features, counts: marginals.counts.clone(), freedom, centroids, covariance }
    }

    pub fn rows(&self) -> usize {
        self.counts.iter().sum()
    }

    /// More features than the rows can fill a covariance for: p > n − K.
    pub fn is_wide(&self) -> bool {
        self.features.len() > self.freedom
    }

    /// The first class that has rows.
    pub(super) fn first_class(&self) -> usize {
        self.counts.iter().position(|&rows| rows > 0).unwrap_or(0)
    }

    /// For each class but the first, its centroid less that of the first class that has rows.
    pub(super) fn differences(&self) -> Mat<f64> {
        let origin = self.first_class();
        Mat::from_fn(self.features.len(), self.counts.len() - 1, |i, k| {
            self.centroids[(i, k + 1)] - self.centroids[(i, origin)]
        })
    }

    /// B, with B·Bᵀ = Sb / (n − K). Then Σ + B·Bᵀ is the total covariance, n / (n − K) times the correlations.
    pub(super) fn between(&self) -> Mat<f64> {
        let weight = |class: usize| (self.counts[class] as f64 / self.freedom as f64).sqrt();
        Mat::from_fn(self.features.len(), self.counts.len(), |i, class| {
            self.centroids[(i, class)] * weight(class)
        })
    }

    /// Σ + B·Bᵀ, which no label touches.
    pub(super) fn total(&self) -> Covariance {
        self.covariance.plus(self.between())
    }

    /// The spectrum of Σ, or of Σ within the span of the leading principal components.
    pub fn spectrum(&self, components: Option<usize>) -> Result<Spectrum> {
        let Some(components) = components else { return Spectrum::sparing_vectors(&self.covariance) };
        let basis = Spectrum::principal_axes(&self.total(), components)?;
        Ok(Spectrum::of_matrix(self.covariance.within(basis.as_ref()).as_ref())?.within(&basis))
    }
}

/// The folds' scatters, plus that of their class means about the set's.
fn merged_matrix(
    moments: &FoldMoments,
    set: FoldSet,
    features: &[usize],
    means: &Mat<f64>,
    scales: &[f64],
) -> LowerTriangle {
    let cells: Vec<_> = cells(moments, set).collect();
    let shifts = Mat::from_fn(cells.len(), scales.len(), |cell, at| {
        let (fold, class) = cells[cell];
        (fold.counts[class] as f64).sqrt() * (fold.means[(features[at], class)] - means[(at, class)])
    });
    let mut sum = LowerTriangle::zeros(scales.len());
    sum.add_gram(shifts.as_ref());
    let are_first = features.iter().copied().eq(0..features.len());
    sum.change_columns(|j, lower| {
        vectorised(
            #[inline(always)]
            || {
                for fold in set.folds() {
                    let Scatter::Matrix(scatter) = &moments.folds[fold].scatter else { continue };
                    let column = scatter.column(features[j]);
                    if are_first {
                        lower.iter_mut().zip(column).for_each(|(sum, value)| *sum += value);
                    } else {
                        lower
                            .iter_mut()
                            .zip(&features[j..])
                            .for_each(|(sum, row)| *sum += column[row - features[j]]);
                    }
                }
                let scale = scales[j];
                lower.iter_mut().zip(&scales[j..]).for_each(|(sum, other)| *sum = *sum * scale * other);
            },
        );
    });
    sum
}

/// The folds' residuals, with what moves them to be about the set's class means.
fn runs(moments: &FoldMoments, set: FoldSet, features: &[usize], means: &Mat<f64>) -> Vec<ResidualRun> {
    let narrowed = (features.len() < moments.features()).then(|| moments.subset(features));
    let moments = narrowed.as_ref().unwrap_or(moments);
    let run = |(fold, class): (&Moments, usize)| {
        let Scatter::Residuals(residuals) = &fold.scatter else { return None };
        let first: usize = fold.counts[..class].iter().sum();
        let shift =
            fold.means.col_as_slice(class).iter().zip(means.col_as_slice(class)).map(|(own, all)| own - all);
        Some(ResidualRun {
            residuals: residuals.clone(),
            columns: first..first + fold.counts[class],
            shift: shift.collect(),
        })
    };
    cells(moments, set).filter_map(run).collect()
}
