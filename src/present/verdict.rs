//! The verdict and the forecast in words.

use super::classes::are_many;
use super::{Emphasis, drift, words};
use crate::dataset::Role;
use crate::diagnosis::verdict::{Caveat, gain, hidden_pair, imprecise_class};
use crate::diagnosis::{Diagnosis, Finding, Separability, Severity};
use crate::features::{OffReason, is_named_like_an_identifier};
use crate::probes::BiggerModel;
use crate::table::Kind;
use crate::text::{auc, number, percent};

/// A class needs this many rows before one can be held out and two still train.
const ROWS_TO_HOLD_OUT: usize = 3;
/// Under this AUC, two classes are little better told apart than by a coin.
const INDISTINCT_AUC: f64 = 0.65;
/// A gain in AUC of this size usually changes the verdict's word.
const FAR_BETTER_AUC: f64 = 0.1;
/// Under this precision, false alarms clearly outnumber hits, and their ratio says it best.
const MOSTLY_FALSE: f64 = 0.45;

/// A few plain sentences, which name whatever would make the verdict's one word mislead.
pub fn summary(diagnosis: &Diagnosis) -> String {
    let mut sentences = vec![separation(diagnosis)];
    sentences.extend(caveats(diagnosis).into_iter().map(|caveat| caveat.sentence));
    sentences.extend(forecast(diagnosis));
    sentences.join(" ")
}

/// The gravest caveat in a few words, for a header: `leak? Today`.
pub fn caveat(diagnosis: &Diagnosis) -> Option<String> {
    caveats(diagnosis).into_iter().find_map(|caveat| caveat.brief)
}

/// The classes are two tables, so separation means that the data have changed.
pub fn is_drift(diagnosis: &Diagnosis) -> bool {
    diagnosis.spec.against.is_some()
}

pub struct Grade {
    /// The answer to "Do the classes separate?".
    pub word: &'static str,
    /// The same, to stand by itself.
    pub headline: &'static str,
    pub emphasis: Emphasis,
}

fn has_gaining_remedy(diagnosis: &Diagnosis) -> bool {
    diagnosis
        .findings
        .iter()
        .any(|finding| finding.severity == Severity::Warning && gains(diagnosis, finding))
}

pub(super) fn gains(diagnosis: &Diagnosis, finding: &Finding) -> bool {
    finding.after.zip(diagnosis.held_out.as_ref()).is_some_and(|(after, now)| after.auc > now.auc)
}

pub fn grade(diagnosis: &Diagnosis) -> Grade {
    let welcome = if caveat(diagnosis).is_none() { Emphasis::Good } else { Emphasis::Warning };
    let drift = is_drift(diagnosis);
    let (word, headline, emphasis) = match diagnosis.verdict.separability {
        Separability::Unknown => ("CANNOT TELL", "Too few rows", Emphasis::Warning),
        Separability::None if drift => ("NO", "No drift", Emphasis::Good),
        Separability::Weak if drift => ("SOMEWHAT", "Some drift", Emphasis::Warning),
        Separability::Partial if drift => ("CLEARLY", "Clear drift", Emphasis::Warning),
        Separability::Good | Separability::Clean if drift => ("STRONGLY", "Strong drift", Emphasis::Bad),
        Separability::None if has_gaining_remedy(diagnosis) => {
            ("NOT YET", "No separation yet", Emphasis::Warning)
        }
        Separability::None => ("NO", "No separation", Emphasis::Bad),
        Separability::Weak => ("WEAKLY", "Weak separation", Emphasis::Warning),
        Separability::Partial => ("PARTLY", "Partial separation", Emphasis::Warning),
        Separability::Good => ("WELL", "Good separation", welcome),
        Separability::Clean => ("CLEANLY", "Clean separation", welcome),
    };
    Grade { word, headline, emphasis }
}

