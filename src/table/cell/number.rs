//! Numbers as people write them: either decimal mark, grouped thousands, signs, currencies and percentages.

/// Past this, an `f64` no longer tells neighbouring integers apart.
pub const EXACT: f64 = (1u64 << 53) as f64;
/// A longer word after a number, such as `12 participants`, is text and not a unit.
const LONGEST_UNIT: usize = 10;
/// A longer cell is not worth trying as a number with signs and grouped digits.
const LONGEST_DECORATED: usize = 64;
const SYMBOLS: &str = "%$€£¥₹₩₽₺¢₪₫฿₴₦₱￥";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DecimalMark {
    #[default]
    Point,
    Comma,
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
}

/// Reads a trimmed cell. The value may be infinite or NaN.
#[inline]
pub fn read(cell: &str) -> Option<ParsedNumber> {
    short(cell.as_bytes()).or_else(|| scientific(cell)).or_else(|| decorated(cell))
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
    (unit.len() <= LONGEST_UNIT && unit.contains(char::is_alphabetic) && read(number).is_some())
        .then_some(unit)
}

/// Up to 15 digits around one mark. Both they and the power of ten are exact, so the quotient is correctly rounded.
#[inline]
fn short(cell: &[u8]) -> Option<ParsedNumber> {
    const TENS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let negative = *cell.first()? == b'-';
    let digits = &cell[usize::from(negative)..];
    if digits.len() > 15 || !digits.last()?.is_ascii_digit() {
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
    let Some(at) = mark_at else { return Some(ParsedNumber::Unmarked(all)) };
    let decimals = digits.len() - at - 1;
    let value = all / TENS[decimals];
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

#[cold]
fn decorated(cell: &str) -> Option<ParsedNumber> {
    // Fortran writes a double's exponent with a D.
    if cell.contains('.') && (cell.contains("D+") || cell.contains("D-")) {
        return scientific(&cell.replace('D', "E"));
    }
    let cell = currency_code(cell).map_or(cell, |code| &cell[code.len()..]);
    let is_word = cell.bytes().any(|byte| byte.is_ascii_alphabetic() && !b"eERUS".contains(&byte));
    if is_word || cell.len() > LONGEST_DECORATED || !cell.contains(char::is_numeric) {
        return None;
    }
    let (negative, bare) = undecorate(cell)?;
    let signed = if negative { format!("-{bare}") } else { bare };
    short(signed.as_bytes()).or_else(|| scientific(&signed)).or_else(|| {
        match (ungroup(&signed, '.', ','), ungroup(&signed, ',', '.')) {
            (Some(value), Some(_)) => Some(ParsedNumber::Unmarked(value)),
            (Some(value), None) => Some(ParsedNumber::Marked(DecimalMark::Point, value)),
            (None, comma) => comma.map(|value| ParsedNumber::Marked(DecimalMark::Comma, value)),
        }
    })
}

/// `USD` from `USD 12.30`.
fn currency_code(cell: &str) -> Option<&str> {
    const CODES: &str =
        "USD EUR GBP JPY CNY INR CHF CAD AUD NZD SEK NOK DKK PLN BRL MXN ZAR KRW HKD SGD Rs Rs.";
    cell.split_once([' ', '\u{a0}'])
        .map(|parts| parts.0)
        .filter(|code| CODES.split(' ').any(|known| known == *code))
}

/// The currency or percent sign that reading a number drops.
pub fn symbol(cell: &str) -> Option<&str> {
    currency_code(cell).or_else(|| cell.matches(|c| SYMBOLS.contains(c)).next())
}

/// The sign, and the digits without their currency, percent sign or accountant's brackets.
fn undecorate(cell: &str) -> Option<(bool, String)> {
    let plain = |c: char| match c {
        '−' | '–' | '‐' | '‑' => '-',
        '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => ' ',
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => c,
    };
    let cell: String = cell.chars().map(plain).collect();
    let start = cell.find(|c: char| c.is_ascii_digit() || c == '.' || c == ',')?;
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    let bare = cell.get(start..end)?;
    let signs = |side: &str| {
        let side = ["R$", "US$"].iter().fold(side.to_string(), |side, symbol| side.replace(symbol, ""));
        side.replace(|c| c == ' ' || SYMBOLS.contains(c), "")
    };
    match (signs(&cell[..start]).as_str(), signs(&cell[end..]).as_str()) {
        ("" | "+", "") => Some((false, bare.into())),
        ("-", "") | ("", "-") | ("(", ")") => Some((true, bare.into())),
        _ => None,
    }
}

/// The value if `group` or blanks part the thousands (or Indian lakhs) and `mark` starts the fraction.
fn ungroup(cell: &str, mark: char, group: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, "0"));
    let groups: Vec<&str> = whole.trim_start_matches('-').split([group, ' ']).collect();
    let regular = match groups.as_slice() {
        [first, middle @ .., last] => {
            let fits = |digits: &&str| digits.len() == 3 || (digits.len() == 2 && whole.contains(','));
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(fits)
                && last.len() == 3
        }
        _ => true,
    };
    regular.then(|| fast_float2::parse(format!("{}.{fraction}", whole.replace([group, ' '], ""))).ok())?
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
            ("45%", 45.0),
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
