//! Made-up tables on each side of each trap, and what the default does about it.

use serde_json::{Value, json};

use crate::common::Folder;
use crate::made_up::{Random, Recipe, Row};
use crate::threshold::Raised::{No, Note, Warning};
use crate::threshold::{healthy, raised, threshold};

fn auc(report: &Value) -> f64 {
    report["held_out"]["auc"].as_f64().expect("a held-out AUC")
}

fn finding<'a>(report: &'a Value, code: &str) -> &'a Value {
    let findings = report["findings"].as_array().expect("a list of findings");
    findings.iter().find(|finding| finding["code"] == code).expect("the finding")
}

/// A fixed normal number for each key.
fn effect_of(key: usize) -> f64 {
    Random(1_000_003 * key as u64).normal()
}

#[test]
fn a_column_that_decides_the_label_is_a_leak() {
    threshold("leak", "shift of one column").assert(&[(3.4, No), (4.4, Warning)], |shift| {
        healthy().number("late", |row| row.normal + shift * row.positive)
    });
}

#[test]
fn an_amount_that_only_one_class_has_is_a_leak() {
    threshold("leak", "share of other classes with an amount").assert(
        &[(0.05, No), (0.0, Warning)],
        |share| {
            let table = Recipe::classes(&[100, 100, 100]).measurements(3, 0.8);
            table.number("refund", |row| {
                if row.class == 2 || row.uniform < share { 40.0 + 8.0 * row.normal } else { 0.0 }
            })
        },
    );
}

#[test]
fn a_column_filled_in_for_part_of_one_class_is_a_leak() {
    threshold("leak", "share of a class filled in").assert(&[(0.1, No), (0.25, Warning)], |share| {
        healthy()
            .number("survey", |row| if row.class == 1 && row.uniform < share { row.normal } else { f64::NAN })
    });
}

#[test]
fn a_value_of_one_class_only_is_a_leak_and_a_zero_needs_a_larger_share() {
    threshold("leak", "share of a class with one level").assert(&[(0.2, No), (0.4, Warning)], |share| {
        healthy().text("desk", |row| match row.index % 2 {
            _ if row.class == 1 && row.uniform < share => "collections",
            0 => "north",
            _ => "south",
        })
    });
    threshold("leak", "share of a class at zero").assert(&[(0.4, No), (0.6, Warning)], |share| {
        healthy().number("echo", |row| if row.class == 1 && row.uniform < share { 0.0 } else { row.normal })
    });
}

#[test]
fn a_level_that_rules_out_a_rare_class_needs_a_larger_share() {
    threshold("leak", "share of the majority with one level").assert(&[(0.4, No), (0.6, Warning)], |share| {
        let table = Recipe::classes(&[600, 150]).measurements(3, 0.8);
        table.text("kind", |row| if row.class == 0 && row.uniform < share { "sent" } else { "received" })
    });
}

#[test]
fn a_range_beyond_a_break_is_a_leak_and_a_smooth_tail_is_none() {
    threshold("leak", "jump in half of a class").assert(&[(4.0, No), (12.0, Warning)], |jump| {
        healthy().number("days", |row| row.normal + if row.uniform < 0.5 { jump * row.positive } else { 0.0 })
    });
}

#[test]
fn two_codes_that_define_the_label_are_a_leak() {
    threshold("leak", "share of exceptions to a definition").assert(&[(0.05, No), (0.0, Warning)], |share| {
        healthy()
            .text("sent", |row| row.index % 2)
            .text("seen", |row| (row.index + row.class + usize::from(row.uniform < share)) % 2)
    });
}

#[test]
fn a_trait_of_one_class_is_a_note_if_the_class_is_found_without_it() {
    threshold("leak", "shift of the other columns").assert(&[(2.5, Note), (0.5, Warning)], |shift| {
        Recipe::classes(&[100; 4]).measurements(3, shift).text("feathers", |row| u8::from(row.class == 2))
    });
}

