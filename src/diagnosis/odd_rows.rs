//! Rows to look at: those far from their class, and those confidently taken for another.

use faer::Mat;

use super::explored::{Cause, OddRow, RowView};
use super::fitted::Fitted;
use super::result::Diagnosis;
use crate::Result;
use crate::features::Level;
use crate::fisher::RobustDistances;
use crate::matrix::{NO_CLASS, RowSource};
use crate::table::texts_at;

const MOST_LISTED: usize = 50;
/// The distance uses this many number columns, those of the largest weights.
const MOST_FEATURES: usize = 60;

pub(super) fn view(diagnosis: &Diagnosis) -> Result<RowView> {
    let (fitted, sample) = (&*diagnosis.fitted, diagnosis.fitted.sample()?);
    let by_weight = diagnosis.importance.iter().map(|entry| fitted.path().features[entry.position]);
    let numbers: Vec<usize> = by_weight
        .filter(|&feature| !fitted.dataset.features.is_indicator(feature))
        .take(MOST_FEATURES)
        .collect();
    let robust = RobustDistances::of(sample.matrix(), &numbers);
    let far = robust.distances.iter().copied().enumerate().filter(|row| row.1 > robust.limit);
    let (outlier_count, far) = largest(far.collect());
    let outliers = far
        .iter()
        .map(|&(at, distance)| describe(fitted, sample.rows[at], distance, robust.contributions(at)));

    let (misclassified_count, misclassified) = misclassified(fitted)?;
    Ok(RowView {
        outliers: outliers.collect::<Result<_>>()?,
        outlier_count,
        outlier_limit: robust.limit,
        misclassified,
        misclassified_count,
    })
}

/// How many rows there are, and the ones to list.
fn largest(mut rows: Vec<(usize, f64)>) -> (usize, Vec<(usize, f64)>) {
    let (count, order) =
        (rows.len(), |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    if count > MOST_LISTED {
        rows.select_nth_unstable_by(MOST_LISTED, order);
        rows.truncate(MOST_LISTED);
    }
    rows.sort_by(order);
    (count, rows)
}

fn misclassified(fitted: &Fitted) -> Result<(usize, Vec<OddRow>)> {
    let (scored, path) = (&fitted.scores, fitted.path());
    // Only a row as sure as the least sure on the list so far can join it.
    let (mut surest, mut least, threshold) = (Vec::new(), 0.0, scored.threshold.unwrap_or(0.0));
    for (row, score) in scored.by_row.iter().enumerate() {
        let (distance, predicted) = ((score - threshold).abs(), scored.predicted[row]);
        if (distance >= least) & (predicted != fitted.assignment().class[row]) & (predicted != NO_CLASS) {
            surest.push((row, distance));
            if surest.len() == 20 * MOST_LISTED {
                surest = largest(surest).1;
                least = surest[MOST_LISTED - 1].1;
            }
        }
    }
    let surest = largest(surest).1;
    let count = scored.held_out.as_ref().map_or(0, |figures| figures.confusion.errors());
    let mut rows: Vec<usize> = surest.iter().map(|row| row.0).collect();
    rows.sort_unstable();
    let (x, (weights, _)): (Mat<f64>, _) = (fitted.dataset.gather(&rows)?, path.linear(fitted.fits.chosen));

    // A feature pulls a row from its own class's mean towards the class that it was taken for.
    let listed = surest.iter().map(|&(row, distance)| {
        let (at, class, predicted) = (
            rows.partition_point(|&other| other < row),
            fitted.assignment().class[row],
            scored.predicted[row],
        );
        let weight =
            |feature: usize, class| if class == 0 { 0.0 } else { weights[(feature, usize::from(class) - 1)] };
        let pull = |feature: usize| {
            (weight(feature, predicted) - weight(feature, class))
                * (x[(at, feature)] - path.marginals.class_means[(feature, usize::from(class))])
        };
        describe(
            fitted,
            row,
            distance,
            fitted.dataset.features.columns.iter().map(|own| (own.start, own.clone().map(pull).sum())),
        )
    });
    Ok((count, listed.collect::<Result<_>>()?))
}

/// `pulls` are features, one for each column at most, with how much each adds to the distance.
fn describe(
    fitted: &Fitted,
    row: usize,
    distance: f64,
    pulls: impl IntoIterator<Item = (usize, f64)>,
) -> Result<OddRow> {
    let mut strongest = [(0, 0.0); 4];
    for pull in pulls {
        if pull.1 > strongest[2].1 {
            strongest[3] = pull;
            strongest.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }
    let cause = |&(feature, _): &(usize, f64)| {
        let column = fitted.dataset.columns()[fitted.dataset.features.column_of(feature)];
        let cell = fitted.dataset.cohort.read_at(column, &[row], String::new(), texts_at)?.concat();
        Ok(Cause {
            column: fitted.table().columns[column].name.clone(),
            value: if cell.is_empty() { Level::Missing.name().into() } else { cell },
        })
    };
    let causes = strongest[..3]
        .iter()
        .filter(|pull| pull.1 > 0.2 * strongest[0].1)
        .map(cause)
        .collect::<Result<_>>()?;
    let super::fitted::RowPlace { line, file, row: own } = fitted.place(row);
    let predicted = Some(fitted.scores.predicted[row]).filter(|&class| class != NO_CLASS).map(usize::from);
    Ok(OddRow {
        row: own,
        line,
        file: file.map(String::from),
        class: usize::from(fitted.assignment().class[row]),
        predicted,
        distance,
        causes,
    })
}
