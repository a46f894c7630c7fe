//! Whether a table's columns can tell a row's own subject from another of the same class.

use rayon::prelude::*;

use super::hashes::of_cell;
use crate::Result;
use crate::table::{Cells, Kind, Table};

/// A row must be nearer to its mate than to a stranger this often. Chance gives a half.
const LEAST_SHARE: f64 = 0.62;
/// That must also be this many standard errors above a half.
const LEAST_ERRORS: f64 = 3.0;
/// This many triples and columns settle the matter.
const MOST_TRIPLES: usize = 500;
const MOST_COLUMNS: usize = 2000;
/// In units of a column's typical distance. Anything nearer counts as equal, so that a rounded twin of the key
/// does not recognise it. Anything farther counts as this far, so that one stray cell does not decide.
const NEAREST: f64 = 0.1;
const FARTHEST: f64 = 3.0;

/// A row, another of its subject, and one of another subject of its class.
#[derive(Clone, Copy)]
pub(super) struct Triple {
    pub row: usize,
    pub mate: usize,
    pub stranger: usize,
}

enum Value {
    Number(f64),
    Level(u64),
    Vector(Vec<f32>),
}

impl Value {
    fn of(cells: Cells<'_>, row: usize) -> Self {
        match cells {
            Cells::Numbers(values) => Self::Number(values[row]),
            Cells::Text { .. } => Self::Level(of_cell(cells, row)),
            Cells::Vectors { width, values } => Self::Vector(values[row * width..][..width].to_vec()),
        }
    }

    /// NaN if a number is missing.
    fn distance(&self, other: &Self) -> f64 {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => (a - b).abs(),
            (Self::Level(a), Self::Level(b)) => f64::from(a != b),
            (Self::Vector(a), Self::Vector(b)) => {
                a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs())).filter(|own| !own.is_nan()).sum()
            }
            _ => f64::NAN,
        }
    }
}

pub(super) fn recognises(table: &Table, columns: &[usize], triples: &[Triple]) -> Result<bool> {
    let triples: Vec<Triple> =
        triples.iter().copied().step_by(triples.len().div_ceil(MOST_TRIPLES).max(1)).collect();
    let mut rows: Vec<usize> = triples.iter().flat_map(|own| [own.row, own.mate, own.stranger]).collect();
    rows.sort_unstable();
    rows.dedup();
    let columns: Vec<usize> =
        columns.iter().copied().step_by(columns.len().div_ceil(MOST_COLUMNS).max(1)).collect();
    let by_column: Vec<Vec<f64>> =
        columns.par_iter().map(|&column| leads(table, column, &triples, &rows)).collect::<Result<_>>()?;

    let lead = |triple: usize| by_column.iter().map(|leads| leads[triple]).sum::<f64>();
    let count = triples.len() as f64;
    let wins: f64 =
        (0..triples.len()).map(lead).map(|lead| if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) }).sum();
    Ok(wins / count >= LEAST_SHARE.max(0.5 + LEAST_ERRORS * 0.5 / count.sqrt()))
}

/// For each triple, how much farther the stranger is than the mate in one column. `rows` are theirs, ascending.
fn leads(table: &Table, column: usize, triples: &[Triple], rows: &[usize]) -> Result<Vec<f64>> {
    let values = table.cells_at(column, rows, |chunk, row| Value::of(chunk.cells(column), row))?;
    let distance = |a: usize, b: usize| {
        let [a, b] = [a, b].map(|row| &values[rows.partition_point(|&other| other < row)]);
        a.distance(b)
    };
    // Triples come in order of class and subject, so those a quarter of the list apart are unrelated.
    let unrelated = triples.iter().zip(triples.iter().cycle().skip(triples.len() / 4 + 1));
    let distances: Vec<f64> =
        unrelated.map(|(a, b)| distance(a.row, b.row)).filter(|own| !own.is_nan()).collect();
    let typical = distances.iter().sum::<f64>() / distances.len() as f64;
    // A vector speaks for all its elements.
    let own = &table.columns[column];
    let weight = if own.kind == Kind::Vector { own.profile.width as f64 } else { 1.0 };
    let scaled = |a: usize, b: usize| (distance(a, b) / typical).clamp(NEAREST, FARTHEST);
    let lead = |own: &Triple| weight * (scaled(own.row, own.stranger) - scaled(own.row, own.mate));
    Ok(triples.iter().map(lead).map(|lead| if lead.is_nan() { 0.0 } else { lead }).collect())
}
