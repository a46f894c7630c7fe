//! Conditions and derived columns, in SQL's spelling. Knows tables, and nothing of labels or fits.
//!
//! `syntax` turns text into a `tree`, and `evaluate` turns a tree into a value for each row.

mod condition;
mod derived;
mod evaluate;
mod syntax;
mod tree;

pub use condition::Condition;
pub use derived::Derived;
pub(crate) use derived::{needed_for, with_derived};
pub(crate) use evaluate::Strictness;
pub(crate) use syntax::{is_name_part, spelled_name};
pub(crate) use tree::Mistake;

#[cfg(test)]
mod tests;
