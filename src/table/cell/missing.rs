//! The spellings of a missing value.

use super::number::{self, DecimalMark};

/// What programs write for a missing value. No one means these as words, so they are missing in any column.
const EVERYWHERE: [&str; 21] = [
    "", "NA", "N/A", "n/a", "?", "NaN", "nan", "NaT", "null", "NULL", "<NA>", "\\N", "(null)", "#N/A", "#NV",
    "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!",
];

/// These are missing among numbers, in any letter case. In a text column they are real answers.
const AMONG_NUMBERS: [&str; 13] =
    ["none", "nil", "missing", "n.a.", "-", "--", "–", "—", ".", "..", "∞", "-∞", "undefined"];

/// Beside one of these, `NA` is North America or Namibia.
const REGIONS: [&str; 12] =
    ["EU", "EMEA", "MEA", "APAC", "APJ", "ANZ", "LATAM", "AF", "OC", "JP", "ZA", "US"];

/// No spelling above is longer or ends in a digit, which spares most cells the comparisons.
fn could_be_missing(cell: &str) -> bool {
    cell.len() <= "undefined".len() && !cell.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

pub fn in_text(cell: &str) -> bool {
    could_be_missing(cell) && EVERYWHERE.contains(&cell)
}

pub fn in_numbers(cell: &str) -> bool {
    could_be_missing(cell)
        && EVERYWHERE.iter().chain(&AMONG_NUMBERS).any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_region(cell: &str) -> bool {
    cell.len() <= "LATAM".len() && cell.ends_with(|c: char| c.is_ascii_uppercase()) && REGIONS.contains(&cell)
}

/// The missing codes that the user named for a column. A number matches however it is spelled.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MissingCodes {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl MissingCodes {
    pub fn add(&mut self, value: &str) {
        let value = super::clean(value);
        if let Some(number) = number::read(&value).map(|spelled| spelled.value(DecimalMark::Point)) {
            // A single-precision file holds -999.9 as its nearest f32.
            self.numbers.extend([number, f64::from(number as f32)]);
        }
        self.words.push(value.into());
    }

    pub fn has_word(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word == cell)
    }

    pub fn numbers(&self) -> &[f64] {
        &self.numbers
    }
}
