//! Whole columns by row: as codes, as the outcome of a condition, or picked out at some rows.

use std::cmp::Ordering;

use foldhash::{HashMap, HashMapExt};

use super::label::gap_values;
use crate::error::refuse;
use crate::matrix::count_rows;
use crate::spec::Condition;
use crate::table::{Cells, Chunk, Kind, MISSING, NaRule, Table, parse_instant, parse_number};
use crate::{Result, names};

/// A column's distinct values, and which one each row has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Factor {
    pub names: Vec<String>,
    pub counts: Vec<usize>,
    /// [`MISSING`] for a gap.
    pub codes: Vec<u32>,
}

/// Numbers as numbers when all are, and otherwise as text.
pub fn sorted_order(names: &[String]) -> Vec<usize> {
    let numbers: Option<Vec<f64>> = names.iter().map(|name| parse_number(name)).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| {
        numbers.as_ref().map_or(Ordering::Equal, |at| at[a].total_cmp(&at[b])).then(names[a].cmp(&names[b]))
    });
    order
}

impl Factor {
    /// In the order met. `None` when there are more than `most` values.
    pub fn of(table: &Table, column: usize, most: usize) -> Result<Option<Self>> {
        let (mut names, mut codes) = (Vec::new(), Vec::with_capacity(table.rows()));
        let (mut by_bits, mut by_text) = (HashMap::<u64, u32>::new(), HashMap::<String, u32>::new());
        for index in 0..table.chunk_rows().len() {
            let chunk = table.chunk_of(index, &[column])?;
            let mut add = |name: String| {
                names.push(name);
                names.len() as u32 - 1
            };
            match chunk.cells(column) {
                Cells::Numbers(values) => {
                    // Labels are mostly small integers, which need no hashing.
                    let mut small = [MISSING; 256];
                    for &value in values {
                        let slot = usize::from(value as u8);
                        if slot as f64 == value && small[slot] != MISSING {
                            codes.push(small[slot]);
                        } else if value.is_nan() {
                            codes.push(MISSING);
                        } else if by_bits.len() > most {
                            return Ok(None);
                        } else {
                            let code = *by_bits
                                .entry((value + 0.0).to_bits())
                                .or_insert_with(|| add((value + 0.0).to_string()));
                            small[slot] = if slot as f64 == value { code } else { small[slot] };
                            codes.push(code);
                        }
                    }
                }
                Cells::Text { codes: own, levels } => {
                    let shared: Vec<u32> = levels
                        .iter()
                        .map(|level| *by_text.entry(level.into()).or_insert_with(|| add(level.into())))
                        .collect();
                    codes.extend(
                        own.iter().map(|&code| shared.get(code as usize).copied().unwrap_or(MISSING)),
                    );
                }
            }
            if names.len() > most {
                return Ok(None);
            }
        }
        let counts = count_rows(codes.len(), names.len(), |row| codes[row] as usize);
        Ok(Some(Self { names, counts, codes }))
    }

    /// A column with any number of values.
    pub fn whole(table: &Table, column: usize) -> Result<Self> {
        Ok(Self::of(table, column, usize::MAX)?.unwrap_or_default())
    }
}

/// Calls `visit` with each of `rows`, which ascend, as a chunk and a row within it.
fn visit_rows(
    table: &Table,
    column: usize,
    rows: &[usize],
    mut visit: impl FnMut(&Chunk, usize),
) -> Result<()> {
    for (index, span) in table.chunk_rows().iter().enumerate() {
        let own =
            &rows[rows.partition_point(|&row| row < span.start)..rows.partition_point(|&row| row < span.end)];
        if !own.is_empty() {
            let chunk = table.chunk_of(index, &[column])?;
            own.iter().for_each(|row| visit(&chunk, row - span.start));
        }
    }
    Ok(())
}

/// A text cell where a number is wanted: a number, an ISO date, or else a gap.
pub fn number_in(cell: &str) -> f64 {
    parse_number(cell).or_else(|| parse_instant(cell)).unwrap_or(f64::NAN)
}

