//! What the cells of a date column, taken together, say about how to read each of them.

use serde::{Deserialize, Serialize};

use super::cell::date::{self, DateOrder, WrittenDay, WrittenTime};
use super::cell::duration;

/// How a column writes its dates. Saved models hold this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DateStyle {
    /// False for a column of times of day, which are then seconds since midnight.
    pub has_date: bool,
    /// False if every time is midnight or absent.
    pub has_time: bool,
    pub order: Option<DateOrder>,
    /// The offset from UTC, in seconds, of the clock on which the times are given. It is the one that the cells state,
    /// or 0 if they state several or none.
    pub utc_offset: i32,
    /// Some cell could be day first or month first, and nothing settles which.
    #[serde(skip)]
    ambiguous: bool,
}

impl DateStyle {
    pub fn is_ambiguous(self) -> bool {
        self.ambiguous
    }

    /// Seconds since 1970 on the column's clock. `None` if the trimmed cell is no date, or needs an order.
    pub fn seconds(self, cell: &str) -> Option<f64> {
        match date::read(cell) {
            Some(time) => time.seconds(self.order, self.utc_offset),
            // What the fit took for times of day may have been durations that were all under a day.
            None => duration::read(cell).filter(|_| !self.has_date),
        }
    }
}

/// Counts of a column's dates by what they show.
#[derive(Debug, Clone, Copy, Default)]
pub struct DateStats {
    pub cells: usize,
    with_date: usize,
    has_time: bool,
    only_day_first: usize,
    only_month_first: usize,
    has_either: bool,
    /// The least and the greatest offset from UTC.
    offsets: Option<(i32, i32)>,
}

impl DateStats {
    pub fn add(&mut self, time: WrittenTime, copies: usize) {
        self.cells += copies;
        self.with_date += if time.day.is_some() { copies } else { 0 };
        self.has_time |= time.clock != 0.0;
        match time.day {
            Some(WrittenDay::Shows(DateOrder::DayFirst, _)) => self.only_day_first += copies,
            Some(WrittenDay::Shows(DateOrder::MonthFirst, _)) => self.only_month_first += copies,
            Some(WrittenDay::Either { .. }) => self.has_either = true,
            Some(WrittenDay::Plain(_)) | None => {}
        }
        self.add_offsets(time.utc_offset.map(|offset| (offset, offset)));
    }

    pub fn merge(&mut self, other: Self) {
        self.cells += other.cells;
        self.with_date += other.with_date;
        self.has_time |= other.has_time;
        self.only_day_first += other.only_day_first;
        self.only_month_first += other.only_month_first;
        self.has_either |= other.has_either;
        self.add_offsets(other.offsets);
    }

    fn add_offsets(&mut self, offsets: Option<(i32, i32)>) {
        if let Some((low, high)) = offsets {
            let (least, greatest) = self.offsets.unwrap_or((low, high));
            self.offsets = Some((least.min(low), greatest.max(high)));
        }
    }

    /// The order of most of the cells that can be read in one order only.
    pub fn shown_order(self) -> Option<DateOrder> {
        match self.only_day_first.cmp(&self.only_month_first) {
            std::cmp::Ordering::Greater => Some(DateOrder::DayFirst),
            std::cmp::Ordering::Less => Some(DateOrder::MonthFirst),
            std::cmp::Ordering::Equal => None,
        }
    }

    pub fn shows_both_orders(self) -> bool {
        self.only_day_first > 0 && self.only_month_first > 0
    }

    /// The style of a column that is read afresh. Its order is the one `chosen` by the user, or else the one that its
    /// own cells show, or else the one that all of the table's dates show.
    pub fn style(self, chosen: Option<DateOrder>, table: Self) -> DateStyle {
        let of_table = table.shown_order().filter(|_| self.has_either && !table.shows_both_orders());
        let order = chosen.or(self.shown_order()).or(of_table);
        DateStyle {
            has_date: 2 * self.with_date > self.cells,
            has_time: self.has_time,
            order,
            utc_offset: self
                .offsets
                .filter(|(least, greatest)| least == greatest)
                .map_or(0, |(offset, _)| offset),
            ambiguous: self.has_either && order.is_none(),
        }
    }

    /// The style of further rows of a column that the fit read in the style `fitted`. If they contradict its order,
    /// neither can be trusted.
    pub fn style_after(self, fitted: DateStyle, chosen: Option<DateOrder>) -> DateStyle {
        let order = match (fitted.order, self.shown_order()) {
            (Some(fitted), Some(shown)) if fitted != shown => chosen,
            (fitted, shown) => chosen.or(fitted).or(shown),
        };
        DateStyle { order, ambiguous: self.has_either && order.is_none(), ..fitted }
    }
}
