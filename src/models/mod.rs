//! The other classifiers, which tell whether a bigger model would help.

mod result;

pub use result::*;
