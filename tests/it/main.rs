//! Integration tests, in one binary because linking is slow.

mod cli;
mod codes;
mod common;
mod docs;
mod engine;
mod export;
mod predict;
mod reading;
mod reports;
mod workbench;
