//! Numbers as people write them: either decimal mark, grouped thousands, signs, currencies and percentages.

/// Past this, an `f64` no longer tells neighbouring integers apart.
pub const EXACT: f64 = (1u64 << 53) as f64;
/// Any integer of this many digits is below that.
pub const EXACT_DIGITS: usize = 15;
pub const POWERS_OF_TEN: [f64; 18] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17];
/// A longer word after a number, such as `12 participants`, is text and not a unit.
const LONGEST_UNIT: usize = 10;
/// A longer cell is not worth trying as a number with signs and grouped digits.
const LONGEST_DECORATED: usize = 64;
const CURRENCY_CODES: [&str; 22] = [
    "USD", "EUR", "GBP", "JPY", "CNY", "INR", "CHF", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "BRL",
    "MXN", "ZAR", "KRW", "HKD", "SGD", "Rs", "Rs.",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
}

impl DecimalMark {
    #[inline]
    pub fn byte(self) -> u8 {
        if self == Self::Comma { b',' } else { b'.' }
    }
}

/// A number, and what its spelling says about the decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ParsedNumber {
    /// `12`
    Unmarked(f64),
    /// `1.5` or `1.234,5`
    Marked(DecimalMark, f64),
    /// `1,234`, which depends on the mark.
    Either { point: f64, comma: f64 },
}

impl ParsedNumber {
    #[inline]
    pub fn value(self, mark: DecimalMark) -> f64 {
        match (self, mark) {
            (Self::Unmarked(value) | Self::Marked(_, value), _) => value,
            (Self::Either { point, .. }, DecimalMark::Point) => point,
            (Self::Either { comma, .. }, DecimalMark::Comma) => comma,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Unmarked(value) => Self::Unmarked(0.0 - value),
            Self::Marked(mark, value) => Self::Marked(mark, 0.0 - value),
            Self::Either { point, comma } => Self::Either { point: -point, comma: -comma },
        }
    }
}

/// Reads a trimmed cell. A percentage is a fraction, as it is in a spreadsheet. The value may be infinite or NaN.
#[inline]
pub fn read(cell: &str) -> Option<ParsedNumber> {
    match cell.as_bytes() {
        // Only `inf`, `nan` and currencies start with a letter. Most such cells are words, and need no closer look.
        [b'a'..=b'z' | b'A'..=b'Z', rest @ ..] if rest.iter().take(3).all(u8::is_ascii_alphanumeric) => {
            scientific(cell)
        }
        [b'$', amount @ ..] => short(amount, 0).or_else(|| decorated(cell)),
        _ => short(cell.as_bytes(), 0).or_else(|| scientific(cell)).or_else(|| decorated(cell)),
    }
}

/// `5` from `<5`, `≥ 5` or `5+`, which is how a measurement beyond the range of its instrument or form is written.
pub fn limit(cell: &str) -> Option<&str> {
    let bound = cell.strip_prefix(['<', '>', '≤', '≥']).map(|rest| rest.trim_start_matches(['=', ' ']));
    bound.or(cell.strip_suffix('+'))
}

/// The shortest spelling that reads back as `value`; it is empty for a missing value.
pub fn spell(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => String::new(),
        size if size == 0.0 || (1e-6..1e21).contains(&size) => (value + 0.0).to_string(),
        _ => format!("{value:e}"),
    }
}

/// `kg` from `12.5 kg`.
pub fn unit(cell: &str) -> Option<&str> {
    let number = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = cell[number.len()..].trim_start();
    (unit.len() <= LONGEST_UNIT
        && unit.contains(char::is_alphabetic)
        && read(limit(number).unwrap_or(number)).is_some())
    .then_some(unit)
}

