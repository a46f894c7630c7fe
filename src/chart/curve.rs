//! Lines through points, over two axes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Line};

use super::Look;
use super::axis::{cell, frame};
use super::look::set;

#[derive(Debug, Clone)]
pub struct Trace<'a> {
    /// Joined in order. A single point shows only its mark.
    pub points: &'a [[f64; 2]],
    pub style: Style,
    /// Drawn on each point, to tell traces apart without colour.
    pub mark: Option<char>,
}

/// Later traces cover earlier ones.
#[derive(Debug, Clone)]
pub struct Curve<'a> {
    pub look: &'a Look,
    pub traces: &'a [Trace<'a>],
    /// Horizontal, then vertical; an empty title takes no row.
    pub titles: [&'a str; 2],
    pub ranges: [[f64; 2]; 2],
}

impl Curve<'_> {
    /// A range that holds the values, and is at least `least` long.
    pub fn span(values: impl Iterator<Item = f64>, least: f64) -> [f64; 2] {
        let ends = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
        let [low, high] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
        [low.min(high - least), high]
    }
}

impl Widget for Curve<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (look, [across, up]) = (self.look, self.ranges);
        let plot = frame(look, buffer, area, self.titles, self.ranges);
        if plot.is_empty() {
            return;
        }
        let (cells, rows) = (usize::from(plot.width), usize::from(plot.height));
        for trace in self.traces {
            let finite = trace.points.iter().filter(|[x, y]| (x + y).is_finite());
            let points: Vec<_> =
                finite.map(|&[x, y]| [x.max(across[0]).min(across[1]), y.max(up[0]).min(up[1])]).collect();
            let stands_out = trace.style == look.theme.accent && trace.mark.is_none();
            let marker =
                if look.ascii { Marker::Custom(if stands_out { '*' } else { '.' }) } else { Marker::Braille };
            let color = trace.style.fg.unwrap_or_default();
            let canvas = Canvas::default().marker(marker).x_bounds(across).y_bounds(up).paint(|context| {
                for pair in points.windows(2) {
                    context.draw(&Line::new(pair[0][0], pair[0][1], pair[1][0], pair[1][1], color));
                }
            });
            canvas.render(plot, buffer);
            if let Some(mark) = trace.mark {
                for &[x, y] in &points {
                    set(
                        buffer,
                        plot,
                        (cell(x, across, cells), rows - 1 - cell(y, up, rows)),
                        mark,
                        trace.style,
                    );
                }
            }
        }
    }
}
