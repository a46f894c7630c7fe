//! Tables that fit their pane, and build only the rows in view.

use std::ops::Range;

use ratatui::style::Style;

use super::Pane;

/// A column's title and how it takes room.
#[derive(Debug, Clone, Copy)]
pub enum Head<'a> {
    /// Aligned left, and clipped when room is short.
    Name(&'a str),
    /// Aligned right, and dropped from the end when room is short.
    Figure(&'a str),
    /// Takes what is left.
    Rest(&'a str),
}

pub enum Cell<'a> {
    Text(String, Style),
    /// Made for the width that it gets.
    Bar(Box<dyn Fn(usize) -> String + 'a>, Style),
}

impl<'a> Cell<'a> {
    pub fn plain(text: impl ToString) -> Self {
        Self::Text(text.to_string(), Style::new())
    }

    pub fn bar(style: Style, draw: impl Fn(usize) -> String + 'a) -> Self {
        Self::Bar(Box::new(draw), style)
    }
}

const MISSING: usize = 2;
const NARROWEST_NAME: usize = 14;
const NARROWEST_REST: usize = 9;
const WIDEST_BAR: usize = 41;

/// The rows in view. They turn by the page, so that a step of the cursor redraws two lines and not all.
pub fn window(cursor: usize, len: usize, height: usize) -> Range<usize> {
    let first = (cursor - cursor % height.max(1)).min(len.saturating_sub(height));
    first..len.min(first + height)
}

impl Head<'_> {
    fn title(&self) -> &str {
        let (Self::Name(title) | Self::Figure(title) | Self::Rest(title)) = self;
        title
    }
}

impl Pane<'_> {
    /// The cursor is a glyph as well as a style, and is reversed only when `active`.
    pub fn table<'c>(
        &mut self,
        heads: &[Head],
        len: usize,
        cursor: Option<(usize, bool)>,
        row: impl Fn(usize) -> Vec<Cell<'c>>,
    ) {
        let theme = self.look.theme;
        let titled = heads.iter().any(|head| !head.title().is_empty());
        let room = self.height().saturating_sub(titled.into());
        let cut_short = cursor.is_none() && len > room;
        let shown = window(cursor.map_or(0, |cursor| cursor.0), len, room.saturating_sub(cut_short.into()));
        let rows: Vec<_> = shown.clone().map(row).collect();
        let margin = if cursor.is_some() { 2 } else { 0 };
        let widths = self.widths(heads, &rows, self.width().saturating_sub(margin));
        let titles = heads.iter().map(|head| Cell::Text(head.title().into(), theme.faint)).collect();
        let lines = titled.then_some((None, titles)).into_iter().chain(shown.clone().map(Some).zip(rows));
        for (at, cells) in lines {
            let mut line = self.top(1);
            let pointed = cursor.filter(|cursor| Some(cursor.0) == at).map(|cursor| cursor.1);
            line.left(margin, 0).write(if pointed.is_some() { ">" } else { "" }, theme.accent);
            for (place, ((cell, head), &cells)) in cells.into_iter().zip(heads).zip(&widths).enumerate() {
                let mut field = line.left(cells, MISSING);
                let (text, style) = match cell {
                    Cell::Text(text, style) => (text, style),
                    Cell::Bar(draw, style) => (draw(cells), style),
                };
                let marked = place == 0 && pointed == Some(true);
                if marked {
                    field.paint(theme.cursor);
                }
                if let Head::Figure(_) = head {
                    field.left(cells.saturating_sub(field.measure(&text)), 0);
                }
                field.write(&text, if marked { theme.cursor } else { style });
            }
        }
        if cut_short {
            self.aside(&format!("and {} more", crate::text::count(len - shown.end)));
        }
    }

    fn widths(&self, heads: &[Head], rows: &[Vec<Cell>], room: usize) -> Vec<usize> {
        let natural = |at: usize| {
            let cells = rows.iter().filter_map(|row| row.get(at)).map(|cell| match cell {
                Cell::Text(text, _) => self.measure(text),
                Cell::Bar(..) => WIDEST_BAR,
            });
            cells.fold(self.measure(heads[at].title()), usize::max)
        };
        let least = |at: usize| match heads[at] {
            Head::Name(_) => natural(at).min(NARROWEST_NAME),
            Head::Figure(_) => natural(at),
            Head::Rest(_) => natural(at).min(NARROWEST_REST),
        };
        let total = |widths: &[usize]| {
            (widths.iter().sum::<usize>() + MISSING * widths.len()).saturating_sub(MISSING)
        };
        let mut widths: Vec<_> = (0..heads.len()).map(least).collect();
        while widths.len() > 1 && total(&widths) > room {
            widths.pop();
        }
        // Names grow first, but leave half of the spare room to a column that takes the rest.
        let is_rest = |at: usize| matches!(heads[at], Head::Rest(_));
        let (rest, names): (Vec<_>, Vec<_>) = (0..widths.len()).partition(|&at| is_rest(at));
        for (columns, parts) in [(&names, 2), (&rest, 1), (&names, 1)] {
            for &at in columns {
                widths[at] = natural(at).min(widths[at] + room.saturating_sub(total(&widths)) / parts);
            }
        }
        widths
    }
}
