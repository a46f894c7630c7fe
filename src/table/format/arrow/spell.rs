//! The cells of an Arrow array as a text file would spell them.

use std::borrow::Cow;

use chrono::{DateTime, FixedOffset, NaiveDate};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, DictionaryArray, DictionaryKey, FixedSizeBinaryArray,
    PrimitiveArray, StaticArray, Utf8ViewArray, get_display,
};
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};
use polars_arrow::match_integer_type;
use polars_arrow::temporal_conversions as temporal;
use polars_compute::cast::cast_default;
use polars_error::PolarsResult;
use serde_json::Value;

use super::lists::ListCells;
use super::{downcast, numbers};
use crate::table::cell::{duration, number};

/// Gives the text of the cell in a row, or `None` if it is missing.
pub type Speller<'a> = Box<dyn Fn(usize) -> Option<Cow<'a, str>> + 'a>;

pub fn speller(array: &dyn Array) -> PolarsResult<Speller<'_>> {
    Ok(match array.dtype().to_storage() {
        Type::Null => Box::new(|_| None),
        Type::Boolean => {
            let truths = downcast::<BooleanArray>(array)?;
            Box::new(|row| Some(if truths.get(row)? { "true" } else { "false" }.into()))
        }
        Type::Utf8View => {
            let texts = downcast::<Utf8ViewArray>(array)?;
            Box::new(|row| Some(texts.get(row)?.into()))
        }
        Type::Utf8 | Type::LargeUtf8 => {
            let texts = downcast::<Utf8ViewArray>(&*cast_default(array, &Type::Utf8View)?)?.clone();
            Box::new(move |row| Some(texts.get(row)?.to_owned().into()))
        }
        Type::Binary | Type::LargeBinary | Type::BinaryView => {
            let cells = downcast::<BinaryViewArray>(&*cast_default(array, &Type::BinaryView)?)?.clone();
            Box::new(move |row| Some(text_or_hexadecimal(cells.get(row)?).into()))
        }
        Type::FixedSizeBinary(_) => {
            let cells = downcast::<FixedSizeBinaryArray>(array)?;
            Box::new(|row| Some(text_or_hexadecimal(cells.get(row)?).into()))
        }
        Type::Dictionary(key, ..) => match_integer_type!(key, |$Key| {
            dictionary(downcast::<DictionaryArray<$Key>>(array)?)?
        }),
        Type::List(_) | Type::LargeList(_) | Type::FixedSizeList(..) => lists(ListCells::of(array)?)?,
        Type::Timestamp(unit, zone) => timestamps(downcast(array)?, *unit, zone.as_deref()),
        Type::Date32 => {
            let days = downcast::<PrimitiveArray<i32>>(array)?;
            Box::new(|row| Some(NaiveDate::from_epoch_days(days.get(row)?)?.to_string().into()))
        }
        &(Type::Decimal(_, scale) | Type::Decimal64(_, scale) | Type::Decimal32(_, scale)) => {
            let digits = numbers::digits(array)?;
            Box::new(move |row| Some(decimal(digits.get(row)?, scale).into()))
        }
        Type::Duration(_) => {
            let seconds = numbers::doubles(array)?;
            Box::new(move |row| Some(duration::spell(seconds.get(row)?).into()))
        }
        Type::Float16 | Type::Float32 | Type::Float64 => {
            let doubles = numbers::doubles(array)?;
            Box::new(move |row| Some(number::spell(doubles.get(row)?).into()))
        }
        _ => {
            let display = get_display(array, "");
            Box::new(move |row| {
                let mut text = String::new();
                (array.is_valid(row) && display(&mut text, row).is_ok()).then(|| text.into())
            })
        }
    })
}

fn dictionary<K: DictionaryKey>(array: &DictionaryArray<K>) -> PolarsResult<Speller<'_>> {
    let level = speller(&**array.values())?;
    Ok(Box::new(move |row| if array.is_valid(row) { level(array.key_value(row)) } else { None }))
}

/// As JSON, which is how the same list reaches us from a JSON file.
fn lists(lists: ListCells<'_>) -> PolarsResult<Speller<'_>> {
    let is_text = !numbers::is_number(lists.elements.dtype().to_storage());
    let element = speller(lists.elements)?;
    let as_json = move |at: usize| match element(at) {
        None => "null".into(),
        Some(text) if is_text => Value::from(text).to_string().into(),
        Some(number) => number,
    };
    Ok(Box::new(move |row| {
        Some(format!("[{}]", lists.range(row)?.map(&as_json).collect::<Vec<_>>().join(",")).into())
    }))
}

/// On the clock of their zone, if they have one. Databases' infinite times are missing.
fn timestamps<'a>(ticks: &'a PrimitiveArray<i64>, unit: TimeUnit, zone: Option<&str>) -> Speller<'a> {
    let utc = move |row: usize| {
        let ticks = ticks.get(row).filter(|ticks| ticks.unsigned_abs() < i64::MAX as u64)?;
        Some(match unit {
            TimeUnit::Second => DateTime::from_timestamp(ticks, 0)?,
            TimeUnit::Millisecond => DateTime::from_timestamp_millis(ticks)?,
            TimeUnit::Microsecond => DateTime::from_timestamp_micros(ticks)?,
            TimeUnit::Nanosecond => DateTime::from_timestamp_nanos(ticks),
        })
    };
    let Some(zone) = zone else { return Box::new(move |row| Some(utc(row)?.naive_utc().to_string().into())) };
    let (fixed, named) = (temporal::parse_offset(zone).ok(), TimeZone::get(zone).unwrap_or(TimeZone::UTC));
    Box::new(move |row| {
        let instant = utc(row)?;
        let in_named = || {
            let seconds = instant.timestamp().clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
            FixedOffset::east_opt(named.to_offset(Timestamp::from_second(seconds).ok()?).seconds())
        };
        Some(instant.with_timezone(&fixed.or_else(in_named)?).to_rfc3339().into())
    })
}

/// With all of its `scale` decimals, as in `-0.50`.
fn decimal(digits: i128, scale: usize) -> String {
    let mut text = format!("{:0width$}", digits.unsigned_abs(), width = scale + 1);
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
    if digits < 0 { format!("-{text}") } else { text }
}

/// Binary cells are often keys, which must stay distinct. Of a long one, such as an image, a hash does that.
fn text_or_hexadecimal(bytes: &[u8]) -> String {
    use std::hash::BuildHasher;
    /// As long as a SHA-256 digest.
    const LONGEST_KEY: usize = 32;
    match std::str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
        _ if bytes.len() > LONGEST_KEY => {
            format!("binary-{:016x}", foldhash::quality::FixedState::default().hash_one(bytes))
        }
        _ => bytes.iter().fold("0x".into(), |text, byte| text + &format!("{byte:02x}")),
    }
}
