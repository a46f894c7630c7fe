//! Rows that are copies of other rows, found by hashing every row.
//!
//! Rows of common values coincide by chance, and that is no fault. A table holds copies when enough of its repeats
//! would be unlikely in this many rows, were the columns independent.

use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::hashes::{NO_VALUE, hashes_at, of_rows};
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
/// This many repeats tell what share of them are unlikely.
const REPEATS_SAMPLED: usize = 2000;
/// A repeat is unlikely when chance gives it once in e⁶ tables.
const SURPRISE_MARGIN: f64 = 6.0;
/// Coded columns are seldom independent, so a table that is mostly coded needs far more surprise.
const SURPRISE_MARGIN_IF_CODED: f64 = 16.0;
/// A column with more values than this is measured and not coded.
const CODED_VALUES: usize = 30;
/// Each word of free text adds about this much surprise, which counts of whole cells cannot show.
const SURPRISE_OF_A_WORD: f64 = 3.0;
/// One row that makes up most of the repeats, and more than this many, is a state, such as every reading at its floor.
const LEAST_STATE: usize = 20;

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
}

#[derive(Debug)]
pub struct Copies {
    /// By row, the first row with the same values, which is a training row if any is. Most rows are their own.
    pub original: Vec<u32>,
    /// The original of a state, whose repeats are no copies.
    state: Option<u32>,
}

impl Copies {
    /// `None` when the table has too few copies to matter.
    pub(super) fn find(rows: ComparedRows<'_>) -> Result<Option<Self>> {
        if rows.columns.is_empty() || !rows.may_repeat()? {
            return Ok(None);
        }
        let mut copies = Self::of_every_repeat(rows)?;
        let mut repeats = HashMap::<u32, usize>::new();
        copies.repeats().for_each(|row| *repeats.entry(copies.original[row]).or_default() += 1);
        let least_state = (repeats.values().sum::<usize>() / 2).max(LEAST_STATE);
        copies.state = repeats.iter().find(|&(_, &count)| count > least_state).map(|(&original, _)| original);
        Ok(rows.has_unlikely_repeats(&copies)?.then_some(copies))
    }

    /// Every repeat, however likely.
    pub(super) fn of_every_repeat(rows: ComparedRows<'_>) -> Result<Self> {
        let hashes = rows.hashes(rows.columns, usize::MAX, |_, hash| Some(hash))?;
        let mut original: Vec<u32> = (0..hashes.len() as u32).collect();
        let mut first_with = HashMap::with_capacity(hashes.len());
        for in_test in [false, true] {
            for row in
                (0..hashes.len()).filter(|&row| rows.in_test[row] == in_test && rows.class[row] != NO_CLASS)
            {
                original[row] = *first_with.entry(hashes[row]).or_insert(row as u32);
            }
        }
        Ok(Self { original, state: None })
    }

