//! A table in aligned columns. Long words wrap, so that nothing is cut off.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::wrap;
use crate::chart::{Look, width};
use crate::report::document::{Bar, Cell, Table};

const MISSING: usize = 2;
const INDENT: usize = 2;
const BAR: usize = 11;
const INTERVAL_BAR: usize = 22;
/// Words are not squeezed into fewer cells than this.
const NARROWEST: usize = 12;

#[derive(Clone, Copy)]
struct Column {
    index: usize,
    cells: usize,
    flush_right: bool,
}

/// Columns that find no room continue below, beside the first one again.
pub fn lines(look: &Look, table: &Table, room: usize) -> Vec<Line<'static>> {
    let mut parts: Vec<Vec<Column>> = Vec::new();
    for column in layout(look, table, room) {
        match parts.last_mut() {
            None => parts.push(vec![column]),
            Some(part) if part.len() == 1 || breadth(part) + column.cells + MISSING <= room => {
                part.push(column)
            }
            Some(_) => parts.push(vec![parts[0][0], column]),
        }
    }
    parts.iter().map(|columns| part(look, table, columns)).collect::<Vec<_>>().join(&Line::default())
}

fn breadth(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.cells + MISSING).sum()
}

fn part(look: &Look, table: &Table, columns: &[Column]) -> Vec<Line<'static>> {
    let mut header: Vec<_> =
        columns.iter().map(|column| wrap(look, &table.header[column.index], column.cells)).collect();
    let depth = header.iter().map(Vec::len).max().unwrap_or(0);
    header.iter_mut().for_each(|lines| drop(lines.splice(..0, vec![String::new(); depth - lines.len()])));
    let mut lines = abreast(columns, &header, "  ", |_| look.theme.faint);
    for row in &table.rows {
        let cells: Vec<_> =
            columns.iter().map(|column| draw(look, &row.cells[column.index], column.cells)).collect();
        let (mark, style) = if row.stressed { ("> ", look.theme.strong) } else { ("  ", look.theme.plain) };
        let style = |column: &Column| if table.holds_bars(column.index) { look.theme.accent } else { style };
        lines.extend(abreast(columns, &cells, mark, style));
    }
    lines
}

/// Gives up in turn, until the table fits: one-line headers, the length of long words, and the bars.
fn layout(look: &Look, table: &Table, room: usize) -> Vec<Column> {
    let excess = |columns: &[Column]| breadth(columns).saturating_sub(room);
    let measured = |bars: bool, header_width: &dyn Fn(&str) -> usize| -> Vec<Column> {
        let column = |index: usize| {
            let body = table.column(index).map(|cell| natural_width(look, cell)).max().unwrap_or(0);
            let cells = body.max(header_width(&look.text(&table.header[index])));
            Column { index, cells, flush_right: table.holds_numbers(index) }
        };
        (0..table.header.len()).filter(|&index| bars || !table.holds_bars(index)).map(column).collect()
    };
    let roomy = measured(true, &width);
    if excess(&roomy) == 0 {
        return roomy;
    }
    let squeezed = |bars: bool, narrowest: usize| {
        let mut columns = measured(bars, &|header| width_on_two_lines(header).min(2 * NARROWEST));
        for _ in 0..excess(&columns) {
            let wordy =
                columns.iter_mut().filter(|column| !column.flush_right && !table.holds_bars(column.index));
            match wordy.max_by_key(|column| column.cells) {
                Some(widest) if widest.cells > narrowest => widest.cells -= 1,
                _ => break,
            }
        }
        columns
    };
    Some(squeezed(true, NARROWEST + 6))
        .filter(|columns| excess(columns) == 0)
        .unwrap_or_else(|| squeezed(false, NARROWEST))
}

fn width_on_two_lines(text: &str) -> usize {
    let broken = text.match_indices(' ').map(|(at, _)| width(&text[..at]).max(width(&text[at + 1..])));
    broken.fold(width(text), usize::min)
}

fn natural_width(look: &Look, cell: &Cell) -> usize {
    match cell {
        Cell::Bar(Bar::Interval { .. }) => INTERVAL_BAR,
        Cell::Bar(_) => BAR,
        Cell::Indented(text) => INDENT + width(&look.text(text)),
        other => width(&look.text(other.text().unwrap_or_default())),
    }
}

fn draw(look: &Look, cell: &Cell, cells: usize) -> Vec<String> {
    match *cell {
        Cell::Bar(Bar::Share(share)) => vec![look.bar(share, cells)],
        Cell::Bar(Bar::Signed(value)) => vec![look.signed_bar(value, cells)],
        Cell::Bar(Bar::Interval { value, interval, reference, range }) => {
            vec![look.interval_bar(value, interval, reference, range, cells)]
        }
        Cell::Indented(ref text) => {
            wrap(look, text, cells - INDENT).iter().map(|line| " ".repeat(INDENT) + line).collect()
        }
        ref other => wrap(look, other.text().unwrap_or_default(), cells),
    }
}

/// One row, of as many lines as its deepest cell.
fn abreast(
    columns: &[Column],
    cells: &[Vec<String>],
    mark: &'static str,
    style: impl Fn(&Column) -> Style,
) -> Vec<Line<'static>> {
    let line = |depth: usize| {
        let spans = columns.iter().zip(cells).flat_map(|(column, lines)| {
            let text = lines.get(depth).cloned().unwrap_or_default();
            let padding = column.cells.saturating_sub(width(&text));
            let before = if column.flush_right { padding } else { 0 };
            [
                " ".repeat(before).into(),
                Span::styled(text, style(column)),
                " ".repeat(padding - before + MISSING).into(),
            ]
        });
        Line::from_iter([Span::from(if depth == 0 { mark } else { "  " })].into_iter().chain(spans))
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::ThemeName;
    use crate::report::text::print;

    #[test]
    fn a_narrow_page_drops_bars_and_wraps_words() {
        let row = vec![
            Cell::Words("宽 name of some length".into()),
            Cell::Bar(Bar::Share(1.0)),
            Cell::Number("0.5".into()),
        ];
        let (look, table) =
            (Look::new(false, ThemeName::Mono), Table::new(["column", "", "AUC alone"], [row]));
        let drawn = |room| print(&lines(&look, &table, room), false);
        let roomy = "  column                               AUC alone\n  宽 name of some length  ███████████        0.5\n";
        assert_eq!(drawn(60), roomy);
        assert_eq!(
            drawn(24),
            "                     AUC\n  column           alone\n  宽 name of some    0.5\n  length\n"
        );
    }

    #[test]
    fn numbers_that_find_no_room_continue_below() {
        let row = Vec::from(["1", "0.25", "0.50"].map(|text| Cell::Number(text.into())));
        let lines = lines(&Look::new(true, ThemeName::Mono), &Table::new(["n", "a", "b"], [row]), 12);
        assert_eq!(print(&lines, false), "  n     a\n  1  0.25\n\n  n     b\n  1  0.50\n");
    }
}
