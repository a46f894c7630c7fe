//! A topic's elements, sharing the height of a pane.

use std::ops::RangeInclusive;

use ratatui::text::Text;

use super::{Pane, RowCursor};
use crate::chart::{self, answer_lines, wrap};
use crate::present::{Chart, Element, Emphasis, Fact, Plot};
use crate::tui::app::{App, Focus};

/// A listing is shown only if this many lines of it can be; one without titles is a picture, and needs fewer.
const FEWEST_LISTED: usize = 6;
const FEWEST_PICTURED: usize = 3;
/// What supports an answer is set in by as much as a cursor takes.
const INDENT: usize = 2;

pub fn draw(pane: &mut Pane, app: &App, elements: &[Element]) {
    let mut indented = pane.clone();
    indented.left(INDENT, 0);
    let room = |at: usize| if supports_answer(elements, at) { &indented } else { &*pane };
    let wanted: Vec<_> = (0..elements.len()).map(|at| heights(room(at), app, &elements[at])).collect();
    for (at, (element, place)) in elements.iter().zip(share_out(elements, &wanted, pane.height())).enumerate()
    {
        pane.top(place.spaced.into());
        let mut part = pane.top(place.lines);
        let has_cursor = matches!(element, Element::Listing(listing) if listing.has_cursor);
        if supports_answer(elements, at) && !has_cursor {
            part.left(INDENT, 0);
        }
        match element {
            _ if place.lines == 0 => {}
            Element::Answer(answer) => part.widget(Text::from(answer_lines(
                &app.look,
                answer,
                &app.worded(&answer.detail),
                part.width(),
            ))),
            Element::Text(text, emphasis) => part.text(&app.worded(text), app.look.theme.style(*emphasis)),
            Element::Facts(facts) => {
                let margin = margin(&part, facts);
                facts
                    .iter()
                    .for_each(|fact| part.fact(&fact.name, margin, &fact.value, app.look.theme.plain));
            }
            Element::Listing(listing) => {
                let cursor = || RowCursor { row: app.cursor(), active: app.focus == Focus::Screen };
                part.listing(listing, has_cursor.then(cursor));
            }
            Element::Charts(charts) => part.charts(charts),
            Element::Heading(_) | Element::Code(_) | Element::Finding(_) => {}
        }
    }
}

fn supports_answer(elements: &[Element], at: usize) -> bool {
    matches!(elements[0], Element::Answer(_)) && !matches!(elements[at], Element::Answer(_))
}

fn margin(pane: &Pane, facts: &[Fact]) -> usize {
    facts.iter().map(|fact| pane.measure(&fact.name) + 1).max().unwrap_or(0).min(pane.width() / 3)
}

/// The least that an element needs, and the most that it can use.
fn heights(pane: &Pane, app: &App, element: &Element) -> RangeInclusive<usize> {
    let lines = match element {
        Element::Answer(answer) => {
            answer_lines(&app.look, answer, &app.worded(&answer.detail), pane.width()).len()
        }
        Element::Text(text, _) => pane.wrap(&app.worded(text)).len(),
        Element::Facts(facts) => {
            let cells = pane.width().saturating_sub(margin(pane, facts) + 1);
            return 1..=facts.iter().map(|fact| wrap(pane.look, &fact.value, cells).len()).sum();
        }
        Element::Listing(listing) => {
            let (lines, fewest) = if listing.is_titled() {
                (listing.len + 1, FEWEST_LISTED)
            } else {
                (listing.len, FEWEST_PICTURED)
            };
            let fewest = if listing.is_kept_whole { lines } else { fewest };
            return lines.min(fewest).min(pane.height())..=lines;
        }
        Element::Charts(charts) => return chart::heights(pane.look, charts, pane.area.width),
        // Only reports have these.
        Element::Heading(_) | Element::Code(_) | Element::Finding(_) => 0,
    };
    lines..=lines
}

/// The order in which elements get room: what answers, what the keys act on, the rest, and asides.
fn precedence(element: &Element) -> u8 {
    match element {
        Element::Answer(_) | Element::Text(_, Emphasis::Strong) => 0,
        Element::Listing(listing) if listing.has_cursor => 1,
        Element::Text(_, Emphasis::Warning) => 1,
        Element::Text(_, Emphasis::Faint) => 3,
        _ => 2,
    }
}

/// The classes of a histogram are all equally high, so it grows by a line for each.
fn growth_step(element: &Element) -> usize {
    match element {
        Element::Charts(charts) => match &charts[..] {
            [Chart { plot: Plot::Histograms { classes, .. }, .. }] => classes.len(),
            _ => 1,
        },
        _ => 1,
    }
}

#[derive(Clone, Copy, Default)]
struct Allotment {
    lines: usize,
    /// A blank line stands above it.
    spaced: bool,
}

/// Each element gets its least, or is left out. Blank lines come next, and the rest lets the elements grow.
fn share_out(elements: &[Element], wanted: &[RangeInclusive<usize>], mut room: usize) -> Vec<Allotment> {
    let (mut places, mut order) =
        (vec![Allotment::default(); elements.len()], Vec::from_iter(0..elements.len()));
    order.sort_by_key(|&at| precedence(&elements[at]));
    order.retain(|&at| {
        if *wanted[at].start() <= room {
            places[at].lines = *wanted[at].start();
            room -= places[at].lines;
        }
        places[at].lines > 0
    });
    // A blank line that ends an answer's support comes first. The others must leave as much room again.
    let breaks = order.iter().copied().filter(|&at| at > 0 && !supports_answer(elements, at));
    let (ending, others): (Vec<_>, Vec<_>) = breaks.partition(|&at| supports_answer(elements, at - 1));
    for (breaks, needed) in [(&ending, ending.len()), (&others, 2 * others.len())] {
        if room >= needed {
            room -= breaks.len();
            breaks.iter().for_each(|&at| places[at].spaced = true);
        }
    }
    // Charts grow before their equals, and otherwise equals grow in turns.
    let turn = |&at: &usize| (precedence(&elements[at]), !matches!(elements[at], Element::Charts(_)));
    order.sort_by_key(turn);
    for equals in order.chunk_by(|a, b| turn(a) == turn(b)) {
        let most_turns = room;
        for _ in 0..most_turns {
            for &at in equals {
                let step = growth_step(&elements[at]).min(wanted[at].end() - places[at].lines);
                let more = if step <= room { step } else { 0 };
                places[at].lines += more;
                room -= more;
            }
        }
    }
    places
}
