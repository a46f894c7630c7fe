//! Columns as points in time: dates as they are written, and numbers that count from 1970.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use chrono::{NaiveDate, NaiveTime};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::naming::is_named_like_a_time;
use crate::Result;
use crate::table::{Column, Kind, Table};

pub const DAY: f64 = 86_400.0;
/// The seconds from 1970 to 1973 and to 2100. Smaller numbers named like a time are durations.
const EPOCH_RANGE: RangeInclusive<f64> = 1e8..=4.1e9;
/// Without such a name, numbers must all fall between 2001 and 2038, which few amounts do.
const RECENT_RANGE: RangeInclusive<f64> = 1e9..=2.15e9;
const DIGITS_RANGE: RangeInclusive<f64> = 19_000_101.0..=21_001_231.0;

/// How a column spells time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    Calendar,
    EpochSeconds,
    EpochMilliseconds,
    /// A number such as 20240131.
    Digits,
}

impl Clock {
    pub fn of(column: &Column) -> Option<Self> {
        if column.kind != Kind::Number {
            return (column.kind == Kind::Date).then_some(Self::Calendar);
        }
        let (min, max) = (column.profile.min, column.profile.max);
        if min < *DIGITS_RANGE.start() {
            return None;
        }
        let is_named = is_named_like_a_time(&column.name);
        let fits = |clock: &Self| {
            let (first, last) = (clock.seconds(min), clock.seconds(max));
            let within = |range: RangeInclusive<f64>| range.contains(&first) && range.contains(&last);
            match clock {
                Self::Digits => {
                    is_named && column.profile.whole && DIGITS_RANGE.contains(&max) && first <= last
                }
                _ if is_named => within(EPOCH_RANGE),
                _ => column.profile.whole && within(RECENT_RANGE) && last - first > DAY,
            }
        };
        [Self::EpochSeconds, Self::EpochMilliseconds, Self::Digits].into_iter().find(fits)
    }

    /// Seconds since 1970; NaN for what is no time.
    fn seconds(self, value: f64) -> f64 {
        match self {
            Self::Calendar | Self::EpochSeconds => value,
            Self::EpochMilliseconds => value / 1000.0,
            Self::Digits => {
                let digits = value as u32;
                let date =
                    NaiveDate::from_ymd_opt((digits / 10_000) as i32, digits / 100 % 100, digits % 100);
                date.map_or(f64::NAN, |date| date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64)
            }
        }
    }
}

/// `None` for a missing instant.
#[inline]
pub fn civil_date(seconds: f64) -> Option<NaiveDate> {
    if seconds.is_nan() {
        return None;
    }
    NaiveDate::from_epoch_days(whole_days(seconds).try_into().ok()?)
}

/// Since 1970, rounded down.
#[inline]
pub fn whole_hours(seconds: f64) -> i64 {
    (seconds as i64).div_euclid(3600)
}

#[inline]
pub fn whole_days(seconds: f64) -> i64 {
    whole_hours(seconds).div_euclid(24)
}

/// By row, seconds since 1970; NaN where the cell is missing.
pub type Instants = Arc<Vec<f64>>;

/// The date columns of one table that have been parsed. A date has several encodings, which share the result.
#[derive(Debug, Default)]
pub struct InstantCache(Mutex<HashMap<(usize, Clock), Instants>>);

impl InstantCache {
    pub fn get(&self, table: &Table, column: usize, clock: Clock) -> Result<Instants> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(&(column, clock)) {
            return Ok(known.clone());
        }
        let mut instants = table.instants(column)?;
        // New rows may spell as dates what the fit's rows counted in seconds.
        if table.columns[column].kind != Kind::Date {
            instants.iter_mut().for_each(|value| *value = clock.seconds(*value));
        }
        Ok(lock().entry((column, clock)).or_insert(Arc::new(instants)).clone())
    }
}
