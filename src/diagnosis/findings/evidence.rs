//! What the checks look at.

use super::finding::{Code, Finding};
use super::refit::{Change, Refit};
use crate::dataset::Role;
use crate::diagnosis::alone::{ColumnRule, Shape, column_rules};
use crate::diagnosis::fitted::Fitted;
use crate::diagnosis::result::Diagnosis;
use crate::diagnosis::session::Session;
use crate::matrix::{Copied, FeatureKind, Features, Sample};
use crate::metrics::Confusion;
use crate::spec::Remedy;
use crate::{Error, Result, Task};

/// The most columns for which one kind of finding tries a remedy, since each try is a whole fit.
pub(super) const MOST_TRIED: usize = 6;
/// The findings that put a column's poor showing down to its values.
pub(super) const ABOUT_VALUES: [Code; 3] = [Code::Sentinel, Code::Outliers, Code::Skewed];

pub(super) struct Evidence<'a> {
    pub session: &'a Session,
    pub diagnosis: &'a Diagnosis,
    pub fitted: &'a Fitted,
    pub features: &'a Features,
    pub sample: &'a Sample,
    /// By feature.
    pub shapes: &'a [Shape],
    pub copies: &'a [Copied],
    /// The best first. Empty when nothing was held out.
    pub rules: Vec<ColumnRule>,
    /// The findings of earlier rounds.
    pub found: Vec<Finding>,
    pub task: &'a Task,
}

/// A column of numbers that the fit takes as they were read.
#[derive(Clone, Copy)]
pub(super) struct Measurement {
    /// Its place among the encoded columns.
    pub column: usize,
    pub feature: usize,
    /// What the encoding subtracted from it.
    pub centre: f64,
}

impl<'a> Evidence<'a> {
    pub fn new(
        session: &'a Session,
        diagnosis: &'a Diagnosis,
        shapes: &'a [Shape],
        copies: &'a [Copied],
        task: &'a Task,
    ) -> Result<Self> {
        let fitted = &*diagnosis.fitted;
        let (sample, features) = (fitted.sample()?, &fitted.dataset.features);
        let rules = match diagnosis.held_out {
            Some(_) => column_rules(sample.without(copies)?.as_ref().unwrap_or(sample), features, shapes),
            None => Vec::new(),
        };
        Ok(Self {
            session,
            diagnosis,
            fitted,
            features,
            sample,
            shapes,
            copies,
            rules,
            found: Vec::new(),
            task,
        })
    }

    /// Fits again with a remedy. The only error is that the work was cancelled.
    pub fn refit(&self, remedy: &Remedy) -> Result<Refit> {
        let Some(before) = self.diagnosis.held_out.clone() else { return Ok(Refit::NothingHeldOut) };
        match self.session.trial(&self.diagnosis.spec.with(remedy), self.task) {
            Ok(fitted) => Ok(match fitted.scores.held_out.clone() {
                Some(after) => Refit::Measured(Box::new(Change { before, after, fitted })),
                None => Refit::NothingHeldOut,
            }),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => Ok(Refit::Failed(error)),
        }
    }

    /// Whether an earlier round has raised this finding.
    pub fn has(&self, code: Code) -> bool {
        self.found.iter().any(|finding| finding.code == code)
    }

    /// How many held-out rows make one independent piece of evidence: 1, unless groups share a class.
    pub fn rows_per_unit(&self) -> f64 {
        let assignment = &self.sample.assignment;
        assignment.independent.as_ref().map_or(1.0, |groups| {
            (assignment.rows_used() as f64 / groups.iter().sum::<usize>() as f64).max(1.0)
        })
    }

    /// The standard error of a balanced accuracy.
    pub fn standard_error(&self, confusion: &Confusion) -> f64 {
        confusion.standard_error() * self.rows_per_unit().sqrt()
    }

    /// An encoded column's name.
    pub fn name(&self, column: usize) -> &'a str {
        &self.features.column_names[column]
    }

    /// The name of the column that the label comes from.
    pub fn label_column(&self) -> Option<&'a String> {
        let column = self.fitted.states.iter().position(|state| state.role == Role::Label)?;
        Some(&self.fitted.table().columns[column].name)
    }

    /// An encoded column's first feature of this kind.
    pub fn feature_of(&self, column: usize, kind: FeatureKind) -> Option<usize> {
        self.features.columns[column].clone().find(|&feature| self.features.kind(feature) == kind)
    }

    /// The untransformed number columns whose values no earlier finding is about.
    pub fn unexplained_measurements(&self) -> Vec<Measurement> {
        let about_values = self.found.iter().filter(|finding| ABOUT_VALUES.contains(&finding.code));
        let explained: foldhash::HashSet<&str> =
            about_values.flat_map(|finding| &finding.columns).map(String::as_str).collect();
        let measurement = |column: usize| {
            let feature = self.feature_of(column, FeatureKind::Continuous)?;
            let is_open = self.fitted.dataset.facts(column).as_read && !explained.contains(self.name(column));
            is_open.then_some(Measurement { column, feature, centre: self.features.all[feature].centre })
        };
        (0..self.features.columns.len()).filter_map(measurement).collect()
    }

    /// A measurement's values in the sample. A missing one, which the encoding has made exactly 0, is NaN.
    pub fn values(&self, own: Measurement) -> impl Iterator<Item = f64> + 'a {
        let has_missing = self.fitted.dataset.facts(own.column).missing > 0;
        let value = move |&x: &f64| if has_missing && x == 0.0 { f64::NAN } else { x + own.centre };
        self.sample.x.col_as_slice(own.feature).iter().map(value)
    }
}
