//! One table, written in every format as that format's users write it, is read as one and the same.

use polars_arrow::array::*;
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::binary::{Columns, ipc_file, lists, parquet_file, workbook};
use super::vectors::elements;
use super::*;

const NAMES: [&str; 8] = ["ratio", "price", "count", "stay", "day", "flag", "word", "vector"];
const WORDS: [&str; 4] = ["north", "früh", "two words", "x-1"];

#[derive(Debug, Clone)]
struct Row {
    /// Stored in single precision where the format has it.
    thousandths: Option<i32>,
    /// Stored as a decimal where the format has it.
    cents: i32,
    count: i16,
    seconds: i64,
    days: i32,
    flag: bool,
    word: &'static str,
    eighths: [i8; 3],
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let numbers = (proptest::option::weighted(0.9, -99_999..99_999), -99_999..99_999, any::<i16>());
    let row = (numbers, 0..20_000, any::<bool>(), select(&WORDS[..]), any::<[i8; 3]>());
    vec(row, 15..30).prop_map(|rows| {
        // Distinct, and too long to be times of day.
        let stays = (100_000..).step_by(4321);
        let row = |(((thousandths, cents, count), days, flag, word, eighths), seconds)| Row {
            thousandths,
            cents,
            count,
            seconds,
            days,
            flag,
            word,
            eighths,
        };
        rows.into_iter().zip(stays).map(row).collect()
    })
}

impl Row {
    fn vector(&self) -> Vec<f32> {
        self.eighths.iter().map(|&eighths| f32::from(eighths) / 8.0 + 0.0625).collect()
    }

    fn values(&self) -> [Value; 8] {
        let stay = format!("{}:{:02}:{:02}", self.seconds / 3600, self.seconds / 60 % 60, self.seconds % 60);
        let day = chrono::NaiveDate::from_epoch_days(self.days).map(|day| day.to_string());
        let (ratio, price) =
            (self.thousandths.map(|ratio| f64::from(ratio) / 1000.0), f64::from(self.cents) / 100.0);
        [
            json!(ratio),
            json!(price),
            json!(self.count),
            json!(stay),
            json!(day),
            json!(self.flag),
            json!(self.word),
            json!(self.vector()),
        ]
    }

    /// A vector is printed as NumPy prints it.
    fn line(&self, separator: &str) -> String {
        let cell = |value| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string().replace(',', " "),
        };
        self.values().map(cell).join(separator) + "\n"
    }
}

fn typed(rows: &[Row], ticks_per_second: i64, unit: TimeUnit) -> Columns {
    let ratios = rows.iter().map(|row| row.thousandths.map(|ratio| (f64::from(ratio) / 1000.0) as f32));
    let stays = rows.iter().map(|row| row.seconds * ticks_per_second);
    let arrays = [
        ratios.collect::<Float32Array>().boxed(),
        Int128Array::from_values(rows.iter().map(|row| row.cents.into())).to(Type::Decimal(9, 2)).boxed(),
        Int16Array::from_values(rows.iter().map(|row| row.count)).boxed(),
        Int64Array::from_values(stays).to(Type::Duration(unit)).boxed(),
        Int32Array::from_values(rows.iter().map(|row| row.days)).to(Type::Date32).boxed(),
        rows.iter().map(|row| Some(row.flag)).collect::<BooleanArray>().boxed(),
        Utf8ViewArray::from_slice_values(rows.iter().map(|row| row.word).collect::<Vec<_>>()).boxed(),
        lists(&rows.iter().map(|row| Some(row.vector())).collect::<Vec<_>>()),
    ];
    NAMES.into_iter().zip(arrays).collect()
}

/// Each holds the rows twice, as the Parquet and Arrow files do.
fn files(rows: &[Row]) -> Vec<(&'static str, Vec<u8>)> {
    let twice = || rows.iter().chain(rows);
    let text = |separator| {
        NAMES.join(separator) + "\n" + &twice().map(|row| row.line(separator)).collect::<String>()
    };
    let records: Vec<Value> = twice().map(|row| NAMES.into_iter().zip(row.values()).collect()).collect();
    let split = json!({"columns": NAMES, "data": twice().map(Row::values).collect::<Vec<_>>()});
    vec![
        ("tabs", text("\t").into()),
        ("decimal commas", text(";").lines().map(with_decimal_commas).collect::<String>().into()),
        ("a workbook", workbook(&[("Data", &text(","))])),
        ("JSON Lines", records.iter().map(|record| format!("{record}\n")).collect::<String>().into()),
        ("JSON records", format!("{:#}", Value::from(records)).into()),
        ("split JSON", split.to_string().into()),
        ("Parquet", parquet_file(typed(rows, 1_000_000_000, TimeUnit::Nanosecond))),
        ("Arrow", ipc_file(typed(rows, 1000, TimeUnit::Millisecond))),
    ]
}

/// In the first two fields. A program prints a vector with points in every country.
fn with_decimal_commas(line: &str) -> String {
    let (numbers, vector) = line.split_at(line.find('[').unwrap_or(0));
    format!("{}{vector}\n", numbers.replace('.', ","))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_table_means_the_same_in_every_format(rows in rows()) {
        use Kind::*;
        let lines: String = rows.iter().map(|row| row.line(",")).collect();
        let wanted = read(format!("{}\n{lines}{lines}", NAMES.join(",")));
        prop_assert_eq!(kinds(&wanted), [Number, Number, Number, Number, Date, Text, Text, Vector]);
        prop_assert_eq!(&column(&wanted, "stay")[0], "100000");
        for (format, file) in files(&rows) {
            let table = read(file);
            prop_assert_eq!((names(&table), kinds(&table)), (names(&wanted), kinds(&wanted)), "{}", format);
            prop_assert_eq!(cells(&table), cells(&wanted), "{}", format);
            prop_assert_eq!(elements(&table, "vector"), elements(&wanted, "vector"), "{}", format);
        }
    }
}
