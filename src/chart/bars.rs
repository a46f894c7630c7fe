//! Bars of one line, as strings of exactly the width asked for, to set into a table.

use super::Look;
use super::axis::cell;

/// How many eighths of each cell a share fills. Anything above 0 shows.
pub(super) fn eighths(share: f64, cells: usize) -> impl DoubleEndedIterator<Item = usize> {
    let filled = ((share.min(1.0) * cells as f64 * 8.0).round() as usize).max(1);
    let filled = if share > 0.0 { filled } else { 0 };
    (0..cells).map(move |at| filled.saturating_sub(at * 8).min(8))
}

impl Look {
    /// A bar for a share from 0 to 1.
    pub fn bar(&self, share: f64, cells: usize) -> String {
        eighths(share, cells).map(|filled| self.glyphs.widening[filled]).collect()
    }

    /// A bar to the left or right of a centre line, for a value from −1 to 1.
    pub fn signed_bar(&self, value: f64, cells: usize) -> String {
        let half = cells.saturating_sub(1) / 2;
        let left = eighths(-value, half).rev().map(|filled| self.glyphs.widening_left[filled]);
        let right = self.bar(value, half);
        left.chain([self.glyphs.vertical]).chain(right.chars()).chain([' ']).take(cells).collect()
    }

    /// A point within its interval, on a scale over `range`, against an optional line of reference.
    pub fn interval_bar(
        &self,
        value: f64,
        interval: [f64; 2],
        reference: Option<f64>,
        range: [f64; 2],
        cells: usize,
    ) -> String {
        let at = |value| cell(value, range, cells);
        let glyph = |x| match x {
            _ if x == at(value) => self.glyphs.point,
            _ if Some(x) == reference.map(at) => self.glyphs.cut,
            _ if x == at(interval[0]) => self.glyphs.ends[0],
            _ if x == at(interval[1]) => self.glyphs.ends[1],
            _ if (at(interval[0])..at(interval[1])).contains(&x) => self.glyphs.horizontal,
            _ => ' ',
        };
        (0..cells).map(glyph).collect()
    }
}
