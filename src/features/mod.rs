//! How columns become features. Knows no file format and no screen.
//!
//! Each kind of column has a file with an [`Encoding`](encoding::Encoding): how it is fitted, how it fills a block
//! of numbers, and how it describes its features. `column_kind` and `recipe` route a column to its encodings,
//! `encoder` lists those that a model can hold, and `binding` sets them to work on a table.

mod balance;
mod binding;
mod breakdown;
mod clock;
mod column_kind;
mod dates;
mod encoder;
mod encoding;
mod level_scores;
mod level_shares;
mod levels;
mod lexicon;
mod naming;
mod numbers;
mod recipe;
mod tokens;
mod training;
mod transform;
mod vectors;
mod vocabulary;
mod word_scores;
mod word_weights;

pub use binding::{Binding, OpenChunk, Unseen};
pub use breakdown::{Breakdown, BreakdownEntry, BreakdownPart};
pub use clock::{Clock, InstantCache};
pub use column_kind::{ColumnKind, OffReason, Routing, route};
pub use encoder::Encoder;
pub use encoding::{EncoderInput, MissingAs, Respelling, Signature, TrainingFacts};
pub use levels::Level;
pub use naming::is_named_like_an_identifier;
pub use recipe::{FittedEncoding, Recipe};
pub use training::TrainingRows;
pub use transform::Transform;
