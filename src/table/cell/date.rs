//! Dates and times as people and programs write them. This file finds the parts, and chrono knows the calendar.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime, Timelike, Weekday};
use serde::{Deserialize, Serialize};

use super::duration::SECONDS_PER_DAY;

/// From `9:05` to `Wednesday, 30 September 2024 01:05:09.123456789 PM +02:00`.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=60;
/// Two-digit years below this are in the 2000s, as POSIX has it.
const CENTURY_PIVOT: i32 = 69;
/// `04.2010` is a month only in these years. Otherwise it is more likely a number or a code.
const LIKELY_YEARS: std::ops::Range<i32> = 1900..2100;
/// A shorter date with points, such as `1.2.10`, is more often a version number.
const SHORTEST_WITH_POINTS: usize = 8;

/// What a date such as `01/02/2024` starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `01/02/2024` is the first of February.
    DayFirst,
    /// `01/02/2024` is the second of January.
    MonthFirst,
}

/// A date, a time of day, or both.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WrittenTime {
    pub day: Option<WrittenDay>,
    /// Seconds since midnight, on the clock as written.
    pub clock: f64,
    /// The seconds by which that clock is ahead of UTC, if the cell says.
    pub utc_offset: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WrittenDay {
    /// `2024-01-31` or `31 Jan 2024`, which says nothing about other cells.
    Plain(NaiveDate),
    /// `31/01/2024`, which is a date in one order only.
    Shows(DateOrder, NaiveDate),
    /// `01/02/2024`
    Either { day_first: NaiveDate, month_first: NaiveDate },
}

impl WrittenTime {
    /// Seconds since 1970 on a clock that is `utc_offset` ahead of UTC. A cell with no offset is on that clock already.
    /// `None` if the cell needs an order and there is none.
    pub fn seconds(self, order: Option<DateOrder>, utc_offset: i32) -> Option<f64> {
        let date = match self.day {
            None => NaiveDate::default(),
            Some(WrittenDay::Plain(date) | WrittenDay::Shows(_, date)) => date,
            Some(WrittenDay::Either { day_first, month_first }) => match order? {
                DateOrder::DayFirst => day_first,
                DateOrder::MonthFirst => month_first,
            },
        };
        let shift = self.utc_offset.map_or(0, |own| utc_offset - own);
        Some(f64::from(date.to_epoch_days()) * SECONDS_PER_DAY + self.clock + f64::from(shift))
    }
}

/// Reads a trimmed cell. A week, a month or a quarter stands for its first day.
pub fn read(cell: &str) -> Option<WrittenTime> {
    // Chinese and Japanese write `2024年1月31日`.
    if cell.get(4..).is_some_and(|rest| rest.starts_with('年')) {
        return read(&cell.replace(['年', '月'], "-").replace('日', ""));
    }
    // A date starts with a digit, a name of three letters or more, or a quarter. That spares most codes the search.
    let starts_as_date = match cell.as_bytes() {
        [b'0'..=b'9' | b'Q' | b'q', ..] => true,
        start => start.iter().take(3).all(u8::is_ascii_alphabetic),
    };
    if !starts_as_date || !LENGTHS.contains(&cell.len()) || !cell.is_ascii() {
        return None;
    }
    let Some(colon) = cell.bytes().position(|byte| byte == b':') else {
        return Some(WrittenTime { day: Some(read_day(cell)?), ..WrittenTime::default() });
    };
    let hours = cell[..colon].bytes().rev().take_while(u8::is_ascii_digit).count();
    // SAS and web servers put a colon between the year and the time.
    let (date, rest) = cell.split_at(if hours > 2 { colon + 1 } else { colon - hours });
    let date = date.trim_end_matches([' ', 'T', ',', ':']);
    let length = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.' | b',')).count();
    let mut time = WrittenTime { clock: read_clock(&rest[..length])?, ..WrittenTime::default() };
    let mut year = None;
    for word in rest[length..].split_ascii_whitespace() {
        const HALF_DAY: f64 = SECONDS_PER_DAY / 2.0;
        match word {
            "AM" | "am" | "a.m." => time.clock %= HALF_DAY,
            "PM" | "pm" | "p.m." => time.clock = time.clock % HALF_DAY + HALF_DAY,
            // Unix writes `Mon Apr 6 22:19:45 PDT 2009`.
            _ if word.len() == 4 && digits(word).is_some() && !date.is_empty() => year = Some(word),
            _ if is_zone_name(word) && !date.is_empty() => {}
            _ => time.utc_offset = Some(read_offset(word)?),
        }
    }
    time.day = match year {
        Some(year) => Some(read_day(&format!("{date} {year}"))?),
        None if date.is_empty() => None,
        None => Some(read_day(date)?),
    };
    Some(time)
}

