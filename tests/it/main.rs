//! Integration tests, in one binary because linking is slow.

mod engine;
mod reading;
