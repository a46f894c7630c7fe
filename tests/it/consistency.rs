//! A choice or a figure means the same wherever it is used.

use serde_json::Value;

use crate::made_up::Recipe;

/// 200 rows, in every tenth of which `t4` is written as `missing`.
fn with_t4(missing: &'static str) -> Recipe {
    Recipe::classes(&[100, 100]).measurements(2, 1.0).text("t4", |row| {
        if row.index % 10 == 0 { missing.into() } else { format!("{:.2}", 100.0 + 10.0 * row.normal) }
    })
}

#[test]
fn a_missing_code_acts_like_an_empty_cell_for_every_reader_of_its_column() {
    for options in ["", "--by t4", "--time t4", "--where t4<110", "--test-where t4<95"] {
        let [mut coded, mut empty] = [("0", "--na t4=0"), ("", "")].map(|(missing, rule)| {
            with_t4(missing).saved().report(&format!("t.csv -l y --no-compare {options} {rule}"))
        });
        for key in ["data", "held_out", "segments"] {
            assert_eq!(coded[key].take(), empty[key].take(), "{key} with {options}");
        }
    }
}

#[test]
fn a_condition_tells_spellings_apart_where_the_levels_do() {
    let table = Recipe::classes(&[90, 90])
        .measurements(2, 1.0)
        .text("gene", |row| ["AA", "Aa", "aa"][row.index % 3])
        .text("ward", |row| ["East", "east", "west"][row.index % 3]);
    let folder = table.saved();
    for (condition, rows) in [("gene=Aa", 60), ("gene!=Aa", 120), ("ward=east", 120), ("ward!=east", 60)] {
        let report = folder.report(&format!("t.csv -l y --no-compare --where {condition}"));
        assert_eq!(report["data"]["rows_used"], rows, "{condition}");
    }
}

fn leak(report: &Value) -> Option<&Value> {
    report["findings"].as_array()?.iter().find(|finding| finding["code"] == "leak")
}

#[test]
fn advice_runs_as_printed_whatever_the_column_is_called() {
    for name in ["-log10p", "--p", "it's late", "a*"] {
        let table = Recipe::classes(&[60, 60]).measurements(2, 1.0).number("another", |row| row.normal);
        let folder = table.number(name, |row| row.positive * (50.0 + row.normal)).saved();
        let report = folder.report("t.csv -l y --no-compare");
        let finding = leak(&report).expect("a leak");
        let (options, advice) = (finding["options"].as_str().unwrap(), finding["advice"].as_str().unwrap());
        assert!(advice.contains(options), "{advice} does not hold {options}");
        let mended = folder.report(&format!("t.csv -l y --no-compare {options}"));
        assert_eq!(mended["data"]["features"], serde_json::json!(["x1", "x2", "another"]), "{options}");
    }
}

/// Of the 2,500 pairs in the test set one is out of order, so its AUC is 0.9996.
#[test]
fn an_auc_just_under_one_is_printed_alike_everywhere() {
    let folder = Recipe::classes(&[30, 30]).measurements(1, 3.0).saved();
    let negatives = (1..=50).map(|row| format!("a,{}\n", 1.5 - f64::from(row) / 20.0));
    let positives = (0..50).map(|row| format!("b,{}\n", 1.43 + f64::from(row) / 20.0));
    folder.write("test.csv", format!("y,x1\n{}", negatives.chain(positives).collect::<String>()));
    let options = "t.csv -l y --test test.csv --no-compare";
    assert!((folder.report(options)["held_out"]["auc"].as_f64().unwrap() - 0.9996).abs() < 1e-12);

    let mut texts = ["text", "markdown"]
        .map(|format| folder.output(&format!("report {options} --format {format}")))
        .to_vec();
    #[cfg(unix)]
    {
        let script = format!(r#"cd '{}'; "$S" {options}"#, folder.path("").display());
        texts.push(crate::workbench::Terminal::run(&script).wait_for("AUC 0.999").contents());
    }
    for text in texts {
        assert!(text.contains("AUC 0.999") && !text.contains("AUC 1.0"), "{text}");
    }
}
