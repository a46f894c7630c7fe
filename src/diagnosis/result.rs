//! What a diagnosis holds: plain figures, for the screens and the reports to show.

use std::sync::Arc;

use serde::Serialize;

use super::explored::{
    ClassView, ColumnImportance, ConditioningRemedy, Costs, Marker, Permutation, Relation, Repeats, RowView,
    Segments, Selection, VectorAlone,
};
use super::findings::{Caveat, Code, Finding, Severity};
use super::fitted::Fitted;
use crate::dataset::ColumnState;
pub use crate::fisher::RuleOutcome;
pub use crate::metrics::{CalibrationBin, Tenth};
use crate::metrics::{Confusion, Distribution, HeldOut, Ranking};
use crate::probes::{BiggerModel, Comparison};
use crate::spec::Spec;

/// All that is known of one [`Spec`] on one table.
///
/// The first answer fills the fields down to `sweep`; each later [`Stage`] fills in more.
#[derive(Debug, Clone)]
pub struct Diagnosis {
    /// What was asked for, with the label filled in.
    pub spec: Spec,
    /// The rows, classes and features that were used.
    pub data: Data,
    /// Whether the classes separate.
    pub verdict: Verdict,
    /// The final fit, on all training rows.
    pub fit: Fit,
    /// `None` when nothing was held out.
    pub held_out: Option<HeldOut>,
    /// One entry per feature, largest weight first.
    pub importance: Vec<Importance>,
    /// How sound the covariance matrix is.
    pub conditioning: Conditioning,
    /// With three or more classes it comes with [`Stage::Classes`].
    pub projection: Option<Arc<Projection>>,
    /// For two classes.
    pub thresholds: Option<Arc<Thresholds>>,
    /// For two classes, the held-out rows in tenths, the highest scores first.
    pub lift: Vec<Tenth>,
    /// With a cost metric.
    pub costs: Option<Costs>,
    /// The grid and any λ that was asked for, ascending.
    pub sweep: Vec<SweepRow>,

    /// One entry per column in the fit, with its features; largest share first.
    pub column_importance: Vec<ColumnImportance>,
    /// Ranked, warnings first.
    pub findings: Vec<Finding>,
    /// The traps that were looked for and not found. Comes with [`Stage::Findings`].
    pub sound: Vec<Code>,
    /// Comes with [`Stage::Classes`].
    pub classes: Option<Arc<ClassView>>,
    /// How the held-out probabilities bear out, lowest first. Comes with [`Stage::Classes`].
    pub calibration: Vec<CalibrationBin>,
    /// The classes take turns, the strongest first. Comes with [`Stage::Classes`].
    pub markers: Vec<Marker>,
    /// With several vector columns, each alone, the best first. Comes with [`Stage::Selection`].
    pub vectors: Vec<VectorAlone>,
    /// For a few hundred rows or fewer. Comes with [`Stage::Models`].
    pub repeats: Option<Repeats>,
    /// Comes with [`Stage::Rows`].
    pub rows: Option<Arc<RowView>>,
    /// Comes with [`Stage::Selection`], if there are several columns.
    pub selection: Option<Selection>,
    /// With `Spec::by`.
    pub segments: Option<Segments>,
    /// With `Spec::permutations`.
    pub permutation: Option<Permutation>,
    /// The other models. Comes with [`Stage::Models`].
    pub comparison: Option<Comparison>,
    /// The stages still to come; empty when the diagnosis is whole.
    pub pending: Vec<Stage>,
    /// The fit behind the figures: for a saved model, per-row scores and a column's values.
    pub fitted: Arc<Fitted>,
    /// What the findings want said in the verdict itself.
    pub(crate) caveats: Vec<Caveat>,
}

impl Diagnosis {
    /// How many of the findings are warnings.
    pub fn warnings(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning).count()
    }
}

/// The work after the first answer, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Each column alone, the loss from dropping it, and the findings.
    Findings,
    /// The scatters, and each pair of classes.
    Classes,
    /// The held-out figures by the levels of a column.
    Segments,
    /// Outliers and misclassified rows.
    Rows,
    /// The held-out figures by the number of columns.
    Selection,
    /// Ridge, pseudo-inverse and PCA side by side.
    Remedies,
    /// The test with shuffled labels.
    Permutation,
    /// The other models, and whether a bigger one would help.
    Models,
}

