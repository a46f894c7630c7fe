//! A vector column: a feature for each element.

use std::sync::Arc;

use faer::MatMut;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::encoding::{ChunkRows, EncoderInput, Encoding, Filler, TrainingFacts};
use super::numbers::centred;
use super::training::TrainingRows;
use crate::Result;
use crate::error::refuse;
use crate::linear::vectorised;
use crate::matrix::{Feature, FeatureKind, column_mut};
use crate::table::{Cells, Kind};

/// Vectors lie row by row and blocks column by column. They are turned in tiles of this size, which stay in cache.
const TILE_ROWS: usize = 64;
const TILE_ELEMENTS: usize = 256;
/// Rows that lie a power of two apart would compete for a few sets of the cache.
const TILE_PADDING: usize = 8;

/// Each feature is its element less the mean, and so 0 where the vector is missing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VectorEncoding {
    means: Vec<f64>,
}

/// The sum of each element over the rows that have it.
#[derive(Clone, Default)]
struct ElementSums {
    totals: Vec<f64>,
    filled: Vec<f64>,
}

impl VectorEncoding {
    pub fn fit(training: &TrainingRows<'_>, column: usize) -> Result<(Self, TrainingFacts)> {
        let of_chunk = |(index, rows): (usize, &std::ops::Range<usize>)| {
            let chunk = training.table.chunk_of(index, &[column])?;
            let Cells::Vectors { width, values } = chunk.cells(column) else {
                return Ok(ElementSums::default());
            };
            let mut sums = ElementSums { totals: vec![0.0; width], filled: vec![0.0; width] };
            for (_, vector) in
                rows.clone().zip(values.chunks(width.max(1))).filter(|&(row, _)| training.contains(row))
            {
                for ((total, filled), &value) in sums.totals.iter_mut().zip(&mut sums.filled).zip(vector) {
                    *total += if value.is_nan() { 0.0 } else { f64::from(value) };
                    *filled += f64::from(!value.is_nan());
                }
            }
            Ok(sums)
        };
        let by_chunk: Vec<_> =
            training.table.chunk_rows().par_iter().enumerate().map(of_chunk).collect::<Result<_>>()?;
        let width = by_chunk.iter().map(|sums| sums.totals.len()).max().unwrap_or(0);
        let mut all = ElementSums { totals: vec![0.0; width], filled: vec![0.0; width] };
        for sums in by_chunk {
            all.totals.iter_mut().zip(sums.totals).for_each(|(sum, own)| *sum += own);
            all.filled.iter_mut().zip(sums.filled).for_each(|(sum, own)| *sum += own);
        }
        let means =
            all.totals.iter().zip(&all.filled).map(|(total, filled)| total / filled.max(1.0)).collect();
        let filled = all.filled.into_iter().fold(0.0, f64::max) as usize;
        let facts = TrainingFacts {
            varies: filled > 1,
            missing: training.count() - filled,
            ..TrainingFacts::default()
        };
        Ok((Self { means }, facts))
    }
}

impl Encoding for VectorEncoding {
    fn describe(&self, column: &str) -> Vec<Feature> {
        let element = |(position, &centre): (usize, &f64)| {
            let name = format!("{column}[{position}]");
            Feature { term: name.clone(), name, kind: FeatureKind::Opaque, centre }
        };
        self.means.iter().enumerate().map(element).collect()
    }

    fn bind(&self, input: EncoderInput<'_>, column: usize) -> Result<Arc<dyn Filler>> {
        let (table, wanted) = (input.table, self.means.len());
        let place = format!("column '{}' of {}", table.columns[column].name, table.name);
        match (table.columns[column].kind, table.columns[column].profile.width) {
            (Kind::Empty, _) => {}
            (Kind::Vector, width) if width == wanted => {}
            (Kind::Vector, width) => {
                refuse!(Data, "{place} holds vectors of {width} numbers, and the fit used {wanted}")
            }
            _ => refuse!(Data, "{place} holds no vectors, and the fit used vectors of {wanted} numbers"),
        }
        Ok(Arc::new(VectorFiller { column, means: self.means.clone() }))
    }
}

#[derive(Debug)]
struct VectorFiller {
    column: usize,
    means: Vec<f64>,
}

impl Filler for VectorFiller {
    fn fill(&self, rows: &ChunkRows<'_>, mut out: MatMut<'_, f64>) {
        let Cells::Vectors { width, values } = rows.chunk.cells(self.column) else {
            return rows.steps().for_each(|(_, to)| out.as_mut().row_mut(to).fill(0.0));
        };
        // In the block's order, so that neighbouring writes share a cache line.
        let mut steps: Vec<(usize, usize)> = rows.steps().map(|(from, to)| (to, from * width)).collect();
        steps.sort_unstable();
        let mut tile = vec![[0.0; TILE_ELEMENTS + TILE_PADDING]; steps.len().min(TILE_ROWS)];
        for steps in steps.chunks(TILE_ROWS) {
            for (start, means) in (0..).step_by(TILE_ELEMENTS).zip(self.means.chunks(TILE_ELEMENTS)) {
                vectorised(
                    #[inline(always)]
                    || {
                        for (row, &(_, first)) in tile.iter_mut().zip(steps) {
                            for ((cell, &value), &mean) in
                                row.iter_mut().zip(&values[first + start..]).zip(means)
                            {
                                *cell = centred(value.into(), mean);
                            }
                        }
                    },
                );
                for element in 0..means.len() {
                    let feature = column_mut(&mut out, start + element);
                    tile.iter().zip(steps).for_each(|(row, &(to, _))| feature[to] = row[element]);
                }
            }
        }
    }
}
