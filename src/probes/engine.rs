//! Fisher's discriminant on features that a probe has made.

use faer::Mat;

use super::bench::{Bench, pick};
use super::held::{Guess, Held, commonest};
use super::trial::{Trial, move_cut_to_zero, rows_of};
use crate::fisher::{FitSettings, FoldMoments, NestedFits, NestedScores};
use crate::matrix::{Assignment, FoldSet, Matrix, NO_CLASS};
use crate::metrics::{Decision, Ranking};
use crate::spec::Priors;
use crate::text::number;
use crate::{Result, Task};

/// The user's λ and reduction, with equal priors and the cut of best balanced accuracy.
pub fn balanced(user: &FitSettings) -> FitSettings {
    let lambdas = user.lambdas.iter().zip(&user.candidates).filter(|entry| *entry.1).map(|entry| *entry.0);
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

/// Every nested fit, ready to be scored without the sweep, which no probe shows.
pub fn solve(rows: Matrix<'_>, settings: &FitSettings, task: &Task) -> Result<NestedFits> {
    Ok(NestedFits::of(&rows, settings, task)?.without_sweep())
}

fn lambda_in_words(lambda: f64) -> String {
    format!("λ {}", number(lambda))
}

/// The λ that most held-out splits chose.
pub fn chosen_lambda(solved: &NestedFits) -> String {
    let choices: Vec<_> =
        solved.nested.iter().map(|outer| lambda_in_words(solved.lambda(outer.lambda))).collect();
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
    bench: &Bench<'_>,
    transform: impl Fn(&[usize]) -> Result<Mat<f64>> + Sync,
) -> Result<Held> {
    let Bench { assignment, task, .. } = *bench;
    if assignment.plan.forward_only && !assignment.plan.test_set {
        return bench.each_trial(|trial| guess(&transform(&trial.train)?, trial, task));
    }
    let rows = Matrix { x: &transform(&rows_of(assignment, assignment.training()))?, assignment };
    let solved = solve(rows, &decades(), task)?;
    Held::of_fisher(NestedScores::of(&rows, &solved, task)?, chosen_lambda(&solved))
}

/// Fisher on features that were made for one trial. `x` has every row of the sample.
pub fn guess(x: &Mat<f64>, trial: &Trial<'_>, task: &Task) -> Result<Guess> {
    let assignment =
        &keeping(trial.assignment, |row| trial.split.train.contains(trial.assignment.fold[row].into()));
    let solved =
        NestedFits::outer(&FoldMoments::of(&Matrix { x, assignment }, task)?, assignment, &decades(), task)?;
    let scores_of = |set: FoldSet, rows: &[usize]| {
        let path = solved.path(set);
        let closeness = path.closeness(solved.chosen, pick(x, rows).as_ref());
        let scale = if assignment.classes == 2 { path.score_scale(solved.chosen, 0, 1) } else { 1.0 };
        let priors = path.log_priors(Priors::Equal);
        Mat::from_fn(rows.len(), assignment.classes, |i, class| closeness[(i, class)] * scale + priors[class])
    };
    let mut scores = scores_of(solved.training, &trial.test);
    if assignment.classes == 2 {
        let out_of_fold = solved.tuning.iter().flat_map(|&split| {
            let rows = Trial::of(assignment, split, 0).test;
            let scores = scores_of(split.train, &rows);
            rows.into_iter().enumerate().map(move |(i, row)| (scores[(i, 1)], trial.class(row) == 1))
        });
        move_cut_to_zero(&mut scores, &Ranking::of_rows(out_of_fold));
    }
    Ok(Guess { scores, detail: lambda_in_words(solved.chosen_lambda()) })
}
