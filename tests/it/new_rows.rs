//! `predict` reads each row as the fit's were read, whatever rows stand beside it.

use crate::common::Folder;

/// A model fitted on sixty rows under `header`. Each is made from its number, and ends with its class.
fn fitted(header: &str, separator: char, row: impl Fn(usize) -> String, options: &str) -> Folder {
    let rows: String =
        (0..60).map(|at| format!("{}{separator}{}\n", row(at), ["a", "b"][at / 7 % 2])).collect();
    let folder = Folder::with("t.csv", format!("{header}{rows}"));
    folder.output(&format!("fit t.csv {options} -o model.json"));
    folder
}

fn measurements(row: usize) -> String {
    format!("{}.5,{}", row * 7 % 31, row * 5 % 17)
}

fn plain_model() -> Folder {
    fitted("u,v,y\n", ',', measurements, "-l y")
}

/// The lines of output under the header.
#[track_caller]
fn predictions(folder: &Folder, batch: impl AsRef<[u8]>) -> Vec<String> {
    folder.write("new.csv", batch);
    folder.output("predict model.json new.csv").lines().skip(1).map(String::from).collect()
}

/// The first row of the fit's table scores the same in each of the batches.
#[track_caller]
fn assert_first_row(folder: &Folder, batches: &[&str]) {
    let score = |lines: Vec<String>| lines[0].split(',').nth(1).and_then(|score| score.parse::<f64>().ok());
    let wanted = score(predictions(folder, folder.read("t.csv"))).expect("a score");
    for batch in batches {
        assert!(
            score(predictions(folder, batch)).is_some_and(|score| (score - wanted).abs() < 1e-9),
            "{batch}"
        );
    }
}

#[test]
fn the_decimal_mark_is_the_fits() {
    let folder = fitted("u;v;y\n", ';', |row| format!("{}.250;{},5", 1 + row % 9, row * 5 % 17), "-l y");
    assert_first_row(&folder, &["u;v\n1.250;0,5\n", "u;v;version\n1.250;0,5;2.1\n", "u,v\n1250,0.5\n"]);
    for contradiction in ["u;v\n1.250;0,5\n2.5;1,5\n", "u;v\n1.250;0.5\n"] {
        folder.write("new.csv", contradiction);
        assert!(folder.refusal("predict model.json new.csv").contains("--decimal-comma"));
    }
}

#[test]
fn every_line_keeps_its_place() {
    let folder = plain_model();
    let rows = ["1,2.5,3", "2,4.5,1", "3,9.5,8", "4,0.5,2"];
    let alone = predictions(&folder, format!("name,u,v\n{}\n", rows.join("\n")));
    for line in
        [",,", "---,---,---", "Jo K,mm,kg", "Total,16.5,14", "Source: the office", "# remark", "1,2,3,4"]
    {
        for place in [0, 2, 4] {
            let mut lines = rows.to_vec();
            lines.insert(place, line);
            let mut scored = predictions(&folder, format!("name,u,v\n{}\n", lines.join("\n")));
            scored.remove(place);
            assert_eq!(scored, alone, "{line} at {place}");
        }
    }
    assert_eq!(predictions(&folder, "u,v\n\n1,2\nu,v\n3,4\n\n").len(), 2);
}

#[test]
fn broken_lines_get_empty_rows_unless_they_are_most_of_the_batch() {
    let folder = plain_model();
    assert_eq!(predictions(&folder, "u,v\n1,2,3\n"), [",,,"]);
    assert_eq!(predictions(&folder, format!("u,v\n{}", "1,2\n1,2,3,4\n".repeat(5))).len(), 10);
    folder.write("new.csv", format!("u,v\n{}", "1,5,2,5\n".repeat(5)));
    assert!(folder.refusal("predict model.json new.csv").contains("line 2: 4 fields"));
}

#[test]
fn an_empty_batch_gives_only_the_header() {
    let folder = plain_model();
    for batch in ["", "\n", "id,u,v", "id,u,v\n\n", "[]"] {
        folder.write("new.csv", batch);
        assert_eq!(
            folder.output("predict model.json new.csv --keep id"),
            "id,predicted,score,p_a,p_b\n",
            "{batch}"
        );
    }
    folder.write("new.csv", "u,w\n");
    assert!(folder.refusal("predict model.json new.csv").contains("'v'"));
}

