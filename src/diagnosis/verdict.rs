//! The verdict: one word for the separation, and the figures that would make that word mislead.

pub(crate) use super::findings::Caveat;
use super::result::{Diagnosis, Separability};
use crate::metrics::{HeldOut, pairs};
use crate::probes::{Comparison, GainMeasure, ProbeKind};
use crate::text::percent;

/// An interval that holds both chance and this AUC says nothing either way.
const TELLING_AUC: f64 = 0.8;
/// The skill at which each word starts. With two classes these are balanced accuracies of 70%, 90% and 99%.
const PARTIAL_SKILL: f64 = 0.4;
const GOOD_SKILL: f64 = 0.8;
const CLEAN_SKILL: f64 = 0.98;

/// A pair is hidden by the average when its AUC is poor, well under that of the other pairs, and it puts several
/// times as many rows in the wrong order as they do.
const POOR_PAIR_AUC: f64 = 0.85;
const PAIR_SHORTFALL: f64 = 0.12;
const PAIR_ERROR_RATIO: f64 = 2.5;

/// A class is rare when the largest has over this many times its rows.
const RARE_RATIO: usize = 4;
/// Precision under these is worth a word. Among many classes less is expected of it.
const LOW_PRECISION_OF_TWO: f64 = 0.7;
const LOW_PRECISION_OF_MANY: f64 = 0.4;

pub(crate) struct HiddenPair {
    pub classes: [usize; 2],
    pub auc: f64,
    /// The mean over all other pairs.
    pub others_auc: f64,
}

/// It goes by skill and not by AUC, which flatters many classes.
pub(super) fn separability(held_out: Option<&HeldOut>) -> Separability {
    let Some(held_out) = held_out else { return Separability::Unknown };
    match (held_out.auc_interval, held_out.confusion.skill()) {
        ([..=0.5, high], _) if high >= TELLING_AUC => Separability::Unknown,
        ([..=0.5, _], _) => Separability::None,
        (_, ..PARTIAL_SKILL) => Separability::Weak,
        (_, ..GOOD_SKILL) => Separability::Partial,
        (_, ..CLEAN_SKILL) => Separability::Good,
        _ => Separability::Clean,
    }
}

/// The held-out figures, if they are better than chance.
fn beyond_chance(diagnosis: &Diagnosis) -> Option<&HeldOut> {
    diagnosis.held_out.as_ref().filter(|_| diagnosis.verdict.separability >= Separability::Weak)
}

/// A pair of classes that the average over pairs hides.
pub(crate) fn hidden_pair(diagnosis: &Diagnosis) -> Option<HiddenPair> {
    let mean = beyond_chance(diagnosis)?.auc;
    let aucs = pairs(diagnosis.data.classes.len()).zip(diagnosis.fitted.scores.pair_aucs.each());
    let aucs: Vec<_> = aucs.filter_map(|(pair, auc)| Some((pair, auc?))).collect();
    let &((a, b), auc) = aucs.iter().min_by(|(_, a), (_, b)| a.total_cmp(b)).filter(|_| aucs.len() > 1)?;
    let others_auc = (mean * aucs.len() as f64 - auc) / (aucs.len() - 1) as f64;
    let stands_out = others_auc - auc > PAIR_SHORTFALL && 1.0 - auc > PAIR_ERROR_RATIO * (1.0 - others_auc);
    (auc < POOR_PAIR_AUC && stands_out).then_some(HiddenPair { classes: [a, b], auc, others_auc })
}

/// A rare class with its low precision: a fine AUC can go with mostly false alarms.
pub(crate) fn imprecise_class(diagnosis: &Diagnosis) -> Option<(usize, f64)> {
    let (precision, classes) = (&beyond_chance(diagnosis)?.precision, &diagnosis.data.classes);
    let largest = classes.iter().map(|class| class.count).max()?;
    let rare = (0..classes.len())
        .filter(|&class| RARE_RATIO * classes[class].count < largest && precision[class] > 0.0);
    let class = rare.min_by(|&a, &b| precision[a].total_cmp(&precision[b]))?;
    let limit = if classes.len() == 2 { LOW_PRECISION_OF_TWO } else { LOW_PRECISION_OF_MANY };
    (precision[class] < limit).then_some((class, precision[class]))
}

/// `kernel Fisher reaches 94% balanced accuracy against Fisher's 84%`.
pub(crate) fn gain(comparison: &Comparison, kind: ProbeKind, measure: GainMeasure) -> Option<String> {
    let (own, fisher) = (comparison.figures(kind)?, comparison.figures(ProbeKind::Fisher)?);
    let (title, article) = (kind.title(), if kind == ProbeKind::SingleColumn { "the " } else { "" });
    Some(match (measure, own.average_precision, fisher.average_precision) {
        (GainMeasure::Auc, ..) => {
            format!("{article}{title} reaches an AUC of {:.3} against Fisher's {:.3}", own.auc, fisher.auc)
        }
        (GainMeasure::AveragePrecision, Some(own), Some(fisher)) => {
            format!("{article}{title} reaches an average precision of {own:.2} against Fisher's {fisher:.2}")
        }
        _ => format!(
            "{article}{title} reaches {} balanced accuracy against Fisher's {}",
            percent(own.balanced_accuracy),
            percent(fisher.balanced_accuracy)
        ),
    })
}