#[test]
fn a_batch_that_is_one_class_is_found_among_many_genes_and_few_rows() {
    threshold("leak", "samples of each class").assert(&[(4, No), (8, Warning)], |rows| {
        Recipe::classes(&[rows; 3])
            .measurements(300, 0.5)
            .text("batch", |row| if row.class == 0 { "b1" } else { "b2" })
    });
}

#[test]
fn the_dummies_of_a_leaking_code_are_named_with_it() {
    let code = |row: Row| if row.class == 0 { row.index % 2 } else { 5 + row.index % 5 };
    let table =
        healthy().text("code", |row| format!("c{}", code(row))).text("is_c7", |row| u8::from(code(row) == 7));
    let report = table.saved().report("t.csv -l y --no-compare");
    assert_eq!(finding(&report, "leak")["columns"], json!(["code", "is_c7"]));
}

#[test]
fn free_text_that_separates_is_no_leak_but_a_few_stock_phrases_are() {
    threshold("leak", "phrases of each class").assert(&[(1000, No), (30, Warning)], |phrases| {
        healthy().text("comment", |row| {
            format!("{} on order {}", ["praise", "anger"][row.class], row.index % phrases)
        })
    });
}

#[test]
fn a_date_that_parts_the_classes_is_a_leak() {
    threshold("leak", "share collected in the other year").assert(&[(0.2, No), (0.0, Warning)], |share| {
        healthy().text("collected", |row| {
            format!(
                "{}-{:02}-{:02}",
                2020 + (row.class ^ usize::from(row.uniform < share)),
                1 + row.index % 12,
                1 + row.index % 28
            )
        })
    });
}

/// Forty subjects in each class, whose label is noise. Each has a signature of `strength` deviations.
fn subjects(strength: f64, name: impl Fn(usize, usize) -> String) -> Recipe {
    let subject = |row: Row| 2 * (row.index % 40) + row.class;
    let table = Recipe::classes(&[160, 160]).text("sample", |row| name(subject(row), row.index));
    (0..30).fold(table, |table, column| {
        table.number(&format!("x{column}"), |row| {
            row.normal + strength * effect_of(30 * subject(row) + column)
        })
    })
}

#[test]
fn a_key_of_one_class_names_subjects_if_the_other_columns_recognise_it() {
    let table = |strength| subjects(strength, |subject, _| format!("P{subject:02}"));
    threshold("groups", "strength of a signature").assert(&[(0.1, No), (0.6, Note)], table);
    assert_eq!(
        finding(&table(0.1).saved().report("t.csv -l y --no-compare"), "leak")["columns"],
        json!(["sample"])
    );
}

#[test]
fn subjects_named_by_a_stem_are_held_out_whole_unless_the_user_says_otherwise() {
    let folder = subjects(4.0, |subject, row| format!("P{subject:02}_{row}")).saved();
    let report = folder.report("t.csv -l y --no-compare");
    assert!(auc(&report) < 0.65 && report["data"]["validation"].to_string().contains("the stem of sample"));
    let ungrouped = folder.report("t.csv -l y --no-compare --no-group");
    assert!(auc(&ungrouped) > 0.75 && ungrouped["verdict"]["caveat"] == "subjects seen");
}

#[test]
fn a_key_named_like_a_subject_needs_no_recognising() {
    for (name, code) in [("patient_id", "groups"), ("reason_id", "leak")] {
        let table = healthy().text(name, |row| 2 * (row.index % 40) + row.class);
        assert_eq!(finding(&table.saved().report("t.csv -l y --no-compare"), code)["columns"], json!([name]));
    }
}

