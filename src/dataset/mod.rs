//! Column roles and the encoder; yields blocks of numeric rows.

mod block;
mod sample;

pub use block::{Matrix, Move, Part, Reader, Rows, column, column_mut, scan, stripes};
pub use sample::{Features, Sample};
