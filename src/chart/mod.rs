//! Charts in character cells, as ratatui widgets and bar strings. They take plain slices and know no statistics.

mod axis;
mod bars;
mod box_plot;
mod curve;
mod heat_map;
mod histogram;
mod look;
mod scatter;
mod theme;

pub use axis::ticks;
pub use box_plot::{BoxPlot, BoxRow};
pub use curve::{Curve, Trace};
pub use heat_map::HeatMap;
pub use histogram::{Histogram, Series};
pub use look::{Glyphs, Look, fold, width};
pub use scatter::{Scatter, class_mark};
pub use theme::{Theme, ThemeName};

#[cfg(test)]
mod tests;
