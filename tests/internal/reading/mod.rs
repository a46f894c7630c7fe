//! Tables as people save them, through the library's reader.

mod arrays;
mod binary;
mod cells;
mod combining;
mod containers;
mod declared;
mod dialects;
mod every_format;
mod formats;
mod headers;
mod large;
mod lines;
mod properties;
mod vectors;

use crate::table::{self, Kind, ReadOptions, Source, Table};
use crate::{Result, Task};

const MEMORY: u64 = 1 << 30;

fn source(bytes: impl AsRef<[u8]>) -> Source {
    named("t", bytes)
}

fn named(name: &str, bytes: impl AsRef<[u8]>) -> Source {
    Source::Bytes { name: name.into(), bytes: bytes.as_ref().into() }
}

fn read_all(sources: &[Source], options: &ReadOptions) -> Result<Table> {
    table::read(sources, options, MEMORY, &Task::default())
}

fn read_with(bytes: impl AsRef<[u8]>, options: ReadOptions) -> Table {
    read_all(&[source(bytes)], &options).expect("a table")
}

fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, ReadOptions::default())
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_all(&[source(bytes)], &ReadOptions::default()).expect_err("a refusal").to_string()
}

/// Every cell as text, row by row.
fn cells(table: &Table) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (index, range) in table.chunk_rows().iter().enumerate() {
        let chunk = table.chunk(index).expect("a chunk");
        let row = |row| (0..table.columns.len()).map(|column| chunk.text(column, row)).collect();
        rows.extend((0..range.len()).map(row));
    }
    rows
}

fn column(table: &Table, name: &str) -> Vec<String> {
    let column = table.column(name).expect("a column");
    cells(table).into_iter().map(|mut row| row.swap_remove(column)).collect()
}

fn names(table: &Table) -> String {
    table.names().collect::<Vec<_>>().join(",")
}

fn kinds(table: &Table) -> Vec<Kind> {
    table.columns.iter().map(|column| column.kind).collect()
}

fn notes(table: &Table) -> String {
    table.reading.notes.iter().map(|note| format!("{} {}\n", note.message, note.advice)).collect()
}

/// The rows of a clean table: a fraction, a large number, a count and a class.
fn rows(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |row| {
        let (a, b) = (f64::from(random.i32(-999..999)) / 100.0, f64::from(random.i32(10_000..99_999)) / 10.0);
        format!("{a},{b},{},{}\n", random.u8(..50), ["früh", "spät"][row % 2])
    };
    (0..count).map(row).collect()
}

fn clean() -> String {
    format!("a,b,k,y\n{}", rows(60))
}

#[track_caller]
fn assert_clean(table: &Table, what: &str) {
    let wanted: Vec<Vec<String>> =
        rows(60).lines().map(|line| line.split(',').map(String::from).collect()).collect();
    assert_eq!(cells(table), wanted, "{what}");
    assert_eq!(kinds(table), [Kind::Number, Kind::Number, Kind::Number, Kind::Text], "{what}");
    assert!(table.reading.notes.iter().all(|note| !note.serious), "{what}: {}", notes(table));
}
