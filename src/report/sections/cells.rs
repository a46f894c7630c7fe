//! How the sections write their figures.

use crate::chart::Curve;
use crate::diagnosis::Diagnosis;
use crate::report::document::{Block, Cell};
use crate::text;

/// Charts and matrices with a part for each class stop being readable past this many.
pub const CLASSES_SHOWN: usize = 12;

/// A figure from 0 to 1, which reads 1.000 only when it is.
pub fn three_places(value: f64) -> String {
    if value.is_nan() {
        "-".into()
    } else {
        format!("{:.3}", if value < 1.0 { value.min(0.999) } else { value })
    }
}

pub fn with_interval(value: f64, [low, high]: [f64; 2]) -> String {
    format!("{} ({}–{})", three_places(value), three_places(low), three_places(high))
}

/// With its sign, unless it rounds to 0.
pub fn with_sign(value: f64, places: usize) -> String {
    match format!("{value:+.places$}") {
        _ if value.is_nan() => "-".into(),
        text if text.contains(|digit| ('1'..='9').contains(&digit)) => text,
        text => text[1..].into(),
    }
}

pub fn words(text: impl Into<String>) -> Cell {
    Cell::Words(text.into())
}

pub fn blank() -> Cell {
    words("")
}

pub fn count(value: usize) -> Cell {
    Cell::Number(text::count(value))
}

pub fn number(value: impl Into<Option<f64>>) -> Cell {
    written(value, text::number)
}

pub fn decimal(value: impl Into<Option<f64>>) -> Cell {
    written(value, three_places)
}

pub fn percent(value: impl Into<Option<f64>>) -> Cell {
    written(value, text::percent)
}

/// To a tenth of a point, for figures that are set side by side to be compared.
pub fn fine_percent(share: f64) -> Cell {
    Cell::Number(format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share }))
}

pub fn signed(value: impl Into<Option<f64>>, places: usize) -> Cell {
    written(value, |value| with_sign(value, places))
}

fn written(value: impl Into<Option<f64>>, write: impl Fn(f64) -> String) -> Cell {
    Cell::Number(value.into().map(write).unwrap_or_default())
}

/// A range within 0 to 1 around the shares, at least `least` long so that noise is not magnified.
pub fn range_around(shares: impl Iterator<Item = f64>, least: f64) -> [f64; 2] {
    let [low, high] = Curve::span(shares, 0.0);
    let high = (high + (least - (high - low)).max(0.0) / 2.0).min(1.0);
    [low.min(high - least), high]
}

pub fn class_names(diagnosis: &Diagnosis) -> Vec<&str> {
    diagnosis.data.classes.iter().map(|class| class.name.as_str()).collect()
}

/// Says that a table was cut short, if it was.
pub fn more_in_json(shown: usize, all: usize, noun: &str) -> Option<Block<'static>> {
    (all > shown).then(|| {
        Block::Note(format!(
            "These are {shown} of {}; the JSON report has them all.",
            text::counted(all, noun)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_claims_neither_perfection_nor_a_sign() {
        assert_eq!([0.9999, 1.0, 0.5].map(three_places), ["0.999", "1.000", "0.500"]);
        assert_eq!([-0.001, 0.126, -0.5].map(|value| with_sign(value, 2)), ["0.00", "+0.13", "-0.50"]);
    }
}
