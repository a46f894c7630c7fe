//! What the checks look at.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::coded::{CodedColumn, coded_columns};
use super::finding::{Code, Finding};
use super::refit::{Effect, Refit};
use super::rehearsal::Rehearsal;
use super::relations::FoundRelation;
use crate::dataset::Role;
use crate::diagnosis::alone::{RuleOnColumn, Shape, column_rules};
use crate::diagnosis::fitted::Fitted;
use crate::diagnosis::result::{Diagnosis, Separability};
use crate::diagnosis::session::Session;
use crate::features::ColumnKind;
use crate::matrix::{FeatureKind, Features, FoldSet, Sample};
use crate::metrics::Confusion;
use crate::spec::{Folding, Remedy};
use crate::table::Kind;
use crate::{Result, Task};

/// A fit is quick, a tenth of a second or so, while it has fewer cells and takes fewer products than these.
const QUICK_CELLS: usize = 1 << 21;
const QUICK_PRODUCTS: usize = 1 << 30;
/// The solves of all training sets take about this many times the cube of the matrix's side.
const PRODUCTS_OF_SOLVES: usize = 40;
/// The most columns for which one kind of finding tries a remedy, since each try is a whole fit.
pub(super) const MOST_TRIED: usize = 6;
/// Text whose cells repeat this often, on average, was picked from a list.
const ROWS_PER_PHRASE: usize = 5;
/// The findings that put a column's poor showing down to its values.
pub(super) const ABOUT_VALUES: [Code; 4] = [Code::Sentinel, Code::Codes, Code::Outliers, Code::Skewed];

