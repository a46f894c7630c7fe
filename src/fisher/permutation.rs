//! The out-of-fold AUC under shuffled labels. Z-scores and the total covariance do not depend on the label,
//! so each fold is whitened once, and a shuffle costs only its class means. Learned scores do depend on it:
//! they are learned anew for each shuffle, and whitened against the other features.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::moments::FoldMoments;
use super::settings::{CONDITION_LIMIT, WIDE_LAMBDA};
use super::spectrum::{Spectrum, inverse};
use super::training::{Marginals, TrainingSet};
use crate::linear::{cholesky, gram, product, solve, whiten};
use crate::matrix::{Assignment, Class, Sample, Split};
use crate::metrics::{FoldAuc, PairAucs, pair_aucs};
use crate::{Result, Task};

/// A split's rows, in coordinates in which the training rows' ridged total scatter is the identity.
struct WhitenedSplit {
    test_fold: usize,
    /// The training rows, and then the test rows.
    rows: Vec<usize>,
    trained: usize,
    x: Mat<f64>,
}

/// A test row under one shuffle.
struct TestRow {
    class: usize,
    /// To each class, up to a constant.
    closeness: Vec<f64>,
}

pub struct PermutationTest<'a> {
    sample: &'a Sample,
    splits: Vec<WhitenedSplit>,
}

impl<'a> PermutationTest<'a> {
    pub fn prepare(sample: &'a Sample, task: &Task) -> Result<Self> {
        let learned: Vec<usize> = sample.versions.learned().collect();
        let plain: Vec<usize> = (0..sample.x.ncols()).filter(|feature| !learned.contains(feature)).collect();
        let moments = FoldMoments::of(&sample.matrix(), task)?;
        let of_split = |split| task.check().and_then(|()| WhitenedSplit::of(sample, &moments, &plain, split));
        Ok(Self {
            sample,
            splits: sample.assignment.outer().into_par_iter().map(of_split).collect::<Result<_>>()?,
        })
    }

    /// Under these labels, by row.
    pub fn auc(&self, labels: &[Class], task: &Task) -> Result<Option<f64>> {
        let Assignment { fold, classes, plan, .. } = &self.sample.assignment;
        let relearned = if self.sample.versions.scored().is_empty() {
            None
        } else {
            Some(
                self.sample
                    .relearned(Assignment::new(labels.to_vec(), fold.clone(), *classes, *plan), task)?,
            )
        };
        let of_split = |split: &WhitenedSplit| {
            let scores = relearned.as_ref().and_then(|sample| split.whitened_scores(sample));
            split.test_rows(scores.as_ref().map_or(split.x.get(.., 0..0), Mat::as_ref), labels, *classes)
        };
        let folds: Vec<Vec<TestRow>> = self.splits.iter().filter_map(of_split).collect();
        let of_batch = |batch: &[Vec<TestRow>]| {
            let rows: Vec<&TestRow> = batch.iter().flatten().collect();
            pair_aucs(*classes, rows.iter().map(|row| row.class).enumerate(), |at, class| {
                rows[at].closeness[class]
            })
        };
        let batches = FoldAuc::of(&self.sample.assignment).batches(&folds);
        Ok(PairAucs::over_folds(batches.map(of_batch).collect::<Vec<_>>()).mean())
    }
}

