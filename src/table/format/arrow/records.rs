//! Arrow records. Each field inside one is a column with a name such as `address.city`, as it is in JSON.

use polars_arrow::array::{Array, StructArray};
use polars_arrow::compute::utils::combine_validities_and;
use polars_arrow::datatypes::{ArrowDataType as Type, Field};
use polars_error::{PolarsResult, polars_err};

use super::downcast;

/// Where a column lies in a file.
#[derive(Clone)]
pub struct FieldPath {
    /// The place of its outermost field among the file's.
    pub place: usize,
    /// That field, with nothing left in each record but the way to the column.
    pub outer: Field,
    /// The names along the way, and the column's own type.
    pub inner: Field,
    /// The number of records on the way.
    pub depth: usize,
}

impl FieldPath {
    /// The field itself or, if it holds records, each field inside them.
    pub fn all_in(place: usize, field: &Field) -> Vec<Self> {
        let children = match field.dtype.to_storage() {
            Type::Struct(children) if !is_sparse_vector(children) => children,
            _ => return vec![Self { place, outer: field.clone(), inner: field.clone(), depth: 0 }],
        };
        let within = |Self { outer, inner, depth, .. }| Self {
            place,
            outer: Field { dtype: Type::Struct(vec![outer]), ..field.clone() },
            inner: Field { name: format!("{}.{}", field.name, inner.name).into(), ..inner },
            depth: depth + 1,
        };
        children.iter().flat_map(|child| Self::all_in(place, child)).map(within).collect()
    }

    /// The outermost field, and then the field in each record on the way.
    pub fn steps(&self) -> impl Iterator<Item = &Field> {
        std::iter::successors(Some(&self.outer), |field| match &field.dtype {
            Type::Struct(children) => children.first(),
            _ => None,
        })
        .take(self.depth + 1)
    }

    /// The column's cells in an array of the outermost field. They are missing where a record is.
    pub fn cells(&self, mut array: Box<dyn Array>) -> PolarsResult<Box<dyn Array>> {
        for step in self.steps().skip(1) {
            let records = downcast::<StructArray>(&*array)?;
            let at = records.fields().iter().position(|field| field.name == step.name);
            let cells =
                &records.values()[at.ok_or_else(|| polars_err!(ComputeError: "a record lacks a field"))?];
            array = match cells.dtype() {
                Type::Null => cells.clone(),
                _ => cells.with_validity(combine_validities_and(cells.validity(), records.validity())),
            };
        }
        Ok(array)
    }
}

/// The values of a sparse vector, such as Spark's, mean nothing apart from their indices.
fn is_sparse_vector(fields: &[Field]) -> bool {
    ["indices", "values"].iter().all(|name| fields.iter().any(|field| field.name == *name))
}
