//! What does the work inside a column: its words, its levels, or its weekdays and hours.

use serde::Serialize;

use crate::linear::argmax;

/// The most words or levels that are listed.
pub const MOST_ENTRIES: usize = 20;

/// Some of a column's levels or words, or one cycle of a date, with the training rows of each.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Breakdown {
    /// What the entries are.
    pub part: BreakdownPart,
    /// How many there are, listed or not.
    pub distinct: usize,
    /// Months, weekdays and hours are all listed, in order. Of the others the strongest are, strongest first.
    pub entries: Vec<BreakdownEntry>,
}

/// What the entries of a [`Breakdown`] are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BreakdownPart {
    /// The column's own values.
    Levels,
    /// The words in its cells.
    Words,
    /// The months of the year.
    Month,
    /// The days of the week.
    Weekday,
    /// The hours of the day.
    Hour,
    /// Single dates.
    Day,
}

/// One level, word, month, weekday, hour or day.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BreakdownEntry {
    /// As it would be written.
    pub name: String,
    /// The training rows that have it.
    pub rows: usize,
    /// Those rows by class.
    pub counts: Vec<usize>,
    /// The class that has the largest share of its own rows here.
    pub class: usize,
    /// Pearson's χ² of the counts against the classes' overall shares.
    pub strength: f64,
}

impl BreakdownEntry {
    /// `totals` are all training rows by class.
    pub(super) fn new(name: String, counts: Vec<usize>, totals: &[usize]) -> Self {
        let class =
            argmax(counts.iter().zip(totals).map(|(&rows, &total)| rows as f64 / total.max(1) as f64));
        Self { name, rows: counts.iter().sum(), strength: chi_square(&counts, totals), counts, class }
    }
}

pub(super) fn chi_square(counts: &[usize], totals: &[usize]) -> f64 {
    let share = counts.iter().sum::<usize>() as f64 / totals.iter().sum::<usize>() as f64;
    let term = |(&rows, &total): (&usize, &usize)| {
        let expected = share * total as f64;
        if expected > 0.0 { (rows as f64 - expected).powi(2) / expected } else { 0.0 }
    };
    counts.iter().zip(totals).map(term).sum()
}

/// The positions of the [`MOST_ENTRIES`] largest strengths, largest first.
pub(super) fn strongest(strengths: impl Iterator<Item = (usize, f64)>) -> Vec<usize> {
    let mut ranked: Vec<_> = strengths.collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranked.into_iter().take(MOST_ENTRIES).map(|(position, _)| position).collect()
}
