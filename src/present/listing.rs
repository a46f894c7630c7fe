//! A table to show. It is declared column by column, and only the rows in view are ever worded.

use std::ops::Range;
use std::rc::Rc;

use super::element::{Element, Emphasis};

/// The rows that a report prints of a listing that asks for no other number.
const REPORTED_ROWS: usize = 30;
/// A report prints this many more, if that spares it saying that some are left out.
const SPARE_ROWS: usize = 2;

pub struct Listing<'a> {
    pub len: usize,
    /// How many rows a report prints.
    pub reported: usize,
    /// The row that is in use, or the best.
    pub stressed: Option<usize>,
    /// The reader picks among its rows, where that can be done.
    pub has_cursor: bool,
    /// It is short, and no row matters less than another, so it is not cut to make room for something else.
    pub is_kept_whole: bool,
    columns: Vec<(ColumnHead, CellMaker<'a>)>,
}

type CellMaker<'a> = Box<dyn Fn(usize) -> ListingCell + 'a>;

#[derive(Debug, Clone)]
pub struct ColumnHead {
    pub title: String,
    pub alignment: Alignment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alignment {
    /// Names, flush left. When room is short they lose their middles.
    Words,
    /// Flush left. When room is short they lose their ends.
    Sentences,
    /// Flush right, and never shortened.
    Figures,
    /// Drawn to whatever width they get.
    Bars,
}

#[derive(Debug, Clone)]
pub struct ListingCell {
    pub content: Content,
    pub emphasis: Emphasis,
    /// A background from 0 to 1, where a format has backgrounds.
    pub shade: f64,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// Leading blanks indent it under the row above.
    Text(String),
    Bar(Bar),
}

/// It repeats a number in its row, so a format may leave it out.
#[derive(Debug, Clone, Copy)]
pub enum Bar {
    /// From 0 to 1.
    Share(f64),
    /// A point within its interval, on a scale over `range`, against a line of reference.
    Interval { value: f64, interval: [f64; 2], reference: Option<f64>, range: [f64; 2] },
}

/// Some rows of a listing, without the columns in which none of them says anything.
pub struct ListingPage {
    pub heads: Vec<ColumnHead>,
    pub rows: Vec<Vec<ListingCell>>,
    /// A position in `rows`.
    pub stressed: Option<usize>,
}

impl ListingPage {
    pub fn is_titled(&self) -> bool {
        self.heads.iter().any(|head| !head.title.is_empty())
    }
}

impl<'a> Listing<'a> {
    /// Starts a listing with a row for each item.
    pub fn of<T: Copy>(items: impl IntoIterator<Item = T>) -> ListingBuilder<'a, T> {
        let items: Rc<[T]> = items.into_iter().collect();
        let listing = Self {
            len: items.len(),
            reported: REPORTED_ROWS,
            stressed: None,
            has_cursor: false,
            is_kept_whole: false,
            columns: Vec::new(),
        };
        ListingBuilder { items, listing }
    }

    pub fn is_titled(&self) -> bool {
        self.columns.iter().any(|(head, _)| !head.title.is_empty())
    }

    /// The rows that a report prints.
    pub fn reported_page(&self) -> ListingPage {
        self.page(0..self.len.min(self.reported))
    }

    pub fn page(&self, shown: Range<usize>) -> ListingPage {
        let stressed = self.stressed.and_then(|row| row.checked_sub(shown.start));
        let mut page = ListingPage { heads: Vec::new(), rows: vec![Vec::new(); shown.len()], stressed };
        for (head, make) in &self.columns {
            let cells: Vec<_> = shown.clone().map(make).collect();
            if cells.iter().any(|cell| cell.text() != Some("")) {
                page.heads.push(head.clone());
                page.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
            }
        }
        page
    }
}

pub struct ListingBuilder<'a, T> {
    items: Rc<[T]>,
    pub listing: Listing<'a>,
}

impl<'a, T: Copy + 'a> ListingBuilder<'a, T> {
    pub fn words<C: Into<ListingCell>>(self, title: &str, cell: impl Fn(T) -> C + 'a) -> Self {
        self.column(title, Alignment::Words, cell)
    }

    pub fn sentences<C: Into<ListingCell>>(self, title: &str, cell: impl Fn(T) -> C + 'a) -> Self {
        self.column(title, Alignment::Sentences, cell)
    }

    pub fn figures<C: Into<ListingCell>>(self, title: &str, cell: impl Fn(T) -> C + 'a) -> Self {
        self.column(title, Alignment::Figures, cell)
    }

    pub fn bars<C: Into<ListingCell>>(self, title: &str, cell: impl Fn(T) -> C + 'a) -> Self {
        self.column(title, Alignment::Bars, cell)
    }

    fn column<C: Into<ListingCell>>(
        mut self,
        title: &str,
        alignment: Alignment,
        cell: impl Fn(T) -> C + 'a,
    ) -> Self {
        let (head, items) = (ColumnHead { title: title.into(), alignment }, self.items.clone());
        self.listing.columns.push((head, Box::new(move |row| cell(items[row]).into())));
        self
    }

    pub fn stress(mut self, chosen: impl Fn(T) -> bool) -> Self {
        self.listing.stressed = self.items.iter().position(|&item| chosen(item));
        self
    }

    pub fn with_cursor(mut self) -> Self {
        self.listing.has_cursor = true;
        self
    }

    pub fn kept_whole(mut self) -> Self {
        self.listing.is_kept_whole = true;
        self
    }

    pub fn reported(mut self, rows: usize) -> Self {
        self.listing.reported = if self.listing.len <= rows + SPARE_ROWS { self.listing.len } else { rows };
        self
    }

    pub fn done(self) -> Element<'a> {
        Element::Listing(self.listing)
    }
}

impl Emphasis {
    /// A cell with this emphasis.
    pub fn on(self, cell: impl Into<ListingCell>) -> ListingCell {
        ListingCell { emphasis: self, ..cell.into() }
    }
}

impl ListingCell {
    /// `None` for a bar.
    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    pub fn shaded(self, shade: f64) -> Self {
        Self { shade, ..self }
    }
}

impl From<String> for ListingCell {
    fn from(text: String) -> Self {
        Self { content: Content::Text(text), emphasis: Emphasis::Plain, shade: 0.0 }
    }
}

impl From<&str> for ListingCell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Bar> for ListingCell {
    fn from(bar: Bar) -> Self {
        Self { content: Content::Bar(bar), emphasis: Emphasis::Accent, shade: 0.0 }
    }
}

impl<C: Into<Self>> From<Option<C>> for ListingCell {
    fn from(cell: Option<C>) -> Self {
        cell.map_or_else(|| "".into(), Into::into)
    }
}
