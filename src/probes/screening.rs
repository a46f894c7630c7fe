//! How much each feature tells about the class, for the probes that cannot afford every feature.

use rayon::prelude::*;

use super::bins::Binned;
use super::split::SplitRows;
use crate::matrix::Assignment;

/// The classes are compared over this many bands of a feature's ranks.
const BANDS: usize = 6;

/// A class's rows in each band.
type BandCounts = [u32; BANDS];

/// By stored column and split, the association with the class in that split's training rows.
pub fn strengths(bins: &[Binned], assignment: &Assignment, splits: &[SplitRows<'_>]) -> Vec<Vec<f64>> {
    let classes = assignment.classes;
    let cells: Vec<usize> = assignment.used().map(|(_, class, fold)| fold * classes + class).collect();
    let of_column = |binned: &Binned| {
        let bands: Vec<_> = binned.ranks.iter().map(|rank| (rank * BANDS as f32) as usize).collect();
        let mut by_fold: Vec<BandCounts> = vec![[0; BANDS]; assignment.counts.len() * classes];
        for (&cell, &code) in cells.iter().zip(&binned.codes) {
            by_fold[cell][bands[usize::from(code)]] += 1;
        }
        let of_split = |split: &SplitRows<'_>| {
            let in_band = |class: usize, band: usize| -> u32 {
                split.folds.train.folds().map(|fold| by_fold[fold * classes + class][band]).sum()
            };
            let own = |class: usize| std::array::from_fn(|band| in_band(class, band));
            association(&Vec::from_iter(split.trained_classes().map(own)))
        };
        splits.iter().map(of_split).collect()
    };
    bins.par_iter().map(of_column).collect()
}

/// (χ² − df) / √df of band against class, which sees a change of spread or shape as well as of mean.
fn association(table: &[BandCounts]) -> f64 {
    let band_rows: BandCounts = std::array::from_fn(|band| table.iter().map(|class| class[band]).sum());
    let ratio = |class: &BandCounts| {
        let squares =
            class.iter().zip(band_rows).map(|(&own, all)| f64::from(own).powi(2) / f64::from(all.max(1)));
        squares.sum::<f64>() / f64::from(class.iter().sum::<u32>())
    };
    let chi_square = f64::from(band_rows.iter().sum::<u32>()) * (table.iter().map(ratio).sum::<f64>() - 1.0);
    let filled = band_rows.iter().filter(|&&rows| rows > 0).count();
    match (filled.saturating_sub(1) * table.len().saturating_sub(1)) as f64 {
        0.0 => f64::NEG_INFINITY,
        freedom => (chi_square - freedom) / freedom.sqrt(),
    }
}

/// The positions of the `most` largest values, ascending. The first wins a tie.
pub fn largest(values: &[f64], most: usize) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..values.len()).collect();
    if most < values.len() {
        positions.select_nth_unstable_by(most, |&a, &b| values[b].total_cmp(&values[a]).then(a.cmp(&b)));
        positions.truncate(most);
        positions.sort_unstable();
    }
    positions
}
