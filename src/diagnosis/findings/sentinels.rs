//! Codes such as 0, −1 or 999 that stand for a gap.

use super::cells::{MOST_COLUMNS, Plain, noted_if_grave};
use super::{Code, Evidence, Finding, option};
use crate::Result;
use crate::metrics::Distribution;
use crate::spec::Remedy;
use crate::table::NaRule;
use crate::text::{list, percent, significant};

/// The ends of a column that are codes, with their rows, and the rest of it.
struct Spike {
    own: Plain,
    codes: Vec<f64>,
    rows: usize,
    rest: Distribution,
}

/// The code that a value is: 0, −1, −9, or digits such as 99, 998, 777 or −999.9.
fn as_code(value: f64, tolerance: f64) -> Option<f64> {
    let code = (value * 100.0).round() / 100.0 + 0.0;
    if (value - code).abs() > tolerance {
        return None;
    }
    let digits: Vec<u8> = code.to_string().bytes().filter(u8::is_ascii_digit).collect();
    let (last, leading) = digits.split_last()?;
    let repeated = |digit: u8| leading.iter().all(|&own| own == digit);
    let patterned = (repeated(b'9') && *last >= b'7') || (repeated(*last) && matches!(last, b'7' | b'8'));
    (matches!(code, 0.0 | -1.0 | -9.0) || (code.abs() > 70.0 && patterned)).then_some(code)
}

/// `end` is 0 for the low end of the column and 1 for the high one.
fn spike(evidence: &Evidence<'_>, own: Plain, end: usize) -> Option<Spike> {
    let tolerance = |value: f64| 1e-9 * (own.mean.abs() + value.abs());
    let outermost = evidence.shapes[own.feature].ends[end].0 + own.mean;
    as_code(outermost, tolerance(outermost))?;
    let mut counted: Vec<(f64, usize)> = Distribution::of(own.values(evidence).collect()).iter().collect();
    if end == 0 {
        counted.reverse();
    }
    // Surveys use 97, 98 and 99 side by side.
    let (mut codes, mut rows) = (Vec::new(), 0);
    while let Some(code) = counted.last().and_then(|last| as_code(last.0, tolerance(last.0))) {
        if codes.len() == 3 || (code.abs() < 70.0 && !codes.is_empty()) {
            break;
        }
        rows += counted.pop()?.1;
        codes.push(code);
    }
    let inner = *codes.last()?;
    let nearest = (counted.last()?.0 - inner).abs();
    counted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rest = Distribution::from_sorted(counted.into_iter());

    let spread = rest.robust_deviation().max(rest.deviation() / 2.0);
    // A 0 among counts or amounts is a real 0 unless the rest keep well away from it, and it is not most of them.
    let far = spread > 0.0 && nearest > 1.5 * spread && (rest.quantile(0.5) - inner).abs() > 3.5 * spread;
    let plausible = if inner.abs() <= 1.0 { rest.distinct().len() >= 10 } else { true }
        && (inner != 0.0 || rows < 2 * rest.rows());
    (rows >= 5 && far && plausible).then_some(Spike { own, codes, rows, rest })
}

pub(super) fn sentinels(evidence: &Evidence<'_>, columns: &[Plain]) -> Result<Vec<Finding>> {
    let spikes = columns.iter().flat_map(|&own| (0..2).filter_map(move |end| spike(evidence, own, end)));
    let mut spikes: Vec<Spike> = spikes.collect();
    spikes.sort_by_key(|spike| std::cmp::Reverse(spike.rows));
    spikes.iter().take(MOST_COLUMNS).filter_map(|spike| finding(evidence, spike).transpose()).collect()
}

fn finding(evidence: &Evidence<'_>, Spike { own, codes, rows, rest }: &Spike) -> Result<Option<Finding>> {
    let (name, values) = (evidence.name(own.column), codes.iter().rev().map(f64::to_string));
    let remedy =
        Remedy::Missing(values.clone().map(|value| NaRule { column: Some(name.into()), value }).collect());
    let trial = evidence.trial(&remedy)?;
    let helps = trial.as_ref().is_some_and(|trial| trial.gain() >= 0.005);
    // Among a few round values, such as prices of 9, 29 and 99, only a gain speaks for a code.
    if !helps && rest.distinct().len() < 4 {
        return Ok(None);
    }
    let [low, high] = [0.0, 1.0].map(|share| significant(rest.quantile(share), 4));
    let (code, share) = (
        list(values.clone(), 3).replace(" and ", " or "),
        percent(*rows as f64 / evidence.sample.rows.len() as f64),
    );
    let message =
        format!("{name} is {code} in {share} of the rows, far from its other values ({low} to {high}).");
    let options: Vec<String> = values.map(|value| option("--na", &[format!("{name}={value}")])).collect();
    let after = trial.as_ref().map_or(String::new(), |trial| format!(": {}", trial.figures()));
    let advice = format!("If {code} means not measured, read it as a gap ({}){after}.", options.join(" "));
    let finding =
        Finding::note(Code::Sentinel, message, advice).warn_if(helps).about([name]).mended_by(remedy);
    let (brief, cause) =
        (format!("{name}={} a gap?", codes[0]), format!("Reading {code} in {name} as a gap would help"));
    Ok(Some(match &trial {
        Some(trial) => noted_if_grave(finding, trial, brief, cause),
        None => finding,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_measurements() {
        assert!(
            [0.0, -1.0, 99.0, 98.0, 777.0, -999.9, 99_999.0]
                .iter()
                .all(|&code| as_code(code, 1e-9) == Some(code))
        );
        assert!(
            [1.0, 9.0, 9.9, 100.0, 89.0, 99.5, 999.001].iter().all(|&value| as_code(value, 1e-9).is_none())
        );
    }
}
