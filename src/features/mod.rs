//! How columns become features. Knows no file format and no screen.
//!
//! Each kind of column has a file with an [`Encoding`](encoding::Encoding): how it is fitted, how it fills a block
//! of numbers, and how it describes its features. `recipe` routes a column to one, `encoder` lists those that a
//! model can hold, and `binding` sets them to work on a table.

mod binding;
mod encoder;
mod encoding;
mod levels;
mod numbers;
mod recipe;
mod training;
mod transform;

pub use binding::{Binding, OpenChunk, Unseen};
pub use encoder::Encoder;
pub use encoding::{MissingAs, Respelling, Signature, TrainingFacts};
pub use levels::Level;
pub use recipe::{FittedEncoding, Recipe};
pub use training::TrainingRows;
pub use transform::Transform;
