//! Splits text into records and fields. A quote counts only if it opens a field and is properly closed, so that a
//! stray one never swallows the lines after it.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::aligned::Aligned;
use super::plain::PlainNumbers;
use crate::table::Separator;
use crate::table::cell::Cell;
use crate::table::format::text::line_end;
use crate::table::grid::CellKind;
use crate::table::limits;

/// On a tie the earlier wins, since a comma is the likeliest to stand inside a value.
pub const USUAL_SEPARATORS: [char; 4] = ['\t', ';', '|', ','];
/// The longest field that may hold line breaks.
const QUOTED_BYTES: usize = 8 << 20;
/// Unescaped quotes that one field may hold, as in `"a "big" one"`.
const INNER_QUOTES: usize = 8;
/// With fewer separators between them, lines of quoted text may have the width of rows by chance.
const FEWEST_ROW_SEPARATORS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dialect {
    pub separator: Separator,
    pub quotes: [u8; 2],
    /// The fields in a row, or 0 while that is unknown.
    pub width: usize,
    pub aligned: Option<Aligned>,
}

enum Quote {
    ClosedAt(usize),
    Stray,
    /// The text ends before that can be told.
    Open,
}

impl Dialect {
    pub fn new(separator: Separator) -> Self {
        Self { separator, quotes: [b'"'; 2], width: 0, aligned: None }
    }

    /// The bytes that separate fields.
    pub fn separators(&self) -> [u8; 2] {
        match self.separator {
            Separator::Char(separator) => [separator as u8; 2],
            Separator::Blanks => [b' ', b'\t'],
        }
    }

    /// Just past the end of the record that holds byte `at`; `None` if that takes more text.
    pub fn record_end(&self, text: &[u8], at: usize) -> Option<usize> {
        let (mut from, mut end) = (0, line_end(text, at)?);
        while let Some(found) = memchr2(self.quotes[0], self.quotes[1], &text[from..end]) {
            let quote = from + found;
            from = quote + 1;
            if text[..quote].iter().rfind(|&&byte| !self.pads(byte)).is_none_or(|&byte| self.ends_field(byte))
            {
                match self.close(text, quote) {
                    Quote::ClosedAt(close) if close >= end => {
                        (from, end) = (close + 1, line_end(text, close)?)
                    }
                    Quote::ClosedAt(close) => from = close + 1,
                    Quote::Stray => {}
                    Quote::Open => return None,
                }
            }
        }
        Some(end)
    }

    #[inline]
    fn ends_field(&self, byte: u8) -> bool {
        byte == b'\n' || self.separators().contains(&byte)
    }

    #[inline]
    fn pads(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\r') && !self.ends_field(byte)
    }

    fn close(&self, text: &[u8], open: usize) -> Quote {
        let (quote, mut from, mut inner) = (text[open], open + 1, 0);
        let (mut escaped, mut spans_lines) = (0, false);
        let reach = text.len().min(open + QUOTED_BYTES);
        while let Some(found) = text.get(from..reach).and_then(|rest| memchr(quote, rest)) {
            let at = from + found;
            spans_lines = spans_lines || memchr(b'\n', &text[from..at]).is_some();
            if spans_lines && inner > 0 {
                return Quote::Stray;
            }
            from = at + 1;
            match text[from..].iter().find(|&&byte| !self.pads(byte)) {
                None => return Quote::Open,
                // Escaped quotes come in pairs, unlike the backslash that ends `"C:\data\"`.
                _ if text[at - 1] == b'\\' && escaped % 2 == 1 && !spans_lines => escaped += 1,
                Some(&next) if self.ends_field(next) => {
                    let stray = spans_lines && self.spans_rows(text, open, at);
                    return if stray { Quote::Stray } else { Quote::ClosedAt(at) };
                }
                _ if text[at - 1] == b'\\' => escaped += 1,
                _ if text[from] == quote => from += 1,
                _ if inner == INNER_QUOTES || spans_lines => return Quote::Stray,
                _ => inner += 1,
            }
        }
        if reach == text.len() { Quote::Open } else { Quote::Stray }
    }

    /// Each line between two quotes is a whole row, with numbers in the same fields. So they are inch or ditto marks
    /// that happen to pair up.
    fn spans_rows(&self, text: &[u8], open: usize, close: usize) -> bool {
        let start = memrchr(b'\n', &text[..open]).map_or(0, |end| end + 1);
        let end = line_end(text, close).map_or(text.len(), |end| end - 1);
        let (lines, separator) = (|| text[start..end].split(|&byte| byte == b'\n'), self.separators()[0]);
        if lines().any(|line| memchr_iter(separator, line).count() + 1 != self.width)
            || lines().count() * (self.width - 1) < FEWEST_ROW_SEPARATORS
        {
            return false;
        }
        let mut has_only_values = vec![true; self.width];
        for line in lines() {
            for (field, has_only_values) in line.split(|&byte| byte == separator).zip(&mut has_only_values) {
                *has_only_values &= CellKind::of(String::from_utf8_lossy(field).trim()) == CellKind::Value;
            }
        }
        has_only_values.contains(&true)
    }
}

