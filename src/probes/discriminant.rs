//! Fisher's discriminant on features that a probe has made.

use faer::Mat;

use super::data::{ProbeData, select_rows};
use super::held_out::{HeldOutScores, SplitScores, commonest};
use super::skip::ProbeResult;
use super::split::{SplitRows, move_threshold_to_zero, rows_of};
use crate::Task;
use crate::fisher::{FitSettings, FoldMoments, NestedFits, NestedScores};
use crate::matrix::{Assignment, FoldSet, Matrix, NO_CLASS};
use crate::metrics::{Decision, Ranking};
use crate::spec::Priors;
use crate::text::number;

/// The user's λ and reduction, with equal priors and the cut of best balanced accuracy.
pub fn balanced(user: &FitSettings) -> FitSettings {
    let lambdas =
        user.lambdas.iter().zip(&user.candidates).filter(|&(_, &chosen)| chosen).map(|(&lambda, _)| lambda);
    let lambdas: Vec<f64> = lambdas.collect();
    FitSettings {
        candidates: vec![true; lambdas.len()],
        lambdas,
        decision: Decision::default(),
        ..user.clone()
    }
}

/// λ in whole decades, which is fine enough for a probe.
fn decades() -> FitSettings {
    FitSettings::among((-4..=2).map(|power| 10f64.powi(power)).collect())
}

fn lambda_in_words(lambda: f64) -> String {
    format!("λ {}", number(lambda))
}

/// Names the λ that most held-out splits chose.
pub fn chosen_lambda(fits: &NestedFits) -> String {
    let choices: Vec<_> =
        fits.nested.iter().map(|outer| lambda_in_words(fits.lambda(outer.lambda))).collect();
    commonest(&Vec::from_iter(choices.iter().map(String::as_str)))
}

/// The assignment with only the rows that `keep` passes.
pub fn keeping(assignment: &Assignment, keep: impl Fn(usize) -> bool) -> Assignment {
    let class =
        assignment.class.iter().enumerate().map(|(row, &class)| if keep(row) { class } else { NO_CLASS });
    Assignment::new(class.collect(), assignment.fold.clone(), assignment.classes, assignment.plan)
}

/// Fisher on what `transform` makes of every row from the values of some reference rows, without their labels.
/// One transform serves all splits, except in time order, where each must keep to its own past.
pub fn transformed(
    data: &ProbeData<'_>,
    transform: impl Fn(&[usize]) -> ProbeResult<Mat<f64>> + Sync,
) -> ProbeResult<HeldOutScores> {
    let ProbeData { assignment, task, .. } = *data;
    if assignment.plan.forward_only && !assignment.plan.test_set {
        return data.score_splits(|split| score_split(&transform(&split.train)?, split, task));
    }
    let rows = Matrix { x: &transform(&rows_of(assignment, assignment.training()))?, assignment };
    let fits = NestedFits::of(&rows, &decades(), task)?.without_sweep();
    HeldOutScores::of_fisher(NestedScores::of(&rows, &fits, task)?, chosen_lambda(&fits))
}

/// Fisher on features that were made for one split. `x` has every row of the sample.
pub fn score_split(x: &Mat<f64>, split: &SplitRows<'_>, task: &Task) -> ProbeResult<SplitScores> {
    let assignment =
        &keeping(split.assignment, |row| split.folds.train.contains(split.assignment.fold[row].into()));
    let fits =
        NestedFits::outer(&FoldMoments::of(&Matrix { x, assignment }, task)?, assignment, &decades(), task)?;
    let scores_of = |set: FoldSet, rows: &[usize]| {
        let path = fits.path(set);
        let closeness = path.closeness(fits.chosen, select_rows(x, rows).as_ref());
        let scale = if assignment.classes == 2 { path.score_scale(fits.chosen, 0, 1) } else { 1.0 };
        let priors = path.log_priors(Priors::Equal);
        Mat::from_fn(rows.len(), assignment.classes, |i, class| closeness[(i, class)] * scale + priors[class])
    };
    let mut scores = scores_of(fits.training, &split.test);
    if assignment.classes == 2 {
        let out_of_fold = fits.tuning.iter().flat_map(|&inner| {
            let rows = SplitRows::of(assignment, inner, 0).test;
            let scores = scores_of(inner.train, &rows);
            rows.into_iter().enumerate().map(move |(i, row)| (scores[(i, 1)], split.class(row) == 1))
        });
        move_threshold_to_zero(&mut scores, &Ranking::of_rows(out_of_fold));
    }
    Ok(SplitScores { scores, detail: lambda_in_words(fits.chosen_lambda()) })
}
