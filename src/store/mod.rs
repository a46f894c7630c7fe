//! What is kept on disk: settings, workspaces and model files. Knows nothing of screens.

mod atomic;
mod config;
mod model;
mod recent;
mod workspace;

pub use atomic::{Access, write_atomically};
pub use config::{Config, KeyOverride};
pub use model::{load_model, write_model};
pub use recent::{recent, remember};
pub use workspace::{Restored, Workspace, state_folder};

fn folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "sepscope")
}