#[test]
fn matched_pairs_are_held_out_whole() {
    let pairs = |mismatched: usize| {
        let mut seen = [0, 0];
        Recipe::classes(&[48, 48]).measurements(2, 1.5).text("pair", |row| {
            seen[row.class] += 1;
            let place = seen[row.class] - 1;
            format!("p{}", if place < mismatched { place / 2 * 2 + row.class } else { place })
        })
    };
    threshold("groups", "pairs of one class among 48").assert(&[(8, No), (2, Note)], pairs);
    let folder = pairs(0).saved();
    assert!(auc(&folder.report("t.csv -l y --no-compare")) > 0.85);
    assert_eq!(raised(&folder.report("t.csv -l y --no-compare --no-group"), "groups"), Warning);
}

/// Each of 100 keys leans to one class by `lean`, beside measurements of `shift`.
fn with_leaning_keys(shift: f64, lean: f64, name: &str, spell: fn(usize) -> String) -> Recipe {
    Recipe::classes(&[600, 600]).measurements(3, shift).text(name, |row| {
        let side = if row.uniform < lean { row.class } else { usize::from(row.normal > 0.0) };
        spell(2 * (row.index % 50) + side)
    })
}

#[test]
fn a_repeated_key_of_mixed_classes_gives_both_figures() {
    let table = |lean| with_leaning_keys(0.3, lean, "seller", |key| format!("s{key}"));
    threshold("groups", "lean of a key").assert(&[(0.2, No), (0.35, Note), (0.7, Warning)], table);
    let grouped = table(0.7).saved().report("t.csv -l y --no-compare --group seller");
    assert!(grouped["verdict"]["summary"].to_string().contains("Folds drawn at random give an AUC of 0.8"));
}

#[test]
fn days_that_lean_to_a_class_do_not_last_into_the_future() {
    let day = |key: usize| format!("2024-{:02}-{:02}", 1 + key / 25, 1 + key % 25);
    let table = |lean| with_leaning_keys(0.3, lean, "day", day);
    threshold("time", "lean of a day").assert(&[(0.1, No), (0.7, Warning)], table);
    let in_order = table(0.7).saved().report("t.csv -l y --no-compare --time day");
    assert!(auc(&in_order) < 0.7 && raised(&in_order, "time") == Note);
}

#[test]
fn whole_numbers_that_lean_to_a_class_in_turn_are_codes() {
    threshold("codes", "lean of a value").assert(&[(0.1, No), (0.4, Warning)], |lean| {
        with_leaning_keys(0.3, lean, "v7", |key| key.to_string())
    });
    let curve = healthy().text("age", |row| (40.0 + (4.0 + 8.0 * row.positive) * row.normal).round());
    assert_eq!(raised(&curve.saved().report("t.csv -l y --no-compare"), "codes"), No);
}

#[test]
fn copies_count_from_a_fiftieth_of_the_rows_and_warn_if_folds_part_them() {
    threshold("duplicates", "copies")
        .assert(&[(7, No), (9, Note), (200, Note)], |rows| healthy().copies(rows));
    threshold("duplicates", "copies dealt one by one")
        .options("--no-compare --no-group")
        .assert(&[(15, Note), (40, Warning)], |rows| healthy().copies(rows));
}

#[test]
fn rows_of_a_few_codes_repeat_by_chance() {
    for rows in [200, 12_000] {
        let coded = (0..4).fold(Recipe::classes(&[rows, rows]), |table, column| {
            table.text(&format!("q{column}"), |row| (3.0 * row.uniform + row.positive) as usize)
        });
        assert_eq!(raised(&coded.saved().report("t.csv -l y --no-compare"), "duplicates"), No, "{rows}");
    }
}

#[test]
fn copies_are_counted_on_every_row_and_across_a_test_file() {
    let folder = Recipe::classes(&[12_000, 12_000]).measurements(4, 0.5).copies(3001).saved();
    let message = finding(&folder.report("t.csv -l y --no-compare"), "duplicates")["message"].to_string();
    assert!(message.contains("3,001 rows"), "{message}");
    assert_eq!(folder.report("t.csv -l y --no-compare --distinct")["data"]["rows_used"], 24_000);
    let tested = healthy().saved().report("t.csv -l y --no-compare --test t.csv");
    assert!(tested["verdict"]["summary"].to_string().contains("100% of the held-out rows are copies"));
}

