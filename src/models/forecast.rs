//! From the probes' gains to an answer: would a bigger model help?

use super::result::{BiggerModel, Forecast, Gain, Outcome, Probe, ProbeFigures, ProbeKind};
use crate::linear::argmax;

/// A gain worth a bigger model.
const WORTHWHILE: f64 = 0.03;
/// Below this, a gain is none.
const NEGLIGIBLE: f64 = 0.02;
/// Standard errors that put a gain beyond noise: 95%, one-sided.
const BEYOND_NOISE: f64 = 1.645;
/// A simpler probe is named if it gets this share of the best gain.
const MOST_OF_THE_GAIN: f64 = 0.8;

pub fn of(probes: &[Probe]) -> Forecast {
    let gains =
        |by_precision: bool, passes: fn(&ProbeFigures, Gain, bool) -> bool| -> Vec<(ProbeKind, f64)> {
            let passing = |probe: &Probe| {
                let Outcome::Done(figures) = &probe.outcome else { return None };
                let in_accuracy = Gain { size: figures.gain, error: figures.gain_error };
                let gain = if by_precision { figures.precision_gain? } else { in_accuracy };
                passes(figures, gain, by_precision).then_some((probe.kind, gain.size))
            };
            probes.iter().filter_map(passing).collect()
        };
    let best = |gains: &[(ProbeKind, f64)]| gains.get(argmax(gains.iter().map(|gain| gain.1))).copied();

    for by_precision in [false, true] {
        let clear = gains(by_precision, is_clear);
        if let Some((_, most)) = best(&clear) {
            let simplest = clear.iter().find(|gain| gain.1 >= MOST_OF_THE_GAIN * most);
            return Forecast {
                answer: BiggerModel::Likely,
                winner: simplest.map(|gain| gain.0),
                by_precision,
            };
        }
    }
    for by_precision in [false, true] {
        if let Some((kind, _)) = best(&gains(by_precision, is_a_hint)) {
            return Forecast { answer: BiggerModel::Unclear, winner: Some(kind), by_precision };
        }
    }
    Forecast { answer: BiggerModel::Unlikely, winner: None, by_precision: false }
}

/// On noise Fisher may fall below chance by luck, and beating that means nothing.
fn is_clear(figures: &ProbeFigures, gain: Gain, _by_precision: bool) -> bool {
    figures.beats_chance && gain.size >= WORTHWHILE && gain.size > BEYOND_NOISE * gain.error
}

/// Average precision rests on few rows, so that some probe nearly always gains a little in it.
fn is_a_hint(_: &ProbeFigures, gain: Gain, by_precision: bool) -> bool {
    gain.size >= NEGLIGIBLE && (!by_precision || gain.size > gain.error)
}
