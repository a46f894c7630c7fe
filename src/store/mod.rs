//! What is kept on disk: settings, workspaces and model files. Knows nothing of screens.

mod atomic;

pub use atomic::{Access, write_atomically};
