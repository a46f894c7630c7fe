//! Findings: what is wrong or worth knowing, in which columns, and what to do about it.
//!
//! Each finding is a file with its constants, its rule and its sentences. To add one, give it a [`Code`] and
//! list its `check` in [`ROUNDS`].

mod best_column;
mod chosen_folds;
mod class_missed;
mod coded;
mod codes;
mod collinear;
mod confounded;
mod discrete;
mod dominant;
mod duplicates;
mod evidence;
mod finding;
mod groups;
mod ill_conditioned;
mod imbalance;
mod leak;
mod mean_difference;
mod missing;
mod new_keys;
mod nonlinear;
mod outliers;
mod overfit;
mod reading;
mod refit;
mod rehearsal;
mod relations;
mod reversed;
mod sentinel;
mod shift;
mod skewed;
mod time;
mod tiny_class;
mod unequal_spread;
mod wide;

use rayon::prelude::*;

use self::evidence::Evidence;
pub(crate) use self::finding::Caveat;
pub use self::finding::{Code, Finding, RemedyFigures, Severity};
use super::alone::shapes;
use super::result::Diagnosis;
use super::session::Session;
use super::{sweep, weights};
use crate::dataset::Repeats;
use crate::fisher::Influence;
use crate::probes::Comparison;
use crate::spec::Folding;
use crate::{Result, Task};

type Check = fn(&Evidence<'_>) -> Result<Vec<Finding>>;

/// The checks of a round run side by side. They see the findings of earlier rounds, so that what one finding
/// explains is not put down to another.
const ROUNDS: &[&[Check]] = &[
    &[
        leak::check,
        groups::check,
        chosen_folds::check,
        shift::check,
        reversed::check,
        reading::check,
        duplicates::check,
        sentinel::check,
        class_missed::check,
        wide::check,
        overfit::check,
        imbalance::check,
        unequal_spread::check,
        collinear::check,
        tiny_class::check,
        missing::check,
        mean_difference::check,
        discrete::check,
    ],
    &[confounded::check, time::check, new_keys::check, ill_conditioned::check, outliers::check],
    &[codes::check, dominant::check],
    &[skewed::check],
    &[outliers::check_beyond_tails],
];

/// The findings stage: each feature's own figures, then every check.
pub(super) fn examine(session: &Session, diagnosis: &mut Diagnosis, task: &Task) -> Result<()> {
    let fitted = &*diagnosis.fitted.clone();
    // These take matrices as large as the covariance, which are freed before the sample is drawn.
    let lambda = diagnosis.fit.lambda;
    let ((), relations) = rayon::join(
        || weights::add_influence(diagnosis, &Influence::of(&fitted.fits.final_fit, lambda)),
        || relations::describe(fitted),
    );
    task.check()?;
    let sample = fitted.sample()?;
    let (training_metrics, shapes) = rayon::join(|| sweep::training_metrics(fitted), || shapes(sample));
    task.check()?;
    for entry in &mut diagnosis.importance {
        entry.alone_auc = Some(shapes[fitted.path().features[entry.position]].auc);
    }
    for (row, metric) in diagnosis.sweep.iter_mut().zip(training_metrics?) {
        row.training_metric = Some(metric);
    }
    diagnosis.conditioning.relations = relations.iter().map(|found| found.relation.clone()).collect();

    let mut evidence = Evidence::new(session, diagnosis, &shapes, &relations, task)?;
    for round in ROUNDS {
        // A large refit fills the cores by itself, and several at once would not fit in the memory budget.
        let found: Vec<_> = if evidence.is_quick() {
            round.par_iter().map(|check| check(&evidence)).collect()
        } else {
            round.iter().map(|check| check(&evidence)).collect()
        };
        for findings in found {
            evidence.found.extend(findings?);
        }
    }
    let best_column = best_column::caveat(&evidence);
    let sound = sound(&evidence);
    let mut findings = evidence.found;
    leak::drop_advice_on_suspects(&mut findings);
    findings.sort_by_key(Finding::rank);
    diagnosis.caveats = findings.iter().filter_map(|own| own.caveat.clone()).chain(best_column).collect();
    (diagnosis.findings, diagnosis.sound) = (findings, sound);
    Ok(())
}

/// The traps that were looked for and not found.
fn sound(evidence: &Evidence<'_>) -> Vec<Code> {
    let (diagnosis, cohort) = (evidence.diagnosis, &evidence.fitted.dataset.cohort);
    let has_groups = cohort.subjects.is_some()
        || matches!(diagnosis.spec.folding, Folding::Group(_))
        || new_keys::has_named_subjects(evidence);
    let looked_for = [
        (Code::Leak, diagnosis.held_out.is_some() && !evidence.is_drift()),
        (Code::Duplicates, matches!(cohort.repeats, Repeats::Few)),
        (Code::Groups, !has_groups),
        (Code::Confounded, confounded::applies(evidence)),
        (Code::Time, !time::dates(evidence).is_empty()),
        (Code::Shift, cohort.assignment.plan.test_set),
    ];
    looked_for.into_iter().filter(|&(code, ran)| ran && !evidence.has(code)).map(|(code, _)| code).collect()
}

/// Adds the finding that has to wait for the probes.
pub(super) fn add_nonlinear(diagnosis: &mut Diagnosis, comparison: &Comparison) {
    diagnosis.findings.extend(nonlinear::check(comparison));
    diagnosis.findings.sort_by_key(Finding::rank);
}
