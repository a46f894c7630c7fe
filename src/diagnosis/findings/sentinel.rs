//! `sentinel`: a code such as 0, −1 or 999 seems to stand for a missing value.

use super::evidence::{Evidence, MOST_TRIED, Measurement};
use super::finding::{Code, Finding};
use super::refit::Refit;
use crate::Result;
use crate::message::{Message, message};
use crate::metrics::Distribution;
use crate::setting::Setting;
use crate::spec::Remedy;
use crate::table::NaRule;
use crate::text::{list, percent, significant};

/// Repeated digits make a code only from 77 up. Smaller ones, such as 9 or 8.8, are everyday values.
const LEAST_PATTERN: f64 = 70.0;
/// Surveys use 97, 98 and 99 side by side.
const MOST_CODES: usize = 3;
/// Fewer rows than this are stray cells and not a code.
const LEAST_ROWS: usize = 5;
/// A code lies this many deviations from the nearest other value, and this many from the median.
const FROM_NEAREST: f64 = 1.5;
const FROM_MEDIAN: f64 = 3.5;
/// Beside fewer distinct values than this, 0 or −1 is one more level.
const VALUES_BESIDE_ZERO: usize = 10;
/// Among fewer round values than this, such as prices of 9, 29 and 99, only a gain speaks for a code.
const FEW_VALUES: usize = 4;
/// More columns than this are not spelled out.
const MOST_SPELLED: usize = 8;
/// Centring a value and adding the centre back changes it by less than this share.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
enum End {
    Low,
    High,
}

/// The codes at one end of a column, outermost first.
struct Spike {
    column: usize,
    codes: Vec<f64>,
    rows: usize,
    /// The column's other values.
    rest: Distribution,
}

pub(super) fn check(evidence: &Evidence<'_>) -> Result<Vec<Finding>> {
    let mut spikes = Vec::new();
    for own in evidence.unexplained_measurements() {
        spikes.extend([End::Low, End::High].into_iter().filter_map(|end| spike(evidence, own, end)));
    }
    spikes.sort_by_key(|spike| std::cmp::Reverse(spike.rows));
    // Columns that share a code share a finding.
    let mut by_code: Vec<Vec<Spike>> = Vec::new();
    for spike in spikes {
        match by_code.iter_mut().find(|known| known[0].codes == spike.codes) {
            Some(known) => known.push(spike),
            None => by_code.push(vec![spike]),
        }
    }
    by_code.iter().take(MOST_TRIED).filter_map(|spikes| finding(evidence, spikes).transpose()).collect()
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
    (matches!(code, 0.0 | -1.0 | -9.0) || (code.abs() > LEAST_PATTERN && patterned)).then_some(code)
}

fn spike(evidence: &Evidence<'_>, own: Measurement, end: End) -> Option<Spike> {
    let code_of = |value: f64| as_code(value, ROUNDING * (own.centre.abs() + value.abs()));
    let shape = &evidence.shapes[own.feature];
    code_of(own.centre + if end == End::Low { shape.lowest } else { shape.highest })?;

    // The values with their rows, ordered so that this end comes last.
    let mut counted: Vec<(f64, usize)> = Distribution::of(evidence.values(own).collect()).iter().collect();
    if end == End::Low {
        counted.reverse();
    }
    let (mut codes, mut rows) = (Vec::new(), 0);
    while let Some(&(value, value_rows)) = counted.last()
        && let Some(code) = code_of(value)
        && codes.len() < MOST_CODES
        && (codes.is_empty() || code.abs() > LEAST_PATTERN)
    {
        counted.pop();
        codes.push(code);
        rows += value_rows;
    }
    let (&innermost, &(nearest, _)) = (codes.last()?, counted.last()?);
    if end == End::Low {
        counted.reverse();
    }
    let rest = Distribution::from_sorted(counted.into_iter());

    let spread = rest.robust_deviation().max(rest.deviation() / 2.0);
    let is_far = spread > 0.0
        && (nearest - innermost).abs() > FROM_NEAREST * spread
        && (rest.quantile(0.5) - innermost).abs() > FROM_MEDIAN * spread;
    let is_a_level = innermost.abs() <= 1.0 && rest.distinct().len() < VALUES_BESIDE_ZERO;
    // An amount that is 0 in two rows of three is really 0 there.
    let is_real_zero = innermost == 0.0 && rows >= 2 * rest.rows();
    (rows >= LEAST_ROWS && is_far && !is_a_level && !is_real_zero).then_some(Spike {
        column: own.column,
        codes,
        rows,
        rest,
    })
}

/// The spikes have the same codes, and the first has the most rows.
fn finding(evidence: &Evidence<'_>, spikes: &[Spike]) -> Result<Option<Finding>> {
    let Spike { codes, rows, rest, .. } = &spikes[0];
    let names: Vec<&str> = spikes.iter().map(|spike| evidence.name(spike.column)).collect();
    let values: Vec<String> = codes.iter().rev().map(f64::to_string).collect();
    let rules_of = |&name: &&str| {
        values
            .iter()
            .map(|value| NaRule { column: Some(name.into()), value: value.clone() })
            .collect::<Vec<_>>()
    };
    let rules: Vec<NaRule> = names.iter().flat_map(rules_of).collect();
    let remedy = Remedy::Missing(rules.clone());
    let refit = evidence.refit_if(&remedy, Refit::may_help)?;
    let gains = refit.helps();
    if !gains && !refit.failed() && spikes.iter().all(|spike| spike.rest.distinct().len() < FEW_VALUES) {
        return Ok(None);
    }
    let [low, high] = [0.0, 1.0].map(|share| significant(rest.quantile(share), 4));
    let (name, code) = (names[0], list(&values, MOST_CODES).replace(" and ", " or "));
    let claim = format!(
        "{name} is {code} in {} of the rows",
        percent(*rows as f64 / evidence.sample.rows.len() as f64)
    );
    let mut message = format!("{claim}, far from its other values ({low} to {high}).");
    if names.len() > 1 {
        message += &format!(" The same goes for {}.", list(&names[1..], MOST_SPELLED));
    }
    let finding = |advice: Message| {
        Finding::note(Code::Sentinel, message.clone(), advice)
            .in_brief(format!("{claim}."))
            .about(names.iter().copied())
    };
    if refit.loses() {
        return Ok(Some(finding(message![
            "Check what {code} means. The fit does worse if it is read as missing."
        ])));
    }
    let mut advice = message!["If {code} means not measured, read it as missing ("];
    let spelled = names.iter().flat_map(|name| values.iter().map(move |value| format!("{name}={value}")));
    for (place, rule) in spelled.take(MOST_SPELLED).enumerate() {
        advice = message![advice, if place > 0 { " " } else { "" }, Setting::Na.set_to(rule)];
    }
    let advice =
        message![advice, if rules.len() > MOST_SPELLED { " and so on)" } else { ")" }, refit.ending()];
    let cause = format!("Reading {code} in {} as missing would help", list(&names, 3));
    let caveat = refit.caveat_if_large(format!("is {} missing in {name}?", codes[0]), &cause);
    Ok(Some(finding(advice).warn_if(gains).with_measured_remedy(remedy, &refit).in_verdict(caveat)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_measurements() {
        for code in [0.0, -1.0, 99.0, 98.0, 777.0, -999.9, 99_999.0] {
            assert_eq!(as_code(code, 1e-9), Some(code));
        }
        for value in [1.0, 9.0, 9.9, 100.0, 89.0, 99.5, 999.001] {
            assert_eq!(as_code(value, 1e-9), None);
        }
    }
}
