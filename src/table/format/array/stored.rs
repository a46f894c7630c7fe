//! An array whose elements lie in a file as they lay in memory, and its rows as Arrow arrays.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use polars_arrow::array::{Array, BooleanArray, FixedSizeListArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};
use polars_arrow::types::NativeType;

use crate::table::format::arrow::widen_half;
use crate::table::input::{Input, InputCursor};
use crate::table::parser::{ColumnParser, ReadAs};
use crate::{Result, Task};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Element {
    Truth,
    /// Integers of 1, 2, 4 or 8 bytes.
    Signed(usize),
    Unsigned(usize),
    Half,
    Bfloat16,
    Single,
    Double,
    /// Text of so many bytes, or so many 32-bit characters, padded with zeros.
    Bytes(usize),
    Characters(usize),
    Instant(Tick),
    Duration(Tick),
}

/// The step that a time is counted in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tick {
    pub length: i64,
    pub unit: TimeUnit,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Arrangement {
    /// Row after row, each this many bytes after the one before.
    Rows { stride: usize },
    /// Column after column, as Fortran has it. Holds the stored column of each of a row's elements.
    Columns(Vec<usize>),
}

pub struct StoredArray {
    pub name: String,
    pub input: Input,
    pub start: u64,
    pub element: Element,
    pub big_endian: bool,
    pub rows: usize,
    /// The elements of a row.
    pub width: usize,
    pub arrangement: Arrangement,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::Truth => 1,
            Self::Half | Self::Bfloat16 => 2,
            Self::Single => 4,
            Self::Double | Self::Instant(_) | Self::Duration(_) => 8,
            Self::Signed(bytes) | Self::Unsigned(bytes) | Self::Bytes(bytes) => bytes,
            Self::Characters(characters) => characters.saturating_mul(4),
        }
    }

    /// Whether a row may have this many such elements. Only numbers make vectors.
    pub fn suits(self, width: usize) -> bool {
        match self {
            Self::Bytes(0) | Self::Characters(0) => false,
            Self::Bytes(_) | Self::Characters(_) | Self::Instant(_) | Self::Duration(_) => width == 1,
            _ => width > 0,
        }
    }
}

impl StoredArray {
    pub fn parser(&self) -> ColumnParser {
        match self.element {
            _ if self.width > 1 => ColumnParser::vector(self.width),
            Element::Truth | Element::Bytes(_) | Element::Characters(_) | Element::Instant(_) => {
                ColumnParser::text()
            }
            Element::Duration(_) => ColumnParser::new(ReadAs::Duration),
            _ => ColumnParser::default(),
        }
    }

    pub fn read(&self, rows: Range<usize>, task: &Task) -> Result<Box<dyn Array>> {
        let mut source = RowBytes { array: self, reader: self.input.reader(Some(task))?, rows: rows.clone() };
        let elements = source.elements().map_err(|error| self.input.error(error))?;
        if self.width == 1 {
            return Ok(elements);
        }
        let dtype = FixedSizeListArray::default_datatype(elements.dtype().clone(), self.width);
        Ok(FixedSizeListArray::new(dtype, rows.len(), elements, None).boxed())
    }
}

/// Some rows of an array, being read.
struct RowBytes<'a> {
    array: &'a StoredArray,
    reader: InputCursor,
    rows: Range<usize>,
}

