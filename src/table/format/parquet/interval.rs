//! Parquet's intervals, which DuckDB writes for a difference of times, as durations.

use polars_arrow::array::{Array, FixedSizeBinaryArray, Int64Array};
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};

/// The months, days and milliseconds, each in 32 bits.
pub const STORED: Type = Type::FixedSizeBinary(12);
pub const READ: Type = Type::Duration(TimeUnit::Millisecond);

/// A month has 30 days, as it has when DuckDB or PostgreSQL turns an interval into seconds.
const MILLISECONDS: [i64; 3] = [30 * 86_400_000, 86_400_000, 1];

pub fn durations(stored: &dyn Array) -> Option<Box<dyn Array>> {
    let length = |bytes: &[u8]| -> i64 {
        let parts = bytes.as_chunks().0.iter().map(|&part| i64::from(i32::from_le_bytes(part)));
        parts.zip(MILLISECONDS).map(|(count, size)| count * size).sum()
    };
    let intervals = stored.as_any().downcast_ref::<FixedSizeBinaryArray>()?;
    Some(intervals.iter().map(|bytes| bytes.map(length)).collect::<Int64Array>().to(READ).boxed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_days_and_milliseconds_add_up() {
        let stored = FixedSizeBinaryArray::from([Some(*b"\x01\0\0\0\x02\0\0\0\x03\0\0\0"), None]);
        let wanted = Int64Array::from([Some(32 * 86_400_000 + 3), None]).to(READ).boxed();
        assert_eq!(durations(&stored), Some(wanted));
    }
}