impl Stage {
    pub(super) const ALL: [Self; 8] = [
        Self::Findings,
        Self::Classes,
        Self::Segments,
        Self::Rows,
        Self::Selection,
        Self::Remedies,
        Self::Permutation,
        Self::Models,
    ];
}

/// The rows, classes and features behind the figures.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Data {
    /// The table's name.
    pub table: String,
    /// Those of a test file included.
    pub rows_read: usize,
    /// The rows that have a class and meet the conditions, test rows included.
    pub rows_used: usize,
    /// The rows of the test set; 0 without one.
    pub test_rows: usize,
    /// Rows that `Spec::set_aside` left out.
    pub rows_set_aside: usize,
    /// The column that holds the classes.
    pub label: String,
    /// The spec named no label.
    pub label_guessed: bool,
    /// With two classes, the second is positive.
    pub classes: Vec<ClassCount>,
    /// In the order of the fit's directions and rule.
    pub features: Vec<String>,
    /// The columns that are neither the label nor in the fit.
    pub excluded: Vec<Excluded>,
    /// How rows were held out, as a phrase: `5 stratified folds, nested`.
    pub validation: String,
    /// Rows in the seeded sample behind rank statistics, scatters and outliers; `None` if they use every row.
    pub sample_rows: Option<usize>,
    /// Every column of the table, in order.
    #[serde(skip)]
    pub columns: Arc<[ColumnState]>,
}

/// A class and its size.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ClassCount {
    /// As the table spells it.
    pub name: String,
    /// Its rows in use.
    pub count: usize,
}

/// A column that gave no feature.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Excluded {
    /// Its name.
    pub column: String,
    /// Why, in a few words.
    pub reason: String,
}

/// How well the classes separate on held-out rows, in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Separability {
    /// There are too few rows to tell.
    Unknown,
    /// No better than chance.
    None,
    /// Better than chance, but little.
    Weak,
    /// Many rows are told apart, and many are not.
    Partial,
    /// Most rows are told apart.
    Good,
    /// Nearly every row is told apart.
    Clean,
}

impl Separability {
    /// The word itself, in lower case.
    pub fn word(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::None => "none",
            Self::Weak => "weak",
            Self::Partial => "partial",
            Self::Good => "good",
            Self::Clean => "clean",
        }
    }
}

/// The answer in brief.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Verdict {
    /// With `None`, the weights are noise and should be marked so.
    pub separability: Separability,
    /// Whether a bigger model would help. Comes with [`Stage::Models`].
    pub bigger_model: Option<BiggerModel>,
}

/// Fisher's discriminant on all training rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fit {
    /// What is added to the diagonal of Σ.
    pub lambda: f64,
    /// For two classes, the score above which a row is positive.
    pub threshold: Option<f64>,
    /// The first is Fisher's J(w): between-class over within-class scatter along w.
    pub eigenvalues: Vec<f64>,
    /// ∏ 1 / (1 + eigenvalue): near 0 when the classes separate.
    pub wilks_lambda: f64,
    /// On the rows that it was fitted to, so it flatters the fit. With learned scores it is cross-fitted at
    /// first, and becomes the saved model's with [`Stage::Rows`].
    pub training_confusion: Confusion,
    /// Unit rows, on z-scores.
    pub directions: Vec<Vec<f64>>,
    /// Unit rows, on the original units.
    pub raw_directions: Vec<Vec<f64>>,
    /// For two classes.
    pub rule: Option<Rule>,
}

/// Positive when weights · x + intercept > 0, in original units.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rule {
    /// One for each term.
    pub weights: Vec<f64>,
    /// With the threshold taken off.
    pub intercept: f64,
    /// What each weight multiplies: `age`, `ln(TSH)`, `[sex=male]`.
    pub terms: Vec<String>,
}

