//! The held-out scores, split by the levels or quantiles of a column. Nothing is refitted.

use super::column_values::{ColumnValues, LEVELS_SHOWN, RankedLevels};
use super::explored::{Segment, Segments};
use super::fitted::Fitted;
use crate::Result;
use crate::features::Level;
use crate::metrics::{Confusion, Distribution, PairAucs, pair_aucs};
use crate::text::significant;

/// A number with more values than this is cut into [`QUANTILES`] parts.
const MOST_VALUES: usize = 12;
const QUANTILES: usize = 5;

/// The segments' names, and which one each row is in. The last one holds the rows without a value.
struct Partition {
    names: Vec<String>,
    by_row: Vec<usize>,
}

pub(super) fn split(fitted: &Fitted, by: Option<&str>) -> Result<Option<Segments>> {
    let Some(by) = by else { return Ok(None) };
    let (assignment, scores, column) = (fitted.assignment(), &fitted.scores, fitted.table().column(by)?);
    let (classes, rows) = (assignment.classes, scores.held_rows().collect::<Vec<_>>());
    let Partition { names, by_row } = match fitted.column_values(column, &rows)? {
        ColumnValues::Numbers(values) => by_quantile(&values),
        ColumnValues::Levels(levels) => by_level(levels),
    };
    let mut members = vec![Vec::new(); names.len()];
    rows.iter().zip(&by_row).for_each(|(&row, &segment)| members[segment].push(row));

    // The AUC of more than two classes needs each row's closeness to all of them, which only the sample has.
    let sampled = if classes > 2 { fitted.held_closeness()? } else { Vec::new() };
    let segment_of = |row: usize| by_row[rows.partition_point(|&other| other < row)];
    let class_of = |row: usize| usize::from(assignment.class[row]);
    let aucs = |segment: usize| {
        if classes == 2 {
            let own = members[segment].iter().map(|&row| (row, class_of(row)));
            return pair_aucs(classes, own, |row, class| if class == 1 { scores.by_row[row] } else { 0.0 });
        }
        let own = sampled.iter().enumerate().filter(|(_, held)| segment_of(held.row) == segment);
        pair_aucs(classes, own.map(|(at, held)| (at, held.class)), |at, class| sampled[at].closeness[class])
    };

    let of_segment = |(segment, name): (usize, String)| {
        let outcomes =
            members[segment].iter().map(|&row| (class_of(row), usize::from(scores.predicted[row])));
        let confusion = Confusion::of(classes, outcomes);
        let recall = |class: usize| (confusion.actual(class) > 0).then(|| confusion.recall(class));
        Segment {
            name,
            rows: confusion.rows(),
            counts: (0..classes).map(|class| confusion.actual(class)).collect(),
            auc: PairAucs::over_folds([aucs(segment)]).mean(),
            recall: (0..classes).map(recall).collect(),
        }
    };
    let segments = names.into_iter().enumerate().map(of_segment).filter(|segment| segment.rows > 0).collect();
    Ok(Some(Segments { column: fitted.table().columns[column].name.clone(), segments }))
}

fn by_quantile(values: &[f64]) -> Partition {
    let all = Distribution::of(values.to_vec());
    let distinct = all.distinct();
    // The highest value of each segment.
    let mut tops = if distinct.len() <= MOST_VALUES {
        distinct.to_vec()
    } else {
        (1..=QUANTILES).map(|step| all.quantile(step as f64 / QUANTILES as f64)).collect()
    };
    tops.dedup();
    let name = |at: usize| {
        let lowest =
            distinct[if at == 0 { 0 } else { distinct.partition_point(|&value| value <= tops[at - 1]) }];
        if lowest == tops[at] {
            lowest.to_string()
        } else {
            format!("{} to {}", significant(lowest, 5), significant(tops[at], 5))
        }
    };
    let segment =
        |value: &f64| if value.is_nan() { tops.len() } else { tops.partition_point(|top| top < value) };
    Partition {
        names: (0..tops.len()).map(name).chain([Level::Missing.name().into()]).collect(),
        by_row: values.iter().map(segment).collect(),
    }
}

fn by_level(RankedLevels { mut names, by_row }: RankedLevels) -> Partition {
    names.truncate(LEVELS_SHOWN);
    let (other, missing) = (names.len(), names.len() + 1);
    names.extend([Level::Other.name(), Level::Missing.name()].map(String::from));
    Partition {
        names,
        by_row: by_row.iter().map(|level| level.map_or(missing, |own| own.min(other))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_cut_into_fifths_and_a_missing_value_stands_apart() {
        let values: Vec<f64> = (1..=20).map(f64::from).chain([f64::NAN]).collect();
        let Partition { names, by_row } = by_quantile(&values);
        assert_eq!(names, ["1 to 4", "5 to 8", "9 to 12", "13 to 16", "17 to 20", Level::Missing.name()]);
        assert_eq!([by_row[3], by_row[4], by_row[20]], [0, 1, 5]);
    }
}
