//! `shift`: a test set's class shares or columns differ clearly from those of the training rows.

use rayon::prelude::*;

use super::evidence::Evidence;
use super::finding::{Caveat, Code, Finding};
use crate::Result;
use crate::metrics::normal_quantile;
use crate::text::{list, percent};

/// The chance that a test set drawn like the training rows shows any difference that is taken as clear.
const DOUBT: f64 = 0.001;
/// A class's share has shifted when its odds change by this factor.
const LEAST_ODDS_RATIO: f64 = 1.5;
/// A column has shifted when it moves by this many deviations within the classes, or its spread does.
const LEAST_MOVE: f64 = 0.5;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    if !evidence.fitted.assignment().plan.test_set {
        return Ok(Vec::new());
    }
    let features = evidence.features;
    let least_errors =
        -normal_quantile(DOUBT / (4 * features.all.len() + 2 * evidence.class_rows.len()) as f64);
    let largest_move = |column: usize| {
        let moves =
            features.columns[column].clone().map(|feature| clear_move(evidence, feature, least_errors));
        (column, moves.fold(0.0, f64::max))
    };
    let mut moved: Vec<_> = (0..features.columns.len()).into_par_iter().map(largest_move).collect();
    // Later rows have later dates as a matter of course.
    moved.retain(|&(column, size)| {
        size >= LEAST_MOVE && !evidence.is_date(evidence.fitted.dataset.columns()[column])
    });
    moved.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let names: Vec<&str> = moved.iter().map(|&(column, _)| evidence.name(column)).collect();

    let mut claims = Vec::from_iter(shifted_class(evidence, least_errors));
    let mut advice = Vec::new();
    if !claims.is_empty() {
        advice.push("Precision, accuracy and probabilities follow the class shares; AUC and recall do not.");
    }
    if !names.is_empty() {
        claims.push(format!("the values of {} have moved", list(&names, 4)));
        advice.push("Check for a change of units, coding or source. If the change is real, train on rows like the test set.");
    }
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    let message = format!("The test set is unlike the training rows: {}.", claims.join(", and "));
    let caveat = Caveat { brief: Some("test set differs".into()), sentence: message.clone() };
    let finding = Finding::warning(Code::Shift, message, advice.join(" "))
        .in_brief("The test set is unlike the training rows.");
    Ok(vec![finding.about(names).in_verdict(caveat)])
}

/// A clause on the class whose share changes most clearly.
fn shifted_class(evidence: &Evidence<'_>, least_errors: f64) -> Option<String> {
    let assignment = evidence.fitted.assignment();
    let sides =
        [assignment.class_counts(assignment.training()), assignment.counts[assignment.plan.folds].clone()];
    let [trained, tested] = sides.each_ref().map(|counts| counts.iter().sum::<usize>() as f64);
    let shares = |class: usize| [sides[0][class] as f64 / trained, sides[1][class] as f64 / tested];
    let clear_errors = |class: usize| {
        // Half a row is added to each count, so that an absent class has odds too.
        let cells = [(&sides[0], trained), (&sides[1], tested)]
            .map(|(counts, all)| [counts[class] as f64 + 0.5, all - counts[class] as f64 + 0.5]);
        let log_ratio = (cells[1][0] / cells[1][1] * cells[0][1] / cells[0][0]).ln().abs();
        let errors = log_ratio / cells.as_flattened().iter().map(|rows| rows.recip()).sum::<f64>().sqrt();
        (log_ratio >= LEAST_ODDS_RATIO.ln() && errors >= least_errors).then_some((class, errors))
    };
    // Of two classes, the positive one is named.
    let classes = usize::from(assignment.classes == 2)..assignment.classes;
    let (class, _) = classes.filter_map(clear_errors).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let [before, after] = shares(class).map(percent);
    Some(format!(
        "class {} is {after} of it against {before} in training",
        evidence.diagnosis.data.classes[class].name
    ))
}

/// How far a feature's level or spread moves within the classes, in deviations; 0 if chance could do that.
fn clear_move(evidence: &Evidence<'_>, feature: usize, least_errors: f64) -> f64 {
    let (assignment, values) = (&evidence.sample.assignment, evidence.sample.x.col_as_slice(feature));
    let mut means = vec![0.0; assignment.classes];
    let trained = assignment.class_counts(assignment.training());
    for (row, class, _) in assignment.used().filter(|&(_, _, fold)| fold < assignment.plan.folds) {
        means[class] += values[row] / trained[class] as f64;
    }
    let of = |statistic: fn(f64) -> f64| {
        // The rows, sum and sum of squares of the training rows, and of the test rows.
        let mut sums = [[0.0; 3]; 2];
        for (row, class, fold) in assignment.used() {
            let (value, [rows, sum, squares]) = (
                statistic(values[row] - means[class]),
                &mut sums[usize::from(fold == assignment.plan.folds)],
            );
            (*rows, *sum, *squares) = (*rows + 1.0, *sum + value, *squares + value * value);
        }
        let [before, after] = sums.map(|[rows, sum, _]| sum / rows);
        let [variance_before, variance_after] =
            sums.map(|[rows, sum, squares]| squares / rows - (sum / rows).powi(2));
        let [rows_before, rows_after] = sums.map(|[rows, ..]| rows / evidence.rows_per_unit());
        // A few test rows understate their own variance, so it counts as no less than that of training.
        let error = (variance_before / rows_before + variance_after.max(variance_before) / rows_after).sqrt();
        let distance = (after - before).abs();
        if distance > least_errors * error {
            distance / f64::midpoint(variance_before, variance_after).sqrt()
        } else {
            0.0
        }
    };
    // A test row's learned score comes from more training rows than a training row's does, so its spread differs.
    let is_learned = evidence.sample.versions.learned().any(|learned| learned == feature);
    of(|residual| residual).max(if is_learned { 0.0 } else { of(f64::abs) })
}
