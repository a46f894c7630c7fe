//! A long tail that hides a column's signal from a linear fit.

use rayon::prelude::*;

use super::cells::{MOST_COLUMNS, Plain, noted_if_grave};
use super::{Code, Evidence, Finding, Trial, option};
use crate::Result;
use crate::features::Transform;
use crate::metrics::Distribution;
use crate::spec::{Remedy, Treatment};
use crate::text::list;

/// The share of the variance that lies between the classes, each class weighing the same.
fn between_share(evidence: &Evidence<'_>, values: impl Iterator<Item = f64>) -> f64 {
    let assignment = &evidence.sample.assignment;
    let mut sums = vec![[0.0; 3]; assignment.classes];
    for (value, &class) in values.zip(&assignment.class).filter(|row| !row.0.is_nan()) {
        let [rows, mean, squares] = &mut sums[usize::from(class)];
        *rows += 1.0;
        *squares += (value - *mean).powi(2) * (*rows - 1.0) / *rows;
        *mean += (value - *mean) / *rows;
    }
    sums.retain(|class| class[0] > 0.0);
    let centre = sums.iter().map(|class| class[1]).sum::<f64>() / sums.len() as f64;
    let between: f64 = sums.iter().map(|class| (class[1] - centre).powi(2)).sum();
    between / (between + sums.iter().map(|class| class[2] / class[0]).sum::<f64>())
}

pub(super) fn skewed(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    let long_tailed = |own: &&Plain| {
        evidence.shapes[own.feature].skewness.abs() > 1.5 && evidence.shapes[own.feature].distinct > 10
    };
    let hidden = |own: &Plain| {
        let values = Distribution::of(own.values(evidence).collect());
        let share = |treatment| {
            let transform = Transform::fit(treatment, &values);
            between_share(evidence, own.values(evidence).map(|value| transform.apply(value)))
        };
        let (before, after) = (share(Treatment::Plain), share(Treatment::Log).max(share(Treatment::Rank)));
        (after - before > (8.0 / values.rows() as f64).max(0.02) && after > 1.15 * before)
            .then_some((after - before, own.column))
    };
    let mut found: Vec<(f64, usize)> = columns.par_iter().filter(long_tailed).filter_map(hidden).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names: Vec<String> = found.iter().map(|found| evidence.name(found.1).into()).collect();
    let treated = match names.len() {
        0 => return Ok(Vec::new()),
        count if count > MOST_COLUMNS && 3 * count > columns.len() => vec!["*".into()],
        count => names[..count.min(MOST_COLUMNS)].to_vec(),
    };

    let mut trials = Vec::new();
    for (treatment, flag) in [(Treatment::Log, "--log"), (Treatment::Rank, "--rank")] {
        let remedy = Remedy::Treat(treated.clone(), treatment);
        trials.extend(evidence.trial(&remedy)?.map(|trial| (trial, remedy, flag)));
    }
    // The log is easier to explain, so ranks must be clearly better.
    let merit =
        |(trial, _, flag): &(Trial, Remedy, &str)| trial.gain() - if *flag == "--rank" { 0.015 } else { 0.0 };
    let best = trials.into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b)));
    let Some((trial, remedy, flag)) = best.filter(|best| best.0.helps()) else { return Ok(Vec::new()) };
    let names = if treated[0] == "*" { names } else { treated.clone() };
    let claim = format!("A long tail hides the signal of {}", list(&names, 3));
    let advice = format!(
        "{} would bring it out ({}): {}.",
        if flag == "--log" { "A log" } else { "Ranks" },
        option(flag, &treated),
        trial.figures()
    );
    let finding = Finding::warning(Code::Skewed, format!("{claim}."), advice).about(&names).mended_by(remedy);
    let cause = format!("{claim}; {} would help", if flag == "--log" { "a log" } else { "ranks" });
    Ok(vec![noted_if_grave(finding, &trial, format!("long tail: {}", names[0]), cause)])
}
