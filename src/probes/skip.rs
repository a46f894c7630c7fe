//! Why a probe did not run, as opposed to an error that stops them all.

use serde::{Serialize, Serializer};

use crate::Error;

/// Why a probe has no figures. The other probes go on.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SkipReason {
    /// No held-out fold has two classes that its training rows also have.
    #[error("too few rows to hold any out")]
    TooFewRows,
    /// A class's covariance is singular.
    #[error("a class is flat in some direction")]
    FlatClass,
    /// A matrix overflowed.
    #[error("some values are too extreme to fit")]
    ExtremeValues,
    /// There are no distances between rows to work from.
    #[error("the rows are all alike")]
    IdenticalRows,
    /// The only features are the levels of one column.
    #[error("the features have no squares or products to add")]
    NoProducts,
    /// A rule needs a number or levels.
    #[error("every column is a vector, on which no simple rule can be made")]
    OnlyVectors,
    /// There would be too many pairs of classes to fit each.
    #[error("there are too many pairs of classes")]
    TooManyClasses,
    /// A fit that the probe is built on refused its rows.
    #[error("{0}")]
    Refused(Error),
}

impl Serialize for SkipReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug)]
pub(super) enum ProbeError {
    Skip(SkipReason),
    /// Cancellation, or a failure that says nothing about this probe.
    Fatal(Error),
}

pub(super) type ProbeResult<T> = Result<T, ProbeError>;

impl From<SkipReason> for ProbeError {
    fn from(reason: SkipReason) -> Self {
        Self::Skip(reason)
    }
}

impl From<Error> for ProbeError {
    fn from(error: Error) -> Self {
        match error {
            Error::Numerical(_) | Error::Data(_) => Self::Skip(SkipReason::Refused(error)),
            _ => Self::Fatal(error),
        }
    }
}
