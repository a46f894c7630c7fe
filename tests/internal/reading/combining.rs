//! Files that are joined, turned, or stacked to be compared.

use super::arrays::npy;
use super::*;
use crate::Error;

const MEASURED: &str = "id,x,z\na,1.5,0\nb,2.5,0\nc,3.5,0\nd,4.5,0\n";
const SHEET: &str = "name,tissue\nS3,ill\nS1,well\nS2,ill\n";

fn combine(files: &[&str], options: &ReadOptions, label: Option<&str>) -> Result<Table> {
    let sources: Vec<_> =
        files.iter().zip(["one", "two", "three"]).map(|(text, name)| named(name, text)).collect();
    table::read_for_label(&sources, options, label, MEMORY, &Task::default(), |_| Vec::new())
}

fn combined(files: &[&str]) -> Table {
    combine(files, &ReadOptions::default(), None).expect("a table")
}

fn not_combined(files: &[&str]) -> String {
    combine(files, &ReadOptions::default(), None).expect_err("a refusal").to_string()
}

fn text(table: &Table) -> String {
    let rows = cells(table).into_iter().map(|row| row.join(","));
    [names(table)].into_iter().chain(rows).collect::<Vec<_>>().join(" ")
}

fn fact<'a>(table: &'a Table, name: &str) -> Option<&'a str> {
    table.reading.facts.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
}

#[test]
fn files_that_share_a_key_are_joined_and_rows_without_a_partner_counted() {
    let table = combined(&["ID,y\nd,yes\nq,no\na,no\nb,yes\n", MEASURED]);
    assert_eq!(text(&table), "id,x,z,y a,1.5,0,no b,2.5,0,yes d,4.5,0,yes");
    assert_eq!((fact(&table, "joined"), table.line(2)), (Some("one to two, on id"), 5));
    let notes = notes(&table);
    assert!(notes.contains("1 row of two has no partner in one, and cannot be used: 'c'."), "{notes}");
    assert!(notes.contains("1 row of one has no partner in two, and cannot be used: 'q'."), "{notes}");
}

#[test]
fn keys_that_look_like_numbers_keep_their_spellings() {
    for (keys, on) in [(["A7", "B7"], None), (["1.1", "1.10"], Some("id".into()))] {
        let mut ids: Vec<String> = (100..130).map(|id| id.to_string()).collect();
        ids.extend(keys.map(String::from));
        let lines = || ids.iter().enumerate().map(|(row, id)| format!("{id},{row}\n"));
        let files = [
            format!("id,x\n{}", String::from_iter(lines())),
            format!("id,y\n{}", String::from_iter(lines().rev())),
        ];
        let table =
            combine(&[&files[0], &files[1]], &ReadOptions { on, ..Default::default() }, None).unwrap();
        assert_eq!((column(&table, "id"), column(&table, "x")), (ids, column(&table, "y")));
    }
}

#[test]
fn a_key_may_repeat_in_one_file_but_not_in_both() {
    let visits = "id,x\na,1\nb,2\na,3\n";
    assert_eq!(text(&combined(&[visits, "id,y\nb,no\na,yes\n"])), "id,x,y a,1,yes b,2,no a,3,yes");
    assert!(not_combined(&[visits, "id,y\nb,no\nb,yes\n"]).contains("such as 'a' repeat in both"));
    assert!(not_combined(&[visits, "id,y\nA1,no\nB1,yes\n"]).contains("none of its values"));
}

#[test]
fn of_several_shared_columns_the_user_names_the_key() {
    let files = [MEASURED, "id,z\nb,7\na,8\n", "id,z,y\nb,7,no\na,8,yes\n"];
    assert!(not_combined(&files[..2]).contains("--on"));
    let on = |key: &str| {
        combine(&[files[0], files[2]], &ReadOptions { on: Some(key.into()), ..Default::default() }, None)
    };
    assert_eq!(text(&on("id").unwrap()), "id,x,z,z (two),y a,1.5,0,8,yes b,2.5,0,7,no");
    assert!(matches!(on("x"), Err(Error::UnknownName { .. })));
}

#[test]
fn row_numbers_give_way_to_a_named_key_and_a_key_is_found_under_another_name() {
    let table = combined(&[",id,x,z\n0,a,1,0\n1,b,2,0\n", ",id,y\n0,b,no\n1,a,yes\n"]);
    assert_eq!(column(&table, "y"), ["yes", "no"]);
    let table = combined(&[MEASURED, "case,y\nd,4\nc,3\nb,2\na,1\n"]);
    assert_eq!(column(&table, "y"), ["1", "2", "3", "4"]);
    assert_eq!(fact(&table, "joined"), Some("two to one, on case = id"));
}