#[test]
fn a_record_that_lacks_a_key_is_scored_alone_as_in_a_batch() {
    let folder = plain_model();
    let batch = predictions(&folder, "{\"u\": 2.5}\n{\"u\": 1, \"v\": 2}\n");
    assert_eq!(predictions(&folder, "{\"u\": 2.5}\n"), batch[..1]);
}

#[test]
fn the_fits_further_headings_are_not_rows() {
    let folder = fitted("u,v,y\nmm,kg,class\n", ',', measurements, "-l y");
    assert_first_row(&folder, &["u,v\n0.5,0\n", "v,u\nkg,mm\n0,0.5\n", "id,u,v\n,mm,kg\n7,0.5,0\n"]);
    let ranks = |row: usize| format!("{row},{},{},{}", measurements(row), row % 3, row % 4);
    let survey = fitted("id,Rank these.,,,,y\n,Soup,Stew,Pie,Curry,Response\n", ',', ranks, "-l y");
    assert_eq!(predictions(&survey, survey.read("t.csv")).len(), 60);
}

#[test]
fn one_line_is_laid_out_as_the_fits_were() {
    let row_names = fitted("u,v,y\n", ',', |row| format!("r{row},{}", measurements(row)), "-l y");
    assert_first_row(&row_names, &["u,v\nr0,0.5,0\n", "u,v\n0.5,0\n"]);
    let headerless = fitted("", ',', measurements, "-l c3");
    assert_first_row(&headerless, &["0.5,0\n", "0.5,0,a\n", "0.5,0\n,\n1,x\n"]);
    let last = |row: usize| if row.is_multiple_of(3) { String::new() } else { format!(",{}", row % 11) };
    let rows: String = (0..60).map(|row| format!("{},{row}.5{}\n", row / 7 % 2, last(row))).collect();
    let short_lines = Folder::with("t.csv", format!("y,u,v\n{rows}"));
    short_lines.output("fit t.csv -l y -o model.json");
    assert_first_row(&short_lines, &["y,u,v\n0,0.5\n"]);
}

#[test]
fn a_few_rows_are_read_in_the_fits_encoding() {
    let towns = ["Łódź", "Poznań"];
    let rows: String =
        (0..60).map(|row| format!("{},{},{}\n", towns[row / 5 % 2], row % 9, row / 7 % 2)).collect();
    let polish = |text: String| encoding_rs::WINDOWS_1250.encode(&text).0.into_owned();
    let folder = Folder::with("t.csv", polish(format!("town,u,y\n{rows}")));
    folder.output("fit t.csv -l y --encoding windows-1250 -o model.json");
    assert_eq!(
        predictions(&folder, polish("town,u\nŁódź,3\n".into())),
        predictions(&folder, "town,u\nŁódź,3\n")
    );
}

#[test]
fn a_column_that_is_all_missing_or_far_off_is_named() {
    let folder = plain_model();
    folder.write("new.csv", "u,v\n2500,\n3500,\n");
    let said = folder.run("predict model.json new.csv").stderr;
    assert!(said.contains("u: 2 cells far outside") && said.contains("v: every cell is missing"), "{said}");
}

#[test]
fn dates_keep_the_order_that_the_fit_was_told() {
    let row = |row: usize| format!("0{}/0{}/2024,{}", 1 + row % 5, 2 + row % 7, row * 5 % 17);
    let folder = fitted("day,v,y\n", ',', row, "-l y --day-first");
    assert_first_row(&folder, &["day,v\n01/02/2024,0\n", "day,v\n2024-02-01,0\n"]);
    assert!(folder.output("report t.csv -l y --no-compare").contains("--day-first"));
    folder.write("new.csv", "day,v\n01/02/2024,0\n01/31/2024,0\n");
    assert!(folder.refusal("predict model.json new.csv").contains("--month-first"));
}
