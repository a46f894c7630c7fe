//! The program in a pipeline: exit statuses, messages, pipes and output files.

use std::fs::File;

use crate::common::{Folder, Outcome, sample};

fn iris() -> Folder {
    Folder::with("iris.csv", sample("iris"))
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    let folder = iris();
    assert!(folder.refusal("report nowhere.csv").contains("nowhere.csv"));
    assert!(folder.refusal("report iris.csv -l speceis").contains("did you mean 'species'"));
    assert!(folder.refusal("report iris.csv -l 'a\x1b[2J'").contains(r"\u{1b}"));
    assert!(folder.refusal("report iris.csv -o missing/report.txt").contains("no folder missing"));
}

#[test]
fn bad_usage_has_status_2() {
    let folder = iris();
    for arguments in [
        "report",
        "report iris.csv --folds 1",
        "report iris.csv --lambda -1",
        "report iris.csv --group a --time b",
        "report iris.csv --pca 2 --select 2",
        "report iris.csv --set-aside 0",
        "report iris.csv --fail-under 80",
        "fit iris.csv",
        "demo irs",
    ] {
        let outcome = folder.run(arguments);
        assert_eq!((outcome.status, &*outcome.stdout), (Some(2), ""), "{arguments}");
    }
}

#[test]
fn without_a_terminal_the_workbench_points_to_the_report() {
    let outcome = iris().run("iris.csv -l species");
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("sepscope report iris.csv -l species"), "{}", outcome.stderr);
}

#[test]
fn under_the_bar_the_report_is_still_written_but_no_model_is() {
    let folder = Folder::with("model.json", "the old model");
    assert_eq!(folder.run("report --sample gaussians --no-compare --fail-under 0.9").status, Some(0));
    let outcome = folder.run("report --sample xor --no-compare --fail-under 0.9");
    assert_eq!(outcome.status, Some(3));
    assert!(outcome.stdout.contains("xor.csv") && outcome.stderr.contains("under 0.9"));
    assert_eq!(folder.run("fit --sample xor --fail-under 0.9 -o model.json").status, Some(3));
    assert_eq!(folder.read("model.json"), "the old model");
    folder.write("tiny.csv", "x,y\n0.1,a\n1.1,b\n1.3,b\n");
    assert_eq!(folder.run("report tiny.csv -l y --fail-under 0.5").status, Some(3));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = iris();
    folder.output("fit iris.csv -o model.json");
    for arguments in [
        "report iris.csv --no-compare --format json",
        "predict model.json iris.csv",
        "completions zsh",
        "man",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::from(folder.command(arguments).stdout(writer).output().unwrap());
        assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn output_never_replaces_an_input() {
    let folder = iris();
    folder.write("test.csv", sample("iris"));
    folder.output("fit iris.csv -o model.json");
    std::fs::hard_link(folder.path("iris.csv"), folder.path("link.csv")).unwrap();
    std::fs::create_dir(folder.path("parts")).unwrap();
    folder.write("parts/0.csv", sample("iris"));
    for arguments in [
        "report iris.csv -o ./iris.csv",
        "report iris.csv -o link.csv",
        "report iris.csv --test test.csv -o test.csv",
        "report parts -o parts/0.csv",
        "fit iris.csv -o iris.csv",
        "predict model.json iris.csv -o model.json",
    ] {
        assert!(folder.refusal(arguments).contains("is an input"), "{arguments}");
    }
    let redirected =
        folder.command("report - -o iris.csv").stdin(File::open(folder.path("iris.csv")).unwrap()).output();
    assert_eq!(redirected.unwrap().status.code(), Some(1));
    assert_eq!(folder.read("iris.csv"), sample("iris"));
}

#[test]
fn the_name_of_the_output_picks_the_format() {
    let folder = iris();
    for (options, name, start) in
        [("", "a.HTML", "<!DOCTYPE"), ("", "a.md", "# iris"), ("--format json", "a.txt", "{")]
    {
        assert_eq!(folder.output(&format!("report iris.csv --no-compare {options} -o {name}")), "");
        assert!(folder.read(name).starts_with(start), "{name}");
    }
}

#[test]
fn rows_are_filtered_and_set_aside() {
    let report = iris().report(
        "iris.csv --no-compare --where 'species!=virginica' --where 'sepal_length<7' --set-aside 1,2",
    );
    assert_eq!(
        report["data"]["classes"],
        serde_json::json!([{"name": "setosa", "count": 48}, {"name": "versicolor", "count": 49}])
    );
}

#[test]
fn completions_and_the_man_page_cover_every_command() {
    let folder = Folder::empty();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(folder.output(&format!("completions {shell}")).contains("fail-under"), "{shell}");
    }
    let page = folder.output("man");
    assert!(
        [".TH sepscope", r"\-\-label", r"\-\-fail\-under", "SEPSCOPE PREDICT"]
            .iter()
            .all(|part| page.contains(part))
    );
}

#[test]
fn work_past_the_memory_budget_is_refused_with_a_budget_that_is_enough() {
    let rows = (0..2000).map(|row| format!("{}{}\n", format!("{},", row * 37 % 101).repeat(2), row % 250));
    let folder = Folder::with("t.csv", format!("a,b,y\n{}", rows.collect::<String>()));
    let command = |budget: &str| format!("report t.csv -l y --no-compare --memory {budget}M");
    let refusal = folder.refusal(&command("1"));
    let needed = refusal.split("about ").nth(1).and_then(|rest| rest.split(' ').next()).expect(&refusal);
    assert!(folder.output(&command(needed)).contains("250"));
}

#[test]
fn a_budget_without_room_for_the_probes_is_refused_only_when_they_are_wanted() {
    let rows = (0..20_000).map(|row| format!("{},{},{}\n", row * 37 % 1009, row * 91 % 2003, row % 2));
    let folder = Folder::with("t.csv", format!("a,b,y\n{}", rows.collect::<String>()));
    let refusal = folder.refusal("report t.csv -l y --memory 33M");
    assert!(refusal.contains("trying bigger models") && refusal.contains("--no-compare"), "{refusal}");
    assert!(folder.output("report t.csv -l y --memory 33M --no-compare").contains("20,000 rows"));
    let needed = refusal.split("about ").nth(1).and_then(|rest| rest.split(' ').next()).expect(&refusal);
    assert!(folder.output(&format!("report t.csv -l y --memory {needed}M")).contains("20,000 rows"));
}
