//! A box and whiskers for each class over one axis.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::Look;
use super::axis::{cell, gutter, ruler};
use super::look::set;

#[derive(Debug, Clone)]
pub struct BoxRow<'a> {
    pub name: &'a str,
    pub class: usize,
    /// Low whisker, lower quartile, median, upper quartile, high whisker. NaN for a class without values.
    pub five: [f64; 5],
}

/// A row for each box, then the axis.
#[derive(Debug, Clone)]
pub struct BoxPlot<'a> {
    pub look: &'a Look,
    pub rows: &'a [BoxRow<'a>],
    pub range: [f64; 2],
}

impl Widget for BoxPlot<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (look, glyphs) = (self.look, self.look.glyphs);
        let [names, plot] = gutter(look, area, self.rows.iter().map(|row| row.name));
        let shown = self.rows.len().min(usize::from(area.height).saturating_sub(1));
        for (y, row) in self.rows.iter().take(shown).enumerate() {
            let style = look.theme.class(row.class);
            look.put(buffer, names, (0, y), row.name, style.bold());
            let [low, lower, median, upper, high] =
                row.five.map(|value| cell(value, self.range, plot.width.into()));
            for x in (low..=high).filter(|_| !row.five[2].is_nan()) {
                let glyph = match x {
                    _ if x == median => glyphs.point,
                    _ if (lower..=upper).contains(&x) => glyphs.heavy,
                    _ if x == low => glyphs.ends[0],
                    _ if x == high => glyphs.ends[1],
                    _ => glyphs.horizontal,
                };
                set(buffer, plot, (x, y), glyph, style);
            }
        }
        ruler(look, buffer, plot, shown, self.range);
    }
}
