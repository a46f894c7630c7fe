//! Fisher's discriminant on faer: moments, solves, the λ sweep, nested scoring, importance and conditioning.
//!
//! [`FoldMoments`] reads the rows once. [`NestedFits`] turns those into every fit and chooses λ without touching
//! a row. [`NestedScores`] reads the rows once more, for the figures that depend on ranks.

mod banded;
mod covariance;
mod dependencies;
mod importance;
mod many_classes;
mod moments;
mod path;
mod permutation;
mod robust;
mod scoring;
mod selection;
mod separation;
mod solved;
mod spectrum;
mod tallies;
mod training;
mod tridiagonal;
mod two_classes;

use std::ops::Range;
use std::sync::Arc;

pub use dependencies::{Dependency, dependencies};
pub use importance::Influence;
pub use many_classes::{assess, nearest, over_folds, score_bytes};
pub use moments::FoldMoments;
pub use path::{Axis, Discriminants, RidgePath};
pub use permutation::PermutationTest;
pub use robust::RobustDistances;
pub use scoring::{NestedScores, RuleOutcome, SweepScore};
pub use selection::ForwardSelection;
pub use solved::{FinalFit, NestedFits, OuterFit};
pub use spectrum::Spectrum;
pub use training::{Marginals, TrainingSet};

use crate::metrics::Decision;
use crate::spec::Select;

/// A matrix with a larger condition number is not to be trusted.
pub const CONDITION_LIMIT: f64 = 1e6;

/// Past this many bytes of scores, fresh memory costs more than another pass over the rows.
pub const SCORE_MEMORY: usize = 128 << 20;

/// 0, then 1e-6 to 1e3 in half decades.
pub fn grid() -> Vec<f64> {
    std::iter::once(0.0).chain((-12..=6).map(|half| 10f64.powf(f64::from(half) / 2.0))).collect()
}

#[derive(Debug, Clone, PartialEq)]
pub struct FitSettings {
    /// The values to sweep, ascending.
    pub lambdas: Vec<f64>,
    /// Which of them λ may be chosen from.
    pub candidates: Vec<bool>,
    pub reduction: Reduction,
    pub decision: Decision,
    /// Bytes that scores may take before they are made in several rounds.
    pub score_memory: usize,
}

/// What each training set does to its features before the fit.
#[derive(Debug, Clone, PartialEq)]
pub enum Reduction {
    None,
    Pca(usize),
    /// Forward selection among columns, each a range of features.
    Select(Select, Arc<[Range<usize>]>),
}

impl FitSettings {
    /// Chooses among `lambdas`, which ascend, and cuts at the best balanced accuracy.
    pub fn among(lambdas: Vec<f64>) -> Self {
        let candidates = vec![true; lambdas.len()];
        Self {
            lambdas,
            candidates,
            reduction: Reduction::None,
            decision: Decision::default(),
            score_memory: SCORE_MEMORY,
        }
    }
}
