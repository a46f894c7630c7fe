//! Where the classes lie, and which are taken for which.

use std::cmp::Reverse;

use super::words::figure;
use super::{
    Bar, Chart, Element, Emphasis, Listing, ListingCell, NOTHING_HELD_OUT, Plot, Pointer, ShownClass, Topic,
    span,
};
use crate::diagnosis::{Diagnosis, ScatterPoints, Stage};
use crate::metrics::{Confusion, Distribution};
use crate::text::{count, list, percent};

/// Plots and matrices with a part for each class stop being readable past this many.
const READABLE_CLASSES: usize = 10;
/// Of more classes, they show this many: one for each colour of a terminal.
const FEATURED_CLASSES: usize = 6;
/// Two discriminants still part this many classes well.
const RIVALLING_CLASSES: usize = 4;
/// The heads of a matrix's columns are names while these take at most this many characters, and else numbers.
const NAMES_ACROSS: usize = 40;
const REPORTED_PAIRS: usize = 6;
const REPORTED_CLASSES: usize = 12;

pub const DISCRIMINANTS: Topic = Topic {
    title: "Scatter",
    heading: "Where the classes lie",
    explanation: "Each mark is a row, placed on the two directions that best part the classes, and a large one is a \
        class's centre. Two classes need only the one across, and more may still part on a direction not shown.",
    stage: Some(Stage::Classes),
    when_empty: NOTHING_HELD_OUT,
    build: |diagnosis, pointer| {
        let view = diagnosis.classes.iter();
        view.flat_map(|view| scatter(diagnosis, pointer, "Fisher's view", &view.discriminants)).collect()
    },
};

pub const COMPONENTS: Topic = Topic {
    title: "PCA",
    heading: "",
    explanation: "Principal components are the two directions in which the table varies most, found without the \
        label. Whatever parts on Fisher's directions and not on these, an unsupervised look would miss.",
    build: |diagnosis, pointer| {
        let view = diagnosis.classes.iter();
        view.flat_map(|view| scatter(diagnosis, pointer, "The view without labels", &view.components))
            .collect()
    },
    ..DISCRIMINANTS
};

pub const PAIRS: Topic = Topic {
    title: "Pairs",
    heading: "Pairs of classes, hardest first",
    explanation: "Each pair of classes has its own held-out AUC, and \"mixed up\" is the share of its rows that \
        are taken for the other class. A good average can hide a pair that is no better than a coin.",
    build: |diagnosis, _| pairs(diagnosis),
    ..DISCRIMINANTS
};

pub const EACH_CLASS: Topic = Topic {
    title: "Each class",
    heading: "Each class against the rest",
    explanation: "Recall is the share of a class's rows that are found. Precision is the share of the calls for \
        that class that are right.",
    build: |diagnosis, _| each_class(diagnosis),
    ..DISCRIMINANTS
};

pub const CONFUSION: Topic = Topic {
    title: "Confusion",
    heading: "What each class was called",
    explanation: "A line holds the rows of one true class, split by what they were called. Everything off the \
        diagonal is a mistake.",
    build: confusion_matrix,
    ..DISCRIMINANTS
};

pub fn are_many(diagnosis: &Diagnosis) -> bool {
    diagnosis.data.classes.len() > READABLE_CLASSES
}

/// The classes that a plot shows: all of a few, and of many those of the hardest pairs from the one pointed at.
pub fn featured(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<ShownClass> {
    let (classes, mut chosen) = (&diagnosis.data.classes, Vec::new());
    let pairs = diagnosis.classes.iter().filter(|_| are_many(diagnosis)).flat_map(|view| &view.pairs);
    let hardest = pairs.skip(pointer.row.unwrap_or(0)).flat_map(|pair| pair.classes);
    let most = if are_many(diagnosis) { FEATURED_CLASSES } else { classes.len() };
    for class in
        pointer.class.filter(|_| are_many(diagnosis)).into_iter().chain(hardest).chain(0..classes.len())
    {
        if chosen.len() < most && !chosen.contains(&class) {
            chosen.push(class);
        }
    }
    chosen.into_iter().map(|index| ShownClass { index, name: classes[index].name.clone() }).collect()
}

/// A class and the few that it is most often mixed up with.
pub fn with_rivals(diagnosis: &Diagnosis, class: usize) -> Vec<usize> {
    let counts = &confusion(diagnosis).0;
    let mut rivals: Vec<usize> = (0..counts.len()).filter(|&other| other != class).collect();
    rivals.sort_by_key(|&other| Reverse(counts[class][other] + counts[other][class]));
    [class].into_iter().chain(rivals).take(RIVALLING_CLASSES).collect()
}

/// Says that a plot shows only some classes, if it does.
pub(super) fn featured_note(diagnosis: &Diagnosis, pointer: Pointer) -> Option<Element<'static>> {
    let (all, pair) = (count(diagnosis.data.classes.len()), count(pointer.row.unwrap_or(0) + 1));
    let note =
        format!("{FEATURED_CLASSES} of {all} classes: those of the hardest pairs, from pair {pair} on.");
    are_many(diagnosis).then(|| Element::plain(note))
}

/// A class's name, in its colour if it has one of its own.
pub(super) fn name(diagnosis: &Diagnosis, class: usize) -> ListingCell {
    let emphasis = if are_many(diagnosis) { Emphasis::Plain } else { Emphasis::Class(class) };
    emphasis.on(&*diagnosis.data.classes[class].name)
}

