//! What a column's cells would be as numbers, however they are stored, and the kind of column that this makes it.

use std::cmp::Ordering;

use super::cell::date::WrittenTime;
use super::cell::missing;
use super::cell::number::{self, DecimalMark, EXACT, ParsedNumber};
use super::date_style::DateStats;
use super::profile::NumberSummary;

/// A text column holds dates, or durations, if at least this share of its filled cells are such.
pub const TIME_SHARE: f64 = 0.9;
/// The most spellings of odd cells that a note quotes.
const ODD_SPELLINGS_KEPT: usize = 4;
/// Whole numbers within this range look like grades or small counts, among which a word such as `other` is a level.
const SMALL_RANGE: f64 = 20.0;
/// Within this range even a limit such as `3+` is a level, since a few levels lose less than merging it with `3` does.
const GRADE_RANGE: f64 = 10.0;
/// A column of measurements stays numeric with one odd cell for this many numbers.
const NUMBERS_PER_ODD_CELL: usize = 6;
/// A column of numbers that may be codes stays numeric only if its odd cells are rare enough to be typing slips.
const CODES_PER_ODD_CELL: usize = 100;
/// A short column may have this many odd cells, whatever the shares above allow.
const SLIPS_ALLOWED: usize = 2;
/// But even a short column needs this many numbers for each odd cell.
const FEWEST_NUMBERS_PER_ODD_CELL: usize = 4;
/// So few words, such as `pending` and `refused`, stand in for measurements even if they are common.
const PLACEHOLDER_WORDS: usize = 2;
/// Placeholders may outnumber the measurements by this much.
const PLACEHOLDERS_PER_NUMBER: usize = 4;
/// Fewer numbers than this do not show that the words beside them are placeholders.
const FEWEST_MEASUREMENTS: usize = 10;

/// Counts of the cells whose spelling shows the decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub struct MarkVotes {
    points: usize,
    commas: usize,
}

#[derive(Debug, Clone, Default)]
pub struct CellStats {
    pub numbers: usize,
    /// Over the column's cells if it is stored as numbers, and otherwise over its levels.
    pub summary: NumberSummary,
    pub votes: MarkVotes,
    /// The cells that are neither numbers nor missing.
    pub odd: usize,

    /// Some number has a leading zero, as `01` has.
    pub zero_padded: bool,
    /// Some text, such as `NA`, was taken for a missing value.
    pub has_missing_word: bool,
    /// The first vector that cannot be used.
    pub unusable_vector: Option<Box<UnusableVector>>,
    rare: Option<Box<RareStats>>,
}

/// A vector for which the table is refused.
#[derive(Debug, Clone, Copy)]
pub enum UnusableVector {
    WrongLength { line: usize, length: usize, width: usize },
    Shortened { line: usize },
}

/// A cell that a note may quote.
#[derive(Debug, Clone)]
pub struct ExampleCell {
    pub text: String,
    pub line: usize,
}

/// What few columns have. It is kept apart so that the statistics of a wide table stay small.
#[derive(Debug, Clone, Default)]
struct RareStats {
    odd: Vec<ExampleCell>,
    ambiguous: Option<ExampleCell>,
    /// The numbers that are written as limits, such as `<0.5`, and the first of them.
    limits: usize,
    first_limit: Option<ExampleCell>,
    /// The first two distinct integers that are too long for an `f64`.
    long_integers: Vec<i128>,
    /// The first two distinct currency or percent signs.
    symbols: Vec<String>,
    with_symbol: usize,
    dates: DateStats,
    durations: usize,
    /// The cells of a text column that are neither dates, durations nor missing, and the first of them.
    non_dates: usize,
    first_non_date: Option<String>,
    has_na: bool,
    has_region: bool,
}

impl MarkVotes {
    pub fn for_mark(mark: DecimalMark, cells: usize) -> Self {
        match mark {
            DecimalMark::Point => Self { points: cells, commas: 0 },
            DecimalMark::Comma => Self { points: 0, commas: cells },
        }
    }

    pub fn add(&mut self, other: Self) {
        self.points += other.points;
        self.commas += other.commas;
    }

    pub fn any(self) -> bool {
        self.points + self.commas > 0
    }

    pub fn winner(self) -> Option<DecimalMark> {
        match self.points.cmp(&self.commas) {
            Ordering::Greater => Some(DecimalMark::Point),
            Ordering::Less => Some(DecimalMark::Comma),
            Ordering::Equal => None,
        }
    }
}

