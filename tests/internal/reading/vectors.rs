//! Columns of vectors in Parquet, Arrow, JSON and text.

use polars_arrow::array::Int32Array;

use super::binary::{ipc_file, lists, parquet_file, parquet_with};
use super::*;
use crate::table::Cells;

/// Every element of a vector column, with `None` for a missing one.
pub fn elements(table: &Table, name: &str) -> Vec<Option<f32>> {
    let (column, mut elements) = (table.column(name).expect("a column"), Vec::new());
    for index in 0..table.chunk_rows().len() {
        let chunk = table.chunk(index).expect("a chunk");
        let Cells::Vectors { values, .. } = chunk.cells(column) else { panic!("{name} holds no vectors") };
        elements.extend(values.iter().map(|&value| (!value.is_nan()).then_some(value)));
    }
    elements
}

#[test]
fn vectors_are_whole_across_pages_and_chunks() {
    for missing_row in [None, Some(0), Some(4100)] {
        let vector = |row: usize| (Some(row) != missing_row).then(|| vec![row as f32 + 0.5; 130]);
        let rows: Vec<_> = (0..4200).map(vector).collect();
        let wanted: Vec<_> = rows.iter().flat_map(|row| [row.as_ref().map(|row| row[0]); 130]).collect();
        let table = read(parquet_with(vec![("e", lists(&rows))], Some(40_000), &[]));
        assert_eq!(table.chunk_rows().len(), 4);
        assert!(elements(&table, "e") == wanted.repeat(2), "with row {missing_row:?} missing");
    }
}

#[test]
fn a_vector_of_another_length_is_refused_with_its_row() {
    let mut rows = vec![Some(vec![0.5f32, 1.5, 2.5]); 9];
    rows[6] = Some(vec![0.5, 1.5]);
    let json: String = rows.iter().flatten().map(|row| format!("{{\"e\": {row:?}}}\n")).collect();
    let column = || vec![("e", lists(&rows))];
    for file in [parquet_file(column()), ipc_file(column()), json.into()] {
        let refusal = refusal(file);
        assert!(refusal.contains("row 7: the vector in 'e' has length 2 where 3"), "{refusal}");
    }
}

#[test]
fn whole_numbers_are_a_vector_only_if_their_lists_are_equally_long() {
    let kind = |last: Vec<i8>| {
        let counts = Int32Array::from_slice([1, 2, 3]).boxed();
        let columns = vec![("e", lists(&[Some(vec![1, 2]), Some(vec![3, 4]), Some(last)])), ("n", counts)];
        kinds(&read(parquet_file(columns)))[0]
    };
    assert_eq!([kind(vec![5, 6]), kind(vec![5])], [Kind::Vector, Kind::Text]);
}

#[test]
fn json_lists_may_hold_missing_elements_and_nest_in_records() {
    let table = read("{\"m\": {\"e\" : [0.5, NaN]}}\n{\"m\":{\"\\u0065\":[1,2.5]}}\n{\"m\":{\"e\":[3,4]}}\n");
    assert_eq!(elements(&table, "m.e"), [Some(0.5), None, Some(1.0), Some(2.5), Some(3.0), Some(4.0)]);
}

#[test]
fn a_late_json_key_may_hold_vectors_and_a_null_record_is_no_column() {
    let table =
        read("{\"x\":1,\"m\":null}\n".repeat(200) + "{\"m\":{\"e\":[0.5,1.5]},\"x\":2,\"x\":3}\n{\"x\":4}\n");
    assert_eq!((names(&table), &column(&table, "x")[200][..]), ("x,m.e".into(), "3"));
    assert_eq!(elements(&table, "m.e")[399..], [None, Some(0.5), Some(1.5), None, None]);
}

#[test]
fn libsvm_is_a_label_and_a_vector() {
    let table = read("+1 1:0.5 3:2 # first\n-1 2:1\n");
    assert_eq!(
        (names(&table), column(&table, "label")),
        ("label,features".into(), vec!["1".into(), "-1".into()])
    );
    assert_eq!(elements(&table, "features"), [0.0, 0.5, 0.0, 2.0, 0.0, 0.0, 1.0, 0.0].map(Some));
}
