//! Fisher's discriminant on faer: moments, solves, the λ sweep, nested scoring, importance and conditioning.
//!
//! [`FoldMoments`] reads the rows once. [`NestedFits`] turns those into every fit and chooses λ without touching
//! a row. [`NestedScores`] reads the rows once more, for the figures that depend on ranks.

mod axis;
mod banded;
mod between_folds;
mod closeness;
mod covariance;
mod dependencies;
mod dual;
mod importance;
mod inner;
mod krylov;
mod many_classes;
mod moments;
mod narrowing;
mod nested;
mod path;
mod permutation;
mod reduction;
mod reflection;
mod robust;
mod rounds;
mod scorer;
mod scores;
mod scoring;
mod selection;
mod separation;
mod settings;
mod single;
mod sketch;
mod spectrum;
mod tallies;
mod training;
mod tridiagonal;
mod tridiagonal_form;
mod two_classes;

pub use axis::Axis;
pub use closeness::{QuickFigures, TestedFit, nearest};
pub use dependencies::{Dependency, dependencies};
pub use importance::Influence;
pub use inner::inner_fit_count;
pub use moments::FoldMoments;
pub use nested::{NestedFits, OuterFit};
pub use path::{Discriminants, RidgePath};
pub use permutation::PermutationTest;
pub use robust::RobustDistances;
pub use rounds::score_bytes;
pub use scores::{NestedScores, RuleOutcome, SweepScore};
pub use selection::ForwardSelection;
pub use settings::{CONDITION_LIMIT, FitSettings, LambdaIndex, Reduction, SCORE_MEMORY, grid};
pub use training::{Marginals, TrainingSet};
