//! `outliers`: a few cells, far from the rest of their column, turn the fit.

use super::evidence::{Evidence, MOST_TRIED, Measurement};
use super::finding::{Code, Finding};
use crate::Result;
use crate::message::message;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::table::numbers_at;
use crate::text::{counted, list, significant};

/// A column is searched when its deviation is this many times that of its middle 90%.
const INFLATED: f64 = 1.4;
/// A stray cell lies this many deviations from the median, and this many times as far as the next cell.
const STRAY_DISTANCE: f64 = 10.0;
const STRAY_LEAD: f64 = 2.5;
/// Cells within this many deviations are too near to matter, so they are not sorted.
const NEAR: f64 = 3.0;
/// A column without a long tail keeps its other cells within this many deviations.
const SHORT_TAIL: f64 = 7.0;
/// From this skewness on, a column may have a tail that reaches further.
const SOME_SKEW: f64 = 0.5;
/// Strays are under 5% of the rows, or they would inflate the middle 90% too. Two are allowed in any table.
const ROWS_PER_STRAY: usize = 22;
const MOST_STRAYS: usize = 500;
/// Strays that turn w by this many degrees change which columns seem to matter.
const NOTED_TURN: f64 = 15.0;
/// Just under chance, so that columns without signal still rank by how inflated they are.
const NO_SIGNAL_AUC: f64 = 0.49;
/// Strays that are this share of a class may be what marks it, and are never advised away.
const LARGE_CLASS_SHARE: f64 = 0.2;
/// More rows than this are not spelled out in the advice.
const MOST_SPELLED: usize = 20;

struct Stray {
    row: usize,
    column: usize,
    value: f64,
}

/// Strays from a column that is otherwise well behaved.
pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    strays(evidence, evidence.unexplained_measurements(), SHORT_TAIL)
}

/// Strays beyond a long tail that no transform mends.
pub(super) fn check_beyond_tails(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let mut columns = evidence.unexplained_measurements();
    columns.retain(|own| evidence.shapes[own.feature].skewness.abs() > SOME_SKEW);
    strays(evidence, columns, f64::INFINITY)
}

/// The other cells of a column must lie within `reach` deviations.
fn strays(evidence: &Evidence<'_>, mut columns: Vec<Measurement>, reach: f64) -> Result<Vec<Finding>> {
    let (fitted, shapes) = (evidence.fitted, evidence.shapes);
    let inflation =
        |own: &Measurement| fitted.path().marginals.deviation[own.feature] / shapes[own.feature].deviation;
    columns.retain(|own| shapes[own.feature].deviation > 0.0 && inflation(own) > INFLATED);
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let harm = |own: &Measurement| (shapes[own.feature].auc - NO_SIGNAL_AUC) * (1.0 - 1.0 / inflation(own));
    columns.sort_by(|a, b| harm(b).total_cmp(&harm(a)));
    let trains = fitted.assignment().training();
    let training: Vec<usize> = fitted
        .assignment()
        .used()
        .filter(|&(_, _, fold)| trains.contains(fold))
        .map(|(row, ..)| row)
        .collect();
    let mut cells = Vec::new();
    for &own in columns.iter().take(MOST_TRIED) {
        cells.extend(stray_cells(evidence, own, &training, reach)?);
    }
    if cells.is_empty() { Ok(Vec::new()) } else { finding(evidence, &cells).map(Vec::from_iter) }
}