    fn repeats(&self) -> impl Iterator<Item = usize> {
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
    /// What `keep` makes of each row and its hash, in order.
    fn hashes<T: Send>(
        &self,
        columns: &[usize],
        elements: usize,
        keep: impl Fn(usize, u64) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let (mut kept, mut first_row) = (Vec::new(), 0);
        for table in [Some(self.table), self.test_table].into_iter().flatten() {
            let by_name = |&column: &usize| names::position(table.names(), &self.table.columns[column].name);
            let own: Vec<usize> =
                if first_row == 0 { columns.to_vec() } else { columns.iter().filter_map(by_name).collect() };
            let of_chunk = |index: usize| -> Result<Vec<T>> {
                let rows = (first_row + table.chunk_rows()[index].start..)
                    .zip(of_rows(table, index, &own, elements)?);
                Ok(rows.filter_map(|(row, hash)| keep(row, hash)).collect())
            };
            let chunks: Vec<Vec<T>> =
                (0..table.chunk_rows().len()).into_par_iter().map(of_chunk).collect::<Result<_>>()?;
            kept.extend(chunks.into_iter().flatten());
            first_row += table.rows();
        }
        Ok(kept)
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
        let limit = |rows: usize| (u64::MAX as f64 * ROWS_SAMPLED as f64 / rows as f64) as u64;
        let limits: Vec<u64> = self.class_counts().into_iter().map(limit).collect();
        let sampled = |row: usize, hash: u64| {
            let class = usize::from(self.class[row]);
            (hash <= *limits.get(class)?).then_some((class, hash))
        };
        let (mut rows, mut repeats, mut seen) =
            (vec![0.0; self.classes], vec![0.0; self.classes], HashSet::default());
        for (class, hash) in self.hashes(&columns, FIRST_LOOK_ELEMENTS, sampled)? {
            rows[class] += 1.0;
            repeats[class] += f64::from(!seen.insert(hash));
        }
        // A large class of which the sample caught little has few distinct rows. Half the share allows for sampling.
        let is_thin = |class: usize| limits[class] < u64::MAX && rows[class] < ROWS_SAMPLED as f64 / 2.0;
        Ok((0..self.classes).any(|class| is_thin(class) || repeats[class] > rows[class] * LEAST_SHARE / 2.0))
    }

    /// Whether the unlikely repeats are a fair share of the table, or of a class.
    fn has_unlikely_repeats(&self, copies: &Copies) -> Result<bool> {
        let rows = self.class_counts();
        let is_enough = |by_class: &[f64]| {
            let reaches = |copies: f64, share: f64, rows: usize| {
                copies >= (share * rows as f64).max(LEAST_COPIES as f64)
            };
            reaches(by_class.iter().sum(), LEAST_SHARE, rows.iter().sum())
                || by_class
                    .iter()
                    .zip(&rows)
                    .any(|(&copies, &rows)| reaches(copies, LEAST_SHARE_OF_A_CLASS, rows))
        };
        let repeats: Vec<usize> = copies.repeats().filter(|&row| copies.unit(row) as usize != row).collect();
        let step = repeats.len().div_ceil(REPEATS_SAMPLED).max(1);
        let sampled: Vec<usize> = repeats.into_iter().step_by(step).collect();
        let count = |counts: &dyn Fn(usize) -> bool| {
            let mut by_class = vec![0.0; self.classes];
            sampled
                .iter()
                .filter(|&&row| counts(row))
                .for_each(|&row| by_class[usize::from(self.class[row])] += step as f64);
            by_class
        };
        if !is_enough(&count(&|_| true)) {
            return Ok(false);
        }
        let mut originals: Vec<usize> = sampled.iter().map(|&row| copies.original[row] as usize).collect();
        originals.retain(|&row| row < self.table.rows());
        originals.sort_unstable();
        originals.dedup();
        let unlikely = self.unlikely(&originals, copies, rows.iter().sum())?;
        Ok(is_enough(&count(&|row| unlikely.contains(&(copies.original[row] as usize)))))
    }

    /// Those of `originals` whose values chance would hardly bring together again in `rows` rows.
    fn unlikely(&self, originals: &[usize], copies: &Copies, rows: usize) -> Result<HashSet<usize>> {
        let step = self.table.rows().div_ceil(ROWS_SAMPLED);
        let sample: Vec<usize> =
            (0..self.table.rows()).step_by(step).filter(|&row| self.class[row] != NO_CLASS).collect();
        let mut own_rows = HashMap::<usize, usize>::new();
        sample.iter().for_each(|&row| *own_rows.entry(copies.original[row] as usize).or_default() += 1);

        let (mut surprises, mut measured) = (vec![0.0; originals.len()], 0);
        for &column in self.columns {
            let mut counts = HashMap::<u64, usize>::new();
            hashes_at(self.table, column, &sample)?
                .into_iter()
                .for_each(|value| *counts.entry(value).or_default() += 1);
            measured += usize::from(counts.len() > CODED_VALUES.min(own_rows.len() / 5));
            let profile = &self.table.columns[column].profile;
            let of_rare_cell = SURPRISE_OF_A_WORD * profile.mean_words.max(profile.width as f64);
            for ((surprise, original), value) in
                surprises.iter_mut().zip(originals).zip(hashes_at(self.table, column, originals)?)
            {
                let own = own_rows.get(original).copied().unwrap_or(0);
                let others = counts.get(&value).map_or(0, |count| count.saturating_sub(own));
                let by_count = -((others as f64 + 0.5) / (sample.len() - own + 1) as f64).ln();
                let is_free = others == 0 && value != NO_VALUE && 2 * counts.len() > own_rows.len();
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
