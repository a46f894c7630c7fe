//! Figures that several screens show: histograms by class and the confusion matrix.

use super::{Cell, Head, Pane, window};
use crate::chart::{Histogram, Series, class_mark};
use crate::diagnosis::ClassCount;
use crate::metrics::{Confusion, Distribution};
use crate::text::{count, percent};

/// Up to this many rows, each gets a mark under its class's bars.
const STRIP_ROWS: usize = 200;
/// Up to this many classes, the confusion matrix has names across its top, and tags beyond.
const NAMED_CLASSES: usize = 4;

/// With two classes the positive one is on top. If they do not all fit, `cursor` picks the page.
pub fn histograms(
    pane: &Pane,
    classes: &[ClassCount],
    values: &[Distribution],
    threshold: Option<f64>,
    cursor: usize,
) {
    let mut pane = pane.clone();
    let len = values.len().min(classes.len());
    let paged = len >= pane.height();
    let mut shown: Vec<_> =
        window(cursor, len, pane.height().saturating_sub(1 + usize::from(paged))).collect();
    if paged {
        pane.bottom(1).aside(&format!("{} of {len} classes", shown.len()));
    } else if len == 2 {
        shown.reverse();
    }
    let (range, rows) = (Distribution::plot_range(values), values.iter().map(Distribution::rows).sum());
    let bins =
        Histogram::bins(pane.look, pane.area.width, shown.iter().map(|&class| &*classes[class].name), rows);
    let series = |&class: &usize| Series {
        name: &classes[class].name,
        class,
        counts: values[class].histogram(range, bins),
        marks: if rows <= STRIP_ROWS { values[class].distinct() } else { &[] },
    };
    let series: Vec<_> = shown.iter().map(series).collect();
    pane.widget(Histogram { look: pane.look, series: &series, range, threshold });
}

/// A class in two cells at most: its name if all are that short, and else its mark in the scatter.
pub fn tag(classes: &[ClassCount], class: usize) -> String {
    let short = classes.iter().all(|class| class.name.len() <= 2);
    if short { classes[class].name.clone() } else { class_mark(class, classes.len()).into() }
}

/// Its name, after its tag if that is another.
pub fn tagged(classes: &[ClassCount], class: usize) -> String {
    let (tag, name) = (tag(classes, class), &classes[class].name);
    if tag == *name { tag } else { format!("{tag} {name}") }
}

/// True classes down, predicted ones across. Where they do not all fit, the columns follow the cursor.
pub fn confusion(pane: &mut Pane, classes: &[ClassCount], matrix: &Confusion, cursor: Option<(usize, bool)>) {
    let (look, theme) = (pane.look, pane.look.theme);
    let widest = matrix.0.iter().flatten().max().map_or(0, |&most| count(most).len()).max(2);
    let room = pane.width().saturating_sub(if cursor.is_some() { 24 } else { 22 });
    let across = window(cursor.map_or(0, |cursor| cursor.0), classes.len(), room / (widest + 2));
    let each = (room.saturating_sub(7) / classes.len()).saturating_sub(2).max(widest).max(5);
    let clipped = |class: usize| look.clip(&classes[class].name, each);
    let distinct = |class: usize| (0..class).all(|other| clipped(other) != clipped(class));
    let named = classes.len() <= NAMED_CLASSES && (0..classes.len()).all(distinct);
    let title = |class: usize| if named { clipped(class) } else { tag(classes, class) };
    let titles: Vec<_> = across.clone().map(title).collect();
    let precision = if pane.width() > 60 { "precision" } else { "prec." };
    let mut heads = vec![Head::Name("true \\ called")];
    heads.extend(
        titles
            .iter()
            .map(|title| Head::Figure(title))
            .chain([Head::Figure("recall"), Head::Figure(precision)]),
    );
    pane.table(&heads, classes.len(), cursor, |class| {
        let name = if named { classes[class].name.clone() } else { tagged(classes, class) };
        let cell = |called: usize| match matrix.0[class][called] {
            rows if called == class => Cell::Text(count(rows), theme.strong),
            0 => Cell::Text(look.glyphs.dot.into(), theme.faint),
            rows => Cell::Text(count(rows), theme.warning),
        };
        let mut cells = vec![Cell::Text(name, theme.class(class))];
        cells.extend(across.clone().map(cell));
        let known = |rows: usize, share: f64| Cell::plain(if rows > 0 { percent(share) } else { "-".into() });
        cells.push(known(matrix.actual(class), matrix.recall(class)));
        cells.push(known(matrix.predicted(class), matrix.precision(class)));
        cells
    });
}
