//! From the probes' gains to an answer: would a bigger model help?

use super::figures::orders_better;
use super::result::{BiggerModel, Forecast, Gain, Outcome, Probe, ProbeFigures, ProbeKind};
use crate::linear::argmax;

/// A gain worth a bigger model.
const WORTHWHILE: f64 = 0.03;
/// Below this, a gain is none.
const NEGLIGIBLE: f64 = 0.02;
/// Standard errors that put a gain beyond noise: one-sided 5% for the best of about four independent tries,
/// which is what the ladder's related probes amount to.
const BEYOND_NOISE: f64 = 2.24;
/// A simpler probe is named if it gets this share of the best gain.
const MOST_OF_THE_GAIN: f64 = 0.8;

/// A finished probe's gain by one measure.
struct ProbeGain<'a> {
    kind: ProbeKind,
    figures: &'a ProbeFigures,
    gain: Gain,
}

/// `probes` are in ladder order. Balanced accuracy speaks first, and then average precision.
pub fn of(probes: &[Probe], fisher: &ProbeFigures) -> Forecast {
    let likely = |by_precision: bool| {
        let clear: Vec<_> = gains(probes, by_precision).filter(|probe| probe.clearly_beats(fisher)).collect();
        let enough = MOST_OF_THE_GAIN * best(&clear)?.gain.size;
        let simplest = clear.iter().find(|probe| probe.gain.size >= enough)?;
        Some(Forecast { answer: BiggerModel::Likely, winner: Some(simplest.kind), by_precision })
    };
    let unclear = |by_precision: bool| {
        // Average precision rests on few rows, so some probe nearly always gains a little in it.
        let least = |gain: Gain| if by_precision { gain.error.max(NEGLIGIBLE) } else { NEGLIGIBLE };
        let hints: Vec<_> =
            gains(probes, by_precision).filter(|probe| probe.gain.size >= least(probe.gain)).collect();
        Some(Forecast { answer: BiggerModel::Unclear, winner: Some(best(&hints)?.kind), by_precision })
    };
    let found = likely(false).or_else(|| likely(true)).or_else(|| unclear(false)).or_else(|| unclear(true));
    found.unwrap_or(Forecast { answer: BiggerModel::Unlikely, winner: None, by_precision: false })
}

fn gains(probes: &[Probe], by_precision: bool) -> impl Iterator<Item = ProbeGain<'_>> {
    probes.iter().filter_map(move |probe| {
        let Outcome::Done(figures) = &probe.outcome else { return None };
        let in_accuracy = Gain { size: figures.gain, error: figures.gain_error };
        let gain = if by_precision { figures.precision_gain? } else { in_accuracy };
        Some(ProbeGain { kind: probe.kind, figures, gain })
    })
}

fn best<'a>(among: &'a [ProbeGain<'a>]) -> Option<&'a ProbeGain<'a>> {
    among.get(argmax(among.iter().map(|probe| probe.gain.size)))
}

impl ProbeGain<'_> {
    /// The paired error does not see two kinds of luck: Fisher falling below chance on noise, and a threshold
    /// that happens to fall better on scores that are in no better order.
    fn clearly_beats(&self, fisher: &ProbeFigures) -> bool {
        let has_threshold = fisher.scores.len() == 2;
        self.gain.size >= WORTHWHILE.max(BEYOND_NOISE * self.gain.error)
            && self.figures.beats_chance
            && (orders_better(fisher.auc, self.figures.auc) || !has_threshold)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::BiggerModel::{Likely, Unclear, Unlikely};
    use super::ProbeKind::{Logistic, Qda, Trees};
    use super::*;

    fn gaining(gain: f64, gain_error: f64) -> ProbeFigures {
        ProbeFigures {
            auc: 0.8 + gain,
            balanced_accuracy: 0.7 + gain,
            interval: [0.0, 1.0],
            average_precision: None,
            gain,
            gain_error,
            precision_gain: None,
            beats_chance: true,
            detail: String::new(),
            scores: vec![Default::default(); 2],
        }
    }

    fn read<const N: usize>(figures: [ProbeFigures; N]) -> (BiggerModel, Option<ProbeKind>, bool) {
        let probes = [Logistic, Qda, Trees].into_iter().zip(figures);
        let probes = probes.map(|(kind, figures)| Probe { kind, outcome: Outcome::Done(Arc::new(figures)) });
        let forecast = of(&Vec::from_iter(probes), &gaining(0.0, 0.0));
        (forecast.answer, forecast.winner, forecast.by_precision)
    }

    #[test]
    fn a_gain_must_be_both_large_and_beyond_noise() {
        assert_eq!(read([gaining(0.019, 0.001)]), (Unlikely, None, false));
        assert_eq!(read([gaining(0.025, 0.001), gaining(0.05, 0.03)]), (Unclear, Some(Qda), false));
        assert_eq!(read([gaining(0.031, 0.01)]), (Likely, Some(Logistic), false));
    }

    #[test]
    fn the_simplest_probe_with_most_of_the_gain_is_named() {
        assert_eq!(read([0.04, 0.09, 0.1].map(|gain| gaining(gain, 0.01))).1, Some(Qda));
    }

    #[test]
    fn luck_is_not_a_clear_win() {
        assert_eq!(read([ProbeFigures { auc: 0.8, ..gaining(0.05, 0.01) }]).0, Unclear);
        assert_eq!(read([ProbeFigures { beats_chance: false, ..gaining(0.05, 0.01) }]).0, Unclear);
    }

    #[test]
    fn precision_on_a_rare_class_can_win_alone() {
        let rare =
            |size, error| ProbeFigures { precision_gain: Some(Gain { size, error }), ..gaining(0.015, 0.01) };
        assert_eq!(read([rare(0.2, 0.05)]), (Likely, Some(Logistic), true));
        assert_eq!(read([rare(0.03, 0.05)]).0, Unlikely);
    }
}
