//! The rows in use, their classes and folds, and the role of each column; yields blocks of numeric rows. Knows no file format and no screen.

mod cohort;
mod conditions;
mod encoded;
mod encodings;
mod folding;
mod guess;
mod label;
mod patterns;
mod roles;
mod starts_off;

pub use cohort::{Cohort, LeftOut, asked_for};
pub use encoded::{Dataset, FeatureKey};
pub use guess::{LabelCandidate, guess_label, label_candidates};
pub use label::{code_columns, label_classes, split_offer};
pub use roles::{ColumnState, Role, column_states, spell_out_treatments, switch_columns};
