//! Rewrites a JSON document as one record on each line.

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::record::{is_remark, without_nan};
use crate::error::refuse;
use crate::table::format::text::TextFile;
use crate::table::limits;
use crate::{Error, Result};

/// The memory that a byte of JSON takes as text and records, and as a tree of values.
const AS_TEXT: u64 = 5;
const AS_TREE: u64 = 16;

/// Whether a lone object may be a whole table, not one record.
pub fn holds_rows(object: &str) -> bool {
    object.contains('[') || object.matches('{').count() > 2
}

/// A document as JSON Lines, with what pandas' `table` layout declares about its columns.
#[derive(Default)]
pub struct RecordLines {
    pub bytes: Vec<u8>,
    pub index: Vec<String>,
    pub categorical: Vec<String>,
    pub durations: Vec<String>,
}

pub fn to_lines(text: &TextFile, memory: u64) -> Result<RecordLines> {
    let name = &text.input.name;
    let check = |size: usize, factor| limits::check_whole(name, size as u64 * factor, memory, "JSON Lines");
    let whole = text.whole(|size| check(size, AS_TEXT))?;
    let whole: String =
        whole.split_inclusive('\n').map(|line| if is_remark(line) { "\n" } else { line }).collect();
    let whole = without_nan(&whole);
    if let Some(bytes) = flatten_records(&whole) {
        return Ok(RecordLines { bytes, ..RecordLines::default() });
    }
    check(whole.len(), AS_TREE)?;
    let invalid = |error| Error::Table(format!("{name} is not valid JSON: {error}").into());
    let document: Value = serde_json::from_str(&whole).map_err(invalid)?;
    let declared = |key: &str| document["schema"][key].as_array().into_iter().flatten();
    let name_of = |name: &Value| Some(name.as_str()?.to_owned());
    let index = declared("primaryKey").filter_map(name_of).collect();
    let categories = declared("fields").filter(|field| field["constraints"]["enum"].is_array());
    let categorical = categories.filter_map(|field| name_of(&field["name"])).collect();
    let durations = declared("fields").filter(|field| field["type"] == "duration");
    let durations = durations.filter_map(|field| name_of(&field["name"])).collect();
    let Some(records) = records(document) else {
        refuse!(
            Table,
            "{name} holds no table; it should be a list of records, such as [{{\"x\": 1, \"y\": \"a\"}}]"
        );
    };
    let bytes = records.iter().flat_map(|record| format!("{record}\n").into_bytes()).collect();
    Ok(RecordLines { bytes, index, categorical, durations })
}

/// The usual case, a list of records or one record after another, needs no tree.
fn flatten_records(text: &str) -> Option<Vec<u8>> {
    let text = text.trim();
    let listed = text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']'));
    let (mut rest, mut lines, mut count) = (listed.unwrap_or(text).trim(), Vec::with_capacity(text.len()), 0);
    while !rest.is_empty() {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next().filter(|_| rest.starts_with('{'))?.ok()?;
        let (record, after) = rest.split_at(values.byte_offset());
        lines.extend(
            record.bytes().map(|byte| if b"\r\n".contains(&byte) { b' ' } else { byte }).chain([b'\n']),
        );
        (rest, count) = (after.trim_start().trim_start_matches(',').trim_start(), count + 1);
    }
    (listed.is_some() || count > 1).then_some(lines)
}

fn records(document: Value) -> Option<Vec<Value>> {
    let mut object = match document {
        Value::Array(rows) => return name_cells(rows, None),
        Value::Object(object) => object,
        _ => return None,
    };
    if let (Some(Value::Array(names)), Some(Value::Array(_))) =
        (object.get("columns").cloned(), object.get("data"))
    {
        let rows = name_cells(std::mem::take(object.get_mut("data")?.as_array_mut()?), Some(names))?;
        let index = object.get("index").and_then(Value::as_array).filter(|index| index.len() == rows.len());
        let keys = index.and_then(|index| index.iter().map(|key| key.as_str().map(String::from)).collect());
        return Some(with_row_names(rows, keys.unwrap_or_default()));
    }
    let listed_records =
        |value: &Value| value.as_array().filter(|rows| rows.iter().all(Value::is_object)).map_or(0, Vec::len);
    if let Some(rows) = object
        .values_mut()
        .filter(|value| listed_records(value) > 0)
        .max_by_key(|value| listed_records(value))
    {
        return records(rows.take());
    }
    if is_one_record(&object) {
        return Some(vec![object.into()]);
    }
    if object.len() == 1 && object.values().all(|only| is_nested(only) && members(only).all(is_nested)) {
        return records(object.into_iter().next()?.1);
    }
    let (keys, rows) =
        if members_are_rows(&object) { object } else { transpose(object)? }.into_iter().unzip();
    Some(with_row_names(rows, keys))
}

