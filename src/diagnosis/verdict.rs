//! The verdict: one word for the separation, and sentences that say whatever would make that word mislead.

use super::findings::Caveat;
use super::result::{Diagnosis, Separability, Verdict};
use crate::metrics::{HeldOut, pairs};
use crate::probes::{BiggerModel, Comparison, Outcome, ProbeFigures, ProbeKind};
use crate::text::{number, percent};

/// Skill and not AUC, which flatters many classes.
fn separability(held_out: Option<&HeldOut>) -> Separability {
    let Some(held_out) = held_out else { return Separability::Unknown };
    match (held_out.auc_interval, held_out.confusion.skill()) {
        ([..=0.5, high], _) if high >= 0.8 => Separability::Unknown,
        ([..=0.5, _], _) => Separability::None,
        (_, ..0.4) => Separability::Weak,
        (_, ..0.8) => Separability::Partial,
        (_, ..0.98) => Separability::Good,
        _ => Separability::Clean,
    }
}

pub(super) fn unworded(held_out: Option<&HeldOut>) -> Verdict {
    Verdict { separability: separability(held_out), bigger_model: None, summary: String::new(), caveat: None }
}

/// Words the verdict from all that is known so far.
pub(super) fn word(diagnosis: &mut Diagnosis) {
    let found = diagnosis.caveats.iter().cloned();
    let caveats: Vec<Caveat> = found.chain(worst_pair(diagnosis)).chain(false_alarms(diagnosis)).collect();
    let mut sentences = vec![headline(diagnosis)];
    sentences.extend(caveats.iter().map(|caveat| caveat.sentence.clone()));
    sentences.extend(
        diagnosis
            .comparison
            .as_ref()
            .and_then(|comparison| forecast(comparison, diagnosis.verdict.separability)),
    );
    let forecast = diagnosis.comparison.as_ref().and_then(|comparison| comparison.forecast.as_ref());
    diagnosis.verdict.bigger_model = forecast.map(|forecast| forecast.answer);
    diagnosis.verdict.summary = sentences.join(" ");
    diagnosis.verdict.caveat = caveats.into_iter().next().map(|caveat| caveat.brief);
}

/// An AUC, which reads 1.00 only when it is exactly that.
pub(super) fn area(auc: f64) -> String {
    if (0.995..1.0).contains(&auc) { format!("{:.3}", auc.min(0.999)) } else { format!("{auc:.2}") }
}

fn headline(diagnosis: &Diagnosis) -> String {
    let Some(held_out) = &diagnosis.held_out else {
        return match diagnosis
            .data
            .classes
            .iter()
            .min_by_key(|class| class.count)
            .filter(|class| class.count < 3)
        {
            Some(rarest) => {
                format!("Too few rows of class {} to hold any out, so this fit is untested.", rarest.name)
            }
            None => "No fold holds two classes that the other folds could train on, so this fit is untested."
                .into(),
        };
    };
    let ([low, high], classes) = (held_out.auc_interval, held_out.confusion.present().count());
    let chance = if classes > 2 {
        format!(" against {} by chance", percent(1.0 / classes as f64))
    } else {
        String::new()
    };
    let figures = format!(
        "held-out AUC {} ({}–{}) and {} balanced accuracy{chance}",
        area(held_out.auc),
        area(low),
        area(high),
        percent(held_out.balanced_accuracy)
    );
    match diagnosis.verdict.separability {
        Separability::Unknown => format!("Too few rows to tell whether the classes separate: {figures}."),
        Separability::None => {
            format!("No line separates the classes beyond chance: {figures}. The weights are noise.")
        }
        Separability::Weak => format!("The classes separate only weakly: {figures}."),
        Separability::Partial => format!("The classes separate in part: {figures}."),
        Separability::Good => format!("The classes separate well: {figures}."),
        Separability::Clean => format!("The classes separate cleanly: {figures}."),
    }
}

