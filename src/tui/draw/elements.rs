//! A topic's elements, sharing the height of a pane.

use std::ops::RangeInclusive;

use super::{Pane, RowCursor};
use crate::chart::{self, wrap};
use crate::present::{Element, Emphasis, Fact};
use crate::tui::app::{App, Focus};

/// A listing is shown only if this many lines of it can be.
const FEWEST_LISTED: usize = 6;

/// The view's cursor stands in the listing that is as long as its list.
pub fn draw(pane: &mut Pane, app: &App, elements: &[Element]) {
    draw_with(pane, app, elements, Some(RowCursor { row: app.cursor(), active: app.focus == Focus::Screen }));
}

/// For details of what the cursor stands on.
pub fn draw_still(pane: &mut Pane, app: &App, elements: &[Element]) {
    draw_with(pane, app, elements, None);
}

fn draw_with(pane: &mut Pane, app: &App, elements: &[Element], cursor: Option<RowCursor>) {
    let wanted: Vec<_> = elements.iter().map(|element| heights(pane, app, element)).collect();
    let (heights, spaced) = share_out(elements, &wanted, pane.height());
    for (element, height) in elements.iter().zip(heights).filter(|&(_, height)| height > 0) {
        let mut part = pane.top(height);
        match element {
            Element::Heading(text) => part.heading(text),
            Element::Text(text, emphasis) => part.text(&app.worded(text), app.look.theme.style(*emphasis)),
            Element::Code(text) => part.say(text),
            Element::Finding(finding) => part.say(&finding.message),
            Element::Facts(facts) => {
                let indent = indent(&part, facts);
                facts
                    .iter()
                    .for_each(|fact| part.fact(&fact.name, indent, &fact.value, app.look.theme.plain));
            }
            Element::Listing(listing) => {
                part.listing(listing, cursor.filter(|_| listing.len == app.view().list.rows(app)))
            }
            Element::Charts(charts) => part.charts(charts),
        }
        pane.top(spaced.into());
    }
}

fn indent(pane: &Pane, facts: &[Fact]) -> usize {
    facts.iter().map(|fact| pane.measure(&fact.name) + 1).max().unwrap_or(0).min(pane.width() / 3)
}

/// The least that an element needs, and the most that it can use.
fn heights(pane: &Pane, app: &App, element: &Element) -> RangeInclusive<usize> {
    let lines = match element {
        Element::Heading(_) => 1,
        Element::Text(text, _) => pane.wrap(&app.worded(text)).len(),
        Element::Code(text) => pane.wrap(text).len(),
        Element::Finding(finding) => pane.wrap(&finding.message).len(),
        Element::Facts(facts) => {
            let cells = pane.width().saturating_sub(indent(pane, facts) + 1);
            return 1..=facts.iter().map(|fact| wrap(pane.look, &fact.value, cells).len()).sum();
        }
        Element::Listing(listing) => {
            return (listing.len + 1).min(FEWEST_LISTED).min(pane.height())..=listing.len + 1;
        }
        Element::Charts(charts) => return chart::heights(pane.look, charts, pane.area.width),
    };
    lines..=lines
}

/// Each element's height, and whether blank lines stand between them. Elements get their least in order, asides
/// last, and one that finds no room is left out. Listings then grow, and what they leave goes to the charts.
fn share_out(elements: &[Element], wanted: &[RangeInclusive<usize>], mut room: usize) -> (Vec<usize>, bool) {
    let (mut heights, mut order) = (vec![0; elements.len()], Vec::from_iter(0..elements.len()));
    order.sort_by_key(|&at| match elements[at] {
        Element::Text(_, Emphasis::Faint) => 2,
        Element::Charts(_) => 1,
        _ => 0,
    });
    let mut grant = |at: usize, lines: usize, room: &mut usize| {
        let more = lines.saturating_sub(heights[at]).min(*room);
        (heights[at], *room) = (heights[at] + more, *room - more);
    };
    order.retain(|&at| {
        let fits = *wanted[at].start() <= room;
        grant(at, if fits { *wanted[at].start() } else { 0 }, &mut room);
        fits
    });
    let unlisted: usize = order
        .iter()
        .filter(|&&at| !matches!(elements[at], Element::Charts(_)))
        .map(|&at| wanted[at].end() - wanted[at].start())
        .sum();
    let spaced = room >= unlisted.min(room / 2) + 2 * order.len();
    room -= if spaced { order.len().saturating_sub(1) } else { 0 };
    order.iter().for_each(|&at| grant(at, *wanted[at].end(), &mut room));
    (heights, spaced)
}
