//! How each column is read. A parser is guessed from the first rows, checked against a stats of all of them, and
//! revised if it was wrong, so that a column's kind comes from the whole column.

use std::cmp::Ordering;

use super::cell::duration;
use super::cell::missing::{self, MissingCodes};
use super::cell::number::{self, DecimalMark, EXACT, ParsedNumber};
use super::profile::NumberSummary;
use super::{ReadAs, parse_truth};

const ODD_SPELLINGS: usize = 4;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnParser {
    pub text: bool,
    /// The file declares it text, whatever it spells.
    pub nominal: bool,
    /// Settles spellings such as `1,234`.
    pub mark: DecimalMark,
    /// Written after every number, and dropped.
    pub unit: Option<Box<str>>,
    pub duration: bool,
    /// Text that has the gaps of a number column.
    pub codes: bool,
    /// Its kind is given, whatever the cells hold.
    pub imposed: bool,
    /// `NA` is a level.
    pub keeps_na: bool,
    pub missing_codes: Option<std::sync::Arc<MissingCodes>>,
}

/// Cells whose spelling shows the decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub struct MarkVotes {
    points: usize,
    commas: usize,
}

/// What a column's cells would be as numbers, whichever way they are stored.
#[derive(Debug, Clone, Default)]
pub struct CellStats {
    pub numbers: usize,
    /// Over the column's cells if it is stored as numbers, else over its levels.
    pub summary: NumberSummary,
    pub votes: MarkVotes,
    /// Some numbers came parsed, so their spellings cast no votes.
    pub unseen_spellings: bool,
    /// Cells that are neither numbers nor missing.
    pub odd: usize,
    pub dates: usize,
    /// Some number has a leading zero, as `01` has.
    pub padded: bool,
    rare: Option<Box<Rare>>,
}

/// What few columns have, kept apart so that a stats of a wide table stays small.
#[derive(Debug, Clone, Default)]
struct Rare {
    /// The first spellings of odd cells, with their lines.
    odd: Vec<(String, usize)>,
    ambiguous: Option<(String, usize)>,
    /// The least and greatest integer too long for an `f64`.
    long: Option<(i128, i128)>,
    /// The first two currency or percent signs, and how many numbers have any.
    symbols: Vec<String>,
    with_symbol: usize,
    has_na: bool,
    has_region: bool,
}

impl ColumnParser {
    /// Starts a column as text. It becomes numbers if its cells turn out to be.
    pub fn text() -> Self {
        Self { text: true, ..Self::default() }
    }

    /// For a column that its file declares to be categories, whatever they spell.
    pub fn declared_text() -> Self {
        Self { nominal: true, ..Self::text() }
    }

    pub fn is_text(&self) -> bool {
        self.text
    }

    #[inline]
    pub fn is_missing_code(&self, cell: &str) -> bool {
        self.missing_codes.as_ref().is_some_and(|codes| codes.has_word(cell))
    }

    pub fn missing_numbers(&self) -> &[f64] {
        self.missing_codes.as_ref().map_or(&[], |codes| codes.numbers())
    }

    pub fn read_as(&self) -> ReadAs {
        match self {
            Self { codes: true, .. } => ReadAs::Codes,
            Self { text: true, .. } => ReadAs::Text { keeps_na: self.keeps_na },
            Self { duration: true, .. } => ReadAs::Duration,
            _ => ReadAs::Number { unit: self.unit.clone() },
        }
    }

    pub fn impose(&mut self, read_as: &ReadAs) {
        (self.codes, self.duration) = (*read_as == ReadAs::Codes, *read_as == ReadAs::Duration);
        self.text = self.codes || matches!(read_as, ReadAs::Text { .. });
        self.keeps_na = *read_as == ReadAs::Text { keeps_na: true };
        self.unit = if let ReadAs::Number { unit } = read_as { unit.clone() } else { None };
        self.imposed = true;
    }

    /// Fits the parser to the stats. True if cells read under the old parser would now come out differently.
    pub fn revise(&mut self, stats: &CellStats, mark: DecimalMark) -> bool {
        let (text, keeps_na) = if self.imposed {
            (self.text, self.keeps_na)
        } else {
            (
                self.nominal || stats.is_text().unwrap_or(self.text),
                stats.rare.as_ref().is_some_and(|rare| rare.has_na && rare.has_region),
            )
        };
        let mark_matters = !text && (stats.ambiguous().is_some() || stats.unseen_spellings);
        let changed =
            text != self.text || (text && keeps_na != self.keeps_na) || (mark_matters && mark != self.mark);
        (self.text, self.keeps_na, self.mark) = (text, keeps_na, mark);
        changed
    }
}

