//! The picker, the label, the column list, menus, comparing and exporting.

use std::fs;

use super::{Driver, launch, sample, table};
use crate::Error;
use crate::spec::{Folding, Metric};
use crate::tui::app::{Effect, Event};
use crate::tui::keys::BINDINGS;
use crate::tui::worker::{Reply, guarded};

#[test]
fn the_picker_opens_a_sample_and_q_leaves_it() {
    let mut driver = Driver::new(launch(Vec::new()));
    driver
        .shows("Open a table")
        .press("esc")
        .shows("Open a table")
        .press("/ iris enter")
        .shows("iris.csv · 150 rows");
    assert!(Driver::new(launch(Vec::new())).press("q").0.app.leaving);
}

#[test]
fn a_continuous_label_gets_an_offer_to_split_it() {
    let mut driver = Driver::new(sample("gaussians"));
    let name = driver.0.app.table().unwrap().columns[0].name.clone();
    driver.press(&format!("L / {name} enter")).shows("too many values").shows(&format!("> {name}>"));
    driver.press("enter").shows("AUC");
}

#[test]
fn an_unclear_label_is_asked_for_with_each_candidates_classes() {
    let rows =
        (0..40).map(|row| format!("{},{},{}\n", ["u", "v"][row % 2], ["p", "q"][row / 20], row * row % 17));
    let mut driver = Driver::new(table(format!(
        "one,two,size\n{}",
        rows.map(|row| row.replace('\n', ".5\n")).collect::<String>()
    )));
    driver.shows("Which column holds the classes?").shows("u (20) and v (20)").press("enter").shows("AUC");
}

#[test]
fn all_none_and_invert_act_on_what_the_filter_shows() {
    let mut driver = Driver::new(sample("iris"));
    driver.lacks("Columns 4/4").press("/ petal enter").shows("2 shown").press("n").shows("Columns 2/4");
    assert!(driver.spec().exclude.iter().all(|name| name.starts_with("petal")));
    driver.press("esc i").shows("Columns 2/4").shows("invert 4 columns: AUC").press("a").shows("Columns 4/4");
}

#[test]
fn a_failure_is_a_message_and_the_choices_stay() {
    let mut driver = Driver::new(sample("iris"));
    driver
        .press("m down enter n")
        .shows("No verdict")
        .shows("undo the last change")
        .press("space")
        .shows("AUC");
    assert_eq!(driver.spec().metric, Metric::Accuracy);
    let fault = guarded::<()>(|| panic!("index {}", 7)).unwrap_err();
    assert_eq!(fault.to_string(), "a fault in sepscope stopped this work: index 7");
}

#[test]
fn a_stale_reply_is_dropped_and_stale_figures_are_marked() {
    let mut driver = Driver::new(sample("iris"));
    let old = driver.0.app.stamp;
    driver.hit("]");
    driver.0.app.handle(Event::Reply(old, Reply::Failed(Error::File("late".into()))));
    driver.shows("updating…").lacks("late").hit("2");
    driver.wait_until(|app| app.bench.preview.is_some());
    driver.shows("Provisional").wait();
    driver.lacks("Provisional").lacks("updating…");
}

#[test]
fn a_prompt_refuses_bad_text_and_keeps_it() {
    let mut driver = Driver::new(sample("iris"));
    driver.press("o / folds enter 1 enter").shows("from 2 to 50").press("0 enter");
    assert_eq!(driver.spec().folds, Some(10));
    assert!(matches!(driver.press("o / group enter down enter").spec().folding, Folding::Group(_)));
    driver.press("w species!=setosa enter").shows("100 of 150 rows");
}

#[test]
fn a_treatment_and_a_missing_code_are_keys_on_a_column() {
    let mut driver = Driver::new(sample("iris"));
    assert_eq!(driver.press("c T").shows("take the log of").spec().log.len(), 1);
    let spec = driver.press("R").spec();
    assert_eq!((spec.log.len(), spec.rank.len()), (0, 1));
    assert_eq!(driver.press("N 5.1 enter").spec().reading.na[0].value, "5.1");
}

#[test]
fn a_column_is_derived_with_completion_a_preview_and_its_effect() {
    let mut driver = Driver::new(sample("iris"));
    driver.press("d area=pe tab").shows("area=petal_").shows("petal_length and petal_width");
    driver.press("l tab *petal_wid").shows("                    ^").shows("did you mean 'petal_width'");
    driver
        .press("enter")
        .shows("Derive a column")
        .press("tab")
        .shows("0.28, 0.28, 0.26")
        .shows("0 of 150 missing");
    driver.press("enter").shows("derive area: AUC").press("c").shows("Columns 5/5");
    driver.press("G T d down enter ctrl-u enter").shows("remove area: AUC").shows("Columns 4/4");
    assert!(driver.spec().derive.is_empty() && driver.spec().log.is_empty());
}

