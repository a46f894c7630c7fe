//! The Arrow fields that a Parquet file's columns are decoded as.

use polars_arrow::datatypes::{ArrowDataType as Type, Field, TimeUnit};
use polars_parquet::parquet::schema::types::PrimitiveLogicalType;
use polars_parquet::read::FileMetadata;
use polars_parquet::read::schema::{
    SchemaInferenceOptions, infer_schema, parquet_to_arrow_schema_with_options,
};

use super::interval;
use crate::table::format::guard::guarded;
use crate::table::input::Input;

/// Parquet's own types say how the values are stored. The Arrow schema that some writers add may differ from them, or
/// hold types that polars lacks, so it is asked only for what Parquet cannot say: durations, categories, zones and 128-bit integers.
pub fn fields(input: &Input, metadata: &FileMetadata) -> Vec<Field> {
    // Spark's 96-bit times go beyond the years that nanoseconds can count.
    let options = SchemaInferenceOptions { int96_coerce_to_timeunit: TimeUnit::Microsecond };
    let stored = parquet_to_arrow_schema_with_options(metadata.schema().fields(), &Some(options));
    let declared = guarded(input, || infer_schema(metadata).map_err(|error| input.error(error))).ok();
    let mut fields: Vec<Field> = stored.iter_values().cloned().collect();
    for field in &mut fields {
        if matches!(field.dtype, Type::Interval(_)) {
            field.dtype = interval::READ;
        }
        if let Some(declared) = declared.as_ref().and_then(|schema| schema.get(&field.name)) {
            refine(&mut field.dtype, &declared.dtype);
        }
    }
    for leaf in metadata.schema().columns() {
        if leaf.descriptor.primitive_type.logical_type == Some(PrimitiveLogicalType::Float16)
            && let Some(at) = stored.index_of(&leaf.path_in_schema[0])
        {
            read_as_half(&mut fields[at].dtype);
        }
    }
    fields
}

fn refine(stored: &mut Type, declared: &Type) {
    match (&mut *stored, declared.to_storage()) {
        (Type::Int64, duration @ Type::Duration(_)) => *stored = duration.clone(),
        (Type::FixedSizeBinary(16), long @ (Type::Int128 | Type::UInt128)) => *stored = long.clone(),
        (Type::Utf8View, coded @ Type::Dictionary(..)) => *stored = coded.clone(),
        (Type::Timestamp(_, zone), Type::Timestamp(_, named)) => *zone = named.clone(),
        (Type::Struct(fields), Type::Struct(declared)) => fields
            .iter_mut()
            .zip(declared)
            .for_each(|(field, declared)| refine(&mut field.dtype, &declared.dtype)),
        _ => {}
    }
}

/// polars takes half precision for pairs of bytes.
fn read_as_half(dtype: &mut Type) {
    match dtype {
        Type::FixedSizeBinary(2) => *dtype = Type::Float16,
        Type::LargeList(element) => read_as_half(&mut element.dtype),
        _ => {}
    }
}
