//! A column as points in time.

use super::cell::date::{self, Instant};
use super::{Cells, Column, Kind, Table, parse_number, skipped};
use crate::Result;
use crate::error::refuse;

impl Table {
    /// A date or number column as numbers in time order, NaN for missing. Dates are seconds since 1970, and ambiguous
    /// ones are refused.
    pub fn instants(&self, column: usize) -> Result<Vec<f64>> {
        let Column { name, kind, .. } = &self.columns[column];
        let (mut day_first, mut month_first, mut ambiguous) = (Vec::new(), Vec::new(), None);
        for index in 0..self.chunk_rows.len() {
            match self.chunk_of(index, &[column])?.cells(column) {
                Cells::Numbers(values) => day_first.extend_from_slice(values),
                Cells::Vectors { .. } => refuse!(Data, "column '{name}' holds vectors, not dates"),
                Cells::Text { codes, levels } => {
                    let mut instants = Vec::new();
                    for level in levels.iter() {
                        let instant = match (kind, parse_number(level)) {
                            (Kind::Date, _) => date::read(level),
                            // Nanosecond counts are too long to be kept as numbers.
                            (_, count @ Some(_)) => Some(Instant { day_first: count, month_first: count }),
                            _ => refuse!(
                                Table,
                                "column '{name}' holds neither dates nor numbers: {}",
                                skipped::quote(level)
                            ),
                        };
                        if ambiguous.is_none() && instant.is_some_and(|instant| instant.certain().is_none()) {
                            ambiguous = Some(skipped::quote(level));
                        }
                        instants.push(instant);
                    }
                    for instant in codes.iter().map(|&code| instants.get(code as usize).copied().flatten()) {
                        day_first.push(instant.and_then(|instant| instant.day_first).unwrap_or(f64::NAN));
                        month_first.push(instant.and_then(|instant| instant.month_first).unwrap_or(f64::NAN));
                    }
                }
            }
        }
        let read = |instants: &[f64]| instants.iter().filter(|instant| !instant.is_nan()).count();
        match ambiguous {
            Some(date) if read(&day_first) == read(&month_first) => {
                refuse!(
                    Table,
                    "{date} in column '{name}' could be day first or month first; write the dates as 2024-01-31"
                )
            }
            _ => Ok(if read(&month_first) > read(&day_first) { month_first } else { day_first }),
        }
    }
}