/// Up to 15 digits around one mark, which is then moved `shift` places to the left. Both the digits and the power of
/// ten are exact, so the quotient is correctly rounded.
#[inline]
fn short(cell: &[u8], shift: usize) -> Option<ParsedNumber> {
    let negative = *cell.first()? == b'-';
    let digits = &cell[usize::from(negative)..];
    if digits.len() > EXACT_DIGITS || !digits.last()?.is_ascii_digit() {
        return None;
    }
    let (mut all, mut mark_at) = (0i64, None);
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => all = all * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark_at.is_none() => mark_at = Some(at),
            _ => return None,
        }
    }
    let all = if negative { -all } else { all } as f64;
    let Some(at) = mark_at else { return Some(ParsedNumber::Unmarked(all / POWERS_OF_TEN[shift])) };
    let decimals = digits.len() - at - 1;
    let (value, all) = (all / POWERS_OF_TEN[decimals + shift], all / POWERS_OF_TEN[shift]);
    let could_be_thousands = decimals == 3 && (1..=3).contains(&at) && digits[0] != b'0';
    Some(match (digits[at], could_be_thousands) {
        (b'.', true) => ParsedNumber::Either { point: value, comma: all },
        (_, true) => ParsedNumber::Either { point: all, comma: value },
        (b'.', false) => ParsedNumber::Marked(DecimalMark::Point, value),
        (_, false) => ParsedNumber::Marked(DecimalMark::Comma, value),
    })
}

fn scientific(cell: &str) -> Option<ParsedNumber> {
    let value = fast_float2::parse(cell).ok()?;
    Some(if cell.contains('.') {
        ParsedNumber::Marked(DecimalMark::Point, value)
    } else {
        ParsedNumber::Unmarked(value)
    })
}

/// A number between signs, currencies or brackets, or with grouped digits.
fn decorated(cell: &str) -> Option<ParsedNumber> {
    if cell.len() > LONGEST_DECORATED {
        return None;
    }
    if !cell.is_ascii() && cell.chars().any(|c| plain_form(c) != c) {
        return decorated(&cell.chars().map(plain_form).collect::<String>());
    }
    let cell = &cell[currency_code(cell).map_or(0, str::len)..];
    let start = cell.bytes().position(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b',')?;
    let before = &cell[..start];
    let opening = sign(before)?;
    let end = cell.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
    let (digits, after) = (cell.get(start..end)?, &cell[end..]);
    let negative = match (opening, sign(after)?) {
        (' ' | '+', ' ') => false,
        ('-', ' ') | (' ', '-') | ('(', ')') => true,
        _ => return None,
    };
    let shift = if before.bytes().chain(after.bytes()).any(|byte| byte == b'%') { 2 } else { 0 };
    let number = short(digits.as_bytes(), shift).or_else(|| grouped(digits, shift))?;
    Some(if negative { number.negated() } else { number })
}

/// The ASCII character for a typographic minus, a narrow blank or a full-width digit.
fn plain_form(c: char) -> char {
    match c {
        '−' | '–' | '‐' | '‑' => '-',
        '\u{a0}' | '\u{202f}' | '\u{2009}' | '’' => ' ',
        _ => super::narrow(c),
    }
}

fn is_symbol(c: char) -> bool {
    matches!(c, '%' | '$' | '£' | '¥' | '฿' | '¢' | '￥' | '₠'..='₿')
}

/// The one sign or bracket on one side of the digits, or a blank. `None` if there is more than that and a symbol.
#[inline]
fn sign(side: &str) -> Option<char> {
    if matches!(side, "" | "$" | "%") {
        return Some(' ');
    }
    let mut signs = side.char_indices().filter(|&(at, c)| {
        let names_dollar =
            c.is_ascii_uppercase() && ["R$", "US$", "S$"].iter().any(|name| side[at..].starts_with(name));
        !(c == ' ' || c == '\'' || is_symbol(c) || names_dollar)
    });
    match (signs.next(), signs.next()) {
        (None, _) => Some(' '),
        (Some((_, sign @ ('+' | '-' | '(' | ')'))), None) => Some(sign),
        _ => None,
    }
}

/// `USD` from `USD 12.30`.
fn currency_code(cell: &str) -> Option<&str> {
    cell.bytes().next().filter(u8::is_ascii_uppercase)?;
    let is_code = |code: &&str| CURRENCY_CODES.contains(code);
    cell.get(..cell.bytes().take(4).position(|byte| byte == b' ' || !byte.is_ascii())?).filter(is_code)
}

