//! `skewed`: a long tail hides a column's signal from a linear fit.

use rayon::prelude::*;

use super::evidence::{Evidence, MOST_TRIED, Measurement};
use super::finding::{Code, Finding};
use super::refit::{Refit, USEFUL_GAIN};
use crate::Result;
use crate::features::Transform;
use crate::message::message;
use crate::metrics::HeldOut;
use crate::setting::Setting;
use crate::spec::{Remedy, Treatment};
use crate::text::list;

/// A tail is long from this skewness on. An exponential distribution has 2.
const LONG_TAIL: f64 = 1.5;
/// A column of this many values or fewer is a rating or a count, and has no tail to shorten.
const FEW_VALUES: usize = 10;
/// A transform is worth a refit when the column's share of variance between classes rises by this much,
/// by this many rows' worth (which chance seldom gives), and by this factor.
const LEAST_RISE: f64 = 0.02;
const RISE_IN_ROWS: f64 = 8.0;
const LEAST_FACTOR: f64 = 1.15;
/// When more than this share of many columns gain, the table is of one kind, and all are transformed alike.
const WHOLE_TABLE_SHARE: f64 = 1.0 / 3.0;
/// A log is easier to explain, so ranks must gain this much more.
const RANK_HANDICAP: f64 = 0.015;

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let best_case = |held_out: &HeldOut| 1.0 - f64::midpoint(held_out.auc, held_out.balanced_accuracy);
    if evidence.diagnosis.held_out.as_ref().is_some_and(|held_out| best_case(held_out) < USEFUL_GAIN) {
        return Ok(Vec::new());
    }
    let columns = evidence.unexplained_measurements();
    let mut hidden: Vec<_> =
        columns.par_iter().filter_map(|&own| Some((own, hidden_signal(evidence, own)?))).collect();
    if hidden.is_empty() {
        return Ok(Vec::new());
    }
    hidden.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let mut names: Vec<String> = hidden.iter().map(|(own, _)| evidence.name(own.column).into()).collect();
    let treated = if names.len() > MOST_TRIED && names.len() as f64 / columns.len() as f64 > WHOLE_TABLE_SHARE
    {
        vec!["*".into()]
    } else {
        names.truncate(MOST_TRIED);
        names.clone()
    };

    let remedy = |treatment| Remedy::Treat(treated.clone(), treatment);
    let gain = |refit: &Refit| refit.change().map_or(f64::NEG_INFINITY, |change| change.gain);
    let better = |by_log: Refit, by_rank: Refit| {
        if gain(&by_rank) - RANK_HANDICAP > gain(&by_log) {
            (Treatment::Rank, by_rank)
        } else {
            (Treatment::Log, by_log)
        }
    };
    let (log, rank) = (remedy(Treatment::Log), remedy(Treatment::Rank));
    let (treatment, refit) = match evidence.rehearse(&log)?.zip(evidence.rehearse(&rank)?) {
        None => better(evidence.refit(&log)?, evidence.refit(&rank)?),
        Some((by_log, by_rank)) => match better(by_log, by_rank) {
            (treatment, rehearsed) if rehearsed.may_help() => {
                (treatment, evidence.refit(&remedy(treatment))?)
            }
            _ => return Ok(Vec::new()),
        },
    };
    let (setting, subject) =
        if treatment == Treatment::Rank { (Setting::Rank, "Ranks") } else { (Setting::Log, "A log") };
    if !refit.helps() && !refit.failed() {
        return Ok(Vec::new());
    }
    let claim = format!("A long tail hides the signal of {}", list(&names, 3));
    let advice =
        message![subject, " would bring it out (", setting.set_to(treated.join(",")), ")", refit.ending()];
    let cause = format!("{claim}; {} would help", subject.to_lowercase());
    let caveat = refit.caveat_if_large(format!("long tail: {}", names[0]), &cause);
    let finding = Finding::note(Code::Skewed, format!("{claim}."), advice).warn_if(refit.helps());
    Ok(vec![
        finding
            .about(&names)
            .in_brief(format!("{} has a long tail.", names[0]))
            .with_measured_remedy(remedy(treatment), &refit)
            .in_verdict(caveat),
    ])
}

/// How much more of a long-tailed column's variance lies between the classes once it is transformed, if it is much.
fn hidden_signal(evidence: &Evidence<'_>, own: Measurement) -> Option<f64> {
    let shape = &evidence.shapes[own.feature];
    if shape.skewness.abs() <= LONG_TAIL || shape.distinct <= FEW_VALUES {
        return None;
    }
    let values: Vec<f64> = evidence.values(own).filter(|value| !value.is_nan()).collect();
    let share = |treatment| {
        let transform = Transform::fit(treatment, &values);
        between_share(evidence, evidence.values(own).map(|value| transform.apply(value)))
    };
    let (before, after) = (share(Treatment::Plain), share(Treatment::Log).max(share(Treatment::Rank)));
    let least_rise = (RISE_IN_ROWS / values.len() as f64).max(LEAST_RISE);
    (after - before > least_rise && after > LEAST_FACTOR * before).then_some(after - before)
}

/// The share of the variance that lies between the classes, each class weighing the same.
fn between_share(evidence: &Evidence<'_>, values: impl Iterator<Item = f64>) -> f64 {
    #[derive(Clone, Default)]
    struct Running {
        rows: f64,
        mean: f64,
        squares: f64,
    }
    let assignment = &evidence.sample.assignment;
    let mut classes = vec![Running::default(); assignment.classes];
    for (value, &class) in values.zip(&assignment.class).filter(|(value, _)| !value.is_nan()) {
        let Running { rows, mean, squares } = &mut classes[usize::from(class)];
        *rows += 1.0;
        *squares += (value - *mean).powi(2) * (*rows - 1.0) / *rows;
        *mean += (value - *mean) / *rows;
    }
    classes.retain(|class| class.rows > 0.0);
    let centre = classes.iter().map(|class| class.mean).sum::<f64>() / classes.len() as f64;
    let between: f64 = classes.iter().map(|class| (class.mean - centre).powi(2)).sum();
    between / (between + classes.iter().map(|class| class.squares / class.rows).sum::<f64>())
}
