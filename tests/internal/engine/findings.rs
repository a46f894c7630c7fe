//! Each finding fires when it should, names its columns, and its remedy does what it says.

use crate::diagnosis::{Code, Diagnosis, Separability};
use crate::present;
use crate::spec::{Metric, Priors, Spec, TestSet, ThresholdRule};

use super::made_up::{MadeUp, auc, finding, gaussians};

fn mended(table: &MadeUp, diagnosis: &Diagnosis, code: Code) -> Diagnosis {
    table.diagnose(diagnosis.spec.with(finding(diagnosis, code).remedy.as_ref().expect("a remedy")))
}

#[test]
fn a_healthy_table_raises_no_warning() {
    for seed in 0..8 {
        let diagnosis = gaussians(&[150, 200, 120][..2 + seed % 2], 6, 1.5, seed as u64).by_default();
        assert_eq!(diagnosis.warnings(), 0, "{:#?}", diagnosis.findings);
        assert_eq!(present::caveat(&diagnosis), None);
    }
}

#[test]
fn a_leak_is_found_through_a_number_a_missing_value_or_a_level() {
    let table = gaussians(&[150, 150], 9, 0.5, 0);
    let y = table.y.clone();
    for leaky in [
        table.clone().with("x2", |_, class| class),
        table.clone().map("x2", |row, x| if y[row] == 1 { x.to_string() } else { String::new() }),
        table.clone().map("x2", |row, x| x + 20.0 * y[row] as f64 * x.signum()),
        table.with(
            "x2",
            |row, class| if class == 1 { ["price", "moved", "service"][row % 3] } else { "still here" },
        ),
    ] {
        let diagnosis = leaky.by_default();
        assert_eq!(
            (diagnosis.findings[0].code, &diagnosis.findings[0].columns[..]),
            (Code::Leak, &["x2".to_string()][..])
        );
        assert!(
            present::summary(&diagnosis).contains("x2")
                && auc(&mended(&leaky, &diagnosis, Code::Leak)) < 0.75
        );
    }
}

#[test]
fn a_copy_of_the_label_a_tick_box_and_the_mark_of_one_class_are_leaks() {
    for leaky in [
        gaussians(&[12, 12], 3, 0.5, 0).with("x2", |_, class| class),
        gaussians(&[480, 20], 3, 0.5, 0).with("x2", |_, class| ["1", ""][class]),
        gaussians(&[60; 5], 3, 0.5, 0)
            .with("x2", |row, class| if class == 3 { 5 + row * 37 % 101 } else { 0 }),
    ] {
        assert_eq!(finding(&leaky.by_default(), Code::Leak).columns, ["x2"]);
    }
}

#[test]
fn copied_rows_are_in_the_verdict_and_teach_no_rule() {
    let mut table = gaussians(&[30, 30], 3, 0.0, 0);
    table.y = table.y.repeat(5);
    table.columns.iter_mut().for_each(|column| column.1 = [&column.1[..]; 5].concat());
    let summary = present::summary(&table.by_default());
    assert!(summary.contains("80% of the rows are copies") && !summary.contains("alone"), "{summary}");
    let test = Some(TestSet::Where("part=1".parse().unwrap()));
    let tested = table.with("part", |row, _| row / 240).diagnose(Spec { test, ..Spec::default() });
    assert!(present::summary(&tested).contains("100% of the held-out rows are copies"));
}

#[test]
fn a_strong_gene_among_many_is_no_leak() {
    let diagnosis = gaussians(&[20, 20], 800, 7.0, 0).by_default();
    assert!(diagnosis.findings.iter().all(|finding| finding.code != Code::Leak));
    assert!(finding(&diagnosis, Code::Wide).message.contains("800 features"));
}

#[test]
fn a_dependency_is_written_in_the_columns_own_units() {
    let table = gaussians(&[80, 90], 5, 1.5, 0);
    let [a, b] = ["x1", "x4"].map(|name| table.numbers(name));
    let table = table.with("total", |row, _| a[row] + 2.0 * b[row] - 30.0);
    let diagnosis = table.by_default();
    assert_eq!(diagnosis.conditioning.relations[0].formula, "total ≈ x1 + 2·x4 - 30");
    assert_eq!(finding(&diagnosis, Code::IllConditioned).columns, ["total", "x1", "x4"]);
    assert_eq!(diagnosis.conditioning.remedies.len(), 3);
    let inflated = diagnosis.importance.iter().filter(|entry| entry.inflation == Some(f64::INFINITY));
    assert_eq!(inflated.count(), 3);
    assert_eq!(mended(&table, &diagnosis, Code::Collinear).warnings(), 0);
}

