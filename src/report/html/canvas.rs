//! An SVG picture with a plot area, scales and axes. Colours come from the style sheet, by class name.

use std::fmt::{Arguments, Write};

use super::escaped;
use crate::chart::{Look, ThemeName, ticks, width};

/// The width of a character of the labels, about.
const CHARACTER: f64 = 6.6;
const TITLE_CHARACTER: f64 = 8.0;
const NAME_LENGTH: usize = 28;
/// The height of the title, and of a row of the legend.
const LINE: f64 = 20.0;
const SWATCH: f64 = 24.0;
/// The space around a chart that is a file of its own.
const MARGIN: f64 = 16.0;

pub struct Canvas {
    markup: String,
    size: [f64; 2],
    /// The pixels of the plot area that the ends of each range fall on.
    edges: [[f64; 2]; 2],
    ranges: [[f64; 2]; 2],
}

impl Canvas {
    /// A plot with a numbered axis on each side.
    pub fn with_axes(size: [f64; 2], ranges: [[f64; 2]; 2], [across, up]: &[String; 2]) -> Self {
        let edges = [[48.0, size[0] - 14.0], [size[1] - 38.0, 24.0]];
        let mut canvas = Self { markup: String::new(), size, edges, ranges };
        let [left, right] = edges[0];
        for (value, label) in ticks(ranges[1], 6) {
            let y = canvas.y(value);
            canvas.line("grid", [left, y], [right, y]);
            canvas.text("end", [left - 6.0, y + 4.0], &label);
        }
        canvas.ruler();
        canvas.text("start", [0.0, 12.0], up);
        canvas.text("end", [right, size[1] - 4.0], across);
        canvas
    }

    /// A plot of named bands from the top, each `band` pixels high and one unit of the vertical scale.
    pub fn with_bands(across: f64, band: f64, range: [f64; 2], names: &[impl AsRef<str>]) -> Self {
        let mut canvas = Self::with_bare_bands(across, band, range, names);
        canvas.ruler();
        canvas
    }

    /// The same, with the room under the bands left for labels.
    pub fn with_bare_bands(across: f64, band: f64, range: [f64; 2], names: &[impl AsRef<str>]) -> Self {
        let look = Look::new(false, ThemeName::Mono);
        let names: Vec<_> = names.iter().map(|name| look.clip_name(name.as_ref(), NAME_LENGTH)).collect();
        let left = 14.0 + CHARACTER * names.iter().map(|name| width(name)).max().unwrap_or(0) as f64;
        let bottom = 4.0 + band * names.len() as f64;
        let mut canvas = Self {
            markup: String::new(),
            size: [across, bottom + 22.0],
            edges: [[left, across - 14.0], [4.0, bottom]],
            ranges: [range, [0.0, names.len() as f64]],
        };
        for (at, name) in names.iter().enumerate() {
            canvas.text("end name", [left - 8.0, canvas.y(at as f64 + 0.5) + 4.0], name);
        }
        canvas
    }

    fn ruler(&mut self) {
        let ([left, right], bottom) = (self.edges[0], self.edges[1][0].max(self.edges[1][1]));
        self.line("axis", [left, bottom], [right, bottom]);
        for (value, label) in ticks(self.ranges[0], ((right - left) / 55.0) as usize) {
            let x = self.x(value);
            self.line("axis", [x, bottom], [x, bottom + 4.0]);
            self.text("middle", [x, bottom + 17.0], &label);
        }
    }

    /// A value beyond its range lands on the edge.
    fn pixel(&self, axis: usize, value: f64) -> f64 {
        let ([low, high], [start, end]) = (self.ranges[axis], self.edges[axis]);
        let share = (value - low) / (high - low);
        start + (end - start) * if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) }
    }

    pub fn x(&self, value: f64) -> f64 {
        self.pixel(0, value)
    }

    pub fn y(&self, value: f64) -> f64 {
        self.pixel(1, value)
    }

    pub fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x(x), self.y(y)]
    }

    pub fn add(&mut self, markup: Arguments) {
        let _ = self.markup.write_fmt(markup);
    }

    /// In pixels, like `text`.
    pub fn line(&mut self, class: &str, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) {
        self.add(format_args!("<path class=\"{class}\" d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\"/>"));
    }

    pub fn text(&mut self, class: &str, [x, y]: [f64; 2], text: &str) {
        self.add(format_args!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{}</text>", escaped(text)));
    }

    /// Between two corners, in the units of the scales.
    pub fn rectangle(&mut self, class: &str, from: [f64; 2], to: [f64; 2]) {
        let ([x1, y1], [x2, y2]) = (self.place(from), self.place(to));
        self.add(format_args!("<path class=\"{class}\" d=\"M{x1:.1} {y1:.1}H{x2:.1}V{y2:.1}H{x1:.1}z\"/>"));
    }

    /// Adds rows below the plot, in which each name follows its swatch: a path of that class and outline.
    pub fn legend<'a>(&mut self, entries: impl Iterator<Item = (&'a str, String, &'a str)>) {
        let mut x = f64::INFINITY;
        for (name, class, outline) in entries {
            let length = SWATCH + CHARACTER * (width(name) + 2) as f64;
            if x + length > self.size[0] {
                (x, self.size[1]) = (0.0, self.size[1] + LINE);
            }
            let y = self.size[1] - LINE / 2.0;
            self.add(format_args!("<path class=\"{class}\" d=\"M{:.0} {y}{outline}\"/>", x + SWATCH / 2.0));
            self.text("start", [x + SWATCH, y + 4.0], name);
            x += length;
        }
    }

    /// An element of a page, which gives it its style and its size.
    pub fn in_page(&self, title: &str) -> String {
        let ([width, height], picture) = self.titled(title);
        format!(
            "<svg viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{}\">{picture}</svg>",
            escaped(title)
        )
    }

    /// A document of its own, with a style sheet, a size and a margin.
    pub fn as_file(&self, title: &str, style: &str) -> String {
        let (size, picture) = self.titled(title);
        let [width, height] = size.map(|length| length + 2.0 * MARGIN);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\"><title>{}</title><style>{style}</style>\
             <rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\
             <g transform=\"translate({MARGIN} {MARGIN})\">{picture}</g></svg>\n",
            escaped(title)
        )
    }

    /// The size and the markup of the picture under its title, which is wrapped to fit.
    fn titled(&self, title: &str) -> ([f64; 2], String) {
        let lines = textwrap::wrap(title, (self.size[0] / TITLE_CHARACTER) as usize);
        let (mut markup, mut top) = (String::new(), 0.0);
        for line in lines.iter().filter(|line| !line.is_empty()) {
            markup += &format!("<text class=\"title\" y=\"{}\">{}</text>", top + 14.0, escaped(line));
            top += LINE;
        }
        markup += &format!("<g transform=\"translate(0 {top})\">{}</g>", self.markup);
        ([self.size[0], self.size[1] + top], markup)
    }
}