impl CellStats {
    /// Counts `copies` of a cell that spells a number.
    #[inline]
    pub fn see_number(&mut self, number: ParsedNumber, cell: &str, copies: usize, line: usize) {
        match number {
            ParsedNumber::Marked(DecimalMark::Point, _) => self.votes.points += copies,
            ParsedNumber::Marked(DecimalMark::Comma, _) => self.votes.commas += copies,
            ParsedNumber::Either { .. } if self.ambiguous().is_none() => {
                self.rare().ambiguous = Some(ExampleCell { text: cell.into(), line })
            }
            ParsedNumber::Unmarked(value) if value.abs() >= EXACT => self.see_long(long_integer(cell)),
            _ => {}
        }
        match cell.as_bytes() {
            [b'0', b'0'..=b'9', ..] => self.zero_padded = true,
            // A cell with a digit at each end has no symbol, which spares most cells the search.
            [b'0'..=b'9'] | [b'0'..=b'9', .., b'0'..=b'9'] | [b'-', b'0'..=b'9', .., b'0'..=b'9'] => {}
            _ => {
                if let Some(symbol) = number::symbol(cell) {
                    self.see_symbol(symbol, copies);
                }
            }
        }
        if number.value(DecimalMark::Point).is_finite() {
            self.numbers += copies;
        }
    }

    /// Counts `copies` of a cell that is neither a number nor missing.
    pub fn see_odd(&mut self, cell: &str, copies: usize, line: usize) {
        self.odd += copies;
        let known = self.odd_cells();
        if known.len() < ODD_SPELLINGS_KEPT && known.iter().all(|known| known.text != cell) {
            self.rare().odd.push(ExampleCell { text: cell.into(), line });
        }
    }

    pub fn see_limit(&mut self, cell: &str, copies: usize, line: usize) {
        let rare = self.rare();
        rare.limits += copies;
        rare.first_limit.get_or_insert_with(|| ExampleCell { text: cell.into(), line });
    }

    /// How many cells are limits, and the first.
    pub fn limits(&self) -> Option<(usize, &ExampleCell)> {
        let rare = self.rare.as_ref()?;
        Some((rare.limits, rare.first_limit.as_ref()?))
    }

    pub fn see_date(&mut self, time: WrittenTime, copies: usize) {
        self.rare().dates.add(time, copies);
    }

    pub fn dates(&self) -> DateStats {
        self.rare.as_ref().map(|rare| rare.dates).unwrap_or_default()
    }

    pub fn see_non_date(&mut self, cell: &str, copies: usize) {
        let rare = self.rare();
        rare.non_dates += copies;
        rare.first_non_date.get_or_insert_with(|| cell.into());
    }

    pub fn non_dates(&self) -> Option<(usize, &str)> {
        let rare = self.rare.as_ref()?;
        Some((rare.non_dates, rare.first_non_date.as_ref()?))
    }

    pub fn see_duration(&mut self, copies: usize) {
        self.rare().durations += copies;
    }

    /// The cells that spell a duration, unlike those that a file declares to be one.
    pub fn durations(&self) -> usize {
        self.rare.as_ref().map_or(0, |rare| rare.durations)
    }

    /// Nearly all cells are durations, and some of those, such as `44:00`, cannot be times of day.
    pub fn are_durations(&self) -> bool {
        let durations = self.durations();
        durations > self.dates().cells && durations as f64 >= TIME_SHARE * (self.numbers + self.odd) as f64
    }

    pub fn see_long(&mut self, integer: Option<i128>) {
        if let Some(integer) = integer {
            let known = &mut self.rare().long_integers;
            if known.len() < 2 && !known.contains(&integer) {
                known.push(integer);
            }
        }
    }

    /// Notes the levels that decide whether `NA` is a level too.
    pub fn see_level(&mut self, level: &str) {
        if level == "NA" {
            self.rare().has_na = true;
        } else if missing::is_region(level) {
            self.rare().has_region = true;
        }
    }

    fn see_symbol(&mut self, symbol: &str, copies: usize) {
        let rare = self.rare();
        rare.with_symbol += copies;
        if rare.symbols.len() < 2 && rare.symbols.iter().all(|known| known != symbol) {
            rare.symbols.push(symbol.into());
        }
    }