#[test]
fn a_tail_a_code_or_a_stray_cell_is_in_the_verdict_and_one_remedy_mends_it() {
    let table = gaussians(&[250, 250], 4, 3.0, 0);
    for (code, spoiled) in [
        (Code::Skewed, table.clone().map("x0", |_, x| (4.0 * x).exp())),
        (Code::Sentinel, table.clone().map("x0", |row, x| if row % 8 == 0 { -999.0 } else { x })),
        (
            Code::Sentinel,
            table.clone().map("x0", |row, x| [98.0, 99.0].get(row % 16).copied().unwrap_or(x.round())),
        ),
        (
            Code::Outliers,
            table.clone().map("x0", |row, x| if row % 40 == 0 { 1000.0 * (x + 9.0) } else { x }),
        ),
        (
            Code::Outliers,
            table.clone().map("x0", |row, x| if row == 17 { "3.4e38".into() } else { x.to_string() }),
        ),
        (Code::Outliers, table.map("x0", |row, x| if row == 17 { 9999.0 } else { x })),
    ] {
        let diagnosis = spoiled.by_default();
        assert_eq!(finding(&diagnosis, code).columns, ["x0"]);
        assert!(present::summary(&diagnosis).contains("x0"), "{}", present::summary(&diagnosis));
        assert!(auc(&mended(&spoiled, &diagnosis, code)) > 0.95);
    }
}

#[test]
fn a_stray_cell_is_found_outside_the_sample() {
    let diagnosis = gaussians(&[15_000, 15_000], 3, 2.0, 0)
        .map("x0", |row, x| if row == 123 { 1e6 } else { x })
        .by_default();
    assert!(finding(&diagnosis, Code::Outliers).message.contains("line 125"));
}

#[test]
fn two_classes_that_coincide_are_in_the_verdict() {
    let table = gaussians(&[40; 7], 6, 9.0, 0);
    let y = table.y.clone();
    let table = table
        .map("x5", |row, x| x - 9.0 * f64::from(y[row] == 6))
        .with("y", |_, class| format!("kind{class}"));
    assert!(present::summary(&table.by_default()).contains("kind0 and kind6 cannot be told apart"));
}

#[test]
fn a_rare_class_has_its_false_alarms_told_and_is_missed_by_accuracy() {
    let table = gaussians(&[1500, 50], 3, 1.2, 0);
    assert!(present::summary(&table.by_default()).contains("false alarms for each hit"));
    let by_accuracy = table.diagnose(Spec { metric: Metric::Accuracy, ..Spec::default() });
    assert!(finding(&by_accuracy, Code::Imbalance).advice.to_string().contains("Youden"));
    let textbook =
        table.diagnose(Spec { priors: Priors::Data, threshold: ThresholdRule::Midpoint, ..Spec::default() });
    assert!(mended(&table, &textbook, Code::ClassMissed).held_out.unwrap().recall[1] > 0.5);
}

#[test]
fn spread_repeats_overfitting_and_coded_columns_are_found() {
    let table = gaussians(&[150, 150], 3, 1.5, 0);
    let widened = |table: MadeUp, name| {
        let y = table.y.clone();
        table.map(name, |row, x| if y[row] == 1 { 4.5 * x } else { x })
    };
    let spread = ["x0", "x1", "x2"].into_iter().fold(table.clone(), widened).by_default();
    assert!(finding(&spread, Code::UnequalSpread).message.starts_with("Class 1 is"));
    assert_eq!(finding(&table.by_default(), Code::Dominant).columns, ["x0"]);

    let mut twice = table.clone();
    twice.y.extend_from_within(..);
    twice.columns.iter_mut().for_each(|column| column.1.extend_from_within(..));
    assert!(finding(&twice.by_default(), Code::Duplicates).message.starts_with("300 rows"));

    let coded = ["x0", "x1", "x2"]
        .into_iter()
        .fold(table, |table, name| table.map(name, |_, x| u8::from(x > 0.5)))
        .by_default();
    assert!(coded.findings.iter().all(|finding| finding.code != Code::Duplicates));
    assert!(finding(&coded, Code::Discrete).message.starts_with("3 of the 3"));

    let noise = gaussians(&[40, 40], 50, 0.0, 1).by_default();
    assert!(
        finding(&noise, Code::Overfit).message.contains("held out")
            && noise.verdict.separability == Separability::None
    );
    let shrunk = gaussians(&[99, 99], 4, 2.0, 0).diagnose(Spec { lambda: vec![1000.0], ..Spec::default() });
    assert!(finding(&shrunk, Code::MeanDifference).message.contains("1000"));
}

#[test]
fn only_the_checks_that_ran_and_found_nothing_are_sound() {
    let table = gaussians(&[150, 150], 3, 1.5, 0);
    assert_eq!(table.by_default().sound, [Code::Leak, Code::Duplicates, Code::Groups]);
    let dated = table.with("day", |row, _| format!("2024-03-{:02}", 1 + row % 28));
    assert!(dated.by_default().sound.contains(&Code::Time));
    let leaky = dated.with("x2", |_, class| class).by_default();
    assert!(!leaky.sound.contains(&Code::Leak) && !leaky.sound.contains(&Code::Time));
}
