//! Workspaces and recent files, across runs.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Driver, Launch, launch};
use crate::options::{Given, Overrides, declaration};
use crate::setting::Setting;
use crate::spec::{Metric, ThresholdRule};
use crate::table::Source;

const IRIS: &str = include_str!("../../../sample-data/iris.csv");

struct Home(TempDir);

impl Home {
    /// After a run that dropped the first column and chose accuracy.
    fn used() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::write(home.file(), IRIS).unwrap();
        let mut driver = home.open(&[]);
        driver.shows("(guessed)").lacks("restored").press("c space m down enter");
        driver.quit();
        home
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("flowers.csv")
    }

    fn open(&self, options: &[(Setting, &str)]) -> Driver {
        let mut overrides = Overrides::default();
        for &(setting, value) in options {
            overrides.add(declaration(setting).unwrap(), Given::each([value])).unwrap();
        }
        let launch = Launch { overrides, ..launch(vec![Source::Path(self.file())]) };
        Driver::at_home(launch, Some(&self.0.path().join("state")))
    }
}

#[test]
fn choices_are_restored_and_one_key_starts_afresh() {
    let home = Home::used();
    let mut driver = home.open(&[]);
    assert_eq!(driver.shows("restored").spec().exclude.len(), 1);
    assert!(driver.press("u").spec().exclude.is_empty());
}

#[test]
fn the_command_line_wins() {
    let driver = Home::used().open(&[(Setting::Metric, "f1")]);
    assert_eq!((driver.spec().metric, driver.spec().exclude.len()), (Metric::F1, 1));
}

#[test]
fn choices_that_no_longer_fit_do_not_block_opening() {
    let home = Home::used();
    fs::write(home.file(), format!("renamed_{IRIS}")).unwrap();
    home.open(&[]).shows("no longer fit").shows("AUC");
}

#[test]
fn a_mistyped_option_does_not_cost_the_saved_choices() {
    let home = Home::used();
    let mut driver = home.open(&[(Setting::Label, "speceis")]);
    driver.shows("did you mean").lacks("no longer fit").press("L enter").shows("AUC");
    assert_eq!(driver.spec().exclude.len(), 1);
}

#[test]
fn a_home_that_cannot_be_written_costs_one_message() {
    let home = Home::used();
    fs::remove_dir_all(home.0.path().join("state")).unwrap();
    fs::write(home.0.path().join("state"), "a file in the folder's place").unwrap();
    let mut driver = home.open(&[]);
    driver.wait_until(|app| app.bench.workspace.is_none());
    driver.shows("will not be remembered").press("c space").shows("drop sepal");
}

#[test]
fn the_picker_lists_the_file_last_opened() {
    let home = Home::used();
    let mut driver = Driver::at_home(launch(Vec::new()), Some(&home.0.path().join("state")));
    driver.shows("> flowers.csv").press("enter").shows("restored");
}

#[test]
fn the_configs_two_class_threshold_holds_wherever_it_can() {
    for (name, label, threshold) in
        [("leaky", "churned", ThresholdRule::Bayes), ("iris", "species", ThresholdRule::Search)]
    {
        let mut launch = super::sample(name);
        launch.config.defaults.threshold = ThresholdRule::Bayes;
        launch.overrides.add(declaration(Setting::Label).unwrap(), Given::each([label])).unwrap();
        assert_eq!(Driver::new(launch).shows("AUC").spec().threshold, threshold);
    }
}
