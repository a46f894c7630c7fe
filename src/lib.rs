//! Tells whether the classes of a labelled table separate, by Fisher's linear discriminant.

pub mod chart;
pub mod dataset;
pub mod diagnosis;
mod error;
pub mod fisher;
pub mod linear;
pub mod models;
pub mod spec;
pub mod validate;
pub mod names;
pub mod samples;
pub mod store;
pub mod table;
mod task;
pub mod text;

pub use error::{Error, Result};
pub use task::Task;
