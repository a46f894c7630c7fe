//! The shell command that gives a diagnosis again.

pub use crate::options::{command, command_line, remedy_flags as remedy_options};
