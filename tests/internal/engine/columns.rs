//! How columns become features, and labels classes.

use crate::dataset::{Role, column_states, switch_columns};
use crate::diagnosis::{Code, Separability};
use crate::spec::Spec;

use super::made_up::{finding, gaussians, names};

#[test]
fn gaps_levels_and_twins_are_encoded_as_documented() {
    let table = gaussians(&[50, 50], 2, 1.0, 0)
        .map("x1", |row, x| if row % 10 == 0 { String::new() } else { x.to_string() })
        .with("size", |row, _| ["big", "big", "small", "", "big", "small", "big"][row % 7])
        .with("copy", |row, _| if matches!(row % 7, 2 | 5) { "yes" } else { "no" })
        .with("code", |row, _| [3, 3, 7][row % 3]);
    let diagnosis = table.diagnose(Spec { categorical: names(&["code"]), ..Spec::default() });
    assert_eq!(diagnosis.data.features, ["x0", "x1", "x1?", "size=small", "size=(gap)", "code=7"]);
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

#[test]
fn levels_past_fifty_are_pooled() {
    let table = gaussians(&[300, 300], 1, 1.0, 0).with("town", |row, _| format!("t{}", row % 70));
    let features = table.by_default().data.features;
    assert_eq!((features.len(), features[50].as_str()), (51, "town=(other)"));
}

#[test]
fn identifiers_dates_and_constants_start_off_until_named() {
    let table = gaussians(&[30, 30], 1, 1.0, 0)
        .with("n", |row, _| row + 1)
        .with("patient_id", |row, _| row * 7919 % 1009)
        .with("ref", |row, _| format!("R{row}"))
        .with("day", |row, _| format!("2024-03-{:02}", row % 28 + 1))
        .with("remark", |row, _| format!("seen on visit number {row}"))
        .with("site", |_, _| 4);
    let diagnosis = table.by_default();
    let reasons: Vec<&str> =
        diagnosis.data.excluded.iter().map(|excluded| excluded.reason.as_str()).collect();
    assert_eq!(reasons, ["identifier", "identifier", "identifier", "date", "free text", "constant"]);
    assert_eq!(
        table.diagnose(Spec { features: names(&["*,n,day"]), ..Spec::default() }).data.features,
        ["x0", "n", "day"]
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
