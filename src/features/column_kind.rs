//! What kind of column each is, and so how it is encoded, or why it starts switched off.

use std::fmt::{self, Display};

use super::clock::Clock;
use super::levels::MOST_LEVELS;
use super::naming::{is_named_like_a_code, is_named_like_an_identifier};
use super::tokens::word_count;
use crate::Result;
use crate::spec::Treatment;
use crate::table::{Column, Kind, Profile, Table};

/// A column in which this share of the values differ has too few repeats to learn from.
const ALL_DISTINCT: f64 = 0.9;
/// Fewer rows than this are all distinct by chance.
const LEAST_DISTINCT_ROWS: usize = 5;
/// A column that rises by 1 in this share of its rows counts them; the rest allows for a few removed.
const COUNTING_SHARE: f64 = 0.99;
/// A code that counts up this many times over names subjects, as in a long table that is sorted by item.
const LEAST_ROUNDS: usize = 2;
/// One value with missing cells is a tick box, unless these are fewer than one in this many rows, or a handful.
const ROWS_PER_STRAY_BLANK: usize = 200;
const STRAY_BLANKS: usize = 5;
/// With this many words in a cell, on average, cells share words although they differ.
const LEAST_WORDS: f64 = 1.5;
/// That average is taken over this many of the most common cells.
const CELLS_COUNTED: usize = 200;
/// The 0/1 features that a table's levels may take. Fitting costs their cube, and each needs rows to estimate.
const INDICATOR_BUDGET: usize = 400;
/// With its versions, a score costs about as much as this many levels, so fewer are never scored.
const LEVELS_WORTH_A_SCORE: usize = 8;

/// How a column becomes features.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    Number,
    /// A 0/1 feature for each level.
    Levels,
    /// Too many levels for that, so they are scored.
    LevelScore,
    /// Free text or a list of tags, scored by its words.
    Words,
    Date,
    Vector,
}

/// Why a column is not used unless it is named.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OffReason {
    Identifier,
    /// Its dates could be day first or month first.
    AmbiguousDate,
    Constant,
    /// Too few of its cells are filled for any fold to both learn and test it.
    NearlyEmpty,
    Empty,
}

impl Display for ColumnKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "number",
            Self::Levels => "levels",
            Self::LevelScore => "level score",
            Self::Words => "words",
            Self::Date => "date",
            Self::Vector => "vector",
        })
    }
}

impl Display for OffReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identifier => "identifier",
            Self::AmbiguousDate => "date that could be day first or month first",
            Self::Constant => "constant",
            Self::NearlyEmpty => "nearly empty",
            Self::Empty => "empty",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Routing {
    pub kind: ColumnKind,
    pub starts_off: Option<OffReason>,
}

/// Every column's kind under its treatment. It does not depend on which columns are on, so that a toggle
/// changes no other column's features.
pub fn route(table: &Table, treatments: &[Treatment]) -> Result<Vec<Routing>> {
    let (mut routes, mut level_counts) = (Vec::new(), Vec::new());
    for (position, (column, &treatment)) in table.columns.iter().zip(treatments).enumerate() {
        let distinct = distinct_if_it_matters(table, position, treatment)?;
        let kind = kind_of(column, treatment, distinct);
        let is_index = table.reading.index_columns.contains(&column.name);
        let starts_off = off_reason(column, kind, distinct).or(is_index.then_some(OffReason::Identifier));
        level_counts
            .push(distinct.filter(|_| kind == ColumnKind::Levels && starts_off.is_none()).unwrap_or(0));
        routes.push(Routing { kind, starts_off });
    }
    let most = most_levels_within_budget(&level_counts);
    for (route, _) in routes.iter_mut().zip(level_counts).filter(|&(_, levels)| levels > most) {
        route.kind = ColumnKind::LevelScore;
    }
    Ok(routes)
}

/// The widest columns give way first, and those of equal width together.
fn most_levels_within_budget(level_counts: &[usize]) -> usize {
    let features = |most: usize| -> usize {
        level_counts.iter().filter(|&&levels| levels <= most).map(|levels| levels.saturating_sub(1)).sum()
    };
    let mut limits = LEVELS_WORTH_A_SCORE..=MOST_LEVELS;
    limits.rfind(|&most| features(most) <= INDICATOR_BUDGET).unwrap_or(LEVELS_WORTH_A_SCORE)
}

/// Counting a number column's values takes a pass, so only those named like an identifier are counted.
fn distinct_if_it_matters(table: &Table, position: usize, treatment: Treatment) -> Result<Option<usize>> {
    let column = &table.columns[position];
    match column.kind {
        Kind::Text | Kind::Date => Ok(Some(column.profile.distinct)),
        Kind::Number if counts_rows(&column.profile) => {
            let is_code = treatment == Treatment::Categorical || is_named_like_a_code(&column.name);
            let values = (column.profile.max - column.profile.min) as usize + 1;
            let recurs = column.profile.filled >= LEAST_ROUNDS * values;
            Ok(Some(if is_code && recurs { values } else { column.profile.filled }))
        }
        Kind::Number
            if column.profile.whole && (column.unnamed || is_named_like_an_identifier(&column.name)) =>
        {
            table.distinct(position).map(Some)
        }
        _ => Ok(None),
    }
}

