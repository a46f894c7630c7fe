//! Tests that need the crate's private modules, and so are compiled into it.

mod csv_paths;
mod engine;
mod reading;
