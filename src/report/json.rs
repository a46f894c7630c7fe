//! The report for programs. `docs/json.md` documents every key, and a test holds the two together.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::Origin;
use crate::diagnosis::{
    CalibrationBin, ClassView, Code, ColumnImportance, Conditioning, Costs, Data, Diagnosis, Finding, Fit,
    Importance, Marker, OddRow, Permutation, RemedyFigures, Repeats, RowView, RuleOutcome, Segment,
    Selection, Separability, Severity, SweepRow, Tenth, VectorAlone,
};
use crate::message::Message;
use crate::metrics::{CurvePoint, HeldOut};
use crate::options::remedy_flags;
use crate::present::{self, Fact};
use crate::probes::{BiggerModel, Comparison, Forecast, LearningCurve, Outcome, ProbeFigures, ProbeKind};

const SCHEMA: u32 = 1;
const CURVE_POINTS: usize = 100;
const PATHS: usize = 10;
/// Nobody reads a longer report by eye, and indenting it would add megabytes.
const READABLE_FEATURES: usize = 2000;

/// Borrows everything, so that 20,000 features are written without being copied.
#[derive(Serialize)]
struct JsonReport<'a> {
    schema: u32,
    #[serde(flatten)]
    origin: &'a Origin,
    complete: bool,
    verdict: VerdictEntry,
    findings: Vec<FindingEntry<'a>>,
    held_out: &'a Option<HeldOut>,
    repeats: Option<Repeats>,
    lift: &'a [Tenth],
    calibration: &'a [CalibrationBin],
    costs: Option<Costs>,
    data: &'a Data,
    reading: Vec<Fact>,
    fit: &'a Fit,
    importance: &'a [Importance],
    columns: &'a [ColumnImportance],
    markers: &'a [Marker],
    vectors: &'a [VectorAlone],
    weight_paths: Vec<WeightPath<'a>>,
    selection: &'a Option<Selection>,
    conditioning: &'a Conditioning,
    sweep: Vec<&'a SweepRow>,
    thresholds: &'a [RuleOutcome],
    curve: Vec<CurvePoint>,
    classes: Option<&'a ClassView>,
    rows: Option<RowsEntry<'a>>,
    segments_by: Option<&'a str>,
    segments: &'a [Segment],
    permutation: Option<Permutation>,
    models: Vec<ProbeEntry<'a>>,
    comparison: Option<ComparisonEntry<'a>>,
}

#[derive(Serialize)]
struct FindingEntry<'a> {
    code: Code,
    severity: Severity,
    columns: &'a [String],
    message: &'a str,
    advice: &'a Message,
    options: Option<String>,
    after: Option<RemedyFigures>,
}

#[derive(Serialize)]
struct VerdictEntry {
    separability: Separability,
    bigger_model: Option<BiggerModel>,
    summary: String,
    caveat: Option<String>,
}

#[derive(Serialize)]
struct WeightPath<'a> {
    feature: &'a str,
    weights: Vec<f32>,
}

#[derive(Serialize)]
struct RowsEntry<'a> {
    outlier_count: usize,
    outlier_limit: f64,
    outliers: Vec<RowEntry<'a>>,
    misclassified_count: usize,
    misclassified: Vec<RowEntry<'a>>,
}

#[derive(Serialize)]
struct RowEntry<'a> {
    /// From 1, as `--set-aside` takes it.
    row: Option<usize>,
    #[serde(flatten)]
    odd: &'a OddRow,
}

#[derive(Serialize)]
struct ProbeEntry<'a> {
    name: ProbeKind,
    #[serde(flatten)]
    figures: &'a ProbeFigures,
}

#[derive(Serialize)]
struct ComparisonEntry<'a> {
    rows: usize,
    sampled: bool,
    single_split_rows: Option<usize>,
    forecast: &'a Option<Forecast>,
    skipped: Vec<SkippedEntry<'a>>,
    learning_curve: &'a Option<LearningCurve>,
}

#[derive(Serialize)]
struct SkippedEntry<'a> {
    name: ProbeKind,
    reason: &'a crate::probes::SkipReason,
}

pub fn write(diagnosis: &Diagnosis, origin: &Origin, out: &mut dyn Write) -> io::Result<()> {
    // serde writes a few bytes at a time, which is slow through a trait object.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let report = JsonReport::of(diagnosis, origin);
    match diagnosis.importance.len() {
        ..=READABLE_FEATURES => serde_json::to_writer_pretty(&mut out, &report)?,
        _ => serde_json::to_writer(&mut out, &report)?,
    }
    writeln!(out)?;
    out.flush()
}

