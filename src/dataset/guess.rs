//! Which column is likely to be the label, from its name, its place and its values.

use super::label::Labels;
use super::patterns::{Match, resolve};
use crate::error::refuse;
use crate::setting::Setting;
use crate::spec::Spec;
use crate::table::{Kind, ReadAs, Table};
use crate::{Result, names};

const MOST_CANDIDATES: usize = 200;
/// Names that say "this is the label" in any field.
const LABEL_NAMES: [&str; 8] = ["label", "labels", "class", "classes", "target", "y", "outcome", "response"];
/// Words that often name one.
const LABEL_WORDS: [&str; 14] = [
    "diagnosis",
    "species",
    "survived",
    "churn",
    "default",
    "fraud",
    "spam",
    "result",
    "category",
    "type",
    "status",
    "quality",
    "variety",
    "group",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LabelCandidate {
    pub column: usize,
    pub classes: Vec<(String, usize)>,
    /// It is the likeliest by a margin, so there is no need to ask.
    pub clear: bool,
}

/// `None` for a column that its profile rules out.
fn likelihood(table: &Table, at: usize, last: usize) -> Option<f64> {
    let (column, profile) = (&table.columns[at], &table.columns[at].profile);
    let name = column.name.trim().to_lowercase();
    let has_word = |words: &[&str]| {
        name.split(|c: char| !c.is_alphanumeric()).any(|word| word.len() > 1 && words.contains(&word))
    };
    let by_name = match name.as_str() {
        name if LABEL_NAMES.contains(&name) => 6.0,
        name if LABEL_WORDS[..7].contains(&name) => 4.0,
        _ if has_word(&LABEL_NAMES) => 2.5,
        _ if has_word(&LABEL_WORDS) => 1.5,
        _ => 0.0,
    };
    let by_values = match column.kind {
        Kind::Text if (2..=30).contains(&profile.distinct) => 1.5,
        Kind::Text if (31..=1024).contains(&profile.distinct) => -1.0,
        Kind::Number if profile.min == profile.max => return None,
        Kind::Number if profile.whole && profile.max - profile.min <= 2.0 => 1.0,
        Kind::Number if profile.whole && profile.max - profile.min <= 12.0 => 0.0,
        Kind::Number if by_name > 0.0 || (profile.whole && profile.max - profile.min < 256.0) => -2.5,
        _ => return None,
    };
    let by_place = if at == last {
        3.0
    } else if at == 0 {
        1.0
    } else {
        0.0
    };
    Some(by_name + by_values + by_place - 10.0 * profile.missing as f64 / table.rows().max(1) as f64)
}

/// Likeliest first. Counting a column's classes takes a pass over it, so that waits until it is asked for.
fn candidates(table: &Table) -> impl Iterator<Item = Result<(f64, LabelCandidate)>> {
    let last = table.columns.iter().rposition(|column| column.kind != Kind::Empty).unwrap_or(0);
    let mut ranked: Vec<_> =
        (0..table.columns.len()).filter_map(|at| Some((likelihood(table, at, last)?, at))).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    ranked.into_iter().take(MOST_CANDIDATES).filter_map(|(likelihood, column)| {
        let classes = Labels::of_column(table, column).map(|labels| labels.map(Labels::counted));
        let classes = classes.map(|classes| classes.filter(|classes| classes.len() > 1)).transpose()?;
        Some(classes.map(|classes| (likelihood, LabelCandidate { column, classes, clear: false })))
    })
}

/// Columns that could be the label, likeliest first.
pub fn label_candidates(table: &Table) -> Result<Vec<LabelCandidate>> {
    let mut found = candidates(table).collect::<Result<Vec<_>>>()?;
    let runner_up = found.get(1).map_or(f64::NEG_INFINITY, |second| second.0);
    if let Some((likelihood, first)) = found.first_mut() {
        first.clear = *likelihood >= runner_up + 2.0;
    }
    Ok(found.into_iter().map(|found| found.1).collect())
}

pub fn guess_label(table: &Table) -> Result<String> {
    match candidates(table).next().transpose()? {
        Some((_, first)) => Ok(table.columns[first.column].name.clone()),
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
/// A name that matches nothing is left for the fit to refuse.
pub fn code_columns(table: &Table, spec: &Spec) -> Vec<usize> {
    let names: Vec<&str> = table.names().collect();
    let label = spec.label.clone().or_else(|| guess_label(table).ok());
    let label = label.and_then(|label| names::position(table.names(), &label));
    let [levels, log, rank] = [&spec.categorical, &spec.log, &spec.rank]
        .map(|entries| resolve(&names, entries, "column").unwrap_or_else(|_| vec![Match::No; names.len()]));
    let wanted = |&at: &usize| {
        let is_codes = table.columns[at].read_as == ReadAs::Codes;
        let has_classes = || is_codes || matches!(Labels::of_column(table, at), Ok(Some(_)));
        (is_codes || table.columns[at].loses_spellings)
            && (levels[at] > log[at].max(rank[at]) || (label == Some(at) && has_classes()))
    };
    (0..names.len()).filter(wanted).collect()
}
