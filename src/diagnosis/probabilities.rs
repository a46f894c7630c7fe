//! Out-of-fold probabilities: their calibration, how well they bear out, and how likely each row's label is.
//!
//! They all come from fits at the final fit's λ, so that the calibration that they teach suits the saved model.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::explored::{DoubtfulRow, ScoredRow};
use super::fitted::Fitted;
use crate::Result;
use crate::fisher::RidgePath;
use crate::matrix::{RowSource, Split};
use crate::metrics::{Calibration, CalibrationBin, ScoredCase};
use crate::spec::Priors;

/// The calibration is checked on each of this many parts of the folds in turn, and fitted to the others.
const CHECKED_PARTS: usize = 5;
/// Cells of features that are gathered at a time.
const BLOCK_CELLS: usize = 1 << 18;

/// Rows of the sample, with a column of scores for each.
struct SampleScores {
    /// The position of the first of them in the sample.
    first: usize,
    fold: usize,
    scores: Mat<f64>,
}

impl Fitted {
    /// What turns the final fit's scores into probabilities that match the classes' frequencies.
    pub(super) fn calibration(&self) -> Result<&Calibration> {
        if let Some(calibration) = self.calibration.get() {
            return Ok(calibration);
        }
        let calibration = self.softmax().fitted_to(&self.cases(&self.sample_scores(&self.fits.tuning)?)?);
        Ok(self.calibration.get_or_init(|| calibration))
    }

    /// How the probabilities of the held-out rows bear out.
    pub(super) fn calibration_bins(&self) -> Result<Vec<CalibrationBin>> {
        let out_of_fold = self.sample_scores(&self.fits.tuning)?;
        let cases = self.cases(&out_of_fold)?;
        if !self.assignment().plan.test_set {
            return Ok(self.softmax().check(&cases, &cases));
        }
        let tested = self.sample_scores(&self.assignment().outer())?;
        // Test rows are a part of their own, which leaves every other row to fit the calibration.
        let apart = self.cases(&tested)?.into_iter().map(|case| ScoredCase { part: CHECKED_PARTS, ..case });
        Ok(self.softmax().check(&cases, &apart.collect::<Vec<_>>()))
    }

    /// Each row's probability of each class; empty for a row that was never held out.
    pub(super) fn probabilities_of(&self, rows: &[usize]) -> Result<Vec<Vec<f64>>> {
        let (assignment, calibration, x) =
            (self.assignment(), self.calibration()?, self.dataset.gather(rows)?);
        let mut found = vec![Vec::new(); rows.len()];
        for split in self.fits.nested.iter().map(|outer| outer.split) {
            let own: Vec<usize> =
                (0..rows.len()).filter(|&at| usize::from(assignment.fold[rows[at]]) == split.test).collect();
            let own_x = Mat::from_fn(own.len(), x.ncols(), |at, feature| x[(own[at], feature)]);
            let scores = self.scores_by(self.fits.path(split.train), own_x.as_ref());
            for (column, &at) in own.iter().enumerate() {
                found[at] = vec![0.0; assignment.classes];
                calibration.probabilities(scores.col_as_slice(column), &mut found[at]);
            }
        }
        Ok(found)
    }

    /// The probability of its own label for each of [`Fitted::scored_rows`], in that order. It reads every row.
    pub fn label_probabilities(&self) -> Result<Vec<DoubtfulRow>> {
        self.calibration()?;
        let of_block = |rows: &[usize]| {
            let doubtful = |(&index, probabilities): (&usize, Vec<f64>)| {
                let class = usize::from(self.assignment().class[index]);
                let predicted = usize::from(self.scores.predicted[index]);
                DoubtfulRow { index, class, predicted, p_label: probabilities[class] }
            };
            Ok(rows.iter().zip(self.probabilities_of(rows)?).map(doubtful).collect::<Vec<_>>())
        };
        let rows: Vec<usize> = self.scores.held_rows().collect();
        let blocks =
            rows.par_chunks(BLOCK_CELLS.div_ceil(self.dataset.features() + self.assignment().classes));
        Ok(blocks.map(of_block).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Every held-out row, the least likely label first.
    pub fn doubtful_rows(&self) -> Result<Vec<DoubtfulRow>> {
        let mut rows = self.label_probabilities()?;
        rows.par_sort_by(|a, b| a.p_label.total_cmp(&b.p_label));
        Ok(rows)
    }

    /// The nested held-out scores, in the order of the file.
    pub fn scored_rows(&self) -> impl Iterator<Item = ScoredRow<'_>> {
        self.scores.held_rows().map(|index| {
            let place = self.place(index);
            ScoredRow {
                own_row: self.locate(index).1,
                line: place.line,
                file: place.file,
                row: place.row,
                fold: usize::from(self.assignment().fold[index]),
                class: usize::from(self.assignment().class[index]),
                predicted: usize::from(self.scores.predicted[index]),
                score: self.scores.by_row[index],
            }
        })
    }

    /// The probabilities of Gaussian classes, with the sharpness that the out-of-fold moments give.
    fn softmax(&self) -> Calibration {
        let (path, lambda) = (self.path(), self.fits.chosen);
        let per_score = if path.classes() == 2 { path.squared_distance(lambda, 0, 1) / 2.0 } else { 1.0 };
        Calibration::softmax(self.fits.calibration() * per_score, path.log_priors(Priors::Data))
    }

    /// A column for each row of `x`, as a saved model has it: the score, or with more classes the closeness.
    fn scores_by(&self, path: &RidgePath, x: MatRef<'_, f64>) -> Mat<f64> {
        let closeness = path.closeness(self.fits.chosen, x);
        let scale = if path.classes() == 2 { path.score_scale(self.fits.chosen, 0, 1) } else { 1.0 };
        Mat::from_fn(path.classes() - 1, x.nrows(), |class, row| closeness[(row, class + 1)] * scale)
    }

    fn sample_scores(&self, splits: &[Split]) -> Result<Vec<SampleScores>> {
        let folds = self.sample_folds()?;
        let of_split = |split: &Split| SampleScores {
            first: folds[split.test].first,
            fold: split.test,
            scores: self.scores_by(self.fits.path(split.train), folds[split.test].x),
        };
        Ok(splits.par_iter().map(of_split).collect())
    }

    fn cases<'a>(&self, folds: &'a [SampleScores]) -> Result<Vec<ScoredCase<'a>>> {
        let sample = self.sample()?;
        let sampled_share = sample.rows.len() as f64 / self.assignment().rows_used() as f64;
        let mut cases = Vec::new();
        for SampleScores { first, fold, scores } in folds {
            for row in 0..scores.ncols() {
                let class = usize::from(sample.assignment.class[first + row]);
                let weight = sample.class_weights[class] * sampled_share;
                cases.push(ScoredCase {
                    scores: scores.col_as_slice(row),
                    class,
                    part: fold % CHECKED_PARTS,
                    weight,
                });
            }
        }
        Ok(cases)
    }
}
