//! Each feature as a byte that keeps its order: the ranks, the trees and the screening all read these.

use faer::Mat;
use rayon::prelude::*;

use super::trial::Trial;
use crate::metrics::Distribution;
use crate::{Result, Task};

const BINS: usize = 256;

/// Screening compares the classes over this many stretches of a feature's ranks.
const STRETCHES: usize = 6;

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
                // The midpoint of neighbouring floats may round up to the larger.
                edges.push(f64::midpoint(lower, value).min(value.next_down()));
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

    /// (χ² − df) / √df of stretch against class, which sees a change of spread or shape as well as of mean.
    fn association(&self, trial: &Trial<'_>) -> f64 {
        let stretch: Vec<_> = self.ranks.iter().map(|rank| (rank * STRETCHES as f32) as usize).collect();
        let mut table = vec![[0u32; STRETCHES]; trial.counts.len()];
        for &row in &trial.train {
            table[trial.class(row)][stretch[usize::from(self.codes[row])]] += 1;
        }
        let (mut ratios, mut filled) = (0.0, 0);
        for stretch in 0..STRETCHES {
            let rows: u32 = table.iter().map(|class| class[stretch]).sum();
            let squares =
                trial.known().map(|k| f64::from(table[k][stretch]).powi(2) / trial.counts[k] as f64);
            ratios += squares.sum::<f64>() / f64::from(rows.max(1));
            filled += usize::from(rows > 0);
        }
        match (filled.saturating_sub(1) * trial.known().count().saturating_sub(1)) as f64 {
            0.0 => f64::NEG_INFINITY,
            freedom => (trial.train.len() as f64 * (ratios - 1.0) - freedom) / freedom.sqrt(),
        }
    }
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

    /// The features, those that tell most about the training rows' classes first.
    pub fn screen(&self, trial: &Trial<'_>) -> Vec<usize> {
        let strength: Vec<f64> = self.0.par_iter().map(|feature| feature.association(trial)).collect();
        let mut features: Vec<usize> = (0..strength.len()).collect();
        features.sort_by(|&a, &b| strength[b].total_cmp(&strength[a]));
        features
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
