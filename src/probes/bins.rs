//! Each feature as a byte that keeps its order: the ranks, the trees and the screening all read these.

use faer::Mat;
use rayon::prelude::*;

use super::split::SplitRows;
use crate::metrics::Distribution;
use crate::{Result, Task};

/// As many as a byte can number.
const BINS: usize = 256;

/// Screening compares the classes over this many bands of a feature's ranks.
const BANDS: usize = 6;

pub struct Bins(Vec<Binned>);

struct Binned {
    /// By row.
    codes: Vec<u8>,
    /// By bin, the middle of the ranks that it holds, between 0 and 1.
    ranks: Vec<f32>,
}

impl Binned {
    /// A bin for each distinct value if there are few, and otherwise bins of equal count.
    fn of(values: &[f64], reference: &[usize]) -> Self {
        let sorted = Distribution::of(reference.iter().map(|&row| values[row]).collect());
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

    /// (χ² − df) / √df of band against class, which sees a change of spread or shape as well as of mean.
    fn association(&self, split: &SplitRows<'_>) -> f64 {
        let band: Vec<_> = self.ranks.iter().map(|rank| (rank * BANDS as f32) as usize).collect();
        let mut table = vec![[0u32; BANDS]; split.counts.len()];
        for &row in &split.train {
            table[split.class(row)][band[usize::from(self.codes[row])]] += 1;
        }
        let (mut ratios, mut filled) = (0.0, 0);
        for band in 0..BANDS {
            let rows: u32 = table.iter().map(|class| class[band]).sum();
            let squares =
                split.trained_classes().map(|k| f64::from(table[k][band]).powi(2) / split.counts[k] as f64);
            ratios += squares.sum::<f64>() / f64::from(rows.max(1));
            filled += usize::from(rows > 0);
        }
        match (filled.saturating_sub(1) * split.trained_classes().count().saturating_sub(1)) as f64 {
            0.0 => f64::NEG_INFINITY,
            freedom => (split.train.len() as f64 * (ratios - 1.0) - freedom) / freedom.sqrt(),
        }
    }
}

/// A cut with `lower` at or below it and `upper` above. The midpoint of neighbouring floats may round up.
pub fn edge_between(lower: f64, upper: f64) -> f64 {
    f64::midpoint(lower, upper).min(upper.next_down())
}

impl Bins {
    /// Bins every row of `x` by the values of the `reference` rows. No label is read.
    pub fn of(x: &Mat<f64>, reference: &[usize], task: &Task) -> Result<Self> {
        let bin = |feature| task.check().map(|()| Binned::of(x.col_as_slice(feature), reference));
        (0..x.ncols()).into_par_iter().map(bin).collect::<Result<_>>().map(Self)
    }

    pub fn codes(&self, feature: usize) -> &[u8] {
        &self.0[feature].codes
    }

    pub fn rank(&self, row: usize, feature: usize) -> f64 {
        let Binned { codes, ranks } = &self.0[feature];
        f64::from(ranks[usize::from(codes[row])])
    }

    /// By feature, how much it tells about the classes of the split's training rows.
    pub fn strengths(&self, split: &SplitRows<'_>) -> Vec<f64> {
        self.0.par_iter().map(|feature| feature.association(split)).collect()
    }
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
}
