//! Short phrases that several parts of the screen share.

use crate::dataset::ColumnState;
use crate::diagnosis::Data;
use crate::spec::Treatment;
use crate::table::{Column, Kind};
use crate::text::{count, counted, list, number, percent, significant};

/// To three decimals, as an AUC is shown.
pub fn figure(value: impl Into<Option<f64>>) -> String {
    value.into().filter(|value| !value.is_nan()).map_or("-".into(), |value| format!("{value:.3}"))
}

pub fn share(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("-".into(), percent)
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
        (Kind::Number, Treatment::Plain) => "num",
        (Kind::Number, Treatment::Log) => "log",
        (Kind::Number, Treatment::Rank) => "rank",
        (Kind::Vector, _) => "vec",
        (_, Treatment::Categorical) => "cat",
        (Kind::Text, _) => "text",
        (Kind::Date, _) => "date",
        (Kind::Empty, _) => "none",
    }
}

pub fn profile(column: &Column) -> String {
    let profile = &column.profile;
    let gaps =
        if profile.missing > 0 { format!(", {}", counted(profile.missing, "gap")) } else { String::new() };
    match column.kind {
        Kind::Number => format!("numbers from {} to {}{gaps}", number(profile.min), number(profile.max)),
        Kind::Text => {
            let common = list(profile.levels.iter().take(3).map(|level| &level.0), 3);
            let such = if profile.distinct > 3 { "such as " } else { "" };
            format!("{}{gaps}: {such}{common}", counted(profile.distinct, "level"))
        }
        Kind::Date => format!("dates{gaps}"),
        Kind::Vector => format!("vectors of {}{gaps}", counted(profile.width, "number")),
        Kind::Empty => "empty".into(),
    }
}
