//! Which 0/1 features of a column are the levels of one factor, such as the weekdays among a date's features.

use std::ops::Range;

use crate::matrix::{Features, Sample};

/// Neighbouring 0/1 features of which no row has more than one.
pub struct LevelSet {
    pub features: Range<usize>,
    /// By row, the feature that marks it, counted from 1; 0 if none does.
    pub levels: Vec<u16>,
}

impl LevelSet {
    /// Every 0/1 feature of the column is in one set. No label is read.
    pub fn of_column(sample: &Sample, features: &Features, column: usize) -> Vec<Self> {
        let mut sets: Vec<Self> = Vec::new();
        for feature in features.columns[column].clone().filter(|&feature| features.is_indicator(feature)) {
            let marks = sample.x.col_as_slice(feature).iter().map(|&value| value > 0.5);
            let overlaps =
                |set: &Self| marks.clone().zip(&set.levels).any(|(mark, &level)| mark && level > 0);
            match sets.last_mut() {
                Some(set) if set.features.end == feature && !overlaps(set) => {
                    set.features.end += 1;
                    let level = set.features.len() as u16;
                    set.levels.iter_mut().zip(marks).for_each(|(own, mark)| *own += level * u16::from(mark));
                }
                _ => {
                    sets.push(Self { features: feature..feature + 1, levels: marks.map(u16::from).collect() })
                }
            }
        }
        sets
    }
}
