//! Points of several classes in a plane, a letter for each class.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use super::Look;
use super::axis::{cell, frame};
use super::look::set;

/// The mark of a class among `classes`, which tells it apart without colour.
pub fn class_mark(class: usize, classes: usize) -> char {
    let marks: &[u8] = if classes <= 3 { b"ox+" } else { b"abcdefghijklmnopqrstuvwxyz0123456789" };
    marks[class % marks.len()].into()
}

/// A centroid is its class's mark in capitals, reversed.
#[derive(Debug, Clone)]
pub struct Scatter<'a> {
    pub look: &'a Look,
    /// By class.
    pub points: &'a [Vec<[f64; 2]>],
    pub centroids: &'a [[f64; 2]],
    /// Horizontal, then vertical; an empty title takes no row.
    pub titles: [&'a str; 2],
    pub ranges: [[f64; 2]; 2],
}

impl Widget for Scatter<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let plot = frame(self.look, buffer, area, self.titles, self.ranges);
        if plot.is_empty() {
            return;
        }
        let (cells, rows, classes) = (usize::from(plot.width), usize::from(plot.height), self.points.len());
        let place =
            |[x, y]: [f64; 2]| (cell(x, self.ranges[0], cells), rows - 1 - cell(y, self.ranges[1], rows));
        // A shared cell goes to the class with the largest share of its own points there, so a rare one shows.
        let mut claims = vec![0.0; cells * rows];
        for (class, points) in self.points.iter().enumerate() {
            let mut shares = vec![0.0; cells * rows];
            for (x, y) in points.iter().copied().map(place) {
                let at = y * cells + x;
                shares[at] += 1.0 / points.len() as f64;
                if shares[at] > claims[at] {
                    claims[at] = shares[at];
                    set(buffer, plot, (x, y), class_mark(class, classes), self.look.theme.class(class));
                }
            }
        }
        for (class, &centroid) in self.centroids.iter().enumerate().filter(|(_, at)| !at[0].is_nan()) {
            let style = self.look.theme.class(class).reversed().bold();
            set(buffer, plot, place(centroid), class_mark(class, classes).to_ascii_uppercase(), style);
        }
    }
}
