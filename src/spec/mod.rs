//! Everything the user chose. The same `Spec` on the same data gives the same diagnosis.

mod choices;
mod date_part;
mod remedy;

use std::path::PathBuf;

pub use choices::{Metric, Priors, Select, ThresholdRule};
pub use date_part::{DatePart, SkippedPart};
pub use remedy::Remedy;
use serde::{Deserialize, Serialize};

pub use crate::expression::{Condition, Derived};
use crate::table::ReadOptions;

/// The most folds that a plan can hold.
pub(crate) const MAX_FOLDS: usize = 50;

/// The user's choices. The default leaves all of them to sepscope.
///
/// Each entry of a list of columns or classes is a name, a glob, or several of them joined by commas.
/// An entry that is exactly a name is never split.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    /// A column, or a condition such as `quality>=7`. It is guessed when `None`.
    pub label: Option<String>,
    /// The columns to use, or empty for every usable one. Only a full name switches on a column that starts off.
    pub features: Vec<String>,
    /// The columns to leave out.
    pub exclude: Vec<String>,
    /// The columns whose values are levels.
    pub categorical: Vec<String>,
    /// The columns to take the log of.
    pub log: Vec<String>,
    /// The columns to replace by their ranks.
    pub rank: Vec<String>,
    /// The columns that are amounts, although they look like codes or timestamps.
    pub numeric: Vec<String>,
    /// The columns whose cells are read word by word.
    pub words: Vec<String>,
    /// The parts of date columns that give no features.
    pub skip_parts: Vec<SkippedPart>,
    /// The columns to compute from others.
    pub derive: Vec<Derived>,

    /// The classes to keep, or empty for all.
    pub classes: Vec<String>,
    /// The positive class. Among several classes, it stands against the rest.
    pub positive: Option<String>,
    /// Rows must meet all of these.
    pub filters: Vec<Condition>,
    /// Rows left out, counted from 0 among the table's data rows.
    pub set_aside: Vec<usize>,
    /// Keep one row of each set of copies.
    pub distinct: bool,
    /// The column by which the held-out figures are split.
    pub by: Option<String>,
    /// A second table. The two tables are then the classes, and `label` is not used.
    pub against: Option<PathBuf>,

    /// The ridges to choose among, or empty for the whole grid.
    pub lambda: Vec<f64>,
    /// The number of principal components to fit on.
    pub pca: Option<usize>,
    /// How likely each class is taken to be.
    pub priors: Priors,
    /// How many columns to select inside each fold.
    pub select: Option<Select>,
    /// Where a score turns positive.
    pub threshold: ThresholdRule,
    /// What the threshold is chosen for.
    pub metric: Metric,

    /// The number of folds, or `None` for 5 or the rarest class's count.
    pub folds: Option<usize>,
    /// The source of every random choice.
    pub seed: u64,
    /// How rows are dealt into folds.
    pub folding: Folding,
    /// The rows that give the held-out figures in place of the folds.
    pub test: Option<TestSet>,
    /// The number of times to shuffle the label for a p-value.
    pub permutations: usize,

    /// How to read the table.
    pub reading: ReadOptions,
}

/// How rows are dealt into folds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Folding {
    /// At random, with the classes in like shares in each fold. Repeated subjects, if any are found, stay together.
    #[default]
    Stratified,
    /// At random, even if the rows seem to come from repeated subjects.
    Ungrouped,
    /// Each value of this column is a fold.
    Column(String),
    /// Rows that share this column's value stay together.
    Group(String),
    /// Train on the past only, by this column.
    Time(String),
}

impl Folding {
    pub(crate) fn column(&self) -> Option<&str> {
        match self {
            Self::Stratified | Self::Ungrouped => None,
            Self::Column(name) | Self::Group(name) | Self::Time(name) => Some(name),
        }
    }
}

/// Rows that no fit is trained on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestSet {
    /// Another table with the same columns.
    File(PathBuf),
    /// The rows that meet a condition.
    Where(Condition),
}