impl RowBytes<'_> {
    fn elements(&mut self) -> io::Result<Box<dyn Array>> {
        let is_vector = self.array.width > 1;
        match self.array.element {
            Element::Truth if !is_vector => Ok(BooleanArray::from_trusted_len_values_iter(
                self.read::<u8>()?.iter().map(|&byte| byte != 0),
            )
            .boxed()),
            Element::Truth | Element::Unsigned(1) => self.numbers::<u8>(),
            Element::Unsigned(2) => self.numbers::<u16>(),
            Element::Unsigned(4) => self.numbers::<u32>(),
            Element::Unsigned(_) => self.numbers::<u64>(),
            Element::Signed(1) => self.numbers::<i8>(),
            Element::Signed(2) => self.numbers::<i16>(),
            Element::Signed(4) => self.numbers::<i32>(),
            Element::Signed(_) => self.numbers::<i64>(),
            Element::Half if is_vector => {
                Ok(PrimitiveArray::from_vec(self.read::<f16>()?.to_f32_vec()).boxed())
            }
            Element::Half => {
                Ok(PrimitiveArray::from_values(self.read()?.into_iter().map(widen_half)).boxed())
            }
            Element::Bfloat16 => Ok(PrimitiveArray::from_vec(self.read::<bf16>()?.to_f32_vec()).boxed()),
            Element::Single => self.numbers::<f32>(),
            Element::Double => self.numbers::<f64>(),
            Element::Bytes(length) => self.texts(length, |bytes| String::from_utf8_lossy(bytes).into()),
            Element::Characters(length) => self.texts(length, |codes: &[u32]| {
                codes
                    .iter()
                    .map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
                    .collect()
            }),
            Element::Instant(tick) => self.times(tick, Type::Timestamp(tick.unit, None)),
            Element::Duration(tick) => self.times(tick, Type::Duration(tick.unit)),
        }
    }

    fn numbers<T: NativeType>(&mut self) -> io::Result<Box<dyn Array>> {
        Ok(PrimitiveArray::from_vec(self.read::<T>()?).boxed())
    }

    fn texts<T: Pod>(
        &mut self,
        length: usize,
        decode: impl Fn(&[T]) -> String,
    ) -> io::Result<Box<dyn Array>> {
        let texts: Vec<String> = self.read()?.chunks(length).map(decode).collect();
        let unpadded: Vec<&str> = texts.iter().map(|text| text.trim_end_matches('\0')).collect();
        Ok(Utf8ViewArray::from_slice_values(unpadded).boxed())
    }

    /// NumPy's missing time is the least integer.
    fn times(&mut self, tick: Tick, dtype: Type) -> io::Result<Box<dyn Array>> {
        let in_units = |ticks: i64| ticks.checked_mul(tick.length).filter(|_| ticks != i64::MIN);
        Ok(self.read()?.into_iter().map(in_units).collect::<PrimitiveArray<i64>>().to(dtype).boxed())
    }

    /// The rows, one after another, in the machine's byte order.
    fn read<T: Pod>(&mut self) -> io::Result<Vec<T>> {
        let (array, Range { start: first, end }) = (self.array, self.rows.clone());
        let (rows, row_bytes) = (end - first, array.width * array.element.bytes());
        let mut values = vec![T::zeroed(); rows * row_bytes / size_of::<T>()];
        match &array.arrangement {
            &Arrangement::Rows { stride } if stride == row_bytes => self.fill(first * stride, &mut values)?,
            &Arrangement::Rows { stride } => {
                let mut records = vec![0u8; (rows - 1) * stride + row_bytes];
                self.fill(first * stride, &mut records)?;
                for (row, record) in
                    cast_slice_mut(&mut values).chunks_mut(row_bytes).zip(records.chunks(stride))
                {
                    row.copy_from_slice(&record[..row_bytes]);
                }
            }
            Arrangement::Columns(stored_columns) => {
                let mut column = vec![T::zeroed(); rows];
                for (at, stored) in stored_columns.iter().enumerate() {
                    self.fill((stored * array.rows + first) * size_of::<T>(), &mut column)?;
                    values.chunks_mut(array.width).zip(&column).for_each(|(row, &value)| row[at] = value);
                }
            }
        }
        if array.big_endian != cfg!(target_endian = "big") {
            cast_slice_mut::<T, u8>(&mut values).chunks_mut(size_of::<T>()).for_each(<[u8]>::reverse);
        }
        Ok(values)
    }

    fn fill<T: Pod>(&mut self, offset: usize, values: &mut [T]) -> io::Result<()> {
        self.reader.seek(SeekFrom::Start(self.array.start + offset as u64))?;
        self.reader.read_exact(cast_slice_mut(values))
    }
}
