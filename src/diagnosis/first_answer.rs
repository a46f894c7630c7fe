//! The diagnosis as it stands when the nested figures are in.

use std::sync::Arc;

use super::explored::Costs;
use super::fitted::Fitted;
use super::result::{
    ClassCount, Conditioning, Data, Diagnosis, Excluded, Fit, Importance, Projection, Rule, Stage, Verdict,
};
use super::{sweep, verdict, weights};
use crate::dataset::Role;
use crate::linear::{dot, unit};
use crate::matrix::FoldSet;
use crate::spec::{Folding, Metric, Spec, TestSet};
use crate::text::counted;

pub(super) fn assemble(
    spec: Spec,
    label_guessed: bool,
    importance: Vec<Importance>,
    fitted: Arc<Fitted>,
) -> Diagnosis {
    let thresholds = sweep::thresholds(&fitted, spec.metric).map(Arc::new);
    let projection = thresholds.as_ref().map(|scores| {
        // The picture shows the rows that the verdict speaks of.
        let out_of_fold = if fitted.assignment().plan.test_set {
            fitted.scores.held_ranking.classes.to_vec()
        } else if fitted.scores.sweep.is_empty() {
            Vec::new()
        } else {
            scores.ranking.classes.to_vec()
        };
        Arc::new(Projection { out_of_fold, training: scores.training.classes.to_vec() })
    });
    let mut pending = Stage::ALL.to_vec();
    pending.retain(|stage| match stage {
        Stage::Segments => spec.by.is_some(),
        Stage::Permutation => spec.permutations > 0,
        _ => true,
    });

    Diagnosis {
        data: data(&fitted, &spec, label_guessed),
        verdict: Verdict {
            separability: verdict::separability(fitted.scores.held_out.as_ref()),
            bigger_model: None,
        },
        fit: fit(&fitted),
        held_out: fitted.scores.held_out.clone(),
        column_importance: weights::by_column(&fitted.dataset, &importance),
        importance,
        conditioning: conditioning(&fitted),
        projection,
        thresholds,
        sweep: sweep::scored(&fitted, spec.metric),
        lift: if fitted.scores.held_ranking.rows().contains(&0) {
            Vec::new()
        } else {
            fitted.scores.held_ranking.tenths()
        },
        costs: costs(&fitted, spec.metric),
        findings: Vec::new(),
        sound: Vec::new(),
        classes: None,
        calibration: Vec::new(),
        markers: Vec::new(),
        vectors: Vec::new(),
        repeats: None,
        rows: None,
        selection: None,
        segments: None,
        permutation: None,
        comparison: None,
        caveats: Vec::new(),
        pending,
        fitted,
        spec,
    }
}

fn data(fitted: &Fitted, spec: &Spec, label_guessed: bool) -> Data {
    let (cohort, assignment, table) = (&fitted.dataset.cohort, fitted.assignment(), fitted.table());
    let counts = assignment.class_counts(FoldSet::first(assignment.counts.len()));
    let unusable = |column: usize| {
        fitted
            .dataset
            .unusable
            .iter()
            .find(|unusable| unusable.column == column)
            .map(|unusable| unusable.reason.clone())
    };
    let excluded = fitted.states.iter().enumerate().filter_map(|(column, state)| {
        let reason = match state.role {
            Role::Label => None,
            Role::Feature => unusable(column),
            Role::Validation => Some("used for validation".into()),
            Role::Off => Some(state.starts_off.map_or("switched off".into(), |reason| reason.to_string())),
        };
        Some(Excluded { reason: reason?, column: table.columns[column].name.clone() })
    });
    Data {
        table: table.name.clone(),
        rows_read: assignment.class.len(),
        rows_used: assignment.rows_used(),
        test_rows: assignment.counts.get(assignment.plan.folds).map_or(0, |counts| counts.iter().sum()),
        rows_set_aside: cohort.left_out.set_aside,
        label: cohort.label.clone(),
        label_guessed,
        classes: cohort
            .classes
            .iter()
            .zip(counts)
            .map(|(name, count)| ClassCount { name: name.clone(), count })
            .collect(),
        features: fitted.kept(&fitted.dataset.features.all).into_iter().map(|feature| feature.name).collect(),
        excluded: excluded.collect(),
        validation: validation(fitted, spec),
        sample_rows: Some(fitted.sample_size()).filter(|&rows| rows < assignment.rows_used()),
        columns: fitted.states.clone(),
    }
}

