//! The values given to one option, as they would be typed, and their conversion to and from a spec's types.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use crate::text::count;

/// A failure says what would do, as in "expected a whole number from 1".
pub type Parsed<T> = Result<T, String>;

/// A system limits the length of one argument, so a long list is given in several.
const VALUES_PER_ARGUMENT: usize = 500;

/// One value for each time that the option is given. With none, the option has its default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Given(pub Vec<OsString>);

impl Given {
    pub fn each(values: impl IntoIterator<Item = impl Display>) -> Self {
        Self(values.into_iter().map(|value| value.to_string().into()).collect())
    }

    /// A switch that is on is given once, with an empty value.
    pub fn switch(on: bool) -> Self {
        Self::each(on.then_some(""))
    }

    pub fn unless_default<T: Display + Default + PartialEq>(value: T) -> Self {
        Self::each((value != T::default()).then_some(value))
    }

    pub fn joined(values: impl IntoIterator<Item = impl Display>) -> Self {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        Self::each(values.chunks(VALUES_PER_ARGUMENT).map(|batch| batch.join(",")))
    }

    /// Names are joined by commas, but for those that a comma list would change.
    pub fn names(entries: &[String]) -> Self {
        let plain = |entry: &String| !entry.contains([',', '*', '?']) && entry.trim() == entry;
        Self(entries.chunk_by(|a, b| plain(a) && plain(b)).flat_map(|run| Self::joined(run).0).collect())
    }

    pub fn is_on(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.0.last().map(PathBuf::from)
    }

    pub fn texts(&self) -> Parsed<Vec<String>> {
        self.all()
    }

    pub fn all<T: FromStr<Err: Display>>(&self) -> Parsed<Vec<T>> {
        let parse = |value: &OsString| {
            value.to_str().ok_or("expected UTF-8 text")?.parse().map_err(|error: T::Err| error.to_string())
        };
        self.0.iter().map(parse).collect()
    }

    pub fn one<T: FromStr<Err: Display>>(&self) -> Parsed<Option<T>> {
        Ok(self.all()?.pop())
    }

    pub fn or_default<T: FromStr<Err: Display> + Default>(&self) -> Parsed<T> {
        Ok(self.one()?.unwrap_or_default())
    }

    pub fn whole(&self, range: RangeInclusive<usize>) -> Parsed<Option<usize>> {
        self.one::<String>()?.map(|text| whole_number(&text, range)).transpose()
    }

    /// Each value may be a list, joined by commas or blanks.
    pub fn split<T>(&self, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Vec<T>> {
        let lists = self.texts()?;
        lists
            .iter()
            .flat_map(|list| list.split(','))
            .flat_map(|part| part.trim().split(' '))
            .map(parse)
            .collect()
    }
}

pub fn whole_number(text: &str, range: RangeInclusive<usize>) -> Parsed<usize> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ if *range.end() == usize::MAX => Err(format!("expected a whole number from {}", range.start())),
        _ => Err(format!("expected a whole number from {} to {}", range.start(), count(*range.end()))),
    }
}
