//! The scores of every pair of classes, under each fit of each fold, gathered as rows go by.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::scorer::{BlockScores, Scorer};
use crate::Result;
use crate::linear::vectorised;
use crate::matrix::{FoldBlock, FoldSet, RowSource, consecutive};
use crate::metrics::{Binning, Ranking, ScoreTally, pairs};

/// Rows of each class whose scores place the bins.
const PILOT_ROWS: usize = 200;

/// By fold, then by fit and pair.
#[derive(Clone)]
pub(super) struct PairTallies {
    classes: usize,
    by_fold: Vec<Vec<[ScoreTally; 2]>>,
}

/// Where the bins of each tally lie; `None` where scores are kept whole.
pub(super) struct Binnings {
    classes: usize,
    by_fold: Vec<Vec<Option<Binning>>>,
}

pub(super) struct PilotRows {
    x: Mat<f64>,
    runs: Vec<Range<usize>>,
}

impl Binnings {
    pub fn whole(classes: usize, scorers: &[Scorer<'_>]) -> Self {
        let of_fold = |scorer: &Scorer<'_>| vec![None; scorer.keys.len() * pairs(classes).count()];
        Self { classes, by_fold: scorers.iter().map(of_fold).collect() }
    }

    /// A few rows of each class, in class order.
    pub fn pilot(rows: &dyn RowSource) -> Result<PilotRows> {
        let assignment = rows.assignment();
        let counts = assignment.class_counts(FoldSet::first(assignment.counts.len()));
        let (mut taken, mut wait) = (vec![Vec::new(); assignment.classes], vec![0; assignment.classes]);
        for (row, class, _) in assignment.used() {
            if wait[class] == 0 {
                taken[class].push(row);
                wait[class] = counts[class].div_ceil(PILOT_ROWS);
            }
            wait[class] -= 1;
        }
        let runs = consecutive(taken.iter().map(Vec::len)).collect();
        Ok(PilotRows { x: rows.gather_columns(&taken.concat(), rows.stored_width())?, runs })
    }

    pub fn around(pilot: &PilotRows, scorers: &[Scorer<'_>]) -> Self {
        let (classes, runs) = (pilot.runs.len(), &pilot.runs);
        let of_fold = |scorer: &Scorer<'_>| {
            let scores = scorer.scores(pilot.x.as_ref());
            let of_pair = |slot: usize, (a, b): (usize, usize)| {
                let mut own = Vec::new();
                for class in [a, b] {
                    scorer.pair_scores(&scores, slot, (a, b), runs[class].clone(), &mut own);
                }
                Some(Binning::around(own))
            };
            let cells = (0..scorer.keys.len()).flat_map(|slot| pairs(classes).map(move |pair| (slot, pair)));
            cells.map(|(slot, pair)| of_pair(slot, pair)).collect()
        };
        Self { classes, by_fold: scorers.par_iter().map(of_fold).collect() }
    }

    pub fn tallies(&self) -> PairTallies {
        let of_fold = |fold: &Vec<_>| {
            fold.iter().map(|&binning| [ScoreTally::new(binning), ScoreTally::new(binning)]).collect()
        };
        PairTallies { classes: self.classes, by_fold: self.by_fold.iter().map(of_fold).collect() }
    }
}

impl PairTallies {
    pub fn add(&mut self, scorer: &Scorer<'_>, block: &FoldBlock<'_>, scores: &BlockScores) {
        let (classes, mut own) = (self.classes, Vec::with_capacity(block.rows.len()));
        let cells = (0..scorer.keys.len()).flat_map(|slot| pairs(classes).map(move |pair| (slot, pair)));
        vectorised(
            #[inline(always)]
            || {
                for (sides, (slot, (a, b))) in self.by_fold[block.fold].iter_mut().zip(cells) {
                    for (tally, class) in sides.iter_mut().zip([a, b]) {
                        own.clear();
                        scorer.pair_scores(scores, slot, (a, b), block.runs[class].clone(), &mut own);
                        tally.add(&own);
                    }
                }
            },
        );
    }

    /// Joins what the stripes of a pass gathered. `pair` counts in the order of [`pairs`].
    pub fn ranking(stripes: &[Self], fold: usize, slot: usize, pair: usize) -> Ranking {
        let cell = |own: &Self| slot * own.classes * (own.classes - 1) / 2 + pair;
        let side = |side: usize| {
            ScoreTally::distribution(stripes.iter().map(|own| &own.by_fold[fold][cell(own)][side]))
        };
        Ranking { classes: [0, 1].map(side) }
    }
}
