//! Which column is likely to be the label, from its name, its place and its values. Each of those earns points.

use super::label::Labels;
use super::patterns::{Match, resolve};
use super::roles::column_states;
use crate::error::refuse;
use crate::setting::Setting;
use crate::spec::Spec;
use crate::table::{Column, Kind, ReadAs, Table};
use crate::{Result, names};

/// Names that say "this is the label" in any field.
const LABEL_NAMES: [&str; 8] = ["label", "labels", "class", "classes", "target", "y", "outcome", "response"];
/// Things that people predict.
const OUTCOMES: [&str; 20] = [
    "approved",
    "attrition",
    "cancelled",
    "canceled",
    "churn",
    "churned",
    "converted",
    "death",
    "default",
    "diagnosis",
    "died",
    "disease",
    "exited",
    "fraud",
    "result",
    "sentiment",
    "spam",
    "species",
    "survival",
    "survived",
];
/// Words that name some grouping, which is as often a feature as it is the label.
const GROUPINGS: &[&str] = &[
    "category",
    "condition",
    "flag",
    "genotype",
    "group",
    "phenotype",
    "quality",
    "status",
    "subtype",
    "tissue",
    "treatment",
    "type",
    "variety",
];
/// Groupings that describe a person.
const SELDOM_LABELS: [&str; 3] = ["gender", "marital", "sex"];
/// Groupings that tell how the rows were measured or split.
const BOOKKEEPING: [&str; 9] =
    ["batch", "fold", "lane", "plate", "rep", "replicate", "run", "split", "train"];

/// Points for the name: as a whole, or for a word in it.
const IS_A_LABEL_NAME: f64 = 7.0;
const IS_AN_OUTCOME: f64 = 5.0;
const HAS_A_LABEL_WORD: f64 = 3.0;
const IS_A_GROUPING: f64 = 2.0;
const HAS_A_GROUPING: f64 = 1.0;
const IS_SELDOM_A_LABEL: f64 = -1.5;
const IS_BOOKKEEPING: f64 = -3.5;
/// Points for the place. Labels mostly come last, and otherwise first after any identifiers.
const IS_LAST: f64 = 3.0;
const IS_FIRST: f64 = 1.0;
/// Points for the values. Text of a few classes is likeliest, and two classes are the most common question.
const FEW_WORDS: f64 = 1.5;
const MANY_WORDS: f64 = -1.0;
const FEW_NUMBERS: f64 = 1.0;
const MANY_NUMBERS: f64 = -2.5;
const TWO_VALUES: f64 = 0.5;
/// Lost if every value is missing, and in proportion.
const ALL_MISSING: f64 = 10.0;

/// Text has few classes up to this many, and cannot be a label past the second.
const FEW_CLASSES: usize = 30;
const MOST_SPELLINGS: usize = 1024;
/// The widest range of whole numbers that looks like classes, like a rating, and like any label at all.
const CLASS_RANGE: f64 = 2.0;
const RATING_RANGE: f64 = 12.0;
const WIDEST_RANGE: f64 = 255.0;
/// With a smaller lead over the next column, the workbench asks.
const CLEAR_LEAD: f64 = 2.0;
/// Counting a column's classes takes a pass over it.
const MOST_CANDIDATES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct LabelCandidate {
    pub column: usize,
    pub classes: Vec<(String, usize)>,
    /// It is the likeliest by a margin, so there is no need to ask.
    pub clear: bool,
    points: f64,
}

/// The words of a name in lower case: `hasDefault_2` has `has` and `default`.
pub fn name_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let same_word = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = letters.chunk_by(same_word).filter(|word| word[0].is_alphabetic());
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}

fn name_points(name: &str) -> f64 {
    let (whole, words) = (name.trim().to_lowercase(), name_words(name));
    let is = |known: &[&str]| known.contains(&whole.as_str());
    let has = |known: &[&str]| words.iter().any(|word| word.len() > 1 && known.contains(&word.as_str()));
    let rules = [
        (is(&LABEL_NAMES), IS_A_LABEL_NAME),
        (is(&OUTCOMES), IS_AN_OUTCOME),
        (has(&SELDOM_LABELS), IS_SELDOM_A_LABEL),
        (has(&LABEL_NAMES) || has(&OUTCOMES), HAS_A_LABEL_WORD),
        (has(&BOOKKEEPING), IS_BOOKKEEPING),
        (is(GROUPINGS), IS_A_GROUPING),
        (has(GROUPINGS), HAS_A_GROUPING),
    ];
    rules.into_iter().find(|&(applies, _)| applies).map_or(0.0, |(_, points)| points)
}

/// `None` for a column whose values rule it out.
fn value_points(Column { kind, profile, name, .. }: &Column) -> Option<f64> {
    let range = profile.max - profile.min;
    match kind {
        Kind::Text if profile.distinct == 2 => Some(FEW_WORDS + TWO_VALUES),
        Kind::Text if (3..=FEW_CLASSES).contains(&profile.distinct) => Some(FEW_WORDS),
        Kind::Text if (3..=MOST_SPELLINGS).contains(&profile.distinct) => Some(MANY_WORDS),
        Kind::Number if range == 0.0 => None,
        Kind::Number if profile.whole && range == 1.0 => Some(FEW_NUMBERS + TWO_VALUES),
        Kind::Number if profile.whole && range <= CLASS_RANGE => Some(FEW_NUMBERS),
        Kind::Number if profile.whole && range <= RATING_RANGE => Some(0.0),
        Kind::Number if (profile.whole && range <= WIDEST_RANGE) || name_points(name) > 0.0 => {
            Some(MANY_NUMBERS)
        }
        _ => None,
    }
}

