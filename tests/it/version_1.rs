//! Models, workspaces and a config as sepscope 0.1.0 stored them. `tests/make_version_1_fixtures.py` made them.

use std::fs;

use crate::common::{Folder, fixture, project_file};

const MODELS: [&str; 8] =
    ["levels", "pooled-levels", "transforms", "missing", "classes", "dates", "units", "condition"];

/// Scores are printed to nine decimals, so the last of them may round the other way.
const TOLERANCE: f64 = 2e-9;

fn folder_of_tables() -> Folder {
    let folder = Folder::empty();
    for name in ["patients.csv", "patients.xlsx", "new.csv"] {
        folder.write(name, fs::read(project_file("tests/fixtures/version-1").join(name)).expect("a table"));
    }
    folder
}

fn is_same_cell(found: &str, expected: &str) -> bool {
    match (found.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(found), Ok(expected)) => (found - expected).abs() <= TOLERANCE * expected.abs().max(1.0),
        _ => found == expected,
    }
}

#[test]
fn each_kind_of_model_predicts_as_it_did() {
    let folder = folder_of_tables();
    for name in MODELS {
        folder.write("model.json", fixture(&format!("version-1/model-{name}.json")));
        let found = folder.output("predict model.json new.csv");
        let expected = fixture(&format!("version-1/model-{name}.csv"));
        assert_eq!(found.lines().count(), expected.lines().count(), "{name}");
        for (found, expected) in found.lines().zip(expected.lines()) {
            let same = found.split(',').count() == expected.split(',').count()
                && found.split(',').zip(expected.split(',')).all(|(a, b)| is_same_cell(a, b));
            assert!(same, "the model of {name} predicts\n{found}\nand not\n{expected}");
        }
    }
}

/// These tests put files where Linux keeps them.
#[cfg(target_os = "linux")]
mod in_the_workbench {
    use std::time::{Duration, UNIX_EPOCH};

    use serde_json::Value;

    use super::*;
    use crate::workbench::Terminal;

    /// Opens the workbench, leaves it by `key`, and checks that it held the choices of the `expected` command.
    #[track_caller]
    fn assert_choices(folder: &Folder, arguments: &str, key: &str, expected: &str) {
        let home = folder.path("");
        let mut terminal = Terminal::run(&format!(r#"cd '{}'; HOME=$PWD "$S" {arguments}"#, home.display()));
        assert!(terminal.wait_for("AUC").press(key).end());
        let screen = terminal.contents();
        let printed = screen.lines().find(|line| line.starts_with("sepscope report ")).expect("a command");
        // A report spells its own command in one way, however the options were given.
        let [printed, expected] = [printed, expected].map(|command| {
            let options = command.trim().trim_start_matches("sepscope report ");
            let report = folder.report(&format!("{options} --no-compare"));
            report["command"].as_str().expect("a command").replace(&*home.to_string_lossy(), "")
        });
        assert_eq!(printed, expected);
    }

    /// Stores a workspace as if it had been saved in this folder, and gives the name of its table.
    fn install_workspace(folder: &Folder, name: &str) -> String {
        let home = folder.path("").canonicalize().expect("a folder");
        let text = fixture(&format!("version-1/workspace-{name}.json"));
        let text = text.replace("/data", &home.to_string_lossy());
        let saved: Value = serde_json::from_str(&text).expect("JSON");
        let table = saved["files"][0].as_str().expect("a path");

        let [seconds, nanoseconds] =
            [0, 1].map(|part| saved["stamps"][0]["modified"][part].as_u64().expect("a time"));
        let modified = UNIX_EPOCH + Duration::from_secs(seconds) + Duration::from_nanos(nanoseconds);
        fs::File::open(table).and_then(|file| file.set_modified(modified)).expect("a table");

        let mut checksum = flate2::Crc::new();
        checksum.update(table.as_bytes());
        fs::create_dir_all(folder.path(".local/state/sepscope/workspaces")).expect("a folder");
        folder.write(&format!(".local/state/sepscope/workspaces/{:08x}.json", checksum.sum()), &text);
        table.rsplit('/').next().expect("a name").into()
    }

    #[test]
    fn each_field_of_a_workspace_comes_back() {
        for name in ["grouped", "timed", "folded", "sheet"] {
            let folder = folder_of_tables();
            let table = install_workspace(&folder, name);
            assert_choices(&folder, &table, "q", &fixture(&format!("version-1/workspace-{name}.txt")));
        }
    }

    #[test]
    fn a_config_with_each_setting_and_action_is_obeyed() {
        let folder = folder_of_tables();
        fs::create_dir_all(folder.path(".config/sepscope")).unwrap();
        folder.write(".config/sepscope/config.toml", fixture("version-1/config.toml"));
        let table = "patients.csv -f age";
        let defaults = "--folds 4 --seed 7 --priors data --metric cost:5:1 --threshold bayes";
        assert_choices(&folder, table, "Q", &format!("{table} -l outcome {defaults}"));
    }
}
