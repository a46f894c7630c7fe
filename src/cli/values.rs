//! Parsers for the values of options. Each failure says what would do.

use bytesize::ByteSize;

use crate::table::NaRule;
use crate::text::count;

type Parsed<T> = Result<T, String>;

pub fn at_least(low: usize) -> impl Fn(&str) -> Parsed<usize> + Clone {
    move |text| {
        text.trim().parse().ok().filter(|&n| n >= low).ok_or(format!("expected a whole number from {low}"))
    }
}

pub fn between(low: usize, high: usize) -> impl Fn(&str) -> Parsed<usize> + Clone {
    move |text| {
        let value = at_least(low)(text).ok().filter(|&n| n <= high);
        value.ok_or(format!("expected a whole number from {low} to {}", count(high)))
    }
}

pub fn share(text: &str) -> Parsed<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1".into())
}

pub fn ridge(text: &str) -> Parsed<f64> {
    let value = text.trim().parse().ok().filter(|value| (0.0..f64::INFINITY).contains(value));
    value.map(f64::abs).ok_or("expected a number from 0, such as 0.01 or 1e-3".into())
}

pub fn size(text: &str) -> Parsed<u64> {
    let size = text.parse().ok().filter(|&size| size >= ByteSize::mb(1));
    size.map(|size: ByteSize| size.as_u64()).ok_or("expected a size from 1M, such as 512M or 4G".into())
}

/// Splits at the last `=`, which a column's name is likelier to hold than a gap's spelling is.
pub fn na_rule(text: &str) -> Parsed<NaRule> {
    Ok(match text.rsplit_once('=') {
        Some((column, value)) if !column.is_empty() => {
            NaRule { column: Some(column.into()), value: value.into() }
        }
        _ => NaRule { column: None, value: text.into() },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_out_of_range_are_refused() {
        assert_eq!((size("512M"), size("1GiB"), ridge("1e-3")), (Ok(512_000_000), Ok(1 << 30), Ok(0.001)));
        assert!(size("512").is_err() && share("80").is_err() && between(2, 50)("1").is_err());
        assert!(["-1", "nan", "inf", ""].iter().all(|text| ridge(text).is_err()));
    }
}
