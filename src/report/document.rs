//! What a report holds, and in which order: the answers, the findings, then the evidence, topic by topic.

use super::Origin;
use crate::Result;
use crate::diagnosis::{ColumnImportance, ColumnView, Diagnosis};
use crate::message::message;
use crate::options::remedy_flags;
use crate::present::{
    self, Element, Fact, Pointer, Topic, answers, classes, conditioning, markers, models, one_column,
    overview, rows, scores, selection, sweep, verdict, weights, words, worth,
};
use crate::setting::Setting;
use crate::text::{count, counted, list};

/// A report shows the values of this many of the leading columns.
const VIEWED_COLUMNS: usize = 3;

pub struct ReportDocument<'a> {
    pub title: &'a str,
    pub subtitle: String,
    /// The four answers and the next step.
    pub answers: Vec<Element<'a>>,
    /// How to read them.
    pub explanation: &'static str,
    pub summary: String,
    pub sections: Vec<Chapter<'a>>,
}

pub struct Chapter<'a> {
    pub title: &'static str,
    /// It is for whoever checks the work, so a format may fold it away.
    pub is_appendix: bool,
    pub elements: Vec<Element<'a>>,
}

/// For each of the leading columns that is a number, its values by class.
pub fn column_views(diagnosis: &Diagnosis) -> Result<Vec<Option<ColumnView>>> {
    let view = |whole: &ColumnImportance| {
        one_column::needs_view(diagnosis, whole)
            .then(|| diagnosis.fitted.column_view(whole.column))
            .transpose()
    };
    diagnosis.column_importance.iter().take(VIEWED_COLUMNS).map(view).collect()
}

pub fn compose<'a>(
    diagnosis: &'a Diagnosis,
    views: &'a [Option<ColumnView>],
    origin: &Origin,
) -> ReportDocument<'a> {
    let topics = |topics: &[&Topic]| -> Vec<Element<'a>> {
        topics.iter().flat_map(|topic| framed(topic, (topic.build)(diagnosis, Pointer::default()))).collect()
    };
    let scores = if diagnosis.held_out.is_some() { &scores::HELD_OUT } else { &scores::TRAINING };
    // Two tables are compared, not predicted, so nothing is to be gained, cut or applied.
    let predicting = |shown: &[&Topic]| if verdict::is_drift(diagnosis) { Vec::new() } else { topics(shown) };
    let mut separation = predicting(&[&worth::WORTH]);
    separation.extend(topics(&[&overview::FIGURES, &classes::EACH_CLASS, &classes::PAIRS]));
    let mut pictures = topics(&[scores, &classes::CONFUSION]);
    if diagnosis.data.features.len() > 1 {
        pictures.extend(topics(&[&classes::DISCRIMINANTS, &classes::COMPONENTS]));
    }
    let leading = diagnosis.column_importance.iter().zip(views);
    let insides = leading
        .flat_map(|(whole, view)| one_column::inside(diagnosis, whole, view.as_ref(), Pointer::default()));
    let mut columns = topics(&[&weights::SHARES, &markers::VECTORS]);
    columns.extend(framed(&one_column::INSIDE, insides.collect()));
    columns.extend(topics(&[&markers::MARKERS, &selection::CURVE]));
    let mut failures = topics(&[&rows::SEGMENTS, &rows::LABELS, &rows::OUTLIERS]);
    if diagnosis.rows.is_some() && !failures.is_empty() {
        let how = message!["To leave rows out, give their row numbers to ", Setting::SetAside, "."];
        failures.push(Element::aside(how));
    }
    let matrix = [
        &conditioning::SPECTRUM,
        &conditioning::RELATIONS,
        &conditioning::INFLATION,
        &sweep::TABLE,
        &weights::PATH,
    ];
    let sections = [
        ("Findings", findings(diagnosis)),
        ("The separation", separation),
        ("The columns", columns),
        ("Other models", topics(&[&models::PROBES, &models::LEARNING])),
    ];
    let appendices = [
        ("Where does it fail?", failures),
        ("How do the classes lie?", pictures),
        ("Where to cut?", predicting(&[&scores::CURVES, &sweep::MAP])),
        ("The rule", predicting(&[&overview::RULE])),
        ("Is the matrix sound?", topics(&matrix)),
        ("How this was made", provenance(diagnosis, origin)),
    ];
    let mut answers = answers::all(diagnosis, Pointer::default());
    answers.extend(answers::next_step(diagnosis, Pointer::default(), |warning| {
        answers::advice(diagnosis, warning, remedy_flags)
    }));
    let sections = sections.map(|(title, elements)| Chapter { title, elements, is_appendix: false });
    let appendices = appendices.map(|(title, elements)| Chapter { title, elements, is_appendix: true });
    ReportDocument {
        title: &diagnosis.data.table,
        subtitle: subtitle(diagnosis),
        answers,
        explanation: answers::EXPLANATION,
        summary: present::summary(diagnosis),
        sections: sections
            .into_iter()
            .chain(appendices)
            .filter(|chapter| !chapter.elements.is_empty())
            .collect(),
    }
}