#[test]
fn files_that_share_nothing_stand_side_by_side_and_unmatched_names_are_doubted() {
    let table = combined(&[MEASURED, "y\n0\n1\n1\n0\n"]);
    assert_eq!((column(&table, "y").concat(), notes(&table)), ("0110".into(), String::new()));
    assert!(notes(&combined(&[MEASURED, "case,y\nP,0\nQ,1\nR,1\nS,0\n"])).contains("matched by position"));
    assert!(not_combined(&[MEASURED, "y\n0\n1\n1\n0\n1\n"]).contains("one has 4 rows and two has 5"));
}

#[test]
fn an_array_takes_its_keys_from_a_file_beside_it() {
    let array = named("X.npy", npy("|u1", "(2, 4)", false, &[1, 1, 1, 1, 2, 2, 2, 2]));
    let sources = [array, named("ids", "id,n\na,1\nb,2\n"), named("labels", "id,y,w\nb,no,1\na,yes,1\n")];
    assert_eq!(column(&read_all(&sources, &ReadOptions::default()).unwrap(), "y"), ["yes", "no"]);
}

#[test]
fn a_join_gives_the_same_cells_from_disk() {
    let lines = |cell: fn(usize) -> String| (0..3000).map(cell).collect::<String>();
    let sources = [
        named("one", format!("id,x,z\n{}", lines(|row| format!("k{row},{row}.5,0\n")))),
        named("two", format!("id,y\n{}", lines(|row| format!("k{},{}\n", 3005 - row, 3005 - row)))),
    ];
    let spilled = table::read(&sources, &ReadOptions::default(), 1000, &Task::default()).unwrap();
    assert_eq!(
        (spilled.rows(), &cells(&spilled)[0][..]),
        (2994, &["k6", "6.5", "0", "6"].map(String::from)[..])
    );
    assert_eq!(cells(&spilled), cells(&read_all(&sources, &ReadOptions::default()).unwrap()));
}

#[test]
fn a_join_whose_keys_do_not_fit_is_refused() {
    let ids = || polars_arrow::array::Int32Array::from_vec((0..110_000).collect()).boxed();
    let file = |name| source(super::binary::ipc_file(vec![("id", ids()), (name, ids())]));
    let joined = table::read(&[file("x"), file("y")], &ReadOptions::default(), 64 << 20, &Task::default());
    assert!(matches!(joined, Err(Error::Memory(_))));
}

#[test]
fn a_turn_whose_columns_do_not_fit_is_refused() {
    let genes: String = (0..14_000).map(|gene| format!("g{gene},1,2,3\n")).collect();
    let sources = [source(format!("gene,S1,S2,S3\n{genes}")), named("sheet", SHEET)];
    let turned = table::read(&sources, &ReadOptions::default(), 64 << 20, &Task::default());
    assert!(matches!(turned, Err(Error::Memory(_))));
}

#[test]
fn a_header_that_holds_a_sheets_keys_turns_its_table() {
    let table = combined(&["gene,length,S1,S2,S3\ng1,900,1,2,3\ng2,800,4,,6\n", SHEET]);
    assert_eq!(text(&table), "name,g1,g2,tissue S1,1,4,well S2,2,,ill S3,3,6,ill");
    assert_eq!(fact(&table, "turned"), Some("3 columns of one became the rows"));
    assert!(table.reading.notes.iter().all(|note| !note.serious) && notes(&table).contains("used: length."));
    let unlisted = combined(&["gene,S1,S2,S3,S4\ng1,1,2,3,4\ng2,4,5,6,7\n", SHEET]);
    assert!(unlisted.reading.notes.iter().any(|note| note.serious && note.message.contains("S4")));
    assert!(not_combined(&["gene,S.1,S.2,S.3\ng1,1,2,3\ng2,4,5,6\n", SHEET]).contains("such as 'S.3'"));
}

