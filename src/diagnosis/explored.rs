//! What the stages after the first answer add to a diagnosis.

use serde::Serialize;

use crate::features::Breakdown;
use crate::metrics::Distribution;
use crate::spec::Remedy;

/// What one column does in the fit, with all its features.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnImportance {
    /// Its name.
    pub name: String,
    /// Its position in the table.
    #[serde(skip)]
    pub column: usize,
    /// Its features, as positions in `Diagnosis::importance`.
    #[serde(skip)]
    pub features: Vec<usize>,
    /// Its share of the separation, over all discriminants. The shares of all columns sum to 1.
    pub share: f64,
    /// The length of its features' weights, signed like the largest.
    pub weight: f64,
    /// The share of the separation lost without the whole column. Comes with the findings.
    pub drop_loss: Option<f64>,
    /// Dropping it costs next to nothing.
    pub dispensable: bool,
    /// The words, levels or cycles that do its work.
    pub breakdowns: Vec<Breakdown>,
}

/// A feature that is (nearly) a combination of others.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Relation {
    /// In the columns' own units: `total ≈ a + 2·b`.
    pub formula: String,
    /// The column on the left first.
    pub columns: Vec<String>,
    /// The share of the left side's variance that the right side explains.
    pub r_squared: f64,
}

/// One way to mend a matrix, scored out of fold at the midpoint threshold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ConditioningRemedy {
    /// `ridge, λ = 0.01`, `pseudo-inverse`, `PCA, 7 components`.
    pub name: String,
    /// Out of fold.
    pub auc: f64,
    /// Out of fold.
    pub balanced_accuracy: f64,
    /// The change of setting that applies it.
    pub remedy: Remedy,
}

/// How few columns would do.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Selection {
    /// Selection is redone inside each fold. Adopt a point with `Select::Count(columns)`.
    pub curve: Vec<SelectionPoint>,
    /// The held-out AUC of all columns.
    pub all_columns_auc: f64,
    /// How many columns there are to choose from.
    pub all_columns: usize,
    /// The fewest columns that come within 0.01 AUC and two points of balanced accuracy of them all.
    pub enough: Option<usize>,
    /// In the order that selection on all rows takes them.
    pub order: Vec<SelectedColumn>,
    /// How many folds made a selection of their own.
    pub folds: usize,
}

/// The out-of-fold figures with some number of columns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SelectionPoint {
    /// How many columns were taken.
    pub columns: usize,
    /// The mean over folds and pairs of classes.
    pub auc: f64,
    /// At the midpoint threshold.
    pub balanced_accuracy: f64,
}

/// One step of forward selection.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SelectedColumn {
    /// The column's name.
    pub name: String,
    /// With it and those before it.
    pub wilks_lambda: f64,
    /// For each point of the curve, how many folds had chosen it.
    pub chosen: Vec<usize>,
}

/// Which classes separate from which.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassView {
    /// Each discriminant's share of the separation.
    pub shares: Vec<f64>,
    /// Worst first. Empty when nothing was held out, like `against_rest`.
    pub pairs: Vec<ClassPair>,
    /// In the order of the classes.
    pub against_rest: Vec<AgainstRest>,
    /// The rows on the first two discriminants.
    #[serde(skip)]
    pub discriminants: ScatterPoints,
    /// The rows on the first two principal components, which no label shapes.
    #[serde(skip)]
    pub components: ScatterPoints,
}

/// How well two classes are told apart on held-out rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClassPair {
    /// Positions in `Data::classes`.
    pub classes: [usize; 2],
    /// The mean over the folds that hold both.
    pub auc: f64,
    /// The mean share of each that is taken for the other.
    pub confused: f64,
}

/// How well one class is told from all others on held-out rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AgainstRest {
    /// Of its lead over the best other class.
    pub auc: Option<f64>,
    /// The share of its rows that were found.
    pub recall: f64,
    /// The share of the rows taken for it that are of it.
    pub precision: f64,
}

/// Rows placed on two axes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScatterPoints {
    /// The names of the horizontal and the vertical axis.
    pub axes: [String; 2],
    /// By class; a few thousand in all at most.
    pub points: Vec<Vec<[f64; 2]>>,
    /// Each class's mean.
    pub centroids: Vec<[f64; 2]>,
    /// Each row is placed by a fit that never saw it.
    pub held_out: bool,
}

/// Rows to look at.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RowView {
    /// The farthest rows beyond `outlier_limit`, farthest first.
    pub outliers: Vec<OddRow>,
    /// How many rows lie beyond the limit, listed or not.
    pub outlier_count: usize,
    /// The distance that no row of Gaussian classes would reach.
    pub outlier_limit: f64,
    /// The rows most confidently misclassified out of fold, surest first.
    pub misclassified: Vec<OddRow>,
    /// How many held-out rows are misclassified, listed or not.
    pub misclassified_count: usize,
}

