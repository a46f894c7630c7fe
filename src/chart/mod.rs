//! Plots and bars in character cells, for the workbench and the text report alike. They know no statistics.

mod answer;
mod axis;
mod bars;
mod box_plot;
mod curve;
mod heat_map;
mod histogram;
mod layout;
mod look;
mod rates;
mod scatter;
mod theme;

pub use answer::answer_lines;
pub use axis::{ticks, window};
pub use layout::{draw, heights};
pub use look::{Look, fold, width, wrap};
pub use theme::{Theme, ThemeName};

#[cfg(test)]
mod tests;
