//! Reads a plain number such as `-12.5` straight from its line, without first looking for the end of its field. Most
//! cells of most large files are such numbers. Any other cell takes the usual way, which gives the same values.

use super::split::{Dialect, USUAL_SEPARATORS};
use crate::table::Separator;
use crate::table::cell::number::{DecimalMark, EXACT, EXACT_DIGITS, POWERS_OF_TEN};
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::stats::MarkVotes;

/// Room for a sign, a mark, eight digits on each side of it and a line end.
const WINDOW: usize = 32;
const WHOLE_POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Reads one column of one block.
pub struct PlainNumbers {
    mark: DecimalMark,
    separators: [u8; 2],
    /// The cells that showed the decimal mark.
    marked: usize,
    /// A cell such as `1.234` has gone the usual way, so the column's statistics have their example.
    has_met_ambiguous: bool,
}

impl PlainNumbers {
    /// `None` if the column's cells must be seen as they are spelled.
    pub fn new(parser: &ColumnParser, dialect: &Dialect) -> Option<Self> {
        let parts_numbers = match dialect.separator {
            Separator::Char(',') => parser.mark == DecimalMark::Point,
            Separator::Char(separator) => USUAL_SEPARATORS.contains(&separator),
            Separator::Blanks => dialect.aligned.is_none(),
        };
        // Missing codes are matched by value later, and their values were read with a decimal point.
        let is_plain = parser.read_as == ReadAs::default()
            && (parser.missing_codes.is_none() || parser.mark == DecimalMark::Point);
        let (mark, separators) = (parser.mark, dialect.separators());
        (parts_numbers && is_plain).then_some(Self { mark, separators, marked: 0, has_met_ambiguous: false })
    }

    pub fn votes(&self) -> MarkVotes {
        MarkVotes::for_mark(self.mark, self.marked)
    }

    /// The number in the field that starts `text`, and the place of the separator or line feed after it.
    /// Signs and lengths vary at random, so `&` stands for `&&` wherever a branch would often be mispredicted.
    #[inline]
    pub fn read(&mut self, text: &[u8]) -> Option<(f64, usize)> {
        let window = text.first_chunk::<WINDOW>()?;
        let sign = usize::from(window[0] == b'-');
        // The next field's start hangs on these few steps alone, so the processor converts the digits meanwhile.
        let stops = non_digits(window)? & !((sign as u128) << 7);
        let place = |stops: u128| stops.trailing_zeros() as usize / 8;
        let (places, starts_with_zero) = (place(stops) - sign, window[sign] == b'0');
        if (places == 0) | (starts_with_zero & (places > 1)) {
            return None;
        }
        let has_mark = window[sign + places] == self.mark.byte();
        let length = place(if has_mark { stops & stops.wrapping_sub(1) } else { stops });
        let decimals = length - sign - places - usize::from(has_mark);
        let is_short =
            (length <= EXACT_DIGITS) & (places <= 8) & (decimals <= 8) & (has_mark == (decimals > 0));
        let Some(end) = self.field_end(window, length).filter(|_| is_short) else {
            return self.read_long(text, has_mark);
        };
        let is_ambiguous = (decimals == 3) & (places <= 3) & !starts_with_zero;
        if is_ambiguous & !self.has_met_ambiguous {
            self.has_met_ambiguous = true;
            return None;
        }
        self.marked += usize::from(has_mark & !is_ambiguous);
        let (whole, fraction) =
            (value_of(&window[sign..], places)?, value_of(&window[sign + places + 1..], decimals)?);
        let digits = (whole * WHOLE_POWERS_OF_TEN[decimals] + fraction) as i64 * (1 - 2 * sign as i64);
        Some((digits as f64 / POWERS_OF_TEN[decimals], end))
    }

    /// A number with more digits, or with an exponent.
    fn read_long(&mut self, text: &[u8], has_mark: bool) -> Option<(f64, usize)> {
        if self.mark != DecimalMark::Point {
            return None;
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        let end = self.field_end(text, length).filter(|_| value.abs() < EXACT)?;
        self.marked += usize::from(has_mark || text[..length].contains(&b'.'));
        Some((value, end))
    }

    #[inline]
    fn field_end(&self, text: &[u8], at: usize) -> Option<usize> {
        match *text.get(at)? {
            byte if byte == self.separators[0] || byte == self.separators[1] || byte == b'\n' => Some(at),
            b'\r' if text.get(at + 1) == Some(&b'\n') => Some(at + 1),
            _ => None,
        }
    }
}

/// The top bit of each of the first 16 bytes that is no digit. Bytes after one beyond ASCII may be misjudged.
#[inline]
fn non_digits(text: &[u8]) -> Option<u128> {
    const EACH_BYTE: u128 = u128::MAX / 255;
    let digits = u128::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u128::from(b'0'));
    Some((digits.wrapping_add(EACH_BYTE * (0x80 - 10)) | digits) & (EACH_BYTE * 0x80))
}

/// The value of the first `count` digits, up to eight. Neighbours are joined into two digits, then four, then eight.
#[inline]
fn value_of(text: &[u8], count: usize) -> Option<u64> {
    let ones = (u64::from_le_bytes(*text.first_chunk()?) & 0x0f0f_0f0f_0f0f_0f0f)
        .unbounded_shl(64 - 8 * count as u32);
    let twos = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100) + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}
