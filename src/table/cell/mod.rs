//! What one cell spells: a number, a date, a vector, a missing value or a word.

pub mod date;
pub mod duration;
pub mod missing;
pub mod number;
pub mod vector;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A cell as its format hands it over.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(f64),
}

impl Cell<'_> {
    pub const EMPTY: Cell<'static> = Cell::Text(Cow::Borrowed(""));

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => clean(text),
            Self::Number(value) => number::spell(*value).into(),
        }
    }

    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Number(value) => Cell::Number(value),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if trim(text).is_empty())
    }
}

/// The cell without padding, and without the wrappers in `'text'` and Excel's `="007"`.
#[inline]
pub fn trim(cell: &str) -> &str {
    let bare = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
    if cell.as_bytes().first().is_none_or(bare) && cell.as_bytes().last().is_none_or(bare) {
        return cell;
    }
    let padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}');
    let cell = cell.trim_matches(padding);
    let inside = |open: &str, close: char| {
        cell.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(close))
    };
    let unwrapped = inside("'", '\'').or_else(|| inside("=\"", '"'));
    unwrapped.map_or(cell, |inner| inner.trim_matches(padding))
}

/// The cell trimmed, and with one spelling for texts that look the same: composed accents and ordinary blanks.
pub fn clean(cell: &str) -> Cow<'_, str> {
    let cell = trim(cell);
    if cell.is_ascii() || (unicode_normalization::is_nfc(cell) && !cell.contains('\u{a0}')) {
        return cell.into();
    }
    cell.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}

/// The ASCII character for a full-width one, as Chinese and Japanese keyboards type them.
pub fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xfee0).unwrap_or(c) } else { c }
}

/// A cell's number as the reader would take it with a decimal point; `None` for anything else.
pub fn parse_number(cell: &str) -> Option<f64> {
    let value = number::read(trim(cell))?.value(number::DecimalMark::Point);
    value.is_finite().then_some(value)
}

/// 1 for `true` and 0 for `false`, in any letter case.
pub fn parse_truth(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|truth| truth as f64)
}

/// Seconds since 1970 in UTC, for a date or time that can be read one way only, such as an ISO one.
pub fn parse_instant(cell: &str) -> Option<f64> {
    date::read(trim(cell))?.seconds(None, 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_and_wrappers_go_and_accents_are_composed() {
        let cells = [" a b\r", "'-1'", "'tis", "=\"007\"", "e\u{301}\u{a0}x\0", "'a' or 'b'", "'"];
        assert_eq!(cells.map(clean), ["a b", "-1", "'tis", "007", "é x", "'a' or 'b'", "'"]);
    }
}
