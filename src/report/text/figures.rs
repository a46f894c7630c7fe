//! Figures in character cells, drawn by the same widgets as the workbench.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::chart::{BoxPlot, BoxRow, Curve, HeatMap, Histogram, Look, Scatter, Series, class_mark, width};
use crate::metrics::Distribution;
use crate::report::document::{Figure, Plot, Stroke, Trace};

/// Two figures stand abreast on a page at least this wide.
const ROOM_FOR_TWO: usize = 76;
/// Up to this many rows, a histogram marks each of them.
const MARKED_ROWS: usize = 150;

pub fn lines(look: &Look, figures: &[Figure], room: usize) -> Vec<Line<'static>> {
    let abreast =
        if room >= ROOM_FOR_TWO && !figures.iter().any(|figure| figure.plot.is_wide()) { 2 } else { 1 };
    let mut lines = Vec::new();
    for row in figures.chunks(abreast) {
        let page = Rect::new(0, 0, room as u16, 0);
        let slots = Layout::horizontal(vec![Constraint::Fill(1); abreast])
            .spacing(4)
            .split(Rect { height: 1, ..page });
        let legends: Vec<_> =
            row.iter().map(|figure| legend(look, &figure.plot, slots[0].width.into())).collect();
        let heights =
            row.iter().zip(&legends).map(|(figure, legend)| 1 + height(&figure.plot) + legend.len());
        let mut buffer = Buffer::empty(Rect { height: heights.max().unwrap_or(0) as u16, ..page });
        for ((figure, legend), &slot) in row.iter().zip(legends).zip(slots.iter()) {
            look.put(&mut buffer, slot, (0, 0), &figure.title, look.theme.strong);
            let plot = Rect { y: 1, height: height(&figure.plot) as u16, ..slot };
            draw(look, &figure.plot, plot, &mut buffer);
            for (line, y) in legend.into_iter().zip(plot.bottom()..) {
                line.render(Rect { y, ..slot }, &mut buffer);
            }
        }
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.extend(buffer.content.chunks(room).map(read_row));
    }
    lines
}

fn height(plot: &Plot) -> usize {
    match plot {
        Plot::Histograms { classes, .. } => classes.len() * (12 / classes.len().max(1)).clamp(2, 6) + 1,
        Plot::Boxes { fives, .. } => fives.len() + 1,
        Plot::HeatMap { labels, .. } => labels.len() + 1,
        Plot::Scatter { .. } => 18,
        Plot::Lines { .. } => 12,
    }
}

fn draw(look: &Look, plot: &Plot, area: Rect, buffer: &mut Buffer) {
    match plot {
        Plot::Histograms { names, classes, threshold } => {
            let (range, rows) =
                (Distribution::plot_range(classes), classes.iter().map(Distribution::rows).sum::<usize>());
            let bins = Histogram::bins(
                look,
                area.width,
                names.iter().copied(),
                (2 * rows / classes.len().max(2)).max(50),
            );
            let series = classes.iter().zip(names).enumerate().rev().map(|(class, (scores, name))| {
                let marks = if rows <= MARKED_ROWS { scores.distinct() } else { &[] };
                Series { name, class, counts: scores.histogram(range, bins), marks }
            });
            Histogram { look, series: &series.collect::<Vec<_>>(), range, threshold: *threshold }
                .render(area, buffer);
        }
        Plot::Boxes { names, fives, range } => {
            let rows = names.iter().zip(fives).enumerate().map(|(class, (name, &five))| BoxRow {
                name,
                class,
                five,
            });
            BoxPlot { look, rows: &rows.collect::<Vec<_>>(), range: *range }.render(area, buffer);
        }
        Plot::HeatMap { labels, map, scale } => {
            let range = Curve::span(map.thresholds.iter().copied(), 0.0);
            HeatMap {
                look,
                labels,
                values: &map.values,
                range,
                scale: *scale,
                best: Some(map.best),
                cursor: None,
            }
            .render(area, buffer);
        }
        Plot::Scatter { scatter, .. } => {
            let titles = scatter.axes.each_ref().map(String::as_str);
            Scatter {
                look,
                points: &scatter.points,
                centroids: &scatter.centroids,
                titles,
                ranges: scatter.ranges,
            }
            .render(area, buffer);
        }
        Plot::Lines { axes, ranges, traces } => {
            let drawn = traces.iter().map(|trace| {
                let (mark, style) = pen(look, trace, traces);
                crate::chart::Trace { points: &trace.points, style, mark }
            });
            Curve { look, traces: &drawn.collect::<Vec<_>>(), titles: *axes, ranges: *ranges }
                .render(area, buffer);
        }
    }
}

/// Lines get marks only where there are several to tell apart without colour.
fn pen(look: &Look, trace: &Trace, all: &[Trace]) -> (Option<char>, Style) {
    let lines = all.iter().filter(|other| matches!(other.stroke, Stroke::Series(_))).count();
    match trace.stroke {
        Stroke::Series(series) => ((lines > 1).then(|| class_mark(series, lines)), look.theme.class(series)),
        Stroke::Reference => (None, look.theme.faint),
        Stroke::Here => (Some(look.glyphs.point), look.theme.strong),
    }
}

/// Entries flow into as many lines as they need.
fn legend(look: &Look, plot: &Plot, room: usize) -> Vec<Line<'static>> {
    let entries: Vec<(char, Style, &str)> = match plot {
        Plot::Scatter { names, .. } => {
            let entry = |(class, &name)| (class_mark(class, names.len()), look.theme.class(class), name);
            names.iter().enumerate().map(entry).collect()
        }
        Plot::Lines { traces, .. } => {
            let pens = traces.iter().map(|trace| (pen(look, trace, traces), &*trace.name));
            pens.filter_map(|((mark, style), name)| Some((mark?, style, name))).collect()
        }
        _ => Vec::new(),
    };
    let mut lines: Vec<Line> = Vec::new();
    for (mark, style, name) in entries {
        let entry = Span::styled(format!("{mark} {}  ", look.clip(name, room - 2)), style);
        match lines.last_mut() {
            Some(line) if line.width() + entry.width() <= room + 2 => line.push_span(entry),
            _ => lines.push(entry.into()),
        }
    }
    lines
}

fn read_row(cells: &[ratatui::buffer::Cell]) -> Line<'static> {
    let (mut line, mut hidden) = (Line::default(), 0);
    for cell in cells {
        // A wide character covers the cell after it.
        if hidden == 0 {
            line.push_span(Span::styled(cell.symbol().to_owned(), cell.style()));
            hidden = width(cell.symbol()).max(1);
        }
        hidden -= 1;
    }
    line
}
