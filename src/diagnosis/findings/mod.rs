//! Findings: what is wrong or worth knowing, in which columns, and what to do about it.

mod cells;
mod columns;
mod fit;
mod matrix;
mod rows;
mod sentinels;
mod strays;
mod tails;

use serde::Serialize;

use super::alone::{Shape, shapes};
use super::fitted::Fitted;
use super::result::Diagnosis;
use super::session::Session;
use super::verdict::{self, Caveat, area};
use super::{sweep, weights};
use crate::fisher::Influence;
use crate::matrix::Sample;
use crate::message::Message;
use crate::metrics::{Confusion, HeldOut};
use crate::probes::{BiggerModel, Comparison};
use crate::spec::Remedy;
use crate::text::percent;
use crate::{Result, Task};

/// In the order of their rank within a severity: first what would make every other figure wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    Leak,
    Reversed,
    Reading,
    Duplicates,
    Outliers,
    Sentinel,
    Skewed,
    Nonlinear,
    ClassMissed,
    Wide,
    Overfit,
    Dominant,
    Imbalance,
    UnequalSpread,
    Collinear,
    IllConditioned,
    TinyClass,
    Missing,
    MeanDifference,
    Discrete,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::Leak => "leak",
            Self::Reversed => "reversed",
            Self::Reading => "reading",
            Self::Outliers => "outliers",
            Self::Sentinel => "sentinel",
            Self::Skewed => "skewed",
            Self::Nonlinear => "nonlinear",
            Self::Duplicates => "duplicates",
            Self::ClassMissed => "class-missed",
            Self::Wide => "wide",
            Self::Overfit => "overfit",
            Self::Dominant => "dominant",
            Self::Imbalance => "imbalance",
            Self::UnequalSpread => "unequal-spread",
            Self::Collinear => "collinear",
            Self::IllConditioned => "ill-conditioned",
            Self::TinyClass => "tiny-class",
            Self::Missing => "missing",
            Self::MeanDifference => "mean-difference",
            Self::Discrete => "discrete",
        }
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Warning,
    Note,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// The table's own column names.
    pub columns: Vec<String>,
    pub message: String,
    pub advice: Message,
    /// The change of setting that the advice comes to, if it is one.
    pub remedy: Option<Remedy>,
    #[serde(skip)]
    caveat: Option<Caveat>,
}

impl Finding {
    fn note(code: Code, message: String, advice: impl Into<Message>) -> Self {
        Self {
            code,
            severity: Severity::Note,
            columns: Vec::new(),
            message,
            advice: advice.into(),
            remedy: None,
            caveat: None,
        }
    }

    fn warning(code: Code, message: String, advice: impl Into<Message>) -> Self {
        Self::note(code, message, advice).warn_if(true)
    }

    fn warn_if(self, grave: bool) -> Self {
        Self { severity: if grave { Severity::Warning } else { Severity::Note }, ..self }
    }

    fn about(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut columns: Vec<String> = columns.into_iter().map(Into::into).collect();
        let mut seen = foldhash::HashSet::default();
        columns.retain(|name| seen.insert(name.clone()));
        Self { columns, ..self }
    }

    fn mended_by(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// Has the verdict say this too.
    fn in_verdict(self, brief: String, sentence: String) -> Self {
        Self { caveat: Some(Caveat { brief, sentence }), ..self }
    }
}

/// What the checks look at.
struct Evidence<'a> {
    session: &'a Session,
    diagnosis: &'a Diagnosis,
    fitted: &'a Fitted,
    sample: &'a Sample,
    /// By feature.
    shapes: &'a [Shape],
    /// From [`Sample::copies`].
    copies: &'a [(usize, usize)],
    task: &'a Task,
}

/// The held-out figures before and after a remedy. They are those that applying it gives.
struct Trial {
    before: HeldOut,
    after: HeldOut,
    fitted: Fitted,
}

impl Evidence<'_> {
    fn trial(&self, remedy: &Remedy) -> Result<Option<Trial>> {
        let Some(before) = self.diagnosis.held_out.clone() else { return Ok(None) };
        let fitted = self.session.trial(&self.diagnosis.spec.with(remedy), self.task)?;
        Ok(fitted.and_then(|fitted| Some(Trial { before, after: fitted.scores.held_out.clone()?, fitted })))
    }

    /// How many held-out rows make one independent piece of evidence: 1, unless groups share a class.
    fn rows_per_unit(&self) -> f64 {
        let assignment = &self.sample.assignment;
        assignment.independent.as_ref().map_or(1.0, |groups| {
            (assignment.rows_used() as f64 / groups.iter().sum::<usize>() as f64).max(1.0)
        })
    }

    /// The standard error of a balanced accuracy.
    fn error(&self, confusion: &Confusion) -> f64 {
        confusion.standard_error() * self.rows_per_unit().sqrt()
    }

    /// An encoded column's name.
    fn name(&self, column: usize) -> &str {
        &self.fitted.dataset.features.column_names[column]
    }
}