pub(super) struct Evidence<'a> {
    pub session: &'a Session,
    pub diagnosis: &'a Diagnosis,
    pub fitted: &'a Fitted,
    pub features: &'a Features,
    pub sample: &'a Sample,
    /// By feature.
    pub shapes: &'a [Shape],
    /// The sample's rows by class.
    pub class_rows: Vec<usize>,
    /// How many of the encoded columns hold text.
    pub text_columns: usize,
    pub coded: Vec<CodedColumn>,
    pub relations: &'a [FoundRelation],
    /// The best first. Empty when nothing was held out.
    pub rules: Vec<RuleOnColumn>,
    /// The findings of earlier rounds.
    pub found: Vec<Finding>,
    pub task: &'a Task,
    rehearsal: OnceLock<Option<Rehearsal>>,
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
        relations: &'a [FoundRelation],
        task: &'a Task,
    ) -> Result<Self> {
        let fitted = &*diagnosis.fitted;
        let (sample, features) = (fitted.sample()?, &fitted.dataset.features);
        let class_rows = sample.assignment.class_counts(FoldSet::first(sample.assignment.counts.len()));
        let originals = fitted
            .dataset
            .cohort
            .without_parted_copies(Cow::Borrowed(sample))?
            .filter(|_| diagnosis.held_out.is_some());
        let coded = coded_columns(fitted, shapes, &class_rows)?;
        let mut mixing = vec![1.0; features.columns.len()];
        for (column, own) in coded.iter().filter_map(|own| Some((own.encoded?, own))) {
            mixing[column] -= own.association.explained / (class_rows.len() - 1) as f64;
        }
        let rules = originals.map_or(Vec::new(), |sample| column_rules(&sample, features, shapes, &mixing));
        Ok(Self {
            session,
            diagnosis,
            fitted,
            features,
            sample,
            shapes,
            class_rows,
            text_columns: fitted
                .dataset
                .columns()
                .iter()
                .filter(|&&own| fitted.table().columns[own].kind == Kind::Text)
                .count(),
            coded,
            relations,
            rules,
            found: Vec::new(),
            task,
            rehearsal: OnceLock::new(),
        })
    }

    /// Fits again with a remedy. The only error is that the work was cancelled.
    pub fn refit(&self, remedy: &Remedy) -> Result<Refit> {
        Refit::of(self.session, &self.diagnosis.spec, self.fitted, remedy, self.task)
    }

    pub fn is_quick(&self) -> bool {
        let (rows, features) = (self.diagnosis.data.rows_used, self.features.all.len());
        let side = rows.min(features);
        rows * features <= QUICK_CELLS
            && rows * features * side + PRODUCTS_OF_SOLVES * side.pow(3) <= QUICK_PRODUCTS
    }

    /// For a remedy whose figures decide nothing, and so are not worth a wait.
    pub fn refit_if_quick(&self, remedy: &Remedy) -> Result<Refit> {
        if self.is_quick() { self.refit(remedy) } else { Ok(Refit::NotTried) }
    }

    /// A refit on part of the rows; `None` unless the table is large.
    pub fn rehearse(&self, remedy: &Remedy) -> Result<Option<Refit>> {
        // No lock is held while fitting, since that runs on the thread pool.
        if self.rehearsal.get().is_none() {
            let rehearsal = Rehearsal::of(self.session, &self.diagnosis.spec, self.fitted, self.task)?;
            self.rehearsal.get_or_init(|| rehearsal);
        }
        self.rehearsal.get().and_then(Option::as_ref).map(|own| own.refit(remedy, self.task)).transpose()
    }

    /// A refit, unless a rehearsal shows that it is not worth the wait.
    pub fn refit_if(&self, remedy: &Remedy, is_promising: impl Fn(&Refit) -> bool) -> Result<Refit> {
        match self.rehearse(remedy)? {
            Some(rehearsed) if !is_promising(&rehearsed) => Ok(Refit::NotTried),
            _ => self.refit(remedy),
        }
    }

    /// The first column by which validating gives clearly lower figures, with that refit.
    pub fn first_that_lowers(
        &self,
        columns: Vec<&'a str>,
        remedy: fn(String) -> Remedy,
    ) -> Result<Option<(&'a str, Refit)>> {
        let may_lower = |refit: &Refit| refit.change().is_some_and(Effect::may_be_clearly_lower);
        for name in columns {
            let refit = self.refit_if(&remedy(name.into()), may_lower)?;
            if refit.change().is_some_and(Effect::is_clearly_lower) {
                return Ok(Some((name, refit)));
            }
        }
        Ok(None)
    }

    /// The classes are two tables, so nothing is to be predicted.
    pub fn is_drift(&self) -> bool {
        self.diagnosis.spec.against.is_some()
    }

    /// The held-out figures are better than chance.
    pub fn separates(&self) -> bool {
        self.diagnosis.verdict.separability >= Separability::Weak
    }

    /// There is skill that no leak accounts for, and the user has not said how it is to be validated.
    pub fn is_validated_by_default(&self) -> bool {
        let spec = &self.diagnosis.spec;
        self.separates()
            && self.leak().is_none()
            && spec.folding == Folding::Stratified
            && spec.test.is_none()
            && !self.is_drift()
    }

    /// The warning of a leak, if an earlier round gave one.
    pub fn leak(&self) -> Option<&Finding> {
        self.found.iter().find(|finding| finding.is_warning_of(Code::Leak))
    }

    pub fn is_leak(&self, name: &str) -> bool {
        self.leak().is_some_and(|leak| leak.columns.iter().any(|own| own == name))
    }

    /// Whether the verdict already speaks of this column.
    pub fn is_in_verdict(&self, name: &str) -> bool {
        self.found
            .iter()
            .any(|finding| finding.caveat.is_some() && finding.columns.iter().any(|own| own == name))
    }

    /// The name of a column of the table.
    pub fn table_name(&self, column: usize) -> &'a str {
        &self.fitted.table().columns[column].name
    }

    /// Whether a column of the table holds dates.
    pub fn is_date(&self, column: usize) -> bool {
        self.fitted.states[column].kind == ColumnKind::Date
    }

    /// Whether an encoded column holds text.
    pub fn is_text(&self, column: usize) -> bool {
        self.fitted.table().columns[self.fitted.dataset.columns()[column]].kind == Kind::Text
    }

    /// Whether an encoded column is a vector or free text, which hold many measurements. Phrases that keep
    /// coming back are codes.
    pub fn is_compound(&self, column: usize) -> bool {
        let column = self.fitted.dataset.columns()[column];
        let profile = &self.fitted.table().columns[column].profile;
        match self.fitted.states[column].kind {
            ColumnKind::Words => ROWS_PER_PHRASE * profile.distinct > profile.filled,
            kind => kind == ColumnKind::Vector,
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
        let explained: foldhash::HashSet<&str> = about_values
            .chain(self.leak())
            .flat_map(|finding| &finding.columns)
            .map(String::as_str)
            .collect();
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
