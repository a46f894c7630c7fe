//! A grid of values as shades, with the band near the best drawn solid.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::Look;
use super::axis::{cell, gutter, ruler};
use super::look::set;

/// A row for each row of values, then the axis. The best cell is a `*` and the cursor an `X`.
#[derive(Debug, Clone)]
pub struct HeatMap<'a> {
    pub look: &'a Look,
    pub labels: &'a [String],
    /// Each row is stretched to the plot.
    pub values: &'a [Vec<f64>],
    /// The positions of a row's first and last value.
    pub range: [f64; 2],
    /// The worst value and the start of the band near the best. Descending where lower is better.
    pub scale: [f64; 2],
    /// Row and column.
    pub best: Option<(usize, usize)>,
    pub cursor: Option<(usize, usize)>,
}

impl Widget for HeatMap<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (look, [worst, near_best]) = (self.look, self.scale);
        let [names, plot] = gutter(look, area, self.labels.iter().map(String::as_str));
        let shown = self.values.len().min(usize::from(area.height).saturating_sub(1));
        let (cells, columns) = (usize::from(plot.width), self.values.first().map_or(0, Vec::len).max(1));
        for (y, (row, label)) in self.values.iter().zip(self.labels).take(shown).enumerate() {
            look.put(buffer, names, (0, y), label, look.theme.plain);
            for x in 0..cells {
                let Some(&value) = row.get((2 * x + 1) * columns / (2 * cells)) else { continue };
                let (shade, style) = match (value - near_best) * (near_best - worst) >= 0.0 {
                    true => (4, look.theme.good),
                    false => (cell(value, self.scale, 4), look.theme.faint),
                };
                set(buffer, plot, (x, y), look.glyphs.shades[shade], style);
            }
        }
        for (mark, glyph, style) in
            [(self.best, '*', look.theme.strong), (self.cursor, 'X', look.theme.cursor)]
        {
            if let Some((y, column)) = mark.filter(|mark| mark.0 < shown) {
                set(buffer, plot, ((2 * column + 1) * cells / (2 * columns), y), glyph, style);
            }
        }
        let half = (self.range[1] - self.range[0]) / (2 * columns.max(2) - 2) as f64;
        ruler(look, buffer, plot, shown, [self.range[0] - half, self.range[1] + half]);
    }
}
