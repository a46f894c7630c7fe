//! The workbench's exports, through the library.

use sepscope::diagnosis::{Diagnosis, Session};
use sepscope::export::{self, Export};
use sepscope::spec::Spec;
use sepscope::table::Source;
use sepscope::{Result, Task};

use crate::common::{Folder, sample};

struct Bench {
    folder: Folder,
    diagnosis: Diagnosis,
}

impl Bench {
    /// The first answer only, as when a user exports at once.
    fn open(table: &str, spec: Spec) -> Result<Self> {
        let (folder, task) = (Folder::with("t.csv", table), Task::default());
        let session = Session::open(&[Source::Path(folder.path("t.csv"))], &spec, 1 << 28, &task)?;
        Ok(Self { diagnosis: session.diagnose(&spec, &task, &mut |_| {})?, folder })
    }

    fn leaky() -> Result<Self> {
        let features = vec!["plan,months".into()];
        Self::open(
            &sample("leaky"),
            Spec { label: Some("churned".into()), features, set_aside: vec![1], ..Spec::default() },
        )
    }

    fn export(&self, export: Export, name: &str) -> Result<()> {
        let sources = [Source::Path(self.folder.path("t.csv"))];
        export::write(export, &self.diagnosis, &sources, &self.folder.path(name), &Task::default())
    }

    fn exported(&self, export: Export) -> Result<String> {
        let name = export.default_file_name(&self.diagnosis);
        self.export(export, &name).map(|()| self.folder.read(&name))
    }
}

#[test]
fn every_export_is_written_and_none_replaces_the_input() {
    let bench = Bench::leaky().unwrap();
    for export in Export::ALL {
        assert!(bench.exported(export).unwrap().lines().count() > 0, "{}", export.title());
        assert!(bench.export(export, "t.csv").is_err(), "{}", export.title());
    }
    assert_eq!(bench.folder.read("t.csv"), sample("leaky"));
    assert_eq!(bench.folder.read("t-columns.txt"), "plan\nmonths\n");
    assert!(bench.folder.read("t-report.txt").contains("before every check had finished"));
}

#[test]
fn the_scores_add_up_to_the_held_out_confusion() {
    let bench = Bench::leaky().unwrap();
    let scores = bench.exported(Export::Scores).unwrap();
    let rows: Vec<Vec<&str>> = scores.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["line", "fold", "churned", "predicted", "score"]);
    assert_eq!([rows[1][0], rows[2][0]], ["2", "4"]);
    let count = |truth, predicted| rows.iter().filter(|row| row[2..4] == [truth, predicted]).count();
    let confusion = ["no", "yes"].map(|truth| vec![count(truth, "no"), count(truth, "yes")]);
    assert_eq!(bench.diagnosis.held_out.unwrap().confusion.0, confusion);
}

#[test]
fn the_reduced_table_gives_the_same_fit_in_both_formats() {
    let bench = Bench::leaky().unwrap();
    for name in ["reduced.csv", "reduced.parquet"] {
        bench.export(Export::Reduced, name).unwrap();
        let report = bench.folder.report(&format!("{name} -l churned --no-compare"));
        assert_eq!(report["data"]["rows_read"], 499);
        assert!(
            (report["fit"]["wilks_lambda"].as_f64().unwrap() - bench.diagnosis.fit.wilks_lambda).abs()
                < 1e-12,
            "{name}"
        );
    }
    assert!(bench.folder.read("reduced.csv").starts_with("plan,months,churned\nyearly,40,no\n"));
}

#[test]
fn the_discriminants_keep_all_the_separation() {
    let bench = Bench::open(&sample("iris"), Spec { lambda: vec![0.0], ..Spec::default() }).unwrap();
    assert!(bench.exported(Export::Projected).unwrap().starts_with("line,species,LD1,LD2\n2,setosa,"));
    let report = bench.folder.report("t-projected.csv -l species -f 'LD*' --lambda 0 --no-compare");
    assert!((report["fit"]["wilks_lambda"].as_f64().unwrap() - 0.02343863).abs() < 1e-7);
}
