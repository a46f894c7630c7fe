//! Rows that are copies of other rows, found by hashing every row.
//!
//! Rows of common values coincide by chance, and that is no fault. A table holds copies when enough of its repeats
//! would be unlikely in this many rows, were the columns independent.

use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::hashes::{NO_VALUE, hash, hashes_at, of_rows};
use super::keys::RowKeys;
use super::room::Room;
use crate::matrix::{Class, NO_CLASS, count_rows};
use crate::table::{Column, Kind, Table};
use crate::{Result, names};

/// Fewer copies than this, or a smaller share of the table and of each class, do not move the figures.
const LEAST_COPIES: usize = 5;
const LEAST_SHARE: f64 = 0.02;
const LEAST_SHARE_OF_A_CLASS: f64 = 0.1;
/// A first look hashes only enough columns to tell e⁹ times as many rows apart as there are.
const FIRST_LOOK_MARGIN: f64 = 9.0;
/// It counts a column as having at most this many values, and reads this many elements of a vector.
const MOST_VARIETY: f64 = 300.0;
const FIRST_LOOK_ELEMENTS: usize = 16;
/// This many rows tell how common a value is, or how common repeats are in a class.
const ROWS_SAMPLED: usize = 20_000;
const LEAST_SAMPLED_OF_A_CLASS: usize = 1000;
/// This many repeats tell what share of them are unlikely.
const REPEATS_SAMPLED: usize = 2000;
/// A repeat is unlikely when chance gives it once in e⁶ tables.
const SURPRISE_MARGIN: f64 = 6.0;
/// Coded columns are seldom independent, so a table that is mostly coded needs far more surprise.
const SURPRISE_MARGIN_IF_CODED: f64 = 16.0;
/// A column is measured, and not coded, if it has a value for every five distinct rows, or more than the second
/// of these. It must have more than the first.
const ALWAYS_CODED_VALUES: usize = 8;
const CODED_VALUES: usize = 30;
/// Each word of free text adds about this much surprise, which counts of whole cells cannot show.
const SURPRISE_OF_A_WORD: f64 = 3.0;
/// One row that makes up most of the repeats, and more than this many, is a state, such as every reading at its floor.
const LEAST_STATE: u32 = 20;

/// The rows among which to look: those of the table, then those of a test file.
#[derive(Clone, Copy)]
pub(super) struct ComparedRows<'a> {
    pub table: &'a Table,
    pub test_table: Option<&'a Table>,
    /// The columns in which copies agree.
    pub columns: &'a [usize],
    pub class: &'a [Class],
    pub classes: usize,
    pub in_test: &'a [bool],
    pub room: Room,
}

#[derive(Debug)]
pub struct Copies {
    /// By row, the first row with the same values, which is a training row if any is. Most rows are their own.
    pub original: Vec<u32>,
    /// The original of a state, whose repeats are no copies.
    state: Option<u32>,
}

/// What the search for copies found.
#[derive(Debug)]
pub enum Repeats {
    /// Too few rows repeat another to move the figures.
    Few,
    /// Rows repeat, as rows of common values do.
    ByChance,
    Copies(Copies),
}

impl Repeats {
    pub(super) fn find(rows: ComparedRows<'_>) -> Result<Self> {
        if rows.columns.is_empty() || !rows.may_repeat()? {
            return Ok(Self::Few);
        }
        let counts = rows.class_counts();
        // Sorting every row of a large table is only worth while if a repeat could be unlikely at all.
        if rows.table.rows() > ROWS_SAMPLED {
            let is_in_use = |&row: &usize| rows.class[row] != NO_CLASS;
            let spread = Spread::of((0..rows.table.rows()).filter(is_in_use));
            let unlikely = rows.unlikely(&spread.rows, counts.iter().sum())?;
            if !rows.are_enough(&spread, &counts, |row| unlikely.contains(&row)) {
                return Ok(Self::ByChance);
            }
        }
        let mut copies = Copies::of_every_repeat(rows)?;
        copies.state = copies.find_state();
        let spread = Spread::of(copies.repeats().filter(|&row| copies.unit(row) as usize != row));
        if !rows.are_enough(&spread, &counts, |_| true) {
            return Ok(if copies.state.is_some() { Self::ByChance } else { Self::Few });
        }
        let original = |row: usize| copies.original[row] as usize;
        let mut originals: Vec<usize> = spread.rows.iter().map(|&row| original(row)).collect();
        originals.retain(|&row| row < rows.table.rows());
        originals.sort_unstable();
        originals.dedup();
        let unlikely = rows.unlikely(&originals, counts.iter().sum())?;
        let are_copies = rows.are_enough(&spread, &counts, |row| unlikely.contains(&original(row)));
        Ok(if are_copies { Self::Copies(copies) } else { Self::ByChance })
    }

