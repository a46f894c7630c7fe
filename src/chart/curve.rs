//! Lines through points, over two axes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Line};

use super::Look;
use super::axis::{frame, point};
use super::look::set;
use super::scatter::class_mark;
use crate::present::{Stroke, Trace};

/// A trace's mark and style. Lines get marks only where there are several to tell apart without colour.
pub(super) fn pen(look: &Look, trace: &Trace, all: &[Trace]) -> (Option<char>, Style) {
    let lines = all.iter().filter(|other| matches!(other.stroke, Stroke::Series(_))).count();
    match trace.stroke {
        Stroke::Series(series) => ((lines > 1).then(|| class_mark(series, lines)), look.theme.class(series)),
        Stroke::Reference => (None, look.theme.faint),
        Stroke::Here => (Some('X'), look.theme.cursor),
    }
}

pub(super) fn draw(look: &Look, traces: &[Trace], ranges: [[f64; 2]; 2], area: Rect, buffer: &mut Buffer) {
    let Some(plot) = frame(look, buffer, area, ranges) else { return };
    for trace in traces {
        let (mark, style) = pen(look, trace, traces);
        let marker = match trace.stroke {
            _ if !look.ascii => Marker::Braille,
            Stroke::Series(_) if mark.is_none() => Marker::Custom('*'),
            _ => Marker::Custom('.'),
        };
        let canvas =
            Canvas::default().marker(marker).x_bounds(ranges[0]).y_bounds(ranges[1]).paint(|context| {
                for (&[x1, y1], &[x2, y2]) in trace.points.iter().zip(trace.points.iter().skip(1)) {
                    context.draw(&Line::new(x1, y1, x2, y2, style.fg.unwrap_or_default()));
                }
            });
        canvas.render(plot, buffer);
        if let Some(mark) = mark {
            trace.points.iter().for_each(|&at| set(buffer, plot, point(at, ranges, plot), mark, style));
        }
    }
}
