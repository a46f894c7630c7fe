//! What a diagnosis holds: plain figures, for the screens and the reports to show.

use std::sync::Arc;

use serde::Serialize;

use super::Fitted;
use super::explored::{
    ClassView, ColumnImportance, ConditioningRemedy, Permutation, Relation, RowView, Segments, Selection,
};
use super::findings::{Caveat, Finding, Severity};
use crate::dataset::ColumnState;
pub use crate::fisher::RuleOutcome;
use crate::metrics::{Confusion, Distribution, HeldOut, Ranking};
use crate::probes::{BiggerModel, Comparison};
use crate::spec::Spec;

/// The first answer fills the fields down to `sweep`; each later [`Stage`] fills in more.
#[derive(Debug, Clone)]
pub struct Diagnosis {
    /// What was asked for, with the label filled in.
    pub spec: Spec,
    pub data: Data,
    pub verdict: Verdict,
    pub fit: Fit,
    /// `None` when nothing was held out.
    pub held_out: Option<HeldOut>,
    /// One entry per feature, largest weight first.
    pub importance: Vec<Importance>,
    pub conditioning: Conditioning,
    /// With three or more classes it comes with [`Stage::Classes`].
    pub projection: Option<Arc<Projection>>,
    /// For two classes.
    pub thresholds: Option<Arc<Thresholds>>,
    /// The grid and any λ that was asked for, ascending.
    pub sweep: Vec<SweepRow>,

    /// One entry per column in the fit, with its features; largest weight first.
    pub column_importance: Vec<ColumnImportance>,
    /// Ranked, warnings first.
    pub findings: Vec<Finding>,
    pub classes: Option<Arc<ClassView>>,
    pub rows: Option<Arc<RowView>>,
    pub selection: Option<Selection>,
    /// With `Spec::by`.
    pub segments: Option<Segments>,
    /// With `Spec::permutations`.
    pub permutation: Option<Permutation>,
    pub comparison: Option<Comparison>,
    /// The stages still to come; empty when the diagnosis is whole.
    pub pending: Vec<Stage>,
    /// The fit behind the figures: for a saved model, per-row scores and a column's values.
    pub fitted: Arc<Fitted>,
    /// What the findings want said in the verdict itself.
    pub(crate) caveats: Vec<Caveat>,
}

impl Diagnosis {
    pub fn warnings(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning).count()
    }
}

