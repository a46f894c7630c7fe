//! Points of several classes in a plane, a letter for each class.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::Look;
use super::axis::{frame, point};
use super::look::set;
use crate::diagnosis::ScatterPoints;
use crate::present::ShownClass;

/// The mark of a class among `classes`, which tells it apart without colour.
pub(super) fn class_mark(class: usize, classes: usize) -> char {
    let marks: &[u8] = if classes <= 3 { b"ov+" } else { b"abcdefghijkl" };
    marks[class % marks.len()].into()
}

/// A centroid is its class's mark in capitals, reversed.
pub(super) fn draw(
    look: &Look,
    classes: &[ShownClass],
    scatter: &ScatterPoints,
    ranges: [[f64; 2]; 2],
    area: Rect,
    buffer: &mut Buffer,
) {
    let Some(plot) = frame(look, buffer, area, ranges) else { return };
    // A shared cell goes to the class with the largest share of its own points there, so a rare one shows.
    let mut claims = vec![0.0; plot.area() as usize];
    for (at, class) in classes.iter().enumerate() {
        let (points, mut shares) = (&scatter.points[class.index], vec![0.0; claims.len()]);
        for (x, y) in points.iter().map(|&place| point(place, ranges, plot)) {
            let cell = y * usize::from(plot.width) + x;
            shares[cell] += 1.0 / points.len() as f64;
            if shares[cell] > claims[cell] {
                claims[cell] = shares[cell];
                set(buffer, plot, (x, y), class_mark(at, classes.len()), look.theme.class(at));
            }
        }
    }
    for (at, centroid) in classes.iter().map(|class| scatter.centroids[class.index]).enumerate() {
        if !centroid[0].is_nan() {
            let mark = class_mark(at, classes.len()).to_ascii_uppercase();
            set(buffer, plot, point(centroid, ranges, plot), mark, look.theme.class(at).reversed().bold());
        }
    }
}
