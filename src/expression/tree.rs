//! An expression, once it is parsed.

use std::cmp::Ordering;

use crate::Error;
use crate::message::Message;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// A column, or a level written without quotes.
    Name {
        name: String,
        at: usize,
    },
    /// A number or quoted text. What it is compared with decides whether it is a number, a date or a level.
    Literal {
        text: String,
        at: usize,
    },
    Arithmetic(Arithmetic, Box<Node>, Box<Node>),
    Call(MathFunction, Box<Node>),
    Compare(Operator, Box<Node>, Box<Node>),
    In(Box<Node>, Vec<Node>),
    IsNull(Box<Node>),
    Not(Box<Node>),
    And(Box<Node>, Box<Node>),
    Or(Box<Node>, Box<Node>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MathFunction {
    Ln,
    Abs,
    Sqrt,
    Exp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// What is wrong with an expression, and where.
#[derive(Debug, Clone, PartialEq)]
pub struct Mistake {
    /// The number of characters before it.
    pub at: usize,
    pub error: Error,
}

impl Mistake {
    pub fn new(at: usize, why: impl Into<Message>) -> Self {
        Self { at, error: Error::Data(why.into()) }
    }

    /// The same mistake in a text that has `characters` more before it.
    pub fn moved(self, characters: usize) -> Self {
        Self { at: self.at + characters, ..self }
    }

    /// The error, with the text that it is about.
    pub fn within(self, text: &str) -> Error {
        match self.error {
            Error::Data(why) => Error::Data(Message::from(format!("'{text}': ")).then(why)),
            other => other,
        }
    }
}

impl Node {
    /// Whether it is true or false of a row, as opposed to an amount.
    pub fn is_test(&self) -> bool {
        match self {
            Self::Compare(..)
            | Self::In(..)
            | Self::IsNull(_)
            | Self::Not(_)
            | Self::And(..)
            | Self::Or(..) => true,
            Self::Name { .. } | Self::Literal { .. } | Self::Arithmetic(..) | Self::Call(..) => false,
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Name { .. } | Self::Literal { .. } => Vec::new(),
            Self::Call(_, inner) | Self::IsNull(inner) | Self::Not(inner) => vec![inner],
            Self::Arithmetic(_, left, right)
            | Self::Compare(_, left, right)
            | Self::And(left, right)
            | Self::Or(left, right) => vec![left, right],
            Self::In(subject, values) => [&**subject].into_iter().chain(values).collect(),
        }
    }

    /// Where it starts.
    pub fn at(&self) -> usize {
        match self {
            Self::Name { at, .. } | Self::Literal { at, .. } => *at,
            _ => self.children().first().map_or(0, |first| first.at()),
        }
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name { name, .. } => vec![name],
            _ => self.children().into_iter().flat_map(Self::names).collect(),
        }
    }
}

impl Arithmetic {
    pub fn of(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }
}

impl MathFunction {
    pub const NAMED: [(&str, Self); 4] =
        [("ln", Self::Ln), ("abs", Self::Abs), ("sqrt", Self::Sqrt), ("exp", Self::Exp)];

    pub fn of(self, value: f64) -> f64 {
        match self {
            Self::Ln => value.ln(),
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
            Self::Exp => value.exp(),
        }
    }
}

impl Operator {
    /// Whether a left side that stands in this `order` to the right side meets the comparison.
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    pub fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}
