//! Values that hide a column's signal: a code that stands for a gap, a long tail, a few stray cells.

use rayon::prelude::*;

use super::{Code, Evidence, Finding, Trial, option};
use crate::Result;
use crate::dataset::{Form, Transform, numbers_at};
use crate::linear::{dot, unit};
use crate::spec::{Remedy, Treatment};
use crate::table::NaRule;
use crate::text::{counted, list, percent, significant};
use crate::validate::Distribution;

const SENTINELS: [f64; 12] =
    [0.0, -1.0, 99.0, 999.0, 9999.0, 99999.0, 999_999.0, -9.0, -99.0, -999.0, -9999.0, -99999.0];
/// The most columns that one kind of finding names or tries.
const MOST_COLUMNS: usize = 6;
/// A remedy that gains this much belongs in the verdict.
const GRAVE_GAIN: f64 = 0.04;

/// An encoded column of numbers as they were read.
#[derive(Clone, Copy)]
struct Plain {
    column: usize,
    feature: usize,
    mean: f64,
}

impl Plain {
    /// Its values in the sample, NaN for a gap, which the encoder has made exactly 0.
    fn values<'a>(self, evidence: &Evidence<'a>) -> impl Iterator<Item = f64> + 'a {
        let has_gaps = evidence.fitted.dataset.gaps[self.column] > 0;
        evidence
            .sample
            .x
            .col_as_slice(self.feature)
            .iter()
            .map(move |&x| if has_gaps && x == 0.0 { f64::NAN } else { x + self.mean })
    }
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let dataset = &evidence.fitted.dataset;
    let plain =
        dataset.encoder.columns.iter().enumerate().filter_map(|(column, encoding)| match encoding.form {
            Form::Number { transform: Transform::None, mean, .. } => {
                Some(Plain { column, feature: dataset.features.columns[column].start, mean })
            }
            _ => None,
        });
    // What one finding explains is not put down to the next.
    let (mut columns, mut findings): (Vec<Plain>, Vec<Finding>) = (plain.collect(), Vec::new());
    for check in [sentinels, skewed, strays] {
        findings.extend(check(evidence, &columns)?);
        columns.retain(|own| {
            !findings
                .iter()
                .any(|finding| finding.columns.iter().any(|name| name == evidence.name(own.column)))
        });
    }
    Ok(findings)
}

fn noted_if_grave(finding: Finding, trial: &Trial, brief: String, cause: String) -> Finding {
    if trial.gain() < GRAVE_GAIN {
        finding
    } else {
        finding.in_verdict(brief, format!("{cause} ({}).", trial.figures()))
    }
}

fn sentinels(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    let spike = |own: Plain, (centred, rows): (f64, usize)| {
        let is = |code: f64, value: f64| (value - code).abs() <= 1e-9 * (own.mean.abs() + code.abs());
        // A 0 in most rows is an amount of nothing.
        let plausible = |code: f64| rows >= 5 && (code != 0.0 || 3 * rows < 2 * evidence.sample.rows.len());
        let code = SENTINELS.into_iter().find(|&code| plausible(code) && is(code, centred + own.mean))?;
        let rest = Distribution::of(own.values(evidence).filter(|&value| !is(code, value)).collect());
        let nearest = [rest.quantile(0.0), rest.quantile(1.0)]
            .map(|end| (end - code).abs())
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let spread = rest.robust_deviation().max(rest.deviation() / 2.0);
        // A 0 among counts or amounts is a real 0 unless the rest keep well away from it.
        let far = nearest > 1.5 * spread && (rest.quantile(0.5) - code).abs() > 3.5 * spread && spread > 0.0;
        let varied = rest.distinct().len() >= if code.abs() <= 1.0 { 10 } else { 2 };
        (far && varied).then_some((own, code, rows, rest))
    };
    let spikes = columns.iter().flat_map(|&own| {
        evidence.shapes[own.feature].ends.into_iter().filter_map(move |end| spike(own, end))
    });
    let mut spikes: Vec<_> = spikes.collect();
    spikes.sort_by_key(|spike| std::cmp::Reverse(spike.2));

    let finding = |(own, code, rows, rest): (Plain, f64, usize, Distribution)| {
        let name = evidence.name(own.column);
        let remedy = Remedy::Gap(NaRule { column: Some(name.into()), value: code.to_string() });
        let trial = evidence.trial(&remedy)?;
        let [low, high] = [0.0, 1.0].map(|share| significant(rest.quantile(share), 4));
        let share = percent(rows as f64 / evidence.sample.rows.len() as f64);
        let message =
            format!("{name} is {code} in {share} of the rows, far from its other values ({low} to {high}).");
        let after = trial.as_ref().map_or(String::new(), |trial| format!(": {}", trial.figures()));
        let advice = format!(
            "If {code} means not measured, read it as a gap ({}){after}.",
            option("--na", &[format!("{name}={code}")])
        );
        let finding = Finding::warning(Code::Sentinel, message, advice).about([name]).mended_by(remedy);
        Ok(match &trial {
            Some(trial) => noted_if_grave(
                finding,
                trial,
                format!("{name}={code} a gap?"),
                format!("Reading {code} in {name} as a gap would help"),
            ),
            None => finding,
        })
    };
    spikes.into_iter().take(MOST_COLUMNS).map(finding).collect()
}

