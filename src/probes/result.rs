//! What the probes found.

use std::sync::Arc;

use serde::Serialize;

use super::skip::SkipReason;
use crate::metrics::Distribution;

/// The classifiers that are compared, simplest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProbeKind {
    /// The baseline, on the probes' rows.
    Fisher,
    /// A rule on the levels or intervals of one column.
    SingleColumn,
    /// Fisher's discriminant on the features that automatic selection keeps.
    SelectedFisher,
    /// Fisher's discriminant on the ranks of each feature.
    RankFisher,
    /// Multinomial logistic regression with a ridge.
    Logistic,
    /// A discriminant for each class against all the others.
    OneAgainstRest,
    /// A discriminant for each pair of classes.
    OneAgainstOne,
    /// Regularised quadratic discriminant analysis.
    Qda,
    /// Fisher's discriminant with added squares and products.
    QuadraticTerms,
    /// Fisher's discriminant under a radial kernel.
    KernelFisher,
    /// A vote among the most similar training rows.
    Neighbours,
    /// Boosted trees or a random forest.
    Trees,
}

impl ProbeKind {
    /// The name to use in a sentence or a table.
    pub fn title(self) -> &'static str {
        match self {
            Self::Fisher => "Fisher",
            Self::SingleColumn => "best single column",
            Self::RankFisher => "Fisher on ranks",
            Self::SelectedFisher => "Fisher on selected features",
            Self::Logistic => "logistic regression",
            Self::OneAgainstRest => "one-against-the-rest",
            Self::OneAgainstOne => "one-against-one",
            Self::Qda => "regularised QDA",
            Self::QuadraticTerms => "degree-2 Fisher",
            Self::KernelFisher => "kernel Fisher",
            Self::Neighbours => "a vote of nearest neighbours",
            Self::Trees => "an ensemble of trees",
        }
    }

    /// What a win means.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Fisher => "the straight line to beat",
            Self::SingleColumn => "a one-line rule is enough",
            Self::RankFisher => "transform, and stay linear",
            Self::SelectedFisher => "a line on fewer features is better",
            Self::Logistic => "still a line, but the classes are not Gaussian",
            Self::OneAgainstRest | Self::OneAgainstOne => "one shared covariance does not suit all classes",
            Self::Qda => "the classes differ in spread",
            Self::QuadraticTerms => "columns interact",
            Self::KernelFisher => "the boundary is a smooth curve",
            Self::Neighbours => "each class is made of several clusters",
            Self::Trees => "the boundary is made of steps and rules",
        }
    }

    /// Its boundary is not a line in the columns, however they are rescaled.
    pub fn is_curved(self) -> bool {
        self >= Self::Qda
    }
}

/// Whether a bigger model would help.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BiggerModel {
    /// A probe clearly beats Fisher.
    Likely,
    /// No probe gains enough to matter.
    Unlikely,
    /// A probe gains, but too little or too unsurely to say.
    Unclear,
}

/// Fisher's discriminant beside other classifiers, on the same rows and folds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Comparison {
    /// Rows that the probes saw.
    pub rows: usize,
    /// Those rows are a seeded, stratified sample.
    pub sampled: bool,
    /// The test rows among them, if one split stood in for all the folds to save time.
    pub single_split_rows: Option<usize>,
    /// In ladder order, Fisher first.
    pub probes: Vec<Probe>,
    /// `None` until every probe has finished, and for good if no row can be held out.
    pub forecast: Option<Forecast>,
    /// Present whenever the forecast is.
    pub learning_curve: Option<LearningCurve>,
}

impl Comparison {
    /// The figures of a probe, if it has finished.
    pub fn figures(&self, kind: ProbeKind) -> Option<&ProbeFigures> {
        match &self.probes.iter().find(|probe| probe.kind == kind)?.outcome {
            Outcome::Done(figures) => Some(figures),
            _ => None,
        }
    }
}

/// One classifier of a [`Comparison`].
#[derive(Debug, Clone, PartialEq)]
pub struct Probe {
    /// Which classifier it is.
    pub kind: ProbeKind,
    /// What came of it.
    pub outcome: Outcome,
}

/// How far a probe has got.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It has not finished yet.
    Waiting,
    /// It could not run, for this reason.
    Skipped(SkipReason),
    /// It has finished.
    Done(Arc<ProbeFigures>),
}

/// A probe's held-out figures.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ProbeFigures {
    /// The mean over folds and pairs of classes.
    pub auc: f64,
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    /// 95%, of the balanced accuracy.
    pub interval: [f64; 2],
    /// For two classes.
    pub average_precision: Option<f64>,
    /// Balanced accuracy less Fisher's.
    pub gain: f64,
    /// The standard error of the paired gain, widened by √2.
    pub gain_error: f64,
    /// AUC less Fisher's, with DeLong's paired error.
    pub auc_gain: Gain,
    /// Average precision less Fisher's, when the positive class is rare.
    pub precision_gain: Option<Gain>,
    /// The interval of its AUC lies above 0.5.
    pub beats_chance: bool,
    /// The column chosen, the strongest interaction, the settings; may be empty.
    pub detail: String,
    /// Held-out scores by true class. With many classes: the true class's lead over the best other.
    #[serde(skip)]
    pub scores: Vec<Distribution>,
}

impl ProbeFigures {
    /// The gain over Fisher by one measure. There is none in average precision unless the positive class is rare.
    pub fn gain_in(&self, measure: GainMeasure) -> Option<Gain> {
        match measure {
            GainMeasure::BalancedAccuracy => Some(Gain { size: self.gain, error: self.gain_error }),
            GainMeasure::Auc => Some(self.auc_gain),
            GainMeasure::AveragePrecision => self.precision_gain,
        }
    }
}

/// A figure by which a probe can beat Fisher.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GainMeasure {
    /// The mean of the classes' recalls.
    BalancedAccuracy,
    /// The area under the ROC curve.
    Auc,
    /// It counts only when the positive class is rare.
    AveragePrecision,
}

/// A difference between two models on the same rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gain {
    /// The probe's figure less Fisher's.
    pub size: f64,
    /// The standard error, widened by √2.
    pub error: f64,
}

/// What the probes' gains amount to.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Forecast {
    /// Whether a bigger model would help.
    pub answer: BiggerModel,
    /// The simplest probe that gets the gain, when the answer is `Likely`; when `Unclear`, the best
    /// one if it beats chance.
    pub winner: Option<ProbeKind>,
    /// The figure by which the winner gains.
    pub measure: GainMeasure,
    /// Whether that is average precision.
    pub by_precision: bool,
}

/// Whether more rows would help Fisher's discriminant.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LearningCurve {
    /// Fisher's held-out figures as its training rows grow.
    pub points: Vec<LearningPoint>,
    /// The curve was still rising at its last point.
    pub more_rows_help: bool,
}

/// Fisher's figures at one size of training set.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct LearningPoint {
    /// The mean size of a training set.
    pub rows: usize,
    /// Balanced accuracy on the training rows.
    pub training: f64,
    /// On the held-out rows.
    pub balanced_accuracy: f64,
    /// On the held-out rows.
    pub auc: f64,
}
