//! A histogram for each class over one axis, with a threshold.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::Look;
use super::axis::{cell, gutter, ruler};
use super::bars::eighths;
use super::look::set;

#[derive(Debug, Clone, Default)]
pub struct Series<'a> {
    pub name: &'a str,
    /// Picks the colour.
    pub class: usize,
    /// Even bins over the range, stretched to the plot; [`Histogram::bins`] says how many suit.
    pub counts: Vec<usize>,
    /// Values for a strip of marks under the bars; may be empty.
    pub marks: &'a [f64],
}

/// Each class is scaled to its own peak, so that a rare one stays visible. The last row is the axis.
#[derive(Debug, Clone)]
pub struct Histogram<'a> {
    pub look: &'a Look,
    /// From the top.
    pub series: &'a [Series<'a>],
    pub range: [f64; 2],
    pub threshold: Option<f64>,
}

impl Histogram<'_> {
    /// How many bins suit a chart of this width with these names, for a table of `rows`.
    pub fn bins<'a>(look: &Look, width: u16, names: impl Iterator<Item = &'a str>, rows: usize) -> usize {
        let cells = usize::from(gutter(look, Rect::new(0, 0, width, 1), names)[1].width);
        let smooth = 3 * rows.isqrt() + 1;
        (cells / cells.div_ceil(smooth).max(1)).max(1)
    }
}

impl Widget for Histogram<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let look = self.look;
        let [names, plot] = gutter(look, area, self.series.iter().map(|series| series.name));
        let (cells, rows) = (usize::from(plot.width), usize::from(plot.height).saturating_sub(1));
        let band = (rows / self.series.len().max(1)).max(1);
        let shown = self.series.len().min(rows);

        for (at, series) in self.series.iter().take(shown).enumerate() {
            let (top, style) = (at * band, look.theme.class(series.class));
            let height = band - usize::from(band > 2 && !series.marks.is_empty());
            let peak = series.counts.iter().copied().max().unwrap_or(0).max(1) as f64;
            // A blank row keeps a tall class from touching the one above.
            let tallest = if height > 3 { height - 1 } else { height };
            look.put(buffer, names, (0, top + height - 1), series.name, style.bold());
            for x in 0..cells {
                let count =
                    series.counts.get((2 * x + 1) * series.counts.len() / (2 * cells)).copied().unwrap_or(0);
                for (up, filled) in eighths(count as f64 / peak, tallest).enumerate() {
                    set(buffer, plot, (x, top + height - 1 - up), look.glyphs.rising[filled], style);
                }
            }
            for &mark in series.marks.iter().filter(|_| height < band) {
                set(buffer, plot, (cell(mark, self.range, cells), top + height), '\'', style);
            }
        }
        if let Some(threshold) = self.threshold {
            // One that lies off the plot is pointed at from the edge.
            let glyph = match self.range {
                [low, _] if threshold < low => '<',
                [_, high] if threshold > high => '>',
                _ => look.glyphs.cut,
            };
            let x = cell(threshold, self.range, cells);
            (0..shown * band).for_each(|y| set(buffer, plot, (x, y), glyph, look.theme.strong));
        }
        ruler(look, buffer, plot, shown * band, self.range);
    }
}