#[test]
fn columns_that_track_a_batch_and_not_the_label_are_confounded() {
    threshold("confounded", "shift within a batch").assert(&[(0.4, No), (0.0, Warning)], |shift| {
        let batch = |row: Row| row.class ^ usize::from(row.index.is_multiple_of(7));
        let table = Recipe::classes(&[150, 150]).text("batch", |row| ["spring", "autumn"][batch(row)]);
        (0..20).fold(table, |table, gene| {
            table.number(&format!("g{gene}"), |row| {
                row.normal + if gene < 12 { 2.0 * batch(row) as f64 } else { shift * row.positive }
            })
        })
    });
}

#[test]
fn a_test_set_whose_columns_or_class_shares_moved_has_shifted() {
    let shift = |quantity| threshold("shift", quantity).options("--no-compare --test-where part=test");
    let table = || Recipe::classes(&[600, 600]).measurements(3, 0.8);
    shift("move of one column").assert(&[(0.3, No), (0.7, Warning)], |size| {
        let table = table().text("part", |row| if row.index < 400 { "test" } else { "train" });
        table.number("x4", |row| row.normal + if row.index < 400 { size } else { 0.0 })
    });
    shift("share of one class in the test set").assert(&[(0.35, No), (0.55, Warning)], |share| {
        table().text("part", |row| if row.uniform < [0.3, share][row.class] { "test" } else { "train" })
    });
}

#[test]
fn a_test_set_beside_a_scored_column_stays_out_of_the_training_figures() {
    let table =
        with_leaning_keys(0.3, 0.4, "seller", |key| format!("s{key}")).text("part", |row| row.index % 4);
    let report = table.saved().report("t.csv -l y --no-compare --test-where part=0");
    let confusion: Vec<Vec<u64>> =
        serde_json::from_value(report["fit"]["training_confusion"].clone()).unwrap();
    assert_eq!((confusion.concat().iter().sum::<u64>(), raised(&report, "shift")), (900, No));
}

#[test]
fn a_remedy_for_a_large_table_quotes_the_figures_that_it_gives() {
    let table = Recipe::classes(&[19_000, 19_000]).measurements(1, 0.3);
    let folder = table.number("tsh", |row| (2.0 * (row.normal + row.positive)).exp()).saved();
    let report = folder.report("t.csv -l y --no-compare");
    let skewed = finding(&report, "skewed");
    let after =
        auc(&folder.report(&format!("t.csv -l y --no-compare {}", skewed["options"].as_str().unwrap())));
    assert!(skewed["advice"].to_string().contains(&format!("→ {after:.2},")), "{skewed}");
}

#[test]
fn two_tables_are_the_classes_with_the_old_one_first() {
    let table = |rows, shift| {
        Recipe::classes(&[rows, rows]).measurements(2, 0.5).number("price", |row| row.normal + shift)
    };
    let folder = Folder::with("old.csv", table(200, 0.0).text("only_old", |row| row.index % 3).csv());
    folder.write("moved.csv", table(20, 2.0).csv());
    let report = folder.report("old.csv --against moved.csv --no-compare");
    assert_eq!(
        report["data"]["classes"],
        json!([{"name": "old.csv", "count": 400}, {"name": "moved.csv", "count": 40}])
    );
    assert!(auc(&report) > 0.85 && report["columns"][0]["name"] == "price");
    assert!(finding(&report, "reading")["message"].to_string().contains("only_old"));
    assert_eq!(raised(&report, "imbalance"), No);
    assert!((auc(&folder.report("old.csv --against old.csv --no-compare")) - 0.5).abs() < 0.01);
}
