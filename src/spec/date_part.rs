//! The parts into which a date column is taken apart, any of which can be switched off.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::text::list;

/// One thing that a date says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DatePart {
    /// How late it is.
    Trend,
    /// The month of the year.
    Month,
    /// The day of the week.
    Weekday,
    /// The hour of the day.
    Hour,
    /// The calendar day, as a level of its own.
    Day,
    /// The time to each other date column.
    Intervals,
}

/// A part of a date column that gives no features. It is parsed from text such as `booked:weekday`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkippedPart {
    /// A column's name, or a glob.
    pub column: String,
    /// The part to switch off.
    pub part: DatePart,
}

impl DatePart {
    pub(crate) const ALL: [Self; 6] =
        [Self::Trend, Self::Month, Self::Weekday, Self::Hour, Self::Day, Self::Intervals];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Trend => "trend",
            Self::Month => "month",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Intervals => "intervals",
        }
    }
}

impl FromStr for SkippedPart {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, name) = text.rsplit_once(':').unwrap_or_default();
        match DatePart::ALL.into_iter().find(|part| part.name() == name.trim()) {
            Some(part) if !column.is_empty() => Ok(Self { column: column.into(), part }),
            _ => {
                let parts = list(DatePart::ALL.map(DatePart::name), DatePart::ALL.len());
                Err(format!("expected a column and a part, as in booked:weekday; the parts are {parts}"))
            }
        }
    }
}

impl Display for SkippedPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.column, self.part.name())
    }
}
