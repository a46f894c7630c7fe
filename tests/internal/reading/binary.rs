//! Parquet, Arrow and workbooks, written by the tests themselves.

use std::io::{Cursor, Write};
use std::sync::Arc;

use polars_arrow::array::*;
use polars_arrow::datatypes::{ArrowDataType as Type, ArrowSchema, Field, IntegerType, TimeUnit};
use polars_arrow::io::ipc;
use polars_arrow::record_batch::RecordBatchT;
use polars_arrow::types::NativeType;
use polars_parquet::write::{self as parquet, CompressionOptions, Encoding, RowGroupIterator, Version};

use super::*;

pub type Columns = Vec<(&'static str, Box<dyn Array>)>;

fn record_batch(columns: Columns) -> (ArrowSchema, RecordBatchT<Box<dyn Array>>) {
    let field =
        |(name, array): &(&str, Box<dyn Array>)| Field::new((*name).into(), array.dtype().clone(), true);
    let schema: ArrowSchema = columns.iter().map(field).collect();
    let arrays: Vec<_> = columns.into_iter().map(|(_, array)| array).collect();
    (schema.clone(), RecordBatchT::new(arrays[0].len(), Arc::new(schema), arrays))
}

/// A file that holds the columns twice, as two row groups.
pub fn parquet_file(columns: Columns) -> Vec<u8> {
    parquet_with(columns, None, &[])
}

/// As [`parquet_file`], with pages of some size, and what its writer declares.
pub fn parquet_with(columns: Columns, data_page_size: Option<usize>, declared: &[(&str, &str)]) -> Vec<u8> {
    let (schema, batch) = record_batch(columns);
    let options = parquet::WriteOptions {
        statistics: Default::default(),
        version: Version::V2,
        compression: CompressionOptions::Snappy,
        data_page_size,
    };
    let encoding = |field: &Field| match field.dtype {
        Type::Dictionary(..) => vec![Encoding::RleDictionary],
        _ => vec![Encoding::Plain; polars_parquet::read::n_columns(&field.dtype)],
    };
    let encodings: Vec<_> = schema.iter_values().map(encoding).collect();
    let batches = [Ok(batch.clone()), Ok(batch.clone())].into_iter();
    let mut writer = parquet::FileWriter::try_new(Vec::new(), schema.clone(), options).expect("a writer");
    for group in RowGroupIterator::try_new(batches, &schema, options, encodings.into()).expect("row groups") {
        writer.write(batch.len() as u64, group.expect("a row group")).expect("written");
    }
    let entry = |&(key, value): &(&str, &str)| parquet::KeyValue::new(key.into(), value.to_owned());
    let schema_entry = parquet::schema_to_metadata_key(&schema);
    writer.end(Some(declared.iter().map(entry).chain([schema_entry]).collect())).expect("ended");
    writer.into_inner()
}

/// A file that holds the columns twice, as two record batches.
pub fn ipc_file(columns: Columns) -> Vec<u8> {
    let (schema, batch) = record_batch(columns);
    let mut writer = ipc::write::FileWriter::try_new(Vec::new(), Arc::new(schema), None, Default::default())
        .expect("a writer");
    (0..2).for_each(|_| writer.write(&batch, None).expect("written"));
    writer.finish().expect("finished");
    writer.into_inner()
}

/// A list for each row; `None` is a missing one.
pub fn lists<T: NativeType>(rows: &[Option<Vec<T>>]) -> Box<dyn Array> {
    let mut array = MutableListArray::<i64, MutablePrimitiveArray<T>>::new();
    let elements = |row: &Option<Vec<T>>| row.clone().map(|row| row.into_iter().map(Some));
    array.try_extend(rows.iter().map(elements)).expect("lists");
    array.into_box()
}

pub fn records(fields: Columns, is_filled: &[bool]) -> Box<dyn Array> {
    let (schema, batch) = record_batch(fields);
    let dtype = Type::Struct(schema.iter_values().cloned().collect());
    StructArray::new(dtype, batch.len(), batch.into_arrays(), Some(is_filled.iter().copied().collect()))
        .boxed()
}

pub fn of_every_type() -> Columns {
    let words = |words: [&str; 2]| Utf8ViewArray::from_slice_values(words).boxed();
    let coded = Type::Dictionary(IntegerType::UInt32, Box::new(Type::Utf8View), false);
    let list = ListArray::<i64>::default_datatype(Type::Int8);
    let offsets = vec![0, 1, 2].try_into().expect("offsets");
    let zoned = Type::Timestamp(TimeUnit::Millisecond, Some("Europe/Paris".into()));
    vec![
        ("list", ListArray::<i64>::new(list, offsets, Int8Array::from_slice([1, 2]).boxed(), None).boxed()),
        ("byte", Int8Array::from([Some(-3), None]).boxed()),
        ("single", Float32Array::from_slice([0.5, f32::INFINITY]).boxed()),
        ("decimal", Int128Array::from_slice([-125, 5]).to(Type::Decimal(9, 2)).boxed()),
        ("digits", words(["1.5", "NA"])),
        ("id", UInt64Array::from_slice([u64::MAX, u64::MAX - 1]).boxed()),
        ("flag", BooleanArray::from_slice([true, false]).boxed()),
        (
            "level",
            DictionaryArray::try_new(coded, UInt32Array::from_slice([1, 0]), words(["a", " b"]))
                .expect("levels")
                .boxed(),
        ),
        ("day", Int32Array::from_slice([0, 31]).to(Type::Date32).boxed()),
        ("time", Int64Array::from_slice([0, 1500]).to(zoned).boxed()),
    ]
}

#[test]
fn every_flat_type_is_read() {
    use Kind::*;
    for file in [parquet_file(of_every_type()), ipc_file(of_every_type())] {
        let table = read(&file);
        assert_eq!(kinds(&table), [Text, Number, Number, Number, Number, Text, Text, Text, Date, Date]);
        let rows = cells(&table);
        assert_eq!(
            rows[2][1..9],
            ["-3", "0.5", "-1.25", "1.5", "18446744073709551615", "true", "b", "1970-01-01"]
        );
        assert_eq!(rows[3][1..9], ["", "", "0.05", "", "18446744073709551614", "false", "a", "1970-02-01"]);
        assert_eq!((table.instants(9).unwrap(), table.line(3)), (vec![3600.0, 3601.5, 3600.0, 3601.5], 4));
        assert_eq!(rows[1][0], "[2]");
        assert!(refusal(&file[..file.len() - 9]).contains("cut short"));
    }
}

#[test]
fn a_large_row_group_is_decoded_in_windows() {
    let rows = 1_200_000;
    let table = read(parquet_file(vec![("n", Int32Array::from_vec((0..rows).collect()).boxed())]));
    assert_eq!((table.rows(), table.columns[0].profile.unit_steps), (2_400_000, 2_399_998));
}

/// An xlsx file whose sheets are given as comma-separated text. One named `Merged` has B2 to B4 merged, and
/// one named `Stray` has a word in its very last cell. A cell such as `1.5days` is formatted as a duration.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let cell = |(cell, column): (&str, char), row| match cell.parse::<f64>() {
        _ if cell.is_empty() => String::new(),
        _ if cell.ends_with("days") => {
            format!("<c r='{column}{row}' s='1'><v>{}</v></c>", cell.replace("days", ""))
        }
        Ok(_) => format!("<c r='{column}{row}'><v>{cell}</v></c>"),
        Err(_) => format!("<c r='{column}{row}' t='inlineStr'><is><t>{cell}</t></is></c>"),
    };
    let row = |(line, row): (&str, usize)| {
        format!(
            "<row r='{row}'>{}</row>",
            line.split(',').zip('B'..).map(|at| cell(at, row)).collect::<String>()
        )
    };
    let (mut files, mut listed, mut related) = (Vec::new(), String::new(), String::new());
    for (id, (name, text)) in sheets.iter().enumerate() {
        let mut rows: String = text.lines().zip(1..).map(row).collect();
        if *name == "Stray" {
            rows += "<row r='1048576'><c r='XFD1048576' t='inlineStr'><is><t>x</t></is></c></row>";
        }
        let merged = if *name == "Merged" { "<mergeCells><mergeCell ref='B2:B4'/></mergeCells>" } else { "" };
        files.push((
            format!("xl/worksheets/{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>"),
        ));
        listed += &format!("<sheet name='{name}' r:id='r{id}'/>");
        related +=
            &format!("<Relationship Id='r{id}' Type='{RELATION}/worksheet' Target='worksheets/{id}.xml'/>");
    }
    let styles = "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='46'/></cellXfs></styleSheet>";
    files.push(("xl/styles.xml".into(), styles.into()));
    let root = format!("<Relationship Id='r' Type='{RELATION}/officeDocument' Target='xl/workbook.xml'/>");
    files.push(("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")));
    files.push((
        "xl/workbook.xml".into(),
        format!("<workbook xmlns:r='{RELATION}'><sheets>{listed}</sheets></workbook>"),
    ));
    files.push(("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).expect("a member");
        zip.write_all(xml.as_bytes()).expect("written");
    }
    zip.finish().expect("finished").into_inner()
}

