//! The kinds of plot, as figures and names alone.

use std::borrow::Cow;

use crate::diagnosis::{MetricGrid, ScatterPoints};
use crate::metrics::Distribution;

pub struct Chart<'a> {
    pub title: String,
    pub plot: Plot<'a>,
}

/// A class in a plot. Its colour and mark follow from its place among those shown.
#[derive(Debug, Clone)]
pub struct ShownClass {
    /// Its place among all classes.
    pub index: usize,
    pub name: String,
}

pub enum Plot<'a> {
    /// The last class is on top. Each is scaled to its own peak, so that a rare one stays visible.
    Histograms {
        classes: Vec<ShownClass>,
        values: Cow<'a, [Distribution]>,
        threshold: Option<f64>,
    },
    /// For each class shown, its 5th, 25th, 50th, 75th and 95th percentile.
    Boxes {
        classes: Vec<ShownClass>,
        percentiles: Vec<[f64; 5]>,
        range: [f64; 2],
    },
    /// A bar over each label. The last band is on top.
    Rates {
        labels: Vec<String>,
        bands: Vec<RateBand>,
    },
    /// `worst` is the value of the lightest shade, and `cursor` a row and a column.
    HeatMap {
        labels: Vec<String>,
        map: &'a MetricGrid,
        worst: f64,
        cursor: Option<(usize, usize)>,
    },
    Scatter {
        classes: Vec<ShownClass>,
        scatter: &'a ScatterPoints,
        ranges: [[f64; 2]; 2],
    },
    /// Axes and ranges are horizontal, then vertical. Later traces cover earlier ones.
    Lines {
        axes: [String; 2],
        ranges: [[f64; 2]; 2],
        traces: Vec<Trace>,
    },
}

/// One class's share of the rows at each label.
pub struct RateBand {
    pub name: String,
    /// The class's place among those shown.
    pub colour: usize,
    pub rates: Vec<f64>,
}

impl RateBand {
    pub fn peak(&self) -> f64 {
        self.rates.iter().copied().fold(f64::MIN_POSITIVE, f64::max)
    }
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
    /// A single point: the setting in use, or the one under the cursor.
    Here,
}

impl Chart<'_> {
    /// Lines on axes that fit them. The vertical one is at least `least` long, so that noise is not magnified.
    pub fn lines(title: impl Into<String>, axes: [&str; 2], least: f64, traces: Vec<Trace>) -> Self {
        let along = |axis: usize| traces.iter().flat_map(|trace| &trace.points).map(move |point| point[axis]);
        let ranges = [span(along(0), f64::EPSILON), span(along(1), least)];
        Self { title: title.into(), plot: Plot::Lines { axes: axes.map(String::from), ranges, traces } }
    }

    /// It takes the full width, and never stands beside another.
    pub fn is_wide(&self) -> bool {
        !matches!(self.plot, Plot::Lines { .. } | Plot::Scatter { .. })
    }
}

impl Trace {
    pub fn new(name: impl Into<String>, stroke: Stroke, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let points = points.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite()).collect();
        Self { name: name.into(), points, stroke }
    }
}

/// A range that fits the values of the classes shown.
pub fn range_of(classes: &[ShownClass], values: &[Distribution]) -> [f64; 2] {
    if classes.len() == values.len() {
        return Distribution::plot_range(values);
    }
    Distribution::plot_range(&classes.iter().map(|class| values[class.index].clone()).collect::<Vec<_>>())
}

/// A range that holds the values. It grows downwards to a length of `least`, so that a share never passes 1.
pub fn span(values: impl Iterator<Item = f64>, least: f64) -> [f64; 2] {
    let ends = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
    let [low, high] = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
    [low.min(high - least), high]
}