/// Keys that name the rows, and do not merely number them, become a first column without a name, as they do in CSV.
fn with_row_names(mut rows: Vec<Value>, keys: Vec<String>) -> Vec<Value> {
    if keys.iter().any(|key| key.parse::<i64>().is_err()) {
        for (row, key) in rows.iter_mut().zip(keys) {
            if let Value::Object(cells) = row {
                cells.shift_insert(0, String::new(), key.into());
            }
        }
    }
    rows
}

fn is_nested(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn members(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values))
}

/// A table has no single value beside its columns, and more than one plain list.
fn is_one_record(object: &Map<String, Value>) -> bool {
    let is_plain_list = |value: &Value| value.is_array() && !members(value).any(is_nested);
    !object.values().all(is_nested) || (object.len() == 1 && object.values().all(is_plain_list))
}

/// Tells pandas' `index` layout from its `columns` layout. A column keeps to one type, and a row need not. Failing
/// that, numbered keys are rows, and failing that too, the more numerous ones are.
fn members_are_rows(object: &Map<String, Value>) -> bool {
    let Some(first) = object.values().next().and_then(Value::as_object) else { return false };
    fn is_mixed<'a>(cells: impl Iterator<Item = &'a Value>) -> bool {
        let mut types = cells.filter(|cell| !cell.is_null()).map(std::mem::discriminant);
        types.next().is_some_and(|first| types.any(|other| other != first))
    }
    let mixed_within = is_mixed(first.values());
    let mixed_across =
        first.keys().next().is_some_and(|key| is_mixed(object.values().map(|member| &member[key])));
    let numbered = |object: &Map<String, Value>| object.keys().all(|key| key.parse::<i64>().is_ok());
    if mixed_within != mixed_across {
        mixed_within
    } else if numbered(object) != numbered(first) {
        numbered(object)
    } else {
        object.len() > first.len()
    }
}

/// Rows that are lists take the given names, or those in the first row if it alone is all text.
fn name_cells(mut rows: Vec<Value>, names: Option<Vec<Value>>) -> Option<Vec<Value>> {
    let all_text = |row: &Value| row.as_array().is_some_and(|cells| cells.iter().all(Value::is_string));
    let names = match names {
        None if rows.first().is_some_and(all_text) && !rows.iter().all(all_text) => {
            rows.remove(0).as_array()?.clone()
        }
        names => names.unwrap_or_default(),
    };
    let name = |at: usize| match names.get(at) {
        Some(Value::String(name)) => name.clone(),
        Some(other) => other.to_string(),
        None => format!("c{}", at + 1),
    };
    let record = |row| match row {
        Value::Array(cells) => {
            Value::Object(cells.into_iter().enumerate().map(|(at, cell)| (name(at), cell)).collect())
        }
        other => other,
    };
    Some(rows.into_iter().map(record).collect())
}

/// From columns that are lists, or maps from a row's key to its cell.
fn transpose(columns: Map<String, Value>) -> Option<Map<String, Value>> {
    let mut rows = Map::new();
    for (name, column) in columns {
        let cells: Vec<(String, Value)> = match column {
            Value::Array(cells) => {
                cells.into_iter().enumerate().map(|(row, cell)| (row.to_string(), cell)).collect()
            }
            Value::Object(cells) => cells.into_iter().collect(),
            _ => return None,
        };
        for (row, cell) in cells {
            rows.entry(row).or_insert_with(|| Map::new().into()).as_object_mut()?.insert(name.clone(), cell);
        }
    }
    Some(rows)
}
