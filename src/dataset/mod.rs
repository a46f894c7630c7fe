//! Column roles and the encoder; yields blocks of numeric rows. Knows no file format and no screen.

mod binding;
mod cohort;
mod encoded;
mod encoder;
mod fitting;
mod folding;
mod guess;
mod label;
mod patterns;
mod roles;
mod values;

pub use binding::{Binding, Unseen};
pub use cohort::{Cohort, LeftOut, asked_for};
pub use encoded::{Dataset, FeatureKey};
pub use encoder::{Encoder, Encoding, Form, Level, Transform};
pub use guess::{LabelCandidate, guess_label, label_candidates};
pub use label::{code_columns, label_classes, split_offer};
pub use roles::{ColumnState, OffReason, Role, column_states, spell_out_treatments, switch_columns};
pub use values::{Factor, numbers_at, texts_at};