/// The currency or percent sign of a number.
pub fn symbol(cell: &str) -> Option<&str> {
    if cell.starts_with('$') {
        return Some("$");
    }
    currency_code(cell).or_else(|| cell.matches(is_symbol).next())
}

/// A number whose thousands or Indian lakhs are parted by blanks, by apostrophes or by the mark that does not start
/// its fraction. The decimal mark is then moved `shift` places to the left.
fn grouped(cell: &str, shift: usize) -> Option<ParsedNumber> {
    let Some(value) = ungroup(cell, b'.', b',', shift) else {
        return Some(ParsedNumber::Marked(DecimalMark::Comma, ungroup(cell, b',', b'.', shift)?));
    };
    let is_marked = cell.bytes().any(|byte| byte == b'.' || byte == b',');
    Some(if is_marked {
        ParsedNumber::Marked(DecimalMark::Point, value)
    } else {
        ParsedNumber::Unmarked(value)
    })
}

fn ungroup(cell: &str, mark: u8, group: u8, shift: usize) -> Option<f64> {
    let (mut plain, mut length) = ([0; LONGEST_DECORATED], 0);
    // The digits since the last group ended, and whether any has.
    let (mut run, mut is_grouped, mut rest) = (0, false, cell.as_bytes());
    while let [byte, after @ ..] = rest
        && *byte != mark
    {
        if [group, b' ', b'\''].contains(byte) {
            let is_regular = if is_grouped {
                run == 3 || (run == 2 && group == b',')
            } else {
                (1..=3).contains(&run) && plain[0] != b'0'
            };
            if !is_regular {
                return None;
            }
            (run, is_grouped) = (0, true);
        } else {
            plain[length] = *byte;
            (run, length) = (run + 1, length + 1);
        }
        rest = after;
    }
    if is_grouped && run != 3 {
        return None;
    }
    for &byte in rest {
        plain[length] = match byte {
            _ if byte == group => return None,
            _ if byte == mark => b'.',
            // Fortran writes the exponent of a double with a D.
            b'D' => b'E',
            _ => byte,
        };
        length += 1;
    }
    Some(fast_float2::parse::<f64, _>(&plain[..length]).ok()? / POWERS_OF_TEN[shift])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_however_they_are_dressed() {
        let cases = [
            (".28", 0.28),
            ("-1,5", -1.5),
            ("1,5E-3", 0.0015),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("1'234'567", 1234567.0),
            ("12,34,567", 1234567.0),
            ("−3.5", -3.5),
            ("($1,200.50)", -1200.5),
            ("12,5 €", 12.5),
            ("7.5-", -7.5),
            ("45%", 0.45),
            ("-12,3 %", -0.123),
            ("Rs. 1,200.5", 1200.5),
            ("-US$ 3", -3.0),
            ("$1.5e3", 1500.0),
            ("USD 1,200.30", 1200.3),
            ("-1.2D+01", -12.0),
            ("１２．５", 12.5),
            ("0,12345678901234567", 0.123_456_789_012_345_66),
        ];
        for (cell, value) in cases {
            assert_eq!(read(cell).map(|spelled| spelled.value(DecimalMark::Point)), Some(value), "{cell}");
        }
    }

    #[test]
    fn lookalikes_are_not_numbers() {
        for cell in
            ["", "-", "1,2,3", "14.6 9", "10-19", "3+", "31.01.2024", "10.20.30.100", "A1", "<5", "1-2-"]
        {
            assert_eq!(read(cell), None, "{cell}");
        }
    }

    #[test]
    fn only_three_digits_after_one_mark_are_ambiguous() {
        assert_eq!(read("1,234"), Some(ParsedNumber::Either { point: 1234.0, comma: 1.234 }));
        assert_eq!(read("0,234"), Some(ParsedNumber::Marked(DecimalMark::Comma, 0.234)));
        assert_eq!(read("1068,146"), Some(ParsedNumber::Marked(DecimalMark::Comma, 1068.146)));
    }
}
