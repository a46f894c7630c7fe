//! What the probes found.

use std::sync::Arc;

use serde::Serialize;

use crate::metrics::Distribution;

/// The ladder, simplest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProbeKind {
    /// The baseline, on the probes' rows.
    Fisher,
    SingleColumn,
    RankFisher,
    Logistic,
    OneAgainstRest,
    OneAgainstOne,
    Qda,
    QuadraticTerms,
    KernelFisher,
    Trees,
}

impl ProbeKind {
    /// The name to use in a sentence or a table.
    pub fn title(self) -> &'static str {
        match self {
            Self::Fisher => "Fisher",
            Self::SingleColumn => "best single column",
            Self::RankFisher => "Fisher on ranks",
            Self::Logistic => "logistic regression",
            Self::OneAgainstRest => "one-against-the-rest",
            Self::OneAgainstOne => "one-against-one",
            Self::Qda => "regularised QDA",
            Self::QuadraticTerms => "degree-2 Fisher",
            Self::KernelFisher => "kernel Fisher",
            Self::Trees => "an ensemble of trees",
        }
    }

    /// What a win means.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Fisher => "the straight line to beat",
            Self::SingleColumn => "a one-line rule is enough",
            Self::RankFisher => "transform, and stay linear",
            Self::Logistic => "still a line, but the classes are not Gaussian",
            Self::OneAgainstRest | Self::OneAgainstOne => "one shared covariance does not suit all classes",
            Self::Qda => "the classes differ in spread",
            Self::QuadraticTerms => "columns interact",
            Self::KernelFisher => "the boundary is a smooth curve",
            Self::Trees => "the boundary is made of steps and rules",
        }
    }

    /// Its boundary is not a line in the columns, however they are rescaled.
    pub fn is_curved(self) -> bool {
        self >= Self::Qda
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BiggerModel {
    Likely,
    Unlikely,
    Unclear,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Comparison {
    /// Rows that the probes saw.
    pub rows: usize,
    /// Those rows are a seeded, stratified sample.
    pub sampled: bool,
    /// In ladder order, Fisher first.
    pub probes: Vec<Probe>,
    /// `None` until every probe has finished, and for good if no row can be held out.
    pub forecast: Option<Forecast>,
    pub learning_curve: Option<LearningCurve>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Probe {
    pub kind: ProbeKind,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Waiting,
    /// It could not run, for this reason.
    Skipped(String),
    Done(Arc<ProbeFigures>),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ProbeFigures {
    pub auc: f64,
    pub balanced_accuracy: f64,
    /// 95%, of the balanced accuracy.
    pub interval: [f64; 2],
    /// For two classes.
    pub average_precision: Option<f64>,
    /// Balanced accuracy less Fisher's.
    pub gain: f64,
    /// The standard error of the paired gain, widened by √2.
    pub gain_error: f64,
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

/// A difference between two models on the same rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Gain {
    pub size: f64,
    /// The standard error, widened by √2.
    pub error: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Forecast {
    pub answer: BiggerModel,
    /// The simplest probe that gets the gain, when the answer is `Likely`; the best one when `Unclear`.
    pub winner: Option<ProbeKind>,
    /// The gain is in average precision, on a rare positive class, and not in balanced accuracy.
    pub by_precision: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LearningCurve {
    /// Fisher's held-out figures as its training rows grow.
    pub points: Vec<LearningPoint>,
    pub more_rows_help: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct LearningPoint {
    pub rows: usize,
    pub training: f64,
    pub balanced_accuracy: f64,
    pub auc: f64,
}
