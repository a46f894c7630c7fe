//! From the probes' gains to an answer: would a bigger model help?

use super::gains::orders_better;
use super::result::{BiggerModel, Forecast, Gain, GainMeasure, Outcome, Probe, ProbeFigures, ProbeKind};

/// A gain worth a bigger model.
const WORTHWHILE: f64 = 0.03;
/// The same in AUC, which moves less: from 0.95 to 0.97 is about 0.03 in balanced accuracy.
const WORTHWHILE_AUC: f64 = 0.02;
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
    measure: GainMeasure,
    gain: Gain,
}

/// In the order in which they speak.
const MEASURES: [GainMeasure; 3] =
    [GainMeasure::BalancedAccuracy, GainMeasure::AveragePrecision, GainMeasure::Auc];

/// `probes` are in ladder order. There is no forecast unless one of them, beside Fisher, has figures.
pub fn of(probes: &[Probe], fisher: &ProbeFigures) -> Option<Forecast> {
    gains(probes, GainMeasure::BalancedAccuracy).find(|probe| probe.kind != ProbeKind::Fisher)?;
    let forecast = |answer, winner, measure| {
        Some(Forecast { answer, winner, measure, by_precision: measure == GainMeasure::AveragePrecision })
    };
    for measure in MEASURES {
        if let Some(best) = best(gains(probes, measure).filter(|probe| probe.clearly_beats(fisher))) {
            // A line that gets most of the gain shows that no curve is needed, even if its own gain is less sure.
            let explains = |probe: &ProbeGain<'_>| {
                probe.gain.size >= MOST_OF_THE_GAIN * best.gain.size
                    && (probe.clearly_beats(fisher) || (best.kind.is_curved() && !probe.kind.is_curved()))
            };
            let simplest = gains(probes, measure).find(explains).unwrap_or(best);
            return forecast(BiggerModel::Likely, Some(simplest.kind), measure);
        }
    }
    for measure in MEASURES {
        if let Some(best) = best(gains(probes, measure).filter(ProbeGain::is_a_hint)) {
            // A probe that may be no better than chance is no hope to hold out.
            return forecast(BiggerModel::Unclear, best.figures.beats_chance.then_some(best.kind), measure);
        }
    }
    forecast(BiggerModel::Unlikely, None, GainMeasure::BalancedAccuracy)
}

fn gains(probes: &[Probe], measure: GainMeasure) -> impl Iterator<Item = ProbeGain<'_>> {
    probes.iter().filter_map(move |probe| {
        let Outcome::Done(figures) = &probe.outcome else { return None };
        Some(ProbeGain { kind: probe.kind, figures, measure, gain: figures.gain_in(measure)? })
    })
}

fn best<'a>(among: impl Iterator<Item = ProbeGain<'a>>) -> Option<ProbeGain<'a>> {
    among.reduce(|best, next| if next.gain.size > best.gain.size { next } else { best })
}

impl ProbeGain<'_> {
    /// The paired error does not see two kinds of luck: Fisher falling below chance on noise, and a threshold
    /// that happens to fall better on scores that are in no better order.
    fn clearly_beats(&self, fisher: &ProbeFigures) -> bool {
        let has_threshold = fisher.scores.len() == 2;
        let worthwhile = if self.measure == GainMeasure::Auc { WORTHWHILE_AUC } else { WORTHWHILE };
        self.gain.size >= worthwhile.max(BEYOND_NOISE * self.gain.error)
            && self.figures.beats_chance
            && (orders_better(fisher.auc, self.figures.auc) || !has_threshold)
    }

    fn is_a_hint(&self) -> bool {
        let Gain { size, error } = self.gain;
        match self.measure {
            GainMeasure::BalancedAccuracy => size >= NEGLIGIBLE,
            // Each further measure is another chance for some probe to gain by luck, so these must show more.
            GainMeasure::AveragePrecision => size >= NEGLIGIBLE.max(error),
            GainMeasure::Auc => size >= NEGLIGIBLE.max(error) && self.figures.beats_chance,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::BiggerModel::{Likely, Unclear, Unlikely};
    use super::GainMeasure::{Auc, AveragePrecision, BalancedAccuracy};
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
            auc_gain: Gain { size: 0.0, error: 0.0 },
            precision_gain: None,
            beats_chance: true,
            detail: String::new(),
            scores: vec![Default::default(); 2],
        }
    }

    fn read<const N: usize>(figures: [ProbeFigures; N]) -> (BiggerModel, Option<ProbeKind>, GainMeasure) {
        let probes = [Logistic, Qda, Trees].into_iter().zip(figures);
        let probes = probes.map(|(kind, figures)| Probe { kind, outcome: Outcome::Done(Arc::new(figures)) });
        let forecast = of(&Vec::from_iter(probes), &gaining(0.0, 0.0)).unwrap();
        (forecast.answer, forecast.winner, forecast.measure)
    }

    #[test]
    fn a_gain_must_be_both_large_and_beyond_noise() {
        assert_eq!(read([gaining(0.019, 0.001)]), (Unlikely, None, BalancedAccuracy));
        assert_eq!(
            read([gaining(0.025, 0.001), gaining(0.05, 0.03)]),
            (Unclear, Some(Qda), BalancedAccuracy)
        );
        assert_eq!(read([gaining(0.031, 0.01)]), (Likely, Some(Logistic), BalancedAccuracy));
    }

    #[test]
    fn the_simplest_probe_with_most_of_the_gain_is_named() {
        assert_eq!(read([0.04, 0.09, 0.1].map(|gain| gaining(gain, 0.01))).1, Some(Qda));
    }

    #[test]
    fn a_line_with_most_of_a_curves_gain_is_named_though_it_is_less_sure() {
        assert_eq!(read([gaining(0.09, 0.05), gaining(0.1, 0.01)]).1, Some(Logistic));
        assert_eq!(read([gaining(0.07, 0.05), gaining(0.1, 0.01)]).1, Some(Qda));
    }

    #[test]
    fn a_clear_gain_in_auc_can_win_alone() {
        let ordered = |size, error| ProbeFigures { auc_gain: Gain { size, error }, ..gaining(0.015, 0.01) };
        assert_eq!(read([ordered(0.021, 0.005)]), (Likely, Some(Logistic), Auc));
        assert_eq!(read([ordered(0.021, 0.01)]), (Unclear, Some(Logistic), Auc));
        assert_eq!(read([ordered(0.019, 0.001), ordered(0.03, 0.04)]).0, Unlikely);
    }

    #[test]
    fn fisher_alone_forecasts_nothing() {
        let fisher = Probe { kind: ProbeKind::Fisher, outcome: Outcome::Done(Arc::new(gaining(0.0, 0.0))) };
        assert_eq!(of(&[fisher], &gaining(0.0, 0.0)), None);
    }

    #[test]
    fn luck_is_not_a_clear_win() {
        assert_eq!(read([ProbeFigures { auc: 0.8, ..gaining(0.05, 0.01) }]).0, Unclear);
        assert_eq!(
            read([ProbeFigures { beats_chance: false, ..gaining(0.05, 0.01) }]),
            (Unclear, None, BalancedAccuracy)
        );
    }

    #[test]
    fn precision_on_a_rare_class_can_win_alone() {
        let rare =
            |size, error| ProbeFigures { precision_gain: Some(Gain { size, error }), ..gaining(0.015, 0.01) };
        assert_eq!(read([rare(0.2, 0.05)]), (Likely, Some(Logistic), AveragePrecision));
        assert_eq!(read([rare(0.03, 0.05)]).0, Unlikely);
    }
}
