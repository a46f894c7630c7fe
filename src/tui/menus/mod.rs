//! What each menu and prompt offers, and what choosing it does.

pub mod derive;
mod editor;
pub mod export;
pub mod help;
pub mod history;
pub mod label;
pub mod open;
pub mod options;
pub mod reading;
pub mod treat;

use std::path::{Path, PathBuf};

/// A typed path; `~` is the home folder, as in a shell.
fn typed_path(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}
