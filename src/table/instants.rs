//! A column as points in time.

use rayon::prelude::*;

use super::cell::{self, date, parse_number};
use super::date_style::DateStyle;
use super::skipped::quote;
use super::{Cells, Column, Kind, ReadAs, Table};
use crate::Result;
use crate::error::refuse;
use crate::setting::Setting;

impl Column {
    /// How the column writes its dates; `None` unless it is a date column.
    pub fn date_style(&self) -> Option<DateStyle> {
        if let ReadAs::Date(style) = self.read_as { Some(style) } else { None }
    }

    /// A date that the user typed, in the units that [`Table::instants`] gives for this column.
    pub fn instant_of(&self, text: &str) -> Option<f64> {
        self.date_style().unwrap_or_default().seconds(cell::trim(text))
    }

    /// Like [`Table::instants`], for this column's cells in one chunk.
    pub fn fill_instants(&self, cells: Cells, out: &mut [f64]) -> Result<()> {
        match cells {
            Cells::Numbers(values) => out.copy_from_slice(values),
            Cells::Vectors { .. } => refuse!(Data, "column '{}' holds vectors, not dates", self.name),
            Cells::Text { codes, levels } => {
                let by_level: Vec<f64> =
                    levels.iter().map(|level| self.instant(level)).collect::<Result<_>>()?;
                for (instant, &code) in out.iter_mut().zip(codes) {
                    *instant = by_level.get(code as usize).copied().unwrap_or(f64::NAN);
                }
            }
        }
        Ok(())
    }

    fn instant(&self, level: &str) -> Result<f64> {
        let name = &self.name;
        let Some(style) = self.date_style().filter(|_| self.kind == Kind::Date) else {
            // Counts of nanoseconds are too long to be stored as numbers.
            let Some(count) = parse_number(level) else {
                refuse!(Data, "column '{name}' holds neither dates nor numbers: {}", quote(level));
            };
            return Ok(count);
        };
        match style.seconds(level) {
            Some(seconds) => Ok(seconds),
            None if date::read(level).is_none() => Ok(f64::NAN),
            None => {
                let date = quote(level);
                refuse!(
                    Data,
                    [
                        "{date} in column '{name}' could be day first or month first; add ",
                        Setting::DayFirst,
                        " or ",
                        Setting::MonthFirst
                    ]
                );
            }
        }
    }
}

impl Table {
    /// A date or number column as numbers in time order, with NaN for a missing value. Dates are seconds since 1970
    /// on the clock of the column's [`DateStyle`]. They are refused if that is ambiguous.
    pub fn instants(&self, column: usize) -> Result<Vec<f64>> {
        let mut instants = vec![0.0; self.rows()];
        let mut rest = &mut instants[..];
        let by_chunk: Vec<&mut [f64]> =
            self.chunk_rows.iter().filter_map(|rows| rest.split_off_mut(..rows.len())).collect();
        let fill = |(index, out)| {
            self.columns[column].fill_instants(self.chunk_of(index, &[column])?.cells(column), out)
        };
        // The results are gathered in order, so that the first error is the same with any number of threads.
        let results: Vec<Result<()>> = by_chunk.into_par_iter().enumerate().map(fill).collect();
        results.into_iter().collect::<Result<()>>()?;
        Ok(instants)
    }
}
