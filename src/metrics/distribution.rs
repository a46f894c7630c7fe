//! The values of one class, sorted and counted, for quantiles, histograms and counts past a cut.

/// The interquartile range of a normal distribution, in standard deviations.
const NORMAL_QUARTILE_RANGE: f64 = 1.349;
/// A plot leaves out at most this share of a class at each end, unless those rows are outliers.
const PLOT_TAIL: f64 = 0.001;
/// A plot reaches at most this many interquartile ranges beyond the quartiles.
const PLOT_REACH: f64 = 2.0;
/// The empty share of a plot at each end.
const PLOT_MARGIN: f64 = 0.03;

/// A score to nine decimal places, so that rounding errors do not break ties.
#[inline]
pub fn round_for_ties(score: f64) -> f64 {
    (score * 1e9).round_ties_even() / 1e9 + 0.0
}

/// Sorts by [`f64::total_cmp`], but as integers, which compare more quickly.
pub fn sort(values: &mut [f64]) {
    let turn_negatives = |bits: &mut i64| *bits ^= ((*bits >> 63) as u64 >> 1) as i64;
    let keys: &mut [i64] = bytemuck::cast_slice_mut(values);
    keys.iter_mut().for_each(turn_negatives);
    keys.sort_unstable();
    keys.iter_mut().for_each(turn_negatives);
}

/// A set of values, sorted and counted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Distribution {
    /// Distinct and ascending.
    values: Vec<f64>,
    /// Rows at or below each value.
    through: Vec<usize>,
}

impl Distribution {
    /// NaN is left out.
    pub fn of(mut values: Vec<f64>) -> Self {
        values.retain(|value| !value.is_nan());
        sort(&mut values);
        Self::from_sorted(values.into_iter().map(|value| (value, 1)))
    }

    /// From ascending values, each with its count.
    pub fn from_sorted(counted: impl Iterator<Item = (f64, usize)>) -> Self {
        let (room, mut total) = (counted.size_hint().0, 0);
        let mut result = Self { values: Vec::with_capacity(room), through: Vec::with_capacity(room) };
        for (value, count) in counted.filter(|&(_, count)| count > 0) {
            total += count;
            match result.through.last_mut() {
                Some(through) if result.values.last() == Some(&value) => *through = total,
                _ => {
                    result.values.push(value);
                    result.through.push(total);
                }
            }
        }
        result
    }

    /// The values of all the parts together.
    pub fn pooled<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut counted = Vec::new();
        parts.into_iter().for_each(|part| counted.extend(part.iter()));
        // The stable sort merges the runs that are already there.
        counted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        Self::from_sorted(counted.into_iter())
    }

    /// Distinct values in order, each with its count.
    pub fn iter(&self) -> impl Iterator<Item = (f64, usize)> {
        let before = std::iter::once(&0).chain(&self.through);
        self.values
            .iter()
            .zip(self.through.iter().zip(before))
            .map(|(&value, (end, start))| (value, end - start))
    }

    /// The same for one of them.
    #[inline]
    pub(super) fn get(&self, position: usize) -> Option<(f64, usize)> {
        let before = self.through.get(position.wrapping_sub(1)).unwrap_or(&0);
        Some((*self.values.get(position)?, self.through[position] - before))
    }

    /// How many values there are.
    pub fn rows(&self) -> usize {
        self.through.last().copied().unwrap_or(0)
    }

    /// The distinct values, ascending.
    pub fn distinct(&self) -> &[f64] {
        &self.values
    }

    /// How many values are at or below `cut`.
    pub fn at_or_below(&self, cut: f64) -> usize {
        self.values.partition_point(|&value| value <= cut).checked_sub(1).map_or(0, |last| self.through[last])
    }

    /// How many values are above `cut`.
    pub fn above(&self, cut: f64) -> usize {
        self.rows() - self.at_or_below(cut)
    }

    /// The value that `share` of the rows lie at or below; NaN without rows.
    pub fn quantile(&self, share: f64) -> f64 {
        let rank = (share * self.rows() as f64).ceil().min(self.rows() as f64) as usize;
        self.values.get(self.through.partition_point(|&through| through < rank)).copied().unwrap_or(f64::NAN)
    }

    /// The mean of the values.
    pub fn mean(&self) -> f64 {
        self.iter().map(|(value, count)| value * count as f64).sum::<f64>() / self.rows() as f64
    }

    /// The sample standard deviation.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.iter().map(|(value, count)| (value - mean).powi(2) * count as f64).sum();
        (squares / (self.rows().max(2) - 1) as f64).sqrt()
    }

    /// The deviation of a normal distribution with the same quartiles.
    pub fn robust_deviation(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / NORMAL_QUARTILE_RANGE
    }

    /// Counts in even bins. Rows beyond the range fall into the end bins, so none is lost.
    pub fn histogram(&self, [low, high]: [f64; 2], bins: usize) -> Vec<usize> {
        let edge = |bin: usize| match bin {
            0 => 0,
            _ if bin == bins => self.rows(),
            _ => self.at_or_below(low + (high - low).max(0.0) * bin as f64 / bins as f64),
        };
        (0..bins).map(|bin| edge(bin + 1) - edge(bin)).collect()
    }

    /// A range that shows the body of every class, however rare, and that no outlier can stretch.
    pub fn plot_range(classes: &[Self]) -> [f64; 2] {
        let filled = || classes.iter().filter(|class| class.rows() > 0);
        let lowest = |share| filled().map(|class| class.quantile(share)).fold(f64::INFINITY, f64::min);
        let highest = |share| filled().map(|class| class.quantile(share)).fold(f64::NEG_INFINITY, f64::max);
        let reach = match PLOT_REACH * (highest(0.75) - lowest(0.25)) {
            0.0 => f64::INFINITY,
            reach => reach,
        };
        let [low, high] = [
            lowest(PLOT_TAIL).max(lowest(0.25) - reach),
            highest(1.0 - PLOT_TAIL).min(highest(0.75) + reach),
        ];
        if !(high - low).is_finite() {
            return [-1.0, 1.0];
        }
        let margin = if high > low { PLOT_MARGIN * (high - low) } else { low.abs().max(1.0) };
        [low - margin, high + margin]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_sort_across_zero() {
        let mut values = [0.5, -2.0, f64::INFINITY, -1e-300, 0.0, f64::NEG_INFINITY];
        sort(&mut values);
        assert_eq!(values, [f64::NEG_INFINITY, -2.0, -1e-300, 0.0, 0.5, f64::INFINITY]);
    }

    #[test]
    fn counts_and_quantiles() {
        let values = Distribution::of(vec![3.0, 1.0, f64::NAN, 2.0, 2.0, 50.0]);
        assert_eq!((values.rows(), values.above(2.0), values.quantile(0.5)), (5, 2, 2.0));
        assert_eq!(values.histogram([0.0, 3.0], 3), [1, 2, 2]);
        assert_eq!(Distribution::pooled([&values, &values]).at_or_below(2.0), 6);
    }

    #[test]
    fn an_outlier_does_not_squeeze_the_plot_and_a_rare_class_stays_in_it() {
        let common = Distribution::of((0..100).map(|i| f64::from(i) / 100.0).chain([1e6]).collect());
        let [low, high] = Distribution::plot_range(&[common, Distribution::of(vec![4.0, 5.0])]);
        assert!(low < 0.0 && (5.0..20.0).contains(&high), "{low} {high}");
    }
}
