//! A whole column as levels.

use foldhash::HashMap;

use super::spelling::level_key;
use super::{Cells, MISSING, Table};
use crate::Result;
use crate::error::refuse;

/// A column's distinct values, and which one each row has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Factor {
    pub names: Vec<String>,
    pub counts: Vec<usize>,
    /// By row, a position in `names` or [`MISSING`].
    pub codes: Vec<u32>,
}

impl Factor {
    /// Every spelling by itself, in the order met. `None` when there are more than `most`.
    pub fn of(table: &Table, column: usize, most: usize) -> Result<Option<Self>> {
        let mut factor = Self { codes: Vec::with_capacity(table.rows()), ..Self::default() };
        let (mut by_bits, mut by_text) = (HashMap::default(), HashMap::<Box<str>, u32>::default());
        for index in 0..table.chunk_rows().len() {
            match table.chunk_of(index, &[column])?.cells(column) {
                Cells::Numbers(values) => factor.add_numbers(values, &mut by_bits),
                Cells::Vectors { .. } => {
                    refuse!(
                        Data,
                        "column '{}' holds vectors, which have no levels",
                        table.columns[column].name
                    )
                }
                Cells::Text { codes, levels } => {
                    let code_of = |level: &str| match by_text.get(level) {
                        Some(&code) => code,
                        None => *by_text.entry(level.into()).or_insert(factor.add_level(level.into())),
                    };
                    let shared: Vec<u32> = levels.iter().map(code_of).collect();
                    factor.codes.extend(codes.iter().map(|&code| recode(&shared, code)));
                }
            }
            if factor.names.len() > most {
                return Ok(None);
            }
        }
        factor.counts = vec![0; factor.names.len()];
        for &code in factor.codes.iter().filter(|&&code| code != MISSING) {
            factor.counts[code as usize] += 1;
        }
        Ok(Some(factor))
    }

    /// The column's levels. Spellings that differ only in case are one level, named by the most common.
    pub fn merged(table: &Table, column: usize) -> Result<Self> {
        let spelled = Self::of(table, column, usize::MAX)?.unwrap_or_default();
        let (mut merged, mut by_key) = (Self::default(), HashMap::default());
        let (mut new_codes, mut rows_of_name) = (Vec::new(), Vec::new());
        for (name, rows) in spelled.names.into_iter().zip(spelled.counts) {
            let level = *by_key.entry(level_key(&name)).or_insert(merged.names.len());
            if level == merged.names.len() {
                merged.names.push(name);
                merged.counts.push(0);
                rows_of_name.push(rows);
            } else if rows > rows_of_name[level] {
                (merged.names[level], rows_of_name[level]) = (name, rows);
            }
            merged.counts[level] += rows;
            new_codes.push(level as u32);
        }
        merged.codes = spelled.codes.into_iter().map(|code| recode(&new_codes, code)).collect();
        Ok(merged)
    }

    fn add_level(&mut self, name: String) -> u32 {
        self.names.push(name);
        self.names.len() as u32 - 1
    }

    fn add_numbers(&mut self, values: &[f64], by_bits: &mut HashMap<u64, u32>) {
        // Labels are mostly small integers, which need no hashing.
        let mut small = [MISSING; 256];
        for &value in values {
            let slot = usize::from(value as u8);
            let is_small = slot as f64 == value;
            let mut code = if is_small { small[slot] } else { MISSING };
            if code == MISSING && !value.is_nan() {
                // Adding 0 turns −0 into 0.
                let value = value + 0.0;
                code = *by_bits.entry(value.to_bits()).or_insert_with(|| self.add_level(value.to_string()));
                if is_small {
                    small[slot] = code;
                }
            }
            self.codes.push(code);
        }
    }
}

fn recode(new_codes: &[u32], code: u32) -> u32 {
    new_codes.get(code as usize).copied().unwrap_or(MISSING)
}
