//! The `export` command, kept columns, and the names of output files.

use serde_json::json;

use crate::common::{Folder, sample};

const CHOICES: &str = "t.csv -l churned -f plan,months --set-aside 2";

fn leaky() -> Folder {
    Folder::with("t.csv", sample("leaky"))
}

fn rows_of(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|line| line.split(',').collect()).collect()
}

/// Rows whose ids would lose their zeros as numbers.
fn with_ids(rows: std::ops::Range<usize>) -> String {
    let row = |at: usize| format!("{at:04},{}.5,{}\n", at * at % 17 + at % 2 * 9, at % 2);
    format!("id,x,y\n{}", rows.map(row).collect::<String>())
}

#[test]
fn the_scores_add_up_to_the_held_out_confusion() {
    let folder = leaky();
    let scores = folder.output(&format!("export scores {CHOICES}"));
    let rows = rows_of(&scores);
    assert_eq!(rows[0], ["line", "fold", "churned", "predicted", "score", "p_label"]);
    assert_eq!([rows[1][0], rows[2][0]], ["2", "4"]);
    let count = |truth, predicted| rows.iter().filter(|row| row[2..4] == [truth, predicted]).count();
    let confusion = ["no", "yes"].map(|truth| [count(truth, "no"), count(truth, "yes")]);
    assert_eq!(folder.report(&format!("{CHOICES} --no-compare"))["held_out"]["confusion"], json!(confusion));
}

#[test]
fn the_reduced_table_gives_the_same_fit_in_every_format() {
    let folder = leaky();
    let wilks = |options: &str| {
        folder.report(&format!("{options} --no-compare"))["fit"]["wilks_lambda"].as_f64().unwrap()
    };
    for name in ["reduced.csv", "reduced.tsv", "reduced.parquet"] {
        folder.output(&format!("export table {CHOICES} -o {name}"));
        assert!((wilks(&format!("{name} -l churned")) - wilks(CHOICES)).abs() < 1e-12, "{name}");
    }
    assert!(folder.read("reduced.csv").starts_with("plan,months,churned\nyearly,40,no\n"));
    assert!(folder.read("reduced.tsv").starts_with("plan\tmonths\tchurned\n"));
}

#[test]
fn the_discriminants_keep_all_the_separation() {
    let folder = Folder::empty();
    folder.output("export discriminants --sample iris --lambda 0 -o axes.csv");
    assert!(folder.read("axes.csv").starts_with("line,species,LD1,LD2\n2,setosa,"));
    let report = folder.report("axes.csv -l species -f 'LD*' --lambda 0 --no-compare");
    assert!((report["fit"]["wilks_lambda"].as_f64().unwrap() - 0.02343863).abs() < 1e-7);
}

#[test]
fn the_columns_are_those_of_the_json_report() {
    let folder = Folder::empty();
    let (table, report) =
        (folder.output("export columns --sample iris"), folder.report("--sample iris --no-compare"));
    let (rows, first) = (rows_of(&table), report["columns"][0].as_object().unwrap());
    assert_eq!(rows[0], first.keys().collect::<Vec<_>>());
    assert_eq!((rows.len(), rows[1][0]), (5, first["name"].as_str().unwrap()));
    assert_eq!(folder.run("export columns --sample iris --keep species").status, Some(2));
}

#[test]
fn a_kept_key_comes_back_as_it_was_written() {
    let folder = Folder::with("t.csv", with_ids(0..40));
    folder.write("new.csv", with_ids(40..60));
    folder.output("fit t.csv -l y -o model.json");
    for (command, first) in [
        ("export scores t.csv -l y", "0000"),
        ("export table t.csv -l y", "0000"),
        ("export discriminants t.csv -l y --where 'id>6'", "0007"),
        ("export scores t.csv -l y --test new.csv", "0040"),
        ("predict model.json new.csv", "0040"),
    ] {
        let table = folder.output(&format!("{command} --keep id"));
        assert_eq!([rows_of(&table)[0][0], rows_of(&table)[1][0]], ["id", first], "{command}");
    }
    assert!(folder.refusal("predict model.json new.csv --keep idd").contains("did you mean 'id'"));
}

#[test]
fn a_kept_key_that_spells_a_missing_value_comes_back_too() {
    let rows = (0..40).map(|row| match row {
        0 => "NA,0.5,0\n".into(),
        1 => ",1.5,1\n".into(),
        _ => format!("K{row},{}.5,{}\n", row % 7, row % 2),
    });
    let folder = Folder::with("t.csv", format!("code,x,y\n{}", rows.collect::<String>()));
    folder.output("fit t.csv -l y -o model.json");
    for command in ["export table t.csv -l y", "predict model.json t.csv"] {
        let table = folder.output(&format!("{command} --keep code"));
        assert_eq!([1, 2, 3].map(|row| rows_of(&table)[row][0]), ["NA", "", "K2"], "{command}");
    }
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = leaky();
    for (command, advice) in [
        ("report t.csv -l churned -o markers.csv", "sepscope export markers t.csv -l churned -o markers.csv"),
        ("report t.csv -o report.pdf", ".html"),
        ("export scores t.csv -o scores.xlsx", ".parquet"),
        ("fit t.csv -o model.pkl", ".json"),
        ("predict model.json t.csv -o out.csv.gz", ".csv"),
    ] {
        let outcome = folder.run(command);
        assert_eq!(outcome.status, Some(2), "{command}");
        assert!(outcome.stderr.contains(advice), "{}", outcome.stderr);
    }
    assert!(folder.refusal("export table t.csv -o t.csv").contains("is an input"));
    folder.output("export scores t.csv -o scores.out");
}
