//! Each kind of plot as SVG.

use super::canvas::Canvas;
use super::each;
use crate::diagnosis::{MetricGrid, ScatterPoints};
use crate::metrics::Distribution;
use crate::present::{Plot, RateBand, ShownClass, Stroke, Trace, range_of, span};
use crate::text::percent;

/// Widths in pixels: of the page, of a chart with none beside it, and of one of two abreast.
pub const FULL_WIDTH: f64 = 900.0;
pub const LONE_WIDTH: f64 = 620.0;
pub const HALF_WIDTH: f64 = 436.0;
/// The colours in the style sheet.
const COLOURS: usize = 7;
/// Outlines around a point. Their number is prime to that of the colours, so 35 classes differ.
const SHAPES: [&str; 5] = [
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m0-3.6l3.4 6h-6.8z",
    "m-2.6-2.6h5.2v5.2h-5.2z",
    "m0-3.7l3.7 3.7l-3.7 3.7l-3.7-3.7z",
    "m0 3.6l3.4-6h-6.8z",
];

pub fn draw(plot: &Plot, width: f64) -> Canvas {
    match plot {
        Plot::Histograms { classes, values, threshold } => histograms(classes, values, *threshold),
        Plot::Boxes { classes, percentiles, range } => boxes(classes, percentiles, *range),
        Plot::Rates { labels, bands } => rates(labels, bands),
        Plot::HeatMap { labels, map, worst, .. } => heat_map(labels, map, *worst),
        Plot::Scatter { classes, scatter, ranges } => points(classes, scatter, *ranges, width),
        Plot::Lines { axes, ranges, traces } => lines(axes, *ranges, traces, width),
    }
}

pub fn colour(class: usize) -> String {
    format!("c{}", class % COLOURS)
}

fn shape(class: usize) -> &'static str {
    SHAPES[class % SHAPES.len()]
}

fn pen(stroke: Stroke) -> String {
    match stroke {
        Stroke::Series(series) => format!("trace {}", colour(series)),
        Stroke::Reference => "reference".into(),
        Stroke::Here => "here".into(),
    }
}

fn histograms(classes: &[ShownClass], values: &[Distribution], threshold: Option<f64>) -> Canvas {
    let range @ [low, high] = range_of(classes, values);
    // The smallest class sets the bins, since finer ones would show only its noise.
    let fewest_rows = classes.iter().map(|class| values[class.index].rows()).min().unwrap_or(0);
    let bins = (3 * fewest_rows.isqrt()).clamp(24, 90);
    let edge = |bin: f64| low + (high - low) * bin / bins as f64;
    let from_top: Vec<_> = classes.iter().rev().map(|class| &class.name).collect();
    let mut canvas =
        Canvas::with_bands(FULL_WIDTH, (170.0 / classes.len() as f64).max(34.0), range, &from_top);
    for (band, (class, shown)) in classes.iter().enumerate().rev().enumerate() {
        let (counts, floor) = (values[shown.index].histogram(range, bins), band as f64 + 1.0);
        let peak = counts.iter().copied().max().unwrap_or(1) as f64;
        canvas.line("grid", canvas.place([low, floor]), canvas.place([high, floor]));
        for (bin, &count) in counts.iter().enumerate().filter(|bin| *bin.1 > 0) {
            let height = (0.88 * count as f64 / peak).max(0.02);
            canvas.rectangle(
                &colour(class),
                [edge(bin as f64 + 0.06), floor],
                [edge(bin as f64 + 0.94), floor - height],
            );
        }
    }
    if let Some(threshold) = threshold {
        canvas.line("cut", canvas.place([threshold, 0.0]), canvas.place([threshold, classes.len() as f64]));
        canvas.legend([("threshold", "cut".into(), "m0-7v14")].into_iter());
    }
    canvas
}

fn boxes(classes: &[ShownClass], percentiles: &[[f64; 5]], range: [f64; 2]) -> Canvas {
    let from_top: Vec<_> = classes.iter().rev().map(|class| &class.name).collect();
    let mut canvas = Canvas::with_bands(FULL_WIDTH, 20.0, range, &from_top);
    for (class, &[low, lower, median, upper, high]) in
        percentiles.iter().enumerate().filter(|(_, five)| !five[0].is_nan())
    {
        let middle = (classes.len() - class) as f64 - 0.5;
        canvas.rectangle(&colour(class), [low, middle - 0.04], [high, middle + 0.04]);
        canvas.rectangle(&colour(class), [lower, middle - 0.27], [upper, middle + 0.27]);
        canvas.line("median", canvas.place([median, middle - 0.36]), canvas.place([median, middle + 0.36]));
    }
    canvas
}

