//! Collects one class's scores: whole when rows are few, into mergeable bins when they are many.

use super::distribution::{Distribution, round_for_ties};

const ONE: u32 = 1f32.to_bits();
/// The top 16 bits of an f32 leave 128 bins to each doubling.
const SHIFT: u32 = 16;
/// Bins on each side of the centre, which cover 24 doublings.
const SIDE: usize = 24 * 128;
/// The finest scale of the bins, for scores that are nearly all tied.
const LEAST_UNIT: f64 = 1e-6;

/// Bins that are even near the median and widen with distance, so that a heavy tail cannot crowd them.
#[derive(Debug, Clone, Copy)]
pub struct Binning {
    centre: f64,
    unit: f64,
}

impl Binning {
    /// From a few hundred typical scores.
    pub fn around(pilot: Vec<f64>) -> Self {
        let pilot = Distribution::of(pilot);
        let centre = if pilot.rows() > 0 { pilot.quantile(0.5) } else { 0.0 };
        // By the nearer quartile, since a one-sided tail leaves the other side crowded.
        let halves = [0.25, 0.75].map(|share| (pilot.quantile(share) - centre).abs());
        let nearer = halves.into_iter().filter(|&half| half > 0.0).reduce(f64::min).unwrap_or(0.0);
        Self { centre, unit: (nearer / 2.0).max(LEAST_UNIT) }
    }

    #[inline(always)]
    fn bin(self, score: f64) -> u32 {
        let distance = ((score - self.centre) * self.unit.recip()) as f32;
        let step = (((distance.abs() + 1.0).to_bits() - ONE) >> SHIFT).min(SIDE as u32 - 1);
        if distance < 0.0 { SIDE as u32 - 1 - step } else { SIDE as u32 + step }
    }

    fn middle(self, bin: usize) -> f64 {
        let (step, sign) = if bin < SIDE { (SIDE - 1 - bin, -1.0) } else { (bin - SIDE, 1.0) };
        let distance = f32::from_bits(ONE + ((step as u32) << SHIFT) + (1 << (SHIFT - 1))) - 1.0;
        self.centre + sign * f64::from(distance) * self.unit
    }
}

#[derive(Debug, Clone)]
pub enum ScoreTally {
    Whole(Vec<f64>),
    Binned(Binning, Vec<u32>),
}

impl ScoreTally {
    /// The size of one that is binned.
    pub const BYTES: usize = 2 * SIDE * size_of::<u32>();

    pub fn new(binning: Option<Binning>) -> Self {
        binning.map_or(Self::Whole(Vec::new()), |binning| Self::Binned(binning, vec![0; 2 * SIDE]))
    }

    #[inline(always)]
    pub fn add(&mut self, scores: &[f64]) {
        match self {
            Self::Whole(kept) => kept.extend(scores.iter().map(|&score| round_for_ties(score))),
            Self::Binned(binning, counts) => {
                // Two loops, so that the first is vectorised.
                let mut bins = [0; 128];
                for batch in scores.chunks(bins.len()) {
                    bins.iter_mut().zip(batch).for_each(|(bin, &score)| *bin = binning.bin(score));
                    bins[..batch.len()].iter().for_each(|&bin| counts[bin as usize] += 1);
                }
            }
        }
    }

    /// Joins tallies that were made with the same binning.
    pub fn distribution<'a>(parts: impl Iterator<Item = &'a Self>) -> Distribution {
        let (mut whole, mut binned) = (Vec::new(), None);
        for part in parts {
            match part {
                Self::Whole(scores) => whole.extend(scores),
                Self::Binned(binning, counts) => {
                    let (_, sums) = binned.get_or_insert_with(|| (binning, vec![0; 2 * SIDE]));
                    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
                }
            }
        }
        let Some((binning, sums)) = binned else { return Distribution::of(whole) };
        // Most bins at either end are empty.
        let used = |stretch: &[u32]| stretch.iter().fold(0, |any, count| any | count) > 0;
        let first = 64 * sums.chunks(64).position(used).unwrap_or(0);
        let end = 64 * sums.chunks(64).rposition(used).map_or(0, |last| last + 1);
        let filled = (first..end).zip(&sums[first..end]);
        Distribution::from_sorted(filled.map(|(bin, &count)| (binning.middle(bin), count as usize)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::Ranking;

    #[test]
    fn a_heavy_tail_far_from_zero_keeps_its_auc() {
        let mut rng = fastrand::Rng::with_seed(0);
        let scores = [0.0, 0.2].map(|shift| {
            (0..20_000).map(|_| 1e-4 * (12.0 * (rng.f64() + shift)).exp() - 7.0).collect::<Vec<_>>()
        });
        let binning = Binning::around(scores[0][..300].to_vec());
        let classes = scores.each_ref().map(|scores| {
            let mut tally = ScoreTally::new(Some(binning));
            tally.add(scores);
            ScoreTally::distribution([tally].iter())
        });
        let [negative, positive] = scores;
        assert!(
            (Ranking { classes }.auc().unwrap() - Ranking::of(negative, positive).auc().unwrap()).abs()
                < 3e-4
        );
    }
}
