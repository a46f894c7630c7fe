//! Arrow's many types of number as doubles that mean what the same cells mean in a text file.

use half::f16;
use polars_arrow::array::{Array, Float16Array, PrimitiveArray};
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};
use polars_arrow::temporal_conversions::timeunit_scale;
use polars_arrow::types::NativeType;
use polars_compute::cast::cast_default;
use polars_error::PolarsResult;

use super::downcast;
use crate::table::builder::ParsedColumn;
use crate::table::cell::number::EXACT;
use crate::table::parser::ColumnParser;
use crate::table::stats::CellStats;

/// The powers of ten that a double holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
    1e19, 1e20, 1e21, 1e22,
];

pub fn is_number(dtype: &Type) -> bool {
    use Type::*;
    is_integer(dtype)
        || is_float(dtype)
        || matches!(dtype, Decimal(..) | Decimal32(..) | Decimal64(..) | Duration(_))
}

pub fn is_integer(dtype: &Type) -> bool {
    use Type::*;
    matches!(dtype, Int8 | Int16 | Int32 | Int64 | Int128 | UInt8 | UInt16 | UInt32 | UInt64 | UInt128)
}

pub fn is_float(dtype: &Type) -> bool {
    matches!(dtype, Type::Float16 | Type::Float32 | Type::Float64)
}

pub fn build(array: &dyn Array, parser: &ColumnParser) -> PolarsResult<ParsedColumn> {
    let dtype = array.dtype().to_storage();
    // A version 1 model was fitted on a duration's ticks.
    let is_raw = parser.keeps_raw_units() && matches!(dtype, Type::Duration(_));
    let doubles = if is_raw { doubles(&*cast_default(array, &Type::Int64)?)? } else { doubles(array)? };
    let values = if doubles.has_nulls() {
        doubles.iter().map(|value| value.copied().unwrap_or(f64::NAN)).collect()
    } else {
        doubles.values().clone()
    };
    let mut parsed = ParsedColumn::from_numbers(values, CellStats::default(), parser);
    let summary = parsed.stats.summary;
    let is_exact = is_integer(dtype) || matches!(dtype, Type::Decimal(_, 0));
    if is_exact && summary.filled > 0 && summary.max.max(-summary.min) >= EXACT {
        for integer in
            digits(array)?.iter().flatten().filter(|integer| integer.unsigned_abs() >= EXACT as u128)
        {
            parsed.stats.see_long(Some(*integer));
        }
    }
    Ok(parsed)
}

/// Durations are in seconds.
pub fn doubles(array: &dyn Array) -> PolarsResult<PrimitiveArray<f64>> {
    Ok(match array.dtype().to_storage() {
        Type::Float64 => downcast::<PrimitiveArray<f64>>(array)?.clone(),
        Type::Float32 => map(downcast(array)?, widen_single),
        Type::Float16 => map(downcast::<Float16Array>(array)?, |value| widen_half(value.0)),
        &Type::Duration(unit) => {
            let per_second = timeunit_scale(TimeUnit::Second, unit).recip().round();
            map(downcast(array)?, |ticks: i64| ticks as f64 / per_second)
        }
        Type::Int128 => map(downcast(array)?, |integer: i128| integer as f64),
        &(Type::Decimal(_, scale) | Type::Decimal64(_, scale) | Type::Decimal32(_, scale)) => {
            let unit = 10f64.powi(scale as i32);
            map(&digits(array)?, |digits| digits as f64 / unit)
        }
        _ => downcast::<PrimitiveArray<f64>>(&*cast_default(array, &Type::Float64)?)?.clone(),
    })
}

/// The elements of vectors.
pub fn singles(array: &dyn Array) -> PolarsResult<PrimitiveArray<f32>> {
    Ok(match array.dtype() {
        Type::Float16 => map(downcast::<Float16Array>(array)?, |value| value.0.to_f32()),
        _ => downcast::<PrimitiveArray<f32>>(&*cast_default(array, &Type::Float32)?)?.clone(),
    })
}

