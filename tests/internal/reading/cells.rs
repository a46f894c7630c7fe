use crate::table::{Cells, MISSING, NaRule, parse_instant};

use super::*;

/// A table whose column `x` holds the cells.
fn of(separator: char, cells: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let rows = cells.into_iter().map(|cell| format!("\"{cell}\"{separator}yes\n"));
    format!("x{separator}y\n{}", rows.collect::<String>())
}

fn counts(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|row| (row * 7).to_string())
}

#[test]
fn gaps_among_numbers_are_not_always_gaps_among_words() {
    let spellings = ["NA", "?", "#N/A", "null", "NaN", "-inf", "1e999", " ", "None", "-"];
    let numbers = read(of(',', counts(30).chain(spellings.map(String::from))));
    assert_eq!((numbers.columns[0].profile.missing, notes(&numbers)), (10, String::new()));
    assert_eq!(
        column(&read(of(',', ["Mild", "None", "NA", "?", "Na"])), "x"),
        ["Mild", "None", "", "", "Na"]
    );
    assert_eq!(column(&read(of(',', ["EU", "NA", "AS"])), "x"), ["EU", "NA", "AS"]);
}

#[test]
fn an_odd_cell_is_quoted_and_leaves_the_column_numeric() {
    let table = read(of(',', counts(500).chain(["2.5".into(), "see note".into()])));
    assert_eq!((table.columns[0].kind, table.columns[0].profile.whole), (Kind::Number, false));
    assert!(notes(&table).contains("'see note' (line 503)"));
}

#[test]
fn a_recurring_word_among_small_counts_is_a_level() {
    let table =
        read(of(',', (0..200).map(|row| if row % 15 == 0 { "3+".into() } else { (row % 3).to_string() })));
    assert_eq!((table.columns[0].kind, table.columns[0].profile.distinct), (Kind::Text, 4));
}

#[test]
fn the_whole_column_decides_its_kind_and_spellings_survive() {
    let late_words = read(of(',', vec!["007"; 300].into_iter().chain(["a", "b", "c"].repeat(100))));
    assert_eq!((late_words.columns[0].kind, column(&late_words, "x")[0].as_str()), (Kind::Text, "007"));
    let late_numbers = read(of(',', vec!["pending".into(); 130].into_iter().chain(counts(2000))));
    assert_eq!(late_numbers.columns[0].kind, Kind::Number);
    let empty = read(of(',', ["", "NA"]));
    assert_eq!(kinds(&empty), [Kind::Empty, Kind::Text]);
    assert!(matches!(empty.chunk(0).unwrap().cells(0), Cells::Text { codes: [MISSING, MISSING], .. }));
}

#[test]
fn long_identifiers_stay_distinct() {
    let ids = counts(200).chain((0..9).map(|id| ((1u64 << 60) + id).to_string()));
    assert_eq!(read(of(',', ids)).columns[0].profile.distinct, 209);
    assert_eq!(read(of(',', counts(200).chain([i64::MAX.to_string()]))).columns[0].kind, Kind::Number);
}

#[test]
fn other_cells_settle_the_decimal_mark_or_the_doubt_is_reported() {
    let settled = read(of('\t', vec!["1.234"; 300].into_iter().chain(["1.234,5"])));
    assert_eq!((column(&settled, "x")[0].as_str(), notes(&settled)), ("1234", String::new()));
    assert_eq!(column(&read("a;b\n1,234;0,5\n2,345;1,5\n"), "a"), ["1.234", "2.345"]);

    let doubtful = of(',', ["1,234", "12"]);
    assert_eq!(column(&read(&doubtful), "x"), ["1234", "12"]);
    assert!(notes(&read(&doubtful)).contains("'1,234' in x (line 2) is ambiguous"));
    let told = read_with(doubtful, ReadOptions { decimal_comma: Some(true), ..Default::default() });
    assert_eq!((column(&told, "x")[0].as_str(), notes(&told)), ("1.234", String::new()));
}

#[test]
fn a_shared_unit_is_dropped_from_measurements_only() {
    let weights = read(of(',', counts(30).map(|count| count + " kg")));
    assert_eq!((weights.columns[0].profile.max, notes(&weights).contains("'kg'")), (203.0, true));
    assert_eq!(read(of(',', ["36 months", "60 months"].repeat(20))).columns[0].kind, Kind::Text);
}

#[test]
fn named_gaps_hold_in_one_column_or_in_all() {
    let rule =
        |column: Option<&str>, value: &str| NaRule { column: column.map(String::from), value: value.into() };
    let options = ReadOptions {
        na: vec![rule(Some("A"), "0"), rule(None, "-9"), rule(None, "unknown")],
        ..Default::default()
    };
    let table = read_with("a,b,y\n0.0,0,yes\n1,-9.00,unknown\n2,3,no\n", options);
    assert_eq!(cells(&table), [["", "0", "yes"], ["1", "", ""], ["2", "3", "no"]]);
    let misspelled = ReadOptions { na: vec![rule(Some("z"), "0")], ..Default::default() };
    assert!(read_all(&[source(clean())], &misspelled).is_err());
    assert_clean(
        &table::read_further(&[source(clean())], &misspelled, &Default::default(), MEMORY, &Task::default())
            .unwrap(),
        "further",
    );
}