/// An outlier or a misclassified row.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OddRow {
    /// From 0 among the table's data rows, as in `Spec::set_aside`; `None` in a test file.
    #[serde(skip)]
    pub row: Option<usize>,
    /// Its line in the file, from 1.
    pub line: usize,
    /// Its file, when there are several.
    pub file: Option<String>,
    /// Its class, as a position in `Data::classes`.
    pub class: usize,
    /// The class that it was taken for, if it was held out.
    pub predicted: Option<usize>,
    /// The out-of-fold probability of its own class, if it was held out.
    pub p_label: Option<f64>,
    /// An outlier's robust distance from its class; a misclassified row's distance past the boundary, where
    /// class means lie 1 from it.
    pub distance: f64,
    /// The cells that put it there, strongest first.
    pub causes: Vec<Cause>,
}

/// A cell that makes a row odd.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Cause {
    /// Its column's name.
    pub column: String,
    /// The cell as text.
    pub value: String,
}

/// The held-out figures, split by a column.
#[derive(Debug, Clone, PartialEq)]
pub struct Segments {
    /// The column's name.
    pub column: String,
    /// One for each level or range that has rows.
    pub segments: Vec<Segment>,
}

/// The held-out rows of one level or range.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Segment {
    /// The level, or the range as `1 to 4`.
    pub name: String,
    /// How many there are.
    pub rows: usize,
    /// Rows by class.
    pub counts: Vec<usize>,
    /// `None` unless two classes have rows here.
    pub auc: Option<f64>,
    /// `None` for a class without rows here.
    pub recall: Vec<Option<f64>>,
}

/// The test with shuffled labels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Permutation {
    /// How many shuffles were made.
    pub permutations: usize,
    /// The out-of-fold AUC of the true labels, by the fit that the shuffled ones get.
    pub auc: f64,
    /// The AUC that 95% of the shuffles stay under.
    pub chance_auc: f64,
    /// (1 + shuffles that did as well) / (1 + shuffles).
    pub p_value: f64,
}

/// One column's values by class.
#[derive(Debug, Clone, PartialEq)]
pub enum ColumnView {
    /// The values of each class.
    Numbers(Vec<Distribution>),
    /// The most common levels, each with its rows by class.
    Levels(Vec<(String, Vec<usize>)>),
}

/// A row as it was scored by a fit that never saw it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredRow<'a> {
    /// Its line in the file, from 1.
    pub line: usize,
    /// Its file, when there are several.
    pub file: Option<&'a str>,
    /// From 0 among the table's data rows; `None` in a test file.
    pub row: Option<usize>,
    /// From 0 among the data rows of its own table, which may be the test file.
    pub own_row: usize,
    /// The fold that it was held out in, from 0.
    pub fold: usize,
    /// Its class, as a position in `Data::classes`.
    pub class: usize,
    /// The class that it was taken for.
    pub predicted: usize,
    /// For two classes the score; for more, the true class's lead over the best other.
    pub score: f64,
}

/// A held-out row, with how likely its label is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DoubtfulRow {
    /// What [`Fitted::locate`](super::Fitted::locate) takes.
    pub index: usize,
    /// Its class, as a position in `Data::classes`.
    pub class: usize,
    /// The class that it was taken for.
    pub predicted: usize,
    /// The out-of-fold probability of its own class.
    pub p_label: f64,
}

/// A feature that sets one class apart from the rest by itself, on the training rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Marker {
    /// The name of its column.
    pub column: String,
    /// Its own name, which for a number is the column's.
    pub feature: String,
    /// A position in `Data::classes`.
    pub class: usize,
    /// The class's mean less that of the rest, in standard deviations within classes.
    pub effect: f64,
    /// The chance that a row of the class has a higher value than another row.
    pub auc: f64,
    /// Of Mann and Whitney's test, two-sided.
    pub p_value: f64,
    /// The false discovery rate at which it would be accepted, by Benjamini and Hochberg's method.
    pub q_value: f64,
    /// The share of random halves of the rows in which it would be listed too, with a t-score above 2.
    pub stability: f64,
}

/// The held-out figures of one vector column by itself.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VectorAlone {
    /// The column's name.
    pub name: String,
    /// On the same folds as the others.
    pub auc: f64,
    /// On the same folds as the others.
    pub balanced_accuracy: f64,
    /// Its balanced accuracy less that of the best, so 0 or below.
    pub difference: f64,
    /// The standard error of that difference, from the rows on which the two disagree.
    pub difference_error: f64,
}

/// How far the held-out figures move when the rows are dealt into other folds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Repeats {
    /// How many splits were tried, the one in use among them.
    pub splits: usize,
    /// The lowest and the highest.
    pub auc: [f64; 2],
    /// The lowest and the highest.
    pub balanced_accuracy: [f64; 2],
}

/// The mean cost of a held-out row under a cost metric, beside that of using no model.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Costs {
    /// At the chosen threshold.
    pub model: f64,
    /// If every row were called positive.
    pub flag_all: f64,
    /// If no row were.
    pub flag_none: f64,
}
