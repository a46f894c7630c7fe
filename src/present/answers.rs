//! The four answers and the next step, which open the workbench and every report.

use super::verdict::is_drift;
use super::words::with_interval;
use super::{Bar, Element, Emphasis, Listing, Pointer, classes, scores, verdict, weights};
use crate::diagnosis::{Code, Diagnosis, Finding, Separability, Severity, Stage};
use crate::message::{Message, message};
use crate::probes::BiggerModel;
use crate::setting::Setting;
use crate::text::{counted, list, percent};

/// The answer names the fewest columns that carry this share of the separation, up to `NAMED_COLUMNS`.
const MOST_OF_THE_WORK: f64 = 0.75;
const NAMED_COLUMNS: usize = 3;
/// The rows of the small listings of columns and of classes.
const LEADING_ROWS: usize = 5;
/// Histograms of more classes than this would crowd out the other answers.
const PICTURED_CLASSES: usize = 4;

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

pub fn all(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    [separation, columns, trust, bigger_model].into_iter().flat_map(|build| build(diagnosis)).collect()
}

fn separation(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Have the data changed?" } else { "Do the classes separate?" };
    let grade = verdict::grade(diagnosis);
    let Some(held_out) = &diagnosis.held_out else {
        return vec![answer(question, grade.word, grade.emphasis, verdict::separation(diagnosis))];
    };
    let scale = if is_drift(diagnosis) { "; 0.5 is alike" } else { ", held out" };
    let auc = format!("AUC {}{scale}", with_interval(held_out.auc, held_out.auc_interval));
    let mut elements = vec![answer(question, grade.word, grade.emphasis, auc)];
    let lead = if diagnosis.caveats.iter().all(|caveat| caveat.brief.is_none()) {
        Emphasis::Plain
    } else {
        Emphasis::Warning
    };
    let caveats = verdict::caveats(diagnosis).into_iter().enumerate();
    elements.extend(caveats.map(|(at, caveat)| {
        Element::Text(caveat.sentence.into(), if at == 0 { lead } else { Emphasis::Faint })
    }));
    let (classes, recall) = (&diagnosis.data.classes, &held_out.recall);
    if classes.len() > PICTURED_CLASSES {
        let mut worst = classes::listed(diagnosis);
        worst.sort_by(|&a, &b| recall[a].total_cmp(&recall[b]));
        let worst = Listing::of(worst.into_iter().take(LEADING_ROWS))
            .words("", |class| classes::name(diagnosis, class))
            .figures("", |class| format!("{} found", percent(recall[class])))
            .bars("", |class| Bar::Share(recall[class]));
        let (all, found) = (counted(classes.len(), "class"), percent(held_out.balanced_accuracy));
        elements.extend([
            Element::plain(format!("Over {all} it finds {found} of a class on average. The hardest:")),
            worst.done(),
        ]);
        return elements;
    }
    if let Some(projection) =
        diagnosis.projection.as_ref().filter(|projection| !projection.out_of_fold.is_empty())
    {
        elements.push(scores::histograms(
            diagnosis,
            Pointer::default(),
            String::new(),
            &projection.out_of_fold,
        ));
    }
    let found = |class: usize| format!("{} of {}", percent(recall[class]), classes[class].name);
    elements.push(Element::plain(match &classes[..] {
        _ if is_drift(diagnosis) => {
            format!("A row's table can be guessed {} of the time.", percent(held_out.balanced_accuracy))
        }
        [negative, _] => format!(
            "It finds {}, and wrongly flags {} of {}.",
            found(1),
            percent(1.0 - recall[0]),
            negative.name
        ),
        _ => format!("It finds {}.", list(held_out.confusion.present().map(found), PICTURED_CLASSES)),
    }));
    elements
}