#[test]
fn dates_are_ordered_by_the_custom_that_fits_them_all() {
    let days = |cells: &[&str]| read(of(',', cells)).instants(0);
    let expected = ["2024-01-02", "2024-01-31"].map(|date| parse_instant(date).unwrap()).to_vec();
    assert_eq!(days(&["02/01/2024", "31/01/2024"]), Ok(expected.clone()));
    assert_eq!(days(&["1/2/2024", "1/31/2024"]), Ok(expected));
    assert!(
        days(&["01/02/2024", "03/04/2024"]).unwrap_err().to_string().contains("day first or month first")
    );
    assert_eq!(read(of(',', ["2024-01-02", "2024-01-31"])).columns[0].kind, Kind::Date);
}

#[test]
fn a_profile_may_cover_some_rows() {
    let table = read("x,y\n1,a\n2,b\n9,b\n,b\n");
    let keep = [true, true, false, true];
    let (x, y) = (table.profile(0, &keep).unwrap(), table.profile(1, &keep).unwrap());
    assert_eq!((x.mean, x.max, x.missing, x.unit_steps), (1.5, 2.0, 1, 1));
    assert_eq!(y.levels, [("b".into(), 2), ("a".into(), 1)]);
}

#[test]
fn files_with_different_decimal_marks_are_refused() {
    let (points, commas) = (source("a,b\n1.807,0.5\n2.5,1\n"), source("a;b\n1,807;1,250\n2,500;1\n"));
    for files in [[points.clone(), commas.clone()], [commas, points]] {
        let refusal = read_all(&files, &ReadOptions::default()).unwrap_err().to_string();
        assert!(refusal.contains("decimal commas"), "{refusal}");
    }
}

#[test]
fn mixed_scales_are_reported() {
    let mixed = |[one, other]: [&str; 2]| {
        notes(&read(of(
            ',',
            counts(30).flat_map(|count| [one.replace('#', &count), other.replace('#', &count)]),
        )))
    };
    assert!(mixed(["#%", "0.#"]).contains("x mixes % with plain numbers"));
    assert!(mixed(["$#", "¥#"]).contains("x mixes $ with ¥"));
    assert!(mixed(["#.5K", "#.5M"]).contains("x mixes the units 'K' and 'M'"));
    assert_eq!(mixed(["$#", "#"]) + &mixed(["#%", "-#%"]) + &mixed(["#A", "#B"]), "");
}

#[test]
fn durations_are_seconds_and_times_of_day_are_not() {
    let spelled = |form: &str| read(of(',', (10..40).map(|count| form.replace('#', &count.to_string()))));
    for (form, first) in [("#:30", "630"), ("1 days 00:00:#", "86410"), ("PT01H#M00S", "4200")] {
        assert_eq!(column(&spelled(form), "x")[0], first, "{form}");
    }
    assert_eq!(spelled("13:#").columns[0].kind, Kind::Date);
}

#[test]
fn an_escaped_quote_before_a_separator_does_not_end_the_field() {
    let table = read(of(',', [r#"say \"hi\", ok"#, r"C:\data\"].repeat(10)));
    assert_eq!(column(&table, "x")[..2], [r#"say "hi", ok"#, r"C:\data\"]);
}

#[test]
fn one_long_duration_makes_durations_of_a_whole_column() {
    let times = (0..300).map(|row| format!("{}:{:02}:00", row / 60, row % 60));
    let table = read(of(',', times.chain(["31:00:00".into()])));
    assert_eq!((table.columns[0].kind, table.columns[0].profile.max), (Kind::Number, 111_600.0));
}

#[test]
fn a_limit_is_a_number_among_measurements_and_a_level_among_limits() {
    let table = read(of(',', counts(30).chain(["<0.5", "> 170", "90+"].map(String::from))));
    assert_eq!(column(&table, "x")[30..], ["0.5", "170", "90"]);
    assert!(notes(&table).contains("'<0.5' (line 32)"));
    assert_eq!(read(of(',', ["<30", ">30", "NO"].repeat(20))).columns[0].kind, Kind::Text);
}

#[test]
fn a_text_column_has_no_say_in_the_decimal_mark() {
    let rows = ["1,2", "1,3", "3,4", "2", "1", "2,4", "4", "2,3,4"]
        .map(|ticks| format!("\"1,250\",\"{ticks}\"\n"))
        .concat();
    assert_eq!(column(&read(format!("income,ticks\n{}", rows.repeat(10))), "income")[0], "1250");
}

#[test]
fn a_region_is_kept_beside_a_number_column_that_has_missing_values() {
    let table = read(format!("x,region\n{}", "NA,EU\n1.5,NA\n".repeat(200)));
    assert_eq!(cells(&table)[398..], [["", "EU"], ["1.5", "NA"]]);
}

#[test]
fn months_are_in_time_order_even_if_the_first_rows_pass_for_numbers() {
    let table = read(of(',', vec!["12.2009"; 3000].into_iter().chain(["04.2010"])));
    let instants = table.instants(0).unwrap();
    assert!(table.columns[0].kind == Kind::Date && instants[0] < instants[3000]);
    assert_eq!(read(of(',', ["12.2009", "11.2010", "10.5"])).columns[0].kind, Kind::Number);
}

#[test]
fn a_word_among_dates_is_quoted() {
    let dates = |last: &'static str| notes(&read(of(',', vec!["2024-01-31"; 30].into_iter().chain([last]))));
    assert!(dates("soon").contains("x holds dates, but for 1 cell read as missing, such as 'soon'"));
    assert_eq!(dates("-"), "");
}