/// Whether a date is spelled as a number is, as `04.2010` is.
pub fn is_also_number(date: &str) -> bool {
    matches!(date.as_bytes(), [b'0' | b'1', _, b'.', _, _, _, _])
}

/// Seconds since midnight in `13:05` or `1:05:09.5`.
fn read_clock(clock: &str) -> Option<f64> {
    let (hours, rest) = clock.split_at(clock.bytes().position(|byte| byte == b':')?);
    let (seconds, fraction) = match rest.as_bytes() {
        [b':', _, _] => (0, 0.0),
        [b':', _, _, b':', _, _] => (digits(&rest[4..])?, 0.0),
        [b':', _, _, b':', _, _, b'.' | b',', ..] => {
            (digits(&rest[4..6])?, rest[7..].parse::<u64>().ok()? as f64 / 10f64.powi(rest.len() as i32 - 7))
        }
        _ => return None,
    };
    match (digits(hours)?, digits(&rest[1..3])?, seconds) {
        (24, 0, 0) => Some(SECONDS_PER_DAY),
        (hours, minutes, seconds) => {
            let time = NaiveTime::from_hms_opt(hours, minutes, seconds)?;
            Some(f64::from(time.num_seconds_from_midnight()) + fraction)
        }
    }
}

/// A name such as `CET` or `IST` stands for different zones in different places, so its clock is taken as written.
fn is_zone_name(word: &str) -> bool {
    (3..=4).contains(&word.len())
        && word.ends_with('T')
        && word != "GMT"
        && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// The seconds in `Z`, `+02`, `+0200` or `UTC+02:00`.
fn read_offset(zone: &str) -> Option<i32> {
    let offset = ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let offset: FixedOffset = match offset.len() {
        0 => return Some(0),
        3 => format!("{offset}00").parse().ok()?,
        5 | 6 => offset.parse().ok()?,
        _ => return None,
    };
    Some(offset.local_minus_utc())
}

fn read_day(date: &str) -> Option<WrittenDay> {
    // Most dates are ISO, and need no search for their parts.
    if let [_, _, _, _, b'-', _, b'0'..=b'9', b'-', _, _] = date.as_bytes()
        && let Some(date) = calendar_day(&date[..4], &date[5..7], &date[8..])
    {
        return Some(WrittenDay::Plain(date));
    }
    let (parts, count) = parts(date)?;
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let date = match parts[..count] {
        [year, "W", week] if year.len() == 4 => {
            NaiveDate::from_isoywd_opt(read_year(year)?, digits(week)?, Weekday::Mon)
        }
        [year, "Q" | "q", quarter] | ["Q" | "q", quarter, year] | [quarter, "Q", year]
            if year.len() == 4 && quarter.len() == 1 =>
        {
            NaiveDate::from_ymd_opt(read_year(year)?, 3 * digits(quarter)?.checked_sub(1)? + 1, 1)
        }
        [year, "M" | "m", month] if year.len() == 4 => calendar_day(year, month, "1"),
        // `Jan 10` is a day with no year, but spreadsheets write January 2010 as `Jan-10`.
        [month, year] if is_name(month) && (year.len() == 4 || date.contains('-')) => {
            calendar_day(year, month, "1")
        }
        [year, month]
            if year.len() == 4 && month.len() >= 2 && (is_name(month) || date.contains(['-', '/'])) =>
        {
            calendar_day(year, month, "1")
        }
        [month, year]
            if year.len() == 4 && (date.contains('/') || (month.len() == 2 && date.contains(['.', '-']))) =>
        {
            calendar_day(year, month, "1")
                .filter(|_| read_year(year).is_some_and(|year| LIKELY_YEARS.contains(&year)))
        }
        [month, day, year] if is_name(month) => calendar_day(year, month, day),
        [year, month, day] if year.len() == 4 => calendar_day(year, month, day),
        [day, month, year] if is_name(month) => calendar_day(year, month, day),
        [day, month, year] if date.contains('.') && date.len() >= SHORTEST_WITH_POINTS => {
            calendar_day(year, month, day)
        }
        [first, second, year] if !date.contains(['.', ' ', ',']) => {
            return in_either_order(first, second, year);
        }
        _ => None,
    };
    date.map(WrittenDay::Plain)
}

fn in_either_order(first: &str, second: &str, year: &str) -> Option<WrittenDay> {
    Some(match (calendar_day(year, second, first), calendar_day(year, first, second)) {
        (Some(day_first), Some(month_first)) if day_first == month_first => WrittenDay::Plain(day_first),
        (Some(day_first), Some(month_first)) => WrittenDay::Either { day_first, month_first },
        (Some(date), None) => WrittenDay::Shows(DateOrder::DayFirst, date),
        (None, date) => WrittenDay::Shows(DateOrder::MonthFirst, date?),
    })
}

/// The runs of digits and of letters in a date, and their number. A weekday and the `th` of `4th` are left out.
fn parts(date: &str) -> Option<([&str; 3], usize)> {
    let (mut parts, mut count, mut rest) = ([""; 3], 0, date);
    while let Some(first) = rest.bytes().next() {
        let length = match first {
            b'0'..=b'9' => rest.bytes().take_while(u8::is_ascii_digit).count(),
            b'-' | b'/' | b'.' | b' ' | b',' if rest.len() < date.len() => {
                rest = &rest[1..];
                continue;
            }
            _ if first.is_ascii_alphabetic() => rest.bytes().take_while(u8::is_ascii_alphabetic).count(),
            _ => return None,
        };
        let part;
        (part, rest) = rest.split_at(length);
        let is_ornament = if count == 0 {
            first.is_ascii_alphabetic() && part.len() >= 3 && part.parse::<Weekday>().is_ok()
        } else {
            matches!(part, "st" | "nd" | "rd" | "th")
        };
        if !is_ornament {
            *parts.get_mut(count)? = part;
            count += 1;
        }
    }
    Some((parts, count))
}

fn calendar_day(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let month = digits(month).or_else(|| month_by_name(month))?;
    NaiveDate::from_ymd_opt(read_year(year)?, month, digits(day)?)
}

/// Any start of an English name that has three letters, so `Sep`, `Sept` and `September` alike.
fn month_by_name(word: &str) -> Option<u32> {
    let month: Month = word.get(..3)?.parse().ok()?;
    month.name().get(..word.len())?.eq_ignore_ascii_case(word).then(|| month.number_from_month())
}

fn read_year(year: &str) -> Option<i32> {
    match (year.len(), digits(year)? as i32) {
        (2, year @ ..CENTURY_PIVOT) => Some(year + 2000),
        (2, year) => Some(year + 1900),
        (4, year) => Some(year),
        _ => None,
    }
}

/// The value of one to four digits.
#[inline]
fn digits(text: &str) -> Option<u32> {
    if !(1..=4).contains(&text.len()) {
        return None;
    }
    text.bytes().try_fold(0, |value, byte| Some(value * 10 + char::from(byte).to_digit(10)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utc(cell: &str) -> Option<f64> {
        read(cell)?.seconds(None, 0)
    }

    #[test]
    fn one_day_in_many_spellings() {
        for cell in
            "2024-01-31|2024/1/31|31.01.2024|31/01/24|1/31/2024|31-Jan-24|31JAN2024|2024年1月31日|Wed, January 31st, 2024"
                .split('|')
        {
            assert_eq!(utc(cell), Some(1_706_659_200.0), "{cell}");
        }
        for cell in [
            "2024-01-31T15:05:09+02:00",
            "2024-01-31 08:05:09.000-05",
            "2024-01-31T13:05:09Z",
            "1/31/2024 1:05:09 PM",
            "31JAN2024:13:05:09",
            "Wed, 31 Jan 2024 13:05:09 GMT",
            "Wed Jan 31 13:05:09 PST 2024",
            "31/Jan/2024:14:05:09 +0100",
        ] {
            assert_eq!(utc(cell), Some(1_706_706_309.0), "{cell}");
        }
    }

    #[test]
    fn a_month_or_a_quarter_is_its_first_day() {
        for cell in "2010-04|04.2010|4/2010|Apr-10|April 2010|2010 Apr|2010M04|2010Q2|2010-Q2|Q2 2010|2Q2010"
            .split('|')
        {
            assert_eq!(utc(cell), Some(1_270_080_000.0), "{cell}");
        }
    }

    #[test]
    fn lookalikes_are_not_dates_and_a_slashed_date_may_be_two() {
        for cell in
            "10-19|1.2.10|2023-02-29|May|3:1|7590-VHVEG|1 2 30|4.2010|04.3010|Jan 10|2010Q5|25:00|-10.2010"
                .split('|')
        {
            assert_eq!(read(cell), None, "{cell}");
        }
        let either = read("01/02/2024").unwrap();
        assert_eq!(either.seconds(None, 0), None);
        assert_eq!(either.seconds(Some(DateOrder::DayFirst), 0), utc("2024-02-01"));
    }
}