impl WhitenedSplit {
    /// λ is set without the label: the least that is sound, or [`WIDE_LAMBDA`] on a wide table.
    fn of(sample: &Sample, moments: &FoldMoments, plain: &[usize], split: Split) -> Result<Self> {
        let fold_of = |row: usize| usize::from(sample.assignment.fold[row]);
        let mut rows: Vec<usize> =
            (0..sample.x.nrows()).filter(|&row| split.train.contains(fold_of(row))).collect();
        let trained = rows.len();
        rows.extend((0..sample.x.nrows()).filter(|&row| fold_of(row) == split.test));
        if plain.is_empty() {
            return Ok(Self { test_fold: split.test, x: Mat::zeros(rows.len(), 0), rows, trained });
        }

        let marginals = Marginals::of(moments, split.train);
        let training = TrainingSet::of(moments, &marginals, plain.to_vec());
        let spectrum = Spectrum::of(&training.total())?;
        let lambda =
            if training.is_wide() { WIDE_LAMBDA } else { spectrum.extremes().high / CONDITION_LIMIT };
        let vectors = spectrum.leading(spectrum.rank());
        let stretch: Vec<f64> = spectrum
            .values
            .iter()
            .map(|&value| (inverse(value, lambda) / training.freedom as f64).sqrt())
            .collect();
        let whitener = Mat::from_fn(vectors.nrows(), vectors.ncols(), |i, j| {
            vectors[(i, j)] * marginals.scale(plain[i]) * stretch[j]
        });
        let centred = Mat::from_fn(rows.len(), plain.len(), |i, j| {
            sample.x[(rows[i], plain[j])] - marginals.mean[plain[j]]
        });
        Ok(Self { test_fold: split.test, x: product(centred.as_ref(), whitener.as_ref()), rows, trained })
    }

    /// Further whitened coordinates, for what the learned scores S add to the features W: with C = WᵀS and
    /// L·Lᵀ = SᵀS − CᵀC on the training rows, they are (S − W·C)·L⁻ᵀ.
    fn whitened_scores(&self, sample: &Sample) -> Option<Mat<f64>> {
        let columns = sample.versions.columns(self.test_fold);
        let stored: Vec<&[f64]> = (sample.versions.learned())
            .map(|feature| sample.stored_column(columns.as_ref().map_or(feature, |columns| columns[feature])))
            .collect();
        let mut scores = Mat::from_fn(self.rows.len(), stored.len(), |i, j| stored[j][self.rows[i]]);
        for score in 0..scores.ncols() {
            let values = scores.col_as_slice_mut(score);
            let mean = values[..self.trained].iter().sum::<f64>() / self.trained as f64;
            values.iter_mut().for_each(|value| *value -= mean);
        }
        let overlap = product(self.x.get(..self.trained, ..).transpose(), scores.get(..self.trained, ..));
        let mut scatter = gram(scores.get(..self.trained, ..));
        for score in 0..scatter.ncols() {
            scatter[(score, score)] += scatter[(score, score)] / CONDITION_LIMIT + f64::MIN_POSITIVE;
        }
        let factor = cholesky(scatter - gram(overlap.as_ref()))?;
        scores -= product(self.x.as_ref(), overlap.as_ref());
        whiten(factor.as_ref(), scores.as_mut().transpose_mut());
        Some(scores)
    }

    /// The test rows of the classes that were trained on. Here Sw = I − B·Bᵀ, with B the centroids times √n, so by
    /// Woodbury's identity Sw⁻¹B = B·(I − BᵀB)⁻¹.
    fn test_rows(&self, scores: MatRef<'_, f64>, labels: &[Class], classes: usize) -> Option<Vec<TestRow>> {
        let class_of: Vec<usize> = self.rows.iter().map(|&row| usize::from(labels[row])).collect();
        let mut counts = vec![0.0f64; classes];
        class_of[..self.trained].iter().for_each(|&class| counts[class] += 1.0);
        let weights: Vec<f64> = counts.iter().map(|rows| rows.max(1.0).sqrt().recip()).collect();
        let members =
            Mat::from_fn(self.trained, classes, |i, k| if class_of[i] == k { weights[k] } else { 0.0 });

        let mut inner = Mat::<f64>::identity(classes, classes);
        let mut projected = Mat::zeros(classes, self.rows.len() - self.trained);
        for x in [self.x.as_ref(), scores] {
            let (train, test) = x.split_at_row(self.trained);
            let between = product(train.transpose(), members.as_ref());
            inner -= gram(between.as_ref());
            projected += product(between.transpose(), test.transpose());
        }
        let solved = solve(inner, projected)?;
        let rows = class_of[self.trained..].iter().enumerate().filter(|&(_, &class)| counts[class] > 0.0);
        let closeness = |at: usize| (0..classes).map(|class| solved[(class, at)] * weights[class]).collect();
        Some(rows.map(|(at, &class)| TestRow { class, closeness: closeness(at) }).collect())
    }
}
