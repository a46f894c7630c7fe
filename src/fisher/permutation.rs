//! The out-of-fold AUC under shuffled labels. Z-scores and the total covariance do not depend on the label,
//! so each fold is whitened once, and a shuffle costs only its class means.

use faer::Mat;
use rayon::prelude::*;

use super::moments::FoldMoments;
use super::settings::{CONDITION_LIMIT, WIDE_LAMBDA};
use super::spectrum::{Spectrum, inverse};
use super::training::{Marginals, TrainingSet};
use crate::linear::{gram, product, solve};
use crate::matrix::{Class, Matrix, RowSource};
use crate::metrics::{PairAucs, pair_aucs};
use crate::{Result, Task};

/// A split's rows, in coordinates in which the training rows' ridged total scatter is the identity.
struct Whitened {
    train: WhitenedRows,
    test: WhitenedRows,
}

struct WhitenedRows {
    rows: Vec<usize>,
    x: Mat<f64>,
}

pub struct PermutationTest {
    classes: usize,
    splits: Vec<Whitened>,
}

impl PermutationTest {
    /// λ is set without the label: the least that is sound, or [`WIDE_LAMBDA`] on a wide table.
    pub fn prepare(rows: Matrix<'_>, task: &Task) -> Result<Self> {
        let (assignment, moments) = (rows.assignment, FoldMoments::of(&rows, task)?);
        let splits = assignment.outer().into_par_iter().map(|split| {
            task.check()?;
            let marginals = Marginals::of(&moments, split.train);
            let training = TrainingSet::whole(&moments, &marginals);
            let spectrum = Spectrum::of(training.total())?;
            let lambda =
                if training.is_wide() { WIDE_LAMBDA } else { spectrum.extremes().high / CONDITION_LIMIT };
            let vectors = spectrum.leading(spectrum.rank());
            let stretch: Vec<f64> = spectrum
                .values
                .iter()
                .map(|&e| (inverse(e, lambda) / training.freedom as f64).sqrt())
                .collect();
            let whitener = Mat::from_fn(vectors.nrows(), vectors.ncols(), |i, j| {
                vectors[(i, j)] * marginals.scale(i) * stretch[j]
            });
            let whiten = |wanted: &dyn Fn(usize) -> bool| -> Result<_> {
                let members: Vec<usize> =
                    assignment.used().filter(|&(_, _, fold)| wanted(fold)).map(|(row, ..)| row).collect();
                let mut x = rows.gather(&members)?;
                for (feature, mean) in marginals.mean.iter().enumerate() {
                    x.col_as_slice_mut(feature).iter_mut().for_each(|value| *value -= mean);
                }
                Ok(WhitenedRows { rows: members, x: product(x.as_ref(), whitener.as_ref()) })
            };
            Ok(Whitened {
                train: whiten(&|fold| split.train.contains(fold))?,
                test: whiten(&|fold| fold == split.test)?,
            })
        });
        Ok(Self { classes: assignment.classes, splits: splits.collect::<Result<_>>()? })
    }

    /// Of these labels, by row.
    pub fn auc(&self, labels: &[Class]) -> Option<f64> {
        PairAucs::over_folds(self.splits.iter().filter_map(|split| self.aucs(split, labels))).mean()
    }

    /// Here Sw = I − B·Bᵀ, with B the centroids times √n, so by Woodbury Sw⁻¹B = B·(I − BᵀB)⁻¹.
    fn aucs(&self, split: &Whitened, labels: &[Class]) -> Option<Vec<Option<f64>>> {
        let Whitened { train: WhitenedRows { rows: train, x }, test: WhitenedRows { rows: test, x: held } } =
            split;
        let mut counts = vec![0.0f64; self.classes];
        train.iter().for_each(|&row| counts[usize::from(labels[row])] += 1.0);
        let weights: Vec<f64> = counts.iter().map(|rows| rows.max(1.0).sqrt().recip()).collect();
        let members = Mat::from_fn(train.len(), self.classes, |i, k| {
            if usize::from(labels[train[i]]) == k { weights[k] } else { 0.0 }
        });
        let between = product(x.transpose(), members.as_ref());
        let inner = Mat::<f64>::identity(self.classes, self.classes) - gram(between.as_ref());
        let closeness = solve(inner, product(held.as_ref(), between.as_ref()).transpose().to_owned())?;

        let rows = test.iter().map(|&row| usize::from(labels[row])).enumerate();
        let trained = rows.filter(|&(_, class)| counts[class] > 0.0);
        Some(pair_aucs(self.classes, trained, |row, class| closeness[(class, row)] * weights[class]))
    }
}