#[test]
fn one_key_treats_a_column_or_switches_off_a_dates_part() {
    let row =
        |at: usize| format!("2024-{:02}-{:02},{}.5,{}\n", at % 12 + 1, at % 28 + 1, at * at % 17, at % 2);
    let mut driver = Driver::new(table(format!("day,size,label\n{}", (0..90).map(row).collect::<String>())));
    driver.press("c t down enter").shows("[ ] month").shows("drop the month of day");
    assert_eq!(driver.spec().skip_parts[0].to_string(), "day:month");
    assert!(driver.press("enter").spec().skip_parts.is_empty());
    assert_eq!(driver.press("esc down t / ranks enter").spec().rank, ["size"]);
}

#[test]
fn one_key_moves_to_the_figure_without_a_leak_and_back() {
    let mut driver = Driver::new(sample("leaky"));
    assert_eq!(driver.press("f").spec().exclude, ["refund"]);
    assert!(driver.press("f").spec().exclude.is_empty());
    Driver::new(sample("iris")).press("f").shows("only one figure");
}

#[test]
fn a_cost_prompt_names_the_positive_class() {
    let mut driver = Driver::new(sample("breast-cancer"));
    driver.press("m G enter").shows("> cost:").shows("The positive class is 'malignant'");
}

#[test]
fn a_filters_glob_stays_a_glob_through_later_toggles() {
    let mut driver = Driver::new(sample("iris"));
    assert_eq!(driver.press("/ petal* enter n").spec().exclude, ["petal*"]);
    assert_eq!(driver.press("esc g space").spec().exclude, ["petal*", "sepal_length"]);
    assert_eq!(driver.press("n / *width enter a").spec().features, ["*width"]);
}

#[test]
fn states_are_compared_with_a_pin_and_many_tries_bring_a_reminder() {
    let mut driver = Driver::new(sample("gaussians"));
    driver.press("p ]").shows("pinned → now: AUC").lacks("tries on the same rows");
    driver.press("] ] ] ] ] ] ] ]").shows("10 tries on the same rows").press("H g enter");
    assert!(driver.spec().lambda.is_empty());
}

#[test]
fn the_help_is_searched_and_runs_what_is_chosen() {
    Driver::new(sample("iris")).press("? / bigger").lacks("Undo").press("enter").shows("[7 Models]");
}

#[test]
fn keys_at_random_and_ahead_of_the_worker_break_nothing() {
    // Without the keys that write or open files, or leave.
    let keys: Vec<_> =
        BINDINGS.iter().filter(|row| !["export", "open", "help", "quit"].contains(&row.name)).collect();
    for (seed, name) in [(1, "iris"), (2, "leaky")] {
        let (mut driver, mut random) = (Driver::new(sample(name)), fastrand::Rng::with_seed(seed));
        for step in 0..400 {
            let key = keys[random.usize(..keys.len())].keys.split(' ').next().unwrap();
            driver.hit(if step % 5 == 0 { "enter" } else { key });
            if step % 16 == 0 {
                driver.wait();
            }
            driver.lacks("a fault in sepscope");
        }
    }
}

#[test]
fn pasted_text_never_acts_as_keys() {
    let mut driver = Driver::new(sample("iris"));
    driver.0.app.handle(Event::Paste("nq".into()));
    assert!(!driver.0.app.leaving && driver.spec().exclude.is_empty());
}

#[test]
fn a_click_opens_a_screen_and_a_second_click_toggles_a_column() {
    let mut driver = Driver::new(sample("iris"));
    driver.resize(120, 30);
    for at in [(16, 2), (5, 5), (5, 5)] {
        driver.0.app.handle(Event::Click(at.into()));
    }
    driver.shows("[2 Importance]").shows("Columns 3/4");
}

#[test]
fn every_entry_of_the_export_menu_writes_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut driver = Driver::new(sample("iris"));
    driver.press("e / keep enter spec tab enter esc");
    for entry in 0..13 {
        driver.press(&format!("e{} enter", " down".repeat(entry)));
        if entry == 12 {
            driver.shows("Chart as SVG").press("enter");
        }
        driver.press("home").0.app.handle(Event::Paste(format!("{}/", folder.path().display())));
        driver.press("enter");
    }
    driver.quit();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 13);
    assert!(read("iris-scores.csv").starts_with("species,line,"));
    assert!(read("iris-columns.txt").starts_with("sepal_length\n"));
}

#[test]
fn an_export_asks_before_overwriting_and_the_command_is_copied() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    fs::write(&path, "mine").unwrap();
    let mut driver = Driver::new(sample("iris"));
    driver.press("e / JSON enter ctrl-u").0.app.handle(Event::Paste(path.display().to_string()));
    driver.press("enter").shows("Overwrite?").press("enter");
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    driver.press("enter down enter y");
    assert_eq!(driver.0.app.effects, [Effect::Copy("sepscope report --sample iris -l species".into())]);
    driver.quit();
    assert!(fs::read_to_string(&path).unwrap().contains("\"held_out\""));
}
