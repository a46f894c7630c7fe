//! Text that must stay as it was, kept in `tests/snapshots/`.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --release --test it` rewrites the files. Read the diff before committing it.

use std::fs;

use serde_json::Value;

use crate::common::project_file;

#[track_caller]
pub fn assert_snapshot(name: &str, found: &str) {
    let path = project_file(&format!("tests/snapshots/{name}.txt"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, found).expect("a writable snapshot");
    }
    let stored = fs::read_to_string(&path).unwrap_or_default();
    assert!(
        stored == found,
        "{} has changed. If that is meant, run again with UPDATE_SNAPSHOTS=1.\n\nStored:\n{stored}\nFound:\n{found}",
        path.display()
    );
}

/// The verdict and the findings of a JSON report, a line for each thing that they say.
pub fn verdict_and_findings(title: &str, report: &Value) -> String {
    let mut text = format!("# {title}\n");
    let mut add = |indent: &str, object: &Value, keys: &[&str]| {
        for key in keys {
            match &object[key] {
                Value::Null => {}
                Value::Array(items) if items.is_empty() => {}
                Value::String(words) => text += &format!("{indent}{key}: {words}\n"),
                other => text += &format!("{indent}{key}: {other}\n"),
            }
        }
    };
    add("", &report["verdict"], &["separability", "bigger_model", "caveat", "summary"]);
    for finding in report["findings"].as_array().expect("a list of findings") {
        add("- ", finding, &["code"]);
        add("  ", finding, &["severity", "columns", "message", "advice", "options"]);
    }
    text
}
