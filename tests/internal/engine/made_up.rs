//! Small seeded tables, and a way to diagnose them.

use crate::diagnosis::{Code, Diagnosis, Finding, Session, Stage};
use crate::metrics::normal_quantile;
use crate::spec::Spec;
use crate::table::Source;
use crate::{Result, Task};
use fastrand::Rng;

pub const MEMORY: u64 = 1 << 30;

/// Columns of cells, with the label `y`.
#[derive(Clone)]
pub struct MadeUp {
    pub columns: Vec<(String, Vec<String>)>,
    pub y: Vec<usize>,
}

pub fn normal(rng: &mut Rng) -> f64 {
    normal_quantile(rng.f64().max(1e-12))
}

/// Columns `x0`, `x1`, …; each class but the first is moved by `gap` along its own axis.
pub fn gaussians(counts: &[usize], features: usize, gap: f64, seed: u64) -> MadeUp {
    let mut rng = Rng::with_seed(seed);
    let mut y: Vec<usize> = counts.iter().enumerate().flat_map(|(class, &rows)| vec![class; rows]).collect();
    rng.shuffle(&mut y);
    let table = MadeUp { columns: Vec::new(), y }.with("y", |_, class| class);
    (0..features).fold(table, |table, j| {
        table.with(&format!("x{j}"), |_, class| {
            normal(&mut rng) + gap * f64::from(class > 0 && (class - 1) % features == j)
        })
    })
}

impl MadeUp {
    /// Adds or replaces a column, made from each row's number and class.
    pub fn with<T: ToString>(mut self, name: &str, mut cell: impl FnMut(usize, usize) -> T) -> Self {
        let cells = self.y.iter().enumerate().map(|(row, &class)| cell(row, class).to_string()).collect();
        match self.columns.iter_mut().find(|column| column.0 == name) {
            Some(column) => column.1 = cells,
            None => self.columns.push((name.into(), cells)),
        }
        self
    }

    /// Changes a number column cell by cell.
    pub fn map<T: ToString>(self, name: &str, change: impl Fn(usize, f64) -> T) -> Self {
        let values = self.numbers(name);
        self.with(name, |row, _| change(row, values[row]))
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        let (_, cells) = self.columns.iter().find(|column| column.0 == name).expect("a column");
        cells.iter().map(|cell| cell.parse().expect("a number")).collect()
    }

    /// Adds the column `fold`, which deals each class round five folds.
    pub fn with_folds(self) -> Self {
        let mut seen = [0; 256];
        self.with("fold", |_, class| {
            seen[class] += 1;
            seen[class] % 5
        })
    }

    pub fn csv(&self) -> String {
        let header: Vec<&str> = self.columns.iter().map(|column| column.0.as_str()).collect();
        let line = |row: usize| {
            self.columns.iter().map(|column| column.1[row].as_str()).collect::<Vec<_>>().join(",") + "\n"
        };
        header.join(",") + "\n" + &(0..self.y.len()).map(line).collect::<String>()
    }

    pub fn source(&self) -> Source {
        Source::Bytes { name: "made-up.csv".into(), bytes: self.csv().into_bytes().into() }
    }

    pub fn try_diagnose(&self, spec: Spec) -> Result<Diagnosis> {
        diagnose(self.source(), &Spec { label: spec.label.clone().or(Some("y".into())), ..spec })
    }

    pub fn diagnose(&self, spec: Spec) -> Diagnosis {
        self.try_diagnose(spec).expect("a diagnosis")
    }

    pub fn by_default(&self) -> Diagnosis {
        self.diagnose(Spec::default())
    }

    pub fn refusal(&self, spec: Spec) -> String {
        self.try_diagnose(spec).map(|_| ()).expect_err("a refusal").to_string()
    }
}

/// Every stage but the other models.
pub fn diagnose(source: Source, spec: &Spec) -> Result<Diagnosis> {
    let task = Task::default();
    let session = Session::open(&[source], spec, MEMORY, &task)?;
    let mut diagnosis = session.diagnose(spec, &task, &mut |_| ())?;
    diagnosis.pending.retain(|&stage| stage != Stage::Models);
    session.complete(&mut diagnosis, &task, &mut |_| ())?;
    Ok(diagnosis)
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub fn auc(diagnosis: &Diagnosis) -> f64 {
    diagnosis.held_out.as_ref().expect("held-out figures").auc
}

pub fn finding(diagnosis: &Diagnosis, code: Code) -> &Finding {
    let found = diagnosis.findings.iter().find(|finding| finding.code == code);
    found.unwrap_or_else(|| panic!("no {code:?} among {:#?}", diagnosis.findings))
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close, "{found:?} is not {expected:?}");
}