/// The few cells among `rows` that stand far beyond the rest of a column, the farthest first.
fn stray_cells(evidence: &Evidence<'_>, own: Measurement, rows: &[usize], reach: f64) -> Result<Vec<Stray>> {
    let (fitted, shape) = (evidence.fitted, &evidence.shapes[own.feature]);
    let values = numbers_at(fitted.table(), fitted.dataset.columns()[own.column], rows)?;
    let distance = |cell: &Stray| (cell.value - own.centre - shape.median).abs() / shape.deviation;
    let cells = rows.iter().zip(values).map(|(&row, value)| Stray { row, column: own.column, value });
    let mut cells: Vec<Stray> = cells.filter(|cell| distance(cell) > NEAR).collect();
    cells.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    let stand_apart = |&count: &usize| {
        let next = cells.get(count).map_or(0.0, distance);
        next <= reach && distance(&cells[count - 1]) > (STRAY_LEAD * next).max(STRAY_DISTANCE)
    };
    let most = (rows.len() / ROWS_PER_STRAY).clamp(2, MOST_STRAYS);
    let count = (1..=cells.len().min(most)).rfind(stand_apart);
    cells.truncate(count.unwrap_or(0));
    Ok(cells)
}

fn finding(evidence: &Evidence<'_>, cells: &[Stray]) -> Result<Option<Finding>> {
    let mut rows: Vec<usize> = cells.iter().map(|cell| cell.row).collect();
    rows.sort_unstable();
    rows.dedup();
    let remedy = Remedy::SetAside(rows.clone());
    let refit = evidence.refit(&remedy)?;
    let (strays, is_one) = (counted(rows.len(), "stray row"), rows.len() == 1);
    let effect = match refit.change().map(|change| change.turn) {
        Some(turn) if refit.helps() || turn >= NOTED_TURN => {
            format!("{} the fit by {turn:.0} degrees", if is_one { "turns" } else { "turn" })
        }
        None if refit.failed() => "may turn the fit".into(),
        _ => return Ok(None),
    };
    let place = |cell: &Stray| {
        let line = evidence.fitted.place(cell.row).line;
        format!("{} = {} on line {line}", evidence.name(cell.column), significant(cell.value, 6))
    };
    let message = format!("{strays} {effect}: {}.", list(cells.iter().map(place), 4));
    let them = if is_one { "it" } else { "them" };
    let setting = if rows.len() > MOST_SPELLED {
        message![Setting::SetAside]
    } else {
        Setting::SetAside.set_to(rows.iter().map(|row| (row + 1).to_string()).collect::<Vec<_>>().join(","))
    };
    let finding =
        Finding::note(Code::Outliers, message, "Check the cells. The fit does no better without those rows.")
            .in_brief(format!(
                "{} has {}.",
                evidence.name(cells[0].column),
                if is_one { "a stray value" } else { "stray values" }
            ))
            .about(cells.iter().map(|cell| evidence.name(cell.column)));
    if let Some(class) = class_of_many(evidence, &rows) {
        let advice = message![
            "They are a large part of class {class}, so they may be real. A log or ranks would tame them and keep them (",
            Setting::Log,
            ", ",
            Setting::Rank,
            ")."
        ];
        return Ok(Some(Finding { advice, ..finding }));
    }
    if refit.change().is_some_and(|change| change.gain <= 0.0) {
        return Ok(Some(finding));
    }
    let advice = message![
        format!("Correct {them}, or set {them} aside by row number, which does not count the header ("),
        setting,
        ")",
        refit.ending()
    ];
    let cause = format!(
        "The fit suffers from {strays} ({}) and would do better without {them}",
        list(cells.iter().map(place), 1)
    );
    let caveat = refit.caveat_if_large(format!("stray value: {}", evidence.name(cells[0].column)), &cause);
    Ok(Some(
        Finding { advice, ..finding }
            .warn_if(refit.helps())
            .with_measured_remedy(remedy, &refit)
            .in_verdict(caveat),
    ))
}

/// The name of a class that would lose a large share of its rows.
fn class_of_many<'a>(evidence: &Evidence<'a>, rows: &[usize]) -> Option<&'a str> {
    let (classes, class) = (&evidence.diagnosis.data.classes, &evidence.fitted.assignment().class);
    let lost = |own: usize| rows.iter().filter(|&&row| usize::from(class[row]) == own).count() as f64;
    (0..classes.len())
        .find(|&own| lost(own) >= LARGE_CLASS_SHARE * classes[own].count as f64)
        .map(|own| &*classes[own].name)
}
