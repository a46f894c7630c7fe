//! The rows in use, their classes and folds, and the role of each column; yields blocks of numeric rows. Knows no file format and no screen.

mod choose;
mod classes;
mod cohort;
mod encoded;
mod encodings;
mod folding;
mod guess;
mod label;
mod patterns;
mod roles;

pub use choose::FeatureKey;
pub use classes::{TINY_CLASS, asked_for};
pub use cohort::{Cohort, NO_VALUE, Repeats, ZERO, hashes_at, is_named_like_a_subject};
pub use encoded::Dataset;
pub use guess::{LabelCandidate, code_columns, guess_label, label_candidates};
pub use label::label_classes;
pub use patterns::{Match, resolve};
pub use roles::{ColumnState, Role, column_states, spell_out_treatments, switch_columns};
