//! A few cells, far from the rest of their column, that turn the fit.

use super::cells::{MOST_COLUMNS, Plain, noted_if_grave};
use super::{Code, Evidence, Finding, Trial, option};
use crate::Result;
use crate::linear::{dot, unit};
use crate::spec::Remedy;
use crate::table::numbers_at;
use crate::text::{counted, list, significant};

/// More rows than this are not spelled out in the advice.
const MOST_LISTED: usize = 20;

/// Strays from a column that is otherwise well behaved.
pub(super) fn plain_strays(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    strays(evidence, columns, 7.0)
}

/// Strays beyond a long tail.
pub(super) fn far_strays(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    let tailed = columns.iter().filter(|own| evidence.shapes[own.feature].skewness.abs() > 0.5);
    strays(evidence, &tailed.copied().collect::<Vec<_>>(), f64::INFINITY)
}

/// The few training cells that stand far beyond the rest of a column, as rows with their values.
/// The rest must lie within `reach` deviations.
fn stray_cells(evidence: &Evidence<'_>, own: Plain, rows: &[usize], reach: f64) -> Result<Vec<(usize, f64)>> {
    let (dataset, shape) = (&evidence.fitted.dataset, &evidence.shapes[own.feature]);
    let values = numbers_at(evidence.fitted.table(), dataset.columns()[own.column], rows)?;
    let distance = |value: f64| (value - own.mean - shape.median).abs();
    let far = |value: f64| distance(value) > 3.0 * shape.deviation;
    let mut cells: Vec<(usize, f64)> = rows.iter().copied().zip(values).filter(|cell| far(cell.1)).collect();
    cells.sort_by(|a, b| distance(b.1).total_cmp(&distance(a.1)));
    let stands_apart = |&count: &usize| {
        let next = cells.get(count).map_or(0.0, |cell| distance(cell.1));
        next <= reach * shape.deviation
            && distance(cells[count - 1].1) > (2.5 * next).max(10.0 * shape.deviation)
    };
    let count = (1..=cells.len().min((rows.len() / 22).clamp(2, 500))).rfind(stands_apart);
    cells.truncate(count.unwrap_or(0));
    Ok(cells)
}

fn strays(evidence: &Evidence<'_>, columns: &[Plain], reach: f64) -> Result<Vec<Finding>> {
    let (fitted, shapes) = (evidence.fitted, evidence.shapes);
    let deviation = |own: &Plain| fitted.path().marginals.deviation[own.feature];
    let inflated = |own: &&Plain| {
        shapes[own.feature].deviation > 0.0 && deviation(own) > 1.4 * shapes[own.feature].deviation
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
        .assignment()
        .used()
        .filter(|row| fitted.fits.training.contains(row.2))
        .map(|row| row.0)
        .collect();
    let mut cells = Vec::new();
    for &own in suspects.iter().take(MOST_COLUMNS) {
        cells.extend(
            stray_cells(evidence, own, &training, reach)?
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
        format!("{name} = {} on line {}", significant(value, 6), fitted.place(row).line)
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
        if rows.len() > MOST_LISTED {
            "--set-aside, or one key in the workbench".into()
        } else {
            option("--set-aside", &numbers)
        },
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
    let weights: foldhash::HashMap<&String, f64> = before
        .dataset
        .features
        .all
        .iter()
        .map(|feature| &feature.name)
        .zip(before.axes().swap_remove(0).weights)
        .collect();
    let shared =
        after.dataset.features.all.iter().map(|feature| &feature.name).zip(&after.path().marginals.deviation);
    let before =
        unit(shared.map(|(name, deviation)| weights.get(name).unwrap_or(&0.0) * deviation).collect());
    dot(&before, &after.path().direction(&after.axes()[0])).abs().min(1.0).acos().to_degrees()
}
