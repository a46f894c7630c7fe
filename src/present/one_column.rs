//! One column opened up: its values, levels, words or cycles, by class.

use super::classes::{featured, name};
use super::words::signed;
use super::{
    Bar, Chart, Element, Emphasis, Listing, Plot, Pointer, RateBand, ShownClass, Topic, range_of, words,
};
use crate::diagnosis::{ColumnImportance, ColumnView, Diagnosis, Importance};
use crate::features::{Breakdown, BreakdownEntry, BreakdownPart, ColumnKind};
use crate::metrics::Distribution;
use crate::text::{count, list, percent};

/// The ends of the whiskers, the ends of the box, and the median between them.
const PERCENTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
const REPORTED_ENTRIES: usize = 8;
/// Up to this many classes, each gets its own column of rates and its own bars over a cycle.
const RATED_CLASSES: usize = 4;
/// The rate of a month, weekday or hour with fewer rows is mostly chance, and would set the scale of the others.
const LEAST_ROWS_FOR_A_RATE: usize = 10;
const CHANCE_RATE: f64 = 0.05;
const NAMED_FEATURES: usize = 3;

/// Some of its figures take a pass over the rows, so whoever shows it fetches them and calls [`inside`].
pub const INSIDE: Topic = Topic {
    title: "Inside",
    heading: "Inside the leading columns",
    explanation: "Levels, words and days are listed strongest first, each with the share of its rows in a class. \
        Numbers are drawn by class, where a long tail or a lone spike hides signal that a log, ranks or reading the \
        spike as missing can bring out.",
    stage: None,
    when_empty: "",
    build: |_, _| Vec::new(),
};

/// Whether [`inside`] needs the column's [`ColumnView`], because the diagnosis does not hold its values.
pub fn needs_view(diagnosis: &Diagnosis, whole: &ColumnImportance) -> bool {
    diagnosis.data.columns[whole.column].kind == ColumnKind::Number
}

pub fn inside<'a>(
    diagnosis: &'a Diagnosis,
    whole: &'a ColumnImportance,
    view: Option<&'a ColumnView>,
    pointer: Pointer,
) -> Vec<Element<'a>> {
    let column = &diagnosis.fitted.table().columns[whole.column];
    let kind = diagnosis.data.columns[whole.column].kind;
    let title = format!("{}: {}", column.name, words::contents(column, kind));
    if let Some(ColumnView::Numbers(values)) = view {
        return numbers(featured(diagnosis, pointer), &column.name, title, values);
    }
    let mut elements = vec![Element::strong(title)];
    match (view, kind) {
        (Some(ColumnView::Levels(levels)), _) => elements.push(rates(
            diagnosis,
            "value",
            levels.iter().map(|(name, counts)| (&**name, &counts[..])),
        )),
        (_, ColumnKind::Vector) => elements.push(vector_elements(diagnosis, whole)),
        (_, ColumnKind::Date) => elements.push(strongest_parts(diagnosis, whole)),
        _ => {}
    }
    let mut breakdowns: Vec<&Breakdown> = whole.breakdowns.iter().collect();
    breakdowns.sort_by(|a, b| mean_strength(b).total_cmp(&mean_strength(a)));
    let cycles = breakdowns.into_iter().filter_map(|breakdown| cycle(diagnosis, &column.name, breakdown));
    elements.extend(cycles.map(Element::chart));
    for breakdown in &whole.breakdowns {
        let noun = match breakdown.part {
            // These come second to a column's words or cycles, and chance alone makes some of them look strong.
            BreakdownPart::Levels | BreakdownPart::Day
                if whole.breakdowns.len() > 1 && !stands_out(breakdown) =>
            {
                continue;
            }
            BreakdownPart::Levels if kind == ColumnKind::Words => "whole text",
            BreakdownPart::Levels => "level",
            BreakdownPart::Words => "word",
            BreakdownPart::Day => "day",
            BreakdownPart::Month | BreakdownPart::Weekday | BreakdownPart::Hour => continue,
        };
        let entries = breakdown.entries.iter().map(|entry| (&*entry.name, &entry.counts[..]));
        elements.push(rates(diagnosis, &format!("{noun} ({} in all)", count(breakdown.distinct)), entries));
    }
    elements
}

/// Whether the strongest entry's χ² passes a bound on what the best of so many would reach by chance.
fn stands_out(breakdown: &Breakdown) -> bool {
    let surprise = (breakdown.distinct as f64 / CHANCE_RATE).ln();
    let limit = |entry: &BreakdownEntry| 2.0 * (surprise + (entry.counts.len() - 2) as f64);
    breakdown.entries.first().is_some_and(|strongest| strongest.strength > limit(strongest))
}

fn mean_strength(breakdown: &Breakdown) -> f64 {
    breakdown.entries.iter().map(|entry| entry.strength).sum::<f64>() / breakdown.entries.len().max(1) as f64
}

fn numbers<'a>(
    classes: Vec<ShownClass>,
    column: &str,
    title: String,
    values: &'a [Distribution],
) -> Vec<Element<'a>> {
    let of_class = |class: &ShownClass| PERCENTILES.map(|share| values[class.index].quantile(share));
    let (percentiles, range) = (classes.iter().map(of_class).collect(), range_of(&classes, values));
    let boxes = Plot::Boxes { classes: classes.clone(), percentiles, range };
    vec![
        Element::chart(Chart {
            title,
            plot: Plot::Histograms { classes, values: values.into(), threshold: None },
        }),
        Element::chart(Chart {
            title: format!("{column}: the median, the middle half and 90%"),
            plot: boxes,
        }),
    ]
}

