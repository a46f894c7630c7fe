//! A histogram for each class over one axis, with a threshold.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Look;
use super::axis::{cell, gutter, ruler};
use super::bars::eighths;
use super::look::set;
use crate::metrics::Distribution;
use crate::present::{ShownClass, range_of};

/// Up to this many rows, each gets a mark under its class's bars.
const MARKED_ROWS: usize = 200;

pub(super) fn draw(
    look: &Look,
    classes: &[ShownClass],
    values: &[Distribution],
    threshold: Option<f64>,
    area: Rect,
    buffer: &mut Buffer,
) {
    let [names, plot] = gutter(look, area, classes.iter().map(|class| &*class.name));
    let (cells, lines) = (usize::from(plot.width), usize::from(plot.height).saturating_sub(1));
    let (band, shown) = ((lines / classes.len().max(1)).max(1), classes.len().min(lines));
    let (range, rows) =
        (range_of(classes, values), classes.iter().map(|class| values[class.index].rows()).sum::<usize>());
    // Few rows get wide bins, each a whole number of cells.
    let bins = (cells / cells.div_ceil(3 * rows.isqrt() + 1).max(1)).max(1);
    let height = band - usize::from(band > 2 && rows <= MARKED_ROWS);
    // A blank row keeps a tall class from touching the one above.
    let tallest = if height > 3 { height - 1 } else { height };

    for (place, at) in (0..shown).rev().enumerate() {
        let (floor, style, own) =
            (place * band + height - 1, look.theme.class(at), &values[classes[at].index]);
        let counts = own.histogram(range, bins);
        let peak = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
        look.put(
            buffer,
            names,
            (0, floor),
            &look.clip_name(&classes[at].name, names.width.into()),
            style.bold(),
        );
        for x in 0..cells {
            for (up, filled) in
                eighths(counts[(2 * x + 1) * bins / (2 * cells)] as f64 / peak, tallest).enumerate()
            {
                set(buffer, plot, (x, floor - up), look.glyphs.rising[filled], style);
            }
        }
        if height < band {
            own.distinct()
                .iter()
                .for_each(|&mark| set(buffer, plot, (cell(mark, range, cells), floor + 1), '\'', style));
        }
    }
    if let Some(threshold) = threshold {
        // One that lies off the plot is pointed at from the edge.
        let glyph = match range {
            [low, _] if threshold < low => '<',
            [_, high] if threshold > high => '>',
            _ => look.glyphs.cut,
        };
        (0..shown * band)
            .for_each(|y| set(buffer, plot, (cell(threshold, range, cells), y), glyph, look.theme.strong));
    }
    ruler(look, buffer, plot, shown * band, range);
}
