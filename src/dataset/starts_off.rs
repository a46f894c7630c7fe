//! Why a column starts switched off.

use std::fmt::{self, Display};

use crate::metrics::Distribution;
use crate::table::{Kind, Table, numbers_at};

/// A column in which this share of the values differ names its rows.
const ALL_DISTINCT: f64 = 0.9;
/// Among many values, a smaller share leaves too few repeats to learn from.
const MOSTLY_DISTINCT: f64 = 0.7;
const MANY_VALUES: usize = 100;
/// Fewer rows than this are all distinct by chance.
const LEAST_DISTINCT_ROWS: usize = 5;
/// A column that rises by 1 in this share of its rows counts them; the rest allows for a few removed.
const COUNTING_SHARE: f64 = 0.99;
/// Cells of this many words are prose, if half of them differ and there are too many for levels.
const PROSE_WORDS: f64 = 3.0;
/// One value with missing cells is a tick box, unless these are fewer than one in this many rows, or a handful.
const ROWS_PER_STRAY_BLANK: usize = 200;
const STRAY_BLANKS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OffReason {
    Identifier,
    Date,
    FreeText,
    Vector,
    Constant,
    Empty,
}

impl Display for OffReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identifier => "identifier",
            Self::Date => "date",
            Self::FreeText => "free text",
            Self::Vector => "vector",
            Self::Constant => "constant",
            Self::Empty => "empty",
        })
    }
}

/// Things whose "number" names one of them, and is not an amount.
const NUMBERED: [&str; 14] = [
    "account", "case", "code", "customer", "employee", "hospital", "invoice", "order", "patient", "phone",
    "record", "row", "sample", "serial",
];

fn is_named_like_an_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined = words.concat();
    let numbers_a_thing = |ending: &&str| {
        joined.strip_suffix(*ending).is_some_and(|rest| NUMBERED.iter().any(|thing| rest.ends_with(thing)))
    };
    match words[..] {
        // "NO" is a gas, and "price index" a measurement.
        ["no"] => name != "NO",
        ["nr" | "index" | "rownames"]
        | ["id" | "row" | "unnamed", ..]
        | [.., "id" | "idx" | "key" | "uid"] => true,
        _ => {
            name.ends_with("Id") || name.ends_with("ID") || ["number", "no", "nr"].iter().any(numbers_a_thing)
        }
    }
}

pub fn off_reason(table: &Table, at: usize) -> Option<OffReason> {
    let (column, profile) = (&table.columns[at], &table.columns[at].profile);
    let few_missing = profile.missing < (table.rows() / ROWS_PER_STRAY_BLANK).max(STRAY_BLANKS);
    let filled = profile.filled as f64;
    let distinct_integers = || {
        let first: Vec<usize> = (0..table.rows().min(1000)).collect();
        let values = Distribution::of(numbers_at(table, at, &first).unwrap_or_default());
        values.distinct().len() as f64 >= ALL_DISTINCT * values.rows() as f64
    };
    match column.kind {
        _ if profile.filled == 0 => Some(OffReason::Empty),
        Kind::Empty => Some(OffReason::Empty),
        Kind::Date => Some(OffReason::Date),
        Kind::Vector => Some(OffReason::Vector),
        _ if table.reading.index_columns.contains(&column.name) => Some(OffReason::Identifier),
        Kind::Number if profile.min == profile.max => few_missing.then_some(OffReason::Constant),
        Kind::Number if profile.whole && profile.filled > 2 => {
            let counts_rows = profile.unit_steps as f64 >= COUNTING_SHARE * (filled - 1.0);
            let named = || (column.unnamed || is_named_like_an_id(&column.name)) && distinct_integers();
            (counts_rows || named()).then_some(OffReason::Identifier)
        }
        Kind::Number => None,
        Kind::Text if profile.distinct == 1 => (profile.missing == 0).then_some(OffReason::Constant),
        Kind::Text => {
            let (distinct, wordy) = (profile.distinct as f64 / filled, profile.mean_words >= PROSE_WORDS);
            let mostly_once = profile.distinct > MANY_VALUES
                && profile.distinct as f64 >= MOSTLY_DISTINCT * table.rows() as f64;
            let all_distinct =
                mostly_once || (profile.filled >= LEAST_DISTINCT_ROWS && distinct >= ALL_DISTINCT);
            match wordy {
                true => (all_distinct || (profile.distinct > 50 && distinct >= 0.5))
                    .then_some(OffReason::FreeText),
                false => all_distinct.then_some(OffReason::Identifier),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_identifiers_are_told_from_names_of_measurements() {
        for name in
            ["id", "PassengerId", "customerID", "patient_id", "Unnamed: 0", "Sample code number", "row.names"]
        {
            assert!(is_named_like_an_id(name), "{name}");
        }
        for name in ["paid", "no_of_rooms", "price index", "lipid", "NO", "platelet_number"] {
            assert!(!is_named_like_an_id(name), "{name}");
        }
    }
}