/// A pair that the average over classes hides.
fn worst_pair(diagnosis: &Diagnosis) -> Option<Caveat> {
    let held_out =
        diagnosis.held_out.as_ref().filter(|_| diagnosis.verdict.separability >= Separability::Weak)?;
    let areas = pairs(diagnosis.data.classes.len()).zip(diagnosis.fitted.scores.pair_aucs.each());
    let areas: Vec<_> = areas.filter_map(|(pair, auc)| Some((pair, auc?))).collect();
    let &((a, b), auc) = areas.iter().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| areas.len() > 1)?;
    let others = (held_out.auc * areas.len() as f64 - auc) / (areas.len() - 1) as f64;
    let [a, b] = [a, b].map(|class| &diagnosis.data.classes[class].name);
    let how = if auc < 0.65 { "cannot be told apart" } else { "are often taken for each other" };
    (auc < 0.85 && others - auc > 0.12 && 1.0 - auc > 2.5 * (1.0 - others)).then(|| Caveat {
        brief: format!("classes {a} ≈ {b}"),
        sentence: format!(
            "Classes {a} and {b} {how} (AUC {}, against {} for the other pairs).",
            area(auc),
            area(others)
        ),
    })
}

/// With a rare class, a fine AUC can go with mostly wrong alarms.
fn false_alarms(diagnosis: &Diagnosis) -> Option<Caveat> {
    let held_out =
        diagnosis.held_out.as_ref().filter(|_| diagnosis.verdict.separability >= Separability::Weak)?;
    let classes = &diagnosis.data.classes;
    let largest = classes.iter().map(|class| class.count).max()?;
    let rare = (0..classes.len())
        .filter(|&class| 4 * classes[class].count < largest && held_out.precision[class] > 0.0);
    let class = rare.min_by(|&a, &b| held_out.precision[a].total_cmp(&held_out.precision[b]))?;
    let (rare, limit) = (&classes[class], if classes.len() == 2 { 0.7 } else { 0.4 });
    let precision = held_out.precision[class];
    let alarms = match number(((1.0 / precision - 1.0) * 10.0).round() / 10.0) {
        ratio if precision < 0.45 => format!(", or {ratio} false alarms for each hit"),
        _ => String::new(),
    };
    (precision < limit).then(|| Caveat {
        brief: format!("{} precision", percent(precision)),
        sentence: format!(
            "Class {} is rare, so its precision is only {}{alarms}.",
            rare.name,
            percent(precision)
        ),
    })
}

pub(super) fn figures_of(comparison: &Comparison, kind: ProbeKind) -> Option<&ProbeFigures> {
    comparison.probes.iter().find_map(|probe| match &probe.outcome {
        Outcome::Done(figures) if probe.kind == kind => Some(&**figures),
        _ => None,
    })
}

/// `kernel Fisher reaches 94% balanced accuracy against Fisher's 84%`.
pub(super) fn gain(comparison: &Comparison, kind: ProbeKind, by_precision: bool) -> Option<String> {
    let (own, fisher) = (figures_of(comparison, kind)?, figures_of(comparison, ProbeKind::Fisher)?);
    let (title, article) = (kind.title(), if kind == ProbeKind::SingleColumn { "the " } else { "" });
    Some(match (by_precision, own.average_precision, fisher.average_precision) {
        (true, Some(own), Some(fisher)) => {
            format!("{article}{title} reaches an average precision of {own:.2} against Fisher's {fisher:.2}")
        }
        _ => format!(
            "{article}{title} reaches {} balanced accuracy against Fisher's {}",
            percent(own.balanced_accuracy),
            percent(fisher.balanced_accuracy)
        ),
    })
}

fn forecast(comparison: &Comparison, separability: Separability) -> Option<String> {
    let forecast = comparison.forecast.as_ref()?;
    let gain = forecast.winner.and_then(|kind| Some((gain(comparison, kind, forecast.by_precision)?, kind)));
    Some(match (forecast.answer, gain) {
        (BiggerModel::Likely, Some((gain, kind))) => {
            format!("Another model would likely help: {gain} ({}).", kind.meaning())
        }
        (BiggerModel::Unlikely, _) if separability >= Separability::Good => {
            "A bigger model is unlikely to do better.".into()
        }
        (BiggerModel::Unlikely, _) => {
            "A bigger model is unlikely to help: better features are needed.".into()
        }
        (_, Some((gain, _))) => {
            format!("Whether a bigger model would help is unclear: {gain}, which may be chance.")
        }
        (_, None) => "Whether a bigger model would help is unclear.".into(),
    })
}
