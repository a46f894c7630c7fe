//! NumPy's `.npy` files, and the `.npz` archives of them.

use std::io::Seek;
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TimeUnits, TypeChar, TypeStr};
use polars_arrow::datatypes::TimeUnit;

use super::stored::{Arrangement, Element, StoredArray, Tick};
use crate::Result;
use crate::error::refuse;
use crate::table::format::OpenFile;
use crate::table::format::guard::guarded;
use crate::table::input::Input;
use crate::table::limits;

pub fn open_npy(input: Input) -> Result<OpenFile> {
    let (mut arrays, mut unreadable) = (Vec::new(), Vec::new());
    add_arrays(&input, &input.name, &mut arrays, &mut unreadable)?;
    let file = super::open("NumPy array", &input.name, arrays, &unreadable)?;
    Ok(OpenFile { is_named_after_file: file.names == [array_name(&input)], ..file })
}

pub fn open_npz(file: &str, members: &[Input]) -> Result<OpenFile> {
    if ["format.npy", "shape.npy", "data.npy"]
        .iter()
        .all(|name| members.iter().any(|member| member.name == *name))
    {
        refuse!(
            Table,
            "{file} is a sparse matrix of SciPy's; save it with sklearn.datasets.dump_svmlight_file(x, y, 'table.svm')"
        );
    }
    let (mut arrays, mut unreadable) = (Vec::new(), Vec::new());
    for member in members {
        add_arrays(member, &format!("{} in {file}", member.name), &mut arrays, &mut unreadable)?;
    }
    super::open("NumPy arrays", file, arrays, &unreadable)
}

/// Adds the array in a `.npy` file under the file's name or, if it holds records, each field under its own.
fn add_arrays(
    input: &Input,
    place: &str,
    arrays: &mut Vec<StoredArray>,
    unreadable: &mut Vec<String>,
) -> Result<()> {
    let mut reader = input.reader(None)?;
    let header = guarded(input, || NpyHeader::from_reader(&mut reader).map_err(|error| input.error(error)))?;
    if header.uses_pickled_array() {
        refuse!(
            Table,
            "{place} holds pickled Python objects, which could run code when read; save it again after .astype(str) or .astype(float)"
        );
    }
    let mut start = reader.stream_position().map_err(|error| input.error(error))?;
    let (dtype, shape) =
        (header.dtype(), header.shape().iter().map(|&side| side as usize).collect::<Vec<_>>());
    let item_bytes = dtype.num_bytes().unwrap_or(usize::MAX);
    let bytes = shape.iter().try_fold(item_bytes, |bytes, &side| bytes.checked_mul(side));
    if bytes.is_none_or(|bytes| bytes as u64 > input.size - start) {
        refuse!(Table, "cannot read {place}: it is cut short");
    }
    let name = array_name(input);
    let Some((&rows, sides)) = shape.split_first() else {
        unreadable.push(name);
        return Ok(());
    };
    let items = sides.iter().fold(1usize, |items, &side| items.saturating_mul(side));
    limits::check_vector(place, items)?;
    let fields = match dtype {
        DType::Record(fields) if items == 1 => fields,
        dtype => vec![npyz::Field { name, dtype }],
    };
    for field in fields {
        let (mut dtype, mut width) = (&field.dtype, items);
        while let DType::Array(length, inner) = dtype {
            (dtype, width) = (inner, width.saturating_mul(*length as usize));
        }
        let stored = if let DType::Plain(code) = dtype { element(code).zip(Some(code)) } else { None };
        match stored.filter(|(element, _)| element.suits(width)) {
            Some((element, code)) => {
                let arrangement = match header.order() {
                    Order::Fortran if items > 1 => Arrangement::Columns(fortran_columns(sides)),
                    _ => Arrangement::Rows { stride: items * item_bytes },
                };
                let (name, input, big_endian) =
                    (field.name, input.clone(), code.endianness() == Endianness::Big);
                arrays.push(StoredArray {
                    name,
                    input,
                    start,
                    element,
                    big_endian,
                    rows,
                    width,
                    arrangement,
                });
            }
            // Records have padding without a name.
            None if field.name.is_empty() => {}
            None => unreadable.push(field.name),
        }
        start += field.dtype.num_bytes().unwrap_or(0) as u64;
    }
    Ok(())
}

fn array_name(input: &Input) -> String {
    let name = Path::new(&input.name).file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once(".npy").map_or(&*name, |(stem, _)| stem).to_owned()
}

fn element(code: &TypeStr) -> Option<Element> {
    Some(match (code.type_char(), code.size_field() as usize) {
        (TypeChar::Bool, 1) => Element::Truth,
        (TypeChar::Int, bytes @ (1 | 2 | 4 | 8)) => Element::Signed(bytes),
        (TypeChar::Uint, bytes @ (1 | 2 | 4 | 8)) => Element::Unsigned(bytes),
        (TypeChar::Float, 2) => Element::Half,
        (TypeChar::Float, 4) => Element::Single,
        (TypeChar::Float, 8) => Element::Double,
        (TypeChar::ByteStr, bytes) => Element::Bytes(bytes),
        (TypeChar::UnicodeStr, characters) => Element::Characters(characters),
        (TypeChar::DateTime, 8) => Element::Instant(tick(code.time_units()?)?),
        (TypeChar::TimeDelta, 8) => Element::Duration(tick(code.time_units()?)?),
        _ => return None,
    })
}

/// `None` for months and years, which have no one length, and for less than a nanosecond.
fn tick(units: TimeUnits) -> Option<Tick> {
    let (length, unit) = match units {
        TimeUnits::Week => (7 * 86_400, TimeUnit::Second),
        TimeUnits::Day => (86_400, TimeUnit::Second),
        TimeUnits::Hour => (3600, TimeUnit::Second),
        TimeUnits::Minute => (60, TimeUnit::Second),
        TimeUnits::Second => (1, TimeUnit::Second),
        TimeUnits::Millisecond => (1, TimeUnit::Millisecond),
        TimeUnits::Microsecond => (1, TimeUnit::Microsecond),
        TimeUnits::Nanosecond => (1, TimeUnit::Nanosecond),
        _ => return None,
    };
    Some(Tick { length, unit })
}

/// For each element of a row with these `sides`, last index fastest, its place with the first index fastest.
fn fortran_columns(sides: &[usize]) -> Vec<usize> {
    let (mut columns, mut stride) = (vec![0], 1);
    for &side in sides {
        columns =
            columns.iter().flat_map(|column| (0..side).map(move |index| column + index * stride)).collect();
        stride *= side;
    }
    columns
}
