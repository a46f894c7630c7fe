//! What a report says, apart from how it looks. All text here is raw: each format makes it safe.

use crate::diagnosis::{Finding, MetricGrid, ScatterPoints, Separability};
use crate::metrics::Distribution;

pub struct Document<'a> {
    pub title: &'a str,
    pub subtitle: String,
    pub verdict: Banner<'a>,
    pub sections: Vec<Section<'a>>,
}

pub struct Banner<'a> {
    pub separability: Separability,
    /// `Good separation`.
    pub headline: &'static str,
    pub caveat: Option<&'a str>,
    /// The few figures to remember, each after its name.
    pub figures: Vec<(&'static str, String)>,
    pub summary: &'a str,
}

pub struct Section<'a> {
    pub title: &'static str,
    pub blocks: Vec<Block<'a>>,
}

pub enum Block<'a> {
    Heading(String),
    Paragraph(String),
    /// How to read what stands above it.
    Note(String),
    /// Names with their values.
    Facts(Vec<(String, String)>),
    Finding(&'a Finding),
    Table(Table),
    /// Two abreast where there is room.
    Figures(Vec<Figure<'a>>),
    /// Lines to copy, which are never broken.
    Code(Vec<String>),
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub cells: Vec<Cell>,
    /// It is the one in use, or the best.
    pub stressed: bool,
}

pub enum Cell {
    Words(String),
    /// Words that belong to the row above, such as a column's level.
    Indented(String),
    Number(String),
    /// A number on a shade from 0 to 1, where a format has shades.
    Shaded(String, f64),
    Bar(Bar),
}

/// Repeats a number in its row, so a format may leave it out.
#[derive(Clone, Copy)]
pub enum Bar {
    /// From 0 to 1.
    Share(f64),
    /// From −1 to 1.
    Signed(f64),
    Interval {
        value: f64,
        interval: [f64; 2],
        reference: Option<f64>,
        range: [f64; 2],
    },
}

pub struct Figure<'a> {
    pub title: String,
    pub plot: Plot<'a>,
}

pub enum Plot<'a> {
    /// One for each class, named in order.
    Histograms {
        names: Vec<&'a str>,
        classes: &'a [Distribution],
        threshold: Option<f64>,
    },
    /// Each class's 5th, 25th, 50th, 75th and 95th percentile.
    Boxes {
        names: Vec<&'a str>,
        fives: Vec<[f64; 5]>,
        range: [f64; 2],
    },
    /// `scale` runs from the worst value to the start of the band near the best.
    HeatMap {
        labels: Vec<String>,
        map: &'a MetricGrid,
        scale: [f64; 2],
    },
    Scatter {
        names: Vec<&'a str>,
        scatter: &'a ScatterPoints,
    },
    Lines {
        axes: [&'static str; 2],
        ranges: [[f64; 2]; 2],
        traces: Vec<Trace>,
    },
}

pub struct Trace {
    /// For the legend; may be empty.
    pub name: String,
    pub points: Vec<[f64; 2]>,
    pub stroke: Stroke,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    /// The nth line of its plot.
    Series(usize),
    /// A faint line to compare with.
    Reference,
    /// A single point: the setting in use.
    Here,
}

impl Table {
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl Into<Row>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }

    /// Leaves out the columns in which no row says anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.column(column).all(|cell| cell.text() == Some("")) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.cells.remove(column)));
            }
        }
        self
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    pub fn holds_numbers(&self, column: usize) -> bool {
        self.column(column).any(|cell| matches!(cell, Cell::Number(_) | Cell::Shaded(..)))
    }

    pub fn holds_bars(&self, column: usize) -> bool {
        self.column(column).any(|cell| matches!(cell, Cell::Bar(_)))
    }
}

impl Row {
    pub fn stressed_if(stressed: bool, cells: Vec<Cell>) -> Self {
        Self { cells, stressed }
    }
}

impl From<Vec<Cell>> for Row {
    fn from(cells: Vec<Cell>) -> Self {
        Self { cells, stressed: false }
    }
}

impl Cell {
    /// `None` for a bar.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Words(text) | Self::Indented(text) | Self::Number(text) | Self::Shaded(text, _) => {
                Some(text)
            }
            Self::Bar(_) => None,
        }
    }
}

impl Plot<'_> {
    /// It takes the full width, and never stands beside another.
    pub fn is_wide(&self) -> bool {
        matches!(self, Self::Histograms { .. } | Self::HeatMap { .. })
    }
}

impl Trace {
    pub fn new(name: impl Into<String>, stroke: Stroke, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let points = points.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite()).collect();
        Self { name: name.into(), points, stroke }
    }
}
