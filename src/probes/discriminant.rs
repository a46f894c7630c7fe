//! Fisher's discriminant on features that a probe has made.

use faer::Mat;

use super::held_out::{HeldOutScores, ScoredFits, SplitScores, lambda_in_words};
use super::skip::ProbeResult;
use super::split::{SplitRows, move_threshold_to_zero};
use crate::Task;
use crate::fisher::{FitSettings, FoldMoments, NestedFits, NestedScores};
use crate::matrix::{Assignment, BlockReader, FoldSet, NO_CLASS, RowSource, Versions, column_mut};
use crate::metrics::Ranking;
use crate::spec::Priors;

/// Rows whose features are worked out as they are read, so that they take no memory.
/// `column(j)` gives a function from a row to its value in stored column j.
pub struct ComputedRows<'a, F> {
    pub assignment: &'a Assignment,
    pub features: usize,
    pub versions: &'a Versions,
    pub column: F,
}

impl<F: Fn(usize) -> V + Sync, V: Fn(usize) -> f64> RowSource for ComputedRows<'_, F> {
    fn assignment(&self) -> &Assignment {
        self.assignment
    }

    fn features(&self) -> usize {
        self.features
    }

    fn versions(&self) -> &Versions {
        self.versions
    }

    fn reader(&self) -> BlockReader<'_> {
        Box::new(|moves, mut out| {
            for j in 0..out.ncols() {
                let (value, to) = ((self.column)(j), column_mut(&mut out, j));
                moves.iter().for_each(|step| to[step.to as usize] = value(step.from as usize));
            }
            Ok(())
        })
    }
}

/// λ in whole decades, which is fine enough for a probe.
pub fn decades() -> FitSettings {
    FitSettings::among((-4..=2).map(|power| 10f64.powi(power)).collect())
}

/// The assignment with only the rows that `keep` passes.
pub fn keeping(assignment: &Assignment, keep: impl Fn(usize) -> bool) -> Assignment {
    let class =
        assignment.class.iter().enumerate().map(|(row, &class)| if keep(row) { class } else { NO_CLASS });
    Assignment::new(class.collect(), assignment.fold.clone(), assignment.classes, assignment.plan)
}

/// Fisher on features that serve every split.
pub fn held_out(rows: &dyn RowSource, settings: &FitSettings, task: &Task) -> ProbeResult<HeldOutScores> {
    let fits = NestedFits::of(rows, settings, task)?.without_sweep();
    let scores = &NestedScores::of(rows, &fits, task)?;
    HeldOutScores::of_fisher(rows, ScoredFits { assignment: rows.assignment(), fits: &fits, scores }, |row| {
        row
    })
}

/// Fisher on features that were made for one split. `column` is as in [`ComputedRows`].
pub fn score_split<V: Fn(usize) -> f64>(
    features: usize,
    column: impl Fn(usize) -> V + Sync,
    split: &SplitRows<'_>,
    task: &Task,
) -> ProbeResult<SplitScores> {
    let assignment =
        &keeping(split.assignment, |row| split.folds.train.contains(split.assignment.fold[row].into()));
    let data = ComputedRows { assignment, features, versions: &Versions::default(), column };
    let fits = NestedFits::outer(&FoldMoments::of(&data, task)?, assignment, &decades(), task)?;
    let scores_of = |set: FoldSet, rows: &[usize]| -> ProbeResult<Mat<f64>> {
        let path = fits.path(set);
        let closeness = path.closeness(fits.chosen, data.gather(rows)?.as_ref());
        let scale = if assignment.classes == 2 { path.score_scale(fits.chosen, 0, 1) } else { 1.0 };
        let priors = path.log_priors(Priors::Equal);
        Ok(Mat::from_fn(rows.len(), priors.len(), |i, class| closeness[(i, class)] * scale + priors[class]))
    };
    let mut scores = scores_of(fits.training, &split.test)?;
    if assignment.classes == 2 {
        let mut out_of_fold = Vec::new();
        for &inner in &fits.tuning {
            let rows = SplitRows::of(assignment, inner, 0).test;
            let scores = scores_of(inner.train, &rows)?;
            out_of_fold
                .extend(rows.iter().enumerate().map(|(i, &row)| (scores[(i, 1)], split.class(row) == 1)));
        }
        move_threshold_to_zero(&mut scores, &Ranking::of_rows(out_of_fold.into_iter()));
    }
    Ok(SplitScores { scores, detail: lambda_in_words(fits.chosen_lambda()) })
}