/// Just past the end of the record that holds byte `at`, but with at least `records` records before it, when the
/// separator is not yet known. `None` if that takes more text.
pub fn head_end(text: &[u8], at: usize, records: usize) -> Option<usize> {
    let (mut end, mut count) = (0, 0);
    while end <= at || count < records {
        // A separator that the file does not have sees no quotes, so the longest record is the true one.
        let ends = USUAL_SEPARATORS
            .map(|separator| Dialect::new(Separator::Char(separator)).record_end(&text[end..], 0));
        end += ends.into_iter().try_fold(0, |longest, own| Some(longest.max(own?)))?;
        count += 1;
    }
    Some(end)
}

/// Walks through text whose last line is ended.
pub struct Records<'a> {
    text: &'a str,
    dialect: Dialect,
    pub at: usize,
    pub line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, first_line: usize, dialect: Dialect) -> Self {
        Self { text, dialect, at: 0, line: first_line }
    }

    /// Puts the next record's fields in `cells`, and gives its line.
    pub fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Option<usize> {
        self.next_with(&mut [], cells)
    }

    /// The same, but where a column has a reader in `plain`, its plain numbers come as numbers.
    pub fn next_with(
        &mut self,
        plain: &mut [Option<PlainNumbers>],
        cells: &mut Vec<Cell<'a>>,
    ) -> Option<usize> {
        let (start, line) = (self.at, self.line);
        if start >= self.text.len() {
            return None;
        }
        cells.clear();
        let aligned = self.dialect.separator == Separator::Blanks;
        let (bytes, mut at) = (self.text.as_bytes(), start);
        loop {
            if let Some(Some(numbers)) = plain.get_mut(cells.len())
                && let Some((value, length)) = numbers.read(&bytes[at..])
            {
                cells.push(Cell::Number(value));
                at += length;
            } else {
                self.at = at;
                let (field, quoted) = self.field();
                if (!aligned || quoted || !matches!(&*field, "" | "\r")) && cells.len() <= limits::COLUMNS {
                    cells.push(Cell::Text(field));
                }
                at = self.at;
            }
            at += 1;
            if bytes.get(at - 1).is_none_or(|&byte| byte == b'\n') {
                break;
            }
        }
        self.at = at;
        self.line += 1;
        let text = || &self.text[start..self.at.min(self.text.len())];
        if let Some(fields) = self
            .dialect
            .aligned
            .as_ref()
            .filter(|_| !cells.is_empty())
            .and_then(|aligned| aligned.split(text()))
        {
            *cells = fields.into_iter().map(|field| Cell::Text(field.into())).collect();
        } else if self.dialect.width > 0 && cells.len() > self.dialect.width {
            self.realign(text(), cells);
        }
        Some(line)
    }

    /// Reads up to the next separator or line end, and says whether the field was in quotes.
    #[inline]
    fn field(&mut self) -> (Cow<'a, str>, bool) {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let first = start + bytes[start..].iter().take_while(|&&byte| self.dialect.pads(byte)).count();
        if bytes.get(first).is_some_and(|byte| self.dialect.quotes.contains(byte))
            && let Quote::ClosedAt(close) = self.dialect.close(bytes, first)
        {
            let inside = &self.text[first + 1..close];
            self.at = self.field_end(close + 1);
            if !inside.bytes().fold(false, |found, byte| found | (byte == b'\n') | (byte == bytes[close])) {
                return (inside.into(), true);
            }
            self.line += memchr_iter(b'\n', inside.as_bytes()).count();
            return (unescape(inside, &self.text[close..=close]), true);
        }
        self.at = self.field_end(start);
        (self.text[start..self.at].into(), false)
    }

    /// Looks at eight bytes at once, since most fields are too short for `memchr` to pay.
    #[inline]
    fn field_end(&self, mut at: usize) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let (bytes, [one, other]) = (self.text.as_bytes(), self.dialect.separators());
        while let Some(&word) = bytes[at..].first_chunk::<8>() {
            // The lowest set bit marks the first byte that equals the one sought.
            let equal = |byte: u8| {
                let difference = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
                difference.wrapping_sub(ONES) & !difference & (ONES << 7)
            };
            match equal(one) | equal(other) | equal(b'\n') {
                0 => at += 8,
                found => return at + found.trailing_zeros() as usize / 8,
            }
        }
        at + bytes[at..].iter().take_while(|&&byte| !self.dialect.ends_field(byte)).count()
    }

    /// In aligned columns, a line with too many fields may have a blank inside a value, or a doubled tab.
    fn realign(&self, line: &'a str, cells: &mut Vec<Cell<'a>>) {
        let divider = match self.dialect.separator {
            Separator::Blanks => "  ",
            Separator::Char('\t') if !cells[self.dialect.width..].iter().all(Cell::is_empty) => "\t",
            Separator::Char(_) => return,
        };
        let fields =
            line.split('\t').flat_map(|part| part.split(divider)).filter(|field| !field.trim().is_empty());
        if !line.contains('"') && fields.clone().count() == self.dialect.width {
            *cells = fields.map(|field| Cell::Text(field.into())).collect();
        }
    }
}

fn unescape<'a>(inside: &'a str, quote: &str) -> Cow<'a, str> {
    if !inside.contains(quote) {
        return inside.into();
    }
    inside.replace(&quote.repeat(2), quote).replace(&format!("\\{quote}"), quote).into()
}
