//! A listing that fits its pane.

use super::Pane;
use crate::chart::window;
use crate::present::{Alignment, Content, Listing, ListingPage};
use crate::text::count;

const SPACING: usize = 2;
const NARROWEST_WORDS: usize = 20;
const NARROWEST_BAR: usize = 9;
const WIDEST_BAR: usize = 41;

#[derive(Clone, Copy)]
pub struct RowCursor {
    pub row: usize,
    /// The keys move it, so it is reversed as well as marked.
    pub active: bool,
}

impl Pane<'_> {
    pub fn listing(&mut self, listing: &Listing, cursor: Option<RowCursor>) {
        let theme = self.look.theme;
        let room = self.height().saturating_sub(listing.is_titled().into());
        let cut_short = cursor.is_none() && listing.is_titled() && listing.len > room;
        let shown =
            window(cursor.map_or(0, |cursor| cursor.row), listing.len, room.saturating_sub(cut_short.into()));
        let page = listing.page(shown.clone());
        let margin = if cursor.is_some() || listing.stressed.is_some() { 2 } else { 0 };
        let widths = self.widths(&page, self.width().saturating_sub(margin));
        if listing.is_titled() {
            let mut line = self.top(1);
            line.left(margin, 0);
            for (head, &cells) in page.heads.iter().zip(&widths) {
                line.left(cells, SPACING).align(&head.title, head.alignment, theme.faint);
            }
        }
        for (at, row) in shown.clone().zip(&page.rows) {
            let (mut line, pointed) = (self.top(1), cursor.filter(|cursor| cursor.row == at));
            let (stress, base) =
                if listing.stressed == Some(at) { ('*', theme.strong) } else { (' ', theme.plain) };
            line.left(margin, 0)
                .write(&format!("{}{stress}", if pointed.is_some() { '>' } else { ' ' }), theme.accent);
            for (place, ((cell, head), &cells)) in row.iter().zip(&page.heads).zip(&widths).enumerate() {
                let (mut field, mut style) =
                    (line.left(cells, SPACING), base.patch(theme.style(cell.emphasis)));
                if place == 0 && pointed.is_some_and(|cursor| cursor.active) {
                    style = theme.cursor;
                    field.paint(style);
                }
                match &cell.content {
                    Content::Text(text) => field.align(text, head.alignment, style),
                    Content::Bar(bar) => field.write(&self.look.bar(*bar, cells), style),
                }
            }
        }
        if cut_short {
            self.aside(&format!("and {} more", count(listing.len - shown.end)));
        }
    }

    pub fn align(&mut self, text: &str, alignment: Alignment, style: ratatui::style::Style) {
        match alignment {
            Alignment::Figures => self.right(self.measure(text), 0).write(text, style),
            Alignment::Words => self.write(&self.look.clip_name(text, self.width()), style),
            Alignment::Sentences | Alignment::Bars => self.write(text, style),
        }
    }

    /// Columns are dropped from the end until the rest fit. Spare room goes to words first, and half of it to bars.
    fn widths(&self, page: &ListingPage, room: usize) -> Vec<usize> {
        let natural = |at: usize| {
            let cells =
                page.rows.iter().map(|row| row[at].text().map_or(WIDEST_BAR, |text| self.measure(text)));
            cells.fold(self.measure(&page.heads[at].title), usize::max)
        };
        // The first name says what a row is, so it is the last to be shortened.
        let first_name = page.heads.iter().position(|head| head.alignment == Alignment::Words);
        let least = |at: usize| match page.heads[at].alignment {
            Alignment::Words if Some(at) == first_name => natural(at).min(NARROWEST_WORDS.max(room * 9 / 20)),
            Alignment::Words => natural(at).min(NARROWEST_WORDS.max(room * 7 / 20)),
            Alignment::Sentences => natural(at).min(NARROWEST_WORDS),
            Alignment::Figures => natural(at),
            Alignment::Bars => NARROWEST_BAR,
        };
        let total = |widths: &[usize]| {
            (widths.iter().sum::<usize>() + SPACING * widths.len()).saturating_sub(SPACING)
        };
        let mut widths: Vec<_> = (0..page.heads.len()).map(least).collect();
        while widths.len() > 1 && total(&widths) > room {
            widths.pop();
        }
        for (alignment, parts) in [
            (Alignment::Words, 2),
            (Alignment::Bars, 2),
            (Alignment::Words, 1),
            (Alignment::Sentences, 1),
            (Alignment::Bars, 1),
        ] {
            for at in (0..widths.len()).filter(|&at| page.heads[at].alignment == alignment) {
                widths[at] =
                    natural(at).min(widths[at] + room.saturating_sub(total(&widths)).div_ceil(parts));
            }
        }
        widths
    }
}
