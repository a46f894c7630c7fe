//! Cells and rows as hashes, which are equal for equal values in any table.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use crate::Result;
use crate::table::{Cells, MISSING, Table};

/// The hash of a missing value.
pub const NO_VALUE: u64 = 0;
/// The hash of the number 0.
pub const ZERO: u64 = of_number(0.0);

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

const fn of_number(value: f64) -> u64 {
    // A number's own bits will do, turned over so that 0 is not missing. Adding 0 turns −0 into 0.
    if value.is_nan() { NO_VALUE } else { !(value + 0.0).to_bits() }
}

/// Of at most `elements` of a vector's elements, evenly spread.
fn of_vector(vector: &[f32], elements: usize) -> u64 {
    let own = vector
        .iter()
        .step_by(vector.len().div_ceil(elements).max(1))
        .map(|&element| of_number(element.into()));
    if vector.iter().all(|element| element.is_nan()) {
        NO_VALUE
    } else {
        own.fold(0, |sum, next| hash((sum, next)))
    }
}

pub fn of_cell(cells: Cells<'_>, row: usize) -> u64 {
    match cells {
        Cells::Numbers(values) => of_number(values[row]),
        Cells::Text { codes, .. } if codes[row] == MISSING => NO_VALUE,
        Cells::Text { codes, levels } => hash(levels.get(codes[row])),
        Cells::Vectors { width, values } => of_vector(&values[row * width..][..width], width),
    }
}

/// A column's cells at `rows`, which ascend.
pub fn hashes_at(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<u64>> {
    table.cells_at(column, rows, |chunk, row| of_cell(chunk.cells(column), row))
}

/// Each row of one chunk, over `columns` and over at most `elements` elements of a vector.
pub fn of_rows(table: &Table, index: usize, columns: &[usize], elements: usize) -> Result<Vec<u64>> {
    fn add(rows: &mut [u64], cells: impl Iterator<Item = u64>) {
        rows.iter_mut().zip(cells).for_each(|(row, cell)| *row = hash((*row, cell)));
    }
    let (chunk, mut rows) = (table.chunk_of(index, columns)?, vec![0; table.chunk_rows()[index].len()]);
    for &column in columns {
        match chunk.cells(column) {
            Cells::Numbers(values) => add(&mut rows, values.iter().map(|&value| of_number(value))),
            Cells::Text { codes, levels } => {
                let levels: Vec<u64> = levels.iter().map(hash).collect();
                add(
                    &mut rows,
                    codes.iter().map(|&code| levels.get(code as usize).copied().unwrap_or(NO_VALUE)),
                );
            }
            Cells::Vectors { width, values } => {
                add(&mut rows, values.chunks(width).map(|vector| of_vector(vector, elements)));
            }
        }
    }
    Ok(rows)
}
