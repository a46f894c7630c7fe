//! A listing in aligned columns. Long words wrap, so that nothing is cut off.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::chart::{Look, width, wrap};
use crate::present::{Alignment, Bar, Content, ListingCell, ListingPage};

const SPACING: usize = 2;
const BAR: usize = 11;
const INTERVAL_BAR: usize = 18;
/// Words are not squeezed into fewer cells than this.
const NARROWEST: usize = 12;

#[derive(Clone, Copy)]
struct PrintedColumn {
    index: usize,
    cells: usize,
    alignment: Alignment,
}

/// Columns that find no room continue below, beside the first one again.
pub fn lines(look: &Look, page: &ListingPage, room: usize) -> Vec<Line<'static>> {
    let mut parts: Vec<Vec<PrintedColumn>> = Vec::new();
    for column in layout(look, page, room) {
        match parts.last_mut() {
            None => parts.push(vec![column]),
            Some(part) if part.len() == 1 || breadth(part) + column.cells + SPACING <= room => {
                part.push(column)
            }
            Some(_) => parts.push(vec![parts[0][0], column]),
        }
    }
    parts.iter().map(|columns| part(look, page, columns)).collect::<Vec<_>>().join(&Line::default())
}

fn breadth(columns: &[PrintedColumn]) -> usize {
    columns.iter().map(|column| column.cells + SPACING).sum()
}

fn part(look: &Look, page: &ListingPage, columns: &[PrintedColumn]) -> Vec<Line<'static>> {
    let head = |column: &PrintedColumn| {
        (wrap(look, &page.heads[column.index].title, column.cells), look.theme.faint)
    };
    let mut lines = Vec::new();
    if page.is_titled() {
        lines = abreast(columns, &columns.iter().map(head).collect::<Vec<_>>(), "  ");
    }
    for (at, row) in page.rows.iter().enumerate() {
        let (mark, base) =
            if page.stressed == Some(at) { ("> ", look.theme.strong) } else { ("  ", look.theme.plain) };
        let cell = |column: &PrintedColumn| {
            let lines = match &row[column.index].content {
                Content::Text(text) => wrap(look, text, column.cells),
                Content::Bar(bar) => vec![look.bar(*bar, column.cells)],
            };
            (lines, base.patch(look.theme.style(row[column.index].emphasis)))
        };
        lines.extend(abreast(columns, &columns.iter().map(cell).collect::<Vec<_>>(), mark));
    }
    lines
}

/// Until the listing fits, it gives up the length of its longest words, and then its bars.
fn layout(look: &Look, page: &ListingPage, room: usize) -> Vec<PrintedColumn> {
    let natural = |cell: &ListingCell| match &cell.content {
        Content::Bar(Bar::Interval { .. }) => INTERVAL_BAR,
        Content::Bar(_) => BAR,
        Content::Text(text) => width(&look.text(text)),
    };
    let column = |index: usize| {
        let head = &page.heads[index];
        let title = width(&look.text(&head.title)).min(2 * NARROWEST);
        let cells = page.rows.iter().map(|row| natural(&row[index])).fold(title, usize::max);
        PrintedColumn { index, cells, alignment: head.alignment }
    };
    let squeezed = |mut columns: Vec<PrintedColumn>, narrowest: usize| {
        for _ in room..breadth(&columns) {
            let wordy = columns
                .iter_mut()
                .filter(|column| matches!(column.alignment, Alignment::Words | Alignment::Sentences));
            match wordy.max_by_key(|column| column.cells) {
                Some(widest) if widest.cells > narrowest => widest.cells -= 1,
                _ => break,
            }
        }
        columns
    };
    let mut columns: Vec<_> = (0..page.heads.len()).map(column).collect();
    let with_bars = squeezed(columns.clone(), 2 * NARROWEST);
    if breadth(&with_bars) <= room {
        return with_bars;
    }
    columns.retain(|column| column.alignment != Alignment::Bars);
    squeezed(columns, NARROWEST)
}

/// One row, of as many lines as its deepest cell.
fn abreast(
    columns: &[PrintedColumn],
    cells: &[(Vec<String>, Style)],
    mark: &'static str,
) -> Vec<Line<'static>> {
    let line = |depth: usize| {
        let mut line = Line::from(if depth == 0 { mark } else { "  " });
        for (column, (lines, style)) in columns.iter().zip(cells) {
            let text = lines.get(depth).cloned().unwrap_or_default();
            let padding = column.cells.saturating_sub(width(&text));
            let before = if column.alignment == Alignment::Figures { padding } else { 0 };
            line.extend([
                " ".repeat(before).into(),
                Span::styled(text, *style),
                " ".repeat(padding - before + SPACING).into(),
            ]);
        }
        line
    };
    (0..cells.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chart::ThemeName;
    use crate::present::Listing;
    use crate::report::text::print;

    fn drawn(listing: &Listing, room: usize) -> String {
        print(&lines(&Look::new(true, ThemeName::Mono), &listing.page(0..1), room), false)
    }

    #[test]
    fn a_narrow_page_drops_bars_and_wraps_words() {
        let row =
            Listing::of([()]).words("column", |()| "name of some length").bars("", |()| Bar::Share(1.0));
        let listing = row.figures("AUC", |()| "0.5").listing;
        assert!(drawn(&listing, 60).ends_with("\n  name of some length  ###########  0.5\n"));
        assert_eq!(drawn(&listing, 19), "  column        AUC\n  name of some  0.5\n  length\n");
    }

    #[test]
    fn numbers_that_find_no_room_continue_below() {
        let row =
            Listing::of([()]).figures("n", |()| "1").figures("a", |()| "0.25").figures("b", |()| "0.50");
        assert_eq!(drawn(&row.listing, 12), "  n     a\n  1  0.25\n\n  n     b\n  1  0.50\n");
    }
}
