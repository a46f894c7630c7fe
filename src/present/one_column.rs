//! One column's own values, by class.

use super::classes::featured;
use super::{Bar, Chart, Element, Emphasis, Listing, Plot, Pointer, ShownClass, Topic, words};
use crate::diagnosis::{ColumnView, Diagnosis};
use crate::metrics::Distribution;
use crate::text::{count, percent};

/// The ends of the whiskers, the ends of the box, and the median between them.
const PERCENTILES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];
const REPORTED_LEVELS: usize = 8;

/// Its figures take a pass over the rows, so whoever shows it fetches them and calls [`values`].
pub const VALUES: Topic = Topic {
    title: "Values",
    heading: "The leading columns' values",
    explanation: "These are a column's own values in each class; a box holds the middle half and its whiskers 90%. A \
        long tail or a lone spike hides signal, which a log, ranks or reading the spike as missing can bring out.",
    stage: None,
    when_empty: "",
    build: |_, _| Vec::new(),
};

pub fn values<'a>(diagnosis: &Diagnosis, column: usize, view: &'a ColumnView) -> Vec<Element<'a>> {
    let (column, classes) =
        (&diagnosis.fitted.table().columns[column], featured(diagnosis, Pointer::default()));
    let title = format!("{}: {}", column.name, words::profile(column));
    match view {
        ColumnView::Levels(levels) => vec![Element::strong(title), by_level(classes, levels)],
        ColumnView::Numbers(values) => {
            let of_class = |class: &ShownClass| PERCENTILES.map(|share| values[class.index].quantile(share));
            let (percentiles, range) =
                (classes.iter().map(of_class).collect(), Distribution::plot_range(values));
            let boxes = Plot::Boxes { classes: classes.clone(), percentiles, range };
            let histograms = Plot::Histograms { classes, values: values.into(), threshold: None };
            vec![
                Element::chart(Chart { title, plot: histograms }),
                Element::chart(Chart {
                    title: format!("{}: the middle half and 90%", column.name),
                    plot: boxes,
                }),
            ]
        }
    }
}

fn by_level(classes: Vec<ShownClass>, levels: &[(String, Vec<usize>)]) -> Element<'_> {
    let share = |counts: &[usize], class: usize| counts[class] as f64 / counts.iter().sum::<usize>() as f64;
    let mut listing = Listing::of(levels)
        .words("level", |(name, _)| &**name)
        .figures("rows", |(_, counts)| count(counts.iter().sum()));
    let two_classes = classes.len() == 2;
    for ShownClass { index, name } in classes {
        listing = listing.figures(&name, move |(_, counts)| {
            Emphasis::Plain.on(percent(share(counts, index))).shaded(share(counts, index))
        });
    }
    if two_classes {
        listing = listing.bars("", move |(_, counts)| Emphasis::Class(1).on(Bar::Share(share(counts, 1))));
    }
    listing.reported(REPORTED_LEVELS).done()
}
