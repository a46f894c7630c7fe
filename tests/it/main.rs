//! Integration tests, in one binary because linking is slow.

mod cli;
mod codes;
mod common;
mod consistency;
mod corpus;
mod docs;
mod export;
mod independent;
mod made_up;
mod new_rows;
mod predict;
mod reports;
mod snapshot;
mod threshold;
mod traps;
mod vectors;
mod version_1;
mod whole_table;
mod workbench;