fn validation(fitted: &Fitted, spec: &Spec) -> String {
    let (assignment, folds) = (fitted.assignment(), fitted.assignment().plan.folds);
    let cohort = &fitted.dataset.cohort;
    let tested = || counted(assignment.counts[folds].iter().sum(), "test row");
    match (&spec.test, &spec.folding) {
        (Some(TestSet::Where(condition)), _) => format!("{} with {condition}", tested()),
        (Some(TestSet::File(path)), _) => {
            format!("{} from {}", tested(), path.file_name().unwrap_or_default().display())
        }
        _ if fitted.scores.held_out.is_none() => "nothing held out".into(),
        (None, Folding::Stratified | Folding::Ungrouped) => match cohort.held_out_subjects() {
            Some(subjects) => {
                let units = if subjects.are_matched { "matched sets" } else { "subjects" };
                format!("{folds} folds of whole {units} by {}, nested", subjects.key.name(&cohort.table))
            }
            None if cohort.keeps_copies_together() => {
                format!("{folds} stratified folds with copies together, nested")
            }
            None => format!("{folds} stratified folds, nested"),
        },
        (None, Folding::Column(name)) => format!("{folds} folds from {name}, nested"),
        (None, Folding::Group(name)) => format!("{folds} folds of whole {name} groups, nested"),
        (None, Folding::Time(name)) => format!("{folds} periods of {name}, each scored from its past"),
    }
}

fn fit(fitted: &Fitted) -> Fit {
    let (path, axes, eigenvalues) = (fitted.path(), fitted.axes(), &fitted.discriminants.eigenvalues);
    let rule = fitted.scores.threshold.map(|threshold| {
        let score = path.score(fitted.fits.chosen);
        let (terms, centres): (Vec<_>, Vec<_>) =
            fitted.dataset.features.all.iter().map(|feature| (feature.term.clone(), feature.centre)).unzip();
        let intercept = score.offset - dot(&score.weights, &centres) - threshold;
        Rule { weights: fitted.kept(&score.weights), intercept, terms: fitted.kept(&terms) }
    });
    Fit {
        lambda: fitted.fits.chosen_lambda(),
        threshold: fitted.scores.threshold,
        eigenvalues: eigenvalues.clone(),
        wilks_lambda: eigenvalues.iter().map(|value| 1.0 / (1.0 + value)).product(),
        training_confusion: fitted.scores.training_confusion.clone(),
        directions: axes.iter().map(|axis| fitted.kept(&path.direction(axis))).collect(),
        raw_directions: axes.iter().map(|axis| unit(fitted.kept(&axis.weights))).collect(),
        rule,
    }
}

fn costs(fitted: &Fitted, metric: Metric) -> Option<Costs> {
    let Metric::Cost { miss, false_alarm } = metric else { return None };
    let confusion = &fitted.scores.held_out.as_ref()?.confusion;
    let share = |class: usize| confusion.actual(class) as f64 / confusion.rows() as f64;
    Some(Costs {
        model: confusion.metric(metric),
        flag_all: false_alarm * share(0),
        flag_none: miss * share(1),
    })
}

fn conditioning(fitted: &Fitted) -> Conditioning {
    let (spectrum, lambda) = (&fitted.fits.final_fit.spectrum, fitted.fits.chosen_lambda());
    let values = &spectrum.values[..spectrum.rank()];
    Conditioning {
        condition_number: spectrum.condition(0.0),
        condition_in_use: spectrum.condition(lambda),
        rank: values.len(),
        size: spectrum.size,
        spectrum: values.to_vec(),
        effective_rank: values.iter().map(|value| value / (value + lambda)).sum(),
        relations: Vec::new(),
        remedies: Vec::new(),
    }
}