#[test]
fn the_first_sheet_with_a_table_is_read_and_the_others_are_offered() {
    let data = format!("\nResults\n{}\n,9,9,\n", clean());
    let book = workbook(&[
        ("About", "Notes\nMeasured in May"),
        ("Data", &data),
        ("More", &format!("p,q,r,s\n{}", rows(9))),
    ]);
    let table = read(&book);
    assert_clean(&table, "sheet");
    assert_eq!((table.reading.sheets.join(","), table.line(0)), ("Data,More".into(), 4));
    for sheet in ["more", "3"] {
        assert_eq!(
            names(&read_with(&book, ReadOptions { sheet: Some(sheet.into()), ..Default::default() })),
            "p,q,r,s"
        );
    }
    let keyed = workbook(&[("Key", "name,n\na,1\nb,2\nc,3\nd,4"), ("Data", &clean())]);
    assert_clean(&read(keyed), "after a small table");
}

#[test]
fn a_merged_cell_holds_for_each_of_its_rows() {
    let table = read(workbook(&[("Merged", "y,x\na,1\n,2\n,3\nb,4\n,5")]));
    assert_eq!(column(&table, "y"), ["a", "a", "a", "b", ""]);
}

#[test]
fn a_far_cell_is_no_part_of_the_table() {
    let table = read(workbook(&[("Stray", &clean())]));
    assert_clean(&table, "a far cell");
    assert!(notes(&table).contains("line 1048576") && table.reading.broken.is_empty());
}

#[test]
fn a_sheets_durations_are_seconds() {
    let table = read(workbook(&[("Data", "wait,y\n0.0625days,a\n1.5days,b\n0.1days,a")]));
    assert_eq!(column(&table, "wait"), ["5400", "129600", "8640"]);
    assert_eq!(table.columns[0].read_as, table::ReadAs::Duration);
}

#[test]
fn new_rows_come_from_the_sheet_that_has_the_fits_columns() {
    let fit = read(clean());
    let fitted = table::ReadSchema::of(&fit, 0..3, "y").keeping_every_line();
    let book =
        workbook(&[("Other", &format!("p,q,r,s\n{}", rows(9))), ("New", "id,a,b,k\n7,1,2,3\n\nTotal,1,2,3")]);
    let new =
        table::read_further(&[source(book)], &ReadOptions::default(), &fitted, MEMORY, &Task::default())
            .unwrap();
    assert_eq!((column(&new, "id"), &new.reading.broken[..]), (vec!["7".into(), "Total".into()], &[1][..]));
}
