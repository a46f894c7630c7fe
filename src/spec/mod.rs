//! Everything the user chose. The same `Spec` on the same data gives the same diagnosis.

mod choices;
mod condition;

use std::path::PathBuf;

pub use choices::{Metric, Priors, Select, ThresholdRule};
pub use condition::{Condition, Operator};
use serde::{Deserialize, Serialize};

use crate::table::{NaRule, ReadOptions};

/// The most folds that a plan can hold.
pub const MAX_FOLDS: usize = 50;

/// Each entry of a list of columns or classes is a name, a glob, or several of them joined by commas.
/// An entry that is exactly a name is never split.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    /// A column, or a condition such as `quality>=7`. Guessed when `None`.
    pub label: Option<String>,
    /// Empty for every usable column. Only a full name switches on a column that starts off.
    pub features: Vec<String>,
    pub exclude: Vec<String>,
    pub categorical: Vec<String>,
    pub log: Vec<String>,
    pub rank: Vec<String>,

    /// Empty for every class.
    pub classes: Vec<String>,
    /// Among several classes, this one against the rest.
    pub positive: Option<String>,
    /// Rows must meet all of these.
    pub filters: Vec<Condition>,
    /// Rows left out, counted from 0 among the table's data rows.
    pub set_aside: Vec<usize>,
    pub by: Option<String>,

    /// The values to choose among; empty for the whole grid.
    pub lambda: Vec<f64>,
    pub pca: Option<usize>,
    pub priors: Priors,
    pub select: Option<Select>,
    pub threshold: ThresholdRule,
    pub metric: Metric,

    /// `None` for 5, or the rarest class's count.
    pub folds: Option<usize>,
    pub seed: u64,
    pub folding: Folding,
    pub test: Option<TestSet>,
    /// Shuffles of the label for a p-value; 0 for none.
    pub permutations: usize,

    /// How to read the table. Pass [`Spec::read_options`] to the reader.
    pub reading: ReadOptions,
}

/// How rows are dealt into folds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Folding {
    #[default]
    Stratified,
    /// Each value of this column is a fold.
    Column(String),
    /// Rows that share this column's value stay together.
    Group(String),
    /// Train on the past only, by this column.
    Time(String),
}

impl Folding {
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Stratified => None,
            Self::Column(name) | Self::Group(name) | Self::Time(name) => Some(name),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestSet {
    File(PathBuf),
    Where(Condition),
}

/// How a number column becomes features.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    #[default]
    Plain,
    Log,
    Rank,
    Categorical,
}

/// A change of setting that a finding proposes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Drop(Vec<String>),
    Treat(Vec<String>, Treatment),
    #[serde(rename = "gap")]
    Missing(Vec<NaRule>),
    /// Empty to choose among the whole grid.
    Lambda(Vec<f64>),
    Pca(usize),
    Select(Select),
    Metric(Metric),
    Threshold(ThresholdRule),
    SetAside(Vec<usize>),
}

impl Spec {
    /// What the reader needs. A number that stands for a gap in one column is left to the encoder, so
    /// that naming one does not read the file again.
    pub fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.clone();
        options.na.retain(|rule| rule.column.is_none() || rule.value.trim().parse::<f64>().is_err());
        options
    }

    /// Changes the label, and forgets the choices that only made sense for the old one.
    pub fn set_label(&mut self, label: String) {
        self.label = Some(label);
        self.set_classes(Vec::new(), None);
    }

    /// Changes the classes, and forgets the choices that may not suit the new ones.
    pub fn set_classes(&mut self, classes: Vec<String>, positive: Option<String>) {
        self.classes = classes;
        self.positive = positive;
        if self.threshold.needs_two_classes() {
            self.threshold = ThresholdRule::default();
        }
        if self.metric.needs_two_classes() {
            self.metric = Metric::default();
        }
    }

    /// Gives a column one treatment in place of any other that names it in full.
    pub fn treat(&mut self, column: &str, treatment: Treatment) {
        for (list, kind) in [
            (&mut self.log, Treatment::Log),
            (&mut self.rank, Treatment::Rank),
            (&mut self.categorical, Treatment::Categorical),
        ] {
            list.retain(|name| name != column);
            if kind == treatment {
                list.push(column.into());
            }
        }
    }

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
        }
        spec
    }
}

/// In the imperative, as a key's hint: `take the log of TSH`.
impl std::fmt::Display for Remedy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        use crate::text::{counted, list, number};
        match self {
            Self::Drop(columns) => write!(f, "drop {}", list(columns, 3)),
            Self::Treat(columns, treatment) => {
                let columns = if columns == &["*"] { "every number".into() } else { list(columns, 3) };
                match treatment {
                    Treatment::Plain => write!(f, "use {columns} untransformed"),
                    Treatment::Log => write!(f, "take the log of {columns}"),
                    Treatment::Rank => write!(f, "use the ranks of {columns}"),
                    Treatment::Categorical => write!(f, "treat {columns} as levels"),
                }
            }
            Self::Missing(rules) => {
                write!(f, "read {} as a gap", list(rules.iter().map(|rule| &rule.value), 3))
            }
            Self::Lambda(values) if values.is_empty() => write!(f, "let λ be chosen"),
            Self::Lambda(values) => write!(f, "use λ = {}", list(values.iter().map(|&v| number(v)), 3)),
            Self::Pca(components) => write!(f, "fit on {}", counted(*components, "principal component")),
            Self::Select(Select::Auto) => write!(f, "select columns"),
            Self::Select(Select::Count(columns)) => write!(f, "select {}", counted(*columns, "column")),
            Self::Metric(metric) => write!(f, "choose the threshold by {}", metric.title()),
            Self::Threshold(rule) => write!(f, "use the {rule} threshold"),
            Self::SetAside(rows) => write!(f, "set aside {}", counted(rows.len(), "row")),
        }
    }
}

/// Stores a type as the text that the command line takes for it.
macro_rules! stored_as_text {
    ($($name:ty),*) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}
stored_as_text!(Metric, Priors, Select, ThresholdRule, Condition);
