//! Whether the covariance matrix is sound, why not, and what mends it.

use super::words::{self, figure, fine_percent};
use super::{Bar, Chart, Element, Emphasis, Listing, Pointer, Stroke, Topic, Trace};
use crate::diagnosis::{Diagnosis, Importance, Stage};
use crate::fisher::CONDITION_LIMIT;
use crate::text::{count, counted, number};

/// The usual limit for a variance inflation factor.
const INFLATED: f64 = 10.0;
/// The bars of inflation span this many powers of ten.
const INFLATION_DECADES: f64 = 4.0;
const REPORTED_ROWS: usize = 8;

pub const SPECTRUM: Topic = Topic {
    title: "Spectrum",
    heading: "",
    explanation: "The condition number is the largest spread of the features over the smallest; above a million, \
        some direction hardly varies and the weights there are rounding noise. Adding λ lifts those directions.",
    stage: None,
    when_empty: "",
    build: |diagnosis, _| spectrum(diagnosis),
};

pub const RELATIONS: Topic = Topic {
    title: "Relations",
    heading: "Columns that follow from others",
    explanation: "Each line is a column that others (nearly) add up to, in the columns' own units. It brings nothing \
        new and makes the weights unstable, so dropping it costs little.",
    stage: Some(Stage::Findings),
    when_empty: "No column stands out as a combination of a few others.",
    build: relations,
};

pub const INFLATION: Topic = Topic {
    title: "Inflation",
    heading: "Variance inflation",
    explanation: "Variance inflation says how many times noisier a weight is because other columns overlap with its \
        own. Above 10, do not read much into that weight, though the predictions may be fine.",
    stage: Some(Stage::Findings),
    when_empty: "Inflation is not defined for this fit: it needs more rows than features, and no PCA.",
    build: |diagnosis, _| inflation(diagnosis),
};

fn spectrum(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let (all, lambda, limit) = (&diagnosis.conditioning, diagnosis.fit.lambda, number(CONDITION_LIMIT));
    let (condition, rank) =
        (words::condition(all.condition_number), format!("{} of {}", count(all.rank), count(all.size)));
    let (state, emphasis) = match all.condition_number {
        ..=CONDITION_LIMIT => {
            (format!("The matrix is sound: condition number {condition}, under {limit}"), Emphasis::Good)
        }
        ..f64::INFINITY => (
            format!("Some features nearly repeat others: condition number {condition}, above {limit}"),
            Emphasis::Warning,
        ),
        _ if all.size >= diagnosis.data.rows_used => {
            ("There are more features than rows, so the matrix is singular".into(), Emphasis::Warning)
        }
        _ => ("Some features follow exactly from others: the matrix is singular".into(), Emphasis::Warning),
    };
    let mending = match lambda {
        0.0 if all.rank < all.size => {
            "At λ = 0 the pseudo-inverse ignores the directions that do not vary.".into()
        }
        0.0 => "No regularisation is added (λ = 0).".into(),
        _ => format!(
            "Regularisation (λ = {}) brings the condition number to {}. The fit is then as flexible as one on about {}.",
            words::lambda(lambda),
            words::condition(all.condition_in_use),
            counted((all.effective_rank.round() as usize).max(1), "unrelated feature"),
        ),
    };
    let mut elements = vec![
        Element::Text(format!("{state}.").into(), emphasis),
        Element::plain(format!("Its rank is {rank}. {mending}")),
    ];
    if !all.remedies.is_empty() {
        let remedies = Listing::of(&all.remedies)
            .words("way to fit", |remedy| &*remedy.name)
            .figures("AUC", |remedy| figure(remedy.auc))
            .figures("balanced, at the midpoint", |remedy| fine_percent(remedy.balanced_accuracy));
        elements.push(remedies.with_cursor().done());
    }
    let trace = |name, stroke, added: f64| {
        Trace::new(
            name,
            stroke,
            (1..).zip(&all.spectrum).map(|(at, value)| [f64::from(at), (value + added).log10()]),
        )
    };
    let mut traces = Vec::from_iter((lambda > 0.0).then(|| trace("with λ added", Stroke::Reference, lambda)));
    traces.push(trace("", Stroke::Series(0), 0.0));
    if all.spectrum.len() > 2 {
        let title = "The spread within the classes, widest direction first";
        elements.push(Element::chart(Chart::lines(
            title,
            ["direction", "log10 of the eigenvalue"],
            1.0,
            traces,
        )));
    }
    elements
}

fn relations(diagnosis: &Diagnosis, pointer: Pointer) -> Vec<Element<'_>> {
    let relations = &diagnosis.conditioning.relations;
    if relations.is_empty() {
        return Vec::new();
    }
    let listing = Listing::of(relations)
        .figures("R²", |relation| format!("{:.6}", relation.r_squared))
        .sentences("relation", |relation| &*relation.formula);
    let pointed =
        pointer.row.and_then(|row| relations.get(row)).map(|relation| Element::strong(&*relation.formula));
    [listing.reported(REPORTED_ROWS).with_cursor().done()].into_iter().chain(pointed).collect()
}

/// The features that have a variance inflation factor, the largest first.
pub fn inflated(diagnosis: &Diagnosis) -> Vec<(&Importance, f64)> {
    let mut features: Vec<_> =
        diagnosis.importance.iter().filter_map(|feature| Some((feature, feature.inflation?))).collect();
    features.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    features
}

fn inflation(diagnosis: &Diagnosis) -> Vec<Element<'_>> {
    let features = inflated(diagnosis);
    if features.is_empty() {
        return Vec::new();
    }
    let high = features.iter().filter(|&&(_, factor)| factor > INFLATED).count();
    let emphasis = |factor: f64| if factor > INFLATED { Emphasis::Warning } else { Emphasis::Accent };
    let listing = Listing::of(features)
        .words("feature", |(feature, _)| &*feature.feature)
        .figures("inflation", |(_, factor)| number(factor))
        .bars("log scale", move |(_, factor)| {
            emphasis(factor).on(Bar::Share(factor.log10() / INFLATION_DECADES))
        });
    let which = if high == 0 { "no feature".into() } else { counted(high, "feature") };
    let answer = format!("The variance inflation is above {INFLATED} for {which}.");
    vec![Element::plain(answer), listing.reported(high.clamp(1, REPORTED_ROWS)).with_cursor().done()]
}
