//! The four answers and the next step, which open the workbench and every report.

use super::verdict::is_drift;
use super::words::{self, figure, with_interval};
use super::{
    Bar, Element, Emphasis, Listing, Pointer, classes, drift, markers, scores, verdict, weights, worth,
};
use crate::diagnosis::verdict::Caveat;
use crate::diagnosis::{Code, Diagnosis, Finding, Separability, Severity, Stage};
use crate::message::{Message, message};
use crate::metrics::HeldOut;
use crate::probes::{BiggerModel, ProbeKind};
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::text::{auc, count, counted, list, percent};

/// The answer names the fewest columns that carry this share of the separation, up to `NAMED_COLUMNS`.
const MOST_OF_THE_WORK: f64 = 0.75;
const NAMED_COLUMNS: usize = 3;
/// The rows of the small listings of columns and of classes.
const LEADING_ROWS: usize = 5;
/// Histograms of more classes than this would crowd out the other answers.
const PICTURED_CLASSES: usize = 4;
/// The answer names this many of the checks that passed, the gravest first.
const NAMED_CHECKS: usize = 3;

pub const EXPLANATION: &str = "AUC is the chance that a row of one class outscores a row of the other, from 0.5 for a \
    coin to 1, with its 95% interval in brackets; the word before it goes by balanced accuracy, the mean share found of \
    each class. Every figure is held out, which means that each row was scored by a fit that never saw it.";

pub struct Answer {
    pub question: &'static str,
    /// The answer in a word or two; may be empty.
    pub word: &'static str,
    pub emphasis: Emphasis,
    pub detail: Message,
}

fn answer(
    question: &'static str,
    word: &'static str,
    emphasis: Emphasis,
    detail: impl Into<Message>,
) -> Element<'static> {
    Element::Answer(Answer { question, word, emphasis, detail: detail.into() })
}

pub fn all(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let answers =
        [separation(diagnosis), columns(diagnosis), trust(diagnosis, pointer), bigger_model(diagnosis)];
    answers.into_iter().flatten().collect()
}

fn separation(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Have the data changed?" } else { "Do the classes separate?" };
    let grade = verdict::grade(diagnosis);
    let Some(held_out) = &diagnosis.held_out else {
        return vec![answer(question, grade.word, grade.emphasis, verdict::separation(diagnosis))];
    };
    let scale = match diagnosis.data.test_rows {
        _ if is_drift(diagnosis) => "; 0.5 is alike",
        0 => ", held out",
        _ => ", on the test set",
    };
    let figures = format!("AUC {}{scale}", with_interval(held_out.auc, held_out.auc_interval));
    let mut elements = vec![answer(question, grade.word, grade.emphasis, figures)];
    // What a warning's remedy would gain is said once, beside that warning.
    let gaining: Vec<_> =
        doubts(diagnosis).into_iter().filter(|doubt| verdict::gains(diagnosis, doubt)).collect();
    let is_said_below = |caveat: &Caveat| gaining.iter().any(|doubt| doubt.caveat.as_ref() == Some(caveat));
    let mut caveats = verdict::caveats(diagnosis).into_iter().filter(|caveat| !is_said_below(caveat));
    elements.extend(caveats.next().map(|gravest| {
        let is_alarm = gravest.brief.is_some() && diagnosis.caveats.contains(&gravest);
        Element::Text(gravest.sentence.into(), if is_alarm { Emphasis::Warning } else { Emphasis::Plain })
    }));
    if diagnosis.data.classes.len() > PICTURED_CLASSES {
        elements.extend(hardest_classes(diagnosis, held_out));
    } else {
        let scores = diagnosis.projection.as_ref().map(|projection| &*projection.out_of_fold);
        let scores = scores.filter(|scores| !scores.is_empty());
        elements.extend(
            scores.map(|scores| scores::histograms(diagnosis, Pointer::default(), String::new(), scores)),
        );
        elements.push(Element::plain(recalls(diagnosis, held_out)));
    }
    if !is_drift(diagnosis) && !weights::are_noise(diagnosis) {
        elements.extend(worth::in_brief(diagnosis).map(Element::plain));
    }
    elements.extend(caveats.map(|caveat| Element::aside(caveat.sentence)));
    elements
}

fn hardest_classes<'a>(diagnosis: &'a Diagnosis, held_out: &'a HeldOut) -> [Element<'a>; 2] {
    let (mut worst, recall) = (classes::listed(diagnosis), &held_out.recall);
    worst.sort_by(|&a, &b| recall[a].total_cmp(&recall[b]));
    let worst = Listing::of(worst.into_iter().take(LEADING_ROWS))
        .words("", |class| classes::name(diagnosis, class))
        .figures("", |class| format!("{} found", percent(recall[class])))
        .bars("", |class| Bar::Share(recall[class]));
    let (all, found) = (counted(recall.len(), "class"), percent(held_out.balanced_accuracy));
    [
        Element::plain(format!("Over {all}, the fit finds {found} of a class on average. The hardest:")),
        worst.done(),
    ]
}

