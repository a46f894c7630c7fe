//! Any bytes give a table or an error, never a panic; and what was written is what is read.

use crate::table::{Separator, parse_instant, parse_number};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

const TEXT: [&str; 34] = [
    ",",
    ",",
    ";",
    "\t",
    "|",
    " ",
    "\n",
    "\n",
    "\r",
    "\r\n",
    "\"",
    "\"\"",
    "'",
    "\\",
    "#",
    "1",
    "23",
    "4.5",
    "-",
    ".",
    "e",
    "NA",
    "a",
    "b",
    "é",
    "Total",
    "2024-01-31",
    ":",
    "%",
    "sep=",
    "\0",
    "\u{feff}",
    "1,2,3\n",
    "a,b,c\n",
];
const JSON: [&str; 16] = [
    "{",
    "}",
    "[",
    "]",
    "\"a\":",
    "\"0\":",
    "\"data\":",
    "\"columns\":",
    "1",
    "NaN",
    "\"é\"",
    "\"",
    "\\",
    ",",
    "\n",
    "{\"a\":1}",
];
const ARFF: [&str; 14] = [
    "@attribute ",
    "@attribute a real\n",
    "@data\n",
    "{",
    "}",
    "'",
    "é",
    "0 ",
    "1",
    ",",
    " ",
    "%",
    "?",
    "\n",
];

fn soup(parts: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(parts), 0..60).prop_map(|parts| parts.concat())
}

fn options() -> impl Strategy<Value = ReadOptions> {
    let separator = select(vec![None, None, Some(Separator::Blanks), Some(Separator::Char(','))]);
    let skip_rows = select(vec![None, None, Some(0), Some(2), Some(usize::MAX)]);
    (separator, any::<Option<bool>>(), skip_rows).prop_map(|(separator, header, skip_rows)| ReadOptions {
        separator,
        header,
        skip_rows,
        ..Default::default()
    })
}

/// A table that is given at all must be whole.
fn assert_sound(bytes: impl AsRef<[u8]>, options: &ReadOptions) {
    let Ok(table) = read_all(&[source(bytes)], options) else { return };
    assert_eq!(cells(&table).len(), table.rows());
    assert!(table.line(table.rows() - 1) >= table.rows());
    for (at, column) in table.columns.iter().enumerate() {
        assert_eq!(column.profile.filled + column.profile.missing, table.rows());
        assert_eq!(table.column(&column.name), Ok(at));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes(bytes in vec(any::<u8>(), 0..200), start in select(vec!["", "PAR1\x15", "ARROW1\0\0", "PK\x03\x04"])) {
        assert_sound([start.as_bytes(), &bytes].concat(), &ReadOptions::default());
    }

    #[test]
    fn any_delimited_text(text in soup(&TEXT), options in options()) {
        assert_sound(&text, &options);
        assert_sound(format!("{}{text}", clean()), &options);
    }

    #[test]
    fn any_json(start in select(vec!["{\"a\":", "[{", "[[", "{\"a\":1}\n"]), text in soup(&JSON)) {
        assert_sound(format!("{start}{text}"), &ReadOptions::default());
    }

    #[test]
    fn any_arff(header in soup(&ARFF), data in soup(&ARFF)) {
        assert_sound(format!("@relation r\n{header}\n@data\n{data}"), &ReadOptions::default());
    }

    #[test]
    fn any_damage_to_parquet(at in any::<Index>(), byte in any::<u8>()) {
        let mut file = binary::parquet_file(binary::of_every_type());
        *at.get_mut(&mut file) = byte;
        assert_sound(file, &ReadOptions::default());
    }

    #[test]
    fn any_damage_to_arrow(at in any::<Index>(), byte in any::<u8>()) {
        let mut file = binary::ipc_file(binary::of_every_type());
        *at.get_mut(&mut file) = byte;
        assert_sound(file, &ReadOptions::default());
    }

    #[test]
    fn any_cell(cell in "[-+0-9.,:/ eETZ%$()€−１a]{0,20}") {
        prop_assert!(parse_number(&cell).into_iter().chain(parse_instant(&cell)).all(f64::is_finite));
    }

    #[test]
    fn numbers_are_rounded_as_rust_rounds_them(cell in "-?[0-9]{1,12}\\.[0-9]{1,12}") {
        prop_assert_eq!(parse_number(&cell), cell.parse().ok());
    }

    #[test]
    fn written_fields_are_read_back(
        words in vec("[a-c][a-c,;\" \n']{0,8}[a-c]", 1..30),
        separator in select(vec![b',', b';', b'\t']),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["x", "text", "z"])?;
        for (row, word) in words.iter().enumerate() {
            writer.write_record([&format!("{row}.5"), word, "7"])?;
        }
        prop_assert_eq!(column(&read(writer.into_inner().expect("text")), "text"), words);
    }
}
