//! A grid of values as shades, with the band near the best drawn solid.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Look;
use super::axis::{cell, gutter, ruler, window};
use super::look::set;
use crate::diagnosis::MetricGrid;
use crate::present::span;

/// The best cell is a `*` and the cursor an `X`. Where the rows do not all fit, they follow the cursor.
pub(super) fn draw(
    look: &Look,
    labels: &[String],
    map: &MetricGrid,
    worst: f64,
    cursor: Option<(usize, usize)>,
    area: Rect,
    buffer: &mut Buffer,
) {
    let [names, plot] = gutter(look, area, labels.iter().map(String::as_str));
    let shown =
        window(cursor.map_or(0, |(row, _)| row), labels.len(), usize::from(area.height).saturating_sub(1));
    let (cells, columns, solid) =
        (usize::from(plot.width), map.thresholds.len(), look.glyphs.shades.len() - 1);
    for (y, row) in shown.clone().enumerate() {
        look.put(buffer, names, (0, y), &labels[row], look.theme.plain);
        for x in 0..cells {
            let value = map.values[row][(2 * x + 1) * columns / (2 * cells)];
            if (value - map.near_best) * (map.near_best - worst) >= 0.0 {
                set(buffer, plot, (x, y), look.glyphs.shades[solid], look.theme.good);
            } else {
                set(
                    buffer,
                    plot,
                    (x, y),
                    look.glyphs.shades[cell(value, [worst, map.near_best], solid)],
                    look.theme.faint,
                );
            }
        }
    }
    for (mark, glyph, style) in [(Some(map.best), '*', look.theme.strong), (cursor, 'X', look.theme.cursor)] {
        if let Some((row, column)) = mark.filter(|(row, _)| shown.contains(row)) {
            set(buffer, plot, ((2 * column + 1) * cells / (2 * columns), row - shown.start), glyph, style);
        }
    }
    let [low, high] = span(map.thresholds.iter().copied(), 0.0);
    let half = (high - low) / (2 * columns.max(2) - 2) as f64;
    ruler(look, buffer, plot, shown.len(), [low - half, high + half]);
}
