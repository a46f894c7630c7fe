//! Integration tests, in one binary because linking is slow.

mod cli;
mod codes;
mod common;
mod docs;
mod export;
mod predict;
mod reports;
mod workbench;
