//! Tests that need the crate's private modules, and so are compiled into it.

mod engine;
mod reading;
