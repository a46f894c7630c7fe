//! Dates and times, as seconds since 1970.

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date under both customs. They differ only for spellings such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Instant {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

impl Instant {
    /// The instant, if only one reading is possible.
    pub fn certain(self) -> Option<f64> {
        match (self.day_first, self.month_first) {
            (Some(one), Some(other)) => (one == other).then_some(one),
            (one, other) => one.or(other),
        }
    }
}

/// Reads a trimmed date, time of day, or both.
pub fn read(cell: &str) -> Option<Instant> {
    if !(4..=48).contains(&cell.len()) || !cell.is_ascii() || !cell.bytes().any(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let (date, seconds) = match cell.find(':') {
        Some(colon) => {
            let date = cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (date.trim_end_matches([' ', 'T', ',']), clock(&cell[date.len()..])?)
        }
        None => (cell, 0.0),
    };
    let [day_first, month_first] = if date.is_empty() { [Some(0); 2] } else { calendar(date)? }
        .map(|days| days.map(|days| days as f64 * 86_400.0 + seconds));
    day_first.or(month_first).map(|_| Instant { day_first, month_first })
}

/// Days since 1970, read day first and month first.
fn calendar(date: &str) -> Option<[Option<i64>; 2]> {
    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next());
    let both = |days| Some([days; 2]);
    match c {
        _ if parts.next().is_some() => None,
        None if month_name(a).is_some() && b.len() == 4 => both(days(b, a, "1")),
        None if a.len() == 4 && b.len() >= 2 && !date.contains(['.', ',', ' ']) => both(days(a, b, "1")),
        None => None,
        Some(c) if month_name(a).is_some() => both(days(c, a, b)),
        Some(c) if a.len() == 4 => both(days(a, b, c)),
        Some(c) if month_name(b).is_some() => both(days(c, b, a)),
        // Shorter spellings with points are more often version numbers.
        Some(c) if date.contains('.') => both(days(c, b, a).filter(|_| date.len() >= 8)),
        Some(_) if date.contains([' ', ',']) => None,
        Some(c) => Some([days(c, b, a), days(c, a, b)]),
    }
}

fn month_name(word: &str) -> Option<i64> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    if word.len() < 3 { None } else { MONTHS.iter().position(starts).map(|index| index as i64 + 1) }
}

/// Days since 1970 in the Gregorian calendar, counting years from March so that the leap day comes last.
fn days(year: &str, month: &str, day: &str) -> Option<i64> {
    let year = match (year.len(), year.parse::<i64>().ok()?) {
        (2, year @ ..69) => year + 2000,
        (2, year) => year + 1900,
        (4, year) => year,
        _ => return None,
    };
    let month = month.parse().ok().or_else(|| month_name(month)).filter(|month| (1..=12).contains(month))?;
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let length = [31, 28 + i64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1];
    let day: i64 = day.parse().ok().filter(|day| (1..=length).contains(day))?;
    let year = year - i64::from(month <= 2);
    Some(year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719_469)
}

/// Seconds from midnight UTC in `13:05`, `1:05:09.5 PM` or `13:05:09+02:00`.
fn clock(time: &str) -> Option<f64> {
    let (digits, suffix) =
        time.split_at(time.find(|c| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(time.len()));
    let mut parts = digits.split(':');
    let hours: u8 = parts.next()?.parse().ok().filter(|&hours| hours <= 24)?;
    let minutes: u8 =
        parts.next().filter(|part| part.len() == 2)?.parse().ok().filter(|&minutes| minutes < 60)?;
    let seconds: f64 = parts.next().map_or(Some(0.0), |part| part.parse().ok())?;
    let (hours, offset) = match suffix.trim() {
        "" | "Z" | "UTC" | "GMT" => (hours, 0.0),
        "AM" | "am" => (hours % 12, 0.0),
        "PM" | "pm" => (hours % 12 + 12, 0.0),
        zone => (hours, zone_minutes(zone)?),
    };
    let total = (f64::from(hours) * 60.0 + f64::from(minutes) - offset) * 60.0 + seconds;
    (parts.next().is_none() && seconds < 61.0).then_some(total)
}

fn zone_minutes(zone: &str) -> Option<f64> {
    let digits = zone.strip_prefix(['+', '-'])?;
    let hours: u8 = digits.get(..2)?.parse().ok()?;
    let minutes: u8 = match digits[2..].trim_start_matches(':') {
        "" => 0,
        minutes => minutes.parse().ok()?,
    };
    Some((f64::from(hours) * 60.0 + f64::from(minutes)) * if zone.starts_with('-') { -1.0 } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_day_in_many_spellings() {
        let spellings = [
            "2024-01-31",
            "2024/1/31",
            "31.01.2024",
            "31/01/24",
            "1/31/2024",
            "31-Jan-24",
            "January 31, 2024",
        ];
        for cell in spellings {
            assert_eq!(read(cell).and_then(Instant::certain), Some(1_706_659_200.0), "{cell}");
        }
        for cell in ["2024-01-31T15:05:09+02:00", "2024-01-31 13:05:09", "1/31/2024 1:05:09 PM"] {
            assert_eq!(read(cell).and_then(Instant::certain), Some(1_706_706_309.0), "{cell}");
        }
    }

    #[test]
    fn lookalikes_are_not_dates_and_a_slashed_date_may_be_two() {
        for cell in ["10-19", "1.2.10", "2023-02-29", "May", "3:1", "7590-VHVEG", "1 2 30"] {
            assert_eq!(read(cell), None, "{cell}");
        }
        assert_eq!(read("01/02/2024").map(Instant::certain), Some(None));
    }
}