fn columns(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Which columns moved?" } else { "Which columns do the work?" };
    let (columns, mut elements) = (&diagnosis.column_importance, Vec::new());
    if is_drift(diagnosis) && !diagnosis.data.excluded.is_empty() {
        let left_out = diagnosis.data.excluded.iter().map(|off| format!("{} ({})", off.column, off.reason));
        elements.push(Element::plain(format!("Not compared: {}.", list(left_out, LEADING_ROWS))));
    }
    if weights::are_noise(diagnosis) {
        elements.insert(0, answer(question, "", Emphasis::Plain, "None that can be told from noise."));
        return elements;
    }
    let (mut names, mut carried) = (Vec::new(), 0.0);
    for column in columns.iter().take(NAMED_COLUMNS) {
        if carried < MOST_OF_THE_WORK {
            names.push(&column.name);
            carried += column.weight.powi(2);
        }
    }
    let verb = if names.len() == 1 { "carries" } else { "carry" };
    let whole = if is_drift(diagnosis) { "change" } else { "separation" };
    let sentence = format!("{} {verb} {} of the {whole}.", list(names, NAMED_COLUMNS), percent(carried));
    let leading = Listing::of(columns.iter().take(LEADING_ROWS))
        .words("", |column| &*column.name)
        .figures("", |column| percent(column.weight.powi(2)))
        .bars("", |column| Bar::Share(column.weight.powi(2) / columns[0].weight.powi(2)));
    elements.splice(..0, [answer(question, "", Emphasis::Plain, sentence), leading.done()]);
    elements
}

/// The warnings that bear on trust. That a curve would do better is no doubt about the line, but the fourth answer.
pub fn doubts(diagnosis: &Diagnosis) -> Vec<&Finding> {
    let warnings = diagnosis.findings.iter().filter(|finding| finding.severity == Severity::Warning);
    warnings.filter(|warning| warning.code != Code::Nonlinear).collect()
}

fn trust(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = "Can I trust it?";
    if diagnosis.pending.contains(&Stage::Findings) {
        return vec![answer(question, "", Emphasis::Faint, "Checking…")];
    }
    let warnings = doubts(diagnosis);
    let checks = [(Code::Leak, "leak"), (Code::Duplicates, "copies"), (Code::Overfit, "overfitting")];
    let absent =
        checks.iter().filter(|(code, _)| diagnosis.findings.iter().all(|finding| finding.code != *code));
    let mut sound = list(absent.map(|(_, name)| name), checks.len()).replace(" and ", " or ");
    if !sound.is_empty() {
        sound = format!("No {sound} found.");
    }
    if warnings.is_empty() {
        return vec![match diagnosis.verdict.separability {
            Separability::Unknown => answer(question, "NOT YET", Emphasis::Warning, "It needs more rows."),
            _ => answer(question, "YES", Emphasis::Good, sound),
        }];
    }
    let listing = Listing::of(warnings).sentences("", |finding| Emphasis::Warning.on(&*finding.message));
    vec![answer(question, "WITH CARE", Emphasis::Warning, sound), listing.with_cursor().done()]
}

fn bigger_model(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let question = if is_drift(diagnosis) { "Is more change hidden?" } else { "Would a bigger model help?" };
    vec![match (diagnosis.verdict.bigger_model, verdict::forecast_reason(diagnosis)) {
        (Some(BiggerModel::Likely), Some(reason)) => answer(question, "LIKELY", Emphasis::Accent, reason),
        (Some(BiggerModel::Unlikely), Some(reason)) => answer(question, "UNLIKELY", Emphasis::Strong, reason),
        (Some(BiggerModel::Unclear), Some(reason)) => answer(question, "UNCLEAR", Emphasis::Strong, reason),
        _ if diagnosis.pending.contains(&Stage::Models) => answer(question, "", Emphasis::Faint, "Checking…"),
        _ => answer(question, "", Emphasis::Faint, "No other model was tried."),
    }]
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
    let more_rows =
        comparison.and_then(|all| all.learning_curve.as_ref()).is_some_and(|curve| curve.more_rows_help);
    let pointed = doubts(diagnosis).get(pointer.row.unwrap_or(0)).copied();
    let step = match (pointed, winner, diagnosis.verdict.separability) {
        (Some(warning), ..) => advise(warning),
        _ if !diagnosis.pending.is_empty() => return None,
        (_, None, Separability::None) if is_drift(diagnosis) => "Nothing: the tables look alike.".into(),
        _ if is_drift(diagnosis) => "Compare the leading columns' values.".into(),
        (_, Some(winner), _) => format!("Try {} on this table.", winner.title()).into(),
        (.., Separability::Unknown) => "Collect more rows of each class.".into(),
        (.., Separability::None) => "Look for other columns to measure.".into(),
        _ if more_rows => "Collect more rows: the learning curve still climbs.".into(),
        _ => message!["Confirm on new rows (", Setting::Test, ")."],
    };
    Some(answer("What next?", "", Emphasis::Accent, step))
}
