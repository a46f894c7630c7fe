//! Lengths of time, as seconds.

/// Reads `44:00` (minutes and seconds), `1:02:03`, pandas' `2 days 01:02:03` and ISO's `P2DT1H2M3S`.
pub fn read(cell: &str) -> Option<f64> {
    if let Some((days, mut rest)) =
        cell.strip_prefix('P').and_then(|rest| rest.split_once('T')).filter(|(_, rest)| !rest.is_empty())
    {
        let mut seconds = if days.is_empty() { 0.0 } else { 86_400.0 * amount(days.strip_suffix('D')?)? };
        for (letter, size) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
            if let Some((count, after)) = rest.split_once(letter) {
                (seconds, rest) = (seconds + size * amount(count)?, after);
            }
        }
        return rest.is_empty().then_some(seconds);
    }
    let (days, clock) = match cell.split_once(" day") {
        Some((days, clock)) => (days.parse::<i32>().ok()?, clock.trim_start_matches(['s', ',', ' ', '+'])),
        None => (0, cell),
    };
    let (first, rest) = clock.split_once(':')?;
    let mut seconds = amount(first)?;
    for (at, part) in rest.split(':').enumerate() {
        let fits = at < 2 && part.find('.').unwrap_or(part.len()) == 2;
        seconds = seconds * 60.0 + amount(part).filter(|&part| fits && part < 60.0)?;
    }
    Some(f64::from(days) * 86_400.0 + seconds)
}

fn amount(digits: &str) -> Option<f64> {
    digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| digits.parse().ok())?
}
