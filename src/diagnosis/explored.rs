//! What the stages after the first answer add to a diagnosis.

use serde::Serialize;

use crate::metrics::Distribution;
use crate::spec::Remedy;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnImportance {
    pub name: String,
    #[serde(skip)]
    pub column: usize,
    /// Its features, as positions in `Diagnosis::importance`.
    #[serde(skip)]
    pub features: Vec<usize>,
    /// The length of its features' weights, signed like the largest.
    pub weight: f64,
    /// The share of the separation lost without the whole column. Comes with the findings.
    pub drop_loss: Option<f64>,
    /// Dropping it costs next to nothing.
    pub dispensable: bool,
}

/// A feature that is (nearly) a combination of others.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Relation {
    /// In the columns' own units: `total ≈ a + 2·b`.
    pub formula: String,
    /// The column on the left first.
    pub columns: Vec<String>,
    pub r_squared: f64,
}

/// One way to mend a matrix, scored out of fold at the midpoint threshold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ConditioningRemedy {
    /// `ridge, λ = 0.01`, `pseudo-inverse`, `PCA, 7 components`.
    pub name: String,
    pub auc: f64,
    pub balanced_accuracy: f64,
    pub remedy: Remedy,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Selection {
    /// Selection is redone inside each fold. Adopt a point with `Select::Count(columns)`.
    pub curve: Vec<SelectionPoint>,
    /// The AUC of all columns, on the same rows.
    pub all_columns_auc: f64,
    pub all_columns: usize,
    /// The fewest columns that come within 0.01 AUC of them all.
    pub enough: Option<usize>,
    /// In the order that selection on all rows takes them.
    pub order: Vec<SelectedColumn>,
    pub folds: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SelectionPoint {
    pub columns: usize,
    pub auc: f64,
    pub balanced_accuracy: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedColumn {
    pub name: String,
    /// With it and those before it.
    pub wilks_lambda: f64,
    /// For each point of the curve, how many folds had chosen it.
    pub chosen: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassView {
    /// Each discriminant's share of the separation.
    pub shares: Vec<f64>,
    /// Worst first. Empty when nothing was held out, like `against_rest`.
    pub pairs: Vec<ClassPair>,
    /// In the order of the classes.
    pub against_rest: Vec<AgainstRest>,
    #[serde(skip)]
    pub discriminants: ScatterPoints,
    /// What an unsupervised look would show.
    #[serde(skip)]
    pub components: ScatterPoints,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassPair {
    /// Positions in `Data::classes`.
    pub classes: [usize; 2],
    pub auc: f64,
    /// The mean share of each that is taken for the other.
    pub confused: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AgainstRest {
    pub auc: Option<f64>,
    pub recall: f64,
    pub precision: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScatterPoints {
    pub axes: [String; 2],
    /// By class; a few thousand in all at most.
    pub points: Vec<Vec<[f64; 2]>>,
    pub centroids: Vec<[f64; 2]>,
    /// Of each axis, not stretched by outliers.
    pub ranges: [[f64; 2]; 2],
    /// Each row is placed by a fit that never saw it.
    pub held_out: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RowView {
    /// The farthest rows beyond `outlier_limit`, farthest first.
    pub outliers: Vec<OddRow>,
    pub outlier_count: usize,
    pub outlier_limit: f64,
    /// The rows most confidently misclassified out of fold, surest first.
    pub misclassified: Vec<OddRow>,
    pub misclassified_count: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OddRow {
    /// From 0 among the table's data rows, as in `Spec::set_aside`; `None` in a test file.
    #[serde(skip)]
    pub row: Option<usize>,
    pub line: usize,
    /// Its file, when there are several.
    pub file: Option<String>,
    /// Positions in `Data::classes`.
    pub class: usize,
    pub predicted: Option<usize>,
    /// An outlier's robust distance from its class; a misclassified row's distance past the boundary, where
    /// class means lie 1 from it.
    pub distance: f64,
    /// The cells that put it there, strongest first.
    pub causes: Vec<Cause>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Cause {
    pub column: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Segments {
    pub column: String,
    pub segments: Vec<Segment>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Segment {
    pub name: String,
    pub rows: usize,
    /// Rows by class.
    pub counts: Vec<usize>,
    pub auc: Option<f64>,
    /// `None` for a class without rows here.
    pub recall: Vec<Option<f64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Permutation {
    pub permutations: usize,
    /// The out-of-fold AUC of the true labels, by the fit that the shuffled ones get.
    pub auc: f64,
    /// The AUC that 95% of the shuffles stay under.
    pub chance_auc: f64,
    pub p_value: f64,
}

/// One column's values by class.
#[derive(Debug, Clone, PartialEq)]
pub enum ColumnView {
    Numbers(Vec<Distribution>),
    /// The most common levels, each with its rows by class.
    Levels(Vec<(String, Vec<usize>)>),
}

/// A row as it was scored by a fit that never saw it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredRow<'a> {
    pub line: usize,
    pub file: Option<&'a str>,
    /// From 0 among the table's data rows; `None` in a test file.
    pub row: Option<usize>,
    pub fold: usize,
    pub class: usize,
    pub predicted: usize,
    /// For two classes the score; for more, the true class's lead over the best other.
    pub score: f64,
}