    pub fn copies(&self) -> Option<&Copies> {
        if let Self::Copies(copies) = self { Some(copies) } else { None }
    }
}

/// Evenly spread rows, of which each stands for `step`.
struct Spread {
    rows: Vec<usize>,
    step: usize,
}

impl Spread {
    fn of(rows: impl Iterator<Item = usize> + Clone) -> Self {
        let step = rows.clone().count().div_ceil(REPEATS_SAMPLED).max(1);
        Self { rows: rows.step_by(step).collect(), step }
    }
}

impl Copies {
    /// Every repeat, however likely.
    pub(super) fn of_every_repeat(rows: ComparedRows<'_>) -> Result<Self> {
        rows.room.to_sort("find the copies among them")?;
        let mut keys = RowKeys::default();
        for (table, columns) in rows.in_each_table(rows.columns) {
            keys.add(table, |index| of_rows(table, index, &columns, usize::MAX))?;
        }
        Ok(Self {
            original: keys.first_rows(|row, _| rows.class[row] != NO_CLASS, rows.in_test),
            state: None,
        })
    }

    fn find_state(&self) -> Option<u32> {
        let mut repeats = vec![0u32; self.original.len()];
        self.repeats().for_each(|row| repeats[self.original[row] as usize] += 1);
        let least = (repeats.iter().sum::<u32>() / 2).max(LEAST_STATE);
        repeats.iter().position(|&count| count > least).map(|original| original as u32)
    }

    fn repeats(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.original.len()).filter(|&row| self.original[row] as usize != row)
    }

    /// The number that a row shares with its copies, which must not be parted from it.
    pub fn unit(&self, row: usize) -> u32 {
        if self.state == Some(self.original[row]) { row as u32 } else { self.original[row] }
    }

    /// The rows in use that repeat another in its class too. Leaving them out keeps one of each.
    pub fn spare(&self, class: &[Class]) -> Vec<usize> {
        let mut relabelled = HashSet::default();
        let is_spare = |&row: &usize| {
            let original = self.original[row];
            class[row] == class[original as usize] || !relabelled.insert((original, class[row]))
        };
        self.repeats().filter(|&row| class[row] != NO_CLASS).filter(is_spare).collect()
    }
}

fn tally(hashes: Vec<u64>) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    hashes.into_iter().for_each(|hash| *counts.entry(hash).or_default() += 1);
    counts
}

/// The log of about how many values a column has.
fn log_variety(column: &Column) -> f64 {
    let values = match column.kind {
        Kind::Vector => return FIRST_LOOK_ELEMENTS.min(column.profile.width) as f64 * MOST_VARIETY.ln(),
        Kind::Number if column.profile.whole => column.profile.max - column.profile.min + 1.0,
        Kind::Number => MOST_VARIETY,
        _ => column.profile.distinct as f64,
    };
    values.clamp(1.0, MOST_VARIETY).ln() * column.profile.filled as f64
        / (column.profile.filled + column.profile.missing) as f64
}

