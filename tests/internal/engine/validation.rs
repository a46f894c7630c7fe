//! Groups, time, test sets and filters.

use crate::diagnosis::{Code, Separability};
use crate::present;
use crate::spec::{Folding, Spec, TestSet};
use fastrand::Rng;

use super::made_up::{MadeUp, assert_close, auc, finding, gaussians, normal};

#[test]
fn groups_stay_together_and_count_as_the_evidence() {
    let mut rng = Rng::with_seed(0);
    let subjects = MadeUp { columns: Vec::new(), y: (0..400).map(|row| row / 10 % 2).collect() };
    let table = (0..35).fold(subjects.with("y", |_, class| class), |table, j| {
        let own: Vec<f64> = (0..40).map(|_| normal(&mut rng)).collect();
        table.with(&format!("x{j}"), |row, _| own[row / 10] + 0.2 * normal(&mut rng))
    });
    assert!(auc(&table.by_default()) > 0.9);
    let spec = Spec { folding: Folding::Group("subject".into()), permutations: 50, ..Spec::default() };
    let grouped = table.with("subject", |row, _| format!("s{}", row / 10)).diagnose(spec);
    assert!(grouped.verdict.separability <= Separability::None && present::caveat(&grouped).is_none());
    assert!(grouped.permutation.unwrap().p_value > 0.05);
}

#[test]
fn the_future_never_changes_a_prediction() {
    let day = |row: usize, _| format!("2024-{:02}-{:02}", row / 25 + 1, row % 25 + 1);
    let table = gaussians(&[150, 150], 3, 1.5, 0)
        .with("day", day)
        .map("x1", |row, x| if row % 7 == 0 { String::new() } else { x.to_string() });
    let changed = table.clone().map("x0", |row, x| if row >= 250 { 50.0 - x } else { x });
    let [before, after] = [table, changed].map(|table| {
        let diagnosis = table.diagnose(Spec { folding: Folding::Time("day".into()), ..Spec::default() });
        diagnosis
            .fitted
            .scored_rows()
            .filter(|row| row.row < Some(250))
            .map(|row| row.score)
            .collect::<Vec<_>>()
    });
    assert_eq!(before.len(), 200);
    assert_close(&before, &after, 1e-8);
}

#[test]
fn a_test_set_touches_nothing_of_the_fit() {
    let table = gaussians(&[100, 100], 3, 2.0, 0).with("part", |row, _| ["train", "train", "test"][row % 3]);
    let filtered = table.diagnose(Spec { filters: vec!["part=train".parse().unwrap()], ..Spec::default() });
    let swapped = table.with("y", |row, class| if row % 3 == 2 { 1 - class } else { class });
    let tested = swapped
        .diagnose(Spec { test: Some(TestSet::Where("part=test".parse().unwrap())), ..Spec::default() });
    assert_eq!(
        (tested.data.test_rows, &tested.fit.training_confusion),
        (66, &filtered.fit.training_confusion)
    );
    assert_close(&tested.fit.directions[0], &filtered.fit.directions[0], 1e-12);
    assert!(finding(&tested, Code::Reversed).advice.to_string().contains("swapped"));
}

#[test]
fn a_test_file_is_matched_by_name_or_refused_with_the_cause() {
    let (table, folder) = (gaussians(&[60, 60], 2, 3.0, 0), tempfile::tempdir().unwrap());
    let tested_on = |test: &MadeUp| {
        std::fs::write(folder.path().join("test.csv"), test.csv()).unwrap();
        Spec { test: Some(TestSet::File(folder.path().join("test.csv"))), ..Spec::default() }
    };
    let mut test = gaussians(&[30, 20], 2, 3.0, 1);
    test.columns.reverse();
    let held_out = table.diagnose(tested_on(&test)).held_out.unwrap();
    assert!(held_out.confusion.rows() == 50 && held_out.auc > 0.9);
    assert!(
        table
            .refusal(tested_on(&test.clone().with("y", |_, class| class + 1)))
            .contains("training lacks: '2'")
    );
    test.columns.remove(0);
    assert!(table.refusal(tested_on(&test)).contains("test.csv lacks the column 'x1'"));
}

#[test]
fn a_class_that_a_fold_lacks_is_not_predicted_there() {
    let table =
        gaussians(&[40, 40, 10], 2, 5.0, 0).with("fold", |row, class| if class == 2 { 0 } else { row % 4 });
    let held_out =
        table.diagnose(Spec { folding: Folding::Column("fold".into()), ..Spec::default() }).held_out.unwrap();
    assert!(held_out.recall[2] == 0.0 && held_out.auc > 0.99);
}

#[test]
fn shuffled_labels_tell_signal_from_noise() {
    let p_value = |gap| {
        gaussians(&[40, 40, 40], 4, gap, 1)
            .diagnose(Spec { permutations: 99, ..Spec::default() })
            .permutation
            .unwrap()
            .p_value
    };
    assert!(p_value(1.5) == 0.01 && p_value(0.0) > 0.05);
}
