//! A column's values at some rows, as numbers or as levels, for the views that group rows by them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::explored::ColumnView;
use super::fitted::Fitted;
use crate::Result;
use crate::features::Level;
use crate::metrics::Distribution;
use crate::spec::Treatment;
use crate::table::{Kind, level_key, numbers_at, texts_at};

/// More levels than this do not fit on a screen.
pub(super) const LEVELS_SHOWN: usize = 20;

pub(super) enum ColumnValues {
    /// NaN where a value is missing.
    Numbers(Vec<f64>),
    Levels(RankedLevels),
}

pub(super) struct RankedLevels {
    /// The most common first.
    pub names: Vec<String>,
    /// For each row a position in `names`, or `None` if its value is missing.
    pub by_row: Vec<Option<usize>>,
}

impl RankedLevels {
    /// The spellings of one level are merged under the most common of them.
    fn of(cells: &[String]) -> Self {
        let mut rows_of_spelling = HashMap::<&str, usize>::default();
        for cell in cells.iter().filter(|cell| !cell.is_empty()) {
            *rows_of_spelling.entry(cell).or_default() += 1;
        }
        let mut spellings_of_level = HashMap::<String, Vec<&str>>::default();
        for &spelling in rows_of_spelling.keys() {
            spellings_of_level.entry(level_key(spelling)).or_default().push(spelling);
        }
        let mut levels: Vec<Vec<&str>> = spellings_of_level.into_values().collect();
        for spellings in &mut levels {
            spellings.sort_by_key(|&spelling| (Reverse(rows_of_spelling[spelling]), spelling));
        }
        let rows = |spellings: &[&str]| spellings.iter().map(|own| rows_of_spelling[own]).sum::<usize>();
        levels.sort_by_cached_key(|spellings| (Reverse(rows(spellings)), spellings[0]));

        let mut level_of = HashMap::default();
        for (level, spellings) in levels.iter().enumerate() {
            level_of.extend(spellings.iter().map(|&spelling| (spelling, level)));
        }
        Self {
            names: levels.iter().map(|spellings| spellings[0].into()).collect(),
            by_row: cells.iter().map(|cell| level_of.get(cell.as_str()).copied()).collect(),
        }
    }
}

impl Fitted {
    /// The values of one of the table's columns at `rows`, which ascend.
    pub(super) fn column_values(&self, column: usize, rows: &[usize]) -> Result<ColumnValues> {
        let cohort = &self.dataset.cohort;
        let is_number = self.table().columns[column].kind == Kind::Number
            && self.states[column].treatment != Treatment::Categorical;
        Ok(if is_number {
            ColumnValues::Numbers(cohort.read_at(column, rows, f64::NAN, numbers_at)?)
        } else {
            ColumnValues::Levels(RankedLevels::of(&cohort.read_at(column, rows, String::new(), texts_at)?))
        })
    }

    /// A column's values by class, on at most 20,000 of the rows in use.
    pub fn column_view(&self, column: usize) -> Result<ColumnView> {
        let (assignment, rows) = (self.assignment(), self.viewed_rows());
        let classes = rows.iter().map(|&row| usize::from(assignment.class[row]));
        match self.column_values(column, rows)? {
            ColumnValues::Numbers(values) => {
                let mut by_class = vec![Vec::new(); assignment.classes];
                classes.zip(values).for_each(|(class, value)| by_class[class].push(value));
                Ok(ColumnView::Numbers(by_class.into_iter().map(Distribution::of).collect()))
            }
            ColumnValues::Levels(RankedLevels { names, by_row }) => {
                let mut counts = vec![vec![0; assignment.classes]; names.len() + 1];
                classes
                    .zip(by_row)
                    .for_each(|(class, level)| counts[level.unwrap_or(names.len())][class] += 1);
                let names = names.into_iter().chain([Level::Missing.name().into()]);
                let mut levels: Vec<(String, Vec<usize>)> =
                    names.zip(counts).filter(|(_, counts)| counts.iter().any(|&rows| rows > 0)).collect();
                levels.sort_by_cached_key(|(name, counts)| {
                    (Reverse(counts.iter().sum::<usize>()), name.clone())
                });
                levels.truncate(LEVELS_SHOWN);
                Ok(ColumnView::Levels(levels))
            }
        }
    }
}
