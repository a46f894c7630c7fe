//! Numbers that name classes and levels, or stand for a gap.

use sepscope::Task;
use sepscope::diagnosis::Session;
use sepscope::spec::Spec;
use sepscope::table::Source;

use crate::common::Folder;

/// 120 rows in which `y` cycles through `cells`.
fn table(cells: &[&str]) -> Folder {
    let row = |row: usize| format!("{},{},{}\n", row * 37 % 101, row / 60, cells[row % cells.len()]);
    Folder::with("t.csv", format!("x,half,y\n{}", (0..120).map(row).collect::<String>()))
}

fn classes(cells: &[&str], options: &str) -> String {
    let report = table(cells).report(&format!("t.csv --no-compare {options}"));
    let classes = report["data"]["classes"].as_array().into_iter().flatten();
    classes.filter_map(|class| class["name"].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_label_keeps_its_spellings() {
    assert_eq!(classes(&["250", "401", "428", "V58"], ""), "250 401 428 V58");
    assert_eq!(classes(&["1.1", "1.10", "2.1"], "-l y"), "1.1 1.10 2.1");
    assert_eq!(classes(&["01", "02", "-"], "-l y"), "01 02");
    assert_eq!(classes(&["1", "1.0", "2"], "-l y"), "1 2");
    assert_eq!(classes(&["1", "1.0", "2.5"], "-l y"), "1 2.5");
}

#[test]
fn a_categorical_column_keeps_its_words() {
    let folder = table(&["250", "401", "428", "V58"]);
    folder.output("fit t.csv -l half --categorical y -o model.json");
    assert!(folder.read("model.json").contains("V58"));
}

#[test]
fn only_a_label_of_codes_is_read_again() {
    let spec = |label: &str| Spec { label: Some(label.into()), ..Spec::default() };
    for (cells, kept) in [(["1", "2"], true), (["01", "02"], false)] {
        let folder = table(&cells);
        let sources = [Source::Path(folder.path("t.csv"))];
        let session = Session::open(&sources, &spec("half"), 1 << 28, &Task::default()).unwrap();
        assert_eq!(session.is_read_as(&spec("y")), kept);
    }
}

#[test]
fn a_named_gap_meets_no_condition() {
    let folder = table(&["1", "7", "99"]);
    for (options, rows) in [("-l y>=5", 80), ("-l half --where y>=5", 40)] {
        let report = folder.report(&format!("t.csv --no-compare --na y=99 {options}"));
        assert_eq!(report["data"]["rows_used"], rows, "{options}");
    }
}
