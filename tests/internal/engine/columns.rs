//! How columns become features, and labels classes.

use crate::Task;
use crate::dataset::{Role, column_states, switch_columns};
use crate::diagnosis::{Code, Separability, Session};
use crate::features::{ColumnKind, OffReason};
use crate::spec::Spec;

use super::made_up::{MEMORY, finding, gaussians, names};

#[test]
fn missing_cells_levels_and_twins_are_encoded_as_documented() {
    let table = gaussians(&[50, 50], 2, 1.0, 0)
        .map("x1", |row, x| if row % 10 == 0 { String::new() } else { x.to_string() })
        .with("size", |row, _| ["big", "big", "small", "", "big", "small", "big"][row % 7])
        .with("copy", |row, _| if matches!(row % 7, 2 | 5) { "yes" } else { "no" })
        .with("code", |row, _| [3, 3, 7][row % 3]);
    let diagnosis = table.diagnose(Spec { categorical: names(&["code"]), ..Spec::default() });
    assert_eq!(diagnosis.data.features, ["x0", "x1", "x1?", "size=small", "size=(missing)", "code=7"]);
    assert_eq!(finding(&diagnosis, Code::Collinear).columns, ["copy", "size"]);
    assert_eq!(finding(&diagnosis, Code::Missing).columns, ["size", "x1"]);
}

#[test]
fn letter_case_does_not_split_a_level_unless_it_is_a_genotype() {
    let table = gaussians(&[35, 35], 1, 1.0, 0)
        .with("isle", |row, _| ["Dream", "Dream", "Biscoe", "BISCOE", "Biscoe", "Dream", "Dream"][row % 7])
        .with("gene", |row, _| ["AA", "AA", "Aa", "aa", "AA"][row % 5]);
    let diagnosis = table.by_default();
    assert_eq!(diagnosis.data.features, ["x0", "isle=Biscoe", "gene=Aa", "gene=aa"]);
    assert_eq!(finding(&diagnosis, Code::Reading).columns, ["isle"]);
}

fn kind_of<T: ToString>(name: &str, cell: impl Fn(usize) -> T) -> (ColumnKind, Option<OffReason>) {
    let table = gaussians(&[150, 150], 1, 1.0, 0).with(name, |row, _| cell(row));
    let session = Session::open(&[table.source()], &Spec::default(), MEMORY, &Task::default()).unwrap();
    let state = column_states(session.table(), &Spec::default()).unwrap()[2];
    (state.kind, state.starts_off)
}

#[test]
fn text_is_levels_then_a_score_then_an_identifier_as_its_values_multiply() {
    assert_eq!(kind_of("town", |row| format!("t{}", row % 50)), (ColumnKind::Levels, None));
    assert_eq!(kind_of("town", |row| format!("t{}", row % 51)), (ColumnKind::LevelScore, None));
    assert_eq!(kind_of("town", |row| format!("t{}", row % 269)).1, None);
    assert_eq!(kind_of("town", |row| format!("t{}", row % 270)).1, Some(OffReason::Identifier));
}

#[test]
fn text_of_many_values_is_words_if_its_cells_have_several() {
    assert_eq!(kind_of("tags", |row| format!("a{}|b{}", row % 20, row % 19)), (ColumnKind::Words, None));
    assert_eq!(kind_of("tags", |row| format!("a{}-b{}", row % 20, row % 19)).1, Some(OffReason::Identifier));
    assert_eq!(kind_of("tags", |row| format!("one of {}", row % 20)).0, ColumnKind::Levels);
}

#[test]
fn whole_numbers_are_codes_or_times_by_their_name_and_range() {
    assert_eq!(kind_of("seller_id", |row| row * 7 % 60), (ColumnKind::LevelScore, None));
    assert_eq!(kind_of("zip", |row| row * 7 % 6).0, ColumnKind::Levels);
    assert_eq!(kind_of("visits", |row| row * 7 % 60).0, ColumnKind::Number);
    assert_eq!(kind_of("v1", |row| 1_700_000_000 + row * 7000).0, ColumnKind::Date);
    assert_eq!(kind_of("v1", |row| 1_700_000_000 + row * 7).0, ColumnKind::Number);
    assert_eq!(kind_of("v1", |row| 500_000_000 + row * 7000).0, ColumnKind::Number);
    assert_eq!(kind_of("created", |row| 500_000_000_000 + row * 7000).0, ColumnKind::Date);
    assert_eq!(kind_of("time", |row| 50_000 + row * 7).0, ColumnKind::Number);
}

#[test]
fn a_date_starts_off_only_if_it_reads_two_ways() {
    assert_eq!(kind_of("day", |row| format!("{}/02/2024", row % 13 + 1)), (ColumnKind::Date, None));
    assert_eq!(kind_of("day", |row| format!("{}/02/2024", row % 12 + 1)).1, Some(OffReason::AmbiguousDate));
}

