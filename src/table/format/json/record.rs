//! Walks through one JSON record without building a tree of it.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::table::cell::Cell;
use crate::table::cell::number::EXACT;

/// Visits each value of a record. A nested record's keys are joined with points; a list is one text.
pub fn walk<'a>(line: &'a str, visit: &mut dyn FnMut(&str, Cell<'a>)) -> serde_json::Result<()> {
    fn record<'a>(line: &'a str, visit: &mut dyn FnMut(&str, Cell<'a>)) -> serde_json::Result<()> {
        let mut parser = serde_json::Deserializer::from_str(line.trim_end().trim_end_matches(','));
        parser.deserialize_map(RecordVisitor { line, path: &mut String::new(), visit })?;
        parser.end()
    }
    record(line, visit).or_else(|error| match without_nan(line) {
        Cow::Borrowed(_) => Err(error),
        Cow::Owned(mended) => record(&mended, &mut |key, cell| visit(key, cell.into_owned())),
    })
}

/// A comment or a code fence.
pub fn is_remark(line: &str) -> bool {
    ["//", "#", "```"].iter().any(|start| line.trim_start().starts_with(start))
}

/// Python writes `NaN` and `Infinity`, which JSON lacks.
pub fn without_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut mended, mut in_string) = (String::new(), false);
    for part in text.split_inclusive('"') {
        if in_string {
            mended += part;
            let backslashes =
                part.trim_end_matches('"').bytes().rev().take_while(|&byte| byte == b'\\').count();
            in_string = backslashes % 2 == 1;
        } else {
            mended += &part.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null");
            in_string = true;
        }
    }
    mended.into()
}

/// The value of `key`, which is a part of `line`, if it is a list of fractions. An embedding is far quicker to take
/// as it is written than to parse and print.
fn fractions_after<'a>(line: &'a str, key: &'a str) -> Option<&'a str> {
    let end = key.as_ptr().addr() - line.as_ptr().addr() + key.len();
    let value = line[end..].strip_prefix('"')?.trim_ascii_start().strip_prefix(':')?.trim_ascii_start();
    let inside = value.strip_prefix('[')?.as_bytes();
    let length = memchr::memchr3(b']', b'[', b'"', inside)?;
    (inside[length] == b']' && inside[..length].contains(&b'.')).then(|| &value[..length + 2])
}

struct RecordVisitor<'w, 'a> {
    line: &'a str,
    path: &'w mut String,
    visit: &'w mut dyn FnMut(&str, Cell<'a>),
}

/// Appends a key to a path without allocating. Gives the key as a part of the line, unless it has escapes.
struct KeyVisitor<'w>(&'w mut String);

impl<'a> RecordVisitor<'_, 'a> {
    fn cell<E>(self, cell: Cell<'a>) -> Result<(), E> {
        (self.visit)(self.path, cell);
        Ok(())
    }

    fn integer<E>(self, value: i128) -> Result<(), E> {
        let exact = value.abs() < EXACT as i128;
        self.cell(if exact { Cell::Number(value as f64) } else { Cell::Text(value.to_string().into()) })
    }
}

impl<'a> DeserializeSeed<'a> for RecordVisitor<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for RecordVisitor<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a record")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        if !self.path.is_empty() {
            self.path.push('.');
        }
        let parent = self.path.len();
        while let Some(key) = map.next_key_seed(KeyVisitor(self.path))? {
            if let Some(list) = key.and_then(|key| fractions_after(self.line, key)) {
                map.next_value::<IgnoredAny>()?;
                (self.visit)(self.path, Cell::Text(list.into()));
            } else {
                map.next_value_seed(RecordVisitor { line: self.line, path: self.path, visit: self.visit })?;
            }
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, items: S) -> Result<(), S::Error> {
        let list = Value::deserialize(serde::de::value::SeqAccessDeserializer::new(items))?;
        self.cell(Cell::Text(list.to_string().into()))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<(), E> {
        self.cell(Cell::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.cell(Cell::Text(text.to_string().into()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.cell(Cell::Text(if value { "true" } else { "false" }.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.cell(Cell::Number(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.integer(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.integer(value.into())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.cell(Cell::EMPTY)
    }
}

impl<'a> DeserializeSeed<'a> for KeyVisitor<'_> {
    type Value = Option<&'a str>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for KeyVisitor<'_> {
    type Value = Option<&'a str>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'a str) -> Result<Self::Value, E> {
        self.0.push_str(key);
        Ok(Some(key))
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        self.0.push_str(key);
        Ok(None)
    }
}
