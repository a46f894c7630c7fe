//! How figures, lists and users' own text are written in sentences.

use std::borrow::Cow;

/// `1234567` as `1,234,567`.
pub fn count(value: usize) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 row`, `2 rows`, `3 classes`.
pub fn counted(value: usize, noun: &str) -> String {
    let ending = match value {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(value))
}

/// A number to `digits` significant digits, with an exponent only when it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "-" } else { "infinite" }.into();
    }
    let scientific = format!("{:.*e}", digits.max(1) - 1, value + 0.0);
    let rounded: f64 = scientific.parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A number to three significant digits.
pub fn number(value: f64) -> String {
    significant(value, 3)
}

/// A share as a percentage, which reads 0% or 100% only when it is exactly that.
pub fn percent(share: f64) -> String {
    /// Shares that add up to 1 may fall short of it by this much in floating point.
    const ROUNDING: f64 = 1e-10;
    match share * 100.0 {
        value if value.is_nan() => "-".into(),
        value if value > 99.0 && value < 100.0 - ROUNDING => format!("{:.1}%", value.min(99.9)),
        value if value > 0.0 && value < 1.0 => format!("{:.1}%", value.max(0.1)),
        value => format!("{value:.0}%"),
    }
}

/// An AUC in a sentence, which reads 1.00 only when it is exactly that.
pub fn auc(value: f64) -> String {
    if (0.995..1.0).contains(&value) { format!("{:.3}", value.min(0.999)) } else { format!("{value:.2}") }
}

/// `a, b and c`, or `a, b and 5 more` past `most` items.
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.as_ref().into()).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{} more", count(more))),
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// Text that cannot drive a terminal or reorder a line: control characters are spelled out.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(counted(1_234_567, "class"), "1,234,567 classes");
        assert_eq!([0.012345, 1234.5, 3.16227e-6, -0.0].map(number), ["0.0123", "1230", "3.16e-6", "0"]);
        assert_eq!([0.9999, 1.0, 0.0001, 0.456].map(percent), ["99.9%", "100%", "0.1%", "46%"]);
        assert_eq!(list(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(harmless("a\x1b[2J\n宽"), "a\\u{1b}[2J\\n宽");
    }
}
