//! Runs the stages for a [`Spec`](crate::spec::Spec) and words the findings and the verdict. Knows no terminal.

mod alone;
mod classes;
mod column_values;
pub(crate) mod drift;
mod explored;
mod findings;
mod first_answer;
mod fitted;
mod markers;
mod odd_rows;
mod permutation;
mod probabilities;
mod refits;
mod remedies;
mod result;
mod saved;
mod segments;
mod selection;
mod session;
mod stages;
mod sweep;
pub(crate) mod verdict;
mod weights;

pub use explored::*;
pub use findings::{Code, Finding, RemedyFigures, Severity};
pub use fitted::Fitted;
pub use result::*;
pub use session::Session;