/// The work after the first answer, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Each column alone, the loss from dropping it, and the findings.
    Findings,
    Classes,
    Segments,
    Rows,
    Selection,
    /// Ridge, pseudo-inverse and PCA side by side.
    Remedies,
    Permutation,
    Models,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Data {
    /// The table's name.
    pub table: String,
    pub rows_read: usize,
    /// Test rows included.
    pub rows_used: usize,
    pub test_rows: usize,
    /// Rows that `Spec::set_aside` left out.
    pub rows_set_aside: usize,
    pub label: String,
    pub label_guessed: bool,
    /// With two classes, the second is positive.
    pub classes: Vec<ClassCount>,
    /// In the order of the fit's directions and rule.
    pub features: Vec<String>,
    pub excluded: Vec<Excluded>,
    /// How rows were held out, as a phrase: `5 stratified folds, nested`.
    pub validation: String,
    /// Rows in the seeded sample behind rank statistics, scatters and outliers; `None` if they use every row.
    pub sample_rows: Option<usize>,
    /// Every column of the table, in order.
    #[serde(skip)]
    pub columns: Arc<[ColumnState]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ClassCount {
    pub name: String,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Excluded {
    pub column: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Separability {
    Unknown,
    None,
    Weak,
    Partial,
    Good,
    Clean,
}

impl Separability {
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

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Verdict {
    /// With `None`, the weights are noise and should be marked so.
    pub separability: Separability,
    pub bigger_model: Option<BiggerModel>,
    /// A few plain sentences, which name whatever would make the word mislead.
    pub summary: String,
    /// The gravest such caveat in a few words, for a header: `leak? Today`.
    pub caveat: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fit {
    pub lambda: f64,
    /// For two classes.
    pub threshold: Option<f64>,
    /// The first is Fisher's J(w): between-class over within-class scatter along w.
    pub eigenvalues: Vec<f64>,
    pub wilks_lambda: f64,
    pub training_confusion: Confusion,
    /// Unit rows, on z-scores.
    pub directions: Vec<Vec<f64>>,
    /// Unit rows, on the original units.
    pub raw_directions: Vec<Vec<f64>>,
    pub rule: Option<Rule>,
}

/// Positive when weights · x + intercept > 0, in original units.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rule {
    pub weights: Vec<f64>,
    pub intercept: f64,
    /// What each weight multiplies: `age`, `ln(TSH)`, `[sex=male]`.
    pub terms: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Importance {
    pub feature: String,
    /// The table's column.
    #[serde(skip)]
    pub column: usize,
    /// Its place in `Data::features`.
    #[serde(skip)]
    pub position: usize,
    /// Its component of the unit w; with many classes, of the first discriminant.
    pub weight: f64,
    /// Its correlation with the score.
    pub structure: f64,
    /// This and `drop_loss` come with [`Stage::Findings`].
    pub alone_auc: Option<f64>,
    pub drop_loss: Option<f64>,
    /// Variance inflation within classes; infinite in an exact dependency, `None` on a wide table.
    pub inflation: Option<f64>,
    /// Its lowest and highest weight across the folds.
    pub fold_range: Option<[f64; 2]>,
    pub flips_across_folds: bool,
    pub flips_across_lambda: bool,
    /// Its weight at each λ of the sweep.
    #[serde(skip)]
    pub path: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Conditioning {
    /// At λ = 0; infinite when singular.
    pub condition_number: f64,
    /// At the λ in use.
    pub condition_in_use: f64,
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
    /// Empty when nothing was held out.
    pub out_of_fold: Vec<Distribution>,
    pub training: Vec<Distribution>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Thresholds {
    /// The scores that the threshold was chosen on, for confusion counts and curves at any cut: out of fold
    /// at the λ in use, or the training scores when nothing was held out.
    pub ranking: Ranking,
    pub training: Ranking,
    /// Search, midpoint and Bayes; empty when nothing was held out.
    pub rules: Vec<RuleOutcome>,
    /// The metric by λ and threshold; `None` when nothing was held out.
    pub heat_map: Option<MetricGrid>,
}

/// Out of fold but not nested, so the best cell is optimistic.
#[derive(Debug, Clone, PartialEq)]
pub struct MetricGrid {
    /// Evenly spaced, ascending.
    pub thresholds: Vec<f64>,
    /// A row for each row of the sweep.
    pub values: Vec<Vec<f64>>,
    /// Row and column.
    pub best: (usize, usize),
    /// Values between this and the best are within noise of it.
    pub near_best: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SweepRow {
    pub lambda: f64,
    /// (n − K)λ, as textbooks add it to Sw.
    pub textbook_lambda: f64,
    pub condition_number: f64,
    /// Out of fold, like the next three; all `None` when nothing was held out.
    pub separation: Option<f64>,
    pub auc: Option<f64>,
    pub threshold: Option<f64>,
    pub metric: Option<f64>,
    pub training_separation: f64,
    /// Comes with [`Stage::Findings`].
    pub training_metric: Option<f64>,
    /// It is among the values that λ was chosen from. Reports list only these.
    #[serde(skip)]
    pub candidate: bool,
}

/// Weights and a sweep from the moments alone, before any row is scored.
#[derive(Debug, Clone, PartialEq)]
pub struct Preview {
    pub lambda: f64,
    /// With no later stage's figures.
    pub importance: Vec<Importance>,
    /// Without `auc`, `threshold` and `metric`.
    pub sweep: Vec<SweepRow>,
}
