//! What the reports hold, in each format, and that users' text stays text in them.

use crate::common::{BINARY, Folder, Outcome, project_file, sample};

const FOR_PEOPLE: [&str; 3] = ["text", "markdown", "html"];

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_sample_leads_with_four_answers_and_findings() {
    let folder = Folder::empty();
    let files = std::fs::read_dir(project_file("sample-data")).unwrap().map(|file| file.unwrap().file_name());
    for name in files.filter_map(|file| file.to_str()?.strip_suffix(".csv").map(String::from)) {
        let report = folder.report(&format!("--sample {name} --no-compare"));
        let text = one_line(&folder.output(&format!("report --sample {name} --no-compare")));
        let (answers, rest) = text.split_once("Findings").unwrap();
        let auc = format!("AUC {:.3}", report["held_out"]["auc"].as_f64().unwrap());
        for part in
            ["Do the classes separate?", "Which columns do the work?", "Can I trust it?", "What next?"]
        {
            assert!(answers.contains(part), "{name}: {part}");
        }
        assert!(answers.contains(&auc.replace("1.000", "")), "{name}: {auc}");
        let (findings, _) = rest.split_once("The separation").unwrap();
        for finding in report["findings"].as_array().unwrap() {
            assert!(findings.contains(&one_line(finding["message"].as_str().unwrap())), "{name}: {finding}");
        }
    }
}

#[test]
fn each_sample_teaches_its_case() {
    for (name, code) in [
        ("unequal-spread", "unequal-spread"),
        ("xor", "nonlinear"),
        ("collinear", "collinear"),
        ("wide", "wide"),
        ("imbalanced", "imbalance"),
        ("leaky", "leak"),
    ] {
        let report = Folder::empty().report(&format!("--sample {name}"));
        assert!(
            report["findings"].as_array().unwrap().iter().any(|finding| finding["code"] == code),
            "{name}"
        );
    }
}

#[test]
fn each_format_holds_every_part() {
    for format in FOR_PEOPLE {
        let options = "--sample collinear --by attendance --permutations 19";
        let page = Folder::empty().output(&format!("report {options} --format {format}"));
        for part in [
            "permutation test",
            "Held-out scores",
            "The view without labels",
            "over folds",
            "How few would do?",
            "The rule, in the columns",
            "logistic regression",
            "Learning curve",
            "by attendance.",
            "Least likely label first",
            "The top tenth by score",
            "Calibration",
            "false discovery rate",
            "bayes",
            "ROC curve",
            "Columns that follow from others",
            "pseudo-inverse",
            "variance inflation",
            "The sweep of λ",
            &format!("sepscope {}", sepscope::VERSION),
            "sepscope report --sample collinear -l outcome --by attendance --permutations 19",
        ] {
            assert!(page.contains(part), "{format} lacks {part}");
        }
    }
}

#[test]
fn a_report_shows_what_does_the_work_inside_a_column() {
    for format in FOR_PEOPLE {
        let page = Folder::empty().output(&format!("report --sample orders --no-compare --format {format}"));
        assert!(page.contains("ordered by weekday") && page.contains("colour"), "{format}");
    }
}

#[test]
fn trust_is_no_plain_yes_when_a_stricter_test_scores_lower() {
    let trust = |options: &str| {
        let text = Folder::empty().output(&format!("report --sample replicates --no-compare {options}"));
        text.lines().find(|line| line.starts_with("Can I trust it?")).unwrap().contains("YES")
    };
    assert!(trust("") && !trust("--no-group"));
}

#[test]
fn a_no_that_a_remedy_overturns_is_a_not_yet() {
    let answer = |markers: usize| {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut row = |row: usize| {
            let cells = (0..8000).map(|gene| rng.f64() + f64::from(gene < markers && row % 2 == 1));
            format!("{}{}\n", cells.map(|cell| format!("{cell:.2},")).collect::<String>(), row % 2)
        };
        let header: String = (0..8000).map(|gene| format!("g{gene},")).collect();
        let folder =
            Folder::with("t.csv", format!("{header}y\n{}", (0..30).map(&mut row).collect::<String>()));
        one_line(&folder.output("report t.csv -l y --no-compare")).contains("separate? NOT YET")
    };
    assert!(answer(3) && !answer(0));
}

