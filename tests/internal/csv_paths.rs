//! Delimited text gives the same table with the short way for plain numbers as it does field by field.

use proptest::prelude::*;

use crate::Task;
use crate::table::{self, ReadOptions, Source};

const MEMORY: u64 = 1 << 30;
/// In tests, the reader keeps a file of this name away from the short way.
const FIELD_BY_FIELD: &str = "field by field";
/// More rows than the reader looks at to infer the kinds, so that the odd cells come as a surprise.
const PLAIN_ROWS: usize = 700;

const ODD_CELLS: &[&str] = &[
    "",
    " ",
    "NA",
    "N/A",
    "NaN",
    "nan",
    "null",
    "None",
    "-",
    "?",
    "inf",
    "-inf",
    "Infinity",
    "0",
    "-0",
    "+1",
    "007",
    "1.",
    ".5",
    "1e3",
    "1.234",
    "-0.123",
    "12345678.1234567",
    "123456789.5",
    "0.123456789",
    "99999999.99999999",
    "1.2.3",
    "1.5x",
    "1,234",
    "1E-3",
    "1e",
    "1e400",
    " 2",
    "2 ",
    "0x10",
    "1_000",
    "5%",
    "$5",
    "(5)",
    "<0.5",
    "9007199254740993",
    "0.30000000000000004",
    "true",
    "word",
    " word ",
    "früh",
    "#1",
    "\"\"",
    "\"3.5\"",
    "\"NA\"",
    "\"a,b\"",
    "\"a;b\"",
    "\"a \"\"b\"\"\"",
    "\"two\nlines\"",
    "5\" nail",
];

/// All that a reader of the table can see of it, or the refusal.
fn contents(name: &str, text: &str) -> Vec<String> {
    let source = Source::Bytes { name: name.into(), bytes: text.as_bytes().into() };
    let table = match table::read(&[source], &ReadOptions::default(), MEMORY, &Task::default()) {
        Ok(table) => table,
        Err(error) => return vec![error.to_string().replace(name, "")],
    };
    let mut lines = Vec::new();
    for column in &table.columns {
        let profile = &column.profile;
        let figures = (profile.filled, profile.missing, profile.distinct, profile.min, profile.max);
        lines.push(format!("{} {:?} {figures:?} {}", column.name, column.kind, column.loses_spellings));
    }
    lines.extend(table.reading.notes.iter().map(|note| note.message.to_string().replace(name, "")));
    for (index, rows) in table.chunk_rows().iter().enumerate() {
        let chunk = table.chunk(index).expect("a chunk");
        for row in 0..rows.len() {
            let cells: Vec<_> = (0..table.columns.len()).map(|column| chunk.text(column, row)).collect();
            lines.push(format!("{cells:?}"));
        }
    }
    lines
}

#[track_caller]
fn assert_paths_agree(text: &str, what: &str) {
    let (fast, careful) = (contents("the short way", text), contents(FIELD_BY_FIELD, text));
    for (fast, careful) in fast.iter().zip(&careful) {
        assert_eq!(fast, careful, "the short way (left) and field by field (right), with {what}");
    }
    assert_eq!(fast.len(), careful.len(), "{what}");
}

/// A header, then rows of a fraction, a word, a count and a class.
fn plain_lines() -> Vec<Vec<String>> {
    let header = ["size", "colour", "count", "y"].map(String::from).to_vec();
    let row = |row: usize| {
        let size = format!("{:.2}", (row * 37 % 1000) as f64 / 100.0 - 5.0);
        vec![
            size,
            ["red", "green", "blue"][row % 3].into(),
            (row * 7 % 50).to_string(),
            (row % 2).to_string(),
        ]
    };
    [header].into_iter().chain((0..PLAIN_ROWS).map(row)).collect()
}

fn text_of(lines: &[Vec<String>], separator: &str, line_end: &str) -> String {
    lines.iter().map(|cells| cells.join(separator) + line_end).collect()
}

#[test]
fn each_odd_cell_is_read_alike_in_each_column() {
    for cell in ODD_CELLS {
        for column in 0..4 {
            let mut lines = plain_lines();
            lines[PLAIN_ROWS - 50][column] = cell.to_string();
            assert_paths_agree(&text_of(&lines, ",", "\n"), &format!("{cell:?} in column {column}"));
        }
    }
}

#[test]
fn each_odd_line_is_read_alike() {
    for line in
        ["", ",,,", "1.5,red", "1.5,red,3", "1.5,red,3,1,9", "1.5,red,3,1,", "size,colour,count,y", "# note"]
    {
        let mut lines = plain_lines();
        lines[PLAIN_ROWS - 50] = vec![line.into()];
        assert_paths_agree(&text_of(&lines, ",", "\n"), &format!("the line {line:?}"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_digits_are_read_alike(
        numbers in prop::collection::vec("-?[0-9]{1,10}(\\.[0-9]{1,10})?", 40),
        mark in prop::sample::select(&[".", ","][..]),
    ) {
        let rows: String = numbers.iter().map(|number| format!("{};yes\n", number.replace('.', mark))).collect();
        assert_paths_agree(&format!("x;y\n{rows}"), mark);
    }

    #[test]
    fn several_odd_cells_are_read_alike_in_any_dialect(
        odd in prop::collection::vec((1..=PLAIN_ROWS, 0..4usize, prop::sample::select(ODD_CELLS)), 0..4),
        separator in prop::sample::select(&[",", ";", "\t", "|"][..]),
        line_end in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let mut lines = plain_lines();
        for &(row, column, cell) in &odd {
            lines[row][column] = cell.into();
        }
        assert_paths_agree(&text_of(&lines, separator, line_end), &format!("{odd:?}"));
    }
}