pub(super) fn separation(diagnosis: &Diagnosis) -> String {
    let Some(held_out) = &diagnosis.held_out else {
        return match diagnosis.data.classes.iter().min_by_key(|class| class.count) {
            Some(rarest) if rarest.count < ROWS_TO_HOLD_OUT => {
                format!("Too few rows of class {} to hold any out, so this fit is untested.", rarest.name)
            }
            _ => "No fold holds two classes that the other folds could train on, so this fit is untested."
                .into(),
        };
    };
    let ([low, high], balanced) = (held_out.auc_interval.map(auc), percent(held_out.balanced_accuracy));
    let mut figures =
        format!("held-out AUC {} ({low}–{high}) and {balanced} balanced accuracy", auc(held_out.auc));
    if let classes @ 3.. = held_out.confusion.present().count() {
        figures += &format!(" against {} by chance", percent(1.0 / classes as f64));
    }
    match diagnosis.verdict.separability {
        Separability::None if is_drift(diagnosis) => format!("The two tables look alike: {figures}."),
        _ if is_drift(diagnosis) => {
            let headline = format!("{}: {figures}.", grade(diagnosis).headline);
            [headline].into_iter().chain(drift::moved(diagnosis)).collect::<Vec<_>>().join(" ")
        }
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

/// A remedy that changes the picture, unless the findings have put something in the verdict themselves.
fn far_better(diagnosis: &Diagnosis) -> Option<Caveat> {
    let now = diagnosis.held_out.as_ref()?.auc;
    let warnings = diagnosis.findings[..diagnosis.warnings()].iter();
    let measured = warnings.filter_map(|warning| Some((warning.remedy.as_ref()?, warning.after?.auc)));
    let (remedy, then) = measured.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let sentence = format!("But if you {remedy}, the AUC is {}.", auc(then));
    (diagnosis.caveats.is_empty() && then - now >= FAR_BETTER_AUC)
        .then(|| Caveat { brief: Some(format!("{} within reach", auc(then))), sentence })
}

/// The gravest first.
pub(super) fn caveats(diagnosis: &Diagnosis) -> Vec<Caveat> {
    let (mut caveats, classes) = (diagnosis.caveats.clone(), &diagnosis.data.classes);
    caveats.extend(far_better(diagnosis));
    if let Some(pair) = hidden_pair(diagnosis) {
        let ([a, b], own, others) =
            (pair.classes.map(|class| &classes[class].name), auc(pair.auc), auc(pair.others_auc));
        let how =
            if pair.auc < INDISTINCT_AUC { "cannot be told apart" } else { "are often taken for each other" };
        let sentence =
            format!("Classes {a} and {b} {how} (AUC {own}, against {others} for the other pairs).");
        let brief =
            if are_many(diagnosis) { "two classes alike".into() } else { format!("classes {a} ≈ {b}") };
        caveats.push(Caveat { brief: Some(brief), sentence });
    }
    if let Some((class, precision)) = imprecise_class(diagnosis).filter(|_| !is_drift(diagnosis)) {
        let (name, share) = (&classes[class].name, percent(precision));
        let ratio = number(((1.0 / precision - 1.0) * 10.0).round() / 10.0);
        let alarms = if precision < MOSTLY_FALSE {
            format!(", or {ratio} false alarms for each hit")
        } else {
            String::new()
        };
        let whose = if classes.len() > 2 { format!(" for {}", words::class(name)) } else { String::new() };
        let sentence = format!("Class {name} is rare, so its precision is only {share}{alarms}.");
        caveats.push(Caveat { brief: Some(format!("{share} precision{whose}")), sentence });
    }
    caveats
}

/// Would a bigger model help? `None` until every probe is in.
pub fn forecast(diagnosis: &Diagnosis) -> Option<String> {
    let lead = match diagnosis.verdict.bigger_model? {
        BiggerModel::Likely if is_drift(diagnosis) => "More has changed than the columns' means.",
        _ if is_drift(diagnosis) => "No other change is evident.",
        BiggerModel::Likely => "Another model would likely help.",
        BiggerModel::Unlikely => "A bigger model is unlikely to help.",
        BiggerModel::Unclear => "Whether a bigger model would help is unclear.",
    };
    Some(format!("{lead} {}", forecast_reason(diagnosis)?))
}

pub(super) fn forecast_reason(diagnosis: &Diagnosis) -> Option<String> {
    let comparison = diagnosis.comparison.as_ref()?;
    let forecast = comparison.forecast.as_ref()?;
    let gain = forecast.winner.and_then(|kind| Some((gain(comparison, kind, forecast.measure)?, kind)));
    let mendable = diagnosis.findings[..diagnosis.warnings()].iter().any(|warning| warning.remedy.is_some());
    Some(match (forecast.answer, gain) {
        (BiggerModel::Likely, Some((gain, kind))) => format!("{}: {}.", capitalised(&gain), kind.meaning()),
        (_, Some((gain, _))) => format!("{}, a gain that is small or may be chance.", capitalised(&gain)),
        (BiggerModel::Unlikely, _)
            if mendable
                || lacks_a_column(diagnosis)
                || more_rows_help(diagnosis)
                || is_drift(diagnosis)
                || diagnosis.verdict.separability >= Separability::Good =>
        {
            "No model tried does clearly better.".into()
        }
        (BiggerModel::Unlikely, _) => "Doing better needs better columns.".into(),
        _ => "These rows cannot tell the models apart.".into(),
    })
}

pub(super) fn more_rows_help(diagnosis: &Diagnosis) -> bool {
    let curve = diagnosis.comparison.as_ref().and_then(|comparison| comparison.learning_curve.as_ref());
    curve.is_some_and(|curve| curve.more_rows_help)
}

/// A column that might have helped was not used, so the table's own features have not had their say.
fn lacks_a_column(diagnosis: &Diagnosis) -> bool {
    let columns = diagnosis.data.columns.iter().zip(&diagnosis.fitted.table().columns);
    columns.filter(|(state, _)| state.role == Role::Off).any(|(state, column)| match state.starts_off {
        None | Some(OffReason::AmbiguousDate) => true,
        // Text that never repeats, such as a DNA sequence, may hold much that no encoding reads.
        Some(OffReason::Identifier) => {
            column.kind == Kind::Text && !is_named_like_an_identifier(&column.name)
        }
        Some(OffReason::Constant | OffReason::NearlyEmpty | OffReason::Empty) => false,
    })
}

pub(super) fn capitalised(phrase: &str) -> String {
    let mut letters = phrase.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