fn rates(labels: &[String], bands: &[RateBand]) -> Canvas {
    let from_top: Vec<_> = bands.iter().rev().map(|band| &band.name).collect();
    let mut canvas = Canvas::with_bare_bands(FULL_WIDTH, 72.0, [0.0, labels.len() as f64], &from_top);
    for (floor, band) in (1..).map(f64::from).zip(bands.iter().rev()) {
        for (left, &rate) in (0..).map(f64::from).zip(&band.rates) {
            let top = floor - 0.75 * rate / band.peak();
            canvas.rectangle(&colour(band.colour), [left + 0.15, floor], [left + 0.85, top]);
            canvas.text("middle", canvas.place([left + 0.5, top - 0.05]), &percent(rate));
        }
    }
    for (left, label) in (0..).map(f64::from).zip(labels) {
        let [x, y] = canvas.place([left + 0.5, bands.len() as f64]);
        canvas.text("middle name", [x, y + 15.0], label);
    }
    canvas
}

fn heat_map(labels: &[String], map: &MetricGrid, worst: f64) -> Canvas {
    let [first, last] = span(map.thresholds.iter().copied(), 0.0);
    let step = (last - first) / (map.thresholds.len().max(2) - 1) as f64;
    let edge = |column: usize| first + step * (column as f64 - 0.5);
    let mut canvas = Canvas::with_bands(FULL_WIDTH, 14.0, [edge(0), edge(map.thresholds.len())], labels);
    // Shades 0 to 5 rise towards the band near the best, which is 6.
    let shade = |value: &f64| match (value - worst) / (map.near_best - worst) {
        share if share < 1.0 => (6.0 * share * share) as usize,
        _ => 6,
    };
    for (row, values) in map.values.iter().enumerate() {
        let mut start = 0;
        for run in values.chunk_by(|a, b| shade(a) == shade(b)) {
            let class = format!("heat h{}", shade(&run[0]));
            canvas.rectangle(&class, [edge(start), row as f64], [edge(start + run.len()), row as f64 + 1.0]);
            start += run.len();
        }
    }
    canvas.text("middle best", canvas.place([edge(map.best.1) + step / 2.0, map.best.0 as f64 + 1.2]), "*");
    canvas
}

fn points(classes: &[ShownClass], scatter: &ScatterPoints, ranges: [[f64; 2]; 2], width: f64) -> Canvas {
    let mut canvas = Canvas::with_axes([width, 360.0], ranges, &scatter.axes);
    // The largest class is drawn first, so that it hides no other.
    let mut clouds: Vec<_> = classes.iter().map(|class| &scatter.points[class.index]).enumerate().collect();
    clouds.sort_by_key(|(_, points)| std::cmp::Reverse(points.len()));
    for (class, points) in clouds {
        let outlines = each(points.iter().map(|&point| canvas.place(point)), |[x, y]| {
            format!("M{x:.0} {y:.0}{}", shape(class))
        });
        canvas.add(format_args!("<path class=\"points {}\" d=\"{outlines}\"/>", colour(class)));
    }
    let centroids = classes.iter().map(|class| scatter.centroids[class.index]);
    for (class, centroid) in centroids.enumerate().filter(|(_, [x, _])| !x.is_nan()) {
        let ([x, y], colour, shape) = (canvas.place(centroid), colour(class), shape(class));
        canvas.add(format_args!(
            "<path class=\"centroid {colour}\" \
             transform=\"translate({x:.0} {y:.0})scale(2)\" d=\"M0 0{shape}\"/>"
        ));
    }
    canvas.legend(classes.iter().enumerate().map(|(at, class)| (&*class.name, colour(at), shape(at))));
    canvas
}

fn lines(axes: &[String; 2], ranges: [[f64; 2]; 2], traces: &[Trace], width: f64) -> Canvas {
    let mut canvas = Canvas::with_axes([width, 270.0], ranges, axes);
    for trace in traces.iter().filter(|trace| !trace.points.is_empty()) {
        let path =
            each(trace.points.iter().map(|&point| canvas.place(point)), |[x, y]| format!(" {x:.1} {y:.1}"));
        let outline = if trace.stroke == Stroke::Here { SHAPES[0] } else { "" };
        canvas.add(format_args!("<path class=\"{}\" d=\"M{path}{outline}\"/>", pen(trace.stroke)));
    }
    let swatch = |stroke| if stroke == Stroke::Here { SHAPES[0] } else { "m-10 0h18" };
    let named = traces.iter().filter(|trace| !trace.name.is_empty());
    canvas.legend(named.map(|trace| (&*trace.name, pen(trace.stroke), swatch(trace.stroke))));
    canvas
}
