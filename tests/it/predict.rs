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
        (model.replacen("\"version\": 2", "\"version\": 99", 1), "version 99"),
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

/// A model of a region, a weight, a flag, a bit, a sex and a dose.
fn mixed_model() -> Folder {
    let row = |row: usize| {
        let pick = |cells: [&'static str; 2], period: usize| cells[row / period % 2];
        let (region, flag, bit) = (pick(["EU", "NA"], 2), pick(["True", "False"], 3), pick(["1", "0"], 5));
        let (sex, dose, class) = (pick(["M", "F"], 7), pick(["0.1", "0.7"], 11), pick(["a", "b"], 13));
        format!("{region},{}.5 kg,{flag},{bit},{sex},{dose},{class}\n", 50 + row * 7 % 40)
    };
    let rows: String = (0..90).map(row).collect();
    let folder = Folder::with("t.csv", format!("region,w,flag,bit,sex,dose,y\n{rows}"));
    folder.output("fit t.csv -l y --categorical dose -o model.json");
    folder
}

#[test]
fn a_row_alone_or_respelled_is_predicted_as_in_training() {
    let folder = mixed_model();
    let score = |csv: &str, row| csv.lines().nth(row).unwrap().split(',').nth(1).unwrap().to_string();
    let expected = score(&folder.output("predict model.json t.csv"), 3);
    for row in ["NA,64.5 kg,True,1,M,0.1", "NA,64.5,1,TRUE,m,0.10000000149011612"] {
        folder.write("new.csv", format!("region,w,flag,bit,sex,dose\n{row}\n"));
        let outcome = folder.run("predict model.json new.csv");
        assert_eq!((score(&outcome.stdout, 1), &*outcome.stderr), (expected.clone(), ""), "{row}");
    }
}

#[test]
fn another_unit_is_refused() {
    let folder = mixed_model();
    folder.write("new.csv", folder.read("t.csv").replace("kg", "lb"));
    for command in ["predict model.json new.csv", "report t.csv -l y --test new.csv"] {
        assert!(folder.refusal(command).contains("is in 'lb', and the fit used 'kg'"), "{command}");
    }
}

#[test]
fn columns_without_names_are_not_shifted() {
    let rows = |first: usize| -> String {
        let cells =
            |row: usize| [row % 2, row * 7 % 31, row * 5 % 17, row * 3 % 13].map(|cell| cell.to_string());
        (0..40).map(|row| cells(row)[first..].join(",") + "\n").collect()
    };
    let folder = Folder::with("t.csv", rows(0));
    folder.write("new.csv", rows(1));
    folder.output("fit t.csv -l c1 -x c4 -o model.json");
    assert!(folder.refusal("predict model.json new.csv").contains("3 columns and no header"));
}
