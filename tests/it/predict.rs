//! `fit` and `predict`.

use crate::common::{Folder, project_file, sample};

fn fitted(name: &str, options: &str) -> Folder {
    let folder = Folder::with("t.csv", sample(name));
    folder.output(&format!("fit t.csv {options} -o model.json"));
    folder
}

fn first_cells(csv: &str) -> Vec<&str> {
    csv.lines().skip(1).filter_map(|line| line.split(',').next()).collect()
}

#[test]
fn a_model_reproduces_the_training_confusion() {
    for (name, options) in [
        ("leaky", "-l churned -x refund --log months --rank monthly_fee --na support_calls=0 --metric f1"),
        ("wine", "-l cultivar --pca 2 --priors data"),
        ("wide", "-l tissue --select 2"),
        ("collinear", "-l outcome --lambda 0 --threshold bayes"),
    ] {
        let folder = fitted(name, options);
        let report = folder.report(&format!("t.csv --no-compare {options}"));
        let classes = report["data"]["classes"].as_array().unwrap();
        let class = |name: &str| classes.iter().position(|class| class["name"] == name).unwrap();
        let mut confusion = vec![vec![0; classes.len()]; classes.len()];
        let predictions = folder.output("predict model.json t.csv");
        for (row, predicted) in sample(name).lines().skip(1).zip(first_cells(&predictions)) {
            confusion[class(row.rsplit(',').next().unwrap())][class(predicted)] += 1;
        }
        assert_eq!(report["fit"]["training_confusion"], serde_json::json!(confusion), "{name}");
    }
}

#[test]
fn probabilities_sum_to_one_under_their_class_names() {
    let predictions = fitted("iris", "").output("predict model.json t.csv");
    assert_eq!(predictions.lines().next(), Some("predicted,LD1,LD2,p_setosa,p_versicolor,p_virginica"));
    for line in predictions.lines().skip(1) {
        let sum: f64 = line.split(',').skip(3).map(|cell| cell.parse::<f64>().unwrap()).sum();
        assert!((sum - 1.0).abs() < 1e-9, "{line}");
    }
}

#[test]
fn columns_are_matched_by_name_and_a_missing_one_is_named() {
    let folder = fitted("gaussians", "--na class=unknown");
    folder.write("new.csv", "note,y,x\nlow,1.5,2\nhigh,4,6.5\n");
    assert_eq!(first_cells(&folder.output("predict model.json new.csv")), ["A", "B"]);
    folder.write("short.csv", "note,x\nlow,2\nhigh,6.5\n");
    assert!(folder.refusal("predict model.json short.csv").contains("'y'"));
}

#[test]
fn a_broken_or_empty_record_keeps_its_place_as_an_empty_row() {
    let folder = fitted("gaussians", "");
    let mut lines: Vec<String> = sample("gaussians").lines().map(String::from).collect();
    let mut expected: Vec<String> =
        folder.output("predict model.json t.csv").lines().map(String::from).collect();
    for line in [100, 101, lines.len() - 1] {
        lines[line].push_str(",7,8");
        expected[line] = ",,,".into();
    }
    (lines[50], expected[50]) = (",,".into(), ",,,".into());
    folder.write("broken.csv", lines.join("\n"));
    let outcome = folder.run("predict model.json broken.csv");
    assert_eq!(outcome.stdout.lines().collect::<Vec<_>>(), expected);
    assert!(outcome.stderr.contains("4 rows"), "{}", outcome.stderr);
}

#[test]
fn unseen_levels_are_counted() {
    let folder = fitted("leaky", "-l churned");
    folder.write("new.csv", sample("leaky").replacen("yearly", "weekly", 4));
    let message = folder.run("predict model.json new.csv").stderr;
    assert!(message.contains("plan: 4 cells") && message.contains("weekly"), "{message}");
}

#[test]
fn a_class_is_no_formula_in_a_spreadsheet() {
    let folder = Folder::with("t.csv", sample("gaussians").replace(",A", ",=1+1").replace(",B", ",-1"));
    folder.output("fit t.csv -l class -o model.json");
    let predictions = folder.output("predict model.json t.csv");
    let mut classes = first_cells(&predictions);
    classes.sort_unstable();
    classes.dedup();
    assert_eq!(classes, ["'=1+1", "-1"]);
}

#[test]
fn a_file_that_is_no_usable_model_is_refused() {
    let folder = fitted("iris", "");
    let model = folder.read("model.json");
    assert!(folder.refusal("predict t.csv model.json").contains("not a sepscope model"));
    for (contents, cause) in [
        (model.replacen("\"version\": 1", "\"version\": 99", 1), "version 99"),
        (model[..model.len() / 2].into(), "damaged"),
        (model.replacen("\"setosa\",", "", 1), "damaged"),
    ] {
        folder.write("other.json", contents);
        assert!(folder.refusal("predict other.json t.csv").contains(cause), "{cause}");
    }
}

/// The fixtures are never rewritten: a new format gets a new version, and a fixture of its own.
#[test]
fn a_model_of_version_1_still_predicts_the_same() {
    let [model, expected] = ["model-v1.json", "model-v1-predictions.csv"]
        .map(|name| std::fs::read_to_string(project_file("tests/fixtures").join(name)).unwrap());
    let folder = Folder::with("model.json", model);
    folder.write("t.csv", sample("leaky"));
    let predictions = folder.output("predict model.json t.csv");
    let score = |line: &str| line.split(',').nth(1).unwrap().parse::<f64>().unwrap();
    assert_eq!(first_cells(&predictions)[..20], first_cells(&expected));
    for (line, expected) in predictions.lines().zip(expected.lines()).skip(1) {
        assert!((score(line) - score(expected)).abs() < 1e-9, "{line}");
    }
}
