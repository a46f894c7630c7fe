//! Made-up tables on each side of each finding's threshold.
//!
//! The tests say which side raises the finding. The snapshots hold the wording and the figures, so rewriting
//! them cannot hide a threshold that has moved.

use crate::common::Folder;
use crate::made_up::{Recipe, Row};
use crate::snapshot::{assert_snapshot, verdict_and_findings};
use crate::threshold::Raised::{No, Note, Warning};
use crate::threshold::{healthy, raised, threshold};

#[test]
fn healthy_tables_get_each_verdict_and_no_warning() {
    let mut texts = Vec::new();
    for (shift, word) in [(0.0, "none"), (0.4, "weak"), (0.9, "partial"), (1.6, "good"), (2.6, "clean")] {
        let report = Recipe::classes(&[200, 200]).measurements(5, shift).saved().report("t.csv -l y");
        assert_eq!(report["verdict"]["separability"], word, "{shift}");
        let findings = report["findings"].as_array().unwrap();
        assert!(findings.iter().all(|finding| finding["severity"] == "note"), "{shift}: {findings:#?}");
        texts.push(verdict_and_findings(&format!("shift: {shift}"), &report));
    }
    assert_snapshot("healthy", &texts.join("\n"));
}

#[test]
fn each_sample_keeps_its_verdict() {
    let samples = [
        "breast-cancer",
        "iris",
        "wine",
        "gaussians",
        "unequal-spread",
        "xor",
        "collinear",
        "wide",
        "imbalanced",
        "leaky",
        "messy",
        "orders",
        "replicates",
        "embeddings",
        "expression",
    ];
    let text = |name| verdict_and_findings(name, &Folder::empty().report(&format!("--sample {name}")));
    assert_snapshot("samples", &samples.map(text).join("\n"));
}

#[test]
fn a_test_set_that_ranks_below_chance_is_reversed() {
    let threshold =
        threshold("reversed", "shift in the test set").options("--no-compare --test-where part=test");
    threshold.assert(&[(-0.4, No), (-0.6, Warning)], |shift| {
        let is_test = |index: usize| index >= 300;
        Recipe::classes(&[300, 300])
            .text("part", |row| if is_test(row.index) { "test" } else { "train" })
            .number("x", |row| row.normal + row.positive * if is_test(row.index) { shift } else { 1.0 })
    });
}

#[test]
fn words_among_numbers_are_reported() {
    threshold("reading", "words among numbers").assert(&[(0, No), (1, Warning)], |words| {
        healthy().text("dose", |row| {
            if (200..200 + words).contains(&row.index) {
                "pending".into()
            } else {
                format!("{:.2}", row.normal)
            }
        })
    });
}

#[test]
fn a_far_cell_is_an_outlier() {
    threshold("outliers", "size of one cell").assert(&[(25.0, No), (40.0, Warning)], |size| {
        healthy().number("x1", |row| if row.index == 7 { size } else { row.normal + 1.5 * row.positive })
    });
}

#[test]
fn zeros_far_from_the_rest_are_a_sentinel() {
    threshold("sentinel", "distance from zero").assert(&[(4.0, No), (5.0, Warning)], |distance| {
        healthy()
            .number("t4", |row| if row.uniform < 0.1 { 0.0 } else { distance + row.normal + row.positive })
    });
}

#[test]
fn a_sentinel_is_a_warning_if_the_fit_gains() {
    threshold("sentinel", "signal in the column").assert(&[(0.2, Note), (1.2, Warning)], |shift| {
        healthy().number("t4", |row| {
            if row.uniform < 0.1 { 999.0 } else { 20.0 + row.normal + shift * row.positive }
        })
    });
}

#[test]
fn a_long_tail_that_hides_signal_is_skewed() {
    threshold("skewed", "spread of the log").assert(&[(0.3, No), (0.6, Warning)], |spread| {
        healthy().number("tsh", |row| 10.0 * (spread * (row.normal + 1.8 * row.positive)).exp())
    });
}

#[test]
fn an_interaction_is_nonlinear() {
    threshold("nonlinear", "strength of an interaction").options("").assert(
        &[(0.3, No), (0.9, Warning)],
        |strength| {
            let table = healthy().number("u", |row| row.normal);
            let u = table.values("u");
            table.number("v", |row| row.normal + strength * u[row.index] * (2.0 * row.positive - 1.0))
        },
    );
}

#[test]
fn a_rare_class_can_be_missed() {
    let threshold =
        threshold("class-missed", "shift").options("--no-compare --priors data --threshold midpoint");
    threshold
        .assert(&[(0.7, No), (0.6, Warning)], |shift| Recipe::classes(&[540, 60]).measurements(3, shift));
}

#[test]
fn more_features_than_degrees_of_freedom_is_wide() {
    threshold("wide", "columns on 40 rows")
        .assert(&[(38, No), (39, Note)], |columns| Recipe::classes(&[20, 20]).measurements(columns, 0.6));
}