/// The numbers at `rows`, which ascend; NaN for a gap.
pub fn numbers_at(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<f64>> {
    let mut found = Vec::with_capacity(rows.len());
    visit_rows(table, column, rows, |chunk, row| {
        found.push(match chunk.cells(column) {
            Cells::Numbers(values) => values[row],
            Cells::Text { .. } => number_in(&chunk.text(column, row)),
        });
    })?;
    Ok(found)
}

/// The cells at `rows`, which ascend; empty for a gap.
pub fn texts_at(table: &Table, column: usize, rows: &[usize]) -> Result<Vec<String>> {
    let mut found = Vec::with_capacity(rows.len());
    visit_rows(table, column, rows, |chunk, row| found.push(chunk.text(column, row)))?;
    Ok(found)
}

/// Whether each row meets the condition; `None` where its cell is a gap.
pub fn meets(table: &Table, condition: &Condition, na: &[NaRule]) -> Result<Vec<Option<bool>>> {
    let column = table.column(&condition.column)?;
    let (name, kind) = (&table.columns[column].name, table.columns[column].kind);
    let (comparison, value) = (condition.comparison, condition.value.as_str());
    let gaps = gap_values(na, table, column);
    let bound = match kind {
        Kind::Number => parse_number(value),
        Kind::Date => parse_instant(value),
        Kind::Text | Kind::Empty => None,
    };
    if let Some(bound) = bound {
        let holds =
            |cell: &f64| Some(comparison.holds(cell.partial_cmp(&bound).filter(|_| !gaps.contains(cell))?));
        return Ok(table.instants(column)?.iter().map(holds).collect());
    }
    match kind {
        Kind::Number => {
            refuse!(Data, "'{condition}': column '{name}' holds numbers, and '{value}' is not one")
        }
        Kind::Date if comparison.needs_order() => {
            refuse!(Data, "'{condition}': write the date as year-month-day, like 2024-01-31")
        }
        _ => {}
    }

    let coded = Factor::whole(table, column)?;
    let holds: Vec<bool> = if comparison.needs_order() {
        let order = |level: &str| match (parse_number(level), parse_number(value)) {
            (Some(level), Some(value)) => level.total_cmp(&value),
            _ => level.cmp(value),
        };
        coded.names.iter().map(|level| comparison.holds(order(level))).collect()
    } else {
        let spelled =
            &coded.names[names::find(coded.names.iter().map(String::as_str), value, &format!("{name} of"))?];
        let wanted = spelling_key(spelled);
        coded.names.iter().map(|level| comparison.holds(spelling_key(level).cmp(&wanted))).collect()
    };
    let is_gap = |level: &str| parse_number(level).is_some_and(|value| gaps.contains(&value));
    let holds: Vec<_> =
        coded.names.iter().zip(holds).map(|(level, holds)| (!is_gap(level)).then_some(holds)).collect();
    Ok(coded.codes.iter().map(|&code| *holds.get(code as usize)?).collect())
}

/// What the spellings of one class share. Single letters keep their case, and `1.0` is `1`.
pub fn spelling_key(name: &str) -> String {
    let name = name.trim();
    let whole = name
        .split_once('.')
        .filter(|(whole, rest)| whole.parse::<i64>().is_ok() && rest.bytes().all(|digit| digit == b'0'));
    let name = whole.map_or(name, |parts| parts.0);
    if name.chars().nth(1).is_none() { name.into() } else { name.to_lowercase() }
}

/// What the spellings of one level share: as for a class, but genotypes such as `Aa` keep their case too.
pub fn level_key(name: &str) -> String {
    let key = spelling_key(name);
    let doubled = key.as_bytes().chunks(2).all(|pair| pair.first() == pair.get(1));
    if doubled && name.contains(char::is_alphabetic) { name.into() } else { key }
}
