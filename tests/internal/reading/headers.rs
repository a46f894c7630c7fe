//! Tables with several header lines, as survey tools and statistics programs export them.

use super::*;

/// Forty rows, each made from its number.
fn under(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..40).map(|at| row(at) + "\n").collect::<String>())
}

fn sex(row: usize) -> &'static str {
    ["Male", "Female"][row / 3 % 2]
}

#[track_caller]
fn assert_header(text: &str, wanted: &str) {
    for header in [None, Some(true)] {
        let table = read_with(text, ReadOptions { header, ..Default::default() });
        assert_eq!((names(&table).as_str(), table.rows()), (wanted, 40), "--header: {header:?}");
    }
}

#[test]
fn a_question_names_its_first_column_and_its_choices_name_the_rest() {
    let header = "ID,Rank these.,,,Gender\n,Soup,Stew,Pie,Response";
    let ranks = |row: usize| format!("{},{},{},{},{}", 900 + 7 * row, row % 3, row % 4, row % 5, sex(row));
    assert_header(&under(header, ranks), "ID,Rank these.,Stew,Pie,Gender");
    let ticks = |row: usize| {
        let tick = |dish, period| if row.is_multiple_of(period) { dish } else { "" };
        format!("{},{},{},{},{}", 900 + 7 * row, tick("Soup", 2), tick("Stew", 3), tick("Pie", 5), sex(row))
    };
    assert_header(&under(header, ticks), "ID,Rank these.,Stew,Pie,Gender");
}

#[test]
fn question_texts_and_import_keys_are_not_rows() {
    let header = "Duration,Q1,Q2\nDuration (in seconds),How old are you?,What is your sex?\n\
                  \"{\"\"ImportId\"\":\"\"duration\"\"}\",\"{\"\"ImportId\"\":\"\"QID1\"\"}\",\"{\"\"ImportId\"\":\"\"QID2\"\"}\"";
    assert_header(
        &under(header, |row| format!("{},{},{}", 60 + row * 13, 20 + row, sex(row))),
        "Duration,Q1,Q2",
    );
}

#[test]
fn lines_of_types_and_roles_are_not_rows() {
    let numbers = |row: usize| format!("{row}.5\t{}\t{}", row % 7, sex(row));
    assert_header(&under("length\twidth\tsex\nc\tc\td\n\t\tclass", numbers), "length,width,sex");
    let words = |row: usize| {
        format!("{}\t{}\t{}", ["crew", "first"][row % 2], ["adult", "child"][row / 7 % 2], sex(row))
    };
    assert_header(
        &under("status\tage\tsex\ndiscrete\tdiscrete\tdiscrete\n\t\tclass", words),
        "status,age,sex",
    );
}

#[test]
fn a_first_row_whose_numbers_are_missing_is_a_row() {
    let row =
        |row: usize| if row == 0 { ",NA,Male".into() } else { format!("{row}.5,{},{}", row % 7, sex(row)) };
    assert_header(&under("length,width,sex", row), "length,width,sex");
}

#[test]
fn one_name_beside_an_unnamed_index_is_a_header() {
    assert_header(&under(",label", |row| format!("{row},{}", row % 2)), "c1,label");
}
