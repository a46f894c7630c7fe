//! How figures, classes and columns are written in tables and short phrases.

use crate::dataset::ColumnState;
use crate::diagnosis::{Data, Diagnosis};
use crate::features::ColumnKind;
use crate::spec::Treatment;
use crate::table::{Column, Kind, Table};
use crate::text::{count, counted, list, significant};

/// A number in single precision has at most nine digits, a sign and a point.
const SINGLE_PRECISION_LENGTH: usize = 11;
/// Enough for a year or a postcode, and too few for the rounding error of single precision to show.
const RANGE_DIGITS: usize = 6;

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

/// A cell's text. A number that was stored in single precision gets the few digits that it was written with.
pub fn cell(text: &str) -> String {
    match text.parse::<f64>() {
        Ok(value)
            if text.len() > SINGLE_PRECISION_LENGTH
                && value.fract() != 0.0
                && f64::from(value as f32) == value =>
        {
            (value as f32).to_string()
        }
        _ => text.into(),
    }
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

/// A class's name within a sentence, where a bare `1` or `no` would read as part of it.
pub fn class(name: &str) -> String {
    let is_common_word = ["yes", "no", "true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word));
    if is_common_word || name.parse::<f64>().is_ok() { format!("'{name}'") } else { name.into() }
}

/// The classes, and of two, which is the one to find.
pub fn task(data: &Data) -> String {
    match &data.classes[..] {
        [negative, positive] => format!(
            "finding {} ({}) among {} ({})",
            class(&positive.name),
            count(positive.count),
            class(&negative.name),
            count(negative.count)
        ),
        _ => classes(data),
    }
}

/// A view that serves a choice must not look at a test set, so its rows are not the verdict's.
pub fn training_folds_note(diagnosis: &Diagnosis) -> Option<&'static str> {
    (diagnosis.data.test_rows > 0)
        .then_some("These figures are from folds of the training rows, not from the test set.")
}

/// Whether a fact of the reading tells how the table was put together from its files.
pub fn is_combining(fact: &str) -> bool {
    matches!(fact, "turned" | "joined")
}

/// What a row's place in its file is called.
pub fn place(table: &Table) -> &'static str {
    if table.reading.facts.iter().any(|(name, _)| *name == "turned") { "column" } else { "line" }
}

/// A phrase for each file that was turned or joined.
pub fn combining(table: &Table) -> impl Iterator<Item = String> {
    let facts = table.reading.facts.iter().filter(|(name, _)| is_combining(name));
    facts.map(|(name, value)| format!("{name}: {value}"))
}

/// How a column counts, in at most four letters.
pub fn kind(column: &Column, state: &ColumnState) -> &'static str {
    match (state.kind, state.treatment) {
        _ if column.kind == Kind::Empty => "none",
        (ColumnKind::Number, Treatment::Log) => "log",
        (ColumnKind::Number, Treatment::Rank) => "rank",
        (ColumnKind::Number, _) => "num",
        (ColumnKind::Levels, _) => "cat",
        (ColumnKind::LevelScore, _) => "code",
        (ColumnKind::Words, _) => "text",
        (ColumnKind::Date, _) => "date",
        (ColumnKind::Vector, _) => "vec",
    }
}

fn missing(column: &Column) -> String {
    match column.profile.missing {
        0 => String::new(),
        missing => format!(", {} missing", count(missing)),
    }
}

/// What a column holds, as the fit takes it.
pub fn contents(column: &Column, kind: ColumnKind) -> String {
    let what = match kind {
        ColumnKind::Number | ColumnKind::Vector => return profile(column),
        ColumnKind::Levels => "categories",
        ColumnKind::LevelScore => "codes, scored by the classes of their rows",
        ColumnKind::Words => "text, scored by its words",
        ColumnKind::Date => "dates",
    };
    format!("{what}{}", missing(column))
}

/// What a column holds, as it was read.
pub fn profile(column: &Column) -> String {
    let (profile, missing) = (&column.profile, missing(column));
    match column.kind {
        Kind::Number => {
            let [min, max] = [profile.min, profile.max].map(|end| significant(end, RANGE_DIGITS));
            format!("numbers from {min} to {max}{missing}")
        }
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
    fn only_the_noise_of_single_precision_is_cut() {
        let cells = ["0.11999999731779099", "0.12345678901234567", "4294967296000", "1.50", "a"];
        assert_eq!(cells.map(cell), ["0.12", cells[1], cells[2], "1.50", "a"]);
    }

    #[test]
    fn rounding_claims_neither_perfection_nor_a_sign() {
        assert_eq!([0.9996, 1.0, 0.5].map(figure), ["0.999", "1.000", "0.500"]);
        assert_eq!([-0.001, 0.126, -0.5].map(|value| signed(value, 2)), ["0.00", "+0.13", "-0.50"]);
    }
}