/// A topic's elements between its heading and its explanation. A listing that is cut short says so.
fn framed<'a>(topic: &Topic, elements: Vec<Element<'a>>) -> Vec<Element<'a>> {
    if elements.is_empty() {
        return elements;
    }
    let mut framed =
        Vec::from_iter((!topic.heading.is_empty()).then(|| Element::Heading(topic.heading.into())));
    for element in elements {
        let cut_short = match &element {
            Element::Listing(listing) if listing.len > listing.reported => Some(Element::aside(format!(
                "These are the first {} of {}.",
                listing.reported,
                count(listing.len)
            ))),
            _ => None,
        };
        framed.extend([element].into_iter().chain(cut_short));
    }
    framed.push(Element::aside(topic.explanation));
    framed
}

fn subtitle(diagnosis: &Diagnosis) -> String {
    let data = &diagnosis.data;
    let guessed = if data.label_guessed {
        message![" (guessed; ", Setting::Label, " names another)"]
    } else {
        "".into()
    };
    let task = if verdict::is_drift(diagnosis) {
        format!("comparing {}", words::classes(data))
    } else {
        format!("label {}{guessed}: {}", data.label, words::task(data))
    };
    let sizes = [counted(data.rows_used, "row"), counted(diagnosis.column_importance.len(), "column")];
    let combined = words::combining(diagnosis.fitted.table());
    sizes.into_iter().chain([task]).chain(combined).collect::<Vec<_>>().join(" · ")
}

fn findings(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let mut elements: Vec<_> = diagnosis.findings.iter().map(Element::Finding).collect();
    if !diagnosis.pending.is_empty() {
        let unfinished = "This report was written before every check had finished. The command at its end gives the whole.";
        elements.insert(0, Element::plain(unfinished));
    } else {
        elements.extend(answers::found_sound(diagnosis).map(Element::plain));
    }
    elements
}

fn provenance(diagnosis: &Diagnosis, origin: &Origin) -> Vec<Element<'static>> {
    let data = &diagnosis.data;
    let reading =
        diagnosis.fitted.table().reading.facts.iter().map(|(name, value)| format!("{name}: {value}"));
    let mut rows = format!("{} read, {} used", count(data.rows_read), count(data.rows_used));
    for (number, what) in [(data.test_rows, "of those in the test set"), (data.rows_set_aside, "set aside")] {
        if number > 0 {
            rows += &format!(", {} {what}", count(number));
        }
    }
    let mut facts = vec![
        Fact::new("input", list(&origin.inputs, 5)),
        Fact::new("read as", reading.collect::<Vec<_>>().join("; ")),
        Fact::new("rows", rows),
    ];
    let mut excluded: Vec<_> = data.excluded.iter().collect();
    excluded.sort_by_key(|column| &column.reason);
    for group in excluded.chunk_by(|a, b| a.reason == b.reason) {
        let columns = list(group.iter().map(|column| &column.column), 8);
        facts.push(Fact::new("left out", format!("{columns} ({})", group[0].reason)));
    }
    if let Some(rows) = data.sample_rows.map(count) {
        let how = format!(
            "every row is fitted; single columns, scatters and outliers use a seeded sample of {rows}"
        );
        facts.push(Fact::new("sample", how));
    }
    facts.push(Fact::new("version", format!("sepscope {}", origin.sepscope)));
    vec![Element::Facts(facts), Element::Code(origin.command.clone())]
}
