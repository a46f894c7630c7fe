//! What a fit is asked to do: the values of λ, the reduction of the features, and the rule for deciding.

use std::ops::{Index, Range};
use std::sync::Arc;

use crate::metrics::Decision;
use crate::spec::Select;

/// A matrix with a larger condition number is not to be trusted.
pub const CONDITION_LIMIT: f64 = 1e6;

/// Past this many bytes of scores, fresh memory costs more than another pass over the rows.
pub const SCORE_MEMORY: usize = 72 << 20;

/// The λ of a wide table that has nothing to choose one by: a tenth of each feature's variance.
pub(super) const WIDE_LAMBDA: f64 = 0.1;

/// 0, then 1e-6 to 1e3 in half decades.
pub fn grid() -> Vec<f64> {
    std::iter::once(0.0).chain((-12..=6).map(|half| 10f64.powf(f64::from(half) / 2.0))).collect()
}

/// A position in [`FitSettings::lambdas`], and so in every list that has an entry for each λ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LambdaIndex(pub(super) usize);

impl LambdaIndex {
    pub const SMALLEST: Self = Self(0);

    pub fn get(self) -> usize {
        self.0
    }
}

impl<T> Index<LambdaIndex> for Vec<T> {
    type Output = T;

    fn index(&self, lambda: LambdaIndex) -> &T {
        &self[lambda.0]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FitSettings {
    /// The values to sweep, ascending.
    pub lambdas: Vec<f64>,
    /// Which of them λ may be chosen from.
    pub candidates: Vec<bool>,
    pub reduction: Reduction,
    /// The most features that automatic selection may keep.
    pub most_selected: usize,
    pub decision: Decision,
    /// Bytes that scores may take before they are made in several rounds.
    pub score_memory: usize,
}

impl FitSettings {
    /// Chooses among `lambdas`, which ascend, and cuts at the best balanced accuracy.
    pub fn among(lambdas: Vec<f64>) -> Self {
        Self {
            candidates: vec![true; lambdas.len()],
            lambdas,
            reduction: Reduction::None,
            most_selected: usize::MAX,
            decision: Decision::default(),
            score_memory: SCORE_MEMORY,
        }
    }

    pub fn indices(&self) -> impl Iterator<Item = LambdaIndex> + Clone + use<> {
        (0..self.lambdas.len()).map(LambdaIndex)
    }
}

/// What each training set does to its features before the fit.
#[derive(Debug, Clone, PartialEq)]
pub enum Reduction {
    None,
    /// The fit is made within this many principal components.
    Pca(usize),
    /// Selection among columns, each a range of features.
    Select(Select, Arc<[Range<usize>]>),
}

impl Reduction {
    pub fn components(&self) -> Option<usize> {
        if let Self::Pca(components) = self { Some(*components) } else { None }
    }
}
