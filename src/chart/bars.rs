//! Bars of one line, as strings of exactly the width asked for, to set into a table.

use super::Look;
use super::axis::cell;
use crate::present::Bar;

/// How many eighths of each cell a share fills. Anything above 0 shows.
pub(super) fn eighths(share: f64, cells: usize) -> impl Iterator<Item = usize> {
    let filled = ((share.min(1.0) * cells as f64 * 8.0).round() as usize).max(1);
    let filled = if share > 0.0 { filled } else { 0 };
    (0..cells).map(move |at| filled.saturating_sub(at * 8).min(8))
}

impl Look {
    pub fn bar(&self, bar: Bar, cells: usize) -> String {
        let glyphs = self.glyphs;
        match bar {
            Bar::Share(share) => eighths(share, cells).map(|filled| glyphs.widening[filled]).collect(),
            Bar::Interval { value, interval: [low, high], reference, range } => {
                let at = |value| cell(value, range, cells);
                let glyph = |x| match x {
                    _ if x == at(value) => glyphs.point,
                    _ if Some(x) == reference.map(at) => glyphs.cut,
                    _ if x == at(low) => glyphs.ends[0],
                    _ if x == at(high) => glyphs.ends[1],
                    _ if (at(low)..at(high)).contains(&x) => glyphs.horizontal,
                    _ => ' ',
                };
                (0..cells).map(glyph).collect()
            }
        }
    }
}
