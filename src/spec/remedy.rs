//! A change of the choices, as data. The command line words it as flags, and the workbench applies it with a key.

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Folding, Metric, Select, Spec, ThresholdRule, Treatment};
use crate::table::NaRule;
use crate::text::{counted, list, number};

/// A remedy must fit in a key's hint, so it names this many things and counts the rest.
const NAMED: usize = 3;

/// A change of setting that a finding proposes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    /// Leave these columns out.
    Drop(Vec<String>),
    /// Give these columns a treatment.
    Treat(Vec<String>, Treatment),
    /// Read these values as missing.
    #[serde(rename = "gap")]
    Missing(Vec<NaRule>),
    /// Choose among these ridges, or among the whole grid if there are none.
    Lambda(Vec<f64>),
    /// Fit on this many principal components.
    Pca(usize),
    /// Select columns inside each fold.
    Select(Select),
    /// Choose the threshold for this metric.
    Metric(Metric),
    /// Place the threshold by this rule.
    Threshold(ThresholdRule),
    /// Leave these rows out.
    SetAside(Vec<usize>),
    /// Keep the rows that share this column's value in one fold.
    Group(String),
    /// Train on the past of this column only.
    Time(String),
    /// Deal the rows at random, although they seem to come from repeated subjects.
    Ungroup,
    /// Deal the rows at random, and no longer by time or by group.
    RandomFolds,
    /// Keep one row of each set of copies.
    Distinct,
}

impl Spec {
    /// These choices, changed by a remedy.
    pub fn with(&self, remedy: &Remedy) -> Self {
        let mut spec = self.clone();
        match remedy.clone() {
            Remedy::Drop(columns) => spec.exclude.extend(columns),
            Remedy::Treat(columns, treatment) => columns.iter().for_each(|name| spec.treat(name, treatment)),
            Remedy::Missing(rules) => spec.reading.na.extend(rules),
            Remedy::Lambda(values) => spec.lambda = values,
            Remedy::Pca(components) => (spec.pca, spec.select) = (Some(components), None),
            Remedy::Select(select) => (spec.pca, spec.select) = (None, Some(select)),
            Remedy::Metric(metric) => (spec.metric, spec.threshold) = (metric, ThresholdRule::Search),
            Remedy::Threshold(rule) => spec.threshold = rule,
            Remedy::SetAside(rows) => spec.set_aside.extend(rows),
            Remedy::Group(column) => spec.folding = Folding::Group(column),
            Remedy::Time(column) => spec.folding = Folding::Time(column),
            Remedy::Ungroup => spec.folding = Folding::Ungrouped,
            Remedy::RandomFolds => spec.folding = Folding::Stratified,
            Remedy::Distinct => spec.distinct = true,
        }
        spec
    }
}

/// In the imperative, as a key's hint: `take the log of TSH`.
impl Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drop(columns) => write!(f, "drop {}", list(columns, NAMED)),
            Self::Treat(columns, treatment) => {
                let columns = if columns == &["*"] { "every number".into() } else { list(columns, NAMED) };
                match treatment {
                    Treatment::Plain => write!(f, "treat {columns} in the default way"),
                    Treatment::Log => write!(f, "take the log of {columns}"),
                    Treatment::Rank => write!(f, "use the ranks of {columns}"),
                    Treatment::Categorical => write!(f, "treat {columns} as levels"),
                    Treatment::Numeric => write!(f, "treat {columns} as a number"),
                    Treatment::Words => write!(f, "read {columns} word by word"),
                }
            }
            Self::Missing(rules) => {
                write!(f, "read {} as missing", list(rules.iter().map(|rule| &rule.value), NAMED))
            }
            Self::Lambda(values) if values.is_empty() => write!(f, "let λ be chosen"),
            Self::Lambda(values) => write!(f, "use λ = {}", list(values.iter().map(|&v| number(v)), NAMED)),
            Self::Pca(components) => write!(f, "fit on {}", counted(*components, "principal component")),
            Self::Select(Select::Auto) => write!(f, "select columns"),
            Self::Select(Select::Count(columns)) => write!(f, "select {}", counted(*columns, "column")),
            Self::Metric(metric) => write!(f, "choose the threshold by {}", metric.title()),
            Self::Threshold(rule) => write!(f, "use the {rule} threshold"),
            Self::SetAside(rows) => write!(f, "set aside {}", counted(rows.len(), "row")),
            Self::Group(column) => write!(f, "hold out each {column} whole"),
            Self::Time(column) => write!(f, "train on the past of {column} only"),
            Self::Ungroup => write!(f, "hold out rows one by one"),
            Self::RandomFolds => write!(f, "draw the folds at random"),
            Self::Distinct => write!(f, "keep one of each set of copies"),
        }
    }
}