#[test]
fn a_weekday_needs_ten_rows_for_each_day() {
    let has_weekdays = |rows: usize| {
        let table =
            gaussians(&[35, rows - 35], 1, 1.0, 0).with("day", |row, _| format!("2024-03-{}", row % 14 + 10));
        table.by_default().data.features.contains(&"day=Sat".into())
    };
    assert!(has_weekdays(70) && !has_weekdays(69));
}

#[test]
fn identifiers_and_constants_start_off_until_named() {
    let table = gaussians(&[30, 30], 1, 1.0, 0)
        .with("n", |row, _| row + 1)
        .with("patient_id", |row, _| row * 7919 % 1009)
        .with("ref", |row, _| format!("R{row}"))
        .with("CLIENTNUM", |row, _| row * 7907 % 1013)
        .with("blank", |_, _| "")
        .with("site", |_, _| 4);
    let diagnosis = table.by_default();
    let reasons: Vec<&str> =
        diagnosis.data.excluded.iter().map(|excluded| excluded.reason.as_str()).collect();
    assert_eq!(reasons, ["identifier", "identifier", "identifier", "identifier", "empty", "constant"]);
    assert_eq!(
        table.diagnose(Spec { features: names(&["*,n"]), ..Spec::default() }).data.features,
        ["x0", "n"]
    );

    let (table, mut spec) = (diagnosis.fitted.table(), diagnosis.spec.clone());
    for on in [[0, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0, 1], [0; 8]].map(|on| on.map(|on| on == 1)) {
        switch_columns(table, &mut spec, &on);
        assert!(column_states(table, &spec).unwrap().iter().map(|state| state.role == Role::Feature).eq(on));
    }
}

#[test]
fn spellings_merge_and_tiny_classes_and_unlabelled_rows_are_counted() {
    let spelled = |row: usize, class: usize| match (row, class) {
        (0..2, _) => "rare",
        (2, _) => "",
        (_, 0) if row.is_multiple_of(9) => "NO ",
        _ => ["no", "yes"][class],
    };
    let diagnosis = gaussians(&[40, 40], 2, 2.0, 0).with("y", spelled).by_default();
    assert!(diagnosis.data.classes.iter().map(|class| &class.name).eq(["no", "yes"]));
    assert_eq!((diagnosis.data.rows_read, diagnosis.data.rows_used), (80, 77));
    assert!(finding(&diagnosis, Code::Reading).message.contains("'NO' as 'no'"));
    assert!(finding(&diagnosis, Code::TinyClass).message.contains("rare (2 rows)"));
    assert!(finding(&diagnosis, Code::Missing).message.contains("1 row without a label"));
}

#[test]
fn numbers_sort_as_numbers_and_a_positive_class_stands_against_the_rest() {
    let table = gaussians(&[20, 20, 20], 2, 2.0, 0).with("y", |_, class| [9, 10, 100][class]);
    let classes =
        |spec| table.diagnose(spec).data.classes.into_iter().map(|class| class.name).collect::<Vec<_>>();
    assert_eq!(classes(Spec::default()), ["9", "10", "100"]);
    assert_eq!(classes(Spec { positive: Some("10.0".into()), ..Spec::default() }), ["not 10", "10"]);
    assert_eq!(
        classes(Spec { classes: names(&["100,9"]), positive: Some("9".into()), ..Spec::default() }),
        ["100", "9"]
    );
}

#[test]
fn a_continuous_label_is_offered_a_split_that_works() {
    let table = gaussians(&[100, 100], 3, 2.0, 0);
    let refusal = table.refusal(Spec { label: Some("x0".into()), ..Spec::default() });
    let offer = refusal.split("-l '").nth(1).unwrap().trim_end_matches('\'');
    let data = table.diagnose(Spec { label: Some(offer.into()), ..Spec::default() }).data;
    assert!((95..=105).contains(&data.classes[1].count) && !data.features.contains(&"x0".into()));
}

#[test]
fn what_cannot_be_fitted_is_refused_by_name() {
    let table = gaussians(&[10, 10], 1, 1.0, 0);
    assert!(
        table.clone().with("y", |_, _| "alike").refusal(Spec::default()).contains("only one class, 'alike'")
    );
    assert!(table.clone().with("x0", |_, _| 1).refusal(Spec::default()).contains("x0 (constant)"));
    assert!(table.map("x0", |_, x| format!("{x}e200")).refusal(Spec::default()).contains("'x0'"));
}

#[test]
fn three_rows_get_a_fit_and_no_verdict() {
    let diagnosis = gaussians(&[1, 2], 1, 9.0, 0).by_default();
    assert_eq!((diagnosis.verdict.separability, diagnosis.held_out), (Separability::Unknown, None));
    assert_eq!(diagnosis.fit.directions, [[1.0]]);
}