#[test]
fn numbered_columns_are_samples_only_if_they_are_exactly_the_keys() {
    let options = ReadOptions { header: Some(true), ..Default::default() };
    let turned = |files: [&str; 2]| fact(&combine(&files, &options, None).unwrap(), "turned").is_some();
    assert!(turned(["gene,1,2,3\ng1,1,2,3\ng2,4,5,6\n", "id,y\n3,a\n2,a\n1,b\n"]));
    assert!(!turned(["id,1,2,3\n1,1,2,3\n2,4,5,6\n", "id,y\n2,a\n1,b\n"]));
}

#[test]
fn a_label_that_names_a_row_turns_its_table_wherever_the_row_stands() {
    let genes: Vec<String> = (0..30).map(|gene| format!("g{gene},{gene}.5,1.25,2.25,3.25")).collect();
    for place in [0, 1, 30] {
        let mut lines = genes.clone();
        lines.insert(place, "class,ill,none,ill,well".into());
        let file = format!("gene,S1,S2,S3,S4\n{}\n", lines.join("\n"));
        let table = combine(&[&file], &ReadOptions::default(), Some("class")).unwrap();
        assert_eq!(column(&table, "class"), ["ill", "none", "ill", "well"], "at {place}");
        assert_eq!(column(&table, "g7"), ["7.5", "1.25", "2.25", "3.25"]);
        assert_eq!((kinds(&table)[5], table.line(0), notes(&table)), (Kind::Number, 2, String::new()));
    }
    let classes_as_header = format!("class,ill,well,ill,well\n{}\n", genes.join("\n"));
    let table = combine(&[&classes_as_header], &ReadOptions::default(), Some("class")).unwrap();
    assert_eq!(column(&table, "class"), ["ill", "well", "ill", "well"]);
}

#[test]
fn a_line_of_classes_turns_its_table_unless_a_column_could_be_the_label() {
    let is_turned = |last: fn(usize) -> usize| {
        let rows: String =
            (0..30).map(|row| format!("g{row},{row},{row},{row},{row},{row},{}\n", last(row))).collect();
        fact(&combined(&[&format!("id,A,B,C,D,E,F\nkind,mg,mg,mg,kg,kg,kg\n{rows}")]), "turned").is_some()
    };
    assert!(is_turned(|row| row) && !is_turned(|row| row % 2));
    let rows: String = (0..30).map(|row| format!("g{row}{}\n", format!(",{row}.5").repeat(6))).collect();
    let file = format!("id,A,B,C,D,E,F\n{rows}kind,x,x,x,y,y,y\n");
    for (label, is_turned) in [(None, true), (Some("kind=x"), true), (Some("A>3"), false)] {
        let table = combine(&[&file], &ReadOptions::default(), label).unwrap();
        assert_eq!(fact(&table, "turned").is_some(), is_turned, "{label:?}");
    }
}

#[test]
fn every_new_sample_is_kept_and_a_genes_length_is_none() {
    let options = ReadOptions::default();
    let fitted =
        table::ReadSchema::of(&combined(&["gene,S1,S2,S3\ng1,1,2,3\ng2,4,5,6\n", SHEET]), 1..3, "tissue");
    let counts = named("new", "gene,Length,S1,S2,S9\ng1,900,1,2,3\ng2,800,4,5,6\n");
    for sources in [vec![counts.clone()], vec![counts, named("sheet", SHEET)]] {
        let table = table::read_further(&sources, &options, &fitted, MEMORY, &Task::default()).unwrap();
        assert_eq!(column(&table, "g1"), ["1", "2", "3"]);
    }
}

#[test]
fn a_class_given_as_the_label_turns_nothing() {
    let table = combine(&["y,x\nill,1\nwell,2\nill,3\n"], &ReadOptions::default(), Some("ill")).unwrap();
    assert_eq!(names(&table), "y,x");
}

#[test]
fn two_tables_to_compare_keep_their_shared_columns() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new.csv");
    std::fs::write(&path, "Code,late,x\n7,1,3\n").unwrap();
    let old = [named("old.csv", "x,code,gone\n1,A,0\n2,B,0\n")];
    let table = table::read_pair(&old, &path, &ReadOptions::default(), MEMORY, &Task::default()).unwrap();
    assert_eq!(text(&table), "x,code,table 1,A,old.csv 2,B,old.csv 3,7,new.csv");
    assert_eq!((table.part(2), table.line(2)), (Some("new.csv"), 2));
    let notes = notes(&table);
    assert!(
        notes.contains("Only old.csv") && notes.contains("out: gone.") && notes.contains("out: late."),
        "{notes}"
    );
}
