//! Matched sets: a case with its controls, a patient before and after, a day with a row for each city.
//!
//! Every set holds the same mix of classes, so the rest of a set tells the class of the row that is held out.
//! Folds that part a set then give figures far from the truth, in either direction.

use rayon::prelude::*;

use super::copies::ComparedRows;
use super::hashes::{NO_VALUE, hashes_at};
use super::subjects::is_named_like_a_subject;
use crate::Result;
use crate::dataset::label::class_counts;
use crate::dataset::roles::{ColumnState, Role};
use crate::features::ColumnKind;
use crate::matrix::{Class, NO_CLASS};

/// Chance mixes the classes unevenly, and gives a χ² of about its degrees of freedom. Under this share of them,
/// with at least this many, it does so less than once in a thousand tables.
const MOST_UNEVENNESS: f64 = 0.2;
const LEAST_FREEDOM: usize = 14;
/// In sets that are larger on average, the rest says little about one row.
const MOST_SET_ROWS: usize = 20;
/// A set is seen only if all its rows are read. Larger tables have too many sets for each to get a feature.
const MOST_ROWS: usize = 20_000;

/// The first column that names matched sets.
pub(super) fn column(rows: ComparedRows<'_>, states: &[ColumnState]) -> Result<Option<usize>> {
    let table = rows.table;
    if table.rows() > MOST_ROWS {
        return Ok(None);
    }
    let training: Vec<usize> =
        (0..table.rows()).filter(|&row| rows.class[row] != NO_CLASS && !rows.in_test[row]).collect();
    let may_name_sets = |&column: &usize| {
        let (own, state) = (&table.columns[column], states[column]);
        let is_a_key = match state.kind {
            ColumnKind::Number => own.profile.whole && is_named_like_a_subject(&own.name),
            ColumnKind::Vector => false,
            _ => own.is_numeric() || MOST_SET_ROWS * own.profile.distinct >= training.len(),
        };
        is_a_key && matches!(state.role, Role::Feature | Role::Off)
    };
    let if_matched = |column: usize| -> Result<Option<usize>> {
        let keys = hashes_at(table, column, &training)?;
        let keyed = keys.into_iter().zip(training.iter().map(|&row| rows.class[row]));
        Ok(are_matched(keyed.filter(|&(key, _)| key != NO_VALUE).collect(), rows.classes).then_some(column))
    };
    let columns = (0..states.len()).into_par_iter().filter(may_name_sets);
    columns.find_map_first(|column| if_matched(column).transpose()).transpose()
}

fn are_matched(mut keyed: Vec<(u64, Class)>, classes: usize) -> bool {
    let class_rows = class_counts(keyed.iter().map(|&(_, class)| class), classes);
    keyed.sort_unstable();
    let (mut ratio, mut sets) = (0.0, 0);
    for set in keyed.chunk_by(|(a, _), (b, _)| a == b) {
        for cell in set.chunk_by(|a, b| a == b) {
            ratio += cell.len().pow(2) as f64 / (set.len() * class_rows[usize::from(cell[0].1)]) as f64;
        }
        sets += 1;
    }
    let present = class_rows.iter().filter(|&&rows| rows > 0).count();
    let freedom = usize::saturating_sub(sets, 1) * present.saturating_sub(1);
    let chi_squared = keyed.len() as f64 * (ratio - 1.0);
    freedom >= LEAST_FREEDOM
        && keyed.len() <= MOST_SET_ROWS * sets
        && chi_squared <= MOST_UNEVENNESS * freedom as f64
}