impl MarkVotes {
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
    /// Counts `copies` of a trimmed cell, and gives its number or NaN.
    #[inline]
    pub fn read(&mut self, cell: &str, copies: usize, line: usize, parser: &ColumnParser) -> f64 {
        let bare =
            parser.unit.as_deref().and_then(|unit| cell.strip_suffix(unit)).map_or(cell, str::trim_end);
        let other_form = || match parser {
            ColumnParser { duration: true, .. } => duration::read(cell),
            ColumnParser { imposed: true, .. } => parse_truth(cell),
            _ => None,
        };
        let Some(spelled) = number::read(bare).or_else(|| other_form().map(ParsedNumber::Unmarked)) else {
            if !missing::in_numbers(cell) {
                self.odd += copies;
                self.quote(cell, line);
            }
            return f64::NAN;
        };
        match spelled {
            ParsedNumber::Marked(DecimalMark::Point, _) => self.votes.points += copies,
            ParsedNumber::Marked(DecimalMark::Comma, _) => self.votes.commas += copies,
            ParsedNumber::Either { .. } if self.ambiguous().is_none() => {
                self.rare().ambiguous = Some((cell.into(), line))
            }
            ParsedNumber::Unmarked(value) if value.abs() >= EXACT => self.see_long(long_integer(bare)),
            _ => {}
        }
        match bare.as_bytes() {
            [b'0', b'0'..=b'9', ..] => self.padded = true,
            [b'0'..=b'9'] | [b'0'..=b'9', .., b'0'..=b'9'] | [b'-', b'0'..=b'9', .., b'0'..=b'9'] => {}
            _ => number::symbol(bare).into_iter().for_each(|symbol| self.see_symbol(symbol, copies)),
        }
        let value = spelled.value(parser.mark);
        self.numbers += if value.is_finite() { copies } else { 0 };
        value
    }

    fn see_symbol(&mut self, symbol: &str, copies: usize) {
        let rare = self.rare();
        rare.with_symbol += copies;
        if rare.symbols.len() < 2 && rare.symbols.iter().all(|known| known != symbol) {
            rare.symbols.push(symbol.into());
        }
    }

    /// Two ways of writing its numbers that are unlikely to share a scale.
    pub fn mixed_symbols(&self) -> Option<String> {
        let rare = self.rare.as_ref()?;
        match &rare.symbols[..] {
            [one, other] => Some(format!("{one} with {other}")),
            [only] if only == "%" && rare.with_symbol < self.numbers => Some("% with plain numbers".into()),
            _ => None,
        }
    }

    pub fn see_date(&mut self, cell: &str, copies: usize) {
        self.dates += copies;
        self.odd += copies;
        self.quote(cell, 0);
    }

    pub fn see_long(&mut self, integer: Option<i128>) {
        if let Some(integer) = integer {
            let (least, greatest) = self.rare().long.get_or_insert((integer, integer));
            (*least, *greatest) = (integer.min(*least), integer.max(*greatest));
        }
    }

    /// Notes the levels that decide whether `NA` is one too.
    pub fn see_level(&mut self, level: &str) {
        if level == "NA" {
            self.rare().has_na = true;
        } else if missing::is_region(level) {
            self.rare().has_region = true;
        }
    }

    /// Appends the stats of the rows that follow.
    pub fn merge(&mut self, next: Self) {
        self.numbers += next.numbers;
        self.odd += next.odd;
        self.dates += next.dates;
        self.summary.merge(&next.summary);
        self.votes.add(next.votes);
        self.unseen_spellings |= next.unseen_spellings;
        self.padded |= next.padded;
        let Some(next) = next.rare else { return };
        next.symbols.iter().for_each(|symbol| self.see_symbol(symbol, 0));
        next.odd.iter().for_each(|(cell, line)| self.quote(cell, *line));
        self.see_long(next.long.map(|long| long.0));
        self.see_long(next.long.map(|long| long.1));
        let rare = self.rare();
        rare.ambiguous = rare.ambiguous.take().or(next.ambiguous);
        rare.with_symbol += next.with_symbol;
        rare.has_na |= next.has_na;
        rare.has_region |= next.has_region;
    }

    pub fn odd_cells(&self) -> &[(String, usize)] {
        self.rare.as_ref().map_or(&[], |rare| &rare.odd)
    }

    /// The first cell that depends on the decimal mark, and its line.
    #[inline]
    pub fn ambiguous(&self) -> Option<&(String, usize)> {
        self.rare.as_ref()?.ambiguous.as_ref()
    }

    /// `None` if the column holds nothing but missing.
    fn is_text(&self) -> Option<bool> {
        let Self { numbers, odd, summary, .. } = *self;
        let long = self.rare.as_ref().and_then(|rare| rare.long);
        let long_ids = !summary.fractional && long.is_some_and(|(least, greatest)| least != greatest);
        // Among a few small integers, a recurring word such as `3+` is one more level, not a slip.
        let codes = !summary.fractional && summary.max - summary.min <= 20.0;
        let slips = if codes { (numbers / 100).max(2) } else { (numbers / 6).max(2) }.min(numbers / 4);
        let stand_ins = !codes && self.odd_cells().len() <= 2 && numbers >= 10 && odd <= 4 * numbers;
        (numbers + odd > 0).then_some(long_ids || (odd > slips && !stand_ins))
    }

    fn quote(&mut self, cell: &str, line: usize) {
        let quoted = self.odd_cells();
        if quoted.len() < ODD_SPELLINGS && quoted.iter().all(|(known, _)| known != cell) {
            self.rare().odd.push((cell.into(), line));
        }
    }

    fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }
}

/// The last 38 digits, which are enough to tell identifiers apart.
fn long_integer(cell: &str) -> Option<i128> {
    let digits = cell.trim_start_matches('-');
    digits
        .bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| digits[digits.len().saturating_sub(38)..].parse().ok())?
}