impl<'a> JsonReport<'a> {
    fn of(diagnosis: &'a Diagnosis, origin: &'a Origin) -> Self {
        let thresholds = diagnosis.thresholds.as_deref().filter(|_| diagnosis.held_out.is_some());
        let segments = diagnosis.segments.as_ref();
        let facts = &diagnosis.fitted.table().reading.facts;
        Self {
            schema: SCHEMA,
            origin,
            complete: diagnosis.pending.is_empty(),
            verdict: VerdictEntry {
                separability: diagnosis.verdict.separability,
                bigger_model: diagnosis.verdict.bigger_model,
                summary: present::summary(diagnosis),
                caveat: present::caveat(diagnosis),
            },
            findings: diagnosis.findings.iter().map(FindingEntry::of).collect(),
            held_out: &diagnosis.held_out,
            repeats: diagnosis.repeats,
            lift: &diagnosis.lift,
            calibration: &diagnosis.calibration,
            costs: diagnosis.costs,
            data: &diagnosis.data,
            reading: facts.iter().map(|(name, value)| Fact::new(*name, value)).collect(),
            fit: &diagnosis.fit,
            importance: &diagnosis.importance,
            columns: &diagnosis.column_importance,
            markers: &diagnosis.markers,
            vectors: &diagnosis.vectors,
            weight_paths: diagnosis
                .importance
                .iter()
                .take(PATHS)
                .map(|entry| WeightPath::of(entry, &diagnosis.sweep))
                .collect(),
            selection: &diagnosis.selection,
            conditioning: &diagnosis.conditioning,
            sweep: diagnosis.sweep.iter().filter(|row| row.candidate).collect(),
            thresholds: thresholds.map_or(&[], |thresholds| &thresholds.rules),
            curve: thresholds.map_or(Vec::new(), |thresholds| thresholds.ranking.curve(CURVE_POINTS)),
            classes: diagnosis.classes.as_deref(),
            rows: diagnosis.rows.as_deref().map(RowsEntry::of),
            segments_by: segments.map(|segments| &*segments.column),
            segments: segments.map_or(&[], |segments| &segments.segments),
            permutation: diagnosis.permutation,
            models: diagnosis.comparison.iter().flat_map(ProbeEntry::finished).collect(),
            comparison: diagnosis.comparison.as_ref().map(ComparisonEntry::of),
        }
    }
}

impl<'a> FindingEntry<'a> {
    fn of(finding: &'a Finding) -> Self {
        let Finding { code, severity, columns, message, advice, remedy, after, .. } = finding;
        let options = remedy.as_ref().and_then(remedy_flags);
        Self { code: *code, severity: *severity, columns, message, advice, options, after: *after }
    }
}

impl<'a> WeightPath<'a> {
    fn of(entry: &'a Importance, sweep: &[SweepRow]) -> Self {
        let listed = entry.path.iter().zip(sweep).filter(|(_, row)| row.candidate);
        Self { feature: &entry.feature, weights: listed.map(|(&weight, _)| weight).collect() }
    }
}

impl<'a> RowsEntry<'a> {
    fn of(view: &'a RowView) -> Self {
        let numbered = |rows: &'a [OddRow]| {
            rows.iter().map(|odd| RowEntry { row: odd.row.map(|row| row + 1), odd }).collect()
        };
        Self {
            outlier_count: view.outlier_count,
            outlier_limit: view.outlier_limit,
            outliers: numbered(&view.outliers),
            misclassified_count: view.misclassified_count,
            misclassified: numbered(&view.misclassified),
        }
    }
}

impl<'a> ProbeEntry<'a> {
    fn finished(comparison: &'a Comparison) -> impl Iterator<Item = Self> {
        comparison.probes.iter().filter_map(|probe| match &probe.outcome {
            Outcome::Done(figures) => Some(Self { name: probe.kind, figures }),
            _ => None,
        })
    }
}

impl<'a> ComparisonEntry<'a> {
    fn of(comparison: &'a Comparison) -> Self {
        let skipped = comparison.probes.iter().filter_map(|probe| match &probe.outcome {
            Outcome::Skipped(reason) => Some(SkippedEntry { name: probe.kind, reason }),
            _ => None,
        });
        Self {
            rows: comparison.rows,
            sampled: comparison.sampled,
            single_split_rows: comparison.single_split_rows,
            forecast: &comparison.forecast,
            skipped: skipped.collect(),
            learning_curve: &comparison.learning_curve,
        }
    }
}
