//! Charts as lines of text, drawn by the same code as in the workbench.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::chart::{self, Look, width};
use crate::present::Chart;

/// Two charts stand abreast on a page at least this wide.
const ROOM_FOR_TWO: usize = 76;
/// A page is scrolled through, so its charts are kept lower than on a screen.
const TALLEST: usize = 20;

pub fn lines(look: &Look, charts: &[Chart], room: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for row in charts.chunks(if room >= ROOM_FOR_TWO { 2 } else { 1 }) {
        let heights = chart::heights(look, row, room as u16);
        let height =
            if row[0].is_wide() { *heights.end() } else { TALLEST.clamp(*heights.start(), *heights.end()) };
        let mut buffer = Buffer::empty(Rect::new(0, 0, room as u16, height as u16));
        chart::draw(look, row, buffer.area, &mut buffer);
        lines.extend(buffer.content.chunks(room).map(read_row));
    }
    lines
}

fn read_row(cells: &[Cell]) -> Line<'static> {
    let (mut line, mut hidden) = (Line::default(), 0);
    for cell in cells {
        // A wide character covers the cell after it.
        if hidden == 0 {
            line.push_span(Span::styled(cell.symbol().to_owned(), cell.style()));
            hidden = width(cell.symbol()).max(1);
        }
        hidden -= 1;
    }
    line
}
