//! Encodings at work on one table: columns matched by name, and cells turned into blocks of features.

use std::ops::Range;
use std::sync::Arc;

use faer::MatMut;
use faer::prelude::ReborrowMut;

use super::clock::InstantCache;
use super::encoder::{ColumnEncoding, Encoder};
use super::encoding::{ChunkRows, EncoderInput, Filler, find_columns};
use super::levels::Level;
use super::recipe::FittedEncoding;
use crate::Result;
use crate::error::refuse;
use crate::matrix::{Feature, FeatureKind, Move, column_mut};
use crate::table::{Chunk, ReadAs, Table};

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
    width: usize,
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
    /// On the table that the encodings were fitted on. Learned scores are left for their cross-fitted values.
    pub fn of_fitted(encodings: &[&FittedEncoding]) -> Self {
        let mut binding = Self::default();
        encodings
            .iter()
            .for_each(|fitted| binding.push(fitted.filler.clone(), fitted.column, &fitted.features));
        binding
    }

    /// The same on a test table.
    pub fn for_test_set(encodings: &[&FittedEncoding], input: EncoderInput<'_>) -> Result<Self> {
        let own: Vec<_> = encodings.iter().map(|fitted| &fitted.encoding).collect();
        Self::on_other_table(&own, input, |position| encodings[position].filler.is_some())
    }

    /// On new rows.
    pub fn by_name(encoder: &Encoder, table: &Table) -> Result<Self> {
        let input = EncoderInput { table, dates: &InstantCache::default() };
        Self::on_other_table(&Vec::from_iter(&encoder.columns), input, |_| true)
    }

    /// The table must have the encodings' columns, in the same units.
    fn on_other_table(
        encodings: &[&ColumnEncoding],
        input: EncoderInput<'_>,
        fills: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let names: Vec<&str> = encodings.iter().map(|encoding| encoding.column.as_str()).collect();
        let (table, mut binding) = (input.table, Self::default());
        for (position, (encoding, column)) in encodings.iter().zip(find_columns(&names, table)?).enumerate() {
            let own = &table.columns[column];
            if let (Some(found), ReadAs::Number { unit, .. }) = (&own.other_unit, &own.read_as) {
                let fitted = unit.as_ref().map_or("plain numbers".into(), |unit| format!("'{unit}'"));
                let place = format!("column '{}' of {}", own.name, table.name);
                refuse!(Data, "{place} is in '{found}', and the fit used {fitted}; convert it");
            }
            let filler = fills(position).then(|| encoding.encoding().bind(input, column)).transpose()?;
            binding.push(filler, column, &encoding.describe());
        }
        Ok(binding)
    }

    fn push(&mut self, filler: Option<Arc<dyn Filler>>, column: usize, features: &[Feature]) {
        let first = self.width;
        self.width += features.len();
        let indicators =
            (first..).zip(features).filter(|(_, feature)| feature.kind == FeatureKind::Indicator);
        self.indicators.extend(indicators.map(|(position, _)| position));
        if let Some(filler) = filler {
            self.fillers.push(PlacedFiller { filler, features: first..self.width });
            self.columns.push(column);
        }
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
            let rows =
                ChunkRows { index, chunk: &chunk, moves: own, start: start + offset, first_row: start };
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