/// How a column becomes features.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    /// As suits its kind.
    #[default]
    Plain,
    /// The log of each number.
    Log,
    /// The rank of each number.
    Rank,
    /// Each value is a level.
    Categorical,
    /// Each number is an amount.
    Numeric,
    /// Each cell is read word by word.
    Words,
}

impl Spec {
    /// What the reader needs. A number that stands for a missing value in one column is applied to the table
    /// afterwards, so that naming one does not read the file again.
    pub(crate) fn read_options(&self) -> ReadOptions {
        let mut options = self.reading.clone();
        options.na.retain(|rule| rule.missing_code().is_none());
        options
    }

    /// The files that it reads besides the table.
    pub(crate) fn other_files(&mut self) -> Vec<&mut PathBuf> {
        let test = if let Some(TestSet::File(path)) = &mut self.test { Some(path) } else { None };
        test.into_iter().chain(&mut self.against).collect()
    }

    /// Forgets the choices that `newer` ones outdate without replacing them.
    pub(crate) fn make_room_for(&mut self, newer: &Self) {
        let other_label = newer.label.is_some() && newer.label != self.label;
        let other_classes = other_label || !newer.classes.is_empty() || newer.positive.is_some();
        // Choices that were made without a label, as the config's are, are meant for any classes.
        if other_classes && self.label.is_some() {
            self.set_classes(Vec::new(), None);
        }
        if !newer.features.is_empty() {
            self.exclude.clear();
        }
        for column in newer
            .categorical
            .iter()
            .chain(&newer.log)
            .chain(&newer.rank)
            .chain(&newer.numeric)
            .chain(&newer.words)
        {
            self.treat(column, Treatment::Plain);
        }
    }

    /// Changes the label, and forgets the choices that only made sense for the old one.
    pub(crate) fn set_label(&mut self, label: String) {
        self.label = Some(label);
        self.against = None;
        self.set_classes(Vec::new(), None);
    }

    /// Changes the classes, and forgets the choices that may not suit the new ones.
    pub(crate) fn set_classes(&mut self, classes: Vec<String>, positive: Option<String>) {
        self.classes = classes;
        self.positive = positive;
        self.forget_two_class_choices();
    }

    pub(crate) fn forget_two_class_choices(&mut self) {
        if self.threshold.needs_two_classes() {
            self.threshold = ThresholdRule::default();
        }
        if self.metric.needs_two_classes() {
            self.metric = Metric::default();
        }
    }

    /// Adds a derived column, changes one, or removes it with the choices that name it.
    pub(crate) fn replace_derived(&mut self, old: Option<&Derived>, new: Option<Derived>) {
        let is_renamed = old.map(Derived::name) != new.as_ref().map(Derived::name);
        if let Some(name) = old.map(Derived::name).filter(|_| is_renamed) {
            self.treat(name, Treatment::Plain);
            self.features.retain(|other| other != name);
            self.exclude.retain(|other| other != name);
        }
        if let Some(new) = new.as_ref().filter(|_| is_renamed && !self.features.is_empty()) {
            self.features.push(new.name().into());
        }
        match self.derive.iter().position(|derived| Some(derived) == old) {
            Some(place) => drop(self.derive.splice(place..=place, new)),
            None => self.derive.extend(new),
        }
    }

    /// Gives a column one treatment in place of any other that names it in full.
    pub(crate) fn treat(&mut self, column: &str, treatment: Treatment) {
        for (list, kind) in [
            (&mut self.log, Treatment::Log),
            (&mut self.rank, Treatment::Rank),
            (&mut self.categorical, Treatment::Categorical),
            (&mut self.numeric, Treatment::Numeric),
            (&mut self.words, Treatment::Words),
        ] {
            list.retain(|name| name != column);
            if kind == treatment {
                list.push(column.into());
            }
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
stored_as_text!(Metric, Priors, Select, ThresholdRule, Condition, Derived, SkippedPart);
