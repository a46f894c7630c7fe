//! Each sentence, table and plot, built once from a [`Diagnosis`]. It knows nothing of where they will be drawn.
//!
//! A [`Topic`] answers one question with a few [`Element`]s. The workbench shows a topic as a view, with a
//! cursor, and a report sets the topics one after another.

pub mod answers;
pub mod classes;
pub mod conditioning;
mod drift;
mod element;
mod listing;
pub mod markers;
pub mod models;
pub mod one_column;
pub mod overview;
mod plot;
pub mod rows;
pub mod scores;
pub mod selection;
pub mod sweep;
pub mod verdict;
pub mod weights;
pub mod words;
pub mod worth;

pub use answers::Answer;
pub use element::{Element, Emphasis, Fact};
pub use listing::{Alignment, Bar, Content, Listing, ListingCell, ListingPage};
pub use plot::{Chart, Plot, RateBand, ShownClass, Stroke, Trace, range_of, span};
pub use verdict::{caveat, summary};

use crate::diagnosis::{Diagnosis, Stage};

pub struct Topic {
    /// A word or two, for a tab.
    pub title: &'static str,
    /// The question that it answers, for a heading.
    pub heading: &'static str,
    /// How to read it, in two plain sentences.
    pub explanation: &'static str,
    /// The stage that brings its figures, if the first answer does not.
    pub stage: Option<Stage>,
    /// Why `build` gave nothing, once that stage is done.
    pub when_empty: &'static str,
    pub build: for<'a> fn(&'a Diagnosis, Pointer) -> Vec<Element<'a>>,
}

/// What the reader points at. A report points at nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pointer {
    /// A row of the topic's list.
    pub row: Option<usize>,
    /// A column of a heat map.
    pub column: Option<usize>,
    /// A class that a plot must show, even of many.
    pub class: Option<usize>,
    /// A threshold that is being tried.
    pub threshold: Option<f64>,
}

const NOTHING_HELD_OUT: &str = "Nothing could be held out, so there is nothing to show here.";
