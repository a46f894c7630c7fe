//! Rows to look at: those far from their class, and those confidently taken for another.

use super::explored::{Cause, OddRow, RowView};
use super::fitted::Fitted;
use super::result::Diagnosis;
use crate::Result;
use crate::features::Level;
use crate::fisher::RobustDistances;
use crate::matrix::{FeatureKind, NO_CLASS, RowSource};
use crate::table::texts_at;

/// The rows that a report lists of each kind.
const MOST_LISTED: usize = 50;
/// The distance uses this many number columns, those of the largest weights.
const MOST_FEATURES: usize = 60;
/// The cells that are named as putting a row where it is.
const MOST_CAUSES: usize = 3;
/// A cell is named only if it does this share of what the strongest one does.
const WEAKEST_CAUSE: f64 = 0.2;

#[derive(Clone, Copy)]
struct FarRow {
    row: usize,
    distance: f64,
}

/// How much one of the encoded columns adds to a row's distance.
struct Pull {
    column: usize,
    strength: f64,
}

pub(super) fn view(diagnosis: &Diagnosis) -> Result<RowView> {
    let (fitted, sample) = (&*diagnosis.fitted, diagnosis.fitted.sample()?);
    let features = &fitted.dataset.features;
    let by_weight = diagnosis.importance.iter().map(|entry| fitted.path().features[entry.position]);
    let measured = by_weight.filter(|&feature| features.kind(feature) == FeatureKind::Continuous);
    let robust = RobustDistances::of(sample.matrix(), &measured.take(MOST_FEATURES).collect::<Vec<_>>());
    let all = robust.distances.iter().enumerate().map(|(row, &distance)| FarRow { row, distance });
    let mut far: Vec<FarRow> = all.filter(|far| far.distance > robust.limit).collect();
    let outlier_count = far.len();
    keep_farthest(&mut far);

    let outlier = |&FarRow { row, distance }: &FarRow| {
        let pull = |(feature, strength)| Pull { column: features.column_of(feature), strength };
        describe(
            fitted,
            sample.rows[row],
            distance,
            robust.contributions(row).into_iter().map(pull).collect(),
        )
    };
    Ok(RowView {
        outliers: far.iter().map(outlier).collect::<Result<_>>()?,
        outlier_count,
        outlier_limit: robust.limit,
        misclassified: explain_errors(fitted, &surest_errors(fitted))?,
        misclassified_count: fitted.scores.held_out.as_ref().map_or(0, |figures| figures.confusion.errors()),
    })
}

/// Leaves the rows to list, the farthest first.
fn keep_farthest(rows: &mut Vec<FarRow>) {
    let order = |a: &FarRow, b: &FarRow| b.distance.total_cmp(&a.distance).then(a.row.cmp(&b.row));
    if rows.len() > MOST_LISTED {
        rows.select_nth_unstable_by(MOST_LISTED, order);
        rows.truncate(MOST_LISTED);
    }
    rows.sort_by(order);
}

/// The misclassified rows that lie farthest past the boundary.
fn surest_errors(fitted: &Fitted) -> Vec<FarRow> {
    let (scores, classes) = (&fitted.scores, &fitted.assignment().class);
    // The list is thinned now and then, and only a row as far as the nearest one left can join it.
    let (mut surest, mut least, threshold) = (Vec::new(), 0.0, scores.threshold.unwrap_or(0.0));
    for (row, score) in scores.by_row.iter().enumerate() {
        let (distance, predicted) = ((score - threshold).abs(), scores.predicted[row]);
        if distance >= least && predicted != classes[row] && predicted != NO_CLASS {
            surest.push(FarRow { row, distance });
            if surest.len() == MOST_LISTED * MOST_LISTED {
                keep_farthest(&mut surest);
                least = surest[MOST_LISTED - 1].distance;
            }
        }
    }
    keep_farthest(&mut surest);
    surest
}

/// A feature pulls a row from its own class's mean towards the class that it was taken for.
fn explain_errors(fitted: &Fitted, errors: &[FarRow]) -> Result<Vec<OddRow>> {
    let x = fitted.dataset.gather(&errors.iter().map(|error| error.row).collect::<Vec<_>>())?;
    let (means, (weights, _)) =
        (&fitted.path().marginals.class_means, fitted.path().linear(fitted.fits.chosen));
    let weight = |feature: usize, class: usize| if class == 0 { 0.0 } else { weights[(feature, class - 1)] };
    let explain = |(at, &FarRow { row, distance }): (usize, &FarRow)| {
        let class = usize::from(fitted.assignment().class[row]);
        let predicted = usize::from(fitted.scores.predicted[row]);
        let of_feature = |feature: usize| {
            (weight(feature, predicted) - weight(feature, class))
                * (x[(at, feature)] - means[(feature, class)])
        };
        let columns = fitted.dataset.features.columns.iter().cloned().enumerate();
        let pulls =
            columns.map(|(column, features)| Pull { column, strength: features.map(of_feature).sum() });
        describe(fitted, row, distance, pulls.collect())
    };
    errors.iter().enumerate().map(explain).collect()
}

fn describe(fitted: &Fitted, row: usize, distance: f64, mut pulls: Vec<Pull>) -> Result<OddRow> {
    let strongest = pulls.iter().map(|pull| pull.strength).fold(0.0, f64::max);
    pulls.retain(|pull| pull.strength > WEAKEST_CAUSE * strongest);
    pulls.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let cause = |pull: &Pull| {
        let column = fitted.dataset.columns()[pull.column];
        let cell = fitted.dataset.cohort.read_at(column, &[row], String::new(), texts_at)?.concat();
        Ok(Cause {
            column: fitted.table().columns[column].name.clone(),
            value: if cell.is_empty() { Level::Missing.name().into() } else { cell },
        })
    };
    let (place, predicted) = (fitted.place(row), fitted.scores.predicted[row]);
    Ok(OddRow {
        row: place.row,
        line: place.line,
        file: place.file.map(String::from),
        class: usize::from(fitted.assignment().class[row]),
        predicted: (predicted != NO_CLASS).then_some(usize::from(predicted)),
        distance,
        causes: pulls.iter().take(MOST_CAUSES).map(cause).collect::<Result<_>>()?,
    })
}