/// Likeliest first. A column's classes are counted only when it is asked for.
fn candidates(table: &Table) -> impl Iterator<Item = Result<LabelCandidate>> {
    let states = column_states(table, &Spec::default()).unwrap_or_default();
    let first = states.iter().position(|state| state.starts_off.is_none());
    let last = table.columns.iter().rposition(|column| column.kind != Kind::Empty);
    let with_points = |(column, own): (usize, &Column)| {
        let place = if Some(column) == last {
            IS_LAST
        } else if Some(column) == first {
            IS_FIRST
        } else {
            0.0
        };
        let missing = ALL_MISSING * own.profile.missing as f64 / table.rows() as f64;
        Some((column, value_points(own)? + name_points(&own.name) + place - missing))
    };
    let mut ranked: Vec<_> = table.columns.iter().enumerate().rev().filter_map(with_points).collect();
    ranked.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    ranked.into_iter().take(MOST_CANDIDATES).filter_map(|(column, points)| {
        let candidate =
            |labels: Labels| LabelCandidate { column, classes: labels.counted(), clear: false, points };
        let labels = Labels::of_column(table, column);
        labels.map(|labels| labels.filter(|labels| labels.names.len() > 1).map(candidate)).transpose()
    })
}

/// Columns that could be the label, likeliest first.
pub fn label_candidates(table: &Table) -> Result<Vec<LabelCandidate>> {
    let mut found = candidates(table).collect::<Result<Vec<_>>>()?;
    if let [first, others @ ..] = &mut found[..] {
        first.clear = others.first().is_none_or(|second| first.points >= second.points + CLEAR_LEAD);
    }
    Ok(found)
}

pub fn guess_label(table: &Table) -> Result<String> {
    match candidates(table).next().transpose()? {
        Some(first) => Ok(table.columns[first.column].name.clone()),
        None => refuse!(
            Data,
            [
                format!("no column of {} looks like a label; name one with ", table.name),
                Setting::Label,
                ", or split a number, as in ",
                Setting::Label.set_to("price>=100")
            ]
        ),
    }
}

/// The columns that `spec` takes for classes or levels, and whose spellings numbers would not keep.
/// A name that matches nothing may be a derived column's, and is left for the fit to judge.
pub fn code_columns(table: &Table, spec: &Spec) -> Vec<usize> {
    let names: Vec<&str> = table.names().collect();
    let label = spec.label.clone().or_else(|| guess_label(table).ok());
    let label = label.and_then(|label| names::position(table.names(), &label));
    let [levels, log, rank] =
        [&spec.categorical, &spec.log, &spec.rank].map(|entries| known_matches(&names, entries));
    let wanted = |&at: &usize| {
        let is_codes = table.columns[at].read_as == ReadAs::Codes;
        let has_classes = || is_codes || matches!(Labels::of_column(table, at), Ok(Some(_)));
        (is_codes || table.columns[at].loses_spellings)
            && (levels[at] > log[at].max(rank[at]) || (label == Some(at) && has_classes()))
    };
    (0..names.len()).filter(wanted).collect()
}

fn known_matches(names: &[&str], entries: &[String]) -> Vec<Match> {
    let is_known = |entry: &String| resolve(names, std::slice::from_ref(entry), "column").is_ok();
    let parts = |entry: &String| {
        if is_known(entry) { vec![entry.clone()] } else { entry.split(',').map(String::from).collect() }
    };
    let known: Vec<String> = entries.iter().flat_map(parts).filter(is_known).collect();
    resolve(names, &known, "column").unwrap_or_else(|_| vec![Match::No; names.len()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Task;
    use crate::table::{ReadOptions, Source, read};

    /// The likeliest label among text columns of two values with these names, and whether it is clear.
    fn guess(names: &[&str]) -> (String, bool) {
        let row = |cell: &str| vec![cell; names.len()].join(",");
        let csv = format!("x,{}\n1.5,{}\n2.7,{}\n0.2,{1}\n", names.join(","), row("up"), row("down"));
        let source = Source::Bytes { name: "t.csv".into(), bytes: csv.into_bytes().into() };
        let table = read(&[source], &ReadOptions::default(), 1 << 30, &Task::default()).unwrap();
        let first = label_candidates(&table).unwrap().swap_remove(0);
        (table.columns[first.column].name.clone(), first.clear)
    }

    #[test]
    fn a_name_outweighs_the_last_place_and_a_close_call_is_not_clear() {
        assert_eq!(guess(&["colour", "shape"]), ("shape".into(), true));
        assert_eq!(guess(&["churn", "shape"]), ("churn".into(), true));
        assert_eq!(guess(&["condition", "batch"]), ("condition".into(), true));
        assert_eq!(guess(&["condition", "shape"]), ("shape".into(), false));
    }
}
