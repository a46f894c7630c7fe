//! Charts side by side, each with its title above and its legend below.

use std::ops::RangeInclusive;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use super::scatter::class_mark;
use super::{Look, box_plot, curve, heat_map, histogram, rates, scatter, width};
use crate::present::{Chart, Plot};

const GUTTER: u16 = 3;

/// A phrase of the legend, at its column and row.
struct LegendEntry {
    text: String,
    style: Style,
    place: (usize, usize),
}

/// The rows that charts need when they stand abreast in `cells`, and the most that they put to use.
pub fn heights(look: &Look, charts: &[Chart], cells: u16) -> RangeInclusive<usize> {
    let (mut least, mut most) = (0, 0);
    for (chart, slot) in charts.iter().zip(slots(charts, Rect::new(0, 0, cells, 1))) {
        // Each count leaves out the title, the axis and the legend.
        let (low, high) = match &chart.plot {
            Plot::Histograms { classes, .. } => (classes.len(), (2 * classes.len()).max(12)),
            Plot::Boxes { classes, .. } => (classes.len(), classes.len()),
            Plot::Rates { bands, .. } => (bands.len().max(2), (2 * bands.len()).max(4)),
            Plot::HeatMap { labels, .. } => (3, labels.len()),
            Plot::Scatter { .. } => (4, 24),
            Plot::Lines { .. } => (4, 12),
        };
        let around = usize::from(!chart.title.is_empty()) + 1 + legend_rows(&legend(look, &chart.plot, slot));
        (least, most) = (least.max(low + around), most.max(high + around));
    }
    least..=most.max(least)
}

pub fn draw(look: &Look, charts: &[Chart], area: Rect, buffer: &mut Buffer) {
    let legends: Vec<_> =
        charts.iter().zip(slots(charts, area)).map(|(chart, slot)| legend(look, &chart.plot, slot)).collect();
    let below =
        Constraint::Length(legends.iter().map(|legend| legend_rows(legend)).max().unwrap_or(0) as u16);
    for ((chart, slot), legend) in charts.iter().zip(slots(charts, area)).zip(legends) {
        let above = Constraint::Length((!chart.title.is_empty()).into());
        let [top, body, bottom] = Layout::vertical([above, Constraint::Fill(1), below]).areas(slot);
        look.put(buffer, top, (0, 0), &chart.title, look.theme.strong);
        legend.iter().for_each(|entry| look.put(buffer, bottom, entry.place, &entry.text, entry.style));
        match &chart.plot {
            Plot::Histograms { classes, values, threshold } => {
                histogram::draw(look, classes, values, *threshold, body, buffer)
            }
            Plot::Boxes { classes, percentiles, range } => {
                box_plot::draw(look, classes, percentiles, *range, body, buffer)
            }
            Plot::Rates { labels, bands } => rates::draw(look, labels, bands, body, buffer),
            Plot::HeatMap { labels, map, worst, cursor } => {
                heat_map::draw(look, labels, map, *worst, *cursor, body, buffer)
            }
            Plot::Scatter { classes, scatter, ranges } => {
                scatter::draw(look, classes, scatter, *ranges, body, buffer)
            }
            Plot::Lines { ranges, traces, .. } => curve::draw(look, traces, *ranges, body, buffer),
        }
    }
}

fn slots(charts: &[Chart], area: Rect) -> Vec<Rect> {
    Layout::horizontal(vec![Constraint::Fill(1); charts.len()]).spacing(GUTTER).split(area).to_vec()
}

fn legend_rows(legend: &[LegendEntry]) -> usize {
    legend.last().map_or(0, |entry| entry.place.1 + 1)
}

/// The axes' titles and then the marks, flowing into as many rows as they need.
fn legend(look: &Look, plot: &Plot, slot: Rect) -> Vec<LegendEntry> {
    let (Plot::Scatter { scatter: crate::diagnosis::ScatterPoints { axes, .. }, .. }
    | Plot::Lines { axes, .. }) = plot
    else {
        return Vec::new();
    };
    let mut phrases =
        vec![(format!("↑ {}", axes[1]), look.theme.faint), (format!("→ {}", axes[0]), look.theme.faint)];
    if let Plot::Scatter { classes, .. } = plot {
        let entries = classes.iter().enumerate();
        phrases.extend(entries.map(|(at, class)| {
            (format!("{} {}", class_mark(at, classes.len()), class.name), look.theme.class(at))
        }));
    }
    if let Plot::Lines { traces, .. } = plot {
        for trace in traces.iter().filter(|trace| !trace.name.is_empty()) {
            let (mark, style) = curve::pen(look, trace, traces);
            phrases.push((format!("{} {}", mark.unwrap_or(look.glyphs.dot), trace.name), style));
        }
    }
    let (mut entries, mut x, mut y) = (Vec::new(), 0, 0);
    for (text, style) in phrases {
        let cells = width(&look.text(&text));
        if x > 0 && x + cells > slot.width.into() {
            (x, y) = (0, y + 1);
        }
        entries.push(LegendEntry { text, style, place: (x, y) });
        x += cells + 2;
    }
    entries
}