fn rate(counts: &[usize], class: usize) -> f64 {
    counts[class] as f64 / counts.iter().sum::<usize>() as f64
}

/// Entries, each a name and its rows by class, with the classes' shares of those rows.
fn rates<'a>(
    diagnosis: &'a Diagnosis,
    title: &str,
    entries: impl Iterator<Item = (&'a str, &'a [usize])>,
) -> Element<'a> {
    let listing = Listing::of(entries).reported(REPORTED_ENTRIES).words(title, |(name, _)| name);
    let mut listing = listing.figures("rows", |(_, counts)| count(counts.iter().sum()));
    match &diagnosis.data.classes[..] {
        [_, positive] => {
            let overall = percent(positive.count as f64 / diagnosis.data.rows_used as f64);
            listing = listing
                .figures(&format!("'{}' ({overall} overall)", positive.name), |(_, counts)| {
                    percent(rate(counts, 1))
                })
                .bars("", |(_, counts)| Emphasis::Class(1).on(Bar::Share(rate(counts, 1))));
        }
        few if few.len() <= RATED_CLASSES => {
            for (index, class) in few.iter().enumerate() {
                listing = listing.figures(&class.name, move |(_, counts)| percent(rate(counts, index)));
            }
        }
        _ => {
            let most = |counts: &[usize]| (0..counts.len()).max_by_key(|&class| counts[class]).unwrap_or(0);
            listing = listing
                .words("most common class", move |(_, counts)| name(diagnosis, most(counts)))
                .figures("its share", move |(_, counts)| percent(rate(counts, most(counts))));
        }
    }
    listing.done()
}

/// The classes' shares over the months, weekdays or hours.
fn cycle(diagnosis: &Diagnosis, column: &str, breakdown: &Breakdown) -> Option<Chart<'static>> {
    let part = match breakdown.part {
        BreakdownPart::Month => "month",
        BreakdownPart::Weekday => "weekday",
        BreakdownPart::Hour => "hour",
        BreakdownPart::Levels | BreakdownPart::Words | BreakdownPart::Day => return None,
    };
    let entries: Vec<_> =
        breakdown.entries.iter().filter(|entry| entry.rows >= LEAST_ROWS_FOR_A_RATE).collect();
    let [first, _, ..] = entries[..] else { return None };
    let title = match &diagnosis.data.classes[..] {
        [_, positive] => {
            let own = |entry: &BreakdownEntry| rate(&entry.counts, 1);
            let lowest = entries.iter().copied().min_by(|a, b| own(a).total_cmp(&own(b))).unwrap_or(first);
            let highest = entries.iter().copied().max_by(|a, b| own(a).total_cmp(&own(b))).unwrap_or(first);
            let [low, high] =
                [lowest, highest].map(|entry| format!("{} ({})", percent(own(entry)), entry.name));
            format!("{column} by {part}: share of '{}', {low} to {high}", positive.name)
        }
        _ => format!("{column} by {part}: each class's share of the rows"),
    };
    let mut classes = featured(diagnosis, Pointer::default());
    classes.truncate(RATED_CLASSES);
    // Of two classes, the positive one says it all.
    let first_drawn = usize::from(classes.len() == 2);
    let rates_of =
        |class: &ShownClass| entries.iter().map(|entry| rate(&entry.counts, class.index)).collect();
    let bands = classes.iter().enumerate().skip(first_drawn);
    let bands =
        bands.map(|(colour, class)| RateBand { name: class.name.clone(), colour, rates: rates_of(class) });
    let labels = entries.iter().map(|entry| entry.name.clone()).collect();
    Some(Chart { title, plot: Plot::Rates { labels, bands: bands.collect() } })
}

fn by_share<'a>(diagnosis: &'a Diagnosis, whole: &ColumnImportance) -> Vec<&'a Importance> {
    let mut features: Vec<_> = whole.features.iter().map(|&at| &diagnosis.importance[at]).collect();
    features.sort_by(|a, b| b.share.total_cmp(&a.share));
    features
}

fn strongest_parts(diagnosis: &Diagnosis, whole: &ColumnImportance) -> Element<'static> {
    let features = by_share(diagnosis, whole);
    let named =
        features.iter().take(NAMED_FEATURES).map(|own| format!("{} ({})", own.feature, percent(own.share)));
    let mut text = format!("Its largest shares: {}.", list(named, NAMED_FEATURES));
    // A trend or a time between dates has no bars below to show its direction.
    let is_drawn = |feature: &Importance| feature.feature.starts_with(&format!("{}=", whole.name));
    if let ([first, ..], [_, positive]) = (&features[..], &diagnosis.data.classes[..])
        && !is_drawn(first)
    {
        let way = if first.structure > 0.0 { "higher" } else { "lower" };
        text += &format!(" A {way} {} points to '{}'.", first.feature, positive.name);
    }
    Element::plain(text)
}

fn vector_elements<'a>(diagnosis: &'a Diagnosis, whole: &ColumnImportance) -> Element<'a> {
    let features = by_share(diagnosis, whole);
    let largest = features.first().map_or(1.0, |first| first.share);
    Listing::of(features)
        .words("element", |feature| &*feature.feature)
        .figures("share", |feature| percent(feature.share))
        .bars("", move |feature| Bar::Share(feature.share / largest))
        .figures("weight", |feature| signed(feature.weight, 2))
        .reported(REPORTED_ENTRIES)
        .done()
}
