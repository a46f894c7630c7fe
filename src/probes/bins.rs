//! Each feature as a byte that keeps its order: the ranks, the trees and the screening all read these.

use rayon::prelude::*;

use crate::matrix::{RowSource, Sample};
use crate::metrics::Distribution;
use crate::{Result, Task};

/// As many as a byte can number.
const BINS: usize = 256;

/// The edges come from this many rows at most, which is 16 for each bin.
const EDGE_ROWS: usize = 4096;

pub struct Binned {
    /// By row.
    pub codes: Vec<u8>,
    /// By bin, the middle of the ranks that it holds, between 0 and 1.
    pub ranks: Vec<f32>,
}

impl Binned {
    /// Bins every stored column of the sample by the values of the `reference` rows. No label is read.
    pub fn all(sample: &Sample, reference: &[usize], task: &Task) -> Result<Vec<Self>> {
        let bin = |stored| task.check().map(|()| Self::of(sample.stored_column(stored), reference));
        (0..sample.versioned().stored_width()).into_par_iter().map(bin).collect()
    }

    /// A bin for each distinct value if there are few, and otherwise bins of equal count.
    pub fn of(values: &[f64], reference: &[usize]) -> Self {
        let drawn = spread_over(reference, EDGE_ROWS);
        let sorted = Distribution::of(drawn.map(|row| values[row]).collect());
        let (few, rows) = (sorted.distinct().len() <= BINS, sorted.rows());
        let (mut edges, mut starts, mut below, mut previous) = (Vec::new(), vec![0], 0, None);
        for (value, count) in sorted.iter() {
            let quantile = (2 * below + count) * BINS / (2 * rows);
            if let Some((lower, lower_quantile)) = previous
                && (few || quantile > lower_quantile)
            {
                edges.push(edge_between(lower, value));
                starts.push(below);
            }
            (previous, below) = (Some((value, quantile)), below + count);
        }
        starts.push(rows);
        Self {
            codes: values.iter().map(|value| edges.partition_point(|edge| edge < value) as u8).collect(),
            ranks: starts.windows(2).map(|bin| (bin[0] + bin[1]) as f32 / (2 * rows.max(1)) as f32).collect(),
        }
    }

    #[inline]
    pub fn rank(&self, row: usize) -> f64 {
        self.ranks[usize::from(self.codes[row])].into()
    }
}

/// All of `rows`, or `most` of them. Steps of the golden ratio cover them evenly, and keep time with no cycle.
pub fn spread_over(rows: &[usize], most: usize) -> impl Iterator<Item = usize> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let position = move |i: usize| ((i as f64 * GOLDEN).fract() * rows.len() as f64) as usize;
    (0..most.min(rows.len())).map(move |i| rows[if rows.len() <= most { i } else { position(i) }])
}

/// A cut with `lower` at or below it and `upper` above. The midpoint of neighbouring floats may round up.
pub fn edge_between(lower: f64, upper: f64) -> f64 {
    f64::midpoint(lower, upper).min(upper.next_down())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_share_a_rank_and_a_new_value_joins_the_nearest() {
        let binned = Binned::of(&[5.0, 1.0, 1.0, 9.0, 8.0, -3.0], &[0, 1, 2, 3]);
        assert_eq!((binned.codes, binned.ranks), (vec![1, 0, 0, 2, 2, 0], vec![0.25, 0.625, 0.875]));
    }

    #[test]
    fn many_values_fill_every_bin_in_order() {
        let values: Vec<f64> = (0..5000).map(|i| f64::from(i).powi(5)).collect();
        let binned = Binned::of(&values, &Vec::from_iter(0..5000));
        assert!(binned.codes.is_sorted() && binned.ranks.len() == BINS && binned.codes[4999] == 255);
    }

    #[test]
    fn a_value_that_recurs_in_a_cycle_keeps_its_bin() {
        let values: Vec<f64> = (0..4 * EDGE_ROWS).map(|row| (row % 4) as f64).collect();
        assert_eq!(Binned::of(&values, &Vec::from_iter(0..values.len())).codes[..4], [0, 1, 2, 3]);
    }
}