/// What one feature does in the fit.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Importance {
    /// Its name.
    pub feature: String,
    /// The table's column.
    #[serde(skip)]
    pub column: usize,
    /// Its place in `Data::features`.
    #[serde(skip)]
    pub position: usize,
    /// Its component of the unit w; with many classes, of the first discriminant.
    pub weight: f64,
    /// Its share of the separation, over all discriminants.
    pub share: f64,
    /// Its correlation with the score.
    pub structure: f64,
    /// Its AUC by itself. Comes with [`Stage::Findings`].
    pub alone_auc: Option<f64>,
    /// The share of the separation lost without it. Comes with [`Stage::Findings`].
    pub drop_loss: Option<f64>,
    /// Variance inflation within classes; infinite in an exact dependency, `None` on a wide table.
    pub inflation: Option<f64>,
    /// Its lowest and highest weight across the folds.
    pub fold_range: Option<[f64; 2]>,
    /// Its weight has both signs among the folds.
    pub flips_across_folds: bool,
    /// Its weight has both signs among the sound values of λ.
    pub flips_across_lambda: bool,
    /// Its weight at each λ of the sweep.
    #[serde(skip)]
    pub path: Vec<f32>,
}

/// How near Σ, the covariance within classes, is to being singular.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Conditioning {
    /// At λ = 0; infinite when singular.
    pub condition_number: f64,
    /// At the λ in use.
    pub condition_in_use: f64,
    /// How many eigenvalues of Σ are above 0.
    pub rank: usize,
    /// The side of Σ: features, or principal components.
    pub size: usize,
    /// The eigenvalues of Σ that are above 0, descending.
    pub spectrum: Vec<f64>,
    /// Σ e / (e + λ): how many directions the λ in use leaves to the data.
    pub effective_rank: f64,
    /// Comes with [`Stage::Findings`].
    pub relations: Vec<Relation>,
    /// Comes with [`Stage::Remedies`]; empty for a sound matrix of many features.
    pub remedies: Vec<ConditioningRemedy>,
}

/// Scores by true class: on w for two classes, on the first discriminant for more.
#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    /// Of the held-out rows, which with a test set are its rows. Empty when nothing was held out.
    pub out_of_fold: Vec<Distribution>,
    /// Of the final fit on its own rows.
    pub training: Vec<Distribution>,
}

/// What any threshold would give, for two classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Thresholds {
    /// The scores that the threshold was chosen on, for confusion counts and curves at any cut: out of fold
    /// at the λ in use, or the training scores when nothing was held out.
    pub ranking: Ranking,
    /// The final fit's scores on its own rows.
    pub training: Ranking,
    /// Search, midpoint and Bayes; empty when nothing was held out.
    pub rules: Vec<RuleOutcome>,
    /// The metric by λ and threshold; `None` when nothing was held out.
    pub heat_map: Option<MetricGrid>,
}

/// The metric at each λ and threshold. It is out of fold but not nested, so the best cell is optimistic.
#[derive(Debug, Clone, PartialEq)]
pub struct MetricGrid {
    /// Evenly spaced, ascending.
    pub thresholds: Vec<f64>,
    /// A row for each row of the sweep.
    pub values: Vec<Vec<f64>>,
    /// The row and the column of the best value.
    pub best: (usize, usize),
    /// Values between this and the best are within noise of it.
    pub near_best: f64,
}

/// The figures at one λ.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SweepRow {
    /// What is added to the diagonal of Σ.
    pub lambda: f64,
    /// (n − K)λ, as textbooks add it to Sw.
    pub textbook_lambda: f64,
    /// Of Σ + λI.
    pub condition_number: f64,
    /// d′ out of fold. Like the next three, it is `None` when nothing was held out.
    pub separation: Option<f64>,
    /// Out of fold.
    pub auc: Option<f64>,
    /// For two classes, the best one on the out-of-fold scores.
    pub threshold: Option<f64>,
    /// Out of fold, at that threshold.
    pub metric: Option<f64>,
    /// d′ on the training rows.
    pub training_separation: f64,
    /// The metric on the training rows. Comes with [`Stage::Findings`].
    pub training_metric: Option<f64>,
    /// It is among the values that λ was chosen from. Reports list only these.
    #[serde(skip)]
    pub candidate: bool,
}

/// Weights and a sweep from the moments alone, before any row is scored.
#[derive(Debug, Clone, PartialEq)]
pub struct Preview {
    /// The final fit's λ.
    pub lambda: f64,
    /// With no later stage's figures.
    pub importance: Vec<Importance>,
    /// With no later stage's figures; largest share first.
    pub columns: Vec<ColumnImportance>,
    /// Without `auc`, `threshold` and `metric`.
    pub sweep: Vec<SweepRow>,
}
