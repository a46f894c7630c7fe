//! Encodings at work on one table: columns matched by name, and cells turned into blocks of features.

use std::ops::Range;
use std::sync::Arc;

use faer::MatMut;
use faer::prelude::ReborrowMut;
use foldhash::HashMap;

use super::encoder::Encoder;
use super::encoding::{ChunkRows, Filler};
use super::levels::Level;
use super::recipe::FittedEncoding;
use crate::error::refuse;
use crate::matrix::{Feature, FeatureKind, Move, column_mut};
use crate::table::{Chunk, ReadAs, Table};
use crate::text::list;
use crate::{Result, names};

/// Matching a name loosely scans every column, so it is given up after this many misses.
const MOST_LOOSE_MATCHES: usize = 100;

/// Cells of one column that its encoding has no place for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unseen {
    pub column: String,
    pub cells: usize,
    pub example: String,
}

#[derive(Debug, Default)]
pub struct Binding {
    fillers: Vec<PlacedFiller>,
    /// The table's column for each filler.
    columns: Vec<usize>,
    indicators: Vec<usize>,
}

#[derive(Debug)]
struct PlacedFiller {
    filler: Arc<dyn Filler>,
    features: Range<usize>,
}

/// The chunk that a reader last worked on, which spares reading a spilled one again for each block.
#[derive(Default)]
pub struct OpenChunk(Option<(usize, Arc<Chunk>)>);

impl Binding {
    /// On the table that the encodings were fitted on.
    pub fn of_fitted<'a>(encodings: impl Iterator<Item = &'a FittedEncoding>) -> Self {
        let mut binding = Self::default();
        encodings.for_each(|fitted| binding.push(fitted.filler.clone(), fitted.column, &fitted.features));
        binding
    }

    /// On another table, which must have the encoder's columns in the same units.
    pub fn by_name(encoder: &Encoder, table: &Table) -> Result<Self> {
        let mut binding = Self::default();
        for (encoding, column) in encoder.columns.iter().zip(find_columns(encoder, table)?) {
            let own = &table.columns[column];
            if let (Some(found), ReadAs::Number { unit }) = (&own.other_unit, &own.read_as) {
                let fitted = unit.as_ref().map_or("plain numbers".into(), |unit| format!("'{unit}'"));
                let place = format!("column '{}' of {}", own.name, table.name);
                refuse!(Data, "{place} is in '{found}', and the fit used {fitted}; convert it");
            }
            binding.push(encoding.encoding().bind(table, column)?, column, &encoding.describe());
        }
        Ok(binding)
    }

    fn push(&mut self, filler: Arc<dyn Filler>, column: usize, features: &[Feature]) {
        let first = self.fillers.last().map_or(0, |last| last.features.end);
        let indicators =
            (first..).zip(features).filter(|(_, feature)| feature.kind == FeatureKind::Indicator);
        self.indicators.extend(indicators.map(|(position, _)| position));
        self.fillers.push(PlacedFiller { filler, features: first..first + features.len() });
        self.columns.push(column);
    }

    /// Readies the first `rows` rows of `out` for [`Binding::fill`], which sets only the 0/1 features that are 1.
    pub fn clear(&self, rows: usize, out: &mut MatMut<'_, f64>) {
        self.indicators.iter().for_each(|&feature| column_mut(out, feature)[..rows].fill(0.0));
    }

    /// Carries out `moves`, which call the table's first row `offset`.
    pub fn fill(
        &self,
        table: &Table,
        mut moves: &[Move],
        offset: usize,
        open: &mut OpenChunk,
        out: &mut MatMut<'_, f64>,
    ) -> Result<()> {
        while let Some(first) = moves.first() {
            let index = table.chunk_rows().partition_point(|rows| rows.end + offset <= first.from as usize);
            let Range { start, end } = table.chunk_rows()[index];
            let chunk = match open.0.take() {
                Some((open_index, chunk)) if open_index == index => chunk,
                _ => table.chunk_of(index, &self.columns)?,
            };
            let (own, later) =
                moves.split_at(moves.partition_point(|step| (step.from as usize) < end + offset));
            let rows = ChunkRows { index, chunk: &chunk, moves: own, start: start + offset };
            for PlacedFiller { filler, features } in &self.fillers {
                filler.fill(&rows, out.rb_mut().get_mut(.., features.clone()));
            }
            (moves, open.0) = (later, Some((index, chunk)));
        }
        Ok(())
    }

    /// Levels that the encoder never saw, and words where it expects numbers.
    pub fn unseen(&self, table: &Table) -> Result<Vec<Unseen>> {
        let mut found = Vec::new();
        for (PlacedFiller { filler, .. }, &column) in self.fillers.iter().zip(&self.columns) {
            let (mut cells, mut example) = (0, String::new());
            for index in 0..table.chunk_rows().len() {
                let chunk = table.chunk_of(index, &[column])?;
                for row in filler.unseen(index, chunk.cells(column)) {
                    cells += 1;
                    if example.is_empty() {
                        example = chunk.text(column, row);
                    }
                }
            }
            if cells > 0 {
                let example = if example.is_empty() { Level::Missing.name().into() } else { example };
                found.push(Unseen { column: table.columns[column].name.clone(), cells, example });
            }
        }
        Ok(found)
    }
}

fn find_columns(encoder: &Encoder, table: &Table) -> Result<Vec<usize>> {
    let exact: HashMap<&str, usize> = table.names().zip(0..).collect();
    let (mut columns, mut lacking) = (Vec::new(), Vec::new());
    for name in encoder.columns.iter().map(|encoding| encoding.column.as_str()) {
        let mut found = exact.get(name).copied();
        if found.is_none() && lacking.len() < MOST_LOOSE_MATCHES {
            found = names::position(table.names(), name);
        }
        match found {
            Some(column) => columns.push(column),
            None => lacking.push(format!("'{name}'")),
        }
    }
    lacking.dedup();
    if !lacking.is_empty() {
        let noun = if lacking.len() == 1 { "column" } else { "columns" };
        refuse!(Data, "{} lacks the {noun} {}, which the fit uses", table.name, list(lacking, 6));
    }
    Ok(columns)
}
