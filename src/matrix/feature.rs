//! What each column of a block of numbers is, so that no one has to infer it from its place.

use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureKind {
    /// A measurement, which means something by itself.
    Continuous,
    /// 0 or 1: a level, or the mark of a missing value.
    Indicator,
    /// A number that means something only within its column, such as an element of a vector or a learned score.
    Opaque,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Feature {
    /// `age`, `age?` or `sex=male`.
    pub name: String,
    pub kind: FeatureKind,
    /// The feature as a term of a formula in original units: `ln(age)` or `[sex=male]`.
    pub term: String,
    /// What was subtracted from the term.
    pub centre: f64,
}

impl Feature {
    pub fn level(column: &str, level: &str) -> Self {
        let name = format!("{column}={level}");
        Self { term: format!("[{name}]"), name, kind: FeatureKind::Indicator, centre: 0.0 }
    }

    pub fn missing_mark(column: &str) -> Self {
        let term = format!("[{column} is missing]");
        Self { name: format!("{column}?"), term, kind: FeatureKind::Indicator, centre: 0.0 }
    }

    /// A learned score for each of `classes`: `word score(note)`, or among several `word score(note, spam)`.
    pub fn scores(column: &str, source: &str, classes: &[String]) -> Vec<Self> {
        let score = |class: &String| {
            let class = if classes.len() > 1 { format!(", {class}") } else { String::new() };
            let name = format!("{source} score({column}{class})");
            Self { term: name.clone(), name, kind: FeatureKind::Opaque, centre: 0.0 }
        };
        classes.iter().map(score).collect()
    }
}

/// All features in order. Those of one column of the table lie side by side.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Features {
    pub all: Vec<Feature>,
    /// The features of each column.
    pub columns: Arc<[Range<usize>]>,
    pub column_names: Vec<String>,
}

impl Features {
    /// From each column's name and features.
    pub fn of(columns: Vec<(String, Vec<Feature>)>) -> Self {
        let ranges = super::consecutive(columns.iter().map(|(_, features)| features.len())).collect();
        let (column_names, features): (_, Vec<_>) = columns.into_iter().unzip();
        Self { all: features.into_iter().flatten().collect(), columns: ranges, column_names }
    }

    /// The position in `columns` of the one that a feature came from.
    pub fn column_of(&self, feature: usize) -> usize {
        self.columns.partition_point(|features| features.end <= feature)
    }

    pub fn name(&self, feature: usize) -> &str {
        &self.all[feature].name
    }

    pub fn kind(&self, feature: usize) -> FeatureKind {
        self.all[feature].kind
    }

    pub fn is_indicator(&self, feature: usize) -> bool {
        self.kind(feature) == FeatureKind::Indicator
    }
}