#[test]
fn a_wide_table_is_a_warning_if_fewer_columns_do_better() {
    threshold("wide", "shift of the one telling column").assert(&[(0.0, Note), (2.5, Warning)], |shift| {
        Recipe::classes(&[30, 30])
            .measurements(200, 0.0)
            .number("x1", |row| row.normal + shift * row.positive)
    });
}

#[test]
fn many_weak_columns_overfit() {
    threshold("overfit", "columns on 200 rows")
        .assert(&[(10, No), (50, Note)], |columns| Recipe::classes(&[100, 100]).measurements(columns, 0.15));
}

#[test]
fn a_column_that_carries_the_fit_is_dominant() {
    threshold("dominant", "shift of one column").assert(&[(0.9, No), (1.2, Note)], |shift| {
        let table = Recipe::classes(&[200, 200]).measurements(3, 0.5);
        table.number("main", |row| row.normal + shift * row.positive)
    });
}

#[test]
fn a_class_under_a_fifth_of_the_largest_is_an_imbalance() {
    let table = |rows| Recipe::classes(&[300, rows]).measurements(3, 1.0);
    threshold("imbalance", "rows against 300").assert(&[(60, No), (59, Note)], table);
    threshold("imbalance", "rows against 300 by accuracy")
        .options("--no-compare --metric accuracy")
        .assert(&[(60, No), (59, Warning)], table);
}

#[test]
fn unequal_spread_is_a_warning_if_another_threshold_gains() {
    let threshold =
        threshold("unequal-spread", "ratio at the midpoint").options("--no-compare --threshold midpoint");
    threshold.assert(&[(2.1, Note), (5.0, Warning)], |ratio| {
        Recipe::classes(&[300, 300])
            .number("x", |row| if row.class == 0 { row.normal } else { ratio * (1.8 + row.normal) })
    });
}

#[test]
fn one_class_can_be_more_spread_out() {
    threshold("unequal-spread", "ratio").assert(&[(1.8, No), (2.1, Note), (3.2, Note)], |ratio| {
        let value = |row: Row| if row.class == 0 { row.normal } else { 2.0 + ratio * row.normal };
        Recipe::classes(&[300, 300]).number("x1", value).number("x2", value)
    });
}

/// A healthy table, and the sum of two of its columns with some noise.
fn with_total(noise: f64) -> Recipe {
    let table = healthy();
    let (x1, x2) = (table.values("x1"), table.values("x2"));
    table.number("total", |row| x1[row.index] + x2[row.index] + noise * row.normal)
}

#[test]
fn a_sum_of_columns_is_collinear() {
    threshold("collinear", "noise in a sum").assert(&[(0.05, No), (0.04, Note), (0.001, Note)], with_total);
}

#[test]
fn a_sum_of_columns_is_ill_conditioned() {
    threshold("ill-conditioned", "noise in a sum").assert(&[(0.003, No), (0.002, Warning)], with_total);
}

#[test]
fn a_class_under_five_rows_is_tiny() {
    threshold("tiny-class", "rows of a third class")
        .assert(&[(5, No), (4, Note)], |rows| Recipe::classes(&[100, 100, rows]).measurements(3, 0.8));
    threshold("tiny-class", "rows of the second class")
        .assert(&[(5, No), (4, Warning)], |rows| Recipe::classes(&[20, rows]).measurements(2, 1.5));
}

#[test]
fn missing_labels_and_values_are_counted() {
    threshold("missing", "labels among 400").assert(&[(0, No), (40, Note), (41, Warning)], |rows| {
        healthy().text("y", |row| if row.index < rows { "" } else { ["a", "b"][row.class] })
    });
    threshold("missing", "values among 400").assert(&[(0, No), (1, Note), (30, Note)], |rows| {
        healthy().number("x4", |row| if row.index < rows { f64::NAN } else { row.normal })
    });
}

#[test]
fn a_large_lambda_gives_the_mean_difference() {
    let mut texts = Vec::new();
    for (lambda, expected) in [(0.7, No), (1.2, Note)] {
        let report = healthy().saved().report(&format!("t.csv -l y --no-compare --lambda {lambda}"));
        assert_eq!(raised(&report, "mean-difference"), expected, "{lambda}");
        texts.push(verdict_and_findings(&format!("lambda: {lambda}"), &report));
    }
    assert_snapshot("mean-difference-lambda", &texts.join("\n"));
}

#[test]
fn a_table_of_mostly_flags_is_discrete() {
    threshold("discrete", "flags beside three measurements").assert(&[(6, No), (7, Note)], |flags| {
        (0..flags).fold(healthy(), |table, flag| {
            table.text(&format!("flag{flag}"), |row| u8::from(row.uniform < 0.4 + 0.1 * row.positive))
        })
    });
}
