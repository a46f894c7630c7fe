//! A bar for each month, weekday or hour, in a band for each class.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::axis::gutter;
use super::bars::eighths;
use super::look::set;
use super::{Look, width};
use crate::present::RateBand;

/// A bar with the blank after it takes at most this many cells.
const WIDEST_SLOT: usize = 6;

/// The last band is on top. Each starts at 0 and is scaled to its own peak.
pub(super) fn draw(look: &Look, labels: &[String], bands: &[RateBand], area: Rect, buffer: &mut Buffer) {
    let [names, plot] = gutter(look, area, bands.iter().map(|band| &*band.name));
    let slot = (usize::from(plot.width) / labels.len().max(1)).clamp(1, WIDEST_SLOT);
    let lines = usize::from(plot.height).saturating_sub(1);
    let (height, shown) = ((lines / bands.len().max(1)).max(1), bands.len().min(lines));
    for (place, band) in bands[..shown].iter().rev().enumerate() {
        let (floor, style) = ((place + 1) * height - 1, look.theme.class(band.colour));
        look.put(buffer, names, (0, floor), &look.clip_name(&band.name, names.width.into()), style.bold());
        let peak = band.peak();
        for (at, rate) in band.rates.iter().enumerate() {
            for (up, filled) in eighths(rate / peak, height).enumerate() {
                for x in at * slot..at * slot + (slot - 1).max(1) {
                    set(buffer, plot, (x, floor - up), look.glyphs.rising[filled], style);
                }
            }
        }
    }
    let mut free = 0;
    for (at, label) in labels.iter().enumerate() {
        if at * slot >= free {
            look.put(buffer, plot, (at * slot, shown * height), label, look.theme.faint);
            free = at * slot + width(label) + 1;
        }
    }
}
