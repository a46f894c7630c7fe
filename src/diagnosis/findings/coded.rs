//! The sample's rows grouped by their value in a column, for the columns whose values repeat.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::Result;
use crate::dataset::{NO_VALUE, Role, hashes_at};
use crate::diagnosis::alone::Shape;
use crate::diagnosis::fitted::Fitted;
use crate::matrix::{Class, consecutive};
use crate::table::Kind;

/// Grouping takes time, so of more columns only the text and the numbers of the best AUC are grouped.
const MOST_COLUMNS: usize = 200;
/// Fractions are grouped when two rows tie this often, as they do when a tenth of the rows share a value.
const LEAST_TIES: f64 = 0.01;

pub(super) struct CodedColumn {
    /// Its place in the table, and among the encoded columns if it is one.
    pub column: usize,
    pub encoded: Option<usize>,
    /// Sorted by value. Numbers of one sign lie in order.
    rows: Vec<CodedRow>,
    /// Missing counts as one.
    pub values: usize,
    pub association: Association,
}

#[derive(Clone, Copy)]
pub(super) struct CodedRow {
    /// A hash.
    pub value: u64,
    pub class: Class,
    /// In the sample.
    pub position: u32,
}

/// How much a grouping says about the class, beyond what chance would.
#[derive(Clone, Copy, Default)]
pub(super) struct Association {
    /// (χ² − df) / n. For two classes it is the share of the label's variance that lies between the groups.
    pub explained: f64,
    /// (χ² − df) / √(2 df).
    pub errors: f64,
}

impl Association {
    pub fn of<'a>(groups: impl Iterator<Item = &'a [CodedRow]>, class_rows: &[usize]) -> Self {
        let rows: f64 = class_rows.iter().sum::<usize>() as f64;
        let (mut ratio, mut count, mut in_group) = (0.0, 0.0, vec![0.0; class_rows.len()]);
        for group in groups {
            group.iter().for_each(|row| in_group[usize::from(row.class)] += 1.0);
            for class in group.iter().map(|row| usize::from(row.class)) {
                let own: f64 = std::mem::take(&mut in_group[class]);
                ratio += own * own / (group.len() * class_rows[class]) as f64;
            }
            count += 1.0;
        }
        let freedom = (count - 1.0) * (class_rows.len() as f64 - 1.0);
        let excess = rows * (ratio - 1.0) - freedom;
        Self { explained: excess / rows, errors: excess / (2.0 * freedom).sqrt().max(1.0) }
    }
}

impl CodedColumn {
    pub fn rows(&self) -> &[CodedRow] {
        &self.rows
    }

    /// The rows of each value.
    pub fn groups(&self) -> impl Iterator<Item = &[CodedRow]> + Clone {
        self.rows.chunk_by(|a, b| a.value == b.value)
    }

    pub fn missing(&self) -> &[CodedRow] {
        &self.rows[..self.rows.partition_point(|row| row.value == NO_VALUE)]
    }
}

/// A counting sort, since the values are mostly far fewer than the rows.
fn by_value(rows: Vec<CodedRow>) -> Vec<CodedRow> {
    let mut counts = HashMap::<u64, usize>::default();
    rows.iter().for_each(|row| *counts.entry(row.value).or_default() += 1);
    let mut values: Vec<(u64, usize)> = counts.into_iter().collect();
    values.sort_unstable();
    let places = consecutive(values.iter().map(|&(_, count)| count));
    let mut places: HashMap<u64, Range<usize>> = values.iter().map(|&(value, _)| value).zip(places).collect();
    let mut sorted = rows.clone();
    for row in rows {
        if let Some(place) = places.get_mut(&row.value).and_then(Iterator::next) {
            sorted[place] = row;
        }
    }
    sorted
}

/// In the order of the table. Columns that are switched off are among them.
pub(super) fn coded_columns(
    fitted: &Fitted,
    shapes: &[Shape],
    class_rows: &[usize],
) -> Result<Vec<CodedColumn>> {
    let (dataset, sample) = (&fitted.dataset, fitted.sample()?);
    let encoded = |column: usize| dataset.columns().binary_search(&column).ok();
    let own_shapes =
        |column: usize| encoded(column).map_or(&[][..], |own| &shapes[dataset.features.columns[own].clone()]);
    let interest = |column: usize| {
        let (own, state) = (&fitted.table().columns[column], fitted.states[column]);
        let is_tied = own_shapes(column).iter().any(|shape| shape.tie_chance >= LEAST_TIES);
        match (state.role, own.kind) {
            (Role::Off, _) if state.starts_off.is_some() => None,
            (Role::Feature | Role::Off, Kind::Text | Kind::Date) => Some(1.0),
            (Role::Feature | Role::Off, Kind::Number) if own.profile.whole || is_tied => {
                Some(own_shapes(column).iter().map(|shape| shape.auc).reduce(f64::max).unwrap_or(0.5))
            }
            (Role::Feature, Kind::Vector) if own.profile.missing > 0 => Some(1.0),
            _ => None,
        }
    };
    let mut columns: Vec<_> =
        (0..fitted.states.len()).filter_map(|column| Some((column, interest(column)?))).collect();
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    columns.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    columns.truncate(MOST_COLUMNS);
    columns.sort_by_key(|&(column, _)| column);

    let mut positions: Vec<usize> = (0..sample.rows.len()).collect();
    positions.sort_unstable_by_key(|&position| sample.rows[position]);
    let ascending: Vec<usize> = positions.iter().map(|&position| sample.rows[position]).collect();
    let coded = |&(column, _): &(usize, f64)| {
        let values = dataset.cohort.read_at(column, &ascending, NO_VALUE, hashes_at)?;
        let row = |(value, &position): (u64, &usize)| CodedRow {
            value,
            class: sample.assignment.class[position],
            position: position as u32,
        };
        let rows = by_value(values.into_iter().zip(&positions).map(row).collect());
        let mut own = CodedColumn {
            column,
            encoded: encoded(column),
            rows,
            values: 0,
            association: Association::default(),
        };
        (own.values, own.association) = (own.groups().count(), Association::of(own.groups(), class_rows));
        Ok(own)
    };
    columns.par_iter().map(coded).collect()
}
