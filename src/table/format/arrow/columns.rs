//! Which fields of an Arrow schema become columns, and how each is read. What the file declares is believed.

use foldhash::HashSet;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType as Type, Field, Metadata};
use serde_json::Value;

use super::lists::{self, ListCells};
use super::numbers;
use crate::table::format::{FormatReader, OpenFile};
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::vector::common_width;

/// How pandas names the column of an index that has no name.
const UNNAMED_INDEX: &str = "__index_level_";

/// The fields of a file that can be read.
#[derive(Default)]
pub struct FileColumns {
    pub fields: Vec<Field>,
    /// The place of each among all of the file's fields.
    pub places: Vec<usize>,
    parsers: Vec<ColumnParser>,
    index: Vec<usize>,
    left_out: Vec<String>,
}

/// Whether a field's first rows must be decoded to learn how it is read, or whether it can be read at all.
fn needs_trial(field: &Field) -> bool {
    let dtype = &field.dtype;
    !(numbers::is_integer(dtype)
        || matches!(dtype, Type::Float32 | Type::Float64 | Type::Utf8View | Type::Boolean))
}

impl FileColumns {
    /// `first_rows` decodes the start of the field at a place, and gives `None` if that cannot be done.
    pub fn new(
        fields: Vec<Field>,
        metadata: Option<&Metadata>,
        first_rows: impl Fn(usize, &Field) -> Option<Box<dyn Array>>,
    ) -> Self {
        let pandas = metadata.and_then(|metadata| serde_json::from_str(metadata.get("pandas")?).ok());
        let pandas: Value = pandas.unwrap_or_default();
        let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
        let index: HashSet<&str> = listed("index_columns").filter_map(Value::as_str).collect();
        let categorical = listed("columns").filter(|column| column["pandas_type"] == "categorical");
        let categorical: HashSet<&str> =
            categorical.filter_map(|column| column["field_name"].as_str()).collect();

        let mut columns = Self::default();
        for (place, field) in fields.into_iter().enumerate() {
            let Some(parser) = parser(&field, || first_rows(place, &field)) else {
                columns.left_out.push(field.name.to_string());
                continue;
            };
            if index.contains(&*field.name) || field.name.starts_with(UNNAMED_INDEX) {
                columns.index.push(columns.fields.len());
            }
            let is_categorical = categorical.contains(&*field.name);
            columns.parsers.push(if is_categorical { ColumnParser::declared_text() } else { parser });
            columns.places.push(place);
            columns.fields.push(field);
        }
        columns
    }

    pub fn open(self, format: &str, reader: impl FormatReader + 'static) -> OpenFile {
        let name = |field: &Field| {
            if field.name.starts_with(UNNAMED_INDEX) { String::new() } else { field.name.to_string() }
        };
        let mut file = OpenFile::typed(format, self.fields.iter().map(name).zip(self.parsers), reader);
        file.index = self.index;
        file.leave_out(&self.left_out, "Columns of records, uneven lists of fractions or rare types");
        file
    }
}

/// `None` for a field that makes no column.
fn parser(field: &Field, first_rows: impl FnOnce() -> Option<Box<dyn Array>>) -> Option<ColumnParser> {
    let dtype = field.dtype.to_storage();
    if !has_one_value(lists::element_type(dtype).unwrap_or(dtype)) {
        return None;
    }
    let rows = if needs_trial(field) { Some(first_rows()?) } else { None };
    Some(match dtype {
        Type::Dictionary(..) => ColumnParser::declared_text(),
        Type::Duration(_) => ColumnParser::new(ReadAs::Duration),
        _ if numbers::is_number(dtype) => ColumnParser::default(),
        &Type::FixedSizeList(_, width) if width > 0 && lists::holds_numbers(dtype) => {
            ColumnParser::vector(width)
        }
        _ if lists::holds_numbers(dtype) => {
            let whole = lists::element_type(dtype).is_some_and(numbers::is_integer);
            let lengths = ListCells::of(&*rows?).ok()?.lengths();
            match common_width(&lengths, whole) {
                Some(width) => ColumnParser::vector(width),
                None if whole || lengths.iter().all(|&length| length == 0) => ColumnParser::text(),
                None => return None,
            }
        }
        _ => ColumnParser::text(),
    })
}

/// Records, maps and lists have no one value in a cell, and polars cannot read the rarest types.
fn has_one_value(dtype: &Type) -> bool {
    match dtype.to_storage() {
        Type::Dictionary(_, values, _) => has_one_value(values),
        Type::Decimal256(..) | Type::Interval(_) => false,
        dtype => !dtype.is_nested(),
    }
}
