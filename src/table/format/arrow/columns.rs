//! Which fields of an Arrow schema become columns, and how each is read. What the file declares is believed.

use foldhash::HashSet;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType as Type, Field, Metadata};
use serde_json::Value;

use super::lists::{self, ListCells};
use super::{FieldPath, numbers};
use crate::table::format::{FormatReader, OpenFile};
use crate::table::parser::{ColumnParser, ReadAs};
use crate::table::vector::common_width;

/// How pandas names the column of an index that has no name.
const UNNAMED_INDEX: &str = "__index_level_";

/// The fields of a file that can be read.
#[derive(Default)]
pub struct FileColumns {
    pub paths: Vec<FieldPath>,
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
    /// `first_rows` decodes the start of a column, and gives `None` if that cannot be done.
    pub fn new(
        fields: Vec<Field>,
        metadata: Option<&Metadata>,
        first_rows: impl Fn(&FieldPath) -> Option<Box<dyn Array>>,
    ) -> Self {
        let declared_by = |writer: &str| -> Value {
            metadata.and_then(|metadata| serde_json::from_str(metadata.get(writer)?).ok()).unwrap_or_default()
        };
        let (pandas, hugging_face) = (declared_by("pandas"), declared_by("huggingface"));
        let listed = |key: &str| pandas[key].as_array().into_iter().flatten();
        let index: HashSet<&str> = listed("index_columns").filter_map(Value::as_str).collect();
        let categorical = listed("columns").filter(|column| column["pandas_type"] == "categorical");
        let categorical: HashSet<&str> =
            categorical.filter_map(|column| column["field_name"].as_str()).collect();

        let mut columns = Self::default();
        for path in fields.iter().enumerate().flat_map(|(place, field)| FieldPath::all_in(place, field)) {
            let field = &path.inner;
            let Some(parser) = parser(&path, || first_rows(&path)) else {
                columns.left_out.push(field.name.to_string());
                continue;
            };
            if index.contains(&*field.name) || field.name.starts_with(UNNAMED_INDEX) {
                columns.index.push(columns.paths.len());
            }
            let is_categorical = categorical.contains(&*field.name)
                || hugging_face["info"]["features"][&*field.name]["_type"] == "ClassLabel";
            columns.parsers.push(if is_categorical { ColumnParser::declared_text() } else { parser });
            columns.paths.push(path);
        }
        columns
    }

    pub fn open(self, format: &str, reader: impl FormatReader + 'static) -> OpenFile {
        let name = |FieldPath { inner: field, .. }: &FieldPath| {
            if field.name.starts_with(UNNAMED_INDEX) { String::new() } else { field.name.to_string() }
        };
        let mut file = OpenFile::typed(format, self.paths.iter().map(name).zip(self.parsers), reader);
        file.index = self.index;
        file.leave_out(&self.left_out, "Columns of unequally long vectors, maps, media or rare types");
        file
    }
}

/// `None` for a field that makes no column.
fn parser(path: &FieldPath, first_rows: impl FnOnce() -> Option<Box<dyn Array>>) -> Option<ColumnParser> {
    let (field, is_in_record) = (&path.inner, path.depth > 0);
    let dtype = field.dtype.to_storage();
    // Hugging Face keeps each image or sound as a record with its bytes.
    let is_media = is_in_record && matches!(dtype, Type::Binary | Type::LargeBinary | Type::BinaryView);
    if is_media || !has_one_value(lists::element_type(dtype).unwrap_or(dtype)) {
        return None;
    }
    let rows = if is_in_record || needs_trial(field) { Some(first_rows()?) } else { None };
    Some(match dtype {
        Type::Dictionary(..) => ColumnParser::declared_text(),
        Type::Duration(_) => ColumnParser::new(ReadAs::Duration),
        _ if numbers::is_number(dtype) => ColumnParser::default(),
        Type::FixedSizeList(element, width)
            if *width > 0 && !element.dtype.is_nested() && lists::holds_numbers(dtype) =>
        {
            ColumnParser::vector(*width)
        }
        _ if lists::holds_numbers(dtype) => {
            let whole = !lists::element_type(dtype).is_some_and(numbers::is_float);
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

/// Maps and records have no one value in a cell, and polars cannot read the rarest types.
fn has_one_value(dtype: &Type) -> bool {
    match dtype.to_storage() {
        Type::Dictionary(_, values, _) => has_one_value(values),
        Type::Decimal256(..) | Type::Interval(_) => false,
        dtype => !dtype.is_nested(),
    }
}