impl Trial {
    /// The mean change in AUC and balanced accuracy, which is steadier than either.
    fn gain(&self) -> f64 {
        f64::midpoint(
            self.after.auc - self.before.auc,
            self.after.balanced_accuracy - self.before.balanced_accuracy,
        )
    }

    /// The gain is worth having, and more than a few rows falling the other way.
    fn helps(&self) -> bool {
        self.gain() >= self.before.confusion.standard_error().max(0.01)
    }

    /// `AUC 0.60 → 0.98, balanced accuracy 58% → 93%`.
    fn figures(&self) -> String {
        let [before, after] = [&self.before, &self.after]
            .map(|figures| (area(figures.auc), percent(figures.balanced_accuracy)));
        format!("AUC {} → {}, balanced accuracy {} → {}", before.0, after.0, before.1, after.1)
    }
}

/// An option with names as its value, as it would be typed.
fn option(flag: &str, names: &[String]) -> String {
    let value = names.join(",");
    let plain = value.chars().all(|c| c.is_alphanumeric() || "_.,=-".contains(c));
    format!(
        "{flag} {}",
        if plain { value.as_str().into() } else { shlex::try_quote(&value).unwrap_or_default() }
    )
}

/// The findings stage: each feature's own figures, then every check.
pub(super) fn examine(session: &Session, diagnosis: &mut Diagnosis, task: &Task) -> Result<()> {
    let fitted = &*diagnosis.fitted.clone();
    let (sample, whole) = (fitted.sample()?, &fitted.fits.final_fit);
    let of_fit = || {
        (
            Influence::of(whole, diagnosis.fit.lambda),
            sweep::training_metrics(fitted),
            matrix::relations(fitted),
        )
    };
    let of_sample = || rayon::join(|| shapes(sample), || sample.copies());
    let ((influence, training_metrics, relations), (shapes, copies)) = rayon::join(of_fit, of_sample);
    task.check()?;
    weights::add_influence(
        diagnosis,
        &influence,
        &fitted.kept(&shapes.iter().map(|shape| shape.auc).collect::<Vec<_>>()),
    );
    diagnosis
        .sweep
        .iter_mut()
        .zip(training_metrics?)
        .for_each(|(row, metric)| row.training_metric = Some(metric));
    diagnosis.conditioning.relations = relations;

    let evidence = Evidence { session, diagnosis, fitted, sample, shapes: &shapes, copies: &copies, task };
    let of_cells = || cells::check(&evidence);
    let of_rows = || {
        rows::check(&evidence).map(|rows| [rows, matrix::check(&evidence), fit::check(&evidence)].concat())
    };
    let ((cells, rows), columns) =
        rayon::join(|| rayon::join(of_cells, of_rows), || columns::check(&evidence));
    let (columns, better_alone) = columns?;
    // How to get more out of a column is beside the point if it is a leak, unless the gain is large.
    let (leaked, mut cells) = (columns.iter().find(|finding| finding.code == Code::Leak), cells?);
    cells.retain(|finding| {
        leaked.is_none_or(|leak| {
            !finding.columns.iter().all(|name| leak.columns.contains(name)) || finding.caveat.is_some()
        })
    });
    let mut findings: Vec<Finding> = [columns, cells, rows?].concat();
    findings.sort_by_key(|finding| (finding.severity, finding.code));

    let caveats = findings.iter().filter_map(|finding| finding.caveat.clone()).chain(better_alone).collect();
    (diagnosis.findings, diagnosis.caveats) = (findings, caveats);
    Ok(())
}

pub(super) fn add_nonlinear(diagnosis: &mut Diagnosis, comparison: &Comparison) {
    let Some(forecast) =
        comparison.forecast.as_ref().filter(|forecast| forecast.answer == BiggerModel::Likely)
    else {
        return;
    };
    let Some(kind) = forecast.winner.filter(|kind| kind.is_curved()) else { return };
    let Some(gain) = verdict::gain(comparison, kind, forecast.by_precision) else { return };
    let detail = verdict::figures_of(comparison, kind)
        .map(|figures| &figures.detail)
        .filter(|detail| !detail.is_empty());
    let message = format!(
        "A curved boundary beats the line: {gain}{}.",
        detail.map_or(String::new(), |detail| format!(" ({detail})"))
    );
    let advice = format!(
        "This suggests that {}. The features hold more than the weights show, so try such a model.",
        kind.meaning()
    );
    diagnosis.findings.push(Finding::warning(Code::Nonlinear, message, advice));
    diagnosis.findings.sort_by_key(|finding| (finding.severity, finding.code));
}