    /// Adds the statistics of the rows that follow.
    pub fn merge(&mut self, next: Self) {
        self.numbers += next.numbers;
        self.odd += next.odd;

        self.summary.merge(&next.summary);
        self.votes.add(next.votes);
        self.zero_padded |= next.zero_padded;
        self.has_missing_word |= next.has_missing_word;
        let Some(next) = next.rare else { return };
        next.symbols.iter().for_each(|symbol| self.see_symbol(symbol, 0));
        next.odd.iter().for_each(|cell| self.see_odd(&cell.text, 0, cell.line));
        next.long_integers.iter().for_each(|&integer| self.see_long(Some(integer)));
        let rare = self.rare();
        rare.ambiguous = rare.ambiguous.take().or(next.ambiguous);
        rare.limits += next.limits;
        rare.first_limit = rare.first_limit.take().or(next.first_limit);
        rare.with_symbol += next.with_symbol;
        rare.dates.merge(next.dates);
        rare.durations += next.durations;
        rare.non_dates += next.non_dates;
        rare.first_non_date = rare.first_non_date.take().or(next.first_non_date);
        rare.has_na |= next.has_na;
        rare.has_region |= next.has_region;
    }

    /// The first few spellings of odd cells.
    pub fn odd_cells(&self) -> &[ExampleCell] {
        self.rare.as_ref().map_or(&[], |rare| &rare.odd)
    }

    /// The first cell whose value depends on the decimal mark.
    #[inline]
    pub fn ambiguous(&self) -> Option<&ExampleCell> {
        self.rare.as_ref()?.ambiguous.as_ref()
    }

    /// Two ways in which the numbers are written that are unlikely to share a scale.
    pub fn mixed_symbols(&self) -> Option<String> {
        let rare = self.rare.as_ref()?;
        match &rare.symbols[..] {
            [one, other] => Some(format!("{one} with {other}")),
            [only] if only == "%" && rare.with_symbol < self.numbers => Some("% with plain numbers".into()),
            _ => None,
        }
    }

    pub fn has_percentages(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| rare.symbols.iter().any(|symbol| symbol == "%"))
    }

    pub fn na_is_a_region(&self) -> bool {
        self.rare.as_ref().is_some_and(|rare| rare.has_na && rare.has_region)
    }

    /// A column that is mostly numbers stays numeric, and its other cells count as missing. `None` if every cell is
    /// missing.
    pub fn is_text(&self) -> Option<bool> {
        let Self { mut numbers, mut odd, summary, .. } = *self;
        if numbers + odd == 0 {
            return None;
        }
        // `10.2010` could be a number, but no one writes a number as `04.2010`.
        if self.zero_padded && self.dates().cells >= numbers {
            return Some(true);
        }
        // Two long identifiers could round to one number. A single long value is more likely a sentinel.
        if !summary.fractional && self.rare.as_ref().is_some_and(|rare| rare.long_integers.len() > 1) {
            return Some(true);
        }
        let whole_range = if summary.fractional { f64::INFINITY } else { summary.max - summary.min };
        let limits = self.limits().map_or(0, |(limits, _)| limits);
        if whole_range <= GRADE_RANGE || numbers < limits + FEWEST_MEASUREMENTS {
            // Without measurements beside them, `<30` and `3+` are categories.
            numbers = numbers.saturating_sub(limits);
            odd += limits;
        }
        // Beside `1,2,3` or `2.0.1`, the cells that pass for numbers are likely lists or versions too.
        let is_list =
            |cell: &ExampleCell| cell.text.split([',', '.']).all(|part| part.parse::<u32>().is_ok());
        let may_be_codes = whole_range <= SMALL_RANGE || self.odd_cells().iter().any(is_list);
        let numbers_per_odd_cell = if may_be_codes { CODES_PER_ODD_CELL } else { NUMBERS_PER_ODD_CELL };
        let allowed =
            (numbers / numbers_per_odd_cell).max(SLIPS_ALLOWED).min(numbers / FEWEST_NUMBERS_PER_ODD_CELL);
        let are_placeholders = !may_be_codes
            && numbers >= FEWEST_MEASUREMENTS
            && self.odd_cells().len() <= PLACEHOLDER_WORDS
            && odd <= PLACEHOLDERS_PER_NUMBER * numbers;
        Some(odd > allowed && !are_placeholders)
    }

    fn rare(&mut self) -> &mut RareStats {
        self.rare.get_or_insert_default()
    }
}

/// An integer's last digits, as many as an `i128` holds. They are enough to tell identifiers apart.
fn long_integer(cell: &str) -> Option<i128> {
    let digits = cell.trim_start_matches('-');
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits[digits.len().saturating_sub(i128::MAX.ilog10() as usize)..].parse().ok()
}
