//! The docs say what the program does.

use std::collections::BTreeSet;
use std::fs;

use clap::Arg;
use serde_json::Value;

use crate::common::{Folder, project_file, sample};

const GENERATED: &str =
    "<!-- Below, from the program's help: UPDATE_DOCS=1 cargo test --release --test it docs -->\n";

fn page(path: &str) -> String {
    fs::read_to_string(project_file(path)).expect("the page exists")
}

fn in_backticks(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn option_table<'a>(title: &str, options: impl Iterator<Item = &'a Arg>) -> String {
    let row = |option: &Arg| {
        let short = option.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
        let choices: Vec<_> =
            option.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
        let listed = option.get_action().takes_values()
            && !option.is_hide_possible_values_set()
            && !choices.is_empty();
        let choices = if listed { format!(". One of {}", choices.join(", ")) } else { String::new() };
        let [usage, help] = [option.to_string(), option.get_help().unwrap_or_default().to_string()]
            .map(|cell| cell.replace('|', "\\|"));
        format!("| `{short}{usage}` | {help}{choices} |\n")
    };
    format!("\n### {title}\n\n| Option | Meaning |\n| --- | --- |\n{}", options.map(row).collect::<String>())
}

#[test]
fn each_command_keeps_its_own_description_once_its_options_are_added() {
    let descriptions = |program: &clap::Command| -> Vec<_> {
        program.get_subcommands().map(|command| command.get_about().cloned()).collect()
    };
    let mut program = sepscope::cli::definition().disable_help_subcommand(true);
    let listed = descriptions(&program);
    program.build();
    assert_eq!(descriptions(&program), listed);
}

#[test]
fn the_page_of_options_is_the_help() {
    let mut program = sepscope::cli::definition().disable_help_flag(true).disable_help_subcommand(true);
    program.build();
    let mut headings: Vec<_> = program.get_arguments().filter_map(Arg::get_help_heading).collect();
    headings.dedup();
    let shared = headings.into_iter().map(|heading| {
        option_table(
            heading,
            program.get_arguments().filter(|option| option.get_help_heading() == Some(heading)),
        )
    });
    let own =
        program.get_subcommands().filter(|command| command.get_arguments().count() > 0).map(|command| {
            let options = command.get_arguments().filter(|option| option.get_help_heading().is_none());
            option_table(&format!("`sepscope {}`", command.get_name()), options)
        });
    let written = page("docs/command-line.md");
    let (prose, _) = written.split_once(GENERATED).unwrap();
    let expected = format!("{prose}{GENERATED}{}", shared.chain(own).collect::<String>());
    match std::env::var_os("UPDATE_DOCS") {
        Some(_) => fs::write(project_file("docs/command-line.md"), expected).unwrap(),
        None => assert!(
            written == expected,
            "docs/command-line.md is out of date; run this test with UPDATE_DOCS=1"
        ),
    }
}

/// The keys in the tables of `docs/json.md`, each under the paths in its heading.
fn documented_keys() -> BTreeSet<String> {
    let (mut keys, mut parents) = (BTreeSet::new(), Vec::new());
    for line in page("docs/json.md").lines() {
        if line.starts_with("## ") {
            parents = in_backticks(line).map(|parent| format!(".{parent}")).collect();
            parents.resize(parents.len().max(1), String::new());
        } else if let Some(cell) = line.strip_prefix("| ").and_then(|row| row.split('|').next()) {
            keys.extend(
                parents
                    .iter()
                    .flat_map(|parent| in_backticks(cell).map(move |key| format!("{parent}.{key}"))),
            );
        }
    }
    keys
}

fn collect_keys(value: &Value, path: String, documented: &BTreeSet<String>, found: &mut BTreeSet<String>) {
    let inside = |step: &str| documented.iter().any(|key| key.starts_with(&format!("{path}{step}")));
    match value {
        Value::Object(fields) if inside(".") => {
            fields
                .iter()
                .for_each(|(key, field)| collect_keys(field, format!("{path}.{key}"), documented, found));
        }
        Value::Array(items) if inside("[]") => {
            items.iter().for_each(|item| collect_keys(item, format!("{path}[]"), documented, found));
        }
        Value::Null if inside(".") => {}
        _ => drop(found.insert(path)),
    }
}

#[test]
fn the_json_report_has_the_documented_keys_and_no_others() {
    let folder = Folder::with("tiny.csv", "x,y\n0.1,a\n1.1,b\n1.3,b\n");
    let (documented, mut found) = (documented_keys(), BTreeSet::new());
    for options in [
        "--sample collinear --by attendance --permutations 19",
        "--sample messy -x dose",
        "--sample leaky -f plan",
        "--sample imbalanced --metric cost:5:1",
        "--sample embeddings --no-compare",
        "--sample iris -f petal_width",
        "tiny.csv -l y",
    ] {
        collect_keys(&folder.report(options), String::new(), &documented, &mut found);
    }
    assert_eq!(found.symmetric_difference(&documented).collect::<Vec<_>>(), [""; 0]);
}

/// Each `$ sepscope` line is run, and each line shown under it must be part of what it prints.
#[test]
fn the_tutorial_shows_real_output() {
    let folder = Folder::empty();
    fs::create_dir(folder.path("sample-data")).unwrap();
    folder.write("sample-data/messy.csv", sample("messy"));
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let tutorial = page("docs/tutorial.md").replace("\\\n", "");
    let sessions = tutorial.split("```console\n").skip(1).filter_map(|block| block.split("```").next());
    let steps: Vec<_> = sessions.flat_map(|session| session.split("$ sepscope ").skip(1)).collect();
    assert!(steps.len() > 3);
    for step in steps {
        let (command, shown) = step.split_once('\n').unwrap();
        let printed = words(&folder.output(command));
        for part in shown.lines().flat_map(|line| line.split("...")) {
            assert!(printed.contains(&words(part)), "sepscope {command}\ndoes not print: {part}");
        }
    }
}

#[test]
fn links_between_pages_lead_somewhere() {
    let docs = fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().path());
    for path in docs.chain(["README.md", "sample-data/README.md"].map(project_file)) {
        let text = fs::read_to_string(&path).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
        }
    }
}
