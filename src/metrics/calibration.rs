//! From a fit's scores to probabilities that match how often each class turns up among held-out rows.

use serde::{Deserialize, Serialize};

use super::log_odds_curve::{Claim, LogOddsCurve, probability};
use crate::linear::argmax;

/// The bins of a calibration plot.
const BINS: usize = 10;
/// A bin with fewer rows than this shows only noise.
const LEAST_BIN_ROWS: usize = 10;
/// Claims are kept within these log odds, so that one wild row or an absent class cannot bend the curve.
const MOST_LOG_ODDS: f64 = 500.0;
/// Each row makes a claim about each class. A curve of a dozen pieces gains nothing from more claims than this.
const MOST_CLAIMS: usize = 200_000;

/// A softmax of the scores, and then one curve that corrects each class's log odds against the rest.
///
/// A row's *scores* are one number for each class but the first, whose score is 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// What the scores are multiplied by.
    sharpness: f64,
    /// By class, what is added to them.
    log_priors: Vec<f64>,
    curve: LogOddsCurve,
}

/// A row that was scored out of fold.
#[derive(Debug, Clone)]
pub struct ScoredCase<'a> {
    pub scores: &'a [f64],
    pub class: usize,
    /// Rows of one part are left out together when the calibration is checked.
    pub part: usize,
    /// How many rows of the data it stands for, on a scale where the mean is 1.
    pub weight: f64,
}

/// Held-out rows with similar probabilities: of the positive class, or with more classes, of the likeliest one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Its rows.
    pub rows: usize,
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that are of that class.
    pub observed: f64,
}

impl Calibration {
    /// The softmax alone.
    pub fn softmax(sharpness: f64, log_priors: Vec<f64>) -> Self {
        Self { sharpness, log_priors, curve: LogOddsCurve::default() }
    }

    /// This softmax with the curve that `cases` bear out.
    pub fn fitted_to(&self, cases: &[ScoredCase<'_>]) -> Self {
        Self { curve: LogOddsCurve::fit(self.claims(cases).iter().map(|&(claim, _)| claim)), ..self.clone() }
    }

    /// Whether it can give probabilities for this many classes, which a model edited by hand may not.
    pub fn fits(&self, classes: usize) -> bool {
        self.log_priors.len() == classes && self.curve.is_valid()
    }

    /// Writes a row's probability of each class.
    pub fn probabilities(&self, scores: &[f64], out: &mut [f64]) {
        self.log_odds(scores, out);
        if let [negative, positive] = out {
            let log_odds = self.curve.apply(*positive);
            (*negative, *positive) = (probability(-log_odds), probability(log_odds));
            return;
        }
        out.iter_mut().for_each(|own| *own = probability(self.curve.apply(*own)).max(f64::MIN_POSITIVE));
        let total: f64 = out.iter().sum();
        out.iter_mut().for_each(|own| *own /= total);
    }

    /// How the probabilities of `tested` rows bear out, lowest first. Each is calibrated on the `cases` of other parts.
    pub fn check(&self, cases: &[ScoredCase<'_>], tested: &[ScoredCase<'_>]) -> Vec<CalibrationBin> {
        let claims = self.claims(cases);
        let without = |part: usize| {
            let others = claims.iter().filter(|&&(_, own)| own != part);
            Self { curve: LogOddsCurve::fit(others.map(|&(claim, _)| claim)), ..self.clone() }
        };
        let parts = tested.iter().map(|case| case.part + 1).max().unwrap_or(0);
        let by_part: Vec<Self> = (0..parts).map(without).collect();
        let mut probabilities = vec![0.0; self.log_priors.len()];
        let of_case = |case: &ScoredCase<'_>| {
            by_part[case.part].probabilities(case.scores, &mut probabilities);
            let class = if probabilities.len() == 2 { 1 } else { argmax(probabilities.iter().copied()) };
            Forecast {
                probability: probabilities[class],
                came_true: class == case.class,
                weight: case.weight,
            }
        };
        bins(tested.iter().map(of_case).collect())
    }

