//! The one error type. Each message says what is wrong, where, and what to do.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data cannot give an answer. Exit status 1.
    #[error("{0}")]
    Input(String),
    /// The options contradict each other. Exit status 2.
    #[error("{0}")]
    Usage(String),
    /// A newer request made this work pointless.
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;