fn counts_rows(profile: &Profile) -> bool {
    profile.filled > 2 && profile.unit_steps as f64 >= COUNTING_SHARE * (profile.filled - 1) as f64
}

/// Whether enough cells share their value for a level score to learn anything.
pub fn has_repeats(distinct: usize, filled: usize) -> bool {
    (distinct as f64) < ALL_DISTINCT * filled as f64
}

fn kind_of(column: &Column, treatment: Treatment, distinct: Option<usize>) -> ColumnKind {
    let profile = &column.profile;
    let levels = if distinct > Some(MOST_LEVELS) { ColumnKind::LevelScore } else { ColumnKind::Levels };
    let repeats = distinct.is_some_and(|distinct| has_repeats(distinct, profile.filled));
    match (column.kind, treatment) {
        (Kind::Vector, _) => ColumnKind::Vector,
        (Kind::Empty, _) | (_, Treatment::Categorical) => levels,
        // One value and missing cells make a tick box, whose two states are levels.
        (Kind::Number, _) if profile.min == profile.max && profile.missing > 0 => levels,
        (_, Treatment::Numeric | Treatment::Log | Treatment::Rank) => ColumnKind::Number,
        (Kind::Text | Kind::Date, Treatment::Words) => ColumnKind::Words,
        // Two values are the same feature either way.
        (Kind::Number, _) if repeats && distinct > Some(2) && is_named_like_a_code(&column.name) => levels,
        (Kind::Number, _) if distinct.is_none() && Clock::of(column).is_some() => ColumnKind::Date,
        (Kind::Number, _) => ColumnKind::Number,
        (Kind::Date, _) if !is_ambiguous(column) => ColumnKind::Date,
        (Kind::Text, _) if (levels == ColumnKind::LevelScore || !repeats) && is_wordy(profile) => {
            ColumnKind::Words
        }
        _ => levels,
    }
}

fn is_ambiguous(column: &Column) -> bool {
    column.date_style().is_some_and(|style| style.is_ambiguous())
}

fn is_wordy(profile: &Profile) -> bool {
    let common = &profile.levels[..profile.levels.len().min(CELLS_COUNTED)];
    let words: usize = common.iter().map(|(cell, _)| word_count(cell)).sum();
    let mean_words = profile.mean_words.max(words as f64 / common.len().max(1) as f64);
    profile.filled >= LEAST_DISTINCT_ROWS && mean_words >= LEAST_WORDS
}

/// Its filled cells are only a handful, and as rare as stray blanks are in a constant column.
fn is_nearly_empty(profile: &Profile) -> bool {
    profile.filled < STRAY_BLANKS && profile.filled * ROWS_PER_STRAY_BLANK <= profile.missing
}

fn off_reason(column: &Column, kind: ColumnKind, distinct: Option<usize>) -> Option<OffReason> {
    let profile = &column.profile;
    let stray_blanks = ((profile.filled + profile.missing) / ROWS_PER_STRAY_BLANK).max(STRAY_BLANKS);
    let all_distinct = distinct.is_some_and(|distinct| !has_repeats(distinct, profile.filled));
    match column.kind {
        _ if profile.filled == 0 => Some(OffReason::Empty),
        _ if is_nearly_empty(profile) => Some(OffReason::NearlyEmpty),
        Kind::Number if profile.min == profile.max => {
            (profile.missing < stray_blanks).then_some(OffReason::Constant)
        }
        Kind::Text | Kind::Date if profile.distinct == 1 => {
            (profile.missing == 0).then_some(OffReason::Constant)
        }
        _ if kind == ColumnKind::Words => None,
        Kind::Date => is_ambiguous(column).then_some(OffReason::AmbiguousDate),
        Kind::Number => (all_distinct && profile.filled > 2).then_some(OffReason::Identifier),
        Kind::Text => {
            (all_distinct && profile.filled >= LEAST_DISTINCT_ROWS).then_some(OffReason::Identifier)
        }
        Kind::Vector | Kind::Empty => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handful_of_cells_among_many_rows_is_nearly_empty() {
        let nearly = |filled, missing| is_nearly_empty(&Profile { filled, missing, ..Profile::default() });
        assert!(nearly(1, 200) && nearly(4, 800));
        assert!(!nearly(1, 199) && !nearly(5, 100_000));
    }

    #[test]
    fn past_the_budget_the_widest_columns_are_scored() {
        assert_eq!(most_levels_within_budget(&[41; 10]), MOST_LEVELS);
        assert_eq!(most_levels_within_budget(&[&[41; 10][..], &[2]].concat()), 40);
        assert_eq!(most_levels_within_budget(&[3; 1000]), LEVELS_WORTH_A_SCORE);
    }
}
