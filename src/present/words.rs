//! How figures, classes and columns are written in tables and short phrases.

use crate::dataset::ColumnState;
use crate::diagnosis::Data;
use crate::spec::Treatment;
use crate::table::{Column, Kind};
use crate::text::{count, counted, list, number, significant};

/// A figure such as an AUC to three decimals, which reads 1.000 only when it is.
pub fn figure(value: f64) -> String {
    match value {
        _ if value.is_nan() => "-".into(),
        ..1.0 => format!("{:.3}", value.min(0.999)),
        _ => format!("{value:.3}"),
    }
}

/// All three are rounded alike, so the interval never excludes its estimate.
pub fn with_interval(value: f64, [low, high]: [f64; 2]) -> String {
    format!("{} ({}–{})", figure(value), figure(low), figure(high))
}

/// With its sign, unless it rounds to 0.
pub fn signed(value: f64, places: usize) -> String {
    match format!("{value:+.places$}") {
        _ if value.is_nan() => "-".into(),
        text if text.contains(|digit| ('1'..='9').contains(&digit)) => text,
        text => text[1..].into(),
    }
}

/// To a tenth of a point, for shares that are set side by side to be compared.
pub fn fine_percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share })
}

pub fn lambda(value: f64) -> String {
    significant(value, 2)
}

pub fn condition(value: f64) -> String {
    if value.is_finite() { significant(value, 2) } else { "singular".into() }
}

pub fn classes(data: &Data) -> String {
    match &data.classes[..] {
        few @ ([_, _] | [_, _, _]) => few
            .iter()
            .map(|class| format!("{} ({})", class.name, count(class.count)))
            .collect::<Vec<_>>()
            .join(", "),
        many => counted(many.len(), "class"),
    }
}

/// How a column is read, or treated, in at most four letters.
pub fn kind(column: &Column, state: Option<&ColumnState>) -> &'static str {
    match (column.kind, state.map(|state| state.treatment).unwrap_or_default()) {
        (_, Treatment::Words) => "word",
        (Kind::Number, Treatment::Plain | Treatment::Numeric) => "num",
        (Kind::Number, Treatment::Log) => "log",
        (Kind::Number, Treatment::Rank) => "rank",
        (_, Treatment::Categorical) => "cat",
        (Kind::Text, _) => "text",
        (Kind::Date, _) => "date",
        (Kind::Vector, _) => "vec",
        (Kind::Empty, _) => "none",
    }
}

pub fn profile(column: &Column) -> String {
    let profile = &column.profile;
    let missing =
        if profile.missing > 0 { format!(", {} missing", count(profile.missing)) } else { String::new() };
    match column.kind {
        Kind::Number => format!("numbers from {} to {}{missing}", number(profile.min), number(profile.max)),
        Kind::Text => {
            let common = list(profile.levels.iter().take(3).map(|level| &level.0), 3);
            let such = if profile.distinct > 3 { "such as " } else { "" };
            format!("{}{missing}: {such}{common}", counted(profile.distinct, "level"))
        }
        Kind::Date => format!("dates{missing}"),
        Kind::Vector => format!("vectors of {}{missing}", counted(profile.width, "number")),
        Kind::Empty => "empty".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_claims_neither_perfection_nor_a_sign() {
        assert_eq!([0.9996, 1.0, 0.5].map(figure), ["0.999", "1.000", "0.500"]);
        assert_eq!([-0.001, 0.126, -0.5].map(|value| signed(value, 2)), ["0.00", "+0.13", "-0.50"]);
    }
}