/// The share of the variance that lies between the classes, each class weighing the same.
fn between_share(evidence: &Evidence<'_>, values: impl Iterator<Item = f64>) -> f64 {
    let layout = &evidence.sample.layout;
    let mut sums = vec![[0.0; 3]; layout.classes];
    for (value, &class) in values.zip(&layout.class).filter(|row| !row.0.is_nan()) {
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

fn skewed(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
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

/// The few training cells that stand far beyond the rest of a column, as rows with their values.
fn stray_cells(evidence: &Evidence<'_>, own: Plain, rows: &[usize]) -> Result<Vec<(usize, f64)>> {
    let (dataset, shape) = (&evidence.fitted.dataset, &evidence.shapes[own.feature]);
    let values = numbers_at(evidence.fitted.table(), dataset.columns()[own.column], rows)?;
    let distance = |value: f64| (value - own.mean - shape.median).abs();
    let far = |value: f64| {
        distance(value) > 3.0 * shape.deviation && !dataset.encoder.columns[own.column].gaps.contains(&value)
    };
    let mut cells: Vec<(usize, f64)> = rows.iter().copied().zip(values).filter(|cell| far(cell.1)).collect();
    cells.sort_by(|a, b| distance(b.1).total_cmp(&distance(a.1)));
    let stands_apart = |&count: &usize| {
        let next = cells.get(count).map_or(0.0, |cell| distance(cell.1));
        distance(cells[count - 1].1) > (2.5 * next).max(10.0 * shape.deviation)
    };
    let count = (1..=cells.len().min((rows.len() / 100).clamp(3, 30))).rfind(stands_apart);
    cells.truncate(count.unwrap_or(0));
    Ok(cells)
}

fn strays(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    let (fitted, shapes) = (evidence.fitted, evidence.shapes);
    let deviation = |own: &Plain| fitted.path().summary.deviation[own.feature];
    let inflated = |own: &&Plain| {
        shapes[own.feature].deviation > 0.0 && deviation(own) > 1.25 * shapes[own.feature].deviation
    };
    let mut suspects: Vec<Plain> = columns.iter().filter(inflated).copied().collect();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let harm = |own: &Plain| {
        (shapes[own.feature].auc - 0.49) * (1.0 - shapes[own.feature].deviation / deviation(own))
    };
    suspects.sort_by(|a, b| harm(b).total_cmp(&harm(a)));
    let training: Vec<usize> = fitted
        .layout()
        .used()
        .filter(|row| fitted.solved.training.contains(row.2))
        .map(|row| row.0)
        .collect();
    let mut cells = Vec::new();
    for &own in suspects.iter().take(MOST_COLUMNS) {
        cells.extend(
            stray_cells(evidence, own, &training)?
                .into_iter()
                .map(|(row, value)| (row, evidence.name(own.column), value)),
        );
    }
    let mut rows: Vec<usize> = cells.iter().map(|cell| cell.0).collect();
    rows.sort_unstable();
    rows.dedup();
    let remedy = Remedy::SetAside(rows.clone());
    let Some(trial) = (if rows.is_empty() { None } else { evidence.trial(&remedy)? }) else {
        return Ok(Vec::new());
    };
    let turn = turn(evidence, &trial);
    if !trial.helps() && turn < 15.0 {
        return Ok(Vec::new());
    }

    let place = |&(row, name, value): &(usize, &str, f64)| {
        format!("{name} = {} on line {}", significant(value, 6), fitted.place(row).0)
    };
    let (stray, them) = (counted(rows.len(), "stray row"), if rows.len() == 1 { "it" } else { "them" });
    let message = format!(
        "{stray} {} w by {turn:.0} degrees: {}.",
        if rows.len() == 1 { "turns" } else { "turn" },
        list(cells.iter().map(place), 4)
    );
    let numbers: Vec<String> = rows.iter().map(|row| (row + 1).to_string()).collect();
    let advice = format!(
        "Correct {them}, or set {them} aside ({}): {}.",
        option("--set-aside", &numbers),
        trial.figures()
    );
    let finding = Finding::note(Code::Outliers, message, advice)
        .warn_if(trial.helps())
        .about(cells.iter().map(|cell| cell.1));
    let cause = format!(
        "The fit suffers from {stray} ({}) and would do better without {them}",
        list(cells.iter().map(place), 1)
    );
    Ok(vec![noted_if_grave(finding.mended_by(remedy), &trial, format!("stray value: {}", cells[0].1), cause)])
}

/// The angle between the first discriminants before and after, in degrees, on the z-scores of the latter.
fn turn(evidence: &Evidence<'_>, trial: &Trial) -> f64 {
    let (before, after) = (evidence.fitted, &trial.fitted);
    let weights: foldhash::HashMap<&String, f64> =
        before.dataset.features.names.iter().zip(before.axes().swap_remove(0).weights).collect();
    let shared = after.dataset.features.names.iter().zip(&after.path().summary.deviation);
    let before =
        unit(shared.map(|(name, deviation)| weights.get(name).unwrap_or(&0.0) * deviation).collect());
    dot(&before, &after.path().direction(&after.axes()[0])).abs().min(1.0).acos().to_degrees()
}
