//! Asserts on which side of a threshold a made-up table raises a finding.

use serde_json::Value;

use self::Raised::{No, Note, Warning};
use crate::made_up::Recipe;
use crate::snapshot::{assert_snapshot, verdict_and_findings};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Raised {
    No,
    Note,
    Warning,
}

pub fn raised(report: &Value, code: &str) -> Raised {
    let findings = report["findings"].as_array().expect("a list of findings");
    match findings.iter().find(|finding| finding["code"] == code) {
        None => No,
        Some(finding) if finding["severity"] == "warning" => Warning,
        Some(_) => Note,
    }
}

/// One finding, on tables that differ in one quantity.
pub struct Threshold {
    code: &'static str,
    /// What the quantity is, in a few words. With the code, it names the snapshot.
    quantity: &'static str,
    options: &'static str,
}

pub fn threshold(code: &'static str, quantity: &'static str) -> Threshold {
    Threshold { code, quantity, options: "--no-compare" }
}

impl Threshold {
    pub fn options(self, options: &'static str) -> Self {
        Self { options, ..self }
    }

    #[track_caller]
    pub fn assert<T>(self, sides: &[(T, Raised)], table: impl Fn(T) -> Recipe)
    where
        T: Copy + PartialEq + std::fmt::Debug,
    {
        let (mut found, mut texts) = (Vec::new(), Vec::new());
        for &(amount, _) in sides {
            let report = table(amount).saved().report(&format!("t.csv -l y {}", self.options));
            found.push((amount, raised(&report, self.code)));
            texts.push(verdict_and_findings(&format!("{}: {amount:?}", self.quantity), &report));
        }
        assert_eq!(found, sides, "{} by {}", self.code, self.quantity);
        assert_snapshot(&format!("{}-{}", self.code, self.quantity.replace(' ', "-")), &texts.join("\n"));
    }
}

/// Two classes that separate in part, with nothing to find.
pub fn healthy() -> Recipe {
    Recipe::classes(&[200, 200]).measurements(3, 0.8)
}
