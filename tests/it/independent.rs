//! The program's figures against those of `tests/make_independent_figures.py`, and against worked values.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::common::{Folder, fixture};
use crate::made_up::{Random, Recipe};

/// The fixtures hold ten significant digits, and the two ways of solving round differently.
const TOLERANCE: f64 = 1e-7;
const BY_FOLD: &str = "--fold-column fold";

/// The part of a report at a path such as `sweep/*/auc`, where `*` stands for each item of a list.
fn at_path(value: &Value, path: &[&str]) -> Value {
    match path {
        [] => value.clone(),
        ["*", rest @ ..] => {
            value.as_array().expect("a list").iter().map(|item| at_path(item, rest)).collect()
        }
        [key, rest @ ..] => at_path(&value[key], rest),
    }
}

fn is_close(found: &Value, expected: &Value, tolerance: f64) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(a, b)| is_close(a, b, tolerance))
        }
        _ => found
            .as_f64()
            .zip(expected.as_f64())
            .is_some_and(|(found, expected)| (found - expected).abs() <= tolerance * expected.abs().max(1.0)),
    }
}

#[track_caller]
fn assert_figures(case: &str, table: &str, options: &str) {
    let report = Folder::with("t.csv", table).report(&format!("t.csv -l y --no-compare {options}"));
    let figures: Map<String, Value> =
        serde_json::from_str(&fixture(&format!("independent/{case}.json"))).expect("figures by path");
    assert!(!figures.is_empty());
    for (path, expected) in figures {
        let found = at_path(&report, &path.split('/').collect::<Vec<_>>());
        assert!(is_close(&found, &expected, TOLERANCE), "{case}: {path} is\n{found}\nand not\n{expected}");
    }
}

fn table(name: &str) -> String {
    fixture(&format!("independent/{name}.csv"))
}

#[test]
fn two_classes_and_the_importance_of_each_feature() {
    assert_figures(
        "two-classes",
        &table("two-classes"),
        &format!("{BY_FOLD} --lambda 0 --threshold midpoint"),
    );
}

#[test]
fn a_ridge() {
    assert_figures("ridge", &table("two-classes"), &format!("{BY_FOLD} --lambda 0.3 --threshold midpoint"));
}

#[test]
fn principal_components() {
    let options = format!("{BY_FOLD} --lambda 0 --pca 3 --threshold midpoint");
    assert_figures("principal-components", &table("two-classes"), &options);
}

#[test]
fn a_test_set() {
    let options = "--test-where fold>=3 --lambda 0 --threshold midpoint";
    assert_figures("test-set", &table("two-classes"), options);
}

#[test]
fn four_classes() {
    assert_figures("four-classes", &table("four-classes"), &format!("{BY_FOLD} --lambda 0.01"));
}

#[test]
fn priors_from_the_data_give_the_lda_of_scikit_learn() {
    assert_figures("textbook", &table("four-classes"), &format!("{BY_FOLD} --lambda 0 --priors data"));
}

#[test]
fn each_fold_chooses_its_own_lambda() {
    assert_figures("nested", &table("few-rows"), &format!("{BY_FOLD} --threshold midpoint"));
}

#[test]
fn more_features_than_rows() {
    assert_figures("wide", &table("wide"), &format!("{BY_FOLD} --lambda 0.5 --threshold midpoint"));
}

#[test]
fn levels_missing_values_and_a_log() {
    let options = format!("{BY_FOLD} --log amount --lambda 0.1 --threshold midpoint");
    assert_figures("mixed", &table("mixed"), &options);
}

/// The table of `broad` in the script. Neighbouring columns share a draw, and so are correlated.
fn broad_table() -> String {
    let (height, width, mut random) = (2250, 1410, Random(0));
    let mut csv: String = (0..width).map(|column| format!("x{column},")).collect::<String>() + "fold,y\n";
    for row in 0..height {
        let draws: Vec<u64> = (0..=width).map(|_| random.bits() % 50).collect();
        for (column, pair) in (0..).zip(draws.windows(2)) {
            write!(csv, "{},", pair[0] + pair[1] + (row % 2) * (column % 3)).expect("room");
        }
        writeln!(csv, "{},{}", row % 3, row % 2).expect("room");
    }
    csv
}

/// The folds' fits use Lanczos's method from 400 features, when they have more rows than that.
#[test]
fn a_table_broad_enough_for_the_iterative_solver() {
    assert_figures("banded", &broad_table(), &format!("{BY_FOLD} --lambda 0.01,1,30"));
}

/// The held-out figures of a test set in which `misplaced` positives lie below every negative, and the rest above.
fn held_out(negatives: usize, positives: usize, misplaced: usize) -> Value {
    let folder = Recipe::classes(&[30, 30]).measurements(1, 3.0).saved();
    let mut test = String::from("y,x1\n");
    test.extend((0..negatives).map(|row| format!("a,{row}.5\n")));
    test.extend((0..misplaced).map(|row| format!("b,-{row}.5\n")));
    test.extend((misplaced..positives).map(|row| format!("b,{}.5\n", negatives + row)));
    folder.write("test.csv", test);
    folder.report("t.csv -l y --test test.csv --no-compare")["held_out"].take()
}

/// Each end t of the interval solves |AUC − t| = 1.96 √(2 V), where m is the classes' harmonic mean size and
/// V = t (1 − t) (1 + (m − 1) ((1 − t) / (2 − t) + t / (1 + t))) / m² (Newcombe 2006).
///
/// For AUC 0.8 and m = 50, t = 0.6478 gives V = 0.003014, and 1.96 √(2 V) = 0.1522 = 0.8 − t.
#[test]
fn the_auc_interval_has_its_worked_values() {
    let assert_interval = |held_out: Value, auc: f64, interval: [f64; 2]| {
        assert!(is_close(&held_out["auc"], &json!(auc), TOLERANCE), "{held_out}");
        assert!(is_close(&held_out["auc_interval"], &json!(interval), 1e-4), "{held_out}");
    };
    assert_interval(held_out(50, 50, 10), 0.8, [0.6478, 0.8923]);
    assert_interval(held_out(50, 50, 25), 0.5, [0.3483, 0.6517]);
    assert_interval(held_out(180, 20, 2), 0.9, [0.7369, 0.9636]);
    assert_interval(held_out(10, 10, 0), 1.0, [0.6545, 1.0000]);
}