fn recalls(diagnosis: &Diagnosis, held_out: &HeldOut) -> String {
    let (classes, recall) = (&diagnosis.data.classes, &held_out.recall);
    let found =
        |class: usize| format!("{} of {}", percent(recall[class]), words::class(&classes[class].name));
    match &classes[..] {
        _ if is_drift(diagnosis) => {
            format!("A row's table can be guessed {} of the time.", percent(held_out.balanced_accuracy))
        }
        [negative, positive] => format!(
            "The fit finds {} of '{}' rows, and wrongly flags {} of '{}' rows.",
            percent(recall[1]),
            positive.name,
            percent(1.0 - recall[0]),
            negative.name
        ),
        _ => format!("The fit finds {}.", list(held_out.confusion.present().map(found), PICTURED_CLASSES)),
    }
}

fn columns(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Which columns moved?" } else { "Which columns do the work?" };
    let columns = &diagnosis.column_importance;
    let mut elements = match &columns[..] {
        _ if weights::are_noise(diagnosis) => {
            vec![answer(question, "", Emphasis::Plain, markers::despite_noise(diagnosis))]
        }
        _ if is_drift(diagnosis) => match drift::moved(diagnosis) {
            Some(moved) => vec![answer(question, "", Emphasis::Plain, moved), drift::listing(diagnosis)],
            None => vec![answer(question, "", Emphasis::Faint, "Checking…")],
        },
        [only] => {
            vec![answer(question, "", Emphasis::Plain, format!("{} is the only one in use.", only.name))]
        }
        _ => {
            let leading = Listing::of(columns.iter().take(LEADING_ROWS))
                .words("", |column| &*column.name)
                .figures("", |column| percent(column.share))
                .bars("", |column| Bar::Share(column.share / columns[0].share));
            vec![answer(question, "", Emphasis::Plain, leading_columns(diagnosis)), leading.done()]
        }
    };
    elements.extend(markers::best_vector(diagnosis).map(Element::plain));
    elements.extend(drift::not_compared(diagnosis).filter(|_| is_drift(diagnosis)).map(Element::plain));
    elements
}

fn leading_columns(diagnosis: &Diagnosis) -> String {
    let (columns, mut needed, mut carried) = (&diagnosis.column_importance, 0, 0.0);
    while carried < MOST_OF_THE_WORK && needed < columns.len() {
        carried += columns[needed].share;
        needed += 1;
    }
    let (share, names) =
        (percent(carried), list(columns[..needed].iter().map(|column| &column.name), NAMED_COLUMNS));
    match needed {
        1 => format!("{names} does {share} of the work."),
        2..=NAMED_COLUMNS => format!("{names} do {share} of the work."),
        _ => format!("{} of the {} do {share} of the work.", count(needed), count(columns.len())),
    }
}

/// The findings that bear on trust: warnings, and notes that raise an alarm in the verdict. That a curve would do
/// better is no doubt about the line, but the fourth answer.
pub fn doubts(diagnosis: &Diagnosis) -> Vec<&Finding> {
    let is_alarm = |finding: &Finding| finding.caveat.as_ref().is_some_and(|caveat| caveat.brief.is_some());
    let grave = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Warning || is_alarm(finding));
    grave.filter(|finding| finding.code != Code::Nonlinear).collect()
}

/// A way of holding rows out that gives a clearly lower figure. Only the reader knows which of the two applies.
fn stricter_test(diagnosis: &Diagnosis) -> Option<&Finding> {
    let now = diagnosis.held_out.as_ref()?.auc;
    let mut ways =
        diagnosis.findings.iter().filter(|finding| matches!(finding.code, Code::Time | Code::Groups));
    ways.find(|finding| finding.caveat.is_some() && finding.after.is_some_and(|after| after.auc < now))
}

/// What was looked for and not found, in a sentence that names at most `most` things.
fn not_found(diagnosis: &Diagnosis, most: usize) -> Option<String> {
    let subjects: Vec<_> = diagnosis.sound.iter().take(most).map(|code| code.subject()).collect();
    match &subjects[..] {
        [] => None,
        [only] => Some(format!("No {only} found.")),
        [others @ .., last] => Some(format!("No {} or {last} found.", others.join(", "))),
    }
}

/// Every check that passed, once they have all run.
pub fn found_sound(diagnosis: &Diagnosis) -> Option<String> {
    not_found(diagnosis, usize::MAX)
}

/// `AUC 0.79 → 0.87`, if the finding's remedy was measured and changes a figure.
pub fn remedy_effect(diagnosis: &Diagnosis, finding: &Finding) -> Option<String> {
    let (before, after) = (diagnosis.held_out.as_ref()?, finding.after?);
    let change = |name: &str, [from, to]: [String; 2]| (from != to).then(|| format!("{name} {from} → {to}"));
    change("AUC", [before.auc, after.auc].map(auc))
        .or_else(|| change("balanced", [before.balanced_accuracy, after.balanced_accuracy].map(percent)))
}