impl ComparedRows<'_> {
    /// The table and the test file, each with its own places of `columns`.
    fn in_each_table(&self, columns: &[usize]) -> Vec<(&Table, Vec<usize>)> {
        let mut tables = vec![(self.table, columns.to_vec())];
        if let Some(test) = self.test_table {
            let index = names::NameIndex::of(test.names());
            let by_name = |&column: &usize| index.position(&self.table.columns[column].name);
            tables.push((test, columns.iter().filter_map(by_name).collect()));
        }
        tables
    }

    fn class_counts(&self) -> Vec<usize> {
        count_rows(self.class.len(), self.classes, |row| usize::from(self.class[row]))
    }

    /// A first look, at the few most varied columns. Rows are sampled by their hashes, so copies are taken together.
    fn may_repeat(&self) -> Result<bool> {
        let variety = |&column: &usize| log_variety(&self.table.columns[column]);
        let mut columns = self.columns.to_vec();
        columns.sort_by_cached_key(|column| std::cmp::Reverse(variety(column).to_bits()));
        let mut wanted = (self.class.len() as f64).ln() + FIRST_LOOK_MARGIN;
        columns.retain(|column| {
            let is_needed = wanted > 0.0;
            wanted -= variety(column);
            is_needed
        });
        let per_class = (2 * ROWS_SAMPLED / self.classes).max(LEAST_SAMPLED_OF_A_CLASS) as f64;
        let limit = |rows: usize| (u64::MAX as f64 * per_class / rows as f64) as u64;
        let limits: Vec<u64> = self.class_counts().into_iter().map(limit).collect();
        let (mut rows, mut repeats) = (vec![0.0; self.classes], vec![0.0; self.classes]);
        let (mut seen, mut first_row) = (HashSet::default(), 0);
        for (table, columns) in self.in_each_table(&columns) {
            let of_chunk = |index: usize| -> Result<Vec<(Class, u64)>> {
                let classes = self.class[first_row + table.chunk_rows()[index].start..].iter().copied();
                let hashes = of_rows(table, index, &columns, FIRST_LOOK_ELEMENTS)?;
                let is_sampled = |&(class, hash): &(Class, u64)| {
                    limits.get(usize::from(class)).is_some_and(|&limit| hash <= limit)
                };
                Ok(classes.zip(hashes).filter(is_sampled).collect())
            };
            let chunks = (0..table.chunk_rows().len()).into_par_iter().map(of_chunk);
            for (class, hash) in chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
                rows[usize::from(class)] += 1.0;
                repeats[usize::from(class)] += f64::from(!seen.insert(hash));
            }
            first_row += table.rows();
        }
        // A large class of which the sample caught little has few distinct rows. Half the share allows for sampling.
        let is_thin = |class: usize| limits[class] < u64::MAX && rows[class] < per_class / 2.0;
        Ok((0..self.classes).any(|class| is_thin(class) || repeats[class] > rows[class] * LEAST_SHARE / 2.0))
    }

    /// Whether the rows that `counts` stand for a fair share of the table, or of a class.
    fn are_enough(&self, spread: &Spread, class_rows: &[usize], counts: impl Fn(usize) -> bool) -> bool {
        let mut by_class = vec![0; self.classes];
        for &row in spread.rows.iter().filter(|&&row| counts(row)) {
            by_class[usize::from(self.class[row])] += spread.step;
        }
        let reaches = |copies: usize, share: f64, rows: usize| {
            copies >= LEAST_COPIES && copies as f64 >= share * rows as f64
        };
        let mut classes = by_class.iter().zip(class_rows);
        reaches(by_class.iter().sum(), LEAST_SHARE, class_rows.iter().sum())
            || classes.any(|(&copies, &rows)| reaches(copies, LEAST_SHARE_OF_A_CLASS, rows))
    }

    /// The hash of all values in each of `rows`, which ascend.
    fn whole_hashes(&self, rows: &[usize]) -> Result<Vec<u64>> {
        let mut hashes = vec![0; rows.len()];
        for &column in self.columns {
            let cells = hashes_at(self.table, column, rows)?;
            hashes.iter_mut().zip(cells).for_each(|(row, cell)| *row = hash((*row, cell)));
        }
        Ok(hashes)
    }

    /// Those of `originals` whose values chance would hardly bring together again in `rows` rows.
    fn unlikely(&self, originals: &[usize], rows: usize) -> Result<HashSet<usize>> {
        let step = self.table.rows().div_ceil(ROWS_SAMPLED);
        let sample: Vec<usize> =
            (0..self.table.rows()).step_by(step).filter(|&row| self.class[row] != NO_CLASS).collect();
        // A row's own copies say nothing of how common its values are.
        let distinct_rows = tally(self.whole_hashes(&sample)?);
        let in_sample = |row: u64| distinct_rows.get(&row).copied().unwrap_or(0);
        let own_rows: Vec<usize> = self.whole_hashes(originals)?.into_iter().map(in_sample).collect();

        let (mut surprises, mut measured) = (vec![0.0; originals.len()], 0);
        for &column in self.columns {
            let counts = tally(hashes_at(self.table, column, &sample)?);
            measured += usize::from(
                counts.len() > (distinct_rows.len() / 5).clamp(ALWAYS_CODED_VALUES, CODED_VALUES),
            );
            let profile = &self.table.columns[column].profile;
            let of_rare_cell = SURPRISE_OF_A_WORD * profile.mean_words.max(profile.width as f64);
            for ((surprise, &own), value) in
                surprises.iter_mut().zip(&own_rows).zip(hashes_at(self.table, column, originals)?)
            {
                let others = counts.get(&value).map_or(0, |count| count.saturating_sub(own));
                let by_count = -((others as f64 + 0.5) / (sample.len() - own + 1) as f64).ln();
                // A few distinct rows cannot show that a value is rare.
                let by_count = by_count.min((2.0 * distinct_rows.len() as f64).ln());
                let is_free = others == 0 && value != NO_VALUE && 2 * counts.len() > distinct_rows.len();
                *surprise += if is_free { by_count.max(of_rare_cell) } else { by_count };
            }
        }
        let margin =
            if 2 * measured >= self.columns.len() { SURPRISE_MARGIN } else { SURPRISE_MARGIN_IF_CODED };
        let limit = (rows as f64).ln() + margin;
        Ok(originals
            .iter()
            .zip(surprises)
            .filter(|&(_, surprise)| surprise > limit)
            .map(|(&row, _)| row)
            .collect())
    }
}
