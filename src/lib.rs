//! Tells whether the classes of a labelled table separate, by Fisher's linear discriminant.
//!
//! A [`Session`](diagnosis::Session) holds a table, a [`Spec`](spec::Spec) says what to ask of it, and a
//! [`Diagnosis`](diagnosis::Diagnosis) holds the figures. [`report`] writes them out.
//!
//! ```
//! use sepscope::diagnosis::Session;
//! use sepscope::report::{self, Format, TextStyle};
//! use sepscope::spec::Spec;
//! use sepscope::table::{Source, default_memory};
//!
//! let sources = [Source::Path("sample-data/leaky.csv".into())];
//! let spec = Spec { label: Some("churned".into()), ..Spec::default() };
//! let task = sepscope::Task::default(); // Another thread can watch or cancel the work through a clone.
//!
//! let session = Session::open(&sources, &spec, default_memory(), &task)?;
//! let mut diagnosis = session.diagnose(&spec, &task, &mut |_preview| {})?; // The fit and its held-out figures.
//! session.complete(&mut diagnosis, &task, &mut |_so_far| {})?; // The findings, other models and the rest.
//!
//! assert_eq!(diagnosis.findings[0].columns, ["refund"]);
//! report::write(&diagnosis, &sources, Format::Text, TextStyle::default(), &mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod budget;
mod chart;
pub mod cli;
mod dataset;
pub mod diagnosis;
mod error;
mod export;
mod expression;
mod features;
mod fisher;
mod linear;
mod matrix;
mod message;
mod metrics;
mod model;
mod names;
mod options;
mod present;
mod probes;
pub mod report;
mod samples;
mod setting;
pub mod spec;
mod store;
pub mod table;
mod task;
mod text;
mod tui;

#[cfg(test)]
#[path = "../tests/internal/mod.rs"]
mod internal_tests;

pub use error::{Error, Result};
pub use message::Message;
pub use task::Task;

/// The version of this crate.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
