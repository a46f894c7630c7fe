//! Blocks of numeric rows, samples, and the assignment of rows to folds. Knows no file format and no kind of column.

mod assignment;
mod block;
mod copies;
mod cross_fit;
mod feature;
mod folds;
mod sample;
mod version_column;

pub use assignment::{Assignment, Class, Fold, FoldPlan, FoldSet, NO_CLASS, Split, count_rows};
pub use block::{
    BlockReader, FoldBlock, Matrix, Move, RowSource, VersionedMatrix, column, column_mut, consecutive, scan,
    stripes,
};
pub use cross_fit::{ScoreLearner, ScorePlan, ScoredColumn, Scores, Scoring, Versions};
pub use feature::{Feature, FeatureKind, Features};
pub use folds::{by_group, by_time, stratified, stratified_sample};
pub use sample::{EXACT_ROWS, Sample};
pub use version_column::VersionColumn;