#[test]
fn two_tables_are_worded_as_drift() {
    let folder = Folder::with("old.csv", sample("gaussians"));
    let shifted =
        (0..200).map(|row| format!("{},{},{}\n", 20 + row % 9, f64::from(row % 7) * 0.8 + 0.6, row % 2));
    folder.write("new.csv", format!("x,y,extra\n{}", shifted.collect::<String>()));
    let page = one_line(&folder.output("report old.csv --against new.csv --no-compare"));
    for part in
        ["Have the data changed? STRONGLY", "Which columns moved? x moved.", "extra (in one table only)"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_fit_with_nothing_held_out_is_reported() {
    let folder = Folder::with("tiny.csv", "x,y\n0.1,a\n1.1,b\n1.3,b\n");
    for format in FOR_PEOPLE {
        let page = folder.output(&format!("report tiny.csv -l y --format {format}"));
        assert!(page.contains("Training rows by class") && !page.contains("NaN"), "{format}");
    }
}

#[test]
fn names_stay_text() {
    let table = sample("gaussians")
        .replacen("x,y", "<script>a</script>,b\x1b[2J|```", 1)
        .replace(",A", ",\"\"\"><img src=x>\"");
    let folder = Folder::with("t.csv", table);
    let [text, markdown, html] =
        FOR_PEOPLE.map(|format| folder.output(&format!("report t.csv -l class --format {format}")));
    assert!([&text, &markdown, &html].iter().all(|page| !page.contains('\x1b')));
    assert!(html.contains("&lt;script&gt;") && html.contains("<svg"));
    assert!(["<script", "<img", "://", "url("].iter().all(|active| !html.contains(active)));
    let mut fence = None;
    for line in markdown.lines() {
        match fence {
            None if line.starts_with("```") => fence = line.strip_suffix("text"),
            None => assert!(!line.contains('<') && !line.contains("```"), "{line}"),
            Some(closing) if line.trim().starts_with(closing) => fence = None,
            Some(_) => {}
        }
    }
    assert_eq!(fence, None);
}

#[test]
fn text_is_plain_and_within_its_width_unless_asked() {
    let folder = Folder::empty();
    let plain = folder.output("report --sample breast-cancer --no-compare");
    assert!(plain.contains('█') && !plain.contains('\x1b'));
    assert_eq!(plain.lines().find(|line| line.chars().count() > 100), None);
    assert!(folder.output("report --sample iris --no-compare --color always").contains("\x1b["));
    assert!(folder.output("report --sample collinear --ascii").is_ascii());
    let in_c_locale =
        folder.command("report --sample iris --no-compare").env("LC_ALL", "C").output().unwrap();
    assert!(in_c_locale.status.success() && in_c_locale.stdout.is_ascii());
}

#[cfg(unix)]
#[test]
fn the_recorded_command_gives_the_same_report() {
    let name = "it's $(a), b\x1b";
    let folder = Folder::with("-my wine.csv", sample("wine").replacen("alcohol", &format!("\"{name}\""), 1));
    let mut command = folder.command(
        "report './-my wine.csv' -l cultivar --format json --no-compare --threads 1 --memory 64M --classes A,B --seed 3",
    );
    let first = Outcome::from(command.args(["--log", name]).output().unwrap()).stdout;
    let recorded =
        serde_json::from_str::<serde_json::Value>(&first).unwrap()["command"].as_str().unwrap().to_owned();
    assert!(!recorded.contains('\x1b') && !recorded.contains("--threads"), "{recorded}");
    let mut shell = std::process::Command::new("bash");
    shell.args(["-c", &recorded.replacen("sepscope", "\"$0\"", 1), BINARY]).current_dir(folder.path(""));
    assert_eq!(Outcome::from(shell.output().unwrap()).stdout, first);
}

#[test]
fn a_remedy_that_changes_the_picture_is_in_the_verdict_and_is_the_next_step() {
    let page =
        |sample: &str| one_line(&Folder::empty().output(&format!("report --sample {sample} --no-compare")));
    let wide = page("expression");
    assert!(wide.contains("But if you select columns, the AUC is"), "{wide}");
    assert!(wide.contains("What next? Select columns (--select auto): AUC"), "{wide}");
    assert!(!page("iris").contains("But if you"));
}
