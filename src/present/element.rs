//! The parts that a topic is made of. All text here is raw: whatever draws it makes it safe.

use serde::Serialize;

use super::answers::Answer;
use super::listing::Listing;
use super::plot::Chart;
use crate::diagnosis::Finding;
use crate::message::Message;

/// What a colour or a typeface should say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Emphasis {
    #[default]
    Plain,
    Strong,
    Faint,
    Accent,
    Good,
    Warning,
    Bad,
    Class(usize),
}

pub enum Element<'a> {
    /// The elements up to the next answer support it.
    Answer(Answer),
    Heading(String),
    /// A faint one is an aside, and the first thing to go where room is short.
    Text(Message, Emphasis),
    Facts(Vec<Fact>),
    Finding(&'a Finding),
    Listing(Listing<'a>),
    /// They stand two abreast where there is room.
    Charts(Vec<Chart<'a>>),
    /// A line to copy, which is never broken.
    Code(String),
}

#[derive(Debug, Clone, Serialize)]
pub struct Fact {
    pub name: String,
    pub value: String,
}

impl Fact {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

impl<'a> Element<'a> {
    /// The sentence that answers the topic's question.
    pub fn strong(text: impl Into<Message>) -> Self {
        Self::Text(text.into(), Emphasis::Strong)
    }

    pub fn plain(text: impl Into<Message>) -> Self {
        Self::Text(text.into(), Emphasis::Plain)
    }

    pub fn aside(text: impl Into<Message>) -> Self {
        Self::Text(text.into(), Emphasis::Faint)
    }

    pub fn chart(chart: Chart<'a>) -> Self {
        Self::Charts(vec![chart])
    }
}
