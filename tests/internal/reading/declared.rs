//! What Parquet, Arrow and JSON files declare about their columns is believed.

use polars_arrow::array::*;
use polars_arrow::datatypes::{ArrowDataType as Type, ExtensionType, IntegerType, TimeUnit};

use super::binary::{ipc_file, lists, parquet_file, parquet_with, records};
use super::*;
use crate::table::ReadSchema;

fn in_both(name: &'static str, array: Box<dyn Array>) -> [Table; 2] {
    let columns = || vec![(name, array.clone()), ("n", Int8Array::from_vec(vec![1; array.len()]).boxed())];
    [read(parquet_file(columns())), read(ipc_file(columns()))]
}

#[test]
fn categories_that_look_like_numbers_stay_categories() {
    let coded = Type::Dictionary(IntegerType::UInt32, Box::new(Type::Utf8View), false);
    let levels = Utf8ViewArray::from_slice_values(["10", "20"]).boxed();
    let wards = DictionaryArray::try_new(coded, UInt32Array::from_slice([1, 0]), levels).unwrap();
    assert_eq!(in_both("ward", wards.boxed()).map(|table| kinds(&table)[0]), [Kind::Text; 2]);
    for declared in [
        ("pandas", r#"{"columns": [{"field_name": "ward", "pandas_type": "categorical"}]}"#),
        ("huggingface", r#"{"info": {"features": {"ward": {"_type": "ClassLabel"}}}}"#),
    ] {
        let file = parquet_with(vec![("ward", Int8Array::from_slice([10, 20]).boxed())], None, &[declared]);
        assert_eq!(kinds(&read(file)), [Kind::Text]);
    }
}

#[test]
fn the_index_of_pandas_is_known() {
    let numbers = || Int8Array::from_slice([7, 3]).boxed();
    let columns = vec![("x", numbers()), ("case", numbers()), ("__index_level_1__", numbers())];
    let table = read(parquet_with(columns, None, &[("pandas", r#"{"index_columns": ["case"]}"#)]));
    assert_eq!(table.reading.index_columns, ["case", "c3"]);

    let in_order = parquet_file(vec![("x", numbers()), ("y", numbers())]);
    let shuffled = parquet_file(vec![("x", numbers()), ("y", numbers()), ("__index_level_0__", numbers())]);
    let table = read_all(&[source(in_order), source(shuffled)], &ReadOptions::default()).unwrap();
    assert_eq!((table.rows(), table.reading.index_columns), (8, vec!["c3".into()]));
}

#[test]
fn pandas_json_keeps_its_row_names_categories_and_durations() {
    for layout in [
        r#"{"x":{"p":1,"q":2},"y":{"p":"a","q":"b"}}"#,
        r#"{"p":{"x":1,"y":"a"},"q":{"x":2,"y":"b"}}"#,
        r#"{"columns":["x","y"],"index":["p","q"],"data":[[1,"a"],[2,"b"]]}"#,
    ] {
        let table = read(layout);
        assert_eq!(cells(&table), [["p", "1", "a"], ["q", "2", "b"]], "{layout}");
        assert_eq!(table.reading.index_columns, ["c1"]);
    }
    let table = read(
        r#"{"schema": {"fields": [{"name": "index"}, {"name": "ward", "constraints": {"enum": [10]}},
            {"name": "stay", "type": "duration"}], "primaryKey": ["index"]},
            "data": [{"index": 0, "ward": 10, "stay": "P0DT1H0M0S"}]}"#,
    );
    assert_eq!((kinds(&table)[1], column(&table, "stay")), (Kind::Text, vec!["3600".into()]));
    assert_eq!(table.reading.index_columns, ["index"]);
}

#[test]
fn half_precision_and_extension_types_are_read() {
    let halves = Float16Array::from_values(
        [0.7, -2.0].map(|value| bytemuck::cast(half::f16::from_f32(value).to_bits())),
    );
    for table in in_both("h", halves.boxed()) {
        assert_eq!(column(&table, "h")[..2], ["0.7", "-2"]);
    }
    let flag = ExtensionType { name: "arrow.bool8".into(), inner: Type::Int8, metadata: None };
    let flags = Int8Array::from_slice([0, 1]).to(Type::Extension(flag.into())).boxed();
    assert_eq!(column(&read(ipc_file(vec![("flag", flags)])), "flag")[..2], ["0", "1"]);
}

#[test]
fn binary_keys_stay_distinct() {
    let keys = BinaryViewArray::from_slice_values([[0xff, 1], [0xfe, 1]]).boxed();
    for table in in_both("key", keys) {
        assert_eq!(column(&table, "key")[..2], ["0xff01", "0xfe01"]);
    }
}

#[test]
fn a_record_gives_the_columns_that_it_gives_in_json() {
    let city = Utf8ViewArray::from_slice_values(["Oslo", "Bern"]).boxed();
    let place = records(vec![("city", city), ("zone", Int8Array::from_slice([4, 5]).boxed())], &[true, true]);
    let json = read("{\"m\":{\"at\":{\"city\":\"Oslo\",\"zone\":4}},\"n\":1}\n{\"n\":1}\n".repeat(2));
    for table in in_both("m", records(vec![("at", place)], &[true, false])) {
        assert_eq!((names(&table), cells(&table)), (names(&json), cells(&json)));
    }
}

#[test]
fn an_odd_column_does_not_sink_the_file() {
    let endless = Int64Array::from_slice([0, i64::MAX]).to(Type::Timestamp(TimeUnit::Microsecond, None));
    for table in in_both("until", endless.boxed()) {
        assert_eq!(column(&table, "until")[..2], ["1970-01-01 00:00:00", ""]);
    }
    let uneven = lists(&[1, 2, 3, 4].map(|length| Some(vec![0.5; length])));
    let columns = |count: usize| {
        let numbers = || Int8Array::from_slice([1, 2, 3, 4]).boxed();
        [("trace", uneven.clone()), ("y", numbers()), ("x", numbers())][..count].to_vec()
    };
    for write in [parquet_file, ipc_file] {
        let table = read(write(columns(3)));
        assert!(names(&table) == "y,x" && notes(&table).contains("left out: trace"));
        assert!(refusal(write(columns(2))).contains("left out: trace"));
    }
}

#[test]
fn a_key_that_new_json_records_lack_is_missing() {
    let fitted = ReadSchema::of(&read(clean()), 0..3, "y").keeping_every_line();
    let options = ReadOptions::default();
    for batch in [r#"{"a": 1.5, "k": 2}"#, r#"[{"a": 1.5, "k": 2}]"#] {
        let table =
            table::read_further(&[source(batch)], &options, &fitted, MEMORY, &Task::default()).unwrap();
        assert_eq!((names(&table), cells(&table).concat().join(",")), ("a,k,b".into(), "1.5,2,".into()));
    }
    let table = table::read_further(&[source("{}")], &options, &fitted, MEMORY, &Task::default()).unwrap();
    assert_eq!(cells(&table), [["", "", ""]]);
}
