//! The one error type. Each message says what is wrong, where, and what to do.

use crate::message::Message;
use crate::text::list;

/// The most names that an error lists as choices.
const CHOICES_LISTED: usize = 8;

/// Why there is no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, a folder or the terminal cannot be opened, read or written.
    #[error("{0}")]
    File(Message),
    /// A file does not hold a table that can be read.
    #[error("{0}")]
    Table(Message),
    /// The table cannot answer what was asked: its label has one class, say, or no column is usable.
    #[error("{0}")]
    Data(Message),
    /// The label is a measurement with too many values to be classes.
    #[error("{message}")]
    ContinuousLabel {
        /// What to tell the user.
        message: Message,
        /// A condition that splits the label into two classes of like size, such as `price>=100`.
        split: String,
    },
    /// A column, class or sheet was asked for by a name that nothing has.
    #[error("no {what} '{wanted}'; {}", suggestion(.nearest.as_deref(), .choices))]
    UnknownName {
        /// What was looked for, such as "column".
        what: String,
        /// The name as it was given.
        wanted: String,
        /// A name that is spelled much like it.
        nearest: Option<String>,
        /// All the names there are.
        choices: Vec<String>,
    },
    /// The work would not fit in the memory budget.
    #[error("{0}")]
    Memory(Message),
    /// The numbers defeat a fit: a matrix cannot be factored, say.
    #[error("{0}")]
    Numerical(Message),
    /// A saved model is damaged, or does not suit the table.
    #[error("{0}")]
    Model(Message),
    /// The configuration file is wrong.
    #[error("{0}")]
    Config(Message),
    /// The settings contradict each other.
    #[error("{0}")]
    Usage(Message),
    /// A fault in sepscope itself stopped the work.
    #[error("a fault in sepscope stopped this work: {0}")]
    Fault(String),
    /// A newer request made this work pointless.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// The error's text, with the settings that it mentions kept as data.
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::File(message)
            | Self::Table(message)
            | Self::Data(message)
            | Self::ContinuousLabel { message, .. }
            | Self::Memory(message)
            | Self::Numerical(message)
            | Self::Model(message)
            | Self::Config(message)
            | Self::Usage(message) => message.clone(),
            Self::UnknownName { .. } | Self::Fault(_) | Self::Cancelled => self.to_string().into(),
        }
    }
}

fn suggestion(nearest: Option<&str>, choices: &[String]) -> String {
    match nearest {
        Some(name) => format!("did you mean '{name}'?"),
        None => format!("the choices are {}", list(choices, CHOICES_LISTED)),
    }
}

/// A result whose error is an [`Error`], unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error`] of a kind: `refuse!(Table, "line {line} is short")` formats its message, and
/// `refuse!(Table, ["lower ", Setting::SkipRows])` builds it as [`message!`](crate::message::message) does.
macro_rules! refuse {
    ($kind:ident, [$($piece:expr),* $(,)?] $(,)?) => {
        return Err($crate::Error::$kind($crate::message::message![$($piece),*]))
    };
    ($kind:ident, $($text:tt)*) => {
        return Err($crate::Error::$kind(format!($($text)*).into()))
    };
}
pub(crate) use refuse;
