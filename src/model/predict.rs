//! Scoring new rows.

use std::ops::Range;
use std::sync::Arc;

use faer::Mat;
use rayon::prelude::*;

use super::{Boundary, Doubt, Linear, Model};
use crate::expression::{Strictness, with_derived};
use crate::features::{Binding, OpenChunk};
use crate::fisher::nearest;
use crate::linear::product;
use crate::matrix::Move;
use crate::metrics::round_for_ties;
use crate::table::Table;
use crate::{Result, Task};

/// A block of this many cells stays in cache.
const BLOCK_CELLS: usize = 1 << 19;
/// This many blocks are scored side by side before any is handed on, which bounds the memory.
const BLOCKS_AT_ONCE: usize = 32;

/// Some consecutive rows. Scores and probabilities are by column, then row.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    pub rows: Range<usize>,
    pub predicted: Vec<usize>,
    pub scores: Vec<Vec<f64>>,
    pub probabilities: Vec<Vec<f64>>,
}

impl Model {
    /// Calls `each` for blocks of rows, in order. Columns are matched by name, and a missing one is
    /// an error before any call. Returns what makes the predictions doubtful.
    pub fn predict(
        &self,
        table: &Table,
        task: &Task,
        each: &mut dyn FnMut(&Predictions) -> Result<()>,
    ) -> Result<Vec<Doubt>> {
        let table = &*with_derived(&Arc::new(table.clone()), &self.derive, &self.na, Strictness::NewRows)?;
        let (binding, functions) = (Binding::by_name(&self.encoder, table)?, self.functions());
        let weights =
            Mat::from_fn(self.encoder.width(), functions.len(), |feature, at| functions[at].weights[feature]);
        let block = (BLOCK_CELLS / weights.nrows().max(1)).clamp(64, 2048);
        let of_block = |open: &mut OpenChunk, first: usize| {
            let rows = first..table.rows().min(first + block);
            let moves: Vec<Move> = rows.clone().map(|row| Move::new(row, row - first)).collect();
            let mut x = Mat::zeros(rows.len(), weights.nrows());
            binding.fill(table, &moves, 0, open, &mut x.as_mut())?;
            let values = product(x.as_ref(), weights.as_ref());
            let of_function = |(at, linear): (usize, &&Linear)| {
                values.col(at).iter().map(|value| value + linear.offset).collect()
            };
            Ok(self.decide(rows, functions.iter().enumerate().map(of_function).collect()))
        };
        let firsts: Vec<usize> = (0..table.rows()).step_by(block).collect();
        for batch in firsts.chunks(BLOCKS_AT_ONCE) {
            task.check()?;
            let blocks: Result<Vec<_>> =
                batch.par_iter().with_min_len(8).copied().map_init(OpenChunk::default, of_block).collect();
            blocks?.iter().try_for_each(&mut *each)?;
        }
        self.doubts(table, binding.unseen(table)?)
    }

    fn decide(&self, rows: Range<usize>, mut values: Vec<Vec<f64>>) -> Predictions {
        let classes = self.classes.len();
        let predicted = match self.boundary {
            Boundary::Threshold { threshold, .. } => {
                values[0].iter().map(|&score| usize::from(round_for_ties(score) > threshold)).collect()
            }
            Boundary::Nearest { .. } => nearest(
                Mat::from_fn(rows.len(), classes - 1, |row, k| values[k][row]).as_ref(),
                &self.log_priors,
            ),
        };
        let mut probabilities = vec![Vec::with_capacity(rows.len()); classes];
        let (mut deciding, mut of_row) = (vec![0.0; classes - 1], vec![0.0; classes]);
        for row in 0..rows.len() {
            deciding.iter_mut().zip(&values).for_each(|(own, column)| *own = column[row]);
            self.calibration.probabilities(&deciding, &mut of_row);
            probabilities.iter_mut().zip(&of_row).for_each(|(column, &own)| column.push(own));
        }
        let scores = match self.boundary {
            Boundary::Threshold { .. } => {
                vec![values[0].iter().map(|&score| round_for_ties(score)).collect()]
            }
            Boundary::Nearest { .. } => values.split_off(classes - 1),
        };
        Predictions { rows, predicted, scores, probabilities }
    }
}
