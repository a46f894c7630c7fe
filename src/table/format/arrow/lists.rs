//! Arrow lists. Those of numbers may be vectors.

use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray};
use polars_arrow::datatypes::ArrowDataType as Type;
use polars_buffer::Buffer;
use polars_error::PolarsResult;

use super::{downcast, numbers};
use crate::table::builder::ParsedColumn;
use crate::table::vector::{self, VectorBuilder};

/// Any of Arrow's three kinds of list array. Lists of lists, such as a matrix in each row, are flattened.
pub struct ListCells<'a> {
    array: &'a dyn Array,
    pub elements: &'a dyn Array,
    /// Where each list starts among the elements, and then where the last one ends.
    offsets: Vec<usize>,
}

impl<'a> ListCells<'a> {
    pub fn of(array: &'a dyn Array) -> PolarsResult<Self> {
        let (elements, offsets): (_, Vec<usize>) = match array.dtype().to_storage() {
            Type::List(_) => {
                let lists = downcast::<ListArray<i32>>(array)?;
                (lists.values(), lists.offsets().iter().map(|&offset| offset as usize).collect())
            }
            Type::LargeList(_) => {
                let lists = downcast::<ListArray<i64>>(array)?;
                (lists.values(), lists.offsets().iter().map(|&offset| offset as usize).collect())
            }
            _ => {
                let lists = downcast::<FixedSizeListArray>(array)?;
                (lists.values(), (0..=array.len()).map(|row| row * lists.size()).collect())
            }
        };
        if element_type(elements.dtype()).is_none() {
            return Ok(Self { array, elements: &**elements, offsets });
        }
        let inner = Self::of(&**elements)?;
        Ok(Self {
            array,
            elements: inner.elements,
            offsets: offsets.iter().map(|&at| inner.offsets[at]).collect(),
        })
    }

    /// The elements of a row; `None` if its list is missing.
    pub fn range(&self, row: usize) -> Option<Range<usize>> {
        self.array.is_valid(row).then(|| self.offsets[row]..self.offsets[row + 1])
    }

    pub fn lengths(&self) -> Vec<usize> {
        (0..self.array.len()).map(|row| self.range(row).map_or(0, |range| range.len())).collect()
    }
}

/// The type of a list's innermost elements; `None` if `dtype` is no list.
pub fn element_type(dtype: &Type) -> Option<&Type> {
    match dtype.to_storage() {
        Type::List(field) | Type::LargeList(field) | Type::FixedSizeList(field, _) => {
            element_type(&field.dtype).or(Some(field.dtype.to_storage()))
        }
        _ => None,
    }
}

pub fn holds_numbers(dtype: &Type) -> bool {
    element_type(dtype).is_some_and(|element| {
        numbers::is_float(element) || numbers::is_integer(element) || *element == Type::Boolean
    })
}

pub fn vectors(array: &dyn Array, width: usize, first_line: usize) -> PolarsResult<ParsedColumn> {
    let lists = ListCells::of(array)?;
    let (start, end) = (lists.offsets[0], lists.offsets[array.len()]);
    let singles = numbers::singles(&*lists.elements.sliced(start, end - start))?;
    let values: Buffer<f32> = if singles.has_nulls() {
        singles.iter().map(|element| element.copied().unwrap_or(f32::NAN)).collect()
    } else {
        singles.values().clone()
    };
    if lists.lengths().iter().all(|&length| length == width) {
        return Ok(vector::parsed(width, values));
    }
    let mut builder = VectorBuilder::new(width, array.len());
    for row in 0..array.len() {
        let vector =
            lists.range(row).map_or(&[][..], |range| &values[range.start - start..range.end - start]);
        builder.push(vector, first_line + row);
    }
    Ok(builder.finish())
}
