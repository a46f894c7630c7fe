//! What is kept on disk: settings, workspaces and model files. Knows nothing of screens.

mod atomic;
mod model;

pub use atomic::{Access, write_atomically};
pub use model::{load_model, write_model};
