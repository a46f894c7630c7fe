//! Rows that are copies of other rows.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::sample::Sample;
use crate::Result;

/// Two rows with the same features, by their positions in a sample.
#[derive(Debug, Clone, Copy)]
pub struct Copied {
    pub copy: usize,
    pub original: usize,
}

impl Sample {
    /// The position of each row that copies another, with that of the original: the first in the file, or in
    /// its training rows. Empty when they are too few to matter.
    ///
    /// Rows of common values coincide by chance, and that is no fault. A copy is a repeat that its values
    /// would make unlikely in this many rows, were the features independent.
    pub fn copies(&self) -> Vec<Copied> {
        let (rows, features) = self.x.shape();
        let enough = |repeats: usize| repeats >= (rows / 50).max(5);
        let bits = |feature: usize| self.x.col_as_slice(feature).iter().map(|value| value.to_bits());
        let (mut hashes, hasher) = (vec![0u64; rows], foldhash::fast::FixedState::default());
        for feature in 0..features {
            hashes
                .iter_mut()
                .zip(bits(feature))
                .for_each(|(hash, bits)| *hash = hasher.hash_one((*hash, bits)));
        }
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by_cached_key(|&at| (hashes[at], self.is_test_row(at), self.rows[at]));
        let mut groups: Vec<&[usize]> =
            order.chunk_by(|&a, &b| hashes[a] == hashes[b]).filter(|group| group.len() > 1).collect();
        // One row that makes up most of the repeats is a state, such as every reading at its floor.
        let repeated: usize = groups.iter().map(|group| group.len()).sum();
        groups.retain(|group| group.len() <= (repeated / 2).max(20));
        if !enough(groups.iter().map(|group| group.len() - 1).sum()) {
            return Vec::new();
        }

        let (mut surprise, mut measured) = (vec![0.0; groups.len()], 0);
        for feature in 0..features {
            let mut counts = HashMap::<u64, usize>::default();
            bits(feature).for_each(|bits| *counts.entry(bits).or_default() += 1);
            measured += usize::from(counts.len() > 30.min(rows / 5));
            for (surprise, group) in surprise.iter_mut().zip(&groups) {
                let others = counts[&self.x[(group[0], feature)].to_bits()].saturating_sub(group.len());
                *surprise -= ((others as f64 + 0.5) / (rows - group.len() + 1) as f64).ln();
            }
        }
        // Factor columns are rarely independent, so a repeat in those alone must be far more surprising.
        let limit = (rows as f64).ln() + if 2 * measured >= features { 6.0 } else { 16.0 };
        let unlikely = groups.iter().zip(surprise).filter(|group| group.1 > limit);
        let mut copies: Vec<_> = unlikely
            .flat_map(|(group, _)| group[1..].iter().map(|&copy| Copied { copy, original: group[0] }))
            .collect();
        copies.sort_unstable_by_key(|own| self.rows[own.copy]);
        if enough(copies.len()) { copies } else { Vec::new() }
    }

    pub fn is_test_row(&self, at: usize) -> bool {
        usize::from(self.assignment.fold[at]) == self.assignment.plan.folds
    }

    /// This sample less its `copies`, which any flexible rule could learn by heart. `None` if there are
    /// none, or if too little of a class would be left to judge by.
    pub fn without(&self, copies: &[Copied]) -> Result<Option<Self>> {
        if copies.is_empty() {
            return Ok(None);
        }
        let mut kept = vec![true; self.rows.len()];
        copies.iter().for_each(|own| kept[own.copy] = false);
        let mut rest = Self::at(&self.matrix(), (0..kept.len()).filter(|&at| kept[at]).collect())?;
        rest.rows.iter_mut().for_each(|row| *row = self.rows[*row]);
        rest.class_weights.iter_mut().zip(&self.class_weights).for_each(|(own, before)| *own *= before);
        let held_out = rest.assignment.outer();
        let judged =
            |class: usize| held_out.iter().any(|split| rest.assignment.counts[split.test][class] > 0);
        let usable = (0..rest.assignment.classes).filter(|&class| judged(class)).count() >= 2;
        Ok(usable.then_some(Self { is_whole: self.is_whole, ..rest }))
    }
}
