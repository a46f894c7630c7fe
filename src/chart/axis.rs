//! Scales, round ticks and the axes that the charts share.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::look::set;
use super::{Look, width};
use crate::text::significant;

/// The cell, of `cells`, that holds a value. Values beyond the range fall into the end cells.
pub(super) fn cell(value: f64, [low, high]: [f64; 2], cells: usize) -> usize {
    (((value - low) / (high - low) * cells as f64) as usize).min(cells.saturating_sub(1))
}

/// The column and row of a point in a plot that is not empty.
pub(super) fn point([x, y]: [f64; 2], [across, up]: [[f64; 2]; 2], plot: Rect) -> (usize, usize) {
    let rows = usize::from(plot.height);
    (cell(x, across, plot.width.into()), rows - 1 - cell(y, up, rows))
}

/// The rows in view. They turn by the page, so that a step of the cursor redraws two lines and not all.
pub fn window(cursor: usize, len: usize, height: usize) -> Range<usize> {
    let first = (cursor - cursor % height.max(1)).min(len.saturating_sub(height));
    first..len.min(first + height)
}

/// At most about `most` round values within the range, with their labels.
pub fn ticks([low, high]: [f64; 2], most: usize) -> Vec<(f64, String)> {
    // Whole ends mean counts, such as of columns, unless they are those of a share.
    let counts = low.fract() == 0.0 && high.fract() == 0.0 && high > 1.0;
    let rough = ((high - low) / most.max(1) as f64).max(if counts { 1.0 } else { 0.0 });
    let decade = 10f64.powf(rough.log10().floor());
    let Some(step) =
        [1.0, 2.0, 5.0, 10.0].map(|m| m * decade).into_iter().find(|&step| step >= rough * 0.999)
    else {
        return Vec::new();
    };
    let first = (low / step - 1e-9).ceil();
    let values =
        (0..=most + 1).map(|i| (first + i as f64) * step).filter(|&value| value <= high + step * 1e-9);
    values.map(|value| (value, significant(value, 8))).collect()
}

/// Splits off a column on the left that holds the names, or a quarter of the width.
pub(super) fn gutter<'a>(look: &Look, area: Rect, names: impl Iterator<Item = &'a str>) -> [Rect; 2] {
    let widest = names.map(|name| width(&look.text(name))).max().unwrap_or(0);
    let cells = widest.min(usize::from(area.width) / 4) as u16;
    Layout::horizontal([Constraint::Length(cells), Constraint::Fill(1)]).spacing(1).areas(area)
}

/// Draws a rule with the ticks' labels set into it, on one row of `area`.
pub(super) fn ruler(look: &Look, buffer: &mut Buffer, area: Rect, row: usize, range: [f64; 2]) {
    let cells = usize::from(area.width);
    (0..cells).for_each(|x| set(buffer, area, (x, row), look.glyphs.horizontal, look.theme.faint));
    let mut free = 0;
    for (value, label) in ticks(range, (cells / 7).max(2)) {
        let start =
            cell(value, range, cells).saturating_sub(label.len() / 2).min(cells.saturating_sub(label.len()));
        if start >= free {
            look.put(buffer, area, (start, row), &label, look.theme.faint);
            free = start + label.len() + 1;
        }
    }
}

/// Draws both axes, and returns the area left for the plot, if there is any.
pub(super) fn frame(look: &Look, buffer: &mut Buffer, area: Rect, ranges: [[f64; 2]; 2]) -> Option<Rect> {
    let [body, rule] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    let (rows, faint) = (usize::from(body.height), look.theme.faint);
    let labels = ticks(ranges[1], (rows / 2).clamp(2, 6));
    let [names, plot] = gutter(look, body, labels.iter().map(|tick| tick.1.as_str()));
    let edge = usize::from(names.width);
    (0..rows).for_each(|y| set(buffer, body, (edge, y), look.glyphs.vertical, faint));
    for (value, label) in labels {
        let y = rows.saturating_sub(1 + cell(value, ranges[1], rows));
        look.put(buffer, names, (0, y), &format!("{label:>edge$}"), faint);
    }
    set(buffer, rule, (edge, 0), look.glyphs.corner, faint);
    ruler(look, buffer, Rect { x: plot.x, width: plot.width, ..rule }, 0, ranges[0]);
    (!plot.is_empty()).then_some(plot)
}
