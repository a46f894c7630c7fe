//! NumPy and safetensors files, written by the tests themselves.

use half::{bf16, f16};

use super::containers::zip_file;
use super::vectors::elements;
use super::*;
use crate::table::ReadSchema;

const VALUES: [f32; 6] = [0.5, -1.0, 2.0, 0.25, 8.0, 3.0];

/// `descr` and `shape` are spelled as in Python.
pub fn npy(descr: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn matrix() -> Vec<u8> {
    npy("<f4", "(2, 3)", false, VALUES.map(f32::to_le_bytes).as_flattened())
}

fn safetensors(dtype: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(r#"{{"X":{{"dtype":"{dtype}","shape":[2,3],"data_offsets":[0,{}]}}}}"#, data.len());
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[test]
fn an_array_is_a_vector_column_in_every_precision_and_order() {
    let halves = VALUES.map(|value| f16::from_f32(value).to_le_bytes());
    let by_column = [0, 3, 1, 4, 2, 5].map(|at| VALUES[at].to_le_bytes());
    for file in [
        matrix(),
        npy("<f2", "(2, 3)", false, halves.as_flattened()),
        npy(">f8", "(2, 1, 3)", false, VALUES.map(|value| f64::from(value).to_be_bytes()).as_flattened()),
        npy("<f4", "(2, 3)", true, by_column.as_flattened()),
        zip_file(&[("X.npy", &matrix())]),
        safetensors("F16", halves.as_flattened()),
        safetensors("BF16", VALUES.map(|value| bf16::from_f32(value).to_le_bytes()).as_flattened()),
    ] {
        let table = read_all(&[named("X.npy", &file)], &ReadOptions::default()).unwrap();
        assert_eq!(elements(&table, "X"), VALUES.map(Some));
        assert!(refusal(&file[..file.len() - 3]).contains("cut short"));
    }
}

#[test]
fn arrays_of_another_length_are_listed_and_pickles_refused() {
    let (labels, classes) = (npy("|S3", "(2,)", false, b"catox\0"), npy("|u1", "(3,)", false, &[1, 2, 3]));
    let table = read(zip_file(&[("X.npy", &matrix()), ("y.npy", &labels), ("classes.npy", &classes)]));
    assert_eq!((names(&table), column(&table, "y")), ("X,y".into(), vec!["cat".into(), "ox".into()]));
    assert!(notes(&table).contains("left out: classes (3)"));
    assert!(refusal(npy("|O", "(2,)", false, b"\x80\x04")).contains("pickled"));
}

#[test]
fn an_array_of_new_rows_stands_for_the_fitted_vector() {
    let options = ReadOptions::default();
    let fitted = ReadSchema::of(&read_all(&[named("train.npy", matrix())], &options).unwrap(), 0..1, "");
    let further =
        |file| table::read_further(&[named("new.npy", file)], &options, &fitted, MEMORY, &Task::default());
    assert_eq!(names(&further(matrix()).unwrap()), "train");
    let fitted = ReadSchema::of(&read_all(&[named("train.npy", matrix())], &options).unwrap(), 0..1, "y");
    let test = [named("X_test.npy", matrix()), named("y_test.npy", npy("|u1", "(2,)", false, &[0, 1]))];
    assert_eq!(
        names(&table::read_further(&test, &options, &fitted, MEMORY, &Task::default()).unwrap()),
        "train,y"
    );
    let narrow = further(npy("<f4", "(1, 2)", false, &[0; 8])).unwrap_err().to_string();
    assert!(narrow.contains("has length 2 where 3"), "{narrow}");
}
