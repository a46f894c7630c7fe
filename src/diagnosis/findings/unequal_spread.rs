//! `unequal-spread`: one class is far more spread out than another, though Fisher assumes one spread.
//!
//! Spreads come from quartiles, which a few outliers do not move. They are compared in the scores, where they bear on the
//! decision, and in the columns of most weight.

use super::evidence::Evidence;
use super::finding::{Code, Finding};
use super::refit::USEFUL_GAIN;
use crate::Result;
use crate::diagnosis::result::Separability;
use crate::features::ColumnKind;
use crate::matrix::FeatureKind;
use crate::message::message;
use crate::metrics::Distribution;
use crate::setting::Setting;
use crate::spec::{Remedy, ThresholdRule};
use crate::text::{percent, significant};

/// The ratio of spreads from which a curved boundary starts to gain.
const NOTED_RATIO: f64 = 2.0;
/// The ratio must be this much even at the low end of its interval.
const SURE_RATIO: f64 = 1.7;
/// The quartiles of a smaller class are too unsteady to judge.
const LEAST_ROWS: usize = 30;
/// These many columns and rows give the typical spread closely enough.
const COLUMNS_JUDGED: usize = 12;
const ROWS_JUDGED: usize = 4000;
/// Quartiles say little about a column in which two rows tie more often than this.
const MOST_TIES: f64 = 0.1;
/// The log of a spread from quartiles has a variance of about this, divided by the rows.
const LOG_SPREAD_VARIANCE: f64 = 1.36;

/// The two classes whose spreads differ most.
struct Contrast {
    ratio: f64,
    tight: usize,
    wide: usize,
    place: &'static str,
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let (diagnosis, assignment) = (evidence.diagnosis, &evidence.sample.assignment);
    let (separability, counts) =
        (diagnosis.verdict.separability, assignment.class_counts(assignment.training()));
    let Some(in_columns) = typical_log_spreads(evidence, &counts) else { return Ok(Vec::new()) };
    let scores = diagnosis.thresholds.iter().flat_map(|scores| &scores.ranking.classes);
    let along_w: Vec<f64> = scores.map(|class| class.robust_deviation().ln()).collect();
    let contrasts =
        [contrast(&along_w, &counts, "in its scores"), contrast(&in_columns, &counts, "in the main columns")];
    let largest = contrasts.into_iter().flatten().max_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let Some(Contrast { ratio, tight, wide, place }) =
        largest.filter(|_| separability != Separability::Clean)
    else {
        return Ok(Vec::new());
    };
    let [tight, wide] = [tight, wide].map(|class| &diagnosis.data.classes[class].name);
    let message = format!(
        "Class {wide} is {} times as spread out as class {tight} {place}, but Fisher assumes one spread.",
        significant(ratio, 2)
    );
    let by_bayes = evidence.fitted.scores.rules.iter().find(|outcome| outcome.rule == ThresholdRule::Bayes);
    let by_bayes =
        by_bayes.map(|outcome| outcome.confusion.balanced_accuracy()).zip(diagnosis.held_out.as_ref());
    let by_bayes = by_bayes.filter(|(after, before)| *after >= before.balanced_accuracy + USEFUL_GAIN);
    let helps = by_bayes.is_some_and(|(after, before)| {
        after - before.balanced_accuracy >= evidence.standard_error(&before.confusion)
    });
    let ending = if let Some((after, before)) = by_bayes {
        let figures = format!("balanced accuracy {} → {}", percent(before.balanced_accuracy), percent(after));
        message![
            "; ",
            Setting::Threshold.set_to(ThresholdRule::Bayes),
            " gives each class its own spread: {figures}."
        ]
    } else {
        message!["."]
    };
    let finding = Finding::note(
        Code::UnequalSpread,
        message,
        message!["QDA allows for this, and a log may even it out", ending],
    )
    .in_brief(format!("Class {wide} is far more spread out."))
    .warn_if(helps);
    Ok(vec![finding.with_remedy(by_bayes.map(|_| Remedy::Threshold(ThresholdRule::Bayes)))])
}

/// By class, the mean log spread of the measured columns of most weight. `None` if there are no such columns.
fn typical_log_spreads(evidence: &Evidence<'_>, counts: &[usize]) -> Option<Vec<f64>> {
    let sample = evidence.sample;
    let log_spreads = |feature: usize| {
        let mut by_class = vec![Vec::new(); counts.len()];
        for row in (0..sample.rows.len()).step_by(sample.rows.len() / ROWS_JUDGED + 1) {
            by_class[usize::from(sample.assignment.class[row])].push(sample.x[(row, feature)]);
        }
        by_class
            .into_iter()
            .map(|values| Distribution::of(values).robust_deviation().ln())
            .collect::<Vec<f64>>()
    };
    let is_measured = |&feature: &usize| {
        evidence.features.kind(feature) == FeatureKind::Continuous
            && evidence.fitted.states[evidence.fitted.dataset.columns()[evidence.features.column_of(feature)]]
                .kind
                == ColumnKind::Number
            && evidence.shapes[feature].tie_chance < MOST_TIES
    };
    let varies_in_every_class = |spreads: &Vec<f64>| {
        spreads.iter().zip(counts).all(|(spread, &rows)| spread.is_finite() || rows < LEAST_ROWS)
    };
    let by_weight =
        evidence.diagnosis.importance.iter().map(|entry| evidence.fitted.path().features[entry.position]);
    let columns: Vec<_> = by_weight
        .filter(is_measured)
        .take(COLUMNS_JUDGED)
        .map(log_spreads)
        .filter(varies_in_every_class)
        .collect();
    let mean =
        |class: usize| columns.iter().map(|spreads| spreads[class]).sum::<f64>() / columns.len() as f64;
    (!columns.is_empty()).then(|| (0..counts.len()).map(mean).collect())
}

fn contrast(log_spreads: &[f64], counts: &[usize], place: &'static str) -> Option<Contrast> {
    let judged =
        (0..log_spreads.len()).filter(|&class| counts[class] >= LEAST_ROWS && log_spreads[class].is_finite());
    let order = |a: &usize, b: &usize| log_spreads[*a].total_cmp(&log_spreads[*b]);
    let (tight, wide) = (judged.clone().min_by(order)?, judged.max_by(order)?);
    let error = (LOG_SPREAD_VARIANCE * (1.0 / counts[tight] as f64 + 1.0 / counts[wide] as f64)).sqrt();
    let difference = log_spreads[wide] - log_spreads[tight];
    let is_clear = difference > NOTED_RATIO.ln() && difference - 2.0 * error > SURE_RATIO.ln();
    is_clear.then_some(Contrast { ratio: difference.exp(), tight, wide, place })
}