/// The counts of held-out rows, or of training rows when none could be held out.
fn confusion(diagnosis: &Diagnosis) -> &Confusion {
    diagnosis.held_out.as_ref().map_or(&diagnosis.fit.training_confusion, |held_out| &held_out.confusion)
}

/// The classes as [`EACH_CLASS`] lists them: a few in their own order, and many with the worst recall first.
pub fn listed(diagnosis: &Diagnosis) -> Vec<usize> {
    let confusion = confusion(diagnosis);
    let mut recalls: Vec<_> = confusion.present().map(|class| (class, confusion.recall(class))).collect();
    if are_many(diagnosis) {
        recalls.sort_by(|(_, a), (_, b)| a.total_cmp(b));
    }
    recalls.into_iter().map(|(class, _)| class).collect()
}

fn scatter<'a>(
    diagnosis: &Diagnosis,
    pointer: Pointer,
    title: &str,
    scatter: &'a ScatterPoints,
) -> Vec<Element<'a>> {
    let classes = featured(diagnosis, pointer);
    // An axis holds every point but the far outliers, which would flatten the rest.
    let along = |axis: usize| {
        let of = |class: &ShownClass| scatter.points[class.index].iter().map(|point| point[axis]).collect();
        let values: Vec<_> = classes.iter().map(of).map(Distribution::of).collect();
        let [low, high] = Distribution::plot_range(&values);
        let near = |value: &f64| (low - (high - low)..=high + (high - low)).contains(value);
        span(values.iter().flat_map(Distribution::distinct).copied().filter(near), f64::EPSILON)
    };
    let rows = if scatter.held_out { "held-out rows" } else { "training rows" };
    let sample = if diagnosis.data.sample_rows.is_some() { "a sample of " } else { "" };
    let plot = Plot::Scatter { ranges: [along(0), along(1)], classes, scatter };
    let chart = Element::chart(Chart { title: format!("{title}: {sample}{rows}"), plot });
    let mut elements = Vec::from_iter(featured_note(diagnosis, pointer));
    elements.push(chart);
    elements
}

fn pairs(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let Some(view) = diagnosis.classes.as_ref().filter(|view| view.pairs.len() > 1) else {
        return Vec::new();
    };
    let pairs = Listing::of(&view.pairs)
        .figures("AUC", |pair| figure(pair.auc))
        .figures("mixed up", |pair| percent(pair.confused))
        .words("pair", |pair| name(diagnosis, pair.classes[0]))
        .words("", |pair| name(diagnosis, pair.classes[1]));
    let shares = (1..).zip(&view.shares).map(|(number, &share)| format!("LD{number} {}", percent(share)));
    let shares = format!("The discriminants' shares of the separation: {}.", list(shares, 5));
    vec![pairs.reported(REPORTED_PAIRS).with_cursor().done(), Element::aside(shares)]
}

fn each_class(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let confusion = confusion(diagnosis);
    let taken_for = move |class: usize| {
        let counts = &confusion.0[class];
        let mistakes = (0..counts.len()).filter(|&other| other != class && counts[other] > 0);
        mistakes.max_by_key(|&other| counts[other]).map(|other| name(diagnosis, other))
    };
    let classes = Listing::of(listed(diagnosis))
        .words("class", |class| name(diagnosis, class))
        .figures("recall", |class| percent(confusion.recall(class)))
        .words("most taken for", move |class| taken_for(class).filter(|_| confusion.0.len() > 2))
        .figures("precision", |class| {
            (confusion.predicted(class) > 0).then(|| percent(confusion.precision(class)))
        })
        .figures("rows", |class| count(confusion.actual(class)))
        .figures("AUC", |class| {
            diagnosis
                .classes
                .as_ref()
                .filter(|view| view.pairs.len() > 1)?
                .against_rest
                .get(class)?
                .auc
                .map(figure)
        })
        .bars("recall", |class| Bar::Share(confusion.recall(class)));
    let lead = match diagnosis.held_out {
        None => Some("Training rows by class, which flatter the fit.".into()),
        Some(_) => are_many(diagnosis)
            .then(|| format!("{} classes, the hardest to find first.", count(confusion.0.len()))),
    };
    lead.map(Element::plain)
        .into_iter()
        .chain([classes.reported(REPORTED_CLASSES).with_cursor().done()])
        .collect()
}

fn confusion_matrix(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let (confusion, shown) = (confusion(diagnosis), featured(diagnosis, pointer));
    let numbered = shown.iter().map(|class| class.name.chars().count()).sum::<usize>() > NAMES_ACROSS;
    let rows = Listing::of((1..).zip(shown.iter().map(|class| class.index)));
    let mut matrix = rows
        .figures("", move |(number, _): (usize, usize)| numbered.then(|| number.to_string()))
        .words("true \\ called", |(_, class)| name(diagnosis, class));
    for (number, ShownClass { index: called, name }) in (1..).zip(shown) {
        matrix = matrix.figures(&if numbered { format!("{number}") } else { name }, move |(_, class)| {
            let rows = confusion.0[class][called];
            let emphasis = match rows {
                0 => Emphasis::Faint,
                _ if class == called => Emphasis::Strong,
                _ => Emphasis::Warning,
            };
            emphasis.on(count(rows)).shaded(rows as f64 / confusion.actual(class).max(1) as f64)
        });
    }
    featured_note(diagnosis, pointer).into_iter().chain([matrix.done()]).collect()
}
