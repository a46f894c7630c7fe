//! Lengths of time, as seconds.

pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// Reads `44:00` (minutes and seconds), `-1:02:03`, pandas' `2 days 01:02:03` and ISO's `P2DT1H2M3S`.
pub fn read(cell: &str) -> Option<f64> {
    match cell.as_bytes() {
        [b'P', .., b'H' | b'M' | b'S'] => read_iso(&cell[1..]),
        [b'0'..=b'9' | b'-', .., b'0'..=b'9'] => match cell.split_once(' ') {
            Some((days, rest)) => {
                let clock = rest.strip_prefix("day")?.trim_start_matches(['s', ',', ' ', '+']);
                Some(f64::from(days.parse::<i32>().ok()?) * SECONDS_PER_DAY + read_clock(clock)?)
            }
            None => {
                cell.strip_prefix('-').map_or_else(|| read_clock(cell), |clock| Some(-read_clock(clock)?))
            }
        },
        _ => None,
    }
}

/// Hours, minutes and seconds, to the millisecond, as in `31:02:03.5`.
pub fn spell(seconds: f64) -> String {
    let (sign, millis) = (if seconds < 0.0 { "-" } else { "" }, (seconds.abs() * 1000.0).round() as u64);
    let (whole, fraction) = (millis / 1000, format!(".{:03}", millis % 1000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", whole / 3600, whole / 60 % 60, whole % 60)
}

fn read_clock(clock: &str) -> Option<f64> {
    let (first, rest) = clock.split_once(':')?;
    let mut seconds = amount(first)?;
    for (at, part) in rest.split(':').enumerate() {
        let fits = at < 2 && part.find('.').unwrap_or(part.len()) == 2;
        seconds = seconds * 60.0 + amount(part).filter(|&part| fits && part < 60.0)?;
    }
    Some(seconds)
}

fn read_iso(period: &str) -> Option<f64> {
    let (days, mut rest) = period.split_once('T')?;
    let mut seconds = if days.is_empty() { 0.0 } else { amount(days.strip_suffix('D')?)? * SECONDS_PER_DAY };
    for (letter, size) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, after)) = rest.split_once(letter) {
            (seconds, rest) = (seconds + size * amount(count)?, after);
        }
    }
    rest.is_empty().then_some(seconds)
}

fn amount(digits: &str) -> Option<f64> {
    digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| digits.parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_duration_in_many_spellings() {
        for cell in ["25:02:03.5", "1502:03.5", "1 day, 1:02:03.5", "1 days 01:02:03.500000", "P1DT1H2M3.5S"]
        {
            assert_eq!(read(cell).map(spell).as_deref(), Some("25:02:03.5"), "{cell}");
        }
        assert_eq!([read("-0:05:00"), read("-1 days +23:55:00")], [Some(-300.0); 2]);
        assert_eq!(["1:80", "P3M", "10-19", "3 days", "12"].map(read), [None; 5]);
    }
}