/// An integer, or a decimal without its point.
pub fn digits(array: &dyn Array) -> PolarsResult<PrimitiveArray<i128>> {
    Ok(match array.dtype().to_storage() {
        Type::Int128 | Type::Decimal(..) => downcast::<PrimitiveArray<i128>>(array)?.clone(),
        Type::Decimal32(..) => map(downcast(array)?, |digits: i32| digits.into()),
        Type::Decimal64(..) => map(downcast(array)?, |digits: i64| digits.into()),
        Type::UInt64 => map(downcast(array)?, |integer: u64| integer.into()),
        _ => map(downcast(&*cast_default(array, &Type::Int64)?)?, |integer: i64| integer.into()),
    })
}

fn map<T: NativeType, U: NativeType>(
    array: &PrimitiveArray<T>,
    convert: impl Fn(T) -> U,
) -> PrimitiveArray<U> {
    let values = array.values().iter().map(|&value| convert(value)).collect();
    PrimitiveArray::from_vec(values).with_validity(array.validity().cloned())
}

/// The double that the number's shortest spelling reads as. So a stored 0.7 is 0.7, and not 0.699999988.
fn widen_single(value: f32) -> f64 {
    // Outside this range, a power of ten that the arithmetic needs is not exact.
    if (1e-13..1e7).contains(&value.abs()) {
        shortest::<6, 9>(value.into(), |decimal| decimal as f32 == value)
    } else if value == 0.0 || !value.is_finite() {
        value.into()
    } else {
        ryu::Buffer::new().format_finite(value).parse().unwrap_or(value.into())
    }
}

/// As [`widen_single`], for half precision.
pub fn widen_half(value: f16) -> f64 {
    shortest::<3, 5>(value.to_f64(), |decimal| f16::from_f64(decimal) == value)
}

/// `value` rounded to the fewest digits that are stored as the same number. The format keeps any decimal of `KEPT`
/// digits, and `ENOUGH` digits tell all its numbers apart. This is several times quicker than printing the number.
#[inline]
fn shortest<const KEPT: i32, const ENOUGH: i32>(value: f64, is_stored_alike: impl Fn(f64) -> bool) -> f64 {
    // Adding and subtracting this leaves the nearest integer, without a call to the maths library.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    // 1233 / 4096 is log₁₀ 2, so the leading digit stands at this power of ten or the next.
    let power = ((((value.to_bits() >> 52) & 0x7ff) as i32 - 1023) * 1233) >> 12;
    let mut best = value;
    for digits in (KEPT - 1..ENOUGH + 1).rev() {
        let scale = POWERS_OF_TEN[(digits - 1 - power).clamp(0, 22) as usize];
        let decimal = (value * scale + ROUNDER - ROUNDER) / scale;
        best = if is_stored_alike(decimal) { decimal } else { best };
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_number_becomes_the_double_that_its_spelling_reads_as() {
        let mut random = fastrand::Rng::with_seed(1);
        let drawn = (0..100_000).map(|_| (random.f32() - 0.5) * 10f32.powi(random.i32(-20..20)));
        for value in drawn.chain([0.7, -0.1, 0.0, 9.99999, 1e-13, 16_777_216.0]) {
            let (wide, spelled) = (widen_single(value), value.to_string().parse::<f64>().unwrap());
            // Where two spellings are equally short and equally near, either will do.
            let is_tie = wide as f32 == value && wide.to_string().len() == spelled.to_string().len();
            assert!(wide == spelled || (is_tie && value.abs() > 1.0), "{value} became {wide}");
        }
        assert_eq!(
            [0.7, -12.3, 0.001, 2050.0].map(|value| widen_half(f16::from_f64(value))),
            [0.7, -12.3, 0.001, 2050.0]
        );
    }
}