fn trust(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let question = "Can I trust it?";
    if diagnosis.pending.contains(&Stage::Findings) {
        return vec![answer(question, "", Emphasis::Faint, "Checking…")];
    }
    let warnings = doubts(diagnosis);
    // Beside warnings it names one check fewer, and so keeps to a line.
    let sound = not_found(diagnosis, NAMED_CHECKS - usize::from(!warnings.is_empty())).unwrap_or_default();
    let mut elements = vec![match diagnosis.verdict.separability {
        _ if !warnings.is_empty() => answer(question, "WITH CARE", Emphasis::Warning, sound),
        Separability::Unknown => answer(question, "NOT YET", Emphasis::Warning, "It needs more rows."),
        _ => match stricter_test(diagnosis) {
            Some(stricter) => {
                answer(question, "DEPENDS", Emphasis::Warning, format!("{} {sound}", stricter.brief))
            }
            None => answer(question, "YES", Emphasis::Good, sound),
        },
    }];
    if !warnings.is_empty() {
        let pointed = pointer.row.and_then(|row| warnings.get(row).copied());
        let listing = Listing::of(warnings)
            .sentences("", |finding| Emphasis::Warning.on(&*finding.brief))
            .figures("", |finding| remedy_effect(diagnosis, finding));
        elements.push(listing.with_cursor().done());
        elements.extend(
            pointed
                .filter(|own| own.message != own.brief && own.caveat.is_none())
                .map(|own| Element::aside(&*own.message)),
        );
    }
    elements.extend(diagnosis.repeats.map(|repeats| {
        let [low, high] = repeats.auc.map(figure);
        Element::plain(format!(
            "Over {} ways of splitting the rows, the AUC runs from {low} to {high}.",
            repeats.splits
        ))
    }));
    elements
}

fn bigger_model(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Is more change hidden?" } else { "Would a bigger model help?" };
    let winner = diagnosis.comparison.as_ref().and_then(|comparison| comparison.forecast.as_ref()?.winner);
    let is_simpler = matches!(winner, Some(ProbeKind::SingleColumn | ProbeKind::SelectedFisher));
    vec![match (diagnosis.verdict.bigger_model, verdict::forecast_reason(diagnosis)) {
        (Some(BiggerModel::Likely), Some(reason)) if is_simpler && !is_drift(diagnosis) => {
            answer(question, "A SIMPLER ONE WOULD", Emphasis::Accent, reason)
        }
        (Some(BiggerModel::Likely), Some(reason)) => answer(question, "LIKELY", Emphasis::Accent, reason),
        (Some(BiggerModel::Unlikely), Some(reason)) => answer(question, "UNLIKELY", Emphasis::Strong, reason),
        (Some(BiggerModel::Unclear), Some(reason)) => answer(question, "UNCLEAR", Emphasis::Strong, reason),
        _ if diagnosis.pending.contains(&Stage::Models) => answer(question, "", Emphasis::Faint, "Checking…"),
        _ => answer(question, "", Emphasis::Faint, "No other model was tried."),
    }]
}

/// A warning's remedy with its effect, as `spell` words it, or else its advice.
pub fn advice(
    diagnosis: &Diagnosis,
    warning: &Finding,
    spell: impl Fn(&Remedy) -> Option<String>,
) -> Message {
    // Whether a suspect is a leak takes the reader's own knowledge, which the advice asks for.
    let step = || {
        let (remedy, effect) = (
            warning.remedy.as_ref().filter(|_| verdict::gains(diagnosis, warning))?,
            remedy_effect(diagnosis, warning)?,
        );
        Some(format!("{} ({}): {effect}.", verdict::capitalised(&remedy.to_string()), spell(remedy)?))
    };
    step().map_or_else(|| warning.advice.clone(), Into::into)
}

/// What to do now: what `advise` says of the warning pointed at, or else the most promising way on.
pub fn next_step(
    diagnosis: &Diagnosis,
    pointer: Pointer,
    advise: impl Fn(&Finding) -> Message,
) -> Option<Element<'static>> {
    let comparison = diagnosis.comparison.as_ref();
    let winner = comparison
        .and_then(|all| all.forecast.as_ref()?.winner)
        .filter(|_| diagnosis.verdict.bigger_model == Some(BiggerModel::Likely));
    let more_rows = verdict::more_rows_help(diagnosis);
    let pointed = doubts(diagnosis).get(pointer.row.unwrap_or(0)).copied();
    let step = match (pointed, winner, diagnosis.verdict.separability) {
        (Some(warning), ..) => advise(warning),
        _ if !diagnosis.pending.is_empty() => return None,
        (_, None, Separability::None) if is_drift(diagnosis) => "Nothing: the tables look alike.".into(),
        _ if is_drift(diagnosis) => "Look at how the moved columns' values differ.".into(),
        (_, Some(winner), _) => format!("Try {} on this table.", winner.title()).into(),
        (.., Separability::Unknown) => "Collect more rows of each class.".into(),
        (.., Separability::None) => {
            message!["Derive a column from these (", Setting::Derive, "), or find others."]
        }
        _ if more_rows => "Collect more rows: the fit is still improving.".into(),
        _ if diagnosis.data.test_rows > 0 => "Save the model, or share the report.".into(),
        _ => message!["Confirm on new rows (", Setting::Test, ")."],
    };
    Some(answer("What next?", "", Emphasis::Accent, step))
}
