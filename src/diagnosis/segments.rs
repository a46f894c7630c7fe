//! The held-out scores, split by the levels or quantiles of a column. Nothing is refitted.

use foldhash::{HashMap, HashMapExt};

use super::explored::{Segment, Segments};
use super::fitted::Fitted;
use crate::Result;
use crate::features::Level;
use crate::metrics::{Confusion, Distribution, PairAucs, exact_auc, pair_aucs_by};
use crate::spec::Treatment;
use crate::table::{Kind, numbers_at, texts_at};
use crate::text::significant;

const MOST_LEVELS: usize = 20;
/// A number with more values than this is cut into quantiles.
const MOST_VALUES: usize = 12;
const QUANTILES: usize = 5;

/// The segments' names, and which one each row is in. A gap is in the last.
type Cut = (Vec<String>, Vec<usize>);

pub(super) fn split(fitted: &Fitted, by: Option<&str>) -> Result<Option<Segments>> {
    let Some(by) = by else { return Ok(None) };
    let (cohort, assignment, column) =
        (&fitted.dataset.cohort, fitted.assignment(), fitted.table().column(by)?);
    let own = &fitted.table().columns[column];
    let rows: Vec<usize> = fitted.scores.held_rows(assignment).map(|row| row.0).collect();
    let (names, segment) =
        if own.kind == Kind::Number && fitted.states[column].treatment != Treatment::Categorical {
            by_quantile(&cohort.read_at(column, &rows, f64::NAN, numbers_at)?)
        } else {
            by_level(&cohort.read_at(column, &rows, String::new(), texts_at)?)
        };

    let mut confusions = vec![Confusion::new(assignment.classes); names.len()];
    // By segment and class: for two classes each row's score, for more the sample's closeness to each class.
    let mut scores = vec![vec![Vec::new(); assignment.classes]; names.len()];
    for ((row, class, predicted), &segment) in fitted.scores.held_rows(assignment).zip(&segment) {
        confusions[segment].0[class][predicted] += 1;
        if assignment.classes == 2 {
            scores[segment][class].extend([0.0, fitted.scores.by_row[row]]);
        }
    }
    for (at, closeness) in if assignment.classes > 2 { fitted.held_closeness()? } else { Vec::new() } {
        let row = fitted.sample()?.rows[at];
        scores[segment[rows.partition_point(|&other| other < row)]][usize::from(assignment.class[row])]
            .extend(closeness);
    }

    let segments =
        names.into_iter().zip(confusions).zip(scores).filter(|((_, confusion), _)| confusion.rows() > 0);
    let segments = segments.map(|((name, confusion), scores)| {
        let width = assignment.classes;
        let aucs = pair_aucs_by(width, exact_auc, |(a, b), class, out| {
            out.extend(scores[class].chunks(width).map(|to| to[b] - to[a]));
        });
        let counts: Vec<usize> = (0..assignment.classes).map(|class| confusion.actual(class)).collect();
        let recall = counts
            .iter()
            .enumerate()
            .map(|(class, &rows)| (rows > 0).then(|| confusion.recall(class)))
            .collect();
        Segment { name, rows: confusion.rows(), counts, auc: PairAucs::over_folds([aucs]).mean(), recall }
    });
    Ok(Some(Segments { column: own.name.clone(), segments: segments.collect() }))
}

fn by_quantile(values: &[f64]) -> Cut {
    let all = Distribution::of(values.to_vec());
    let mut tops = match all.distinct() {
        few if few.len() <= MOST_VALUES => few.to_vec(),
        _ => (1..=QUANTILES).map(|step| all.quantile(step as f64 / QUANTILES as f64)).collect(),
    };
    tops.dedup();
    let name = |at: usize| {
        let lowest = all.distinct()
            [if at == 0 { 0 } else { all.distinct().partition_point(|&value| value <= tops[at - 1]) }];
        if lowest == tops[at] {
            lowest.to_string()
        } else {
            format!("{} to {}", significant(lowest, 5), significant(tops[at], 5))
        }
    };
    let names = (0..tops.len()).map(name).chain([Level::Missing.name().into()]).collect();
    (
        names,
        values
            .iter()
            .map(|value| if value.is_nan() { tops.len() } else { tops.partition_point(|top| top < value) })
            .collect(),
    )
}

fn by_level(cells: &[String]) -> Cut {
    let mut counts = HashMap::<&str, usize>::new();
    cells.iter().filter(|cell| !cell.is_empty()).for_each(|cell| *counts.entry(cell).or_default() += 1);
    let mut levels: Vec<_> = counts.into_iter().collect();
    levels.sort_by_key(|level| (std::cmp::Reverse(level.1), level.0));
    levels.truncate(MOST_LEVELS);
    let place: HashMap<&str, usize> =
        levels.iter().map(|level| level.0).zip(0..).chain([("", levels.len() + 1)]).collect();
    let names = levels
        .iter()
        .map(|level| level.0)
        .chain([Level::Other.name(), Level::Missing.name()])
        .map(String::from)
        .collect();
    (names, cells.iter().map(|cell| place.get(cell.as_str()).copied().unwrap_or(levels.len())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_cut_into_fifths_and_a_gap_stands_apart() {
        let values: Vec<f64> = (1..=20).map(f64::from).chain([f64::NAN]).collect();
        let (names, segment) = by_quantile(&values);
        assert_eq!(names, ["1 to 4", "5 to 8", "9 to 12", "13 to 16", "17 to 20", "(gap)"]);
        assert_eq!([segment[3], segment[4], segment[20]], [0, 1, 5]);
    }
}