    /// Writes each class's log odds against the rest, under the softmax.
    fn log_odds(&self, scores: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&self.log_priors);
        out[1..].iter_mut().zip(scores).for_each(|(own, score)| *own += self.sharpness * score);
        if let [negative, positive] = out {
            (*negative, *positive) = (*negative - *positive, *positive - *negative);
        } else {
            // The likeliest class is summed apart, or it would swamp the rest in its own odds.
            let likeliest = argmax(out.iter().copied());
            let highest = out[likeliest];
            out.iter_mut().for_each(|own| *own = (*own - highest).exp());
            let rest: f64 = out[..likeliest].iter().chain(&out[likeliest + 1..]).sum();
            out.iter_mut().for_each(|own| *own = (*own / (1.0 - *own + rest)).ln());
        }
        out.iter_mut().for_each(|own| *own = own.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS));
    }

    /// What the softmax claims of each case and class, ascending, each with the case's part. Two classes make one claim.
    fn claims(&self, cases: &[ScoredCase<'_>]) -> Vec<(Claim, usize)> {
        let (mut claims, mut log_odds) = (Vec::new(), vec![0.0; self.log_priors.len()]);
        let first = usize::from(log_odds.len() == 2);
        let claims_per_case = log_odds.len() - first;
        for case in cases.iter().step_by((cases.len() * claims_per_case).div_ceil(MOST_CLAIMS).max(1)) {
            self.log_odds(case.scores, &mut log_odds);
            for (class, &log_odds) in log_odds.iter().enumerate().skip(first) {
                claims.push((
                    Claim { log_odds, came_true: class == case.class, weight: case.weight },
                    case.part,
                ));
            }
        }
        claims.sort_unstable_by(|(a, _), (b, _)| a.log_odds.total_cmp(&b.log_odds));
        claims
    }
}

struct Forecast {
    probability: f64,
    came_true: bool,
    weight: f64,
}

fn bins(mut forecasts: Vec<Forecast>) -> Vec<CalibrationBin> {
    // The sort is stable and ties stay in one bin, so the order of the rows cannot make a pattern.
    forecasts.sort_by(|a, b| a.probability.total_cmp(&b.probability));
    let count = (forecasts.len() / LEAST_BIN_ROWS).clamp(1, BINS);
    let (mut bins, mut start) = (Vec::new(), 0);
    for last in (1..=count).filter_map(|bin| (bin * forecasts.len() / count).checked_sub(1)) {
        let end = forecasts.partition_point(|own| own.probability <= forecasts[last].probability);
        let own = &forecasts[start..end];
        let mean = |of: fn(&Forecast) -> f64| {
            own.iter().map(|one| one.weight * of(one)).sum::<f64>()
                / own.iter().map(|one| one.weight).sum::<f64>()
        };
        if !own.is_empty() {
            let (predicted, observed) = (mean(|one| one.probability), mean(|one| f64::from(one.came_true)));
            bins.push(CalibrationBin { rows: own.len(), predicted, observed });
        }
        start = end;
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::normal_quantile;

    /// Calibrates on normal scores whose true probability is `truth`, and gives the probability at a score.
    fn calibrated(rows: usize, seed: u64, truth: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let scores: Vec<f64> = (0..rows).map(|_| normal_quantile(rng.f64().max(1e-12))).collect();
        let case = |scores| ScoredCase { scores, class: 0, part: 0, weight: 1.0 };
        let mut cases: Vec<_> = scores.chunks(1).map(case).collect();
        cases.iter_mut().for_each(|case| case.class = usize::from(rng.f64() < truth(case.scores[0])));
        let calibration = Calibration::softmax(1.0, vec![0.0; 2]).fitted_to(&cases);
        move |score| {
            let mut out = [0.0; 2];
            calibration.probabilities(&[score], &mut out);
            out[1]
        }
    }

    #[test]
    fn many_rows_follow_a_curve_that_levels_off() {
        let truth = |score: f64| 0.03 + 0.45 * probability(5.0 * score - 5.0);
        let found = calibrated(20_000, 0, truth);
        for score in [-2.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5] {
            // From seed to seed the error is about 0.01, and 0.02 at the top.
            assert!((found(score) - truth(score)).abs() < 0.06, "{score}: {}", found(score));
            assert!(found(score) < found(score + 0.01));
        }
    }

    #[test]
    fn few_rows_are_never_certain_and_noise_stays_near_its_base_rate() {
        let clean = calibrated(12, 1, |score| f64::from(score > 0.0));
        assert!((0.6..0.97).contains(&clean(1.0)), "{}", clean(1.0));
        let noise = calibrated(2000, 2, |_| 0.2);
        assert!([-2.0, 0.0, 2.0].iter().all(|&score| (noise(score) - 0.2).abs() < 0.06));
    }

    #[test]
    fn without_a_curve_it_is_the_softmax() {
        let mut found = [0.0; 3];
        Calibration::softmax(2.0, vec![0.0, 0.0, 2f64.ln()])
            .probabilities(&[3f64.ln() / 2.0, 0.0], &mut found);
        assert!(found.iter().zip([1.0, 3.0, 2.0]).all(|(found, odds)| (found - odds / 6.0).abs() < 1e-12));
    }
}
