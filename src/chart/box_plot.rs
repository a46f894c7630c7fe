//! A box and whiskers for each class over one axis.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Look;
use super::axis::{cell, gutter, ruler};
use super::look::set;
use crate::present::ShownClass;

/// The last class is on top, as in a histogram. The percentiles of a class without values are NaN.
pub(super) fn draw(
    look: &Look,
    classes: &[ShownClass],
    percentiles: &[[f64; 5]],
    range: [f64; 2],
    area: Rect,
    buffer: &mut Buffer,
) {
    let ([names, plot], glyphs) = (gutter(look, area, classes.iter().map(|class| &*class.name)), look.glyphs);
    let shown = classes.len().min(usize::from(area.height).saturating_sub(1));
    for (y, at) in (0..shown).rev().enumerate() {
        let style = look.theme.class(at);
        look.put(buffer, names, (0, y), &look.clip_name(&classes[at].name, names.width.into()), style.bold());
        if percentiles[at][0].is_nan() {
            continue;
        }
        let [low, lower, median, upper, high] =
            percentiles[at].map(|value| cell(value, range, plot.width.into()));
        for x in low..=high {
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
    ruler(look, buffer, plot, shown, range);
}
